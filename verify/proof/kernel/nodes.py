"""The kernel's own expressions. Equal ones are the same object, so comparing two takes no time.

A number is a `polynomial`: rational multiples of `product`s of atoms. A statement compares one with 0,
or joins other statements. Only `forms.py` builds nodes, and it builds them in normal form.
"""

from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakValueDictionary
from zlib import crc32

from theorems.language import INTEGER, Kind, Type

Rational = int | Fraction


class Refused(Exception):
    """The kernel does not accept an inference, or cannot express a term."""


class Sort(NamedTuple):
    """The integers from `first` on, as many as the size called `size`. There is at least one."""

    first: int
    size: str


class Declared(NamedTuple):
    """What a variable stands for. A claim's own variables have a name, and the kernel's have a number."""

    name: str
    type: Type = INTEGER
    sort: Sort | None = None
    is_size: bool = False


class Node:
    """`bound` are variables that it binds in `args`. `order` sorts nodes the same way in every process."""

    __slots__ = ("__weakref__", "args", "bound", "free", "is_random", "kind", "label", "order")

    kind: str
    label: Any
    args: tuple["Node", ...]
    bound: tuple["Node", ...]
    free: frozenset["Node"]
    is_random: bool
    order: tuple[int, int]

    @property
    def terms(self) -> Iterator[tuple["Node", Rational]]:
        """A polynomial's products, each with its coefficient."""
        return zip(self.args, self.label, strict=True)

    @property
    def shape(self) -> int:
        """The same for nodes that differ only in their indices."""
        return self.order[0]

    def __repr__(self) -> str:
        if self.kind in VARIABLES:
            return str(self.label.name)
        if self.kind == "polynomial":
            return " + ".join(f"{'' if c == 1 and m.args else c}{m}" for m, c in self.terms) or "0"
        if self.kind == "product":
            return "·".join(map(repr, self.args))
        head, *rest = self.args if self.kind == "entry" else (self.label or self.kind, *self.args)
        return f"{head}{list(self.bound) or ''}({', '.join(map(repr, rest))})"


VARIABLES = ("name", "index")
_EXISTING: WeakValueDictionary[object, Node] = WeakValueDictionary()


def node(kind: str, *args: Node, label: Any = None, bound: tuple[Node, ...] = ()) -> Node:
    identity = (kind, label, args, bound)
    if (found := _EXISTING.get(identity)) is not None:
        return found
    new = _EXISTING[identity] = Node()
    new.kind, new.label, new.args, new.bound = identity
    if kind in VARIABLES:
        new.free, new.is_random = frozenset([new]), label.type.random
    else:
        new.free = frozenset().union(*[arg.free for arg in args]).difference(bound)
        new.is_random = kind not in ("mean", "drawn") and any(arg.is_random for arg in args)
    new.order = _order(new)
    return new


def _order(new: Node) -> tuple[int, int]:
    shapes = [arg.order[0] for arg in new.args]
    if new.kind == "polynomial":
        # Python gives -1 and -2 one hash.
        own = hash(tuple([1009 * c for c in new.label]))
        shape = hash(tuple(shapes))
    else:
        own = crc32(f"{new.kind}{new.label}".encode())
        if new.kind in ("index", "argmax") or (
            new.kind == "name" and new.label.sort and not new.label.type.axes
        ):
            shape = 0
        elif new.kind in ("entry", "iterate"):
            shape = shapes[0]
        elif new.kind == "range" or (new.kind == "power" and new.args[1].free):
            shape = hash((own, shapes[new.kind == "range"]))
        elif new.kind == "call":
            shape = hash((own, *[arg.order[0] for arg in new.args if arg.kind == "table"]))
        else:
            shape = hash((own, *shapes))
    return shape, hash((own, *[each.order[1] for each in (*new.args, *new.bound)]))


def fresh(avoiding: Collection[Node], sort: Sort | None = None, type: Type = INTEGER) -> Node:
    """The first index of this sort that is not among `avoiding`."""
    for number in count():
        if (number, sort, type) not in _INDICES:
            name = f"{sort.size.lower() if sort else 'x'}{number}"
            _INDICES[number, sort, type] = node("index", label=Declared(name, type, sort))
        if (found := _INDICES[number, sort, type]) not in avoiding:
            break
    return found


_INDICES: dict[tuple[int, Sort | None, Type], Node] = {}


def is_integer(x: Node) -> bool:
    """Whether it is plainly a whole number, or a table of them."""
    match x.kind:
        case "name" | "index":
            return bool(x.label.type.kind is Kind.INTEGER)
        case "polynomial":
            return all(c.denominator == 1 and is_integer(m) for m, c in x.terms)
        case "product" | "abs" | "sum" | "table":
            return all(map(is_integer, x.args))
        case "entry":
            return is_integer(x.args[0])
        case "range" | "max":
            return is_integer(x.args[-1])
    return x.kind in ("indicator", "floor", "argmax")


def below(x: Node) -> Iterator[Node]:
    """The node and every node under it, each once."""
    seen, waiting = {x}, [x]
    while waiting:
        yield (current := waiting.pop())
        for arg in reversed(current.args):
            if arg not in seen:
                seen.add(arg)
                waiting.append(arg)
