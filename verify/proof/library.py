"""Bringing in the axioms and lemmas about each word that turns up in a proof."""

from collections.abc import Iterator, Mapping
from itertools import product

from theorems import axioms, lemmas
from theorems.claim import Claim
from verify.proof.context import Context, called, is_scalar
from verify.proof.facts import Fact, follows, wildcard, wildcards_in
from verify.proof.kernel.algebra import (
    ONE,
    TRUE,
    atom_in,
    equal,
    indicator,
    minus,
    monomial,
    plus,
    scaled,
)
from verify.proof.kernel.binding import opened, size_of, substitute, table
from verify.proof.kernel.nodes import Node, Refused, below
from verify.proof.kernel.rules import Proof, Theorem, statement_of
from verify.proof.kernel.sequent import reader_for, sizes_in

Named = Mapping[str, Node]

PARAMETERS = {
    "value": ("P", "r", "pi", "gamma"),
    "q_value": ("P", "r", "pi", "gamma"),
    "optimal_policy": ("P", "r", "gamma"),
    "greedy": ("Q",),
    "numbered_policy": ("count",),
    "series": ("G",),
}
_ABOUT: dict[str, tuple[Claim, ...]] = {
    "value": (lemmas.BELLMAN,),
    "optimal_policy": (axioms.OPTIMAL_IS_A_POLICY,),
    "greedy": (axioms.GREEDY,),
    "numbered_policy": (axioms.NUMBERED,),
    "series": (axioms.SERIES, lemmas.SERIES_NONNEGATIVE, lemmas.SERIES_ROWS),
}
# These relate two words, and are of use only where both occur.
_RELATING = {"value": (lemmas.OPTIMAL_IS_BEST, axioms.VALUE)}
_ABOUT_DATA: dict[tuple[str, str], tuple[Claim, ...]] = {
    ("samples", "X"): (axioms.SAMPLE_LAW, axioms.UNCORRELATED),
    ("samples", "mu"): (lemmas.SAMPLE_MOMENTS,),
    ("samples", "sigma2"): (lemmas.SAMPLE_MOMENTS,),
    ("generative", "r"): (axioms.MEAN_REWARDS,),
    ("generative", "r_hat"): (axioms.MEAN_REWARDS,),
    ("generative", "P_hat"): (axioms.FREQUENCIES,),
    ("bandit", "R_t"): (axioms.TOWER, axioms.REWARD_RANGE),
    ("bandit", "mu"): (axioms.REWARD_RANGE,),
}
_ABOUT_STAGES = (lemmas.STAGE_RANGE, lemmas.BEST_STAGE_RANGE, lemmas.BEST_AT_EVERY_STAGE, lemmas.STAGE_LAW)


def conclusion_of(context: Context, claim: Claim, values: Named) -> Node:
    form = reader_for(sizes_in(claim)).read(claim.conclusion).form
    names = sorted((name for name in form.free if not name.label.is_size), key=lambda name: name.order)
    return substitute(
        form, {name: values.get(name.label.name) or context.kernel.namesake(name) for name in names}
    )


def _instance(
    context: Context, claim: Claim, values: Named
) -> tuple[Claim | Proof, dict[Node, Node], list[Node]]:
    source = claim if axioms.AXIOMS.get(claim.name) is claim else context.attempt.proof_of(claim)
    if source is None:
        raise Refused(f"'{claim.name}' has no proof here")
    premises, conclusion = statement_of(source)
    names = conclusion.free.union(*(each.free for each in premises))
    chosen = {name: values[name.label.name] for name in names if name.label.name in values}
    return source, chosen, context.kernel.instance(source, chosen)[0]


def cite(context: Context, claim: Claim, values: Named, *, insisting: bool = True) -> Theorem:
    """An instance of the claim. Unless `insisting`, a premise that cannot be proved is left as an 'if'."""
    source, chosen, premises = _instance(context, claim, values)
    proofs = []
    for premise in premises:
        if found := context.side(premise):
            proofs.append(found)
        elif insisting:
            raise Refused(f"'{claim.name}' does not apply")
    theorem = context.kernel.cite(source, chosen, *proofs)
    return follows(conclusion_of(context, claim, values), theorem) if insisting else theorem


def guarded(context: Context, axiom: Claim, **values: Node) -> Fact:
    """An instance of an axiom about numbers, with its premises as guards."""
    source, chosen, premises = _instance(context, axiom, values)
    guards, kernel = tuple(each for each in premises if each is not TRUE), context.kernel
    statement = conclusion_of(context, axiom, values)
    return Fact(
        statement, lambda: kernel.cite(source, chosen, *map(kernel.assume, guards)), guards, axiom.words
    )


def cited(context: Context, claim: Claim, values: Named) -> Fact:
    """An instance on credit: its premises, and the lemma itself, are proved only if it gets used."""

    def derive() -> Theorem:
        # No lemma may serve to prove its own premises.
        fact.has_failed = True
        inner, fixed = context, {}
        for each in wildcards_in(*values.values()):
            inner, fixed[each] = inner.with_index(each.label.sort, TRUE)
        named = {
            name: substitute(x, {old: monomial(j) for old, j in fixed.items()}) for name, x in values.items()
        }
        theorem = cite(inner, claim, named)
        if fixed:
            theorem = context.kernel.instantiate(theorem, {j: monomial(old) for old, j in fixed.items()})
        theorem = follows(fact.statement, theorem)
        fact.has_failed = False
        return theorem

    fact = Fact(conclusion_of(context, claim, values), derive, reason=claim.words)
    fact.sources = (fact,)
    return fact


def generalised(atom: Node, keeping: frozenset[Node] = frozenset()) -> Node:
    """The atom, with wildcards for the indices of the sums around it."""
    values: dict[Node, Node] = {}
    for j in sorted(atom.free - keeping, key=lambda each: each.order):
        if j.kind == "index" and not j.label.name.startswith("?"):
            values[j] = monomial(wildcard(atom.free.union(*(x.free for x in values.values())), j.label.sort))
    return substitute(monomial(atom), values)


def from_identity(matrix: Node) -> Node:
    """I minus the matrix."""
    i, j = matrix.bound
    return table([i, j], minus(indicator(equal(monomial(i), monomial(j))), matrix.args[0]))


def _tables_in(x: Node) -> set[Node]:
    """The folded words and recursions that it has entries of."""
    found = set()
    if x.kind == "entry" and x.args[0].kind in ("call", "iterate"):
        found.add(_head(x.args[0]))
    return found.union(*map(_tables_in, x.args[x.kind == "entry" :]))


def _head(word: Node) -> Node:
    return word.args[0] if word.kind == "iterate" else word


class Library:
    def __init__(self, context: Context) -> None:
        self.context, self.seen = context, set[Node]()
        self.values: list[Node] = []
        self.cited: set[object] = set()
        self.waiting: list[tuple[Claim, Named, set[Node]]] = []

    def consult(self, atom: Node) -> None:
        word = atom.args[0] if atom.kind == "entry" else atom
        is_series = atom.kind in ("sum", "range") and all(part.kind != "entry" for part in below(atom))
        if is_series and all(j.kind == "name" for j in atom.free):
            count = size_of(atom.bound[0].label.sort) if atom.kind == "sum" else plus(atom.args[0], ONE)
            self._file(lemmas.GAUSS, {"k": count})
        if word.kind not in ("call", "iterate", "name") or word in self.seen:
            return
        self.seen.add(word)
        if word.kind == "name":
            for claim in _ABOUT_DATA.get((self.context.kernel.claim.setting.name, word.label.name), ()):
                self._file(claim, {})
            return
        if any(j.kind == "index" for j in word.free):
            general = atom_in(generalised(atom))
            word = general.args[0] if general else word
        if word.kind == "iterate":
            if len(word.args[1].bound) == 2 and (ratio := _ratio_of(word.args[0])):
                self._file(
                    lemmas.POWERS_ARE_STOCHASTIC, {"G": ratio, "count": monomial(wildcard(ratio.free, None))}
                )
            if word.args[0] not in self.seen:
                self.seen.add(word.args[0])
                self._recursion(word)
        else:
            self.seen.add(word)
            self._word(word)
        ready = [each for each in self.waiting if each[2] <= self.seen]
        self.waiting = [each for each in self.waiting if not each[2] <= self.seen]
        for claim, values, _ in ready:
            self._file(claim, values)

    def _file(self, claim: Claim, values: Named) -> None:
        attempt, key = self.context.attempt, (claim.name, *values.items())
        if key not in self.cited and (claim.name in axioms.AXIOMS or any(claim is x for x in attempt.lemmas)):
            self.cited.add(key)
            self.context.index.add(cited(self.context, claim, values))

    def _wait(self, claim: Claim, values: Named) -> None:
        self.waiting.append((claim, values, _tables_in(conclusion_of(self.context, claim, values))))

    def _word(self, word: Node) -> None:
        values = dict(zip(PARAMETERS.get(word.label, ()), word.args, strict=False))
        if "G" in values:
            values["gamma"] = _common_factor(values["G"].args[0])
        for claim in _ABOUT.get(word.label, ()):
            self._file(claim, values)
        if word.label != "value":
            return
        if _is_optimal(word):
            self._file(lemmas.OPTIMAL_VALUE, {name: values[name] for name in PARAMETERS["optimal_policy"]})
        if word.label == "value":
            for claim in _RELATING["value"]:
                self._wait(claim, values)
            self._compare(word)
            for sign, bound in self.bounds_on(values["r"]):
                claim, name = (lemmas.VALUE_ABOVE, "low") if sign > 0 else (lemmas.VALUE_BELOW, "high")
                self._file(claim, {**values, name: bound})

    def _compare(self, word: Node) -> None:
        """With the values of the same policy in each other model, or of each model's own best."""
        for other in self.values:
            if word.args[:2] == other.args[:2] or word.args[3] is not other.args[3]:
                continue
            is_same_policy = word.args[2] is other.args[2]
            if is_same_policy or (_is_optimal(word) and _is_optimal(other)):
                for first, second in ((word, other), (other, word)):
                    values = dict(zip(PARAMETERS["value"], first.args, strict=True))
                    values |= {"P_tilde": second.args[0], "r_tilde": second.args[1]}
                    self._file(lemmas.SIMULATION if is_same_policy else lemmas.OPTIMAL_SIMULATION, values)
        self.values.append(word)

    def bounds_on(self, entries: Node) -> Iterator[tuple[int, Node]]:
        """Numbers that every entry is known to be above (1) or below (-1)."""
        _, (body,) = opened(entries, self.context.indices)
        if not (atom := atom_in(body)):
            return
        self.consult(atom)
        for trigger, values, _ in list(self.context.index.matches((atom,))):
            fact = trigger.fact.at(values)
            for sign in (1, -1):
                bound = minus(body, scaled(sign, fact.number))
                is_fixed = not bound.is_random and all(j.kind == "name" for j in bound.free)
                if is_fixed and fact.statement.kind != "zero" and not fact.guards:
                    yield sign, bound

    def _recursion(self, word: Node) -> None:
        step = word.args[0]
        if self.context.kernel.claim.setting.name != "episodic":
            return
        tables = sorted(
            (name for name in step.free if name.kind == "name" and name.label.type.axes),
            key=lambda x: x.order,
        )
        by_rank = [
            [self.context.kernel.namesake(x) for x in tables if len(x.label.type.axes) == rank]
            for rank in (4, 3)
        ]
        for P, r, pi in product(by_rank[0], by_rank[1], by_rank[1]):
            for claim in _ABOUT_STAGES:
                values = {"P": P, "r": r} if claim is lemmas.BEST_STAGE_RANGE else {"P": P, "r": r, "pi": pi}
                values = {"P": P, "pi": pi} if claim is lemmas.STAGE_LAW else values
                self._wait(claim, values)


def _is_optimal(value: Node) -> bool:
    policy = atom_in(value.args[2].args[0])
    return bool(
        policy
        and called(policy) == "optimal_policy"
        and policy.args[0].args == (*value.args[:2], value.args[3])
    )


def _common_factor(x: Node) -> Node:
    """The scalars that divide its first term: of γ P^π, that is γ."""
    return scaled(x.label[0], monomial(*filter(is_scalar, x.args[0].args))) if x.args else x


def _ratio_of(step: Node) -> Node | None:
    """The matrix that a step multiplies by, if that is all it does."""
    state = step.bound[0]
    i, j = step.args[0].bound
    ratio = substitute(step.args[0], {state: table([i, j], indicator(equal(monomial(i), monomial(j))))})
    return ratio if ratio.free.isdisjoint(step.bound) else None
