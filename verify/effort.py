"""How hard to search. Budgets count instances and arithmetic, so a busy machine gives the same verdict."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Effort:
    """The search goes on until it has judged `instances`, or has done `work` (about one unit a number).

    Attributes:
        generations: How long it climbs from the nearest misses.
        guard_seconds: A worker that is still at it after so long is killed, and its claim is undecided.
        is_brief: It makes no special trip to large sizes, and climbs only once.
        has_proof: The claim is proved, so the search only guards against a fault in the prover.
        seeks_undefined: It gives an example of an instance on which a side has no value, if it met one.
    """

    instances: int
    work: int
    generations: int
    guard_seconds: float
    is_brief: bool = False
    has_proof: bool = False
    seeks_undefined: bool = True

    def share(self, parts: int) -> "Effort":
        generations = max(min(self.generations, 3), round(self.generations / parts**0.75))
        return replace(
            self, instances=-(-self.instances // parts), work=self.work // parts, generations=generations
        )

    def glance(self) -> "Effort":
        """Only the smallest sizes."""
        return replace(self, work=0, generations=0)


EFFORTS = {
    "quick": Effort(instances=10_000, work=20_000_000, generations=6, guard_seconds=60),
    "normal": Effort(instances=100_000, work=200_000_000, generations=12, guard_seconds=120),
    "deep": Effort(instances=1_000_000, work=2_000_000_000, generations=60, guard_seconds=1200),
}


def effort_named(name: str | Effort) -> Effort:
    if isinstance(name, Effort):
        return name
    if name not in EFFORTS:
        raise ValueError(f"effort must be one of {', '.join(EFFORTS)}, but it is {name!r}")
    return EFFORTS[name]
