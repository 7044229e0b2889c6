"""A word of the vocabulary is one record: its spellings, its domain, its definition and its twin."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from theorems.language.operators import Binding
from theorems.language.term import Operand, Term, Variable, as_term
from theorems.language.types import IllTyped, IndexSet, Type


@dataclass(eq=False)
class Symbol:
    """Calling a symbol builds a term, which means what `definition` says wherever `domain` holds.

    Attributes:
        definition: Builds the meaning from simpler terms; that also fixes the type.
        notation: A LaTeX template as for `Op`, or a function from the arguments to one.
        twin: The `numerics` function with the same arguments and the same value.
        domain: Builds the condition under which the symbol has a value at all.
        spellings: Other LaTeX templates that people use for it.
    """

    definition: Callable[..., Term]
    notation: str | Callable[..., str]
    twin: Callable[..., Any] | None = None
    domain: Callable[..., Term] | None = None
    spellings: tuple[str, ...] = ()
    binding: Binding = Binding.ATOM

    def __post_init__(self) -> None:
        self.name = self.definition.__name__
        # Pickle finds the record again by its module and name.
        self.__module__ = self.definition.__module__
        self.__doc__ = self.definition.__doc__

    def __reduce__(self) -> str:
        return self.name

    def __call__(self, *args: Operand) -> "Call":
        return Call.build(self, *map(as_term, args))


def symbol(notation: str | Callable[..., str], **record: Any) -> Callable[[Callable[..., Term]], Symbol]:
    """Declare the decorated function as the definition of a `Symbol`."""
    return lambda definition: Symbol(definition, notation, **record)


@cache
def _template(build: Callable[..., Term], types: tuple[Type, ...]) -> tuple[list[Variable], Term]:
    """Apply `build` to placeholders, so that its own indices cannot capture those of an argument."""
    names = inspect.signature(build).parameters
    if len(names) != len(types):
        raise IllTyped(f"{build.__name__} takes {len(names)} arguments ({', '.join(names)})")
    placeholders = [Variable(f"<{name}>", given) for name, given in zip(names, types, strict=True)]
    return placeholders, build(*placeholders)


class Call(Term):
    """A symbol at its arguments."""

    label: Symbol

    def _infer_type(self) -> Type:
        return _template(self.label.definition, tuple(arg.type for arg in self.args))[1].type

    @cached_property
    def sets(self) -> tuple[IndexSet, ...]:
        body = _template(self.label.definition, tuple(arg.type for arg in self.args))[1]
        return tuple(dict.fromkeys([*(each for arg in self.args for each in arg.sets), *body.sets]))

    def _filled(self, build: Callable[..., Term]) -> Term:
        placeholders, body = _template(build, tuple(arg.type for arg in self.args))
        return body.substitute(dict(zip(placeholders, self.args, strict=True)))

    @cached_property
    def unfolded(self) -> Term:
        return self._filled(self.label.definition)

    @cached_property
    def domain(self) -> Term | None:
        return self._filled(self.label.domain) if self.label.domain else None
