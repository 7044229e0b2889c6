"""The catalogue's two kinds of entry: results, and plausible statements that are false."""

from dataclasses import dataclass

from theorems.claim import Claim


@dataclass(frozen=True)
class Result:
    """A theorem.

    Attributes:
        proof: The idea of its proof, in a sentence or two.
        near_misses: Each changes one choice in the statement, and is false.
        notes: Where the course text is loose about it, and what else a reader should know.
    """

    id: str
    title: str
    topic: str
    source: str
    summary: str
    parts: tuple[Claim, ...]
    proof: str = ""
    near_misses: tuple[Claim, ...] = ()
    notes: tuple[str, ...] = ()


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


def foundations(section: str, follows: bool = False) -> str:
    return _source("Reinforcement Learning, Part i: Foundations and Learning Methods", section, follows)


def learning_theory(section: str, follows: bool = False) -> str:
    return _source("Reinforcement Learning and Statistical Learning Theory", section, follows)


def _source(chapter: str, section: str, follows: bool) -> str:
    """`follows` marks a standard next step that the section does not state itself."""
    return f"{chapter}, {'after ' * follows}section {section}"
