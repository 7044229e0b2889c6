"""Terms as LaTeX, and as plain text for a terminal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any

from theorems.language.binders import ALWAYS, Applied, Derivative, Iterate, Lambda, Reduce, Table
from theorems.language.operators import Binding, Op
from theorems.language.symbols import Call
from theorems.language.term import Apply, Constant, Number, Term, Variable

_Printed = tuple[str, Binding]
_ASSOCIATIVE = (Op.MULTIPLY, Op.MATMUL)


def latex(term: Term) -> str:
    return _Printer(typeset=True).print(term)[0]


def text(term: Term) -> str:
    return _Printer(typeset=False).print(term)[0]


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


@cache
def plain(source: str) -> str:
    """A name or a template in Unicode: `\\tilde{P}` becomes P̃."""
    source = re.sub(r"\\lVert | \\rVert", "‖", source).replace(r"\mathbf{1}", "𝟏")
    converted = _converter().latex_to_text(source)
    return " ".join(converted.split())


@dataclass(frozen=True)
class _Printer:
    typeset: bool
    printed: dict[Term, _Printed] = field(default_factory=dict)

    def print(self, term: Term) -> _Printed:
        # A layout looks at its parts more than once, which would double the time with each level.
        if term not in self.printed:
            self.printed[term] = self._print(term)
        return self.printed[term]

    def _print(self, term: Term) -> _Printed:
        match term:
            case Number():
                return self._number(term.label)
            case Constant():
                return self._name({"pi": r"\pi", "infinity": r"\infty"}[term.label]), Binding.ATOM
            case Variable():
                return self._name(term.label.latex), Binding.ATOM
            case Apply():
                return self._operator(term)
            case Call():
                notation = term.label.notation
                template = notation if isinstance(notation, str) else notation(*term.args)
                return self._fill(self._name(template), term.args, Binding.ATOM), term.label.binding
            case Reduce():
                return self._reduce(term)
            case Table() | Lambda():
                names = ", ".join(self.print(name)[0] for name in term.bound)
                template = self._pick(rf"{names} \mapsto #1", f"{names} ↦ #1")
                return self._fill(template, [term.body]), Binding.QUANTIFIER
            case Iterate() if term.label:
                return self._fill(self._name(term.label), term.args, Binding.BIG), Binding.ATOM
            case Iterate():
                template = self._pick(
                    r"\left(#1 \mapsto #5\right)_{#2 < #4}\left(#3\right)", "(#1 ↦ #5 for #2 < #4)(#3)"
                )
                return self._fill(template, term.args), Binding.ATOM
            case Derivative():
                template = self._pick(r"\frac{\partial}{\partial #1} @3", "∂/∂#1 @3")
                if term.args[0] == term.args[1]:
                    return self._fill(template, term.args, Binding.PRODUCT), Binding.BIG
                template = self._pick(rf"\left.{template}\right|_{{#1 = #2}}", f"[{template} at #1 = #2]")
                return self._fill(template, term.args, Binding.PRODUCT), Binding.BIG
            case Applied():
                return self._call(term.args[0], term.args[1:])
        raise TypeError(f"cannot print a {type(term).__name__}")

    def _pick(self, typeset: str, in_text: str) -> str:
        return typeset if self.typeset else in_text

    def _name(self, source: str) -> str:
        return source if self.typeset else plain(source)

    def _fill(self, template: str, args: Sequence[Term], *needs: Binding) -> str:
        def argument(slot: re.Match[str]) -> str:
            position = int(slot[2]) - 1
            printed, binding = self.print(args[position])
            is_script = not self.typeset and template[: slot.start()].endswith(("^", "_"))
            if is_script and slot[1] == "#" and re.search(r"[ /^_]", printed):
                return f"{{{printed}}}"
            if slot[1] == "#" or binding >= needs[min(position, len(needs) - 1)]:
                return printed
            return self._pick(rf"\left({printed}\right)", f"({printed})")

        return re.sub(r"([#@])(\d)", argument, template)

    def _number(self, value: Fraction) -> _Printed:
        top, bottom = abs(value.numerator), value.denominator
        if bottom == 1:
            printed, binding = str(top), Binding.ATOM
        elif bottom not in (2, 4, 8, 16) and 10**6 % bottom == 0 and top < 10**9:
            printed, binding = f"{top / bottom:f}".rstrip("0"), Binding.ATOM
        else:
            printed, binding = self._pick(rf"\frac{{{top}}}{{{bottom}}}", f"{top}/{bottom}"), Binding.PRODUCT
        return (f"-{printed}", Binding.SUM) if value < 0 else (printed, binding)

    def _is_a_fraction(self, term: Term) -> bool:
        last = term.args[1] if term.label is Op.MULTIPLY else term
        return last.label is Op.DIVIDE or (isinstance(last, Number) and "/" in self.print(last)[0])

    def _call(self, function: Term, args: Sequence[Term]) -> _Printed:
        listed = ", ".join(self.print(arg)[0] for arg in args)
        return f"{self._fill('@1', [function], Binding.ATOM)}({listed})", Binding.ATOM

    def _entry(self, table: Term, indices: Sequence[Term]) -> _Printed:
        """As it is usually written: X_i, r_h(s, a), P(s' | s, a) and π(a | s)."""
        name, axes = self._fill("@1", [table], Binding.ATOM), table.type.axes
        shown = [self.print(each)[0] for each in indices]
        is_counted = [axis.first for axis in axes] == [1] + [0] * (len(axes) - 1)
        if is_counted and re.fullmatch(r"\\?\w+(\{\\?\w+\})?'*|..", name) and "_" not in name:
            name, axes, shown = (
                name + self._fill(self._pick("_{#1}", "_#1"), indices[:1]),
                axes[1:],
                shown[1:],
            )
        is_kernel = len(axes) == 3 and axes[0] == axes[2]
        is_policy = isinstance(table, Variable) and len(axes) == 2 and table.name.startswith("pi")
        if (is_kernel or is_policy) and len(shown) >= len(axes) - 1:
            drawn = shown.pop() if len(shown) == len(axes) else self._pick(r"\cdot", "·")
            shown[0] = drawn + self._pick(r" \mid ", " | ") + shown[0]
        return f"{name}({', '.join(shown)})" if shown else name, Binding.ATOM

    def _operator(self, term: Apply) -> _Printed:
        op, args = term.label, term.args
        if op is Op.ENTRY:
            table, indices = args[0], [args[1]]
            while table.label is Op.ENTRY:
                table, indices = table.args[0], [table.args[1], *indices]
            return self._entry(table, indices)
        if (
            op is Op.MATMUL
            and not term.type.axes
            and not any(part.label is Op.TRANSPOSE for part in args[0].walk())
        ):
            return self._fill(self._pick(r"\langle #1, #2 \rangle", "⟨#1, #2⟩"), args), Binding.ATOM
        template, tighter = self._pick(op.latex, op.text), Binding(min(op.binding + 1, Binding.ATOM))
        if op.binding in (Binding.POWER, Binding.CONNECTIVE, Binding.IMPLICATION) or op is Op.NEGATE:
            needs = [tighter]
        else:
            needs = [op.binding, op.binding if op in _ASSOCIATIVE else tighter]
        if op.binding is Binding.CONNECTIVE and args[0].label is op:
            needs = [op.binding, tighter]
        if op.binding is Binding.POWER and op is not Op.NOT and "^" in self.print(args[0])[0]:
            template = template.replace("@1", self._pick(r"\left(#1\right)", "(#1)"))
        if op in (Op.MULTIPLY, Op.DIVIDE) and not self.typeset and self._is_a_fraction(args[0]):
            needs[0] = Binding.POWER
        if op is Op.MULTIPLY:
            second, binding = self.print(args[1])
            if binding >= Binding.BIG and re.match(r"\d|\\frac\{\d", second):
                template = self._pick(r"@1 \cdot @2", "@1·@2")
            if binding is Binding.BIG:
                # A sum may end a product unbracketed, and then the product reaches as far as the sum.
                return self._fill(template, args, needs[0], Binding.BIG), Binding.BIG
        return self._fill(template, args, *needs), op.binding

    def _reduce(self, term: Reduce) -> _Printed:
        names, inner = [term.args[0]], term
        while term.whole_set and inner.where == ALWAYS:
            body = inner.body
            if not (isinstance(body, Reduce) and body.label is term.label and body.whole_set):
                break
            inner = body
            names.append(inner.args[0])
        below, above = ", ".join(self.print(name)[0] for name in names), ""
        low, high = (self.print(end)[0] for end in term.outside)
        if not term.whole_set:
            if term.label.is_quantifier or not self.typeset:
                below += f"={low}..{high}"
            else:
                below, above = f"{below}={low}", f"^{{{high}}}"
        if inner.where != ALWAYS:
            below += f": {self.print(inner.where)[0]}"
        sign = self._pick(*term.label.value)
        if term.label.is_quantifier:
            head = self._pick(rf"{sign} {below}:\; ", f"{sign} {below}: ")
            return head + self.print(inner.body)[0], Binding.QUANTIFIER
        script = f"{{{below}}}" if self.typeset or len(below) > 1 else below
        return f"{sign}_{script}{above} {self._fill('@1', [inner.body], Binding.BIG)}", Binding.BIG
