"""The catalogue's two kinds of entry: results, and plausible statements that are false."""

from dataclasses import dataclass

from theorems.claim import Claim


@dataclass(frozen=True)
class Result:
    """A theorem. Each of its `near_misses` changes one choice in the statement, and is false."""

    id: str
    title: str
    topic: str
    source: str
    summary: str
    parts: tuple[Claim, ...]
    near_misses: tuple[Claim, ...] = ()


@dataclass(frozen=True)
class Pitfall:
    """A false claim that people make, with the id of the result that says it rightly."""

    id: str
    title: str
    topic: str
    source: str
    summary: str
    claim: Claim
    repair: str
    repaired_by: str


def foundations(section: str) -> str:
    return f"Reinforcement Learning, Part i: Foundations and Learning Methods, section {section}"


def learning_theory(section: str) -> str:
    return f"Reinforcement Learning and Statistical Learning Theory, section {section}"
