"""From paragraphs to passages and sentences. A display belongs to the sentence that runs through it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from verify.reading.documents.flow import CLOSE, MARK, OPEN, Marks, Maths, Paragraph, Part
from verify.reading.documents.located import joined
from verify.reading.formulas import continues

_ABBREVIATION = (
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.p)(?<!\bs\.t)(?<!\br\.t)(?<!\bcf)(?<!\b[Ee]q)(?<!\bi\.d)(?<!prob)"
)
_LABEL = r"(?<![Cc]ase)(?<![Cc]ase \d)(?<!Claim)(?<!Claim \d)(?<!Goal)(?<!Assumption)(?<!Assumptions)"
_END = re.compile(rf"(?:(?<={_ABBREVIATION}{_LABEL}[.])|(?<=[?!])|(?<=[.?!][)\"”]))\s+")
_CLOSING = re.compile(
    r"(?<!\\)(?<!\\right)(?<!\.)([.,;])(?:\s|\\[,;:! ]|\\\\|[&}]|\\(?:q?quad"
    r"|qedhere|qed|nonumber|blacksquare|square)"
    r"|\\(?:end|label|tag|text)\{[^{}]*\})*$"
)
_OPENS_WITH_SIGN = re.compile(
    r"(?:\s|&|\\q?quad|\\begin\{\w+\*?\})*(?:[=<>≤≥≈]|\\(?:[lg]eq?|approx|implies"
    r"|iff|\w*[rR]ightarrow|overset|stackrel)\b)"
)
_LONGEST_LEAD, _MOST_WORDS = 1000, 400
_CARRIES_ON = re.compile(r"[a-z,;]|(?:Then|So|Hence|Thus|Therefore)\b")


@dataclass(frozen=True)
class Sentence:
    """`words` has marks for its formulas. `opens` is true for the first sentence of a passage."""

    words: str
    part: Part
    opens: bool


def sentences_of(paragraphs: Iterable[Paragraph], marks: Marks) -> Iterator[Sentence]:
    for passage in _passages(list(_continued(paragraphs, marks)), marks):
        words = _punctuated(passage.words, marks)
        whole = (each.split() for each in _END.split(words))
        cut = (each[at : at + _MOST_WORDS] for each in whole for at in range(0, len(each), _MOST_WORDS))
        for position, each in enumerate(cut):
            yield Sentence(" ".join(each), passage.part, not position)


def _is_display(mark: re.Match[str] | None, marks: Marks) -> bool:
    item = marks.lifted[int(mark[1])] if mark else None
    return isinstance(item, Maths) and item.display


def _passages(paragraphs: Iterable[Paragraph], marks: Marks) -> Iterator[Paragraph]:
    """Blank lines around a display, as Markdown wants them, do not end a paragraph."""
    gathered: list[str] = []
    part = Part.BODY
    for paragraph in paragraphs:
        words = paragraph.words.strip()
        before = gathered[-1] if gathered else ""
        ends_in_display = _is_display(MARK.fullmatch(before, max(0, before.rfind(OPEN))), marks)
        carries_on = (
            _is_display(MARK.match(words), marks)
            or (ends_in_display and _CARRIES_ON.match(words))
            or before.endswith((":", ","))
        )
        if gathered and not (carries_on and (part is paragraph.part or MARK.fullmatch(words))):
            yield Paragraph("\n".join(gathered), part)
            gathered = []
        part = part if gathered else paragraph.part
        gathered.append(words)
    if gathered:
        yield Paragraph("\n".join(gathered), part)


def _continued(paragraphs: Iterable[Paragraph], marks: Marks) -> Iterator[Paragraph]:
    """A display that opens with a relation gets the one before as its lead. Half a side is joined to it."""
    last: int | None = None

    def kept(mark: re.Match[str]) -> str:
        nonlocal last
        item, before = marks.lifted[int(mark[1])], None if last is None else marks.lifted[last]
        if not isinstance(item, Maths):
            return mark[0]
        if last is None or not isinstance(before, Maths):
            last = int(mark[1])
            return mark[0]
        gap = mark.string[max(0, mark.start() - 9) : mark.start()].rstrip()
        is_next = gap.endswith(CLOSE) or (not gap and item.display)
        if (item.display or is_next) and continues(before.text.chars, item.text.chars):
            joint = item.text.standing_for(0, r" \\ ")
            is_an_arrow = is_next and re.match(r"\W*(?:iff|implies|\w*[rR]ightarrow)\b", item.text.chars)
            if is_an_arrow or not _OPENS_WITH_SIGN.match(item.text.chars):
                marks.lifted[last] = replace(before, text=joined([before.text, joint, item.text]))
                return ""
            lead = before.text
            if len(lead) > _LONGEST_LEAD and before.lead:
                lead = joined([lead.standing_for(before.lead, "0 "), lead[before.lead :]])
            whole = joined([lead, joint, item.text])
            marks.lifted[int(mark[1])] = replace(item, text=whole, lead=len(whole) - len(item.text))
        elif before.display and not item.display:
            return mark[0]
        last = int(mark[1])
        return mark[0]

    return (replace(each, words=MARK.sub(kept, each.words)) for each in paragraphs)


def _punctuated(words: str, marks: Marks) -> str:
    """The full stop or comma at the end of a formula belongs to the sentence."""

    def closed(mark: re.Match[str]) -> str:
        item = marks.lifted[int(mark[1])]
        if not isinstance(item, Maths):
            return f"{mark[0]} " if item.name == "verify" else " "
        if closing := _CLOSING.search(item.text.chars[-120:]):
            return f"{mark[0]}{closing[1]} "
        after = words[mark.end() : mark.end() + 40]
        return f"{mark[0]}. " if item.display and re.match(r"\s+(?!I\b)[A-Z]", after) else mark[0]

    return MARK.sub(closed, words).replace(f"{CLOSE}{OPEN}", f"{CLOSE} {OPEN}")
