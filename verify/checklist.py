"""The questions to ask of any theorem, answered from its structure and its audit.

Nothing here knows a result by name, so a user's theorem gets the same answers as the catalogue's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from theorems.claim import Claim
from theorems.language.operators import Op
from theorems.vocabulary.common import Stages, States
from verify import anatomy, questions
from verify.findings import AssumptionFinding, Finding, Status
from verify.questions import Words, joined

_SPACES = {
    "samples": "The sequences of samples. Chance enters through the draws alone.",
    "generative": "The simulator's answers at every pair. The MDP itself is fixed.",
    "bandit": "The histories of arms and rewards. Chance enters through the rewards and the algorithm.",
    "mdp": "The trajectories. Chance enters through the start, the transitions, the rewards and the policy.",
    "episodic": "The episodes. Chance enters through the transitions, the rewards and the policy.",
}
_NO_DATA = "No data are collected."


@dataclass(frozen=True)
class Answer:
    question: str
    words: Words

    def __str__(self) -> str:
        return "".join(map(str, self.words))


@dataclass(frozen=True)
class Checklist:
    """Seven questions on what the theorem says, and seven points on what it rests on."""

    questions: tuple[Answer, ...]
    audit: tuple[Answer, ...]


def checklist(parts: Sequence[Finding], audited: Sequence[AssumptionFinding]) -> Checklist:
    claims = [part.claim for part in parts]

    def ask(question: str, of_claim: Callable[[Claim], Words], otherwise: str) -> Answer:
        return Answer(question, _merged(claims, of_claim) or (otherwise,))

    asked = (
        ask(
            "Which quantities are random?",
            questions.what_is_random,
            "None: every quantity is fixed once the instance is.",
        ),
        ask(
            "What is estimated, and by what?",
            questions.what_is_estimated,
            "It compares no estimate with its target.",
        ),
        ask(
            "In what sense does it hold?", questions.in_what_sense, "Always: it is a deterministic statement."
        ),
        ask(
            "Which event is likely, and how likely?",
            questions.which_event,
            "None: it makes no high-probability statement.",
        ),
        ask(
            "Which quantity is bounded, in which norm?",
            questions.which_metric,
            "None: it states no inequality.",
        ),
        ask("Is it about the policy that is run?", questions.which_policy, "No policy appears in it."),
        ask(
            "Do the data cover the target policy?",
            questions.what_coverage,
            "No data and no behaviour policy appear in it.",
        ),
    )
    audit = (
        ask("Sample space", _space, "None is needed: any expectation in it is written out as a sum."),
        ask("How the data arise", _data, _NO_DATA),
        ask("Confidence and accuracy", _parameters, "It has no confidence or accuracy parameter."),
        ask(
            "Kind of error", _error, "It bounds none of value error, suboptimality, Bellman error and regret."
        ),
        Answer("Assumed in silence", _silent(claims, audited)),
        ask("Representation", _representation, "It involves no table of values and no approximation of one."),
        Answer("Where it does not apply", _exception(parts, audited)),
    )
    return Checklist(asked, audit)


def _merged(claims: Sequence[Claim], of_claim: Callable[[Claim], Words]) -> Words:
    """One answer if the parts agree, and otherwise each answer after the names of its parts."""
    names: dict[Words, list[str]] = {}
    for claim in claims:
        names.setdefault(of_claim(claim), []).append(claim.name)
    if len(names) == 1:
        return next(iter(names))
    return joined([(f"({', '.join(each)}) ", *words) for words, each in names.items() if words], "\n")


def _assumes(claim: Claim, name: str) -> bool:
    return any(each.name == name for each in claim.in_force)


def _space(claim: Claim) -> Words:
    return (
        (_SPACES.get(claim.setting.name, "Any probability space."),)
        if anatomy.random_quantities(claim)
        else ()
    )


def _data(claim: Claim) -> Words:
    if not anatomy.random_quantities(claim):
        return ("None are drawn: their distribution enters exactly.",) if questions.data_laws(claim) else ()
    match claim.setting.name:
        case "bandit":
            return ("Adaptively: each arm is chosen in the light of earlier rewards.",)
        case "mdp" | "episodic" if anatomy.is_adaptive(claim):
            return ("Adaptively: each action may depend on all that went before.",)
        case "episodic" if anatomy.has_learner(claim):
            return ("In episodes, and adaptively: each policy is chosen in the light of earlier episodes.",)
        case "episodic":
            return ("In episodes, each a Markov chain of states under its policy.",)
        case "mdp" if not _assumes(claim, "markov"):
            return ("Along one trajectory, which need not be Markovian.",)
        case "mdp":
            return ("Markovian: each step depends on the state and action before it.",)
        case "samples" | "generative" if not _assumes(claim, "independence"):
            return ("Not iid: a sample may depend on those before it.",)
        case "samples" | "generative":
            kind = "Independent" if claim.drops("same-law") else "iid"
            where = " at each pair" * (claim.setting.name == "generative")
            count = "fixed in advance" if _assumes(claim, "fixed-n") else "that is not assumed to be fixed"
            return (f"{kind}{where}, with a count {count}.",)
    return ("From any joint law: no independence is assumed.",)


def _parameters(claim: Claim) -> Words:
    said: list[Words] = []
    if delta := [each for each in claim.variables if each.name == "delta" and not each.type.axes]:
        said.append(("The confidence parameter is ", delta[0], "."))
    elif levels := [each.level for each in anatomy.chances(claim) if not each.at_least]:
        said.append((levels[0], " takes the place of δ."))
    if accuracies := [each for each in claim.variables if each.name.startswith("eps")]:
        said.append(("Accuracy is measured by ", *joined(accuracies), "."))
    elif said:
        for chance in anatomy.chances(claim):
            said += [
                ("The accuracy is ", each.args[1], ".")
                for each in anatomy.relations(chance.event)
                if anatomy.error_in(each.args[0])
            ]
    return joined(said, " ")


def _error(claim: Claim) -> Words:
    equated = [each.args[0] for each in anatomy.relations(claim.conclusion) if each.label is Op.EQ]
    said = [f"It bounds {kind}." for each in anatomy.bounded(claim) if (kind := anatomy.error_in(each))]
    said += [f"It gives {kind} exactly." for each in equated if (kind := anatomy.error_in(each))]
    for relation in anatomy.relations(claim.conclusion):
        if not said and all(map(anatomy.is_value, relation.args)):
            said.append("It compares two values, and bounds no error.")
    return joined(said, " ")


def _representation(claim: Claim) -> Words:
    sets = {each for term in (claim.conclusion, *claim.conditions) for each in term.sets}
    names = {each.name for each in sets}
    if "features" in names:
        return ("Linear: values are combinations of features.",)
    if names & {"functions", "hypotheses", "predictors"}:
        return ("A finite class of functions, which need not be linear.",)
    if sets & {States, Stages} or "arms" in names:
        return (f"Tabular: one entry for each {'arm' if 'arms' in names else 'state or pair'}.",)
    return ()


def _silent(claims: Sequence[Claim], audited: Sequence[AssumptionFinding]) -> Words:
    """The setting's assumptions, which a textbook's statement of the theorem would not repeat."""
    written = {each.name for claim in claims for each in claim.assumptions}
    standing = dict.fromkeys(x.name for claim in claims for x in claim.in_force if x.name not in written)
    statuses = {each.assumption.name: each.status for each in audited}
    labels: dict[Status | None, str] = {
        Status.NEEDED: "False without",
        Status.DEFINES: "Meaningless without",
        Status.UNNEEDED: "Proved without",
        Status.OPEN: "Not shown to be needed",
    }
    groups: dict[str, list[str]] = {label: [] for label in labels.values()}
    for name in standing:
        groups.setdefault(labels.get(statuses.get(name), "Also assumed"), []).append(name)
    said = [f"{label}: {', '.join(names)}." for label, names in groups.items() if names]
    return joined(said, " ") or ("Nothing: every assumption is written.",)


def _exception(parts: Sequence[Finding], audited: Sequence[AssumptionFinding]) -> Words:
    if any(part.counterexample for part in parts):
        return ("It is false as stated: see its counterexample.",)
    shown = [each for each in audited if each.instance]
    if not shown:
        return ("The audit found no such case.",)
    # A negative discount or probability is a case that nobody meets.
    found = min(shown, key=lambda x: (x.status is not Status.NEEDED, x.assumption.group != x.assumption.name))
    assumption, instance = found.assumption, found.instance
    assert instance
    case: Words = (assumption.name, f" (“{assumption.words.rstrip('.')}”)")
    if anatomy.is_unnamed(assumption) or not assumption.words:
        case = joined(assumption.conditions) or (assumption.name,)
    outcome = "it is false" if found.status is Status.NEEDED else "it has no value"
    story = f" {' '.join(instance.story)}" if 0 < len(instance.story) <= 3 else ""
    return ("Where ", *case, f" fails. The audit has an instance on which {outcome}.{story}")
