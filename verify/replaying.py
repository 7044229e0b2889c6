"""Working a claim out again on a stored instance, such as a counterexample from a report."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from theorems.claim import Claim
from theorems.trajectories.changing import spelled_out
from verify import stored
from verify.certify import Certifier
from verify.findings import Instance
from verify.problem import problems_of


def replay(
    claim: Claim | str, values: Mapping[str, Any], *, without: str | Sequence[str] = (), seed: int = 0
) -> Instance:
    """Both sides of a claim in exact numbers, after checking that `values` meet its assumptions.

    Args:
        claim: A `Claim`, a pitfall's id, or a result's id and the name of a part or a near miss: "id/name".
        values: Sizes as integers, and other numbers as fractions in strings, as a report gives them.
        without: The name of an assumption, or several, that the values need not meet.
        seed: For the fresh draws, where the outcomes are too many to enumerate.

    Raises:
        BadInstance: If a value is missing or misshapen, or an assumption is not met.
    """
    if not isinstance(values, Mapping):
        raise stored.BadInstance(f"an instance maps names to values, but this is a {type(values).__name__}")
    if isinstance(claim, str):
        # Building the catalogue takes a second, which `check` has no use for.
        from theorems.catalogue import claim_named

        claim = claim_named(claim)
    chosen = claim
    for name in filter(None, [without] if isinstance(without, str) else without):
        chosen = spelled_out(chosen, name).dropping(name)
    # Of the problems that share an experiment, the last asks nothing more of an instance than the claim does.
    problems = {each.experiment.name: each for each in problems_of(chosen)}
    experiment = str(values.get(stored.EXPERIMENT, ""))
    if experiment not in problems:
        known = ", ".join(map(repr, problems))
        raise stored.BadInstance(
            f"'{stored.EXPERIMENT}' must be one of {known} here, but it is {experiment!r}"
        )
    problem = problems[experiment]
    with np.errstate(all="ignore"):
        return Certifier(np.random.default_rng(seed)).work_out(problem, stored.parsed(problem, values))
