"""Multi-armed bandits."""

from theorems.claim import Assumption, Setting
from theorems.language import Equal
from theorems.language.term import Operand
from theorems.settings.common import PARAMETERS, RANGES, unit_range
from theorems.vocabulary.bandits import chosen, exploration, means, offered, received

_PLAY = (chosen, received)
BANDIT = Setting(
    "bandit",
    (
        Assumption("nonanticipation", words="The algorithm chooses before it sees the reward.", about=_PLAY),
        Assumption("independence", words="Each pull is a fresh draw, whatever the past.", about=_PLAY),
        Assumption("fixed-means", words="An arm has the same law in every round.", about=_PLAY),
        Assumption("independent-arms", words="Within a round, the arms pay independently.", about=_PLAY),
        unit_range("reward", offered, means, *_PLAY),
        *PARAMETERS,
    ),
    (*RANGES, exploration >= 0, exploration <= 1),
)

ALGORITHMS = {
    "ucb": "UCB",
    "greedy": "greedy",
    "epsilon-greedy": "ε-greedy",
    "thompson": "Thompson sampling",
    "uniform": "uniform play",
}


def algorithm(name: str, rate: "Operand | None" = None) -> tuple[Assumption, ...]:
    """The assumptions that name the algorithm. With no `rate`, ε-greedy may explore at any constant one."""
    if name not in ALGORITHMS:
        raise ValueError(f"there is no algorithm '{name}': name one of {', '.join(ALGORITHMS)}")
    named = Assumption(f"algorithm-{name}", words=f"The algorithm is {ALGORITHMS[name]}.")
    if rate is None:
        return (named,)
    if name != "epsilon-greedy":
        raise ValueError(f"only epsilon-greedy takes a number, not {name}")
    return named, Assumption("exploration-rate", Equal(exploration, rate), words="It explores this often.")
