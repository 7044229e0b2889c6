"""The words of `algebra`, `samples` and `bandit`."""

from collections.abc import Callable

from theorems.language import Max, Min, Term
from theorems.settings import ALGEBRA, BANDIT, SAMPLES
from theorems.vocabulary import bandits, samples
from theorems.vocabulary.common import Actions, Arms, K, Rounds, Samples, States, T, n
from theorems.vocabulary.elementary import first_maximiser
from verify.reading.formulas.lexicon.words import COMMON, Lexicon, Use, Word, free_index
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.entries import index_term
from verify.reading.formulas.meaning.values import Awaiting, Value
from verify.reading.formulas.syntax.nodes import Bracket, Node, Numeral, items, letter_of, written

ALGEBRA_WORDS = Lexicon(ALGEBRA, COMMON, {"s": States, "a": Actions})


def _sample_mean(use: Use) -> Term:
    count = use.take_count()
    return samples.mu_hat if count is None or count == n else samples.prefix_mean(samples.X, count)


def _sigma(use: Use) -> Term:
    squared = use.take(lambda node: node in use.above and isinstance(node, Numeral) and node.value == 2)
    return samples.sigma if squared is None else samples.sigma2


def _sample(use: Use) -> Term:
    if use.take_accent("bar"):
        return _sample_mean(use)
    # With no index, X is any one sample.
    return samples.X if use.below else samples.X[1]


SAMPLES_WORDS = Lexicon(
    SAMPLES,
    {
        **COMMON,
        "X": _sample,
        r"\mu": lambda use: _sample_mean(use) if use.take_accent("hat", "bar") else samples.mu,
        r"\sigma": _sigma,
        **dict.fromkeys("ijm", free_index(Samples)),
    },
    {"s": States, "a": Actions, "i": Samples, "j": Samples, "m": Samples},
    sets=(Samples,),
    given=(n, samples.mu, samples.sigma2, samples.X),
    ranged={samples.X: samples.X},
)


def _arm_likeness(node: Node, term: Term) -> int:
    if term.type.within == Arms:
        return 2
    return 0 if isinstance(node, Numeral) else 1 if letter_of(node) in ("a", "i", "j", "k") else -1


def _after_a_round(table_after: Callable[[Term], Term], use: Use) -> Value:
    """N_t(a), N_a(t), N_{a,t} or N_{t,a}. With no round, it is round t if the relation has one, or else T."""
    ctx, below = use.ctx, use.below
    use.below = []

    def picked(given: list[Node]) -> Term:
        terms = [index_term(ctx, node, Arms) for node in given]
        ranked = sorted(range(len(given)), key=lambda at: _arm_likeness(given[at], terms[at]))
        has_arm = len(given) > 1 or (given and _arm_likeness(given[0], terms[0]) >= 0)
        arms = [terms[ranked.pop()]] if has_arm else []
        now = bandits.t if "t" in ctx.attempt.letters - ctx.attempt.summed else T
        return table_after(algebra.whole(terms[ranked[0]]) if ranked else now)[
            (*arms, *(terms[at] for at in ranked[1:]))
        ]

    def call(bracket: Bracket) -> Term | None:
        given = [*below, *items(bracket.body)]
        is_index = all(n.type.accepts(index_term(ctx, node, Arms).type) for node in items(bracket.body))
        return picked(given) if bracket.opener == "(" and len(given) <= 2 and is_index else None

    return Awaiting(call, lambda: picked(below))


def _mean(use: Use) -> Value:
    if use.take_accent("hat", "bar"):
        return _after_a_round(lambda t: bandits.means_after(bandits.chosen, bandits.received, t), use)
    return bandits.best_mean(bandits.means) if use.take_star() else bandits.means


def _gaps(use: Use) -> Term:
    gap = bandits.Delta[bandits.arm]
    if use.take_label(r"\max"):
        return Max(bandits.arm, gap)
    return Min(bandits.arm, gap, where=gap > 0) if use.take_label(r"\min") else bandits.Delta


def _arm(use: Use) -> Value | None:
    if use.take_star():
        return first_maximiser(bandits.means)
    if use.below and not isinstance(use.below[0], Numeral):
        return bandits.chosen
    return free_index(Arms)(use)


def _regret_after(rounds: Term) -> Term:
    return bandits.regret_after(bandits.means, bandits.received, algebra.whole(rounds))


def _regret(use: Use) -> Value:
    if (rounds := use.take_count()) is not None:
        return _regret_after(rounds)
    return Awaiting(lambda bracket: _regret_after(use.ctx.quantity(bracket.body)), lambda: bandits.regret)


def _by_round(table: Term, otherwise: Word) -> Word:
    return lambda use: table if use.below else otherwise(use)


def _pulls(use: Use) -> Value:
    return _after_a_round(lambda t: bandits.pulls_after(bandits.chosen, t), use)


def _reward(use: Use) -> Value:
    """R_t is a reward, but R_T and R(T) are how many books write the regret."""
    if use.below:
        return _regret(use) if written(use.below[0]) == "T" and not use.ctx.doubt("R_T") else bandits.received
    any_round = (lambda: bandits.received[bandits.t]) if use.ctx.in_average else use.missing
    return Awaiting(lambda bracket: _regret_after(use.ctx.quantity(bracket.body)), any_round)


BANDIT_WORDS = Lexicon(
    BANDIT,
    {
        **COMMON,
        r"\mu": _mean,
        r"\Delta": _gaps,
        "N": _pulls,
        "n": lambda use: _pulls(use) if use.below else n,
        "A": _by_round(bandits.chosen, lambda use: bandits.chosen[bandits.t] if use.ctx.in_average else K),
        "I": lambda use: bandits.chosen if use.below and written(use.below[0]) == "t" else COMMON["I"](use),
        "R": _reward,
        **dict.fromkeys("rX", _by_round(bandits.received, lambda use: None)),
        r"\mathrm{Regret}": _regret,
        "t": free_index(Rounds),
        **dict.fromkeys("aijk", _arm),
    },
    {"a": Arms, "i": Arms, "j": Arms, "k": Arms, "t": Rounds},
    sets=(Arms, Rounds),
    given=(K, T, bandits.means, bandits.chosen, bandits.received, bandits.offered),
    starred=(r"\mu",),
    ranged={bandits.received: bandits.offered},
)
