"""A display as its separate statements: rows joined, remarks set aside, side conditions attached."""

from dataclasses import dataclass, field, replace

from verify.reading.formulas.errors import LONGEST_ROW, Unreadable, too_long
from verify.reading.formulas.syntax.brackets import paired, with_bars
from verify.reading.formulas.syntax.lexer import tokenize
from verify.reading.formulas.syntax.parser import binders_and_body, trimmed
from verify.reading.formulas.syntax.remarks import SPACING, TAILS, is_a_bound, without_remarks
from verify.reading.formulas.syntax.tokens import Sort, Token, Tokens, split


@dataclass
class Clause:
    """One chain or implication. Each of `tails` is a key such as "for all", with what follows it."""

    tokens: list[Token]
    tails: list[tuple[Token, list[Token]]] = field(default_factory=list)
    remark: str = ""
    is_where: bool = False
    follows_a_word: bool = False


def clauses(text: str, words: frozenset[str] = frozenset()) -> list[Clause]:
    found: list[Clause] = []
    rows = [row for row in _rows(text, words) if trimmed(row)]
    for position, row in enumerate(rows):
        following = rows[position + 1] if position + 1 < len(rows) else []
        goes_on = bool(found) and _goes_on(found[-1].tokens, row, following)
        row, remark = without_remarks(row, words, text)
        for number, clause in enumerate(_clauses_of(row)):
            if found and number == 0 and (goes_on or not clause.tokens):
                found[-1].tokens += [
                    replace(token, spaced=True) for token in clause.tokens[:1]
                ] + clause.tokens[1:]
                found[-1].tails += clause.tails
            elif found and not found[-1].tokens:
                found[-1].tokens = clause.tokens
                found[-1].tails += clause.tails
            else:
                found.append(clause)
        if found and remark:
            found[-1].remark = f"{found[-1].remark} {remark}".strip()
    for clause in found:
        # A condition alone is no statement, but one that has swallowed a statement must not vanish.
        inside = [token for key, tail in clause.tails for token in (key, *tail)]
        if not clause.tokens and sum(token.is_relation or token.sort is Sort.KEY for token in inside) > 2:
            clause.tokens, clause.tails = inside, []
    return [clause for clause in found if clause.tokens]


def with_trailing_ranges(found: list[Clause], assuming: bool) -> list[Clause]:
    """In "γ^k ≤ 1, k ≥ 0" the second part says for which k. In a hypothesis, only a range of indices does."""
    kept: list[Clause] = []
    for clause in found:
        names = _ranged_names(clause.tokens, assuming)
        host = kept[-1] if kept and not _ranged_names(kept[-1].tokens, False) else None
        if (
            host
            and names
            and not clause.tails
            and names & _letters(host.tokens)
            and not (clause.is_where or clause.follows_a_word)
        ):
            host.tails.append((replace(clause.tokens[0], sort=Sort.KEY, text="all"), clause.tokens))
        else:
            kept.append(clause)
    return kept


def _letters(tokens: Tokens) -> set[str]:
    return {token.text for token in tokens} | {
        text for token in tokens for part in token.args for text in _letters(part)
    }


def _ranged_names(tokens: Tokens, only_indices: bool) -> set[str]:
    """The names whose range this states, if that is all it states."""
    runs, signs = split(tokens, lambda token: token.is_relation)
    is_counting = any(token.sort is Sort.DOTS for token in tokens) and len(runs[0]) == 1
    subject = runs[len(runs) == 3]
    names = {token.text for token in subject if token.sort is Sort.NAME}
    if (
        not signs
        or len(runs) > 3
        or any(token.sort not in (Sort.NAME, Sort.MARK) or token.is_operator for token in subject)
    ):
        return set()
    if is_counting or signs[0].text == "in":
        return names if is_counting or not only_indices or names <= {"s", "a", "h"} else set()
    return names if is_a_bound(tokens) and not only_indices else set()


def has_relation(text: str) -> bool:
    """Whether the text states anything. If it cannot be read at all, it may."""
    try:
        return any(_states(clause.tokens) for clause in clauses(text))
    except Unreadable:
        return True


def continues(previous: str, text: str) -> bool:
    """Whether a display carries on the one before it."""
    try:
        earlier, rows = clauses(previous), [row for row in _rows(text, frozenset()) if trimmed(row)]
    except Unreadable:
        return False
    if not earlier or not rows:
        return False
    last, first = earlier[-1].tokens, trimmed(rows[0])[0]
    is_open = last[-1].sort is Sort.ERROR and last[-1].text.endswith("never closed")
    return (
        is_open
        or _is_unfinished(last)
        or ((first.is_relation or first.is_operator) and _goes_on(last, rows[0], []))
    )


def _rows(text: str, words: frozenset[str]) -> list[list[Token]]:
    tokens = paired(tokenize(text, words))
    rows = split(tokens, lambda token: token.sort is Sort.BREAK)[0]
    for row in rows:
        if len(row) > LONGEST_ROW:
            raise too_long(row[0])
    return rows


def _states(tokens: Tokens) -> bool:
    return any(token.is_relation for token in tokens)


def _is_unfinished(tokens: Tokens) -> bool:
    if not tokens:
        return False
    if tokens[-1].is_relation or (tokens[-1].is_operator and not tokens[-1].is_mark("*")):
        return True
    try:
        with_bars(split(tokens[-400:], lambda token: token.is_relation)[0][-1], may_separate=False)
    except Unreadable:
        return True
    return False


def _goes_on(earlier: Tokens, row: Tokens, following: Tokens) -> bool:
    content = trimmed(row)
    first = content[0]
    if first.is_relation or _is_unfinished(earlier):
        return True
    if first.is_mark("-") and _states(earlier) and _states(content):
        # "-x &\le y" has a left side of its own, and "& - x \le y" has not.
        sign = next(i for i, token in enumerate(row) if token.is_relation)
        is_aligned = any(token.sort is Sort.TAB for token in row[sign - 1 : sign + 2])
        return not is_aligned and (row[0].sort in SPACING or content[1].spaced)
    if first.is_operator:
        return True
    starts_a_chain = (
        bool(trimmed(following)) and trimmed(following)[0].is_relation and row[0].sort not in SPACING
    )
    return not _states(content) and not starts_a_chain and first.sort is not Sort.KEY


def _clauses_of(row: list[Token]) -> list[Clause]:
    """Cut a row at its commas, gaps and words, wherever both parts state something."""
    row = [token for token in trimmed(row) if not token.is_mark("surely")]
    leading: list[tuple[Token, list[Token]]] = []
    while row and row[0].is_mark("all", "some", "if", "level") and len(leading) < 8:
        if row[0].text == "some" and any(token.sort is Sort.ARROW for token in row):
            break
        following = next((at for at, token in enumerate(row[:8]) if at and token.is_mark("all")), None)
        binders, body = (
            (trimmed(row[1:following]), row[following:])
            if following and not any(t.is_mark(":") for t in row[:following])
            else binders_and_body(row[1:])
        )
        if not (_states(body) and any(token.text != "in" for token in body if token.is_relation)):
            break
        leading.append((row[0], list(binders)))
        row = list(body)
    has_arrow = any(token.sort is Sort.ARROW for token in row)
    # Up to the last arrow, each "for all" belongs to its own side.
    last_arrow = max((token.start for token in row if token.sort is Sort.ARROW), default=-1)
    pieces, cuts = split(row, lambda token: token.start > last_arrow and _may_cut(token, has_arrow))
    found = [Clause([], list(leading))]
    tail: list[Token] | None = None
    waiting: list[Token] = []
    for piece, cut in zip(pieces, [None, *cuts], strict=True):
        waiting += [cut] if cut else []
        clause = found[-1]
        if cut and cut.is_mark(*TAILS):
            tail, waiting = [], []
            clause.tails.append((cut, tail))
            for other in found[:-1] if cut.text in ("all", "level") else ():
                other.tails += [] if len(other.tails) > len(leading) else [(cut, tail)]
        if not piece:
            continue
        is_where = any(token.is_mark("where") for token in waiting)
        if tail is not None and not is_where and not (tail and _leaves_tail(piece, waiting)):
            tail += [*(replace(t, sort=Sort.MARK, text=",") for t in waiting[:1] if tail), *piece]
        elif is_where or tail is not None or _is_apart(clause.tokens, piece, waiting):
            found.append(Clause(list(piece), list(leading), is_where=is_where or clause.is_where))
            found[-1].follows_a_word = any(token.sort is Sort.KEY for token in waiting)
            tail = None
        else:
            joints = [token for token in waiting if token.sort not in SPACING and clause.tokens]
            is_list = not has_arrow and not _states(clause.tokens)
            clause.tokens += [replace(t, sort=Sort.MARK, text=",") if is_list else t for t in joints[:1]]
            clause.tokens += [replace(piece[0], spaced=True) if waiting else piece[0], *piece[1:]]
        waiting = []
    for clause in found:
        clause.tokens = trimmed(clause.tokens)
    return found


def _may_cut(token: Token, has_arrow: bool) -> bool:
    if token.is_mark(*TAILS, "where", "so") or token.sort in SPACING:
        return True
    return not has_arrow and token.is_mark(",", "and")


def _is_apart(earlier: Tokens, piece: Tokens, cuts: Tokens) -> bool:
    if not cuts or not earlier or piece[0].is_relation or earlier[-1].is_relation or earlier[-1].is_operator:
        return False
    is_spacing = all(token.sort in SPACING for token in cuts)
    if is_spacing and (piece[0].is_operator or piece[0].sort is Sort.KEY or earlier[-1].sort is Sort.KEY):
        return False
    is_far = any(token.sort is Sort.GAP for token in cuts) and not is_spacing
    if any(token.is_mark("so") for token in cuts) or (is_far and not _states(earlier)):
        return True
    if any(token.sort is Sort.ARROW for token in (*earlier, *piece)) or not _states(earlier):
        return False
    if any(token.sort is Sort.DOTS for token in (piece[0], earlier[-1])) and not is_spacing:
        return False
    if is_spacing:
        return _states(piece) or len(cuts) > 1 or cuts[0].sort is Sort.TAB
    # "0 < x, y < 1" bounds both names on both sides.
    shares_bounds = (
        len(cuts) == 1 and len(earlier) == 3 and len(piece) == 3
        and earlier[0].sort is Sort.NUMBER and earlier[2].sort is piece[0].sort is Sort.NAME
        and earlier[1].text[0] == piece[1].text[0] == "<"
    )  # fmt: skip
    return not shares_bounds and not (not _states(piece) and piece[0].sort is Sort.NUMBER)


def _leaves_tail(piece: Tokens, cuts: Tokens) -> bool:
    """Whether this is a new statement, and not one more condition."""
    is_far = any(token.sort in SPACING or token.is_mark("so") for token in cuts)
    is_a_range = len(piece) > 1 and (piece[1].text == "in" or (piece[1].is_relation and len(piece) <= 3))
    return is_far and _states(piece) and not is_a_range and not any(token.is_mark("and") for token in cuts)
