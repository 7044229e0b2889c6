"""Plain text: displays on indented lines, and inline maths with no delimiters."""

import re
from collections.abc import Iterator

from verify.reading.documents.delimiters import lifted
from verify.reading.documents.flow import MARK, OPEN, Block, Heading, Marks, Maths, Paragraph
from verify.reading.documents.located import Text, joined
from verify.reading.documents.macros import Expander
from verify.reading.documents.markdown import without_code

_EMPHASIS = re.compile(r"(?<![\w)])\*\*(?=\w)|(?<=[\w.:?])\*\*(?![\w(])|`|(?m:^[ \t]*[-*•>] (?=\S))")
_SIGN = re.compile(r"[=<>≤≥≈∈≠]|\\(?:leq?|geq?|in|approx)\b|\bin (?:R\b|N\b|\[|\(|Delta\b)")
_INDENTED = re.compile(r"(?m)(?:^(?: {2}|\t|\xa0).*\S.*\n)+")
_HEADING = re.compile(r"(#{1,6})[ \t\xa0]+(.*)|(\d+(?:\.\d+)+)[ \t]+([^\n]{1,100}[^.\n])")
_NAMES = re.compile(
    r"(?i:alpha|beta|gamma|delta|eps|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|psi)"
    r"|sum|prod|max|min|sup|inf|log|ln|exp|sqrt|span|argmax|Var|Pr|KL|Regret|[A-Z]{2}|[^\W\d_]"
)
_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž]+(?:['’-][A-Za-z]{2,}|['’][st])*")
_REMARK = re.compile(
    r"(?m)(?<=\S)[ \t]{2,}(?:\((?=[^\n]*[a-z]{2} [a-z]{2})[^\n]*\)|\([a-zA-Z' "
    r"]{6,}\)|\(\d+\)|(?:by|since|#) .*)[ \t]*$"
)


def blocks(text: Text, marks: Marks) -> Iterator[Block]:
    expanded = Expander(marks.sources).expanded(without_code(text, marks))
    prose = lifted(expanded, marks, prices=True)
    # Where displays have delimiters, what is indented or bare is code or a table.
    if not re.search(r"\$\$|\\\[", expanded.chars):
        prose = _with_bare_maths(prose, marks)
    lines: list[str] = []
    for line in [*prose.chars.split("\n"), ""]:
        heading = _HEADING.fullmatch(line.rstrip())
        if heading and heading[3] and lines:
            heading = None
        if heading or not line.strip():
            if lines:
                yield Paragraph("\n".join(lines))
            lines = []
        else:
            lines.append(line)
        if heading:
            yield Heading(len(heading[1] or heading[3].split(".")), heading[2] or heading[0])


def _with_bare_maths(text: Text, marks: Marks) -> Text:
    def display(block: re.Match[str]) -> str:
        tokens = block[0].split()
        if OPEN in block[0] or not _SIGN.search(block[0]) or not _is_maths(tokens[0]):
            return block[0]
        rows = text[block.start() : block.end()].replacing(_REMARK, "").stripped()
        return marks.mark(Maths(rows.replacing(re.compile(r"\n"), r" \\ "), True)) + "\n"

    rest = text.replacing(_INDENTED, display).replacing(_EMPHASIS, "")
    parts, done = [], 0
    for start, end in _runs(rest.chars):
        if not re.search(r"[^\W\d]|[=<>≤≥≈]", rest.chars[start:end]):
            continue
        is_alone = (
            rest.chars[start - 1 : start] in "\n" and rest.chars[end : end + 2].lstrip(".,")[:1] == "\n"
        )
        mark = marks.mark(Maths(rest[start:end], is_alone))
        parts += [rest[done:start], rest.standing_for(start, mark)]
        done = end
    return joined([*parts, rest[done:]])


def _is_maths(token: str) -> bool:
    bare = token.strip(".,;:!?()\"'")
    if not bare or MARK.search(token) or token.startswith("#"):
        return token == ":" or (not bare and bool(re.search("[()]", token)))
    return bool(_NAMES.fullmatch(bare)) or not _WORD.fullmatch(bare)


def _runs(chars: str) -> Iterator[tuple[int, int]]:
    """The stretches of symbols between words."""
    for line in re.finditer(r"(?m)^(?!#).+", chars):
        tokens = list(re.compile(r"\S+").finditer(chars, *line.span()))
        run: list[re.Match[str]] = []
        for position, token in enumerate(tokens):
            after = tokens[position + 1][0] if position + 1 < len(tokens) else ""
            is_article = token[0] in ("a", "A", "I") and not run and after and not _is_maths(after)
            is_member = token[0] == "in" and run and _SIGN.match(f"in {after}")
            belongs = is_member or (_is_maths(token[0]) and not is_article)
            if belongs:
                run.append(token)
            ends = token[0][-1] in ".;?" or (token[0][-1] in ",:" and _is_whole(chars, run))
            if run and (ends or not belongs or not after):
                yield _trimmed(chars, run[0].start(), run[-1].end())
                run = []


def _is_whole(chars: str, run: list[re.Match[str]]) -> bool:
    so_far = chars[run[0].start() : run[-1].end()] if 0 < len(run) < 200 else ""
    return bool(_SIGN.search(so_far)) and sum(map(so_far.count, "([{")) == sum(map(so_far.count, ")]}"))


def _trimmed(chars: str, start: int, end: int) -> tuple[int, int]:
    end = start + max(1, len(chars[start:end].rstrip('.,;:?"”')))
    excess = sum(chars.count(c, start, end) for c in "([") - sum(chars.count(c, start, end) for c in ")]")
    if end - start < 2:
        return start, end
    return start + (excess > 0 and chars[start] == "("), end - (excess < 0 and chars[end - 1] == ")")
