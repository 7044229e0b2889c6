"""Lifting delimited maths, and directives, out of a text before its markup is read."""

import re

from verify.reading.documents.flow import MARK, Marks, Maths
from verify.reading.documents.located import Text, joined

DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|aligned|gathered|split|dmath"
_OPENER = re.compile(rf"\$\$|\$|\\\[|\\\(|\\begin\s*\{{((?:{DISPLAYS}|math)\*?)\}}|\\.", re.DOTALL)
_CLOSERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)"}
# Inline maths may hold words that hold maths again, and never holds a blank line.
_INLINE = re.compile(r"(?:\\(?:text\w*|mbox)\{[^{}]*+\}|\\.|\n(?![ \t]*\n)|[^$\\\n]){1,4000}+\$", re.DOTALL)
_DIRECTIVE_LINE = re.compile(r"(?im)^[ \t*_>]*(?:setting|algorithm|without)\b.*$")


def lifted(text: Text, marks: Marks, *, prices: bool) -> Text:
    """With `prices`, a dollar sign need not open maths, as in Markdown."""
    parts, done, cursor = [], 0, 0
    missing: set[str] = set()
    while opener := _OPENER.search(text.chars, cursor):
        cursor = opener.end()
        closer = rf"\end{{{opener[1]}}}" if opener[1] else _CLOSERS.get(opener[0])
        if closer is None:
            continue
        if closer == "$":
            inline = _INLINE.match(text.chars, cursor)
            end = inline.end() - 1 if inline else -1
            if prices and text.chars[cursor : cursor + 1].isdigit() and _is_price(text.chars, cursor, end):
                continue
        else:
            end = -1 if closer in missing else text.chars.find(closer, cursor)
        if end < 0:
            missing.add(closer)
            maths = Maths(
                text[opener.start() : cursor], True, f"this {opener[0]} is never closed by {closer}"
            )
        else:
            body = text[cursor:end]
            maths = Maths(body.replacing(MARK, " "), closer not in ("$", r"\)", r"\end{math}"))
            cursor = end + len(closer)
        inside = "".join(mark[0] for mark in MARK.finditer(text.chars, opener.end(), cursor))
        mark = marks.mark(maths)
        parts += [
            text[done : opener.start()],
            text.standing_for(opener.start(), inside + mark * bool(maths.text.chars.strip())),
        ]
        done = cursor
    rest = joined([*parts, text[done:]])
    return rest.replacing(
        _DIRECTIVE_LINE, lambda line: marks.directive(line[0], rest.origin(line.start())) or line[0]
    )


def _is_price(chars: str, start: int, end: int) -> bool:
    """A dollar sign before a digit, where the next one looks more like an opening than a closing."""
    return end < 0 or (chars[end - 1].isspace() and bool(re.match(r"[\w\\]", chars[end + 1 : end + 2])))
