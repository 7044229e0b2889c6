"""A learner's steps in an MDP, from state 0. It may use all that it has seen, and toss coins of its own."""

from dataclasses import dataclass

from theorems.language import IndexSet, Kind, Type, Variable
from theorems.vocabulary.common import Actions, Rounds, Stages, States


@dataclass(frozen=True)
class Interaction:
    """In each of the `steps` the learner is in a state, chooses an action, is paid, and reaches a state."""

    steps: IndexSet

    def _choice(self, name: str, among: IndexSet, latex: str) -> Variable:
        return Variable(name, Type(Kind.INTEGER, (self.steps,), random=True, within=among), latex)

    @property
    def visited(self) -> Variable:
        return self._choice("visited", States, "S")

    @property
    def chosen(self) -> Variable:
        return self._choice("chosen", Actions, "A")

    @property
    def reached(self) -> Variable:
        return self._choice("reached", States, "S'")

    @property
    def paid(self) -> Variable:
        return Variable("paid", Type(axes=(self.steps,), random=True), "R")

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.visited, self.chosen, self.paid, self.reached


RUN, EPISODE = Interaction(Rounds), Interaction(Stages)
