"""Sets, indices and parameters that every setting shares."""

from theorems.language import INTEGER, IndexSet, Variable, index, size

States = IndexSet("states", "S")
Actions = IndexSet("actions", "A")
Samples = IndexSet("samples", "n", first=1)
Arms = IndexSet("arms", "K", first=1)
Rounds = IndexSet("rounds", "T", first=1)
Stages = IndexSet("stages", "H", first=1)

S, A, n, K, T, H = map(size, (States, Actions, Samples, Arms, Rounds, Stages))
s, s_next = index("s", States), index("s'", States)
a, a_next = index("a", Actions), index("a'", Actions)
h = index("h", Stages)
k = Variable("k", INTEGER)

gamma = Variable("gamma", latex=r"\gamma")
delta = Variable("delta", latex=r"\delta")
epsilon = Variable("epsilon", latex=r"\varepsilon")


def indices_of(*axes: IndexSet) -> tuple[Variable, ...]:
    """One index for each axis, with its usual letter, and primed where a set comes again."""
    letters = {States: "s", Actions: "a", Arms: "a", Rounds: "t", Stages: "h"}
    names: list[str] = []
    for axis in axes:
        name = letters.get(axis, "i")
        while name in names:
            name += "'"
        names.append(name)
    return tuple(map(index, names, axes))
