"""The words of the discounted MDP, which `generative` and `episodic` build on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from theorems import trajectories
from theorems.language import Term, Variable, latex
from theorems.settings import GENERATIVE, MDP
from theorems.trajectories import Process
from theorems.vocabulary import mdp, rewards, samples
from theorems.vocabulary.common import A, Actions, S, States, T, gamma, n
from theorems.vocabulary.model import M, M_hat, M_tilde, Model
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.lexicon.paths import PATH_WORDS, is_time, on_path, path_reward
from verify.reading.formulas.lexicon.words import (
    COMMON,
    Lexicon,
    Use,
    Word,
    called,
    point_mass,
)
from verify.reading.formulas.meaning.entries import arguments, is_argument, picked
from verify.reading.formulas.meaning.values import PAIRS, Awaiting, Operator, Value
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import (
    Bracket,
    Letter,
    Node,
    letter_of,
    plain_name,
    written,
)

_MODELS = ("M", r"\mathcal{M}", "P")


def model_accent(use: Use) -> str:
    r"""The accent that picks the model: on the letter, or on a subscript as in V_{\hat M}."""
    named = use.take(lambda node: isinstance(node, Letter) and node.text in _MODELS and not node.primes)
    return use.take_accent("hat", "tilde") or getattr(named, "accent", "")


def further_policy(use: Use, known: tuple[Variable, ...]) -> Variable:
    name = use.as_label()
    spelled = plain_name(name).replace("'", "_prime")
    return next(
        (each for each in known if each.name == spelled), Variable(spelled, known[0].type, written(name))
    )


def is_one_policy(use: Use) -> bool:
    """Whether V, r and P, with no policy named, are those of one fixed policy."""
    ctx = use.ctx
    if "*" in ctx.attempt.letters:
        return False
    return ctx.scope.one_policy != bool(ctx.fallback("one policy"))


def occupancy(use: Use, of_states: Term, of_pairs: Term) -> Value:
    def call(bracket: Bracket) -> Term | None:
        given = arguments(bracket.body)
        if len(given) == 2:
            return picked(use.ctx, of_pairs, given)
        return picked(use.ctx, of_states, given) if is_argument(use.ctx, of_states, bracket) else None

    def bare() -> Term:
        if len(use.below) == 2:
            return of_pairs
        return of_pairs if use.ctx.doubt("occupancy") else of_states

    return Awaiting(call, bare)


@dataclass(frozen=True)
class _Words:
    models: Mapping[str, Model]

    def model(self, use: Use) -> Model:
        accent = model_accent(use)
        if accent not in self.models:
            raise Unreadable(
                f"this setting has no model with a {accent}", hint="use a hat for the estimated model"
            )
        return self.models[accent]

    def default_policy(self, use: Use) -> Term:
        return use.ctx.term(Letter(r"\pi"))

    def policy(self, use: Use) -> Term | None:
        if use.take_star():
            return self.model(use).pi_star
        if written(use.letter) == r"\hat{\pi}" and not use.below:
            # Where the model is sampled, π̂ can only be the policy that is best in it.
            is_open = mdp.pi_hat not in use.ctx.scope.settled
            if self.models["hat"] is samples.M_hat or (is_open and use.ctx.doubt("estimated policy")):
                return self.model(use).pi_star
        if use.above and not use.below and letter_of(use.above[0]) not in (r"\top", "T", "a"):
            use.below = [nodes.unwrapped(use.above.pop())]
        if len(use.below) == 1 and letter_of(nodes.factors(use.below[0])[0]) in ("s", "a"):
            return further_policy(Use(use.ctx, use.letter, [], [], "", 0), mdp.POLICIES)
        return further_policy(use, mdp.POLICIES)

    def valued(self, optimal: Callable[[Model], Term], of_policy: Callable[[Model, Term], Term]) -> Word:
        def word(use: Use) -> Term | None:
            model = self.model(use)
            if use.take_star():
                return optimal(model)
            if (policy := use.take_policy()) is not None:
                return of_policy(model, policy)
            is_bare = use.letter.text == "V" and r"\pi" not in use.ctx.attempt.letters and not use.primes
            if is_bare and use.ctx.scope.one_policy and all(letter_of(each) == "s" for each in use.below):
                return of_policy(model, self.default_policy(use))
            return None

        return word

    def advantage(self, use: Use) -> Value | None:
        value = self.valued(lambda model: model.A(model.pi_star), Model.A)(use)
        return on_path(trajectories.action, None, lambda _: A)(use) if value is None else value

    def kernel(self, use: Use) -> Value:
        model = self.model(use)
        policy = model.pi_star if use.take_star() else use.take_policy()

        def table() -> Term:
            if policy is None and not (use.letter.text == "P" and is_one_policy(use)):
                return model.P
            return model.P_(self.default_policy(use) if policy is None else policy)

        def call(bracket: Bracket) -> Value | None:
            given = arguments(bracket.body)
            if len(given) == 4 and policy is None and model is M:
                return picked(use.ctx, rewards.joint_law(model.P, rewards.reward_chances), given)
            return picked(use.ctx, model.P, given) if is_bare and len(given) > 1 else None

        # A p alone is more often the student's own law or number.
        is_bare = use.letter.text == "p" and policy is None and not use.below
        return table() if use.above else Awaiting(call, use.missing if is_bare else table)

    def reward(self, use: Use) -> Value | None:
        if use.take_label(r"\max"):
            return mdp.R_max
        model = self.model(use)
        policy = model.pi_star if use.take_star() else use.take_policy()
        if policy is not None:
            return model.r_(policy)
        if is_time(use) and use.letter.text in "rR":
            return path_reward(use, model.r)

        def call(bracket: Bracket) -> Term | None:
            given = arguments(bracket.body)
            if len(given) == 3 and model is M:
                return picked(
                    use.ctx, rewards.transition_reward(rewards.reward_chances, rewards.reward_values), given
                )
            return picked(use.ctx, model.r, given) if len(given) == 2 else None

        def bare() -> Value:
            if use.letter.text != "r" and not use.below:
                is_one_step = use.ctx.in_average and "t" not in use.ctx.attempt.letters
                return trajectories.reward(1) if is_one_step and use.letter.text == "R" else use.missing()
            return model.r_(self.default_policy(use)) if is_one_policy(use) else model.r

        return Awaiting(call, bare)

    def bellman(self, use: Use) -> Value:
        is_horizon = use.letter == Letter("T")
        model, is_optimal, policy = self.model(use), use.take_star(), use.take_policy()
        is_horizon &= not is_optimal and policy is None

        def apply(x: Term) -> Term:
            if x.type.axes not in ((States,), PAIRS):
                raise Unreadable(f"a Bellman operator acts on a V or a Q, and this is {x.type}")
            return model.T_star(x) if policy is None else model.T(policy, x)

        return Operator(apply, operator_name(use, policy), T if is_horizon else None)

    def occupancy(self, use: Use) -> Value | None:
        model = self.model(use)
        policy = model.pi_star if use.take_star() else use.take_policy()
        if policy is None:
            return mdp.rho if use.take_label("0") else None
        start = use.take(
            lambda node: (node in use.below and letter_of(node) not in ("s", "a")) or written(node) == "s_0"
        )
        if start is not None:
            model = Model(model.P, model.r, rho=start_law(use, start))
        return occupancy(use, model.d_states(policy), model.d(policy))

    def objective(self, use: Use) -> Value | None:
        model = self.model(use)
        if (
            start := use.take(lambda node: node in use.below and not use.ctx.scope.names_policy(node))
        ) is not None:
            model = replace(model, rho=start_law(use, start))
        if (policy := model.pi_star if use.take_star() else use.take_policy()) is not None:
            return model.J(policy)
        return called(lambda bracket: model.J(policy_in(use, bracket)), use)

    def start(self, use: Use) -> Value | None:
        if use.take_label("0") or (use.letter.text == r"\rho" and not use.above and not use.accent):
            return mdp.rho
        return None

    def greedy(self, use: Use) -> Value:
        return called(lambda bracket: self.model(use).greedy(use.ctx.quantity(bracket.body)), use)

    def process(self, accent: str, policy: Term) -> Process:
        model = self.models.get(accent, M)
        return Process(model.P, model.r, policy)

    @property
    def table(self) -> dict[str, Word]:
        return {
            **COMMON,
            **PATH_WORDS,
            r"\pi": self.policy,
            **dict.fromkeys("Vv", self.valued(lambda model: model.V_star, Model.V)),
            **dict.fromkeys("Qq", self.valued(lambda model: model.Q_star, Model.Q)),
            "A": self.advantage,
            **dict.fromkeys(("P", "p", r"\mathcal{P}", r"\Pr"), self.kernel),
            **dict.fromkeys(("r", "R", r"\mathcal{R}"), self.reward),
            **dict.fromkeys(("T", r"\mathcal{T}", r"\mathcal{B}"), self.bellman),
            "d": self.occupancy,
            "J": self.objective,
            **dict.fromkeys((r"\rho", r"\mu"), self.start),
            r"\mathrm{greedy}": self.greedy,
        }


def operator_name(use: Use, policy: Term | None) -> str:
    letter = written(Letter(r"\mathcal{T}", use.letter.accent))
    return f"{letter}^{{{'*' if policy is None else latex(policy)}}}"


def policy_in(use: Use, bracket: Bracket) -> Term:
    policy = use.ctx.term(bracket.body)
    if policy.type.axes[-2:] != PAIRS:
        raise Unreadable(f"J takes a policy, and this is {policy.type}", bracket)
    return policy


def start_law(use: Use, node: Node) -> Term:
    """A law of the first state, or that state itself."""
    start = use.ctx.term(node)
    if start.type.within == States:
        return point_mass(start)
    if start.type.axes != (States,):
        raise Unreadable(f"this is {start.type}, where a start is needed", node)
    return start


def _count(use: Use) -> Value:
    def call(bracket: Bracket) -> Term | None:
        given = arguments(bracket.body)
        if len(given) != 3:
            return None
        return picked(use.ctx, samples.N, given[:2]) * picked(use.ctx, samples.P_hat, given)

    return Awaiting(call, lambda: samples.N)


_SHARED = (S, A, gamma, mdp.rho, mdp.R_max)
_EXACT, _SAMPLED = _Words({"": M, "tilde": M_tilde, "hat": M_hat}), _Words({"": M, "hat": samples.M_hat})
MDP_WORDS = Lexicon(
    MDP,
    _EXACT.table,
    {"s": States, "a": Actions, "r": rewards.Rewards},
    given=(*_SHARED, *mdp.KERNELS, *mdp.REWARDS),
    starred=("V", "v", "Q", "q", "T", r"\mathcal{T}", r"\pi"),
    policy=mdp.PER_PAIR,
    process=_EXACT.process,
)
GENERATIVE_WORDS = replace(
    MDP_WORDS,
    setting=GENERATIVE,
    words={**_SAMPLED.table, "N": _count},
    given=(*_SHARED, n, mdp.P, mdp.r, samples.N),
    ranged={mdp.r: samples.reward},
    process=_SAMPLED.process,
)
