"""What a user may set in a lab: enough to build a command-line option or a slider."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

Value = float | tuple[float, ...]


class LabError(ValueError):
    """A lab cannot run with these values. `parameter` names the one to change."""

    def __init__(self, parameter: str, reason: str) -> None:
        super().__init__(parameter, reason)
        self.parameter, self.reason = parameter, reason

    def __str__(self) -> str:
        return f"{self.parameter} {self.reason}"


@dataclass(frozen=True)
class Parameter:
    """A number from `low` to `high`, or a list of such numbers. It has the type of its default.

    Attributes:
        longest: The most entries that a list may have.
        sweep: Whether a list holds the points of an axis, so that order and repeats mean nothing.
    """

    name: str
    default: Value
    low: float
    high: float
    help: str
    longest: int = 12
    sweep: bool = True

    @property
    def is_list(self) -> bool:
        return isinstance(self.default, tuple)

    @property
    def is_whole(self) -> bool:
        return isinstance(self.default[0] if isinstance(self.default, tuple) else self.default, int)

    @property
    def allowed(self) -> str:
        """The values that it accepts, in words."""
        noun = "whole number" if self.is_whole else "number"
        amount = f"1 to {self.longest} {noun}s" if self.is_list else f"a {noun}"
        return f"{amount} from {self.low:,} to {self.high:,}"

    def parse(self, text: str) -> Value:
        """Read what a user typed. Commas separate the entries of a list."""
        try:
            value = tuple(map(self._read, text.split(","))) if self.is_list else self._read(text)
        except (ValueError, ZeroDivisionError):
            commas = ", separated by commas" if self.is_list else ""
            raise LabError(self.name, f"must be {self.allowed}{commas}, but is {text!r}") from None
        return self.check(value)

    def check(self, value: object) -> Value:
        """Return the value as a lab receives it, or raise `LabError`."""
        if not self.is_list:
            return self._number(value, "is")
        if not isinstance(value, tuple | list):
            raise self._refusal(f"{value!r} is not a list")
        if not 1 <= len(value) <= self.longest:
            raise self._refusal(f"has {len(value)} entries")
        entries = tuple(self._number(entry, "contains") for entry in value)
        return tuple(sorted(set(entries))) if self.sweep else entries

    def _read(self, text: str) -> float:
        """Read 0.25, 1e4 or 1/3."""
        top, slash, bottom = text.partition("/")
        number = float(top) / float(bottom) if slash else float(top)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number

    def _number(self, value: Any, verb: str) -> float:
        typed = isinstance(value, Integral if self.is_whole else Real) and not isinstance(value, bool)
        if not (typed and self.low <= value <= self.high):
            raise self._refusal(f"{verb} {value!r}")
        return int(value) if self.is_whole else float(value)

    def _refusal(self, found: str) -> LabError:
        return LabError(self.name, f"must be {self.allowed}, but {found}")


DELTA = Parameter("delta", 0.05, 1e-9, 0.999, "The chance δ that a guarantee may fail.")


def runs_parameter(default: int, high: int) -> Parameter:
    # A standard error needs several runs to mean anything.
    return Parameter("runs", default, 10, high, "Independent repetitions of the experiment.")


def counts_parameter(*default: int) -> Parameter:
    return Parameter("samples", default, 1, 1_000_000, "The numbers n of samples at each state-action pair.")


def gammas_parameter(*default: float) -> Parameter:
    return Parameter("gammas", default, 0.01, 0.999, "The discounts γ to compare.")
