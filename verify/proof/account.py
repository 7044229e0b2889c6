"""A proof as a reader sees it: its lines, and what they rest on."""

from dataclasses import dataclass

from theorems.claim import Claim
from theorems.language import Term


@dataclass(frozen=True)
class Line:
    statement: Term
    reason: str


@dataclass(frozen=True)
class Account:
    """The last of `lines` is the claim's conclusion.

    Attributes:
        lemmas: Each claim that it cites, however indirectly, with its own lines. Earlier ones come first.
        axioms: Those that it and its lemmas rest on.
        assumptions: The names of those of the claim's assumptions that it may use.
        inferences: How many the kernel checked, those of the lemmas included.
    """

    lines: tuple[Line, ...]
    lemmas: tuple[tuple[Claim, tuple[Line, ...]], ...]
    axioms: tuple[Claim, ...]
    assumptions: tuple[str, ...]
    inferences: int

    @property
    def reason(self) -> str:
        """For a step that is proved in one line, that line's reason."""
        return (
            self.lines[-1].reason
            if len(self.lines) == 1
            else "; ".join(
                dict.fromkeys(
                    part
                    for line in self.lines
                    for part in line.reason.split("; ")
                    if not part.startswith("line ")
                )
            )
        )
