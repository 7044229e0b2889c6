"""Integrals of powers and exponentials, as they are used to bound sums. Each is read as its value."""

from dataclasses import replace
from fractions import Fraction

from theorems.language import REAL, Equal, If, Number, Term, Variable, exp, log, oo
from theorems.language.operators import Op
from verify.reading.formulas.errors import Qualitative, Unreadable
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.values import is_literal
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Built, Letter, Node, Numeral, Product, plain_name, written

_NO_VALUE = Number(1) / 0


def integral(ctx: Context, head: Node, rest: Node) -> Term:
    _, below, above = nodes.scripts(head)
    if below is None or above is None:
        raise Unreadable("an integral is read between two limits only", head, r"write \int_a^b f(x) \, dx")
    integrand, name = _without_differential(rest)
    x = ctx.variable(plain_name(name), written(name), REAL)
    body, low, high = (
        ctx.binding(written(name), x).quantity(integrand),
        ctx.quantity(below),
        ctx.quantity(above),
    )
    if any(each.type.axes for each in (body, low, high)) or oo in low.walk():
        raise _not_computed()
    return _integrated(body, x, low, high)


def _without_differential(node: Node) -> tuple[Node, Node]:
    """The integrand and its variable, from `f(x) dx` or from `dx / f(x)` as a fraction."""
    parts = nodes.factors(node)
    if isinstance(node, Built) and node.kind == "frac":
        top, name = _without_differential(node.parts[0])
        return replace(node, parts=(top, node.parts[1])), name
    if not (isinstance(node, Product) and parts[-2] == Letter("d") and isinstance(parts[-1], Letter)):
        raise Unreadable("this integral does not end with its variable", node, r"write \int_a^b (...) \, dx")
    return nodes.part_of(node, 0, len(parts) - 2) if parts[2:] else Numeral(Fraction(1)), parts[-1]


def _not_computed() -> Qualitative:
    return Qualitative(
        "only the integrals of powers and of exponentials can be computed", hint="give its value"
    )


def _integrated(body: Term, x: Variable, low: Term, high: Term) -> Term:
    if body.label in (Op.ADD, Op.SUBTRACT, Op.NEGATE):
        return body.func(*(_integrated(part, x, low, high) for part in body.args))
    scale, power, rate = _as_monomial(body, x)
    return _times(scale, _of_monomial(power, rate, low, high))


def _times(x: Term, y: Term) -> Term:
    return y if is_literal(x, 1) else x if is_literal(y, 1) else x * y


def _of_monomial(power: Fraction, rate: Term | None, low: Term, high: Term) -> Term:
    if rate is not None:
        if power:
            raise _not_computed()
        if high == oo:
            return If(rate < 0, -exp(rate * low) / rate, oo)
        return If(Equal(rate, 0), high - low, (exp(rate * high) - exp(rate * low)) / rate)
    rise = Number(power + 1)
    if high == oo:
        return If(low > 0, -(low**rise) / rise if power < -1 else oo, oo if power >= 0 else _NO_VALUE)
    total = log(high / low) if power == -1 else (high**rise - low**rise) / rise
    # Across a pole, the formula gives a number that is not the integral.
    return total if power > -1 else If(_times(low, high) > 0, total, _NO_VALUE)


def _as_monomial(term: Term, x: Variable) -> tuple[Term, Fraction, Term | None]:
    """c, p and b, where the term is c x^p exp(b x)."""
    if x not in term.variables:
        return term, Fraction(0), None
    if term == x:
        return Number(1), Fraction(1), None
    match term.label, term.args:
        case Op.NEGATE, (inner,):
            scale, power, rate = _as_monomial(inner, x)
            return -scale, power, rate
        case ((Op.MULTIPLY | Op.DIVIDE), (left, right)):
            (c, p, first), (d, q, second) = _as_monomial(left, x), _as_monomial(right, x)
            if term.label is Op.DIVIDE:
                d, q, second = d if is_literal(d, 1) else 1 / d, -q, None if second is None else -second
            return (
                _times(c, d),
                p + q,
                second if first is None else first if second is None else first + second,
            )
        case Op.SQRT, (base,):
            return _raised(base, Fraction(1, 2), x)
        case Op.POWER, (base, exponent) if x not in base.variables:
            return _as_monomial(exp(log(base) * exponent), x)
        case Op.POWER, (base, exponent) if (value := _rational(exponent)) is not None:
            return _raised(base, value, x)
        case Op.EXP, (exponent,):
            slope, degree, inner_rate = _as_monomial(exponent, x)
            if degree == 1 and inner_rate is None:
                return Number(1), Fraction(0), slope
    raise _not_computed()


def _raised(base: Term, exponent: Fraction, x: Variable) -> tuple[Term, Fraction, Term | None]:
    scale, power, rate = _as_monomial(base, x)
    # The root of x² is |x|, which is no power of x.
    if rate is not None or (exponent.denominator > 1 and abs(power) != 1):
        raise _not_computed()
    return scale if scale == Number(1) else scale ** Number(exponent), power * exponent, None


def _rational(term: Term) -> Fraction | None:
    if isinstance(term, Number):
        return term.label
    values = [value for arg in term.args if (value := _rational(arg)) is not None]
    if term.label is Op.NEGATE and values:
        return -values[0]
    return values[0] / values[1] if term.label is Op.DIVIDE and len(values) == 2 and values[1] else None
