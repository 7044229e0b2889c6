"""From paragraphs to passages and sentences. A display belongs to the sentence that runs through it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verify.reading.documents.flow import CLOSE, MARK, OPEN, Directive, Marks, Maths, Paragraph, Part
from verify.reading.documents.located import joined
from verify.reading.formulas import continues

_ABBREVIATION = r"(?<!\bi\.e)(?<!\be\.g)(?<!\bw\.p)(?<!\bs\.t)(?<!\br\.t)(?<!\bcf)(?<!\b[Ee]q)(?<!\bi\.d)(?<!prob)"
_LABEL = r"(?<![Cc]ase)(?<![Cc]ase \d)(?<!Claim)(?<!Claim \d)(?<!Goal)(?<!Assumption)(?<!Assumptions)"
_END = re.compile(rf"(?:(?<={_ABBREVIATION}{_LABEL}[.])|(?<=[?!])|(?<=[.?!][)\"”]))\s+")
_CLOSING = re.compile(
    r"(?<!\\)(?<!\\right)(?<!\.)([.,;])(?:\s|\\[,;:! ]|\\\\|[&}]|\\(?:q?quad|qedhere|qed|nonumber|blacksquare|square)"
    r"|\\(?:end|label|tag|text)\{[^{}]*\})*$"
)
_CARRIES_ON = re.compile(r"[a-z,;]|(?:Then|So|Hence|Thus|Therefore)\b")


@dataclass(frozen=True)
class Sentence:
    """`words` has marks for its formulas. `opens` is true for the first sentence of a passage."""

    words: str
    part: Part
    opens: bool


def sentences_of(paragraphs: Iterable[Paragraph], marks: Marks) -> Iterator[Sentence]:
    for passage in _passages(paragraphs, marks):
        words = _punctuated(_with_displays_joined(passage.words, marks), marks)
        for position, each in enumerate(filter(str.strip, _END.split(words))):
            yield Sentence(" ".join(each.split()), passage.part, not position)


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


def _with_displays_joined(words: str, marks: Marks) -> str:
    """A display that opens with a relation carries on the one just before."""
    last: tuple[int, Maths] | None = None
    end = 0

    def kept(mark: re.Match[str]) -> str:
        nonlocal last, end
        item, gap, end = marks.lifted[int(mark[1])], words[end : mark.start()], mark.end()
        if not isinstance(item, Maths):
            return mark[0]
        if last and (item.display or not gap.strip()) and continues(last[1].text.chars, item.text.chars):
            whole = joined([last[1].text, item.text.standing_for(0, r" \\ "), item.text])
            last = (last[0], Maths(whole, True, item.flaw))
            marks.lifted[last[0]], marks.lifted[int(mark[1])] = last[1], Directive("", "", 0)
            return ""
        if item.display or not (last and last[1].display):
            last = (int(mark[1]), item)
        return mark[0]

    return MARK.sub(kept, words)


def _punctuated(words: str, marks: Marks) -> str:
    """The full stop or comma at the end of a formula belongs to the sentence."""

    def closed(mark: re.Match[str]) -> str:
        item = marks.lifted[int(mark[1])]
        if not isinstance(item, Maths):
            return f"{mark[0]} " if item.name == "verify" else " "
        if closing := _CLOSING.search(item.text.chars[-120:]):
            return f"{mark[0]}{closing[1]} "
        after = words[mark.end() : mark.end() + 40]
        starts_anew = re.match(r"\s+(?!I\b)[A-Z]" if item.display else r"[ \t]*\n\s*[A-Z][a-z]* ", after)
        return f"{mark[0]}. " if starts_anew and item.display else mark[0]

    return MARK.sub(closed, words).replace(f"{CLOSE}{OPEN}", f"{CLOSE} {OPEN}")
