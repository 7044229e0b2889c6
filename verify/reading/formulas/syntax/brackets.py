"""Pairing brackets, and bars, which look the same whether they open, close or mean "given"."""

from dataclasses import replace

from verify.reading.formulas.errors import DEEPEST_NESTING, Unreadable, too_deep
from verify.reading.formulas.syntax.tokens import Sort, Token, Tokens

_SHOWN = dict(zip(("(", "[", "{", "<", "floor", "ceil"), zip("([{⟨⌊⌈", ")]}⟩⌋⌉", strict=True), strict=True))
_MOST_TRIES = 20_000

# What one bar does: how many tokens it takes, its action, and whether it is single or double.
_Move = tuple[int, str, str]


def paired(tokens: Tokens) -> list[Token]:
    """Each pair of brackets as one group. A bracket with no partner spoils the rest of its row."""
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.sort is Sort.OPEN:
            if len(levels) > DEEPEST_NESTING:
                raise too_deep(token)
            levels.append([token])
        elif token.sort is not Sort.CLOSE:
            levels[-1].append(token)
        elif len(levels) == 1:
            levels[0].append(_unpaired(token, f"this {_SHOWN[token.text][1]} closes nothing", "remove it"))
        else:
            opener, *inside = levels.pop()
            levels[-1].append(_group(opener, inside, token))
    while len(levels) > 1:
        opener, *inside = levels.pop()
        left, right = _SHOWN[opener.text]
        row_end = next((i for i, token in enumerate(inside) if token.sort is Sort.BREAK), len(inside))
        levels[-1] += [_unpaired(opener, f"this {left} is never closed", f"add a {right}"), *inside[row_end:]]
    return levels[0]


def _unpaired(token: Token, cause: str, hint: str) -> Token:
    return replace(token, sort=Sort.ERROR, text=cause, note=hint)


def _group(opener: Token, inside: list[Token], closer: Token) -> Token:
    is_interval = {opener.text, closer.text} == {"(", "["} and any(token.is_mark(",") for token in inside)
    if opener.text != closer.text and not is_interval:
        left, right = _SHOWN[opener.text]
        return _unpaired(closer, f"this {_SHOWN[closer.text][1]} closes a {left}", f"write {right}")
    return replace(opener, sort=Sort.GROUP, end=closer.end, args=(tuple(inside),), note=closer.text)


def with_bars(tokens: Tokens, may_separate: bool) -> list[Token]:
    """Each absolute value or norm as one group. A bar that is left over means "given"."""
    if not any(token.sort is Sort.BAR for token in tokens):
        return list(tokens)
    levels: list[list[Token]] = [[]]
    moves, position = _plan(tokens, may_separate), 0
    while position < len(tokens):
        token = tokens[position]
        width, action, bar = moves.get(position, (1, "", ""))
        position += width
        if action == "open":
            if len(levels) > DEEPEST_NESTING:
                raise too_deep(token)
            levels.append([token])
        elif action == "close":
            opener, *inside = levels.pop()
            end = tokens[position - 1].end
            levels[-1].append(Token(Sort.GROUP, bar, opener.start, end, opener.spaced, (tuple(inside),), bar))
        else:
            levels[-1].append(replace(token, text=bar) if action else token)
    return levels[0]


def _plan(tokens: Tokens, may_separate: bool) -> dict[int, _Move]:
    """A move for each bar, by depth-first search: close where that works, else open, else separate."""
    # A state is the position, the open bars, whether a bar may still separate, and the moves so far.
    waiting: list[tuple[int, tuple[str, ...], bool, tuple[tuple[int, _Move], ...]]] = [
        (0, (), may_separate, ())
    ]
    seen: set[tuple[object, ...]] = set()
    while waiting and len(seen) < _MOST_TRIES:
        position, opened, free, moves = waiting.pop()
        last = moves[-1][1][1] if moves else "open"
        after_operand = last == "close"
        while position < len(tokens) and tokens[position].sort is not Sort.BAR:
            token = tokens[position]
            if opened and (token.is_relation or token.is_mark(",", ":")):
                break
            after_operand = (
                token.ends_operand
                or token.is_mark("*", "star")
                or (token.is_mark("cdot", ".") and not after_operand)
            )
            position += 1
        else:
            if position == len(tokens):
                if not opened:
                    return dict(moves)
            elif (position, opened, free, after_operand) not in seen:
                seen.add((position, opened, free, after_operand))
                for move in reversed(_moves(tokens, position, opened, free, after_operand)):
                    width, action, bar = move
                    still_open = {"open": (*opened, bar), "close": opened[:-1]}.get(action, opened)
                    waiting.append(
                        (position + width, still_open, free and action != "given", (*moves, (position, move)))
                    )
    first = next(token for token in tokens if token.sort is Sort.BAR)
    raise Unreadable(
        "the bars here do not pair up", first, r"write \lvert x \rvert, \lVert x \rVert, and \mid for 'given'"
    )


def _moves(tokens: Tokens, at: int, opened: tuple[str, ...], free: bool, after_operand: bool) -> list[_Move]:
    token, following = tokens[at], tokens[at + 1] if at + 1 < len(tokens) else None
    doubled = (
        following
        and following.sort is Sort.BAR
        and token.text == following.text == "|"
        and not following.spaced
    )
    moves = []
    for width, bar in [(2, "||"), (1, "|")] if doubled else [(1, token.text)]:
        if after_operand and opened[-1:] == (bar,) and token.note != "left":
            moves.append((width, "close", bar))
        if token.note != "right" and at + width < len(tokens) and tokens[at + width].sort is not Sort.SCRIPT:
            moves.append((width, "open", bar))
        if free and after_operand and not opened:
            moves.insert(0 if token.note == "middle" else len(moves), (width, "given", bar))
    return moves
