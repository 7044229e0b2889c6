"""The checklist that goes with every problem: three choices, and four questions in words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from theorems.claim import Claim
from verify import anatomy
from verify.checklist import checklist
from verify.course.marks import Mark
from verify.course.statements import excerpt, own_conditions
from verify.findings import Finding, Verdict


@dataclass(frozen=True)
class Question:
    """`choices` has, for each answer that can be chosen, the pattern of its spellings."""

    label: str
    prompt: str
    choices: Mapping[str, str] | None = None


SPACE = Question("Sample space", "what is random, and where the randomness comes from")
DATA = Question(
    "Data",
    "how the data arise",
    {
        "no data": r"no data|none|no",
        "iid": r"i\.? ?i\.? ?d",
        "Markovian": r"markov(ian)?",
        "episodic": r"episod(ic|es)",
        "adaptive": r"adaptive(ly collected|ly)?",
        "any joint law": r"(any )?joint( law)?|dependent",
    },
)
PARAMETERS = Question("Confidence and accuracy", "what plays the part of δ, and what that of ε")
ERROR = Question(
    "Kind of error",
    "what the statement is about",
    {
        "value error": r"value( error)?",
        "policy suboptimality": r"(policy )?sub-?optimality",
        "Bellman error": r"bellman( error| residual)?",
        "regret": r"regret",
        "something else": r"something else|other|none|estimation( error)?",
    },
)
UNSTATED = Question("Unstated assumptions", "what it needs and does not say")
REPRESENTATION = Question(
    "Representation",
    "how values are represented",
    {
        "tabular": r"tabular",
        "linear": r"linear",
        "nonlinear": r"non-?linear",
        "no values": r"no values|none",
    },
)
EXCEPTION = Question("Where it does not apply", "one example")
QUESTIONS = (SPACE, DATA, PARAMETERS, ERROR, UNSTATED, REPRESENTATION, EXCEPTION)
CHOICES = tuple(each for each in QUESTIONS if each.choices)
FREE = tuple(each for each in QUESTIONS if not each.choices)

# For each label, the right answers. The first is the one that a key gives.
Checklist = Mapping[str, tuple[str, ...]]
_OF_THE_MODEL = {"mdp": ("Markovian",), "episodic": ("episodic", "Markovian")}


def checklist_of(claim: Claim) -> Checklist:
    """Where a statement can fairly be described in two ways, both count."""
    space, _, parameters, _, _, representation, _ = checklist([Finding(claim, Verdict.HELD)], []).audit
    kind = re.match(r"Tabular|Linear", str(representation))
    dropped = ", ".join(name for name in claim.without if name != "bounded")
    return {
        SPACE.label: (str(space),),
        DATA.label: _data(claim),
        PARAMETERS.label: (str(parameters),),
        ERROR.label: _errors(claim),
        UNSTATED.label: (
            f"It does not state {dropped}." if dropped else "Nothing, beyond what a repair adds.",
        ),
        REPRESENTATION.label: _representations(claim, kind[0].lower() if kind else ""),
        EXCEPTION.label: ("Any case in which one of the listed assumptions fails.",),
    }


def fair_choices(*claims: Claim) -> Checklist:
    """A flawed claim may be described as it stands, or as the theorem that it should be."""
    lists = list(map(checklist_of, claims))
    return {label: tuple(dict.fromkeys(x for each in lists for x in each[label])) for label in lists[0]}


def _representations(claim: Claim, kind: str) -> tuple[str, ...]:
    if kind and any(map(anatomy.is_value, claim.conclusion.walk())):
        return (kind,)
    return (kind, "no values") if kind else ("no values", "tabular")


def _data(claim: Claim) -> tuple[str, ...]:
    is_bandit = claim.setting.name == "bandit"
    if not any(v.type.random for v in claim.variables):
        return ("no data", *_OF_THE_MODEL.get(claim.setting.name, ()), *["adaptive"] * is_bandit)
    if is_bandit:
        # The arms are chosen adaptively, and each arm's rewards are still independent draws.
        return ("adaptive", "any joint law" if claim.drops("independence") else "iid")
    if claim.drops("independence"):
        return ("any joint law", "adaptive")
    return ("adaptive", "iid") if claim.drops("fixed-n") else ("iid",)


def _errors(claim: Claim) -> tuple[str, ...]:
    relations = list(anatomy.relations(claim.conclusion))
    quantities = [*anatomy.bounded(claim), *(side for each in relations for side in each.args)]
    named = [kind.value for each in quantities if (kind := anatomy.error_in(each))]
    is_bounded = any(map(anatomy.error_in, anatomy.bounded(claim)))
    kinds = [each if ERROR.choices and each in ERROR.choices else "something else" for each in named]
    return tuple(dict.fromkeys([*kinds, *_themes(claim), *["something else"] * (not is_bounded)]))


def _themes(claim: Claim) -> list[str]:
    """The kinds of error that it speaks of, though it may bound none."""
    terms = [x for each in (claim.conclusion, *own_conditions(claim)) for x in each.walk()]
    words = " ".join(map(anatomy.word, terms))
    values = [each for each in terms if anatomy.is_value(each)]
    policies = {v for each in terms for v in each.variables if v.name.startswith("pi")}
    is_on_values = bool(values) or bool(re.search("bellman|advantage", words))
    is_recursive = any(
        all(any(map(anatomy.is_value, side.walk())) for side in each.args)
        for each in anatomy.relations(claim.conclusion)
    )
    themes = {
        "regret": claim.setting.name == "bandit" and re.search("regret|gaps|best_mean|pulls", words),
        "policy suboptimality": len(policies) > 1
        or re.search("advantage|greedy|gaps|regret", words)
        or (policies and "optimal" in words),
        "Bellman error": "bellman" in words or is_recursive,
        "value error": is_on_values,
    }
    return [name for name, is_there in themes.items() if is_there]


def choice_in(question: Question, text: str) -> str | None:
    plain = text.strip(" \t\n*_`.\"'").lower()
    return next(
        (name for name, forms in (question.choices or {}).items() if re.fullmatch(forms, plain)), None
    )


def mark_checklist(answers: Mapping[str, str], right: Checklist) -> Mark:
    earned, said, in_doubt = 0, [], False
    for question in CHOICES:
        text = answers.get(question.label, "")
        chosen, expected = choice_in(question, text), right[question.label]
        if chosen in expected:
            earned += 1
        elif text and chosen is None:
            said.append(f"{question.label}: “{excerpt(text)}” is not one of the choices.")
            in_doubt = True
        else:
            fair = "” or “".join(expected)
            said.append(f"{question.label}: it is “{fair}”, not {f'“{chosen}”' if chosen else 'blank'}.")
    return Mark(earned / len(CHOICES), " ".join(said) or "All three choices are right.", in_doubt)
