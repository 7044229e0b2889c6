"""The formulas in an answer, and an instance as a sentence."""

import re

from verify.course.statements import excerpt
from verify.findings import Instance
from verify.reading.formulas import has_relation
from verify.report import wording

_LONG_TABLE = 150
_MATHS = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$|\\\[(.+?)\\\]|\\\((.+?)\\\)", re.DOTALL)
_FILLER = re.compile(r"(?i)\b(also|add|that|the|samples|are|is|and|then|for|all|every)\b|\W")


def formulas_in(text: str) -> tuple[list[str], str]:
    """The relations in order, between dollar signs or else one to a line, and any words that matter."""
    formulas, words = list[str](), list[str]()
    for position, piece in enumerate(_MATHS.split(re.sub(r"```\w*|`", "", text))):
        # A split has the text between two formulas, and then one group for each kind of delimiter.
        if position % (_MATHS.groups + 1):
            formulas += [piece] if piece and has_relation(piece) else []
            continue
        for line in (re.sub(r"^\s*[-*]\s+", "", each) for each in re.split(r"\n|(?<!\\);", piece)):
            (formulas if has_relation(line) else words).append(line)
    return formulas, excerpt(" ".join(words)) if _FILLER.sub("", " ".join(words)) else ""


def told(instance: Instance) -> str:
    given = [f"{v.name} = {instance.values[v.name]}" for v in instance.shown if v.name in instance.values]
    # A large table must not crowd out the sizes and the numbers.
    given.sort(key=lambda each: len(each) > _LONG_TABLE)
    case = excerpt(" ".join([", ".join(given).replace("'", "") + ".", *instance.story]), 600)
    return f"Take {case} Then {wording.comparison(instance)}."
