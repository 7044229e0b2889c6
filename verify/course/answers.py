"""Finding the answers on a sheet that a student has filled in."""

import re
from dataclasses import dataclass, field

from verify.course.flaws import DROPPABLE
from verify.course.handouts import ADDED, CONCLUSION, COUNTEREXAMPLE, LABELS
from verify.course.statements import Statement
from verify.reading.formulas import Scope

LONGEST_ANSWER = 10_000
_HEADING = re.compile(r"(?:#{1,6} ?|\*\*)problem (\d{1,3})\b.{0,80}|problem (\d{1,3})[.:]?", re.IGNORECASE)
_LABEL = re.compile(
    rf"[-*_#> ]{{0,8}}({'|'.join(LABELS)})[*_]{{0,2}} ?(?:\([^()]*\))?[*_ ]{{0,3}}:(?:\*\*|__)?(.*)",
    re.IGNORECASE,
)
_HEADER = re.compile(r"\W{0,3}(student|sheet)\W{0,3}:[*\s]*`?([\w.@+-]+)", re.IGNORECASE)
_NOTHING = ("", "none", "na", "same", "unchanged", "notneeded")
_UNFILLED = re.compile(r"^(```\w*|[\w']+ ?=)$", re.MULTILINE)


@dataclass
class Section:
    """One problem. `above` are the lines before its first label."""

    above: list[str] = field(default_factory=list)
    lines: dict[str, list[str]] = field(default_factory=dict)

    @property
    def fields(self) -> dict[str, str]:
        """Each label that has an answer."""
        found = {label: "\n".join(lines).strip() for label, lines in self.lines.items()}
        for label in {COUNTEREXAMPLE, ADDED, CONCLUSION} & set(found):
            if re.sub(r"\W", "", _UNFILLED.sub("", found[label])).lower() in _NOTHING:
                del found[label]
        return {label: text for label, text in found.items() if text}


@dataclass
class Sheet:
    """`header` has the student's id and the sheet's code, as far as they are still there."""

    header: dict[str, str] = field(default_factory=dict)
    opening: list[str] = field(default_factory=list)
    sections: dict[int, Section] = field(default_factory=dict)


def sheet_in(text: str) -> Sheet:
    """A heading or a label that comes twice adds to what it had, so that no answer hides another."""
    sheet, section = Sheet(), None
    lines = sheet.opening
    for line in filter(None, (" ".join(each.split()) for each in text.splitlines())):
        if heading := _HEADING.fullmatch(line):
            section = sheet.sections.setdefault(int(heading[1] or heading[2]), Section())
            lines = section.above
        elif section and (labelled := _LABEL.fullmatch(line)):
            label = next(each for each in LABELS if each.casefold() == labelled[1].casefold())
            lines = section.lines.setdefault(label, [])
            lines.append(labelled[2].strip())
        else:
            lines.append(line)
            if not section and (named := _HEADER.match(line)):
                sheet.header.setdefault(named[1].lower(), named[2])
    return sheet


def verdict_in(text: str) -> bool | None:
    """None unless it opens with one of the two words, and neither denies it nor has the other."""
    words = re.findall(r"[a-z]+", text.lower())
    said = [each in ("true", "t") for each in words[:1] if each in ("true", "t", "false", "f")]
    if not said or (len(words) > 1 and len(words[0]) == 1):
        return None
    # "True if ..." and "true only when ..." say that it is false as it stands.
    doubts = {"false", "not", "if", "only", "when", "but", "unless", "provided"} if said[0] else {"true"}
    return None if doubts.intersection(words[1:]) else said[0]


def statement_in(section: Section) -> Statement | None:
    """The problem as the sheet itself states it, for a student who has no other copy."""
    text = "\n".join(section.above)
    setting, conclusion = re.search(r"Setting `(\w+)`", text), re.search(r"\$\$\n(.+)\n\$\$", text)
    if not (setting and conclusion):
        return None
    named = re.search(r"The algorithm is `([\w-]+)`", text)
    assumptions = Scope(setting[1]).lexicon.setting.assumptions
    return Statement(
        setting[1],
        conclusion[1],
        tuple(re.findall(r"Assume \$(.+)\$\.", text)),
        tuple(re.findall(r"Let \$(.+)\$\.", text)),
        tuple(each.name for each in assumptions if each.name in DROPPABLE and each.words not in text),
        named[1] if named else "",
    )
