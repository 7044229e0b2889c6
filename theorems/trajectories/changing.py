"""What a claim says without `markov` or `stationary`: its tables then describe the first step alone.

All later steps follow other tables, such as `P_later`, and the assumption becomes the formula
`P_later = P`, which an audit can drop like any other.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from theorems.claim import Assumption, Claim, Setting
from theorems.language import Equal, Term, Variable
from theorems.language.binders import Binder
from theorems.language.symbols import Call
from theorems.trajectories.words import OverPaths, written_as
from theorems.vocabulary import mdp, optimal
from theorems.vocabulary.mdp import POLICIES, P, P_later, r, r_later
from theorems.vocabulary.rewards import later_chances, reward_chances

_LATER: dict[str, dict[Term, Term]] = {
    "markov": {P: P_later, r: r_later, reward_chances: later_chances},
    "stationary": {
        each: Variable(f"{each.name}_later", each.type, rf"{{{each.label.latex}}}_{{\mathrm{{later}}}}")
        for each in POLICIES
    },
}
_OF_A_POLICY = (mdp.value, mdp.q_value, mdp.state_occupancy, mdp.occupancy)
_OPTIMAL = (optimal.optimal_value, optimal.optimal_q, optimal.optimal_policy)


class _OutOfReach(Exception):
    """The claim has stages, data or a second model, or cannot be computed without the assumption."""


def spelled_out(claim: Claim, dropped: str = "") -> Claim:
    """The claim with `markov` and `stationary` as formulas, if it is to do without them and they matter."""
    try:
        return _spelled_out(claim, dropped)
    except _OutOfReach:
        return claim


def still_assumed(claim: Claim) -> list[str]:
    """Those of the two that the claim says it does without, but that its instances meet all the same."""
    try:
        _spelled_out(claim, "")
    except _OutOfReach:
        return _to_relax(claim, "")
    return []


def _to_relax(claim: Claim, dropped: str) -> list[str]:
    silent = {each.name for each in claim.setting.assumptions if not each.conditions}
    return [name for name in _LATER if name in silent and (name == dropped or claim.drops(name))]


def _spelled_out(claim: Claim, dropped: str) -> Claim:
    if not (names := _to_relax(claim, dropped)):
        return claim
    if claim.setting.name != "mdp" or any(variable.type.random for variable in claim.variables):
        raise _OutOfReach
    later = {now: then for name in names for now, then in _LATER[name].items()}
    rewrite = _Rewriting(later)
    changed = replace(
        claim,
        setting=_setting(claim.setting, names, later),
        conclusion=rewrite(claim.conclusion),
        assumptions=tuple(_restated(each, *rewrite.assumed(each.conditions)) for each in claim.assumptions),
    )
    matters = _LATER[dropped] if dropped in names else later
    return changed if set(matters.values()) & set(changed.variables) else claim


def _restated(assumption: Assumption, *conditions: Term) -> Assumption:
    return Assumption(
        assumption.name,
        *conditions,
        words=assumption.words,
        about=assumption.about,
        group=assumption.group,
        in_types=assumption.in_types,
    )


def _setting(setting: Setting, names: list[str], later: Mapping[Term, Term]) -> Setting:
    """What it assumes of a table, it assumes of the later one too."""

    def with_later(conditions: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(dict.fromkeys([*conditions, *(each.substitute(later) for each in conditions)]))

    assumptions = [
        Assumption(
            each.name, *(Equal(then, now) for now, then in _LATER[each.name].items()), words=each.words
        )
        if each.name in names
        else _restated(each, *with_later(each.conditions))
        for each in setting.assumptions
    ]
    return replace(setting, assumptions=tuple(assumptions), ranges=with_later(setting.ranges))


@dataclass(frozen=True)
class _Rewriting:
    later: Mapping[Term, Term]

    def __call__(self, term: Term) -> Term:
        if isinstance(term, Binder) and self.later.keys() & set(term.bound):
            raise _OutOfReach
        if not term.args:
            return term
        if isinstance(term, OverPaths):
            self._require_one_model(*term.args[:2])
            changed = term.func(*map(self, term.args[:-3]), *map(self._then, term.args[-3:]))
            if changed.obstacle:
                raise _OutOfReach
            return changed
        if term.label in (*_OF_A_POLICY, *_OPTIMAL):
            return self._first_step_apart(term)
        if isinstance(term, Call) and self._looks_ahead(term):
            if term.domain is not None:
                raise _OutOfReach
            return written_as(term, self(term.unfolded))
        return term.func(*map(self, term.args))

    def assumed(self, conditions: tuple[Term, ...]) -> list[Term]:
        """A condition on the tables alone, such as π_b = π, is meant for every step."""
        plain = [x for x in conditions if all(v in self.later or not v.type.axes for v in x.variables)]
        later = [x.substitute(self.later) for x in plain if not _has_future(x)]
        return list(dict.fromkeys([*map(self, conditions), *later]))

    def _looks_ahead(self, call: Call) -> bool:
        """Whether the symbol's own definition speaks of more than one step."""
        blank = call.func(*(Variable(f"<{i}>", arg.type) for i, arg in enumerate(call.args)))
        return _has_future(blank)

    def _require_one_model(self, *tables: Term) -> None:
        if P in self.later and not {P, r}.issuperset(tables):
            raise _OutOfReach

    def _then(self, table: Term) -> Term:
        return self.later[table] if table in self.later else self(table)

    def _first_step_apart(self, term: Term) -> Term:
        now, then = [self(arg) for arg in term.args], [self._then(arg) for arg in term.args]
        self._require_one_model(*term.args[: 1 if term.label in (mdp.state_occupancy, mdp.occupancy) else 2])
        if now == then:
            return term.func(*now)
        if term.label in (mdp.state_occupancy, mdp.occupancy):
            kernel, pi, gamma, rho = now
            onwards = term.func(*then[:3], rho @ mdp.policy_transitions(kernel, pi))
            first = mdp.occupancy(kernel, pi, 0, rho) if term.label is mdp.occupancy else rho
            return written_as(term, (1 - gamma) * first + gamma * onwards)
        V = optimal.optimal_value(*then) if term.label in _OPTIMAL else mdp.value(*then)
        Q = now[1] + now[-1] * (now[0] @ V)
        if term.label is mdp.value:
            return written_as(term, mdp.bellman_policy(*now, V))
        if term.label is optimal.optimal_value:
            return written_as(term, mdp.bellman_optimal(*now, V))
        return written_as(term, optimal.greedy(Q) if term.label is optimal.optimal_policy else Q)


def _has_future(term: Term) -> bool:
    if term.label in (*_OF_A_POLICY, *_OPTIMAL) or isinstance(term, OverPaths):
        return True
    return any(map(_has_future, (term.unfolded,) if isinstance(term, Call) else term.args))
