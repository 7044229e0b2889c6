"""E, Pr and Var: over a law that the scripts name, over a trajectory, or over the setting's samples."""

from collections.abc import Callable
from dataclasses import replace

from theorems.language import E, Equal, Indicator, Kind, Number, Pr, Term
from theorems.language.binders import ALWAYS
from theorems.trajectories import action, mentions_path, state
from theorems.vocabulary import probability
from theorems.vocabulary.common import Actions, States
from theorems.vocabulary.mdp import KERNEL
from theorems.vocabulary.norms import mean_under
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.draws import (
    Draw,
    Source,
    drawn,
    implied_draws,
    may_be_undefined,
    source_of,
    summed,
    time_of,
)
from verify.reading.formulas.meaning.entries import picked
from verify.reading.formulas.meaning.respelling import as_a_step
from verify.reading.formulas.meaning.values import PAIRS, entry, fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Chain, Given, Letter, Node, letter_of


def average(ctx: Context, word: str, head: Node, argument: Node) -> Term:
    """`word` is E, Pr, Var or Cov, and `head` is that word as it was written, with its scripts."""
    letter, below, above = nodes.scripts(head)
    body, given = (
        (argument.left, nodes.items(argument.right)) if isinstance(argument, Given) else (argument, ())
    )
    first, *rest = nodes.items(body)
    if word == "E" and rest and isinstance(rest[0], Chain):
        if not ctx.scope.lexicon.policy:
            return probability.mean_on(
                _parts(ctx, word, first)[0], _parts(ctx, "Pr", nodes.Listed(tuple(rest)))[0]
            )
        body, given = first, (*rest, *given)
    scripts = [*nodes.items(below.left if isinstance(below, Given) else below), *nodes.items(above)]
    source = source_of(ctx, scripts, given, body)
    source.accent = source.accent or getattr(letter, "accent", "")
    return (
        _over_draws(ctx, word, source, body)
        if source.law is None
        else _under_law(ctx, word, source, source.law, body)
    )


def _moments(word: str, mean: Callable[[Term], Term], parts: list[Term]) -> Term:
    if word in ("E", "Pr"):
        return mean(parts[0] if word == "E" else Indicator(parts[0]))
    centred = [x - mean(x) for x in parts]
    return mean(centred[0] ** 2 if word == "Var" else algebra.entrywise(Term.__mul__, *centred))


def _parts(ctx: Context, word: str, body: Node) -> list[Term]:
    inside = replace(ctx, in_average=True)
    if word == "Pr":
        return [inside.statement(body)]
    listed = nodes.items(body)
    if len(listed) != (2 if word == "Cov" else 1):
        raise Unreadable(f"{word} takes {'two quantities' if word == 'Cov' else 'one quantity'}", body)
    return [inside.quantity(each) for each in listed]


def _given(ctx: Context, source: Source) -> list[Term]:
    inside = replace(ctx, in_average=True)
    steps = (
        replace(each, sides=(as_a_step(inside, each.sides[0]), *each.sides[1:]))
        if isinstance(each, Chain)
        else each
        for each in source.given
    )
    return [inside.term(each) for each in steps]


def _under_law(ctx: Context, word: str, source: Source, name: Node, body: Node) -> Term:
    """E_d[f], where f is a table, or a formula in the indices that d is a law of."""
    law, parts = ctx.quantity(name), _parts(ctx, word, body)
    if any(map(mentions_path, parts)):
        return _over_paths(ctx, word, source, parts, _given(ctx, source), None if law.type.rank > 2 else law)
    if not law.type.axes or source.given:
        raise Unreadable("this subscript is not a law to average over", name, r"write \mathbb E_{s \sim \mu}")
    if not parts[0].type.axes:
        names: list[Node] = [Letter("a" if axis == Actions else "s") for axis in law.type.axes]
        if letter_of(nodes.factors(name)[0]) in ("P", "p") and law.type.axes[-1] == States:
            names = [Letter("s", primes=1)]
        elif (
            len(names) == 1
            and any(each.type.within == Actions for each in parts[0].variables)
            and letter_of(name) == "d"
        ):
            names = [Letter("s"), Letter("a")]
        return _over_draws(ctx, word, replace(source, draws=[(names, name)]), body)
    if law.type.axes == KERNEL.axes and word in ("E", "Var"):
        return law @ parts[0] if word == "E" else law @ parts[0] ** 2 - (law @ parts[0]) ** 2
    if any(x.type.axes != law.type.axes for x in parts):
        raise Unreadable(f"the law is {law.type}, and what is averaged is {parts[0].type}", body)
    at = fresh_indices(law.type.axes, law, *parts)
    entries = [entry(x, *at) for x in parts]
    if any(may_be_undefined(x, at) for x in entries):
        return _moments(word, lambda x: summed([Draw(at, entry(law, *at))], x), entries)
    return _moments(word, lambda x: mean_under(law, x), parts)


def _over_draws(ctx: Context, word: str, source: Source, body: Node) -> Term:
    inner, draws = ctx, []
    for names, law in source.draws:
        inner, draw = drawn(inner, names, law, source.policy)
        draws.append(draw)
    parts, given = _parts(inner, word, body), _given(inner, source)
    is_one_step = any(time_of(names[0]) is not None for names, _ in source.draws)
    if not is_one_step and any(map(mentions_path, (*parts, *given))):
        if draws and word not in ("E", "Pr"):
            raise Unreadable("a variance over both a draw and a trajectory is not read", body)
        # A state that is drawn is where the trajectory starts, unless a condition places it.
        placed = {variable for each in given for variable in each.variables}
        starts = [variable for draw in draws for variable in draw.variables if variable not in placed]
        return summed(draws, _over_paths(inner, word, source, parts, [*starts, *given], None))
    draws = draws or implied_draws(ctx, source, parts[0])
    if not draws:
        return _over_outcomes(ctx, word, parts, given, body)
    parts = [_as_a_number(inner, part, draws) for part in parts]
    events = [each for each in given if each.type.kind is Kind.TRUTH]
    if not events:
        return _moments(word, lambda x: summed(draws, x), parts)
    event = Indicator(algebra.conjunction(events))
    return _moments(word, lambda x: summed(draws, event * x) / summed(draws, event), parts)


def _as_a_number(ctx: Context, x: Term, draws: list[Draw]) -> Term:
    """In E_{s ~ μ}[V] and E[r + γ V(s') | s, a], a table stands for its entry."""
    variables = [variable for draw in draws for variable in draw.variables]
    if not set(variables) & set(x.variables) and x.type.axes == tuple(each.type.within for each in variables):
        return x[tuple(variables)]
    return picked(ctx, x, (Letter("s"), Letter("a"))) if x.type.axes == PAIRS else x


def _over_paths(
    ctx: Context, word: str, source: Source, parts: list[Term], given: list[Term], start: Term | None
) -> Term:
    run = ctx.scope.lexicon.process(
        source.accent, ctx.term(Letter(r"\pi")) if source.policy is None else source.policy
    )
    run = run if start is None else replace(run, rho=start)
    first = Number(int(ctx.scope.setting == "episodic"))
    events, known = [], []
    for term in given:
        if term.type.kind is Kind.TRUTH:
            events.append(term)
        elif term.label in (state, action):
            known.append(term)
        elif term.type.within in PAIRS:
            events.append(Equal((state if term.type.within == States else action)(first), term))
        else:
            raise Unreadable(f"a trajectory cannot be given {term.type}", hint="write S_t = s")
    if not events:
        # In V(s_0) = E[...], the state on the left is where the trajectory starts.
        outside = {each: value for each, value in ctx.attempt.observed.items() if each in known or not given}
        events = [Equal(each, value) for each, value in outside.items() if each != value]
        known = [each for each in dict.fromkeys([*known, *outside]) if outside.get(each, each) == each]
    if word == "Cov" or (known and (events or word == "Var")):
        cause = "this conditional average over trajectories is not read"
        raise Unreadable(cause, hint="give each state a value, as in S_t = s")
    if known:
        return run.given(Indicator(parts[0]) if word == "Pr" else parts[0], *known)
    method = {"E": run.E, "Pr": run.Pr, "Var": run.Var}[word]
    return method(parts[0], algebra.conjunction(events) if events else ALWAYS)


def _over_outcomes(ctx: Context, word: str, parts: list[Term], given: list[Term], body: Node) -> Term:
    is_random = any(each.type.random for each in (*parts, *given))
    if (
        not is_random
        and ctx.scope.setting in ("algebra", "mdp", "episodic")
        and any(x.variables for x in parts)
    ):
        hint = r"say what is drawn, as in \mathbb E_{s' \sim P(\cdot \mid s, a)}"
        raise Unreadable("nothing in this average is random", body, hint)
    if not given:
        if word in ("E", "Pr"):
            return (E if word == "E" else Pr)(parts[0])
        return (probability.variance if word == "Var" else probability.covariance)(*parts)
    if all(each.type.kind is Kind.TRUTH for each in given):
        event = algebra.conjunction(given)
        if word == "Pr":
            return probability.chance_given(parts[0], event)
        return _moments(word, lambda x: probability.mean_given(x, event), parts)
    if len(given) > 1 or not given[0].type.random:
        raise Unreadable("an average can be given an event or one random index only", body, "write A_t = a")
    return _moments(word, lambda x: probability.mean_given_index(x, given[0]), parts)
