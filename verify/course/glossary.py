"""The notation under a problem: each symbol, each that its definition uses, and what the letters are."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from theorems.claim import Assumption, Claim
from theorems.language import Equal, Term, Variable
from theorems.language.binders import Binder
from theorems.language.symbols import Call
from verify.course.statements import own_conditions
from verify.report import markdown
from verify.report.blocks import Items, Line, Table, joined
from verify.report.notation import notation

_POLICY = "a policy: the chance of each action in each state"
_MEANINGS = {
    **dict.fromkeys(("pi", "pi_prime", "pi_b", "pi_hat"), _POLICY),
    **dict.fromkeys(("P", "P_tilde"), "transition probabilities"),
    **dict.fromkeys(("r", "r_tilde"), "expected rewards"),
    "P_hat": "estimated transition probabilities",
    "r_hat": "estimated rewards",
    "gamma": "the discount",
    "rho_0": "the law of the starting state",
    "sigma2": "the variance of one sample",
    "mu": "the mean of a sample, or of each arm's reward",
    "A_t": "the arm pulled in each round",
    "R_t": "the reward received in each round",
    "N": "the number of samples at each pair",
}


@cache
def glossary(claim: Claim) -> tuple[str, ...]:
    """As lines of Markdown."""
    stated = [claim.conclusion, *own_conditions(claim)]
    # Only what a printed definition shows needs one of its own.
    while True:
        mentions = Assumption("mentions", *(Equal(x, x) for x in stated[1:] if isinstance(x, Call)))
        rows = _rows(replace(claim, assumptions=(*claim.assumptions, mentions)))
        known = {x.label for each in stated for x in each.walk() if isinstance(x, Call)}
        used = [x for row in rows for each in _terms(row[1]) for x in each.walk() if isinstance(x, Call)]
        if not (new := [each for each in used if each.label not in known]):
            break
        stated += new
    lines = [joined([row[0], _apart(row[1])], " " if isinstance(row[1], tuple) else ": ") for row in rows]
    lines += [(v, f": {_MEANINGS[v.name]}") for v in claim.variables if v.name in _MEANINGS]
    listed = markdown.page("", [Items(lines)]).partition("\n\n")[2].replace(r" \= ", " = ")
    return tuple(listed.strip().splitlines()) if lines else ()


def _rows(claim: Claim) -> list[list[Line]]:
    return [list(row) for table in notation([claim]) if isinstance(table, Table) for row in table.rows]


def _terms(line: Line) -> Iterator[Term]:
    return (each for each in (line if isinstance(line, tuple) else ()) if isinstance(each, Term))


def _apart(line: Line) -> Line:
    return tuple(_renamed(x) if isinstance(x, Term) else x for x in line) if isinstance(line, tuple) else line


def _renamed(term: Term) -> Term:
    """A sum up to t - 1 must not run over t."""
    if isinstance(term, Call) or not term.args:
        return term
    if isinstance(term, Binder):
        taken = {v.name for each in term.outside for v in each.variables}
        fresh: dict[Term, Variable] = {v: v.primed() for v in term.bound if v.name in taken}
        inside = (_renamed(each.substitute(fresh)) for each in term.inside)
        return term.func(*(fresh.get(v, v) for v in term.bound), *term.outside, *inside)
    return term.func(*map(_renamed, term.args))
