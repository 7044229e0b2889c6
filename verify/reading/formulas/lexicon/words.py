"""What a lexicon is, and the words that every setting has."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from theorems.claim import Setting
from theorems.language import PI, Equal, IndexSet, Indicator, Table, Term, Type, Variable, exp, index, oo
from theorems.trajectories import Process
from theorems.vocabulary import common, mdp
from theorems.vocabulary.common import States
from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.meaning import algebra
from verify.reading.formulas.meaning.entries import index_term
from verify.reading.formulas.meaning.values import Awaiting, Value, fresh_indices
from verify.reading.formulas.syntax import nodes
from verify.reading.formulas.syntax.nodes import STAR, Bracket, Letter, Node, Scripted, plain_name, written

if TYPE_CHECKING:
    from verify.reading.formulas.meaning.context import Context


@dataclass
class Use:
    """One use of a letter. A word takes the marks that it understands, and leaves indices and powers."""

    ctx: Context
    letter: Letter
    below: list[Node]
    above: list[Node]
    accent: str
    primes: int

    def take(self, is_wanted: Callable[[Node], bool]) -> Node | None:
        for script in (self.above, self.below):
            for node in script:
                if is_wanted(node):
                    script.remove(node)
                    return node
        return None

    def take_star(self) -> bool:
        return self.take(lambda node: node == STAR) is not None

    def take_label(self, *labels: str) -> bool:
        found = [node for node in self.below if written(node) in labels]
        self.below = [node for node in self.below if node not in found]
        return bool(found)

    def take_policy(self) -> Term | None:
        node = self.take(self.ctx.scope.names_policy)
        if node is None:
            return None
        policy = self.ctx.term(node)
        if policy.type.axes[-2:] != (States, common.Actions):
            raise Unreadable(f"this is {policy.type}, where a policy is needed", node)
        return policy

    def take_accent(self, *accents: str) -> str:
        accent = self.accent if self.accent in accents else ""
        self.accent = "" if accent else self.accent
        return accent

    def take_count(self) -> Term | None:
        """The first subscript, as an integer: a time, a stage or a number of samples."""
        if not self.below:
            return None
        node = self.below.pop(0)
        count = algebra.whole(self.ctx.quantity(node))
        if not common.k.type.accepts(count.type):
            raise Unreadable(f"this subscript must be an integer, and it is {count.type}", node)
        return count

    def take_name(self) -> Node:
        """All its marks but a power, as one name."""
        below = (
            self.below[0] if len(self.below) == 1 else nodes.Listed(tuple(self.below)) if self.below else None
        )
        self.below, self.accent, self.primes = [], "", 0
        return self.letter if below is None else Scripted(self.letter, below)

    def as_label(self) -> Node:
        """As `take_name`, for a name that stands for one fixed thing."""
        name = self.take_name()
        refuse_bound_label(self.ctx, self.letter, nodes.scripts(name)[1])
        return name

    def missing(self) -> Value:
        name = written(self.letter)
        raise Unreadable(
            f"{name} alone has no meaning here",
            hint=f"give it its scripts, or define {name} with :=",
            unknown=name,
        )


def refuse_bound_label(ctx: Context, base: Letter, below: Node | None) -> None:
    """Under a sum over k, x_k cannot be one fixed number."""
    if below is not None and any(written(part) in ctx.bound for part in below.walk()):
        name = written(Scripted(base, below))
        hint = rf"declare a vector, as in {written(base)} \in \mathbb R^n, or define the sequence"
        raise Unreadable(f"{name} is one fixed name, but here its subscript varies", hint=hint, unknown=name)


Word = Callable[[Use], "Value | None"]


def _no_process(accent: str, policy: Term) -> Process:
    raise Unreadable("this setting has no trajectory")


@dataclass(frozen=True)
class Lexicon:
    """
    Attributes:
        bound: The set that a letter runs over when a sum does not say.
        given: The variables that the setting's other words depend on. No declaration replaces them.
        starred: The letters on which a star means "optimal".
        ranged: For a quantity that the setting keeps in [0, 1], the one that another range applies to.
    """

    setting: Setting
    words: Mapping[str, Word]
    bound: Mapping[str, IndexSet]
    sets: tuple[IndexSet, ...] = ()
    given: tuple[Variable, ...] = ()
    starred: tuple[str, ...] = ()
    policy: Type | None = None
    ranged: Mapping[Term, Term] = field(default_factory=dict)
    process: Callable[[str, Term], Process] = _no_process


def constant(value: Value) -> Word:
    return lambda use: value


def free_index(axis: IndexSet) -> Word:
    """s, s', s_1 and so on: each is any element of the set."""

    def word(use: Use) -> Term | None:
        if use.accent or not all(isinstance(each, nodes.Numeral) for each in use.below):
            return None
        name = use.take_name()
        return index(plain_name(name), axis, written(name))

    return word


def called(call: Callable[[Bracket], Value | None], use: Use) -> Awaiting:
    """A word that means nothing without its arguments."""
    return Awaiting(call, use.missing)


_EPSILONS = {each.name: each for each in (mdp.eps_r, mdp.eps_P, mdp.eps_opt)} | {"eps": common.epsilon}


def _epsilon(use: Use) -> Term | None:
    if use.accent:
        return None
    name = use.as_label()
    return _EPSILONS.get(plain_name(name), Variable(plain_name(name), latex=written(name)))


def _ones(use: Use) -> Term:
    event = use.take(lambda node: isinstance(node, Bracket | nodes.Chain) or use.ctx.scope.names_event(node))
    if event is not None:
        return Indicator(use.ctx.statement(event))
    use.take_label("S", r"\mathcal{S}", "n")
    if use.below and use.letter.text != "I":
        return _unit_vector(use)
    return algebra.unit_matrix(States) if use.letter.text == "I" else algebra.ones(States)


def _exponential(use: Use) -> Term | None:
    if not use.below:
        return exp(1)
    return _unit_vector(use) if nodes.letter_of(use.below[0]) in ("s", "a") else None


def _unit_vector(use: Use) -> Term:
    """e_s is 1 at s, and 0 elsewhere."""
    at = index_term(use.ctx, use.below.pop(0), States)
    if at.type.within is None:
        use.missing()
    return point_mass(at)


def point_mass(at: Term) -> Term:
    assert at.type.within is not None
    (i,) = fresh_indices((at.type.within,), at)
    return Table(i, Indicator(Equal(i, at)))


COMMON: dict[str, Word] = {
    r"\gamma": constant(common.gamma),
    r"\delta": constant(common.delta),
    r"\varepsilon": _epsilon,
    **{
        each.name: constant(each)
        for each in (common.n, common.T, common.H, common.K, common.S, common.A, common.k)
    },
    "e": _exponential,
    r"\pi": constant(PI),
    r"\infty": constant(oo),
    r"\inf": constant(oo),
    r"\mathbf{1}": _ones,
    r"\mathbf{e}": _ones,
    "I": _ones,
}
