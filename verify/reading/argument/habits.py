"""What homework leaves unsaid because the course always does it that way."""

import re
from dataclasses import replace

from verify.reading.argument.draft import Draft
from verify.reading.argument.items import Item, Role
from verify.reading.argument.occurrence import Occurrence
from verify.reading.documents.flow import MARK, Marks, Maths
from verify.reading.formulas import Scope, introduce, read

_HISTORY = re.compile(r"(?:(?<=\\mid )|(?<=\|)|(?<=\| ))H(?=_)")
_AS_A_SAMPLE = r"(?<![\\a-zA-Z])X(?=_(?!\{?\\))|(?<=bar[ {])X|(?<=overline[ {])X"
_LETTER = r"(?<![\\a-zA-Z]){}(?![a-zA-Z])"
_OCCUPANCY = re.compile(r"d\^(?:\\pi|\{\\pi(?:_b|_\{b\})?\})")
_BARE_AVERAGE = re.compile(r"(?:(?<=\bE)|(?<=\bE\})|(?<=Var)|(?<=Var\}))(?=\s*(?:\\left|\\[bB]igg?l?)?[\[(])")
_AN_INDEX = re.compile(r"(?:(?<=^I_\d)|(?<=[\n,]I_\d)|(?<=(?:\n |, |d )I_\d)) ?(?==)")
_REGRET = re.compile(r"(?<![\\a-zA-Z])R(?:_T|_\{T\}|\(T\))")
_SAMPLES = re.compile(r"([B-DF-Z])_\{?1\}?\s*,.{0,20}dots\s*,?\s*\1_\{?([nmNM])\b")


def respell(words: str, marks: Marks) -> None:
    """Give the formulas of one section the letters of the settings."""
    found = {
        n: each for mark in MARK.finditer(words) if isinstance(each := marks.lifted[n := int(mark[1])], Maths)
    }
    everything = " ".join(each.text.chars for each in found.values())
    # I_1 = ... is an index, and no row of the identity matrix.
    changes = [(_AN_INDEX, ":")]
    if "regret" in words and "Regret" not in everything:
        changes.append((_REGRET, r"\operatorname{Regret}(T)"))
    if "history" in words:
        # Only stationary policies are tried, and to them the history is the present state.
        changes.append((_HISTORY, "S"))
    samples = _SAMPLES.search(everything) if re.search(r"iid|i\.i\.d|independent", words) else None
    if samples and "X" not in everything:
        changes.append(
            (
                re.compile(_AS_A_SAMPLE.replace("X", samples[1])),
                "X",
            )
        )
    if samples and samples[2] != "n" and not re.search(_LETTER.format("n"), everything):
        changes.append((re.compile(_LETTER.format(samples[2])), "n"))
    if law := _law_sampled(words, found):
        changes.append((_BARE_AVERAGE, f"_{{{law}}}"))
    for number, maths in found.items():
        for pattern, letter in changes:
            maths = replace(maths, text=maths.text.replacing(pattern, letter))
        marks.lifted[number] = maths


def _law_sampled(words: str, found: dict[int, Maths]) -> str:
    """The one occupancy that the text says its pairs are drawn from."""
    drawn = [
        each.text.chars.partition(r"\sim")[2]
        for each in found.values()
        if "_{" not in each.text.chars.partition(r"\sim")[0]
    ]
    named = re.finditer(rf"(?:from|under|according to)(?: the)?(?: \w+){{0,3}} {MARK.pattern}", words)
    drawn += [found[n].text.chars for each in named if (n := int(each[1])) in found]
    laws = {law[0] for each in drawn if (law := _OCCUPANCY.fullmatch("".join(each.split()).strip(".,")))}
    return laws.pop() if len(laws) == 1 else ""


def with_counts(scope: Scope, formulas: str) -> Scope:
    """A letter at which a sum ends is a whole number, though it may only be said to be positive."""
    for letter in "mMNL":
        ends_a_sum = re.search(rf"\\(?:sum|prod)_\{{[^{{}}]*\}}\^\{{?{letter}(?![a-zA-Z_(])", formulas)
        if (
            ends_a_sum
            and not scope.knows(letter)
            and not re.search(rf"(?<![\w\\]){letter}\s*:?=\s*[^\d\s]", formulas)
        ):
            scope = introduce(letter, scope, "integer").scope
    return scope


def supply(name: str, draft: Draft, where: Occurrence) -> None:
    """Where the text speaks of iterates, an undeclared V_k is value iteration from any V_0."""
    iterate = re.fullmatch(r"([VQ])_\{?[ktn](?: ?[-+] ?1)?\}?", name)
    if (
        not iterate
        or where.around.setting != "mdp"
        or not re.search("iterat|sweep|contraction", where.around.words)
    ):
        return
    letter, formulas = iterate[1], where.around.formulas
    if re.search(rf"{letter}_\{{[ktn] ?\+ ?1\}}\s*(?:\([sa, ]*\))?\s*:?=", formulas):
        return
    is_evaluation = re.search(r"T\}?\s*[\^_]\s*\{?\\pi", formulas) and not re.search(r"\*|star", formulas)
    operator = r"\mathcal T^\pi" if is_evaluation else r"\mathcal T^*"
    start = rf"{letter}_0 \in \mathbb R^{{{'S' if letter == 'V' else 'S × A'}}}"
    scope = draft.scope if draft.scope.knows(f"{letter}_0") else read(start, draft.scope, assuming=True).scope
    recursion = f"{letter}_{{k+1}} := {operator} {letter}_k"
    reading = read(recursion, scope, assuming=True)
    if not any(each.problem for each in reading.relations):
        draft.scope = reading.scope
        draft.items.append(Item(where.spot(0), recursion, Role.DEFINITION, note="taken for granted"))
