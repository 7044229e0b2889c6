"""What the letters of a statement stand for, from the vocabulary's own definitions."""

from collections.abc import Sequence

from theorems.claim import Claim
from theorems.language import Term, Variable
from theorems.language.binders import Applied, Iterate
from theorems.language.binders import Table as Tabulated
from theorems.language.operators import Binding
from theorems.language.symbols import Call
from theorems.trajectories.words import OverPaths
from theorems.vocabulary import norms
from verify.report.blocks import Block, Line, Prose, Quiet, Table, joined

_LONGEST_DEFINITION = 110


def notation(claims: Sequence[Claim]) -> list[Block]:
    """Each symbol once with its definition, and then the variables by their types."""
    stated = [
        term
        for claim in claims
        for term in (claim.conclusion, *(condition for x in claim.assumptions for condition in x.conditions))
    ]
    calls: dict[object, Call] = {}
    for call in (each for term in stated for each in term.walk() if isinstance(each, Call)):
        if _is_a_name(call):
            calls[call.label] = min(calls.get(call.label, call), call, key=lambda each: len(str(each)))
    rows: list[list[Line]] = [row for call in calls.values() if (row := _defined(call))]

    sizes = {each.size: f"the number of {each.name}" for term in stated for each in term.sets}
    kinds: dict[str, list[Variable]] = {}
    for variable in dict.fromkeys(each for term in stated for each in term.variables):
        typed = str(variable.type).replace(" and ", " × ") + ", random" * variable.type.random
        kind = sizes.get(variable.name, typed)
        kinds.setdefault(kind, []).append(variable)
    rows += [[joined(variables), Quiet(kind)] for kind, variables in kinds.items()]
    return [Table([], rows, "notation")] if rows else []


def _is_a_name(call: Call) -> bool:
    """Norms, averages, statements and written-out numbers explain themselves."""
    if call.label.__module__ == norms.__name__ or isinstance(call, OverPaths):
        return False
    return call.label.binding >= Binding.PRODUCT and any(map(str.isalpha, str(call)))


def _defined(call: Call) -> list[Line]:
    summary = " ".join((call.label.__doc__ or "").partition("\n\n")[0].split())
    # A docstring that names an argument is written for programmers.
    summary = "" if "`" in summary else summary
    name: Term = call
    definition = call.unfolded
    while isinstance(definition, Tabulated) and definition.bound[0] not in name.variables:
        name, definition = name[definition.bound[0]], definition.body
    if not _is_readable(definition) or str(definition) == str(name):
        return [call, Prose(summary)] if summary else []
    return [name, ("= ", definition, ("  ", Quiet(Prose(summary))) if summary else ())]


def _is_readable(definition: Term) -> bool:
    is_opaque = any(isinstance(each, Applied | Iterate) for each in definition.walk())
    return not is_opaque and len(str(definition)) <= _LONGEST_DEFINITION
