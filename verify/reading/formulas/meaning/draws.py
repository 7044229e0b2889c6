"""What the scripts of an E say is random: s' ~ P(· | s, a), a policy, a start, a law."""

from dataclasses import dataclass, field, replace

from theorems.language import Equal, Sum, Term, Variable
from theorems.language.binders import ALWAYS
from theorems.language.operators import Op
from theorems.vocabulary import episodic, mdp
from theorems.vocabulary.common import Actions, States
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import sets
from verify.reading.formulas.meaning.context import Context
from verify.reading.formulas.meaning.values import PAIRS, entry
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import Chain, Letter, Node, letter_of, plain_name, written

_ON_PAIRS = {mdp.state_occupancy: mdp.occupancy, episodic.stage_state_occupancy: episodic.stage_occupancy}
_MODELS = ("M", r"\mathcal{M}", "P", "p", r"\tau")
_SAY_THE_LAW = r"write s \sim \mu"


@dataclass
class Source:
    """
    Attributes:
        draws: Names with the law that they are drawn from. With no law, it is the usual one.
        law: A law with no name drawn from it, as in E_d[r].
        given: Conditions, and the states or actions that are known.
        accent: That of the model in which a trajectory runs.
    """

    draws: list[tuple[list[Node], Node | None]] = field(default_factory=list)
    law: Node | None = None
    policy: Term | None = None
    given: list[Node] = field(default_factory=list)
    accent: str = ""


@dataclass(frozen=True)
class Draw:
    variables: tuple[Variable, ...]
    weight: Term


def may_be_undefined(x: Term, variables: tuple[Variable, ...]) -> bool:
    """If so, what has chance 0 must be left out of its mean, and not be multiplied by 0."""
    risky = (part.args[-1] for part in x.walk() if part.label in (Op.DIVIDE, Op.LOG))
    return any(set(variables) & set(part.variables) for part in risky)


def summed(draws: list[Draw], x: Term) -> Term:
    for draw in reversed(draws):
        x = Sum(
            draw.variables,
            draw.weight * x,
            where=~Equal(draw.weight, 0) if may_be_undefined(x, draw.variables) else ALWAYS,
        )
    return x


def _is_draw(node: Node) -> bool:
    return isinstance(node, Chain) and node.signs == ("~",)


def time_of(name: Node) -> Node | None:
    """The t in s_t or s_{t+1}."""
    below = nodes.scripts(name)[1]
    return next((each for each in below.walk() if isinstance(each, Letter)), None) if below else None


def source_of(ctx: Context, scripts: list[Node], given: tuple[Node, ...], body: Node) -> Source:
    """A draw or a policy may stand in the scripts or after the bar."""
    is_script = [_is_draw(each) or ctx.scope.names_policy(each) for each in given]
    found = Source(given=[each for each, moved in zip(given, is_script, strict=True) if not moved])
    names: list[Node] = []
    for part in (*scripts, *(each for each, moved in zip(given, is_script, strict=True) if moved)):
        if isinstance(part, Chain) and _is_draw(part):
            drawn, names = [*names, *nodes.items(nodes.unwrapped(part.sides[0]))], []
            if _is_of_a_path(ctx, drawn[0], body):
                _take_the_process(ctx, found, part.sides[1])
            else:
                found.draws.append((drawn, part.sides[1]))
        elif ctx.scope.names_policy(part):
            found.policy = ctx.term(part)
        elif isinstance(part, Chain):
            found.given.append(part)
        elif written(part) in ctx.bound or (
            letter_of(part) in ctx.scope.lexicon.bound and not ctx.scope.is_own(part)
        ):
            names.append(part)
        elif (
            isinstance(part, Letter)
            and part.text in _MODELS
            and ctx.scope.lexicon.policy
            and not ctx.scope.is_own(part)
        ):
            found.accent = part.accent
            found.law = part if part.text == "P" and len(scripts) == 1 else found.law
        elif found.law is None:
            found.law = part
        else:
            raise Unreadable("this subscript names two laws", part, _SAY_THE_LAW)
    # In E^π_s and E^π_{s,a}, the subscript is where the trajectory starts.
    if found.policy is not None and names[:1] == [Letter("s")]:
        found.given += names
    else:
        found.draws += [([name], None) for name in names]
    return found


def _is_of_a_path(ctx: Context, name: Node, body: Node) -> bool:
    """Whether the draw is made at every step: τ ~ π, or a_t ~ π(· | s_t) with a sum over t inside."""
    if not ctx.scope.lexicon.policy:
        return False
    has_steps = any(letter_of(each) in (r"\sum", "G") for each in body.walk())
    return written(name) == r"\tau" or (
        time_of(name) is not None and has_steps and written(time_of(name)) not in ctx.bound
    )


def _take_the_process(ctx: Context, source: Source, law: Node) -> None:
    for part in law.walk():
        if ctx.scope.names_policy(part) and not isinstance(part, nodes.Bracket):
            base, _, above = nodes.scripts(part)
            source.policy = ctx.term(
                nodes.Scripted(base, None, above) if written(time_of(part)) in ("t", "h") else part
            )
            return
        if isinstance(part, Letter) and part.text in _MODELS:
            source.accent = part.accent or source.accent


def drawn(ctx: Context, names: list[Node], law: Node | None, policy: Term | None) -> tuple[Context, Draw]:
    """The context inside one draw, and the draw."""
    if not all(map(letter_of, names)):
        raise Unreadable("only a name can be drawn", names[0])
    on_an_mdp = ctx.scope.lexicon.policy is not None
    usual = [ctx.scope.lexicon.bound.get(letter_of(name).lower()) if on_an_mdp else None for name in names]
    if law is not None:
        table = ctx.quantity(law)
    elif usual[0] in PAIRS and written(names[0]) != "s":
        table = usual_law(ctx, usual[0] == Actions, policy)
    else:
        raise Unreadable(f"this does not say how {written(names[0])} is drawn", names[0], _SAY_THE_LAW)
    if len(names) == 2 and table.label in _ON_PAIRS:
        table = _ON_PAIRS[table.label](*table.args)
    if table.type.rank > len(names):
        table = row_for(ctx, table, names[0])
    axes = table.type.axes
    if len(axes) != len(names) or any(
        each not in (None, axis) for each, axis in zip(usual, axes, strict=True)
    ):
        listed = ", ".join(map(written, names))
        raise Unreadable(f"this is {table.type}, and not a law of {listed}", law or names[0])
    # The law may mention an outer variable of the same name, as in s ~ P(· | s, a).
    around, variables = replace(ctx, scope=ctx.scope.mentioning(table)), []
    for name, axis in zip(names, axes, strict=True):
        variables.append(around.variable(plain_name(name), written(name), sets.element_of(axis)))
        ctx, table = ctx.binding(written(name), variables[-1]), entry(table, variables[-1])
    return ctx, Draw(tuple(variables), table)


def usual_law(ctx: Context, of_an_action: bool, policy: Term | None) -> Term:
    if of_an_action and policy is not None:
        return policy
    return ctx.quantity(Letter(r"\pi" if of_an_action else "P"))


def row_for(ctx: Context, table: Term, name: Node) -> Term:
    """`a' ~ π` is at the state s', and `s' ~ P` at the pair s, a."""
    letter = nodes.scripts(name)[0]
    if not isinstance(letter, Letter):
        return table
    if table.type.axes == PAIRS and letter.text == "a" and ctx.scope.is_policy(table):
        is_settled = not letter.primes or "s'" in ctx.bound
        primes = letter.primes if is_settled or ctx.doubt("state of a'") else 0
        return entry(table, ctx.term(nodes.Scripted(Letter("s", primes=primes), nodes.scripts(name)[1])))
    if (
        table.type.axes == mdp.KERNEL.axes
        and isinstance(time := nodes.scripts(name)[1], nodes.Terms)
        and written(time).endswith("+1")
    ):
        return entry(table, *(ctx.term(nodes.Scripted(Letter(each), time.terms[0])) for each in "sa"))
    if table.type.axes in (mdp.KERNEL.axes, (States, States)) and letter.text == "s" and letter.primes:
        for before in "sa"[: table.type.rank - 1]:
            table = entry(table, ctx.term(Letter(before, primes=letter.primes - 1)))
    return table


def implied_draws(ctx: Context, source: Source, body: Term) -> list[Draw]:
    """In E[V(s') | s, a] and E_π[Q(s, a)], the letters that are not given are drawn in the usual way."""
    is_told = bool(source.given) or source.policy is not None
    if not ctx.scope.lexicon.policy or not all(isinstance(each, Letter) for each in source.given):
        return []
    if body.type.random and not is_told:
        return []
    free = {each.label.latex: each for each in body.variables if each.type.within in PAIRS}
    if is_told and "s'" in free and isinstance(action := ctx.term(Letter("a")), Variable):
        free.setdefault("a", action)
    draws = []
    for name in (Letter("a"), Letter("s", primes=1), Letter("a", primes=1))[0 if is_told else 1 :]:
        variable = free.get(written(name))
        if variable is not None and name not in source.given and written(name) not in ctx.bound:
            inner = ctx.binding("s'", free["s'"]) if "s'" in free else ctx
            law = row_for(inner, usual_law(ctx, name.text == "a", source.policy), name)
            draws.append(Draw((variable,), law[variable]))
    return draws
