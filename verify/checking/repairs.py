"""Small changes to a wrong step. One is offered only after the search has failed to refute it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil

from theorems.claim import Assumption, Claim
from theorems.language import Equal, IllTyped, Number, Term, size
from theorems.language.operators import RELATIONS, Op
from theorems.language.symbols import Call
from theorems.language.term import Apply
from theorems.vocabulary import norms
from theorems.vocabulary.common import A, H, K, S, T, delta, gamma, n
from verify.checking.bench import finding_of
from verify.checking.results import Repair
from verify.effort import Effort
from verify.evaluation.numbers import Untestable
from verify.findings import Instance, Method, Verdict
from verify.replaying import replay
from verify.stored import BadInstance

_MOST_GLANCES, _MOST_SEARCHES, _GENEROUS = 10, 3, 16
_WEAKER = {Op.LT: Op.LE, Op.GT: Op.GE}
_FLIPPED = {Op.LE: Op.GE, Op.GE: Op.LE, Op.LT: Op.GT, Op.GT: Op.LT}
_Change = tuple[str, Term]


def repair_of(claim: Claim, statement: Term, failure: Instance, seed: int, effort: Effort) -> Repair | None:
    """`statement` is the step, which the claim's conclusion may quantify or put under an event."""
    relation = _last_relation(statement)
    if relation is None or relation not in claim.conclusion.walk() or not claim.variables:
        return None
    glances, searches = _MOST_GLANCES, _MOST_SEARCHES
    for change, new, hypotheses in _candidates(claim, relation, seed, effort):
        mended = _with(claim, relation, new, *hypotheses)
        if _still_fails(mended, failure):
            continue
        glances -= 1
        if finding_of(mended, seed, effort.glance()).verdict is not Verdict.REFUTED:
            searches -= 1
            found = finding_of(mended, seed, effort)
            if found.verdict is Verdict.HELD and found.at_risk:
                return Repair(change, _swapped(statement, relation, new), found.instances)
        if not (glances and searches):
            break
    return None


def _with(claim: Claim, relation: Term, new: Term, *hypotheses: Term) -> Claim:
    added = (Assumption(str(each), each) for each in hypotheses)
    return replace(
        claim, conclusion=_swapped(claim.conclusion, relation, new), assumptions=(*claim.assumptions, *added)
    )


def _swapped(term: Term, old: Term, new: Term) -> Term:
    """Unlike a substitution, it lets a quantifier around `old` bind the indices of `new`."""
    if term == old or not term.args:
        return new if term == old else term
    return term.func(*(_swapped(each, old, new) for each in term.args))


def _last_relation(statement: Term) -> Term | None:
    """The relation itself, or under "with probability" the one inside the event."""
    if statement.label not in RELATIONS:
        return None
    event = statement.args[0]
    if statement.label is Op.GE and event.label is Op.PROBABILITY and statement.args[1].label is Op.SUBTRACT:
        inside = [each for each in event.walk() if each.label in RELATIONS and each.type.random]
        return inside[-1] if inside else statement
    return statement


def _still_fails(claim: Claim, failure: Instance) -> bool:
    with suppress(BadInstance, Untestable):
        return failure.method is not Method.STATISTICAL and replay(claim, failure.values).holds is False
    return False


def _candidates(
    claim: Claim, relation: Term, seed: int, effort: Effort
) -> Iterator[tuple[str, Term, list[Term]]]:
    """Each change in words, with the new relation and any new hypotheses. The smallest come first."""
    used: set[Term] = set(claim.variables)
    for family in (_signs, _union_bounds, _norms, _factors):
        with suppress(IllTyped):
            yield from ((change, new, []) for change, new in family(relation, used))
    yield from ((f"assume {each}", relation, [each]) for each in _hypotheses(relation))
    if relation.label is not Op.EQ and not relation.type.random:
        generous = _with(claim, relation, _scaled(relation, lambda x: _GENEROUS * x))
        found = finding_of(generous, seed, effort.share(4), thorough=True)
        if found.verdict is Verdict.HELD and found.tightness:
            best = Number(Fraction(ceil(found.tightness * _GENEROUS * 20 - 1e-6), 20))
            yield f"the least factor found to be enough is {best}", _scaled(relation, lambda x: best * x), []


def _signs(relation: Term, used: set[Term]) -> Iterator[_Change]:
    if relation.label in _WEAKER:
        yield "the inequality is not strict", Apply(_WEAKER[relation.label], *relation.args)
    if relation.label is Op.EQ:
        yield from _factors(relation, used, exact=True)
        yield from (("it is only an inequality", Apply(op, *relation.args)) for op in (Op.LE, Op.GE))
    elif not (relation.type.random or any(isinstance(side, Number) for side in relation.args)):
        yield "the inequality goes the other way", Apply(_FLIPPED[relation.label], *relation.args)


def _scaled(relation: Term, change: Callable[[Term], Term]) -> Term:
    """With the side that is claimed larger changed."""
    left, right = relation.args
    is_left = relation.label in (Op.GE, Op.GT)
    return relation.func(change(left), right) if is_left else relation.func(left, change(right))


def _factors(relation: Term, used: set[Term], exact: bool = False) -> Iterator[_Change]:
    if (relation.label is Op.EQ) != exact:
        return
    factors: list[Term] = [Number(2), *([1 / (1 - gamma)] if gamma in used else [])]
    factors += [each for each in (H, S, A, K, T, n) if each in used]
    if exact:
        factors += [Number(Fraction(1, 2)), Number(-1), *([gamma, 1 - gamma] if gamma in used else [])]
    for factor in factors:
        yield f"a factor of {factor} is missing", _scaled(relation, factor.__mul__)


def _union_bounds(relation: Term, used: set[Term]) -> Iterator[_Change]:
    if relation.type.random and delta in relation.variables:
        counts = [
            Number(2),
            *(each for each in (K, T, n) if each in used),
            *([S * A, 2 * S * A] if S in used else []),
        ]
        for count in counts:
            yield f"a union bound over {count} events is missing", relation.substitute({delta: delta / count})


def _norms(relation: Term, used: set[Term]) -> Iterator[_Change]:
    others = {norms.vector_sup_norm: (norms.l1_norm,), norms.l1_norm: (norms.vector_sup_norm,)}
    others[norms.l2_norm] = (norms.l1_norm,)
    euclidean = [
        x for x in dict.fromkeys(relation.walk()) if x.label is norms.l2_norm or x.label is norms.l1_norm
    ]
    if len(euclidean) > 1:
        yield (
            "it holds in the maximum norm",
            relation.substitute({x: norms.vector_sup_norm(*x.args) for x in euclidean}),
        )
    for part in dict.fromkeys(relation.walk()):
        for other in others.get(part.label, ()) if isinstance(part, Call) else ():
            yield f"it needs {other(*part.args)} for {part}", relation.substitute({part: other(*part.args)})


def _hypotheses(statement: Term) -> Iterator[Term]:
    free = [
        v
        for v in statement.variables
        if not (v.type.random or v.type.within or v in map(size, statement.sets))
    ]
    named = {v.name: v for v in free}
    for name, second in named.items():
        first = named.get(name.removesuffix("_tilde").removesuffix("_hat"))
        if first is not None and first != second and first.type == second.type and name[0] in "Pr":
            yield Equal(second, first)
    for variable in free:
        if variable.name[0] != "P" and not variable.name.startswith(("pi", "rho", "eps", "delta")):
            yield variable > 0 if variable == gamma else variable >= 0
