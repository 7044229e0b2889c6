"""Multi-armed bandits."""

from theorems.claim import Assumption, Setting
from theorems.settings.common import PARAMETERS, RANGES, unit_range
from theorems.vocabulary.bandits import chosen, means, offered, received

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
    RANGES,
)
