"""Rational bounds on a constant such as log 40, by ball arithmetic."""

from fractions import Fraction
from math import prod

from flint import arb, ctx, fmpq

from verify.proof.kernel.nodes import Node, Refused

_DIGITS = 14


def enclosure(atom: Node) -> tuple[Fraction, Fraction]:
    with ctx.workprec(128):
        ball = _ball(atom)
        if not (ball.is_finite() and arb("1e-300") < abs(ball) < arb("1e300")):
            raise Refused(f"{atom} has no usable enclosure")
        middle = Fraction(f"{float(ball):.{_DIGITS}e}")
        low, high = middle - abs(middle) / 10**_DIGITS, middle + abs(middle) / 10**_DIGITS
        if not _exactly(low) < ball < _exactly(high):
            raise Refused(f"{atom} has no usable enclosure")
    return low, high


def _exactly(value: int | Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _ball(x: Node) -> arb:
    """Outside a function's domain the ball is not finite."""
    if x.kind == "constant":
        return arb.pi()
    parts = [_ball(arg) for arg in x.args]
    match x.kind, parts:
        case "polynomial", _:
            return sum((_exactly(c) * part for c, part in zip(x.label, parts, strict=True)), arb(0))
        case "product", _:
            return prod(parts, start=arb(1))
        case "entry", [constant]:
            return constant
        case "reciprocal", [ball]:
            return 1 / ball
        case "abs", [ball]:
            return abs(ball)
        case "sqrt" | "exp" | "log", [ball]:
            return getattr(arb, x.kind)(ball)  # type: ignore[no-any-return]
        case "power", [base, exponent] if base > 0:
            return base**exponent
    raise Refused(f"{x} is not a constant")
