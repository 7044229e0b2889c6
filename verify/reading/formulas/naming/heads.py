"""The left side of a definition: which of its parts are the name, and which are parameters."""

import re
from dataclasses import dataclass, replace

from verify.reading.formulas.meaning.entries import (
    arguments,
    subscripts,
)
from verify.reading.formulas.meaning.names import ANY, POLICY, key
from verify.reading.formulas.meaning.respelling import difference_name
from verify.reading.formulas.naming.variables import (
    is_name,
)
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Bracket,
    Letter,
    Node,
    Numeral,
    Terms,
    letter_of,
    written,
)

_COUNTERS = ("i", "j", "k", "m", "n", "t", "h", "l", "T", "H", "N", r"\ell")
_OPERANDS = ("U", "V", "W", "Q", "u", "v", "q", "f")


@dataclass(frozen=True)
class Head:
    """The left side of a definition. In V_{k+1}(s), the script's parameter is k and `shift` is 1."""

    name: str
    base: Letter
    scripts: tuple[Node, ...] = ()
    shift: int = 0
    operand: Node | None = None
    arguments: tuple[Node, ...] = ()

    @property
    def shown(self) -> str:
        listed = ",".join(map(written, self.scripts))
        return re.sub("[#@]", lambda _: listed if len(listed) == 1 else f"{{{listed}}}", self.name)

    @property
    def parameters(self) -> tuple[Node, ...]:
        return (*self.scripts, *filter(None, [self.operand]), *self.arguments)


def _counter(script: Node) -> tuple[Node, int]:
    script = nodes.unwrapped(script)
    if (
        isinstance(script, Terms)
        and script.signs == ("+", "+")
        and isinstance(step := script.terms[1], Numeral)
    ):
        return script.terms[0], int(step.value)
    return script, 0


def head_of(left: Node, right: Node, scope: Scope) -> Head | None:
    first, *rest = nodes.factors(left)
    if isinstance(first, Bracket) and first.opener in ("(", "["):
        first, *rest = (*nodes.factors(first.body), *rest)
    if rest and (joined := difference_name(first, rest[0])) is not None:
        first, rest = joined, rest[1:]
    operand = None
    if rest and (isinstance(rest[0], Letter | nodes.Scripted) or len(rest) == 2):
        operand = nodes.unwrapped(rest.pop(0))
        if letter_of(operand) not in _OPERANDS or not is_name(operand):
            return None
    if len(rest) > 1 or (rest and not (isinstance(rest[0], Bracket) and rest[0].opener in ("(", "["))):
        return None
    given = tuple(
        each for part in rest for child in part.children for each in arguments(child) if each != nodes.SLOT
    )
    head = _with_scripts(first, set(right.walk()), scope) if all(map(is_name, given)) else None
    return head and replace(head, operand=operand, arguments=given)


def _with_scripts(name: Node, used: set[Node], scope: Scope) -> Head | None:
    """A script is a parameter if it is a counter or a policy that the right side uses."""
    base, below, above = nodes.scripts(name)
    if not isinstance(base, Letter):
        return None
    scripts: list[Node] = []
    shift = 0
    if below is not None:
        counted = [_counter(each) for each in subscripts(nodes.items(below), 3)]
        if all(
            isinstance(each, Letter) and each.text in ("s", "a", *_COUNTERS) and each in used
            for each, _ in counted
        ):
            scripts, shift, below = [each for each, _ in counted], counted[0][1], ANY
        elif scope.names_policy(below) and above is None:
            below, above = None, below
    if above is not None:
        counter, step = _counter(above)
        is_numbering = step or isinstance(above, Bracket) or base.text == r"\pi"
        # σ² := ... names the square, but x² = 4 says something of x.
        is_label = is_name(name) or written(above) == "0" or (written(above), base.text) == ("2", r"\sigma")
        if scope.names_policy(above):
            scripts, above = ([*scripts, above], POLICY) if above in used else (scripts, above)
        elif is_numbering and not scripts and letter_of(counter) in (*_COUNTERS, "M") and counter in used:
            scripts, shift, above = [counter], step, ANY
        elif not is_label:
            return None
    return Head(key(base, below, above), base, tuple(scripts), shift)


def is_member(node: Node, head: Head) -> bool:
    base, below, above = nodes.scripts(node)
    script = below if "_#" in head.name else above
    return (
        base == head.base
        and script is not None
        and head.scripts[0] in script.walk()
        and "^@" not in head.name
        and ("^" in head.name or above is None or not (above == nodes.STAR or letter_of(above) == r"\pi"))
    )


def is_recursive(head: Head, right: Node, scope: Scope) -> bool:
    if not head.scripts or head.name in scope.names:
        return False
    return head.shift > 0 or any(
        is_member(each, head) and head.scripts[0] not in each.children for each in right.walk()
    )
