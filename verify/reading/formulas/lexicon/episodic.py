"""The words of the finite-horizon MDP. The stage is the first subscript."""

from collections.abc import Callable

from theorems import trajectories
from theorems.language import Number, Term
from theorems.settings import EPISODIC
from theorems.trajectories import Process
from theorems.vocabulary import episodic, mdp
from theorems.vocabulary.common import A, Actions, H, S, Stages, States
from theorems.vocabulary.model import Model
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.lexicon import mdp as discounted
from verify.reading.formulas.lexicon.paths import PATH_WORDS, on_path
from verify.reading.formulas.lexicon.words import COMMON, Lexicon, Use, Word, called, free_index
from verify.reading.formulas.meaning.entries import arguments, picked
from verify.reading.formulas.meaning.values import Awaiting, Operator, Value
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Node, letter_of, written

_MODELS = dict(zip(("", "tilde", "hat"), zip(episodic.KERNELS, episodic.REWARDS, strict=True), strict=True))


def _model(use: Use) -> tuple[Term, Term]:
    return _MODELS.get(discounted.model_accent(use), _MODELS[""])


def _stage(use: Use) -> Term:
    stage = use.take_count()
    if stage is None:
        name = written(use.letter)
        raise Unreadable(f"{name} needs a stage in the setting 'episodic'", hint=f"write {name}_h")
    return stage


def _is_stage(use: Use, node: Node) -> bool:
    if isinstance(node, nodes.Numeral):
        # In V^{π_1} the 1 names a policy, and in π_1(a | s) a stage.
        return bool(use.ctx.fallback("numbered policy")) is False
    return (
        isinstance(node, nodes.Terms) or letter_of(node) in ("h", "H", "t") or written(node) in use.ctx.bound
    )


def _policy(use: Use) -> Term:
    stages = [node for node in use.below if _is_stage(use, node)][:1]
    use.below = [node for node in use.below if not any(node is each for each in stages)]
    if use.take_star():
        policy: Term = episodic.optimal_stage_policy(*_model(use))
    else:
        use.below += [nodes.unwrapped(use.above.pop())] if use.above else []
        policy = discounted.further_policy(use, episodic.POLICIES)
    use.below += stages
    return policy


def _whole_policy(use: Use, P: Term, r: Term) -> Term | None:
    policy = episodic.optimal_stage_policy(P, r) if use.take_star() else use.take_policy()
    if policy is not None and policy.type.rank != 3:
        raise Unreadable("this needs the policy of every stage, and not that of one", hint=r"write V_h^\pi")
    return policy


def _valued(
    optimal: Callable[..., Term] | None, of_policy: Callable[..., Term], otherwise: Word = lambda _: None
) -> Word:
    def word(use: Use) -> Value | None:
        P, r = _model(use)
        is_optimal = optimal is not None and use.take_star()
        policy = None if is_optimal else _whole_policy(use, P, r)
        if policy is None and not is_optimal:
            if not (use.letter.text == "V" and use.ctx.scope.one_policy):
                return otherwise(use)
            policy = episodic.pi
        # With no stage, V is the value from the start.
        stage = Number(1) if not use.below and use.letter.text in "Vv" else _stage(use)
        return optimal(P, r, stage) if optimal and is_optimal else of_policy(P, r, policy, stage)

    return word


def _at_stage(policy: Term, stage: Term) -> Term:
    return policy[stage] if policy.type.rank == 3 else policy


def _kernel(use: Use) -> Value:
    (P, _), policy = _model(use), use.take_policy()
    if not use.below and policy is None:
        return P
    stage = _stage(use)
    policy = episodic.pi if policy is None and discounted.is_one_policy(use) else policy
    return P[stage] if policy is None else mdp.policy_transitions(P[stage], _at_stage(policy, stage))


def _reward(use: Use) -> Value | None:
    if use.take_label(r"\max"):
        return None
    (_, r), policy = _model(use), use.take_policy()
    if not use.below and policy is None:
        return r if use.letter.text == "r" else None
    is_shifted = bool(use.below) and isinstance(use.below[0], nodes.Terms)
    stage = _stage(use)
    if policy is None and use.ctx.scope.one_policy and discounted.is_one_policy(use):
        policy = episodic.pi
    if policy is not None:
        return mdp.policy_rewards(r[stage], _at_stage(policy, stage))
    if not use.ctx.in_average and use.letter.text == "r":
        return r[stage]

    def paid() -> Term:
        if use.letter.text == "R":
            # Stage h pays R_{h+1}, which most books write as R_h.
            return trajectories.reward(stage if is_shifted != bool(use.ctx.doubt("R_h")) else stage + 1)
        return r[stage, trajectories.state(stage), trajectories.action(stage)]

    def call(bracket: nodes.Bracket) -> Term | None:
        given = arguments(bracket.body)
        return picked(use.ctx, r[stage], given) if len(given) == 2 else None

    return Awaiting(call, paid)


def _bellman(use: Use) -> Value | None:
    if not use.below:
        return COMMON["T"](use) if use.letter.text == "T" else None
    (P, r), _, policy = _model(use), use.take_star(), use.take_policy()
    stage = _stage(use)
    model = Model(P[stage], r[stage], Number(1))

    def apply(x: Term) -> Term:
        if policy is None:
            return model.T_star(x)
        # On a Q, the action that follows is the next stage's.
        return model.T(_at_stage(policy, stage if x.type.rank == 1 else stage + 1), x)

    return Operator(apply, discounted.operator_name(use, policy))


def _occupancy(use: Use) -> Value | None:
    P, r = _model(use)
    if (policy := _whole_policy(use, P, r)) is None:
        return None
    given = (P, policy, mdp.rho, _stage(use))
    return discounted.occupancy(use, episodic.stage_state_occupancy(*given), episodic.stage_occupancy(*given))


def _objective(use: Use) -> Value:
    P, r = _model(use)
    if (policy := _whole_policy(use, P, r)) is not None:
        return episodic.episode_return(P, r, policy, mdp.rho)
    return called(
        lambda bracket: episodic.episode_return(P, r, discounted.policy_in(use, bracket), mdp.rho), use
    )


EPISODIC_WORDS = Lexicon(
    EPISODIC,
    {
        **COMMON,
        **PATH_WORDS,
        "h": free_index(Stages),
        r"\pi": _policy,
        **dict.fromkeys("Vv", _valued(episodic.optimal_stage_value, episodic.stage_value)),
        **dict.fromkeys("Qq", _valued(episodic.optimal_stage_q, episodic.stage_q)),
        "A": _valued(None, episodic.stage_advantage, on_path(trajectories.action, None, lambda _: A)),
        **dict.fromkeys(("P", "p", r"\mathcal{P}"), _kernel),
        **dict.fromkeys("rR", _reward),
        **dict.fromkeys(("T", r"\mathcal{T}", r"\mathcal{B}"), _bellman),
        "d": _occupancy,
        "J": _objective,
        **dict.fromkeys((r"\rho", r"\mu"), discounted.MDP_WORDS.words[r"\rho"]),
    },
    {"s": States, "a": Actions, "h": Stages},
    sets=(Stages,),
    given=(S, A, H, mdp.rho, *episodic.KERNELS, *episodic.REWARDS),
    starred=discounted.MDP_WORDS.starred,
    policy=episodic.PER_STAGE_AND_PAIR,
    ranged={episodic.r: episodic.r},
    process=lambda accent, policy: Process(*_MODELS.get(accent, _MODELS[""]), policy),
)
