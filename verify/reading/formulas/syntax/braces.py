"""TeX's braces, fonts and accents: which of them change what a formula means."""

from dataclasses import replace

from verify.reading.formulas.errors import Span
from verify.reading.formulas.syntax.spellings import FUNCTIONS
from verify.reading.formulas.syntax.tokens import Sort, Token, Tokens

_SAME_AS = {r"\mathbb{I}": "I", r"\mathbb{P}": r"\Pr", r"\mathbb{V}": r"\mathrm{Var}"}


def in_font(font: str, tokens: list[Token]) -> list[Token]:
    """Bold changes only 1 and e. Script and blackboard letters are names of their own."""
    if not font or not tokens:
        return tokens
    first, *rest = tokens
    if first.sort is Sort.NUMBER and first.text == "1":
        return [replace(first, sort=Sort.NAME, text=r"\mathbf{1}"), *rest]
    if (font == "mathbf" and first.text != "e") or first.sort is not Sort.NAME or len(first.text) > 1:
        return tokens
    name = rf"\{font}{{{first.text}}}"
    return [replace(first, text=_SAME_AS.get(name, name)), *in_font(font, rest[:1]), *rest[1:]]


def accented(accent: str, tokens: list[Token], where: Span) -> list[Token]:
    """The accent goes on the letter, even where it was drawn over the scripts too."""
    if tokens and tokens[0].sort is Sort.NAME and not tokens[0].note and all(map(_is_script, tokens[1:])):
        end = tokens[0].end if tokens[1:] else where.end
        return [replace(tokens[0], note=accent, start=where.start, end=end), *tokens[1:]]
    if accent == "underline":
        return tokens
    return [Token(Sort.ERROR, f"a {accent} is read on one letter only", where.start, where.end)]


def _is_script(token: Token) -> bool:
    return token.sort is Sort.SCRIPT or token.is_mark("'")


def without_idle_braces(tokens: Tokens) -> list[Token]:
    """Braces that a reader of the page would not miss are removed. The others stay, as brackets."""
    kept: list[Token] = []
    for position, token in enumerate(tokens):
        if token.sort is not Sort.GROUP or token.text not in ("idle", "brace"):
            kept.append(token)
        elif _holds_together(token, kept, tokens[position + 1 : position + 3]):
            kept.append(replace(token, text="brace", note="brace"))
        elif inside := token.args[0]:
            kept += [replace(inside[0], spaced=token.spaced), *inside[1:]]
    return kept


def _holds_together(group: Token, before: Tokens, after: Tokens) -> bool:
    inside = group.args[0]
    depth, has_parts = 0, False
    for token in inside:
        depth += (token.sort is Sort.OPEN) - (token.sort is Sort.CLOSE)
        has_parts |= depth == 0 and token.is_mark("+", "-", ",")
        if depth < 0:
            return False
    if depth or not any(token.starts_operand for token in inside):
        return False
    if any(token.is_mark("over", "choose") for token in inside) or (before and before[-1].is_mark("/")):
        return True
    if after and after[0].sort is Sort.SCRIPT:
        outer = {token.text for token in after if token.sort is Sort.SCRIPT}
        is_one_name = all(map(_is_script, inside[1:]))
        return not is_one_name or any(token.text in outer for token in inside[1:])
    if group.text == "idle":
        return False
    head = next((token for token in reversed(before[-3:]) if token.sort is not Sort.SCRIPT), None)
    if head and (head.text in FUNCTIONS or (head.text == "1" and any(t.is_relation for t in inside))):
        return True
    if any(token.is_relation for token in inside):
        return bool(before) and before[-1].is_relation and not inside[0].is_relation
    return has_parts and not (inside[0].is_operator or inside[-1].is_operator)
