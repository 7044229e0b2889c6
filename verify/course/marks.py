"""The mark for one part of one problem."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    """`share` of the part's points, and why. With `in_doubt` it is only a suggestion to the instructor."""

    share: float
    reason: str
    in_doubt: bool = False
