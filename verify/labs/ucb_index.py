"""One decision of UCB, from each arm's record. Arms are numbered from 1, as in the chapter's exercises."""

import numpy as np

import numerics as nm
from verify.labs.lab import Lab
from verify.labs.parameters import LabError, Parameter
from verify.labs.results import Axis, Panel, Result, series, table


def ucb_index(wins: tuple[int, ...], pulls: tuple[int, ...], round: int) -> Result:
    _check_record(wins, pulls)
    tried = np.flatnonzero(pulls)
    n, won = np.take(pulls, tried), np.take(wins, tried)
    mean, index = won / n, nm.ucb_index(round, n, won)
    chosen = int(nm.UCB().probabilities(round, pulls, wins).argmax())

    columns: dict[str, object] = {"arm": range(1, len(pulls) + 1), "wins": wins, "pulls": pulls}
    for heading, values in {"mean": mean, "bonus": index - mean, "index": index}.items():
        of_arm = dict(zip(tried, values, strict=True))
        columns[heading] = [of_arm.get(a, "undefined") for a in range(len(pulls))]
    points = (
        series("sample mean", tried + 1, mean, group=0, joined=False),
        series("index: an upper confidence bound", tried + 1, index, "bound", joined=False),
    )
    if not pulls[chosen]:
        reason = "which it has not tried. The index would divide by zero there, so untried arms come first"
    elif mean[chosen] < mean.max():
        reason = f"although arm {mean.argmax() + 1} has a higher mean: fewer pulls leave more doubt"
    else:
        reason = "and no arm has a higher mean"
    notes = [f"UCB pulls arm {chosen + 1}, {reason}."]
    if all(pulls) and round != (following := sum(pulls) + 1):
        indices = ", ".join(f"{x:.5g}" for x in nm.ucb_index(following, pulls, wins))
        notes.append(f"The round that follows these pulls is t = {following:,}, with the indices {indices}.")
    return Result(
        (table(f"Indices at t = {round:,}", columns),),
        (Panel(f"At t = {round:,}", Axis("arm", whole=True), Axis("reward"), points),),
        tuple(notes),
    )


def _check_record(wins: tuple[int, ...], pulls: tuple[int, ...]) -> None:
    if len(wins) != len(pulls):
        raise LabError("wins", f"must have as many entries as pulls, {len(pulls)}, but has {len(wins)}")
    for arm, (won, n) in enumerate(zip(wins, pulls, strict=True), 1):
        if won > n:
            raise LabError("wins", f"cannot exceed pulls, but arm {arm} has {won} wins in {n}")
    if not any(pulls):
        raise LabError("pulls", "must have an entry above 0, or no arm has an index")


UCB_INDEX = Lab(
    name="ucb-index",
    title="One decision of UCB",
    sections=("mathematical 4",),
    setup="An arm's index is its sample mean plus the bonus √(2 log t / pulls). UCB pulls the first arm with "
    "the largest index.",
    parameters=(
        Parameter("wins", (10, 3), 0, 1_000_000, "Each arm's successes.", longest=20, sweep=False),
        Parameter("pulls", (20, 5), 0, 1_000_000, "Each arm's trials.", longest=20, sweep=False),
        Parameter("round", 25, 1, 100_000_000, "The t in the bonus."),
    ),
    experiment=ucb_index,
    random=False,
)
