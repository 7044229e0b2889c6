"""E, Pr and Var: over a law that the subscript names, over a trajectory, or over the setting's samples."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from theorems.language import E, Equal, Indicator, Kind, Number, Pr, Sum, Term, Variable
from theorems.language.binders import ALWAYS
from theorems.trajectories import action, mentions_path, state
from theorems.vocabulary import episodic, mdp, probability
from theorems.vocabulary.common import Actions, States
from theorems.vocabulary.mdp import KERNEL
from theorems.vocabulary.norms import mean_under
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.lexicon.words import plain_name
from verify.reading.formulas.meaning import algebra, sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.entries import entry
from verify.reading.formulas.meaning.names import decorated
from verify.reading.formulas.meaning.values import PAIRS, Value
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Chain, Given, Letter, Node, letter_of, written

_Mean = Callable[[Term], Term]
_ON_PAIRS = {mdp.state_occupancy: mdp.occupancy, episodic.stage_state_occupancy: episodic.stage_occupancy}


@dataclass
class _Scripts:
    """What the scripts of an E say: draws such as s' ~ P, a policy, a start, a law, or a power."""

    draws: list[tuple[list[Node], Node | None]] = field(default_factory=list)
    policy: Term | None = None
    accent: str = ""
    start: list[Node] = field(default_factory=list)
    law: Node | None = None
    power: tuple[Node, ...] = ()


def average(ctx: Context, word: str, below: Node | None, above: Node | None, argument: Node) -> Value:
    scripts = _read_scripts(ctx, below, above)
    body, given = (
        (argument.left, nodes.items(argument.right)) if isinstance(argument, Given) else (argument, ())
    )
    if scripts.law is not None:
        result = _under_law(ctx, word, scripts, body, given)
    else:
        result = _drawn(ctx, word, scripts, body, given)
    return decorated(ctx, result, (), scripts.power)


def _read_scripts(ctx: Context, below: Node | None, above: Node | None) -> _Scripts:
    found = _Scripts()
    names: list[Node] = []
    if isinstance(below, Given):
        below = below.left
    for part in (*nodes.items(below), *nodes.items(above)):
        if isinstance(part, Chain) and part.signs == ("~",):
            drawn, law = [*names, *nodes.items(nodes.unwrapped(part.sides[0]))], part.sides[1]
            names = []
            is_path = written(drawn[0]) == r"\tau" or letter_of(nodes.scripts(drawn[0])[1]) in ("t", "h")
            if not (is_path and ctx.scope.lexicon.policy):
                found.draws.append((drawn, law))
                continue
            policies = [
                each
                for each in law.walk()
                if ctx.scope.names_policy(each) and isinstance(each, Letter | nodes.Scripted)
            ]
            part = next(iter(policies), law if letter_of(law) == "P" else Letter("P"))
            part = nodes.scripts(part)[0] if letter_of(nodes.scripts(part)[1]) in ("t", "h") else part
        if ctx.scope.names_policy(part):
            found.policy = ctx.term(part)
        elif isinstance(part, nodes.Numeral) and any(part is each for each in nodes.items(above)):
            found.power = (part,)
        elif (
            isinstance(part, Letter)
            and part.text in ("M", r"\mathcal{M}", "P", r"\tau")
            and ctx.scope.lexicon.policy
        ):
            found.accent = part.accent
            found.law = part if part.text == "P" and part is below and above is None else None
        elif isinstance(part, Chain):
            found.start.append(part)
        elif (letter_of(part) in ctx.scope.lexicon.bound and not ctx.scope.is_own(part)) or written(
            part
        ) in ctx.bound:
            names.append(part)
        elif found.law is None:
            found.law = part
        else:
            raise Unreadable("this subscript names two laws", part, r"write s \sim \mu for each draw")
    for name in names:
        is_start = (
            found.policy is not None
            and isinstance(name, Letter)
            and not name.primes
            and written(name) in "sa"
        )
        if is_start and (written(name) == "s" or found.start):
            found.start.append(name)
        else:
            found.draws.append(([name], None))
    return found


def _moments(word: str, mean: _Mean, parts: list[Term]) -> Term:
    if word in ("E", "Pr"):
        return mean(parts[0] if word == "E" else Indicator(parts[0]))
    centred = [x - mean(x) for x in parts]
    return mean(centred[0] ** 2 if word == "Var" else centred[0] * centred[1])


def _parts(ctx: Context, word: str, body: Node) -> list[Term]:
    inside = replace(ctx, in_average=True)
    if word == "Pr":
        return [inside.statement(body)]
    listed = nodes.items(body)
    if len(listed) != (2 if word == "Cov" else 1):
        raise Unreadable(f"{word} takes {'two quantities' if word == 'Cov' else 'one quantity'}", body)
    return [inside.quantity(each) for each in listed]


def _under_law(ctx: Context, word: str, scripts: _Scripts, body: Node, given: tuple[Node, ...]) -> Term:
    """E_d[f], where f is a table, or a formula in the indices that d is a law of."""
    assert scripts.law is not None
    law, parts = ctx.quantity(scripts.law), _parts(ctx, word, body)
    if any(map(mentions_path, parts)):
        return _on_paths(ctx, word, scripts, parts, given, None if law.type.axes == KERNEL.axes else law)
    if not law.type.axes or given:
        raise Unreadable(
            "this subscript is not a law to average over", scripts.law, r"write \mathbb E_{s \sim \mu}"
        )
    if not parts[0].type.axes:
        is_row = law.type.axes[-1:] == (States,) and letter_of(nodes.factors(scripts.law)[0]) in ("P", "p")
        names = (
            [Letter("s", primes=1)]
            if is_row
            else [Letter("a" if axis == Actions else "s") for axis in law.type.axes]
        )
        return _drawn(ctx, word, replace(scripts, draws=[(list(names), scripts.law)], law=None), body, given)
    if law.type.axes == KERNEL.axes and word in ("E", "Var"):
        return law @ parts[0] if word == "E" else law @ parts[0] ** 2 - (law @ parts[0]) ** 2
    if any(x.type.axes != law.type.axes for x in parts):
        raise Unreadable(f"the law is {law.type}, and what is averaged is {parts[0].type}", body)
    if word == "Cov":
        return mean_under(law, algebra.entrywise(Term.__mul__, *(x - mean_under(law, x) for x in parts)))
    return _moments(word, lambda x: mean_under(law, x), parts)


def _drawn(ctx: Context, word: str, scripts: _Scripts, body: Node, given: tuple[Node, ...]) -> Term:
    inner, weights = ctx, []
    for names, law in scripts.draws or _implied_draws(ctx, scripts, body, given):
        inner, weight = _draw(inner, names, law, scripts, body)
        weights.append(weight)
    parts = _parts(inner, word, body)
    conditions = [each for each in given if not (weights and isinstance(each, Letter))]
    starts = [
        (names[0], weight)
        for (names, _), weight in zip(scripts.draws, weights, strict=False)
        if written(names[0]) in ("s_0", "S_0")
    ]
    if any(map(mentions_path, parts)) or (
        conditions and any(mentions_path(_condition(inner, each)) for each in conditions)
    ):
        for _, (variables, _) in starts:
            inner.attempt.observed[state(Number(0))] = variables[0]
        if weights and word not in ("E", "Pr"):
            raise Unreadable("a variance over both a draw and a trajectory is not read", body)
        result = _on_paths(inner, word, scripts, parts, conditions, None)
        return _summed(weights, result)
    if weights:
        if conditions:
            event = algebra.conjunction([inner.statement(each) for each in conditions])
            return _moments(
                word,
                lambda x: _summed(weights, Indicator(event) * x) / _summed(weights, Indicator(event)),
                parts,
            )
        return _moments(word, lambda x: _summed(weights, x), parts)
    return _over_outcomes(ctx, word, parts, [_condition(ctx, each) for each in conditions], body)


def _summed(weights: list[tuple[tuple[Variable, ...], Term]], x: Term) -> Term:
    for variables, weight in reversed(weights):
        x = Sum(variables, weight * x)
    return x


def _implied_draws(
    ctx: Context, scripts: _Scripts, body: Node, given: tuple[Node, ...]
) -> list[tuple[list[Node], Node | None]]:
    """In E[V(s') | s, a] and E_π[Q(s, a)], the letters that are not given are drawn in the usual way."""
    known = [*given, *scripts.start]
    if not ctx.scope.lexicon.policy or not all(isinstance(each, Letter) for each in known):
        return []
    used = {each for each in body.walk() if isinstance(each, Letter)}
    if any(letter_of(each) in (r"\sum", r"\max", r"\min", r"\mathbb{E}") for each in used):
        return []
    a, s_next, a_next = Letter("a"), Letter("s", primes=1), Letter("a", primes=1)
    chooses = (scripts.policy is not None or bool(known)) and a not in known and bool(used & {a, s_next})
    drawn = [a] * chooses + [each for each in (s_next, a_next) if each in used and each not in known]
    is_random = ctx.scope.setting == "generative" and not known and scripts.policy is None
    return [] if is_random else [([each], None) for each in drawn if written(each) not in ctx.bound]


def _draw(
    ctx: Context, names: list[Node], law: Node | None, scripts: _Scripts, body: Node
) -> tuple[Context, tuple[tuple[Variable, ...], Term]]:
    """The context inside one draw, its variables and their weight."""
    if not all(map(letter_of, names)):
        raise Unreadable("only a name can be drawn", names[0])
    usual = [ctx.scope.lexicon.bound.get(letter_of(name).lower()) for name in names]
    if law is None:
        if usual[0] not in PAIRS or not ctx.scope.lexicon.policy or written(names[0]) == "s":
            raise Unreadable(
                f"this does not say how {written(names[0])} is drawn", names[0], r"write s \sim \mu"
            )
        table = (
            scripts.policy
            if usual[0] == Actions and scripts.policy is not None
            else ctx.quantity(Letter(r"\pi" if usual[0] == Actions else "P"))
        )
    else:
        table = ctx.quantity(law)
    if len(names) == 2 and table.label in _ON_PAIRS:
        table = _ON_PAIRS[table.label](*table.args)
    if table.type.rank > len(names):
        table = _row(ctx, table, names[0], law)
    axes = table.type.axes
    if len(axes) != len(names) or any(
        each not in (None, axis) for each, axis in zip(usual, axes, strict=True) if ctx.scope.lexicon.policy
    ):
        raise Unreadable(
            f"this is {table.type}, and not a law of {', '.join(map(written, names))}", law or names[0]
        )
    variables = []
    # The law may mention an outer variable of the same name, as in s ~ P(· | s, a).
    inner = replace(ctx, scope=ctx.scope.mentioning(table))
    for name, axis in zip(names, axes, strict=True):
        variables.append(inner.variable(plain_name(name), written(name), sets.element_of(axis)))
        inner = inner.binding(written(name), variables[-1])
        table = entry(table, variables[-1])
    return replace(
        inner, scope=replace(inner.scope, mentioned=ctx.scope.mentioned | {v.name for v in variables})
    ), (tuple(variables), table)


def _row(ctx: Context, table: Term, name: Node, law: Node | None) -> Term:
    """`a' ~ π` is at the state s', and `s' ~ P` at the pair s, a."""
    primes = getattr(nodes.scripts(name)[0], "primes", 0)
    if table.type.axes == PAIRS and letter_of(name) == "a" and ctx.scope.is_policy(table):
        if primes and "s'" not in ctx.bound:
            return entry(table, ctx.term(Letter("s", primes=ctx.doubt("state of a'") * primes)))
        return entry(table, ctx.term(Letter("s", primes=primes)))
    if table.type.axes in (KERNEL.axes, (States, States)) and letter_of(name) == "s" and primes:
        for letter in "sa"[: table.type.rank - 1]:
            table = entry(table, ctx.term(Letter(letter, primes=primes - 1)))
    return table


def _condition(ctx: Context, node: Node) -> Term:
    return replace(ctx, in_average=True).term(node)


def _on_paths(
    ctx: Context,
    word: str,
    scripts: _Scripts,
    parts: list[Term],
    given: "list[Node] | tuple[Node, ...]",
    start: Term | None,
) -> Term:
    run = ctx.scope.lexicon.process(
        scripts.accent, scripts.policy if scripts.policy is not None else ctx.term(Letter(r"\pi"))
    )
    run = run if start is None else replace(run, rho=start)
    first = Number(int(ctx.scope.setting == "episodic"))
    events, known = [], []
    for term in (_condition(ctx, each) for each in (*scripts.start, *given)):
        if term.type.kind is Kind.TRUTH:
            events.append(term)
        elif term.label in (state, action):
            known.append(term)
        elif term.type.within in PAIRS:
            events.append(Equal((state if term.type.within == States else action)(first), term))
        elif ctx.scope.is_policy(term):
            run = replace(run, pi=term)
        else:
            raise Unreadable(f"a trajectory cannot be given {term.type}", hint="write S_t = s")
    if not events:
        # In V(s_0) = E[...], the state on the left is where the trajectory starts.
        for each, value in ctx.attempt.observed.items():
            if each != value and (each in known or not known):
                events.append(Equal(each, value))
            elif not given:
                known.append(each)
        known = [each for each in known if not any(each == event.args[0] for event in events)]
    if word == "Cov" or (known and (events or word == "Var")):
        raise Unreadable(
            "this conditional average over trajectories is not read",
            hint="give each state a value, as in S_t = s",
        )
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
        raise Unreadable(
            "nothing in this average is random",
            body,
            r"say what is drawn, as in \mathbb E_{s' \sim P(\cdot \mid s, a)}",
        )
    if not given:
        plain = {"E": E, "Pr": Pr, "Var": probability.variance, "Cov": probability.covariance}
        return plain[word](*parts)  # type: ignore[operator, no-any-return]
    if all(each.type.kind is Kind.TRUTH for each in given):
        event = algebra.conjunction(given)
        if word == "Pr":
            return probability.chance_given(parts[0], event)
        return _moments(word, lambda x: probability.mean_given(x, event), parts)
    if len(given) > 1 or not given[0].type.random:
        raise Unreadable(
            "an average can be given an event or one random index, but not this", body, "write A_t = a"
        )
    return _moments(word, lambda x: probability.mean_given_index(x, given[0]), parts)
