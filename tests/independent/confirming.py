"""Holding a reported counterexample against a statement that is written out in plain Python."""

from dataclasses import dataclass

from tests.independent.plain import agrees, read, real


@dataclass
class WorkedOut:
    """Whether an instance meets each assumption, and the two sides wherever the conclusion fails."""

    met: dict
    failures: list


def at_most(met, left, right):
    return at_most_everywhere(met, [(left, right)])


def equal(met, left, right):
    return equal_everywhere(met, [(left, right)])


def at_most_everywhere(met, sides):
    # Sixty digits leave a tie between irrational numbers far below this margin.
    return WorkedOut(met, [(left, right) for left, right in sides if real(left) - real(right) > 1e-50])


def equal_everywhere(met, sides):
    return WorkedOut(met, [(left, right) for left, right in sides if left != right])


def confirm(statement, found, without=None):
    """The instance breaks no assumption but `without`, and fails with the sides that the report gives."""
    worked_out = statement(read(found["counterexample"]))
    written = found["certificate"]["left"], found["certificate"]["right"]

    assert [name for name, is_met in worked_out.met.items() if not is_met] == ([without] if without else [])
    assert any(all(map(agrees, written, sides)) for sides in worked_out.failures), (written, worked_out)
