"""What stands in a row beside its mathematics: reasons, labels, and conditions in brackets."""

from dataclasses import replace

from verify.reading.formulas.syntax.parser import trimmed
from verify.reading.formulas.syntax.spellings import HEDGE, REASON, WORDS
from verify.reading.formulas.syntax.tokens import Sort, Token, Tokens, split

SPACING = (Sort.TAB, Sort.GAP)
TAILS = ("all", "some", "if", "level", "likely", "otherwise")
_KNOWN = frozenset(WORDS.values())


def without_remarks(row: list[Token], words: frozenset[str], text: str) -> tuple[list[Token], str]:
    """The row's mathematics, and any words that may change what it claims."""
    kept: list[Token] = []
    remarks: list[str] = []
    for position, token in enumerate(row):
        if token.sort is not Sort.GROUP and not _is_prose(token, words):
            kept.append(token)
            continue
        before = next((each for each in reversed(kept) if each.sort not in SPACING), None)
        after = next((row[i] for i in range(position + 1, len(row)) if trimmed([row[i]])), None)
        is_apart = bool(kept) and kept[-1].sort in SPACING
        if _is_an_operand(token, before, after):
            kept.append(token)
        elif token.sort is Sort.GROUP:
            remarks += [
                each.text for each in token.args[0][:1] if each.sort is Sort.TEXT and HEDGE.match(each.text)
            ]
            is_leading = before is None and after is not None and row[position + 1].sort is Sort.GAP
            kept += [] if is_leading and _is_label(token) else _bracket(token, before, after, is_apart, words)
        elif token.sort is Sort.NAME and not (
            before and not after and (is_apart or " " in text[token.start : token.end])
        ):
            kept.append(token)
        else:
            rest = trimmed(row[position + 1 :])
            if before and REASON.match(token.text) and is_a_bound(rest):
                # "since k ≥ 1" may be the only place where that is said.
                return [*kept, replace(token, sort=Sort.KEY, text="if"), *rest], " ".join(remarks)
            is_closed = before is None or token.text.endswith((")", "]")) or bool(after and after.is_relation)
            if HEDGE.match(token.text):
                remarks.append(token.text if is_closed else text[token.start : row[-1].end])
            if not is_closed:
                break
    return kept, " ".join(remarks)


def is_a_bound(tokens: Tokens) -> bool:
    """Whether it compares one name with plain numbers or sizes, as k ≥ 1 and 1 ≤ h < H do."""
    runs, signs = split(tokens, lambda token: token.is_relation)
    subject = runs[len(runs) == 3]
    limits = [token for run in runs if run is not subject for token in run]
    return (
        len(signs) in (1, 2)
        and [token.sort for token in subject] == [Sort.NAME]
        and all(sign.text[0] in "<>" for sign in signs)
        and all(
            token.sort in (Sort.NUMBER, Sort.MARK) or token.text in ("n", "H", "T", "K") for token in limits
        )
    )


def _is_an_operand(token: Token, before: Token | None, after: Token | None) -> bool:
    if before and (before.is_relation or (before.is_operator and not (before.is_mark("*") and token.spaced))):
        return True
    if after and after.is_relation and before is None:
        return not token.text.startswith(("(", "[")) or token.sort is Sort.GROUP
    return after is not None and after.is_operator and token.sort is not Sort.GROUP


def _is_prose(token: Token, words: frozenset[str]) -> bool:
    word = token.text.removeprefix(r"\mathrm{").removesuffix("}")
    is_new_word = token.sort is Sort.NAME and word != token.text and word.isalpha() and len(word) > 2
    return token.sort is Sort.TEXT or (is_new_word and token.text not in _KNOWN and word not in words)


def _is_label(group: Token) -> bool:
    """As (3), (ii), (b) and (*) are."""
    inside = group.args[0]
    if len(inside) == 1 and (inside[0].sort is Sort.NUMBER or inside[0].text in tuple("abcdABCDI")):
        return True
    return all(token.text in ("i", "v", "*", "star", r"\dagger") for token in inside)


def _bracket(
    group: Token, before: Token | None, after: Token | None, is_apart: bool, words: frozenset[str]
) -> list[Token]:
    """At the end of a row, a bracket can be a condition, a reason or a label, and not only a factor."""
    inside = group.args[0]
    ends_the_side = after is None or after.is_relation or after.sort is Sort.KEY
    if before is None or not ends_the_side or not inside or group.text not in ("(", "["):
        return [group]
    if inside[0].is_mark(*TAILS) and after is None:
        return list(inside)
    if inside[0].sort is Sort.TEXT or (is_apart and any(_is_prose(token, words) for token in inside)):
        return []
    if (
        group.spaced
        and _is_prose(inside[0], words)
        and not any(token.is_mark("+", "/", "*") for token in inside)
    ):
        return []
    signs = [token.text for token in inside if token.is_relation]
    if is_apart and (_is_label(group) or "=" in signs):
        return []
    return (
        [replace(group, sort=Sort.KEY, text="if"), *inside]
        if is_apart and signs and after is None
        else [group]
    )
