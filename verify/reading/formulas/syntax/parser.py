"""From tokens to a syntax tree. Every token is consumed, or the formula is refused."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from verify.reading.formulas.errors import (
    DEEPEST_NESTING,
    LONGEST_ROW,
    MOST_DIGITS,
    PastLimit,
    Span,
    Unreadable,
    too_deep,
    too_long,
)
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.brackets import paired, with_bars
from verify.reading.formulas.syntax.nodes import Letter, Node, Scripted
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token, Tokens, split, stretch

_JOINTS = ("*", "cdot", "times", "/", "odot", "circ")
_LAYOUT = (Sort.TAB, Sort.BREAK, Sort.GAP)
# Letters on which plain text puts a star without a ^.
_STARRED = frozenset({"V", "v", "Q", "q", "T", r"\mathcal{T}", r"\pi", r"\mu"})
_SHOWN = {
    "cdot": "·",
    "times": "×",
    "star": "*",
    "all": "for all",
    "some": "there is",
    "level": "with probability",
}


def parse(tokens: Tokens, around: Span) -> Node:
    """The tree of tokens whose brackets are paired. If there are none, the error points at `around`."""
    return _Parser().whole(tokens, around, enclosed=False)


def unexpected(token: Token) -> Unreadable:
    if token.sort is Sort.ERROR:
        return Unreadable(token.text, token, token.note)
    if token.sort is Sort.TEXT:
        return Unreadable(f"the words '{token.text}' stand where a formula is needed", token, "use a symbol")
    if token.sort is Sort.SCRIPT:
        return Unreadable(f"this {token.text} is attached to nothing", token)
    return Unreadable(f"'{_SHOWN.get(token.text, token.text)}' cannot stand here", token)


class _Parser:
    def __init__(self) -> None:
        self.depth = 0

    def whole(self, tokens: Tokens, around: Span, enclosed: bool = True) -> Node:
        self.depth += 1
        if self.depth > DEEPEST_NESTING + 1:
            raise too_deep(around)
        if len(tokens := paired(tokens)) > LONGEST_ROW:
            raise too_long(tokens[0])
        for token in tokens:
            if token.sort is Sort.ERROR:
                raise unexpected(token)
        node = self._given(with_bars(_without_layout(tokens), may_separate=enclosed), around)
        self.depth -= 1
        return node

    def _given(self, tokens: Tokens, around: Span) -> Node:
        for position, token in enumerate(tokens):
            if token.sort is not Sort.BAR and not token.is_mark("over", "choose", ":"):
                continue
            before, after = tokens[:position], tokens[position + 1 :]
            if token.is_mark("over", "choose"):
                parts = (self._given(before, token), self._given(after, token))
                return nodes.Built("frac" if token.text == "over" else "binom", parts, **_span(tokens))
            if token.sort is Sort.BAR or (
                token.is_mark(":") and not any(t.is_mark("all", "some") for t in before)
            ):
                left, right = self._statement(before, token), self._statement(after, token)
                return nodes.Given(left, token.text, right, **_span(tokens))
        return self._statement(tokens, around)

    def _statement(self, tokens: Tokens, around: Span) -> Node:
        position = next((i for i, token in enumerate(tokens) if token.is_mark("all", "some")), None)
        if position is None:
            return self._listed(tokens, around)
        key = tokens[position]
        if position:
            body, binders = (
                tokens[: position - tokens[position - 1].is_mark(",", ":")],
                tokens[position + 1 :],
            )
        else:
            binders, body = binders_and_body(tokens[1:])
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise too_deep(key)
        binders = [
            replace(t, text=",") if t.is_mark("all", "some") and t.text == key.text else t for t in binders
        ]
        binders = [t for i, t in enumerate(binders) if not (i and t.text == binders[i - 1].text == ",")]
        node = nodes.Quantified(
            key.text, self._listed(binders, key), self._statement(body, key), **_span(tokens)
        )
        self.depth -= 1
        return node

    def _listed(self, tokens: Tokens, around: Span) -> Node:
        runs, commas = split(tokens, lambda token: token.is_mark(","))
        if not commas:
            return self._joined(tokens, around)
        parts = (self._joined(run, commas[min(i, len(commas) - 1)]) for i, run in enumerate(runs))
        return nodes.Listed(tuple(parts), **_span(tokens))

    def _joined(self, tokens: Tokens, around: Span, loosest: int = 0) -> Node:
        if not tokens:
            raise Unreadable("something is missing here", around, "complete the formula")
        for level in range(loosest, len(_LEVELS) if len(tokens) > 1 else 0):
            runs, signs = split(tokens, _LEVELS[level])
            # Between numbers, ∨ and ∧ are the larger and the smaller, and bind more tightly than ≤.
            if (
                signs
                and signs[0].text in ("vee", "wedge")
                and level < _RELATIONS
                and not all(map(_is_statement, runs))
            ):
                continue
            if signs:
                sides = (
                    self._joined(run, signs[min(i, len(signs) - 1)], level + 1) for i, run in enumerate(runs)
                )
                return nodes.Chain(tuple(sides), tuple(sign.text for sign in signs), **_span(tokens))
        if tokens[0].is_mark("not"):
            return nodes.Built("not", (self._terms(tokens[1:], tokens[0]),), **_span(tokens))
        return self._terms(tokens, around)

    def _terms(self, tokens: Tokens, around: Span) -> Node:
        if len(tokens) == 1 and tokens[0].is_mark("cdot", ".", "otherwise"):
            return Letter("otherwise" if tokens[0].text == "otherwise" else "slot", **_span(tokens))
        terms: list[Node] = []
        signs, position = [], 0
        while position < len(tokens) or not terms:
            negative = False
            while position < len(tokens) and tokens[position].is_mark("+", "-"):
                negative ^= tokens[position].text == "-"
                position += 1
            term, position = self._product(tokens, position, around)
            terms.append(term)
            signs.append("-" if negative else "+")
        return terms[0] if signs == ["+"] else nodes.Terms(tuple(terms), tuple(signs), **_span(tokens))

    def _product(self, tokens: Tokens, position: int, around: Span) -> tuple[Node, int]:
        parts: list[Node] = []
        joints, joint = [], ""
        while True:
            negated = joint in _JOINTS and position < len(tokens) and tokens[position].is_mark("-")
            factor, position = self._factor(tokens, position + negated, around)
            parts.append(
                nodes.Terms((factor,), ("-",), start=factor.start, end=factor.end) if negated else factor
            )
            joints.append(joint)
            if position == len(tokens) or tokens[position].is_mark("+", "-"):
                break
            following = tokens[position]
            joint = following.text if following.is_mark(*_JOINTS) else " " * following.spaced
            position += joint in _JOINTS
            if joint not in _JOINTS and following.sort is Sort.NUMBER and isinstance(factor, nodes.Numeral):
                raise Unreadable(
                    "two numbers stand side by side", following, r"put \cdot between them, or join them"
                )
        if len(parts) == 1:
            return parts[0], position
        operators = tuple("/" * (joint == "/") for joint in joints)
        return nodes.Product(
            tuple(parts), tuple(joints), operators, start=parts[0].start, end=parts[-1].end
        ), position

    def _factor(self, tokens: Tokens, position: int, around: Span) -> tuple[Node, int]:
        if position >= len(tokens):
            raise Unreadable(
                "something is missing after this", tokens[-1] if tokens else around, "complete the formula"
            )
        node, start, layers = self._atom(tokens[position]), tokens[position].start, 0
        for position in range(position + 1, len(tokens) + 1):  # noqa: B020 (it goes on from there)
            if position == len(tokens) or not (marked := self._marked(node, tokens, position)):
                break
            node, layers = replace(marked, start=start, end=tokens[position].end), layers + 1
            if layers > DEEPEST_NESTING:
                raise too_deep(node)
        return node, position

    def _marked(self, node: Node, tokens: Tokens, position: int) -> Node | None:
        """The node with the script, prime, star or ! at this position, if there is one."""
        token, (base, below, above) = tokens[position], nodes.scripts(node)
        if token.is_mark("!"):
            if isinstance(node, nodes.Built) and node.kind == "factorial":
                raise Unreadable("!! can be the double factorial or a factorial twice", token, "write (n!)!")
            return nodes.Built("factorial", (node,))
        if token.is_mark("%") and isinstance(node, nodes.Numeral):
            return nodes.Numeral(node.value / 100, (node.places or 0) + 2)
        marks = token.args[0] if token.sort is Sort.SCRIPT else (token,)
        if primes := next((i for i, mark in enumerate(marks) if not mark.is_mark("'")), len(marks)):
            if not isinstance(base, Letter):
                raise Unreadable("a prime is read on a letter only", token, r"for a transpose, write ^\top")
            base, marks = replace(base, primes=base.primes + primes), marks[primes:]
            if not marks:
                return base if node is nodes.scripts(node)[0] else Scripted(base, below, above)
        if token.is_mark("*", "star") and isinstance(base, Letter) and above is None and not token.spaced:
            after = tokens[position + 1] if position + 1 < len(tokens) else None
            may_multiply = after is not None and after.starts_operand and token.text == "*"
            if not may_multiply or base.text in _STARRED:
                return Scripted(base, below, Letter("*", **_span([token])), may_multiply)
        if token.sort is not Sort.SCRIPT:
            return None
        if token.text == "^" and above is None and len(marks) > 1 and marks[-1].text == r"\top":
            first = [*marks[:-1], *[replace(token, sort=Sort.NUMBER, text="1")] * marks[-2].is_mark("-")]
            return Scripted(Scripted(base, below, self._script(first, token)), None, Letter(r"\top"))
        script = self._script(marks, token)
        if token.text == "_" and below is None:
            return Scripted(base, script, above)
        if token.text == "^" and above is None:
            return Scripted(base, below, script)
        if token.text == "^" and (above == nodes.STAR or nodes.letter_of(script) in ("T", r"\top")):
            return Scripted(node, None, script)
        # Plain text has no braces, so in V^pi_k the k could belong to either letter.
        which = "superscripts" if token.text == "^" else "subscripts"
        raise Unreadable(
            f"there are two {which} in a row", token, "use braces to show which belongs to which"
        )

    def _script(self, tokens: Tokens, sign: Token) -> Node:
        def as_label(position: int, token: Token) -> Token:
            alone = all(
                each.is_mark(",")
                for each in (*tokens[max(position - 1, 0) : position], *tokens[position + 1 : position + 2])
            )
            if token.is_mark("*", "star", "+", "-") and alone:
                return replace(token, sort=Sort.NAME, text="*" if token.text == "star" else token.text)
            return replace(token, sort=Sort.MARK, text=",") if token.sort is Sort.BREAK else token

        return self.whole([as_label(*each) for each in enumerate(tokens)], sign)

    def _atom(self, token: Token) -> Node:
        span = _span([token])
        match token.sort:
            case Sort.NUMBER:
                if len(token.text) > MOST_DIGITS:
                    raise PastLimit(f"this number is past the limit of {MOST_DIGITS:,} digits", token)
                digits, _, exponent = token.text.lower().partition("e")
                places = len(digits.partition(".")[2]) - int(exponent or 0) if "." in digits else None
                return nodes.Numeral(Fraction(token.text), places, **span)
            case Sort.NAME | Sort.DOTS:
                return Letter(token.text, token.note, **span)
            case Sort.GROUP:
                return nodes.Bracket(token.text, token.note, self.whole(token.args[0], token), **span)
            case Sort.BUILD if token.text == "cases":
                return nodes.Built("cases", tuple(self._cases(token)), **span)
            case Sort.BUILD:
                return nodes.Built(token.text, tuple(self.whole(part, token) for part in token.args), **span)
        raise unexpected(token)

    def _cases(self, token: Token) -> list[Node]:
        parts = []
        for row in split(paired(token.args[0]), lambda each: each.sort is Sort.BREAK)[0]:
            runs, _ = split(row, lambda each: each.sort is Sort.TAB or each.is_mark("if", "all"))
            if runs := [trimmed(run) for run in runs if trimmed(run)]:
                if len(runs) != 2:
                    raise Unreadable(
                        "a case needs a value and a condition", stretch(row), r"write value & \text{if } ..."
                    )
                parts += [self.whole(run, token) for run in runs]
        if not parts:
            raise Unreadable("there are no cases here", token)
        return parts


_LEVELS: tuple[Callable[[Token], bool], ...] = (
    lambda token: token.sort is Sort.ARROW,
    lambda token: token.is_mark("or", "vee"),
    lambda token: token.is_mark("and", "wedge"),
    lambda token: token.sort is Sort.SIGN,
    lambda token: token.is_mark("cup", "vee", "minus"),
    lambda token: token.is_mark("cap", "wedge"),
)
_RELATIONS = 3


def _is_statement(tokens: Tokens) -> bool:
    return any(token.sort is Sort.SIGN for token in tokens)


def _span(tokens: Tokens) -> dict[str, Any]:
    where = stretch(tokens) if tokens else Stretch(0, 0)
    return {"start": where.start, "end": where.end}


def _without_layout(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    for position, token in enumerate(tokens):
        if token.sort in _LAYOUT:
            continue
        if position and tokens[position - 1].sort in _LAYOUT:
            token = replace(token, spaced=True)
        # \not= and \not\in.
        if kept and kept[-1].is_mark("not") and token.sort is Sort.SIGN and token.text in ("=", "in"):
            token = replace(token, text={"=": "!=", "in": "not in"}[token.text], start=kept.pop().start)
        kept.append(token)
    return kept


def trimmed(tokens: Tokens) -> list[Token]:
    """Without the punctuation and space at its ends."""
    kept = [
        i for i, token in enumerate(tokens) if not (token.sort in _LAYOUT or token.is_mark(",", ".", ":"))
    ]
    return list(tokens[kept[0] : kept[-1] + 1]) if kept else []


def binders_and_body(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """What follows a leading "for all", cut where the statement starts."""
    inner = [i for i in range(1, len(tokens) - 1) if tokens[i + 1].sort not in _LAYOUT or trimmed(tokens[i:])]
    colons = [i for i in inner if tokens[i].is_mark(":", "then")]
    pauses = [i for i in inner if tokens[i].is_mark(",", ".") or tokens[i].sort in _LAYOUT]
    for cut in colons[:1] or pauses[-1:]:
        return trimmed(tokens[:cut]), trimmed(tokens[cut + 1 :])
    cut = next(
        (
            i
            for i, token in enumerate(tokens)
            if i and token.spaced and tokens[i - 1].ends_operand and not token.is_relation
        ),
        len(tokens),
    )
    return tokens[:cut], tokens[cut:]
