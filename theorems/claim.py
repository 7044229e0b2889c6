"""What can be claimed: a conclusion, in a setting, under named assumptions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from theorems.language import IllTyped, Kind, Term, Variable, size
from theorems.language.term import Operand, as_term


@dataclass(frozen=True, init=False)
class Assumption:
    """A hypothesis with a name, so that an audit can drop it.

    Attributes:
        conditions: The formulas that it states. A structural assumption, such as independence, has
            none: it says how the data arise, and the search has a wider generator for its absence.
        about: A setting's assumption applies only to claims that use one of these. By default each
            condition applies to claims that use its first variable.
        group: The name under which textbooks join it with others, such as `stochastic`.
        in_types: It is what gives the variables in `about` their meaning, so nothing exists without it.
    """

    name: str
    conditions: tuple[Term, ...]
    words: str
    about: tuple[Variable, ...]
    group: str
    in_types: bool

    def __init__(
        self,
        name: str,
        *conditions: Term,
        words: str = "",
        about: tuple[Variable, ...] = (),
        group: str = "",
        in_types: bool = False,
    ) -> None:
        for condition in conditions:
            _require_statement(condition, f"the assumption '{name}'")
        fields = {"conditions": conditions, "words": words, "about": about, "in_types": in_types}
        vars(self).update(fields, name=name, group=group or name)

    def joined(self, other: "Assumption") -> "Assumption":
        """This assumption, with the conditions that `other` has too."""
        conditions = dict.fromkeys((*self.conditions, *other.conditions))
        return Assumption(
            self.name,
            *conditions,
            words=self.words,
            about=tuple(dict.fromkeys((*self.about, *other.about))),
            group=self.group,
            in_types=self.in_types,
        )

    def narrowed(self, used: set[Variable]) -> "Assumption | None":
        """The part of this assumption that bears on the variables in `used`."""
        if self.about:
            return self if used.intersection(self.about) else None
        kept = [condition for condition in self.conditions if condition.variables[0] in used]
        return Assumption(self.name, *kept, words=self.words, group=self.group) if kept else None


@dataclass(frozen=True)
class Setting:
    """A vocabulary's standing assumptions. `ranges` declare integers, and cannot be dropped."""

    name: str
    assumptions: tuple[Assumption, ...]
    ranges: tuple[Term, ...]

    def extended(self, *more: Assumption) -> "Setting":
        """With these standing assumptions too. One whose name is taken adds to the one that has it."""
        named = {each.name: each for each in self.assumptions}
        for each in more:
            named[each.name] = named.get(each.name, each).joined(each)
        return replace(self, assumptions=tuple(named.values()))


@dataclass(frozen=True)
class Twin:
    """`function(*args)`, from `numerics`, computes `quantity`. Neither is generated from the other."""

    quantity: Term
    function: Callable[..., Any]
    args: tuple[Term, ...]


@dataclass(frozen=True)
class Claim:
    """For all values that meet the assumptions, the conclusion holds (almost surely, if it is random).

    Attributes:
        without: Standing assumptions of the setting, or groups of them, that are not made.
        implies: The limit or rate, in words, that this finite statement is checked in place of.
        steps: The lines of its proof. The prover closes each from those before it, and then the conclusion.
    """

    name: str
    setting: Setting
    conclusion: Term
    assumptions: tuple[Assumption, ...] = ()
    without: tuple[str, ...] = ()
    words: str = ""
    tight_when: str = ""
    implies: str = ""
    twins: tuple[Twin, ...] = ()
    steps: tuple["Term | By", ...] = ()

    def __post_init__(self) -> None:
        _require_statement(self.conclusion, f"the conclusion of '{self.name}'")
        known = {name for standing in self.setting.assumptions for name in (standing.name, standing.group)}
        for name in self.without:
            if name not in known:
                listed = ", ".join(sorted(known))
                raise ValueError(
                    f"the setting '{self.setting.name}' has no assumption '{name}': it has {listed}"
                )
        named: dict[str, Variable] = {}
        for variable in self.variables:
            if named.setdefault(variable.name, variable) != variable:
                raise IllTyped(f"'{self.name}' uses the name {variable.name} for two different variables")

    @cached_property
    def in_force(self) -> tuple[Assumption, ...]:
        """The claim's own assumptions, then the standing ones that bear on it."""
        standing = [each for each in self.setting.assumptions if not self.drops(each.name)]
        found: list[Assumption] = []
        while True:
            used = set(self._variables_under(*self.assumptions, *found))
            bearing = [narrowed for each in standing if (narrowed := each.narrowed(used))]
            if bearing == found:
                return (*self.assumptions, *found)
            found = bearing

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return self._variables_under(*self.in_force)

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """Every formula that an instance must meet."""
        ranges = [each for each in self.setting.ranges if each.variables[0] in self.variables]
        return (*(condition for each in self.in_force for condition in each.conditions), *ranges)

    def _variables_under(self, *assumptions: Assumption) -> tuple[Variable, ...]:
        terms = [self.conclusion, *(condition for each in assumptions for condition in each.conditions)]
        free = [variable for term in terms for variable in term.variables]
        return tuple(dict.fromkeys([*free, *(size(each) for term in terms for each in term.sets)]))

    def drops(self, name: str) -> bool:
        """Whether the standing assumption `name` is not made."""
        groups = [each.group for each in self.setting.assumptions if each.name == name]
        return any(each in self.without for each in (name, *groups))

    def dropping(self, name: str) -> "Claim":
        """The same claim with one assumption fewer."""
        kept = tuple(each for each in self.assumptions if each.name != name)
        if len(kept) < len(self.assumptions):
            return replace(self, assumptions=kept)
        return replace(self, without=(*self.without, name))


@dataclass(frozen=True)
class By:
    """A line of a proof that cites an axiom or a provable claim, with these terms for its variables."""

    source: Claim
    values: tuple[tuple[Variable, Term], ...] = ()


def by(source: Claim, values: Mapping[Variable, Operand] | None = None) -> By:
    return By(source, tuple((name, as_term(value)) for name, value in (values or {}).items()))


def _require_statement(term: object, role: str) -> None:
    if not isinstance(term, Term) or term.type.kind is not Kind.TRUTH:
        raise IllTyped(f"{role} must be a statement, but it is {term} (for an equation, write Equal(a, b))")
