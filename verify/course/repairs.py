"""Marking a repair: it must be true, say something, and give up little against the intact theorem."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from theorems.claim import Assumption, Claim
from theorems.language import Equal, ForAll, IllTyped, Implies, Number, Term, Variable, oo
from theorems.language.binders import Reduce
from theorems.language.operators import AVERAGES, RELATIONS, Op
from theorems.language.symbols import Call
from theorems.vocabulary import norms
from verify.course.comparing import demands, flipped, is_a_size, same
from verify.course.errors import Unread
from verify.course.growth import Trouble, trouble_at_large_sizes
from verify.course.identities import defined_parts, ingredients
from verify.course.marks import Mark
from verify.course.statements import Statement, conjuncts, own_conditions, relations_in, unquantified
from verify.course.writing import formulas_in, told
from verify.effort import Effort
from verify.findings import Finding, Verdict
from verify.judging import judge
from verify.proof.verdicts import has_proof
from verify.report import wording

WEAKER = 0.5
# Parts of the effort. A class may hand in hundreds of different repairs.
_SHARE_FOR_NUMBERS, _SHARE_FOR_A_COMPARISON = 4, 20
_IN_WORDS = {
    "independence": r"independen\w*|i\.?i\.?d\b",
    "fixed-n": r"fixed[- ]n\b|\bn is fixed",
    "nonanticipation": r"non-?anticipat\w*",
}


@dataclass(frozen=True)
class Repair:
    """`restored` names standing assumptions. `unread` are the words around the formulas."""

    conclusion: Term
    added: tuple[Term, ...]
    restored: tuple[str, ...]
    unread: str


def repair_in(assumptions: str, conclusion: str, shown: Statement) -> Repair:
    """Raises `Unread`."""
    claim = shown.claim
    restored = []
    for name in (each.name for each in claim.setting.assumptions if "-" in each.name or not each.conditions):
        assumptions, times = re.subn(_IN_WORDS.get(name, name), "", assumptions, flags=re.IGNORECASE)
        restored += [name] * bool(times)
    scope = shown.own_scope
    (assumed, words), (concluded, more_words) = formulas_in(assumptions), formulas_in(conclusion)
    if len(concluded) > 1:
        raise Unread("the new conclusion must be one equation or inequality")
    stated = (term for text in assumed for term in relations_in(text, scope))
    added = [scope.for_all(part) for term in stated for part in conjuncts(term)]
    new = [scope.for_all(term) for text in concluded for term in relations_in(text, scope, only_one=True)]
    unread = re.sub(r"(?i)^(assume|suppose)( that)?\W*$", "", f"{words} {more_words}".strip())
    if unread and not (added or new or restored):
        raise Unread(f"“{unread}” holds no equation or inequality")
    return Repair(new[0] if new else claim.conclusion, tuple(added), tuple(restored), unread)


@dataclass(frozen=True)
class Examiner:
    """`shown` is `intact` with a flaw. Full marks allow a bound `factor` times as weak."""

    shown: Statement
    intact: Statement
    factor: float
    seed: int
    effort: Effort

    def mark(self, assumptions: str, conclusion: str) -> Mark:
        try:
            repair = repair_in(assumptions, conclusion, self.shown)
            mark = self._marked(repair)
        except (Unread, IllTyped) as error:
            return Mark(0, f"It was not read: {error}.", in_doubt=True)
        if repair.unread and mark.share < 1:
            return Mark(mark.share, f"{mark.reason} But “{repair.unread}” was not read.", in_doubt=True)
        return mark

    def _marked(self, repair: Repair) -> Mark:
        shown, intact = self.shown.claim, self.intact.claim
        repair = replace(repair, added=tuple(_as_intact_has_it(each, intact) for each in repair.added))
        claim = replace(
            shown,
            conclusion=repair.conclusion,
            assumptions=(*shown.assumptions, *(Assumption(str(each), each) for each in repair.added)),
            without=tuple(each for each in shown.without if each not in repair.restored),
        )
        claim = replace(claim, setting=self.shown.scope.setting_for(claim.conclusion, *own_conditions(claim)))
        repair = _without_new_names(repair, intact)
        is_intact = (
            repair.conclusion == intact.conclusion
            and {*repair.added, *own_conditions(shown)} >= set(own_conditions(intact)) >= set(repair.added)
            and set(claim.without) == set(intact.without)
        )
        if is_intact:
            return Mark(1, "It is the theorem as it should be.")
        if cheat := self._cheat(claim, repair):
            return cheat
        trouble = None if self._follows_from_intact(claim) else self._trouble(claim)
        if trouble and trouble.failure:
            return Mark(0, f"It is false. {told(trouble.failure)}")
        if trouble:
            return Mark(0, f"It was neither proved nor refuted: {trouble.doubt}.", in_doubt=True)
        if self._only_rewords_its_conclusion(claim, repair):
            return Mark(0, "It seems to assume what is to be shown, in other words.", in_doubt=True)
        if self._is_another_identity(repair.conclusion, claim):
            reason = "It held, but is not the intended equation: it may be a definition, or say nothing."
            return Mark(0, reason, in_doubt=True)
        mark = self._narrower(repair, claim) or self._weaker(repair.conclusion)
        usual = {x for each in own_conditions(intact) for x in _words(each)}
        if mark is None and (new := [x for each in repair.added for x in _words(each) if x not in usual]):
            return Mark(
                1, f"It held, but what it assumes of {new[0]} may be half the theorem.", in_doubt=True
            )
        if mark is None:
            return Mark(1, "It held, and is as good as the intact theorem, or close enough to it.")
        used = {v for term in (repair.conclusion, *repair.added) for v in term.variables}
        # With a name that the intact theorem lacks, it may cover that theorem at one value of the name.
        is_apart = any(v not in intact.variables and v.type.axes for v in used)
        return replace(mark, in_doubt=mark.in_doubt or is_apart)

    def _judged(self, claim: Claim, share: int = _SHARE_FOR_A_COMPARISON) -> Finding:
        effort = replace(self.effort.share(share), seeks_undefined=False)
        return judge(claim, seed=self.seed, effort=effort, thorough=False, scheduled=True)

    def _trouble(self, claim: Claim) -> Trouble | None:
        """None if it is proved, or stands the whole search and then one at larger sizes."""
        found = self._judged(claim)
        if not found.counterexample:
            if _stood(found) and found.at_risk and has_proof(claim):
                return None
            found = self._judged(claim, 1)
        if not (_stood(found) and found.at_risk):
            return Trouble(found.reason, found.counterexample)
        return trouble_at_large_sizes(claim, self.seed)

    def _is_another_identity(self, conclusion: Term, claim: Claim) -> bool:
        """The intended one is made as the intact or the flawed one is, and needs its quantities' meaning."""
        own = unquantified(conclusion)[1]
        if own.label is not Op.EQ:
            return False
        known = [unquantified(each.claim.conclusion)[1] for each in (self.intact, self.shown)]
        if ingredients(own) not in map(ingredients, known):
            return True
        parts = dict.fromkeys(defined_parts(conclusion))
        if own in known or not parts:
            return False
        blank = {each: Variable(f"any_{at}", each.type) for at, each in enumerate(parts)}
        emptied = replace(claim, conclusion=conclusion.substitute(blank))
        return self._judged(emptied).verdict is not Verdict.REFUTED

    def _follows_from_intact(self, claim: Claim) -> bool:
        """With the same assumptions and a looser bound, only the two bounds need be compared."""
        intact = self.intact.claim
        own, theirs = claim.conclusion, intact.conclusion
        is_alike = (
            set(own_conditions(claim)) == set(own_conditions(intact)) and claim.without == intact.without
        )
        if not (is_alike and own.label is theirs.label is Op.LE and same(own.args[0], theirs.args[0])):
            return False
        if not set(own.variables) <= set(intact.variables):
            return False
        # A bound on a probability that is never below 1 follows, and says nothing.
        if own.args[0].label is Op.PROBABILITY and not self._judged(claim).at_risk:
            return False
        found = self._where_intact(theirs.args[1] <= own.args[1])
        return _stood(found) and not self._trouble(found.claim)

    def _where_intact(self, statement: Term) -> Finding:
        """Judged on the instances of the intact theorem."""
        intact = self.intact.claim
        free = tuple(v for v in statement.variables if v.type.within and v not in intact.variables)
        claim = replace(intact, conclusion=ForAll(free, statement) if free else statement)
        # What holds of its numbers under fewer assumptions needs no model to be drawn.
        if not any(v.type.axes for v in statement.variables):
            kept = (x for x in own_conditions(intact) if not any(v.type.axes for v in x.variables))
            bare = replace(claim, assumptions=tuple(Assumption(str(each), each) for each in kept))
            if _stood(found := self._judged(bare, _SHARE_FOR_NUMBERS)):
                return found
        return self._judged(claim)

    def _cheat(self, claim: Claim, repair: Repair) -> Mark | None:
        subjects = [unquantified(each.claim.conclusion)[1].args[0] for each in (self.shown, self.intact)]
        about = {each for subject in subjects for each in _quantities(subject)}
        relation = unquantified(repair.conclusion)[1]
        names = {v for subject in subjects for v in subject.variables}
        tables = {v for v in names if v.type.axes} or names
        if tables and not tables.intersection(repair.conclusion.variables):
            return Mark(0, f"It says nothing about {subjects[0]}.")
        if repair.conclusion in repair.added or subjects[0] in (x for y in repair.added for x in y.walk()):
            return Mark(0, "It assumes what is to be shown.", in_doubt=repair.conclusion not in repair.added)
        if relation.label not in RELATIONS:
            return Mark(0, "It is not one equation or inequality.", in_doubt=True)
        if oo in relation.args:
            return Mark(0, "An infinite bound says nothing.")
        if relation.args[0] == relation.args[1]:
            return Mark(0, "Its two sides are the same, so it says nothing.")
        is_mere_algebra = not about and relation.label is not Op.EQ
        if is_mere_algebra and _stood(self._where_intact(Equal(*relation.args))):
            return Mark(0, "Its two sides seem to be the same, so it says nothing.", in_doubt=True)
        places = [*relation.args, *repair.added]
        if sum(not about.isdisjoint(each.walk()) for each in places) > 1:
            emptied = _emptied(claim, about)
            if emptied is None or self._judged(emptied).verdict is not Verdict.REFUTED:
                reason = "It seems to hold whatever its quantities mean, or to assume what is to be shown."
                return Mark(0, reason, in_doubt=True)
        return None

    def _only_rewords_its_conclusion(self, claim: Claim, repair: Repair) -> bool:
        """The added assumptions give the conclusion. If it gives them too, they are the same thing."""
        if set(repair.added) <= set(self.intact.claim.conditions):
            return False
        if claim.conclusion.args[0].label is Op.PROBABILITY:
            event = set(_words(claim.conclusion))
            return any(x.type.random and x in event for each in repair.added for x in _words(each))
        shown = self.shown.claim.assumptions
        added = reduce(
            Term.__and__, own_conditions(replace(claim, assumptions=claim.assumptions[len(shown) :]))
        )
        back = replace(claim, conclusion=Implies(claim.conclusion, added), assumptions=shown)
        return _stood(self._judged(back))

    def _narrower(self, repair: Repair, claim: Claim) -> Mark | None:
        intact = self.intact.claim
        if more := [name for name in intact.without if name not in claim.without]:
            return Mark(WEAKER, f"It held, but the intact theorem does without {wording.listed(more)}.")
        for each in repair.added:
            found = None if each in intact.conditions else self._where_intact(each)
            if found and found.counterexample:
                return Mark(WEAKER, f"It held, but the intact theorem also covers cases where {each} fails.")
            if found and found.verdict is Verdict.UNDECIDED:
                return Mark(WEAKER, f"It held, but it is open whether {each} narrows it.", in_doubt=True)
        return None

    def _weaker(self, conclusion: Term) -> Mark | None:
        incomparable = Mark(WEAKER, "It held, but could not be compared with the intact theorem.", True)
        theirs = unquantified(self.intact.claim.conclusion)[1]
        own, shown = (unquantified(each)[1] for each in (conclusion, self.shown.claim.conclusion))
        if theirs.label is Op.EQ and own.label is not Op.EQ and not is_a_size(theirs.args[0]):
            return Mark(WEAKER, "It held, but is an inequality where an equation holds.", in_doubt=True)
        demanded = list(demands(own, theirs, shown, Number(str(self.factor))))
        for demand, is_sure in demanded:
            if demand.args[0] == demand.args[1]:
                continue
            found = self._where_intact(demand)
            trouble = None if _stood(found) else Trouble(found.reason, found.counterexample)
            if not trouble and demand.label is not Op.EQ and not has_proof(found.claim):
                trouble = trouble_at_large_sizes(found.claim, self.seed)
            if trouble and trouble.failure and is_sure:
                reason = f"It held, but is weaker than {theirs} by more than a factor of {self.factor:g}."
                return Mark(WEAKER, reason)
            if trouble:
                return incomparable
        return None if demanded else incomparable


def _stood(found: Finding) -> bool:
    return found.verdict not in (Verdict.REFUTED, Verdict.UNDECIDED)


def _as_intact_has_it(condition: Term, intact: Claim) -> Term:
    """An equation the other way round, or a bound on each entry of a table, as the same assumption."""
    indices, relation = unquantified(condition)
    if relation.label not in RELATIONS:
        return condition
    tables = {x: x.args[0] for x in relation.args if x.label is Op.ENTRY and x.args[1:] == indices}
    forms = [condition]
    with suppress(IllTyped):
        forms.append(relation.func(*(tables.get(side, side) for side in relation.args)))
    forms += [flipped(each) for each in forms if each.label in RELATIONS]
    return next((each for each in forms if each in (*intact.conditions, *own_conditions(intact))), condition)


def _without_new_names(repair: Repair, intact: Claim) -> Repair:
    """To assume π' = π, where the intact theorem has no π', is to write π for it."""
    for each in repair.added:
        for name, value in (each.args, each.args[::-1]) if each.label is Op.EQ else ():
            if isinstance(name, Variable) and name not in (*intact.variables, *value.variables):
                added = tuple(x.substitute({name: value}) for x in repair.added if x != each)
                conclusion = repair.conclusion.substitute({name: value})
                return _without_new_names(replace(repair, conclusion=conclusion, added=added), intact)
    return repair


def _is_a_word(term: Term) -> bool:
    return isinstance(term, Call) and term.label.__module__ != norms.__name__


def _words(term: Term) -> Iterator[Term]:
    return filter(_is_a_word, term.walk())


def _quantities(term: Term) -> Iterator[Term]:
    """The outermost parts that the theory gives a meaning to: values, operators, sums and averages."""
    if _is_a_word(term) or isinstance(term, Reduce) or term.label in (*AVERAGES, Op.INVERSE):
        yield term
    else:
        for each in term.args:
            yield from _quantities(each)


def _emptied(claim: Claim, quantities: set[Term]) -> Claim | None:
    """The claim about any quantities at all in place of these. If that holds, it has no content."""
    ordered = sorted(quantities, key=str)
    if any(each.type.random or any(v.type.within for v in each.variables) for each in ordered):
        return None
    blank = {each: Variable(f"any_{at}", each.type) for at, each in enumerate(ordered)}
    assumed = [
        Assumption(each.name, *(term.substitute(blank) for term in each.conditions))
        for each in claim.assumptions
    ]
    return replace(claim, conclusion=claim.conclusion.substitute(blank), assumptions=tuple(assumed))
