"""The words of a trajectory: S_t, A_t, R_{t+1}, G_t and their lower-case forms."""

from collections.abc import Callable

from theorems import trajectories
from theorems.language import Number, Term
from theorems.vocabulary.common import Actions, S, States
from verify.reading.formulas.lexicon.words import (
    Use,
    Word,
    free_index,
)
from verify.reading.formulas.meaning.values import PAIRS, Value
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Numeral,
    letter_of,
    written,
)


def _time(use: Use) -> Term:
    """Books that sum s_t, a_t and r_t from t = 1 may be calling the first step 1."""
    ctx, is_lower_case = use.ctx, use.letter.text.islower()
    is_from_one = ctx.firsts.get(written(use.below[0])) == Number(1) and ctx.scope.setting != "episodic"
    time = use.take_count()
    assert time is not None
    return time - 1 if is_lower_case and is_from_one and ctx.doubt("first step") else time


def on_path(word: Callable[[Term], Term], axis_word: Word | None, otherwise: Word) -> Word:
    """S_t and s_t. Outside an average, s_0 and s_1 are just two states."""

    def read(use: Use) -> Value | None:
        if not use.below:
            return otherwise(use)
        is_numbered = isinstance(use.below[0], Numeral)
        label = written(use.below[0])
        time = _time(use)
        if axis_word is None or use.ctx.in_average:
            return word(time)
        use.below = [Numeral(time.label)] if is_numbered else []
        value = axis_word(use) if is_numbered else word(time)
        if isinstance(value, Term) and (is_numbered or "+" not in label):
            use.ctx.attempt.observed[word(time)] = value
        return value

    return read


def path_reward(use: Use, r: Term) -> Term:
    """R_{t+1}, or r_t, which some books also write for R_t."""
    is_from_zero = use.ctx.firsts.get(written(use.below[0])) == Number(0)
    time = _time(use)
    if use.letter.text == "R" or (not is_from_zero and use.ctx.doubt("r_t")):
        # There is no R_0, so a sum that starts with it counts each reward at the step that earns it.
        return trajectories.reward(time + 1 if is_from_zero else time)
    return r[trajectories.state(time), trajectories.action(time)]


def is_time(use: Use) -> bool:
    """Whether the subscript counts steps, and is no state or action."""
    if len(use.below) != 1 or letter_of(nodes.factors(use.below[0])[0]) in ("s", "a"):
        return False
    return isinstance(use.below[0], Numeral | nodes.Terms) or (
        use.ctx.term(use.below[0]).type.within not in PAIRS
    )


PATH_WORDS: dict[str, Word] = {
    "s": on_path(trajectories.state, free_index(States), free_index(States)),
    "a": on_path(trajectories.action, free_index(Actions), free_index(Actions)),
    "S": on_path(trajectories.state, None, lambda use: S),
    "G": on_path(trajectories.return_from, None, lambda use: None),
    "t": lambda use: trajectories.t,
}
