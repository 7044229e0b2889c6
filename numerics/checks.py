"""Input checks: every public function passes its arguments through one `Checker`."""

from __future__ import annotations

import reprlib

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, IntArray, Mask, Seed, row_sum

ROW_SUM_TOLERANCE = 1e-9
# A probability written as 1 - 0.9 - 0.1 is -3e-17 in floats, and means 0.
_ROUNDING = 1e-12


class InvalidInput(ValueError):
    """An argument is outside the function's domain. The message names it, the place and the value."""


def require(ok: Mask | np.bool_, name: str, x: Array, rule: str) -> None:
    """Raise `InvalidInput` at the first entry of `x` where `ok` is false."""
    if ok.all():
        return
    place = np.unravel_index(np.argmin(ok), ok.shape)
    entry = f"{name}[{', '.join(map(str, place))}]" if place else name
    value = repr(float(np.broadcast_to(x, ok.shape)[place])).removesuffix(".0")
    raise InvalidInput(f"{name} must {rule}, but {entry} is {value}")


def integers(name: str, x: Array) -> IntArray:
    """Convert nonnegative whole floats, refusing those that the cast would wrap round."""
    require(x < 2.0**63, name, x, "fit in 64 bits")
    return x.astype(np.int64)


def whole_number(name: str, value: ArrayLike, least: int = 1) -> int:
    """Read a single integer, such as a number of rounds."""
    return int(_single(name, Checker().count(name, value, least=least)))


def single_number(name: str, value: ArrayLike, low: float, high: float) -> float:
    """Read a single number in [low, high], such as a step size."""
    return _single(name, Checker().between(name, value, low, high))


def generator(rng: Seed) -> np.random.Generator:
    """Read a source of randomness. `None` is refused, since its results could not be reproduced."""
    if isinstance(rng, np.random.Generator):
        return rng
    if isinstance(rng, int | np.integer) and rng >= 0:
        return np.random.default_rng(rng)
    raise InvalidInput(f"rng must be a numpy Generator or an integer seed from 0, but is {rng!r}")


class Checker:
    """Converts the arguments of one call to float arrays, and checks them alone and against each other.

    `axes` names an argument's trailing axes, one letter each: "SAS" is the shape (..., S, A, S). A letter
    must have the same size wherever it appears, and the axes before the named ones must broadcast.

    Attributes:
        sizes: The size of each letter seen so far.
        batch: The broadcast shape of the leading axes seen so far.
    """

    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.batch: tuple[int, ...] = ()
        self._shapes: dict[str, tuple[int, ...]] = {}

    def real(self, name: str, value: ArrayLike, axes: str = "") -> Array:
        """Accept anything but NaN."""
        x = self._array(name, value, axes)
        require(~np.isnan(x), name, x, "not be NaN")
        return x

    def finite(self, name: str, value: ArrayLike, axes: str = "") -> Array:
        x = self._array(name, value, axes)
        require(np.isfinite(x), name, x, "be finite")
        return x

    def nonnegative(self, name: str, value: ArrayLike, axes: str = "") -> Array:
        x = self._array(name, value, axes)
        require((x >= 0) & (x < np.inf), name, x, "be finite and nonnegative")
        return x

    def positive(self, name: str, value: ArrayLike, axes: str = "") -> Array:
        x = self._array(name, value, axes)
        require((x > 0) & (x < np.inf), name, x, "be finite and positive")
        return x

    def between(self, name: str, value: ArrayLike, low: float, high: float, axes: str = "") -> Array:
        x = self._array(name, value, axes)
        require((x >= low) & (x <= high), name, x, f"lie in [{low}, {high}]")
        return x

    def count(self, name: str, value: ArrayLike, axes: str = "", least: int = 1) -> Array:
        """Accept integers from `least`, also when they are stored as floats."""
        x = self._array(name, value, axes)
        require((x >= least) & (x < np.inf) & (x == np.floor(x)), name, x, f"be an integer from {least}")
        return x

    def index(self, name: str, value: ArrayLike, axes: str, of: str) -> IntArray:
        """Accept places on the axis named `of`, whose size is already known."""
        x = self.count(name, value, axes, least=0)
        require(x < self.sizes[of], name, x, f"be below {of} = {self.sizes[of]}")
        return x.astype(np.int64)

    def distribution(self, name: str, value: ArrayLike, axes: str, over: int = 1) -> Array:
        """Accept probabilities that sum to 1 over the last `over` axes."""
        x = self._array(name, value, axes)
        if not x.min(initial=0.0) >= 0:
            require(x >= -_ROUNDING, name, x, "hold probabilities")
            x = np.maximum(x, 0.0)
        totals = x
        for _ in range(over):
            totals = row_sum(totals)
        ok = np.abs(totals - 1) <= ROW_SUM_TOLERANCE
        if not ok.all():
            place = np.unravel_index(np.argmin(ok), ok.shape)
            row = ", ".join([*map(str, place), *":" * over])
            raise InvalidInput(f"{name}[{row}] must sum to 1, but sums to {totals[place]:.12g}")
        return x

    def gamma(self, value: ArrayLike) -> Array:
        x = self._array("gamma", value, "")
        require((x >= 0) & (x < 1), "gamma", x, "lie in [0, 1)")
        return x

    def delta(self, value: ArrayLike) -> Array:
        x = self._array("delta", value, "")
        require((x > 0) & (x < 1), "delta", x, "lie in (0, 1)")
        return x

    def transitions(self, P: ArrayLike) -> Array:
        return self.distribution("P", P, "SAS")

    def policy(self, pi: ArrayLike) -> Array:
        return self.distribution("pi", pi, "SA")

    def start(self, rho: ArrayLike) -> Array:
        return self.distribution("rho", rho, "S")

    def mdp(self, P: ArrayLike, r: ArrayLike, gamma: ArrayLike) -> tuple[Array, Array, Array]:
        return self.transitions(P), self.finite("r", r, "SA"), self.gamma(gamma)

    def episodic(self, P: ArrayLike, r: ArrayLike) -> tuple[Array, Array]:
        return self.distribution("P", P, "HSAS"), self.finite("r", r, "HSA")

    def second_model(self, accent: str, P: ArrayLike, r: ArrayLike) -> tuple[Array, Array]:
        return self.distribution(f"P_{accent}", P, "SAS"), self.finite(f"r_{accent}", r, "SA")

    def steps(
        self, states: ArrayLike, actions: ArrayLike, rewards: ArrayLike
    ) -> tuple[IntArray, IntArray, Array]:
        """Accept trajectories of T steps, once the sizes S and A are known."""
        actions, rewards = self.index("actions", actions, "T", of="A"), self.finite("rewards", rewards, "T")
        self.sizes["L"] = self.sizes["T"] + 1
        return self.index("states", states, "L", of="S"), actions, rewards

    def _array(self, name: str, value: ArrayLike, axes: str) -> Array:
        x = _to_floats(name, value)
        split = x.ndim - len(axes)
        if split < 0 or 0 in x.shape[split:]:
            raise InvalidInput(f"{_expected(name, axes)}, with no named axis empty, but has shape {x.shape}")
        for letter, size in zip(axes, x.shape[split:], strict=True):
            if self.sizes.setdefault(letter, size) != size:
                raise InvalidInput(
                    f"{_expected(name, axes)} with {letter} = {self.sizes[letter]}, "
                    f"but has shape {x.shape}{self._context()}"
                )
        self._extend_batch(name, x.shape[:split])
        self._shapes[name] = x.shape
        return x

    def _extend_batch(self, name: str, leading: tuple[int, ...]) -> None:
        if not leading or leading == self.batch:
            return
        try:
            self.batch = np.broadcast_shapes(self.batch, leading) if self.batch else leading
        except ValueError:
            raise InvalidInput(
                f"the leading axes {leading} of {name} do not broadcast against {self.batch}{self._context()}"
            ) from None

    def _context(self) -> str:
        return "".join(f"; {name} has shape {shape}" for name, shape in self._shapes.items() if shape)


def _single(name: str, x: Array) -> float:
    if x.ndim:
        raise InvalidInput(f"{name} must be a single number, but has shape {x.shape}")
    return float(x)


def _expected(name: str, axes: str) -> str:
    return f"{name} must have shape (..., {', '.join(axes)})"


def _to_floats(name: str, value: ArrayLike) -> Array:
    try:
        x = np.asarray(value)
        # A plain cast would parse strings and drop imaginary parts. Objects are let in for `Fraction`.
        if x.dtype.kind in "biufO" and value is not None:
            return x.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InvalidInput(f"{name} must be a rectangular array of real numbers, but is {reprlib.repr(value)}")
