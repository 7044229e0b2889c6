"""Variants of true inequalities, made by rule. Many of them are false, and some only just."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from theorems.claim import Assumption, Claim
from theorems.language import Equal, ForAll, Sum, Term, Variable, log, smaller, sqrt
from theorems.language.operators import Op
from theorems.language.types import INTEGER
from theorems.perturbation import close_entries, error
from theorems.settings import ALGEBRA, EPISODIC, MDP
from theorems.vocabulary import episodic
from theorems.vocabulary.common import H, S, a, gamma, h, n, s
from theorems.vocabulary.mdp import PER_STATE, R_max, eps_P, pi, r, r_tilde, rho
from theorems.vocabulary.model import M
from theorems.vocabulary.norms import l1_norm, l2_norm, sup_norm

_SHAVED_TO = (Fraction(1, 2), Fraction(9, 10), Fraction(99, 100))
_SIZES_CAPPED_AT = {S: (4, 12), H: (4, 12), n: (30, 2000)}


def mutants(claim: Claim) -> Iterator[Claim]:
    if claim.conclusion.label is not Op.LE:
        return
    quantity, bound = claim.conclusion.args
    bounds = {f"times {share}": share * bound for share in _SHAVED_TO}
    for factor in _factors(bound):
        bounds[f"without {factor}"] = bound.substitute({factor: 1})
    for size, caps in _SIZES_CAPPED_AT.items():
        if size in bound.variables and not bound.sets:
            bounds |= {f"{size} up to {cap}": bound.substitute({size: smaller(size, cap)}) for cap in caps}
    for change, mutated in bounds.items():
        yield replace(claim, name=f"{claim.name}, {change}", conclusion=quantity <= mutated, twins=())


def _factors(term: Term) -> Iterator[Term]:
    if term.label in (Op.MULTIPLY, Op.DIVIDE, Op.ADD):
        for arg in term.args:
            yield from _factors(arg)
    elif term.variables and not term.type.axes and not term.sets:
        yield term


def growing_bounds() -> list[Claim]:
    """True claims whose bound has to grow with a size, so that a mutant fails only at a large one."""
    U, m = Variable("U", PER_STATE), Variable("m", INTEGER)
    P_h, P_other, r_h, pi_h, pi_other = (
        episodic.P,
        episodic.P_tilde,
        episodic.r,
        episodic.pi,
        episodic.pi_prime,
    )

    def J(P: Term, pi: Term) -> Term:
        return episodic.episode_return(P, r_h, pi, rho)

    near_policy = Assumption("near", ForAll((h, s), l1_norm((pi_h - pi_other)[h, s]) <= eps_P))
    near_model = Assumption("near", ForAll((h, s, a), l1_norm((P_h - P_other)[h, s, a]) <= eps_P))
    same_rewards = Assumption("same-rewards", Equal(r_tilde, r))
    by_entries = gamma * S * eps_P * R_max / (1 - gamma) ** 2
    return [
        Claim("two-norms", ALGEBRA, l1_norm(U) / l2_norm(U) <= sqrt(S)),
        Claim("stretch", MDP, l2_norm(M.P_(pi) @ U) / l2_norm(U) <= sqrt(S)),
        Claim("value-in-2-norm", MDP, l2_norm(M.V(pi)) / l2_norm(M.r_(pi)) <= sqrt(S) / (1 - gamma)),
        Claim("entrywise-simulation", MDP, error <= by_entries, (close_entries, same_rewards)),
        Claim(
            "imitation", EPISODIC, J(P_h, pi_h) - J(P_h, pi_other) <= eps_P * H * (H + 1) / 4, (near_policy,)
        ),
        Claim("stages", EPISODIC, J(P_h, pi_h) - J(P_other, pi_h) <= eps_P * H * (H - 1) / 4, (near_model,)),
        Claim("harmonic", ALGEBRA, Sum(m, 1 / m, over=(1, n)) <= 1 + log(n)),
        Claim("span", MDP, sup_norm(M.V(pi) - M.J(pi)) <= 2 * R_max / (1 - gamma)),
    ]
