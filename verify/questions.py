"""What a claim says, as the answers to seven questions. An answer is empty where its question is idle."""

from collections.abc import Iterable

from theorems.claim import Claim
from theorems.language import Term, Variable
from theorems.language.operators import Op
from theorems.language.symbols import Call
from theorems.vocabulary.common import Actions
from verify import anatomy

Words = tuple[str | Term, ...]

_NORMS = {
    "sup_norm": "the sup norm",
    "l1_norm": "the 1-norm",
    "l2_norm": "the Euclidean norm",
    "weighted_square": "a weighted Euclidean norm",
    "span": "the span",
}


def joined(pieces: Iterable[Words | Term | str], by: str = ", ") -> Words:
    """Each piece once."""
    listed = [piece if isinstance(piece, tuple) else (piece,) for piece in dict.fromkeys(pieces)]
    return tuple(each for piece in listed for each in (by, *piece))[1:]


def what_is_random(claim: Claim) -> Words:
    found = anatomy.random_quantities(claim)
    return (*joined(found), ", and what depends on that.") if found else ()


def what_is_estimated(claim: Claim) -> Words:
    pairs = [
        (target, ", by ", estimate, ".")
        for quantity in anatomy.bounded(claim)
        if anatomy.error_in(quantity) is not anatomy.Error.REGRET
        for sides in anatomy.differences(quantity)
        for estimate, target in (sides, sides[::-1])
        if anatomy.is_estimate(estimate) and not anatomy.is_estimate(target)
    ]
    unbiased = [(target, ", without bias, by ", each, ".") for each, target in anatomy.means(claim)]
    model = [each for each in claim.variables if each.name in ("P_hat", "r_hat")]
    if pairs or unbiased or not model:
        return joined(pairs or unbiased, " ")
    return ("The model, by ", *joined(model, " and "), ".")


def in_what_sense(claim: Claim) -> Words:
    if not anatomy.random_quantities(claim):
        return ()
    if anatomy.limit_of(claim) is not None:
        return ("Almost surely, in the limit. It gives no rate.",)
    if anatomy.is_pathwise(claim):
        return ("Almost surely: on every outcome that can occur.",)
    if any(anatomy.chances(claim)):
        return ("In probability: it bounds the chance of an event, and says nothing of one run.",)
    if anatomy.averages(claim) == {Op.PROBABILITY}:
        return ("As a statement about probabilities.",)
    return ("In expectation: one run can differ.",)


def which_event(claim: Claim) -> Words:
    events: list[Words] = [
        ("With probability at least ", each.level, ": ", each.event, ".")
        if each.at_least
        else ("With probability at least ", 1 - each.level, ", this does not happen: ", each.event, ".")
        for each in anatomy.chances(claim)
    ]
    if anatomy.is_pathwise(claim):
        events.append(("The statement itself, with probability 1.",))
    return joined(events, " ")


def which_metric(claim: Claim) -> Words:
    by_norm: dict[str, list[Term]] = {}
    for quantity in anatomy.bounded(claim):
        by_norm.setdefault(_norm_of(quantity), []).append(quantity)
    return joined([(*joined(each, " and "), f"{norm}.") for norm, each in by_norm.items()], " ")


def _norm_of(quantity: Term) -> str:
    name = anatomy.word(quantity)
    for ending, norm in _NORMS.items():
        if name.endswith(ending):
            return f", in the matrix norm that {norm} induces" if "induced" in name else f", in {norm}"
    if quantity.type.axes:
        return ", entry by entry"
    return ", in absolute value" if quantity.label is Op.ABS else ", as a number"


def _is_policy(variable: Variable) -> bool:
    return r"\pi" in variable.label.latex and variable.type.axes[-1:] == (Actions,)


def _assumed_of(claim: Claim, variable: Variable) -> list[str]:
    return [x.name for x in claim.assumptions if any(variable in each.variables for each in x.conditions)]


def which_policy(claim: Claim) -> Words:
    if claim.setting.name == "bandit" and anatomy.random_quantities(claim):
        named = [each.words for each in claim.assumptions if each.name.startswith("algorithm")]
        return ("Yes: it is about the arms that are pulled. ", " ".join(named) or "Any algorithm will do.")
    if anatomy.is_adaptive(claim):
        return ("Yes: it is about the actions that are taken, by any learner.",)
    if anatomy.has_learner(claim) and not data_laws(claim):
        return ("Yes: it is about the learner's own run.",)
    terms, free = list(anatomy.written(claim.conclusion)), set(claim.conclusion.variables)
    said: list[Words] = [
        ("It is about ", each, ", so only if that is what is run.")
        for each in terms
        if isinstance(each, Call) and each.type.axes[-1:] == (Actions,)
        if str(each).startswith(("π", "greedy"))
        if free.issuperset(each.variables) and not any(map(_is_policy, each.variables))
    ]
    unlimited = []
    for policy in (each for each in claim.conclusion.variables if _is_policy(each) and each.name != "pi_b"):
        if limits := _assumed_of(claim, policy):
            said.append(("It covers ", policy, f" only under {' and '.join(limits)}."))
        elif any(each == policy for each in terms):
            unlimited.append(policy)
    if unlimited and any(each.type.random for each in free):
        said.append(("It covers any ", *joined(unlimited), " that is fixed before the data are seen."))
    elif unlimited:
        said.append(("It holds for every ", *joined(unlimited), ", and so for the one that is run."))
    if not said and any(anatomy.word(each).startswith("optimal") for each in terms):
        return ("No: it is about optimal values, and not about a policy that is run.",)
    return joined(said, " ")


def data_laws(claim: Claim) -> list[Variable]:
    """What stands for the data's distribution: a table of the behaviour's, or the weights of a norm."""
    norms = [each for each in claim.conclusion.walk() if anatomy.word(each) == "weighted_square"]
    weights = [anatomy.whole(each).args[1] for each in norms]
    return [each for each in claim.variables if each.name in ("pi_b", "d_b") or each in weights]


def what_coverage(claim: Claim) -> Words:
    for law in data_laws(claim):
        about = [x.words or x.name for x in claim.assumptions if x.name in _assumed_of(claim, law)]
        assumed = f". It assumes: {' '.join(about)}" if about else ", which need not cover anything."
        return ("The data follow ", law, assumed)
    if not anatomy.random_quantities(claim):
        return ()
    if claim.setting.name == "generative":
        if claim.drops("visited") and claim.drops("equal-counts"):
            return ("Nothing makes sure that a pair is sampled.",)
        return ("Yes: a simulator samples every pair.",)
    if claim.setting.name in ("bandit", "mdp", "episodic"):
        return ("The data come from the agent's own play, so there is no other policy to cover.",)
    return ("There is no target policy to cover.",)
