"""A quantity against its bound as inline SVG, with a dot for each instance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from verify.report.wording import number

Point = tuple[float, float]

_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 8, 216, 148
_DECADES = 12


@dataclass(frozen=True)
class Scale:
    """One scale serves both axes, so that equality is the diagonal. What lies past an end is put at it."""

    kind: str
    low: float
    high: float

    @staticmethod
    def covering(values: Sequence[float], marked: Sequence[float]) -> "Scale":
        """The few largest of `values` may be cut off, but none of `marked`."""
        ordered = sorted(map(_plottable, values))
        marked = list(map(_plottable, marked))
        stray = len(ordered) // 50
        low, high = min(ordered[stray], *marked, 0), max(ordered[-1 - stray], *marked, 0)
        if low < -1e-9:
            reach = 10.0 ** max(0, math.ceil(math.log10(max(-low, high))))
            return Scale("signed" if reach > 1 else "linear", -reach, reach)
        if 0.2 < high <= 1 + 1e-9 or high <= 1e-12:
            return Scale("linear", 0, 1)
        positive = [x for x in ordered if x > 1e-12] or [high]
        top = math.ceil(math.log10(high))
        bottom = min(top - 2, max(top - _DECADES, math.floor(math.log10(positive[len(positive) // 20]))))
        bottom = min([bottom, *(math.floor(math.log10(x)) for x in marked if x > 0)])
        return Scale("log", 10.0**bottom, 10.0**top)

    def _warped(self, x: float) -> float:
        return math.log(x) if self.kind == "log" else math.asinh(5 * x) if self.kind == "signed" else x

    def share(self, x: float) -> float:
        low, high = self._warped(self.low), self._warped(self.high)
        return (self._warped(min(max(x, self.low), self.high)) - low) / (high - low)

    def ticks(self) -> list[tuple[float, str]]:
        if self.kind == "linear":
            return [(x, number(f"{x:g}")) for x in (self.low, (self.low + self.high) / 2, self.high)]
        top = round(math.log10(self.high))
        if self.kind == "signed":
            powers = dict.fromkeys([top, top // 2 if top > 2 else 0])
            return [
                (0, "0"),
                *((sign * 10.0**n, "−" * (sign < 0) + _power(n)) for n in powers for sign in (1, -1)),
            ]
        bottom = round(math.log10(self.low))
        step = math.ceil((top - bottom) / 4)
        return [(10.0**n, "≤" * (n == bottom) + _power(n)) for n in range(bottom, top + 1, step)]


def _plottable(x: float) -> float:
    """Far enough from the ends of the floats that the next power of ten exists."""
    return min(max(x, -1e100), 1e100) if abs(x) > 1e-100 else 0.0


def _power(exponent: int) -> str:
    return f"{10.0**exponent:g}" if -2 <= exponent <= 3 else f'10<tspan dy="-4">{number(exponent)}</tspan>'


def scatter(points: Sequence[Point], marked: Point | None, axes: tuple[str, str], is_bound: bool) -> str:
    """The first of each pair goes upwards, and in a bound should be the smaller. `marked` gets a ring."""
    scale = Scale.covering([x for point in points for x in point], marked or ())
    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT

    def across(value: float) -> int:
        return round(_LEFT + _WIDTH * scale.share(value))

    def up(value: float) -> int:
        return round(bottom - _HEIGHT * scale.share(value))

    parts = []
    if is_bound:
        parts.append(f'<path class="beyond" d="M{_LEFT} {bottom}V{_TOP}H{right}Z"/>')
        parts.append(f'<text class="beyond" x="{_LEFT + 8}" y="{_TOP + 16}">bound broken</text>')
    grid = ""
    for value, label in scale.ticks():
        grid += f"M{across(value)} {_TOP}V{bottom}M{_LEFT} {up(value)}H{right}"
        parts.append(f'<text x="{across(value)}" y="{bottom + 15}" text-anchor="middle">{label}</text>')
        parts.append(f'<text x="{_LEFT - 6}" y="{up(value) + 4}" text-anchor="end">{label}</text>')
    dots = "".join(dict.fromkeys(f"M{across(large)} {up(small)}h0" for small, large in points))
    parts.append(f'<path class="grid" d="{grid}M{_LEFT} {_TOP}H{right}V{bottom}"/>')
    parts.append(
        f'<path class="diagonal" d="M{_LEFT} {bottom}L{right} {_TOP}"/><path class="dots" d="{dots}"/>'
    )
    if marked:
        parts.append(f'<circle cx="{across(marked[1])}" cy="{up(marked[0])}" r="5.5"/>')
    upwards, sideways = axes
    parts.append(f'<text class="axis" x="{_LEFT + _WIDTH // 2}" y="{bottom + 31}">{sideways}</text>')
    parts.append(
        f'<text class="axis" transform="translate(11 {_TOP + _HEIGHT // 2})rotate(-90)">{upwards}</text>'
    )
    return (
        f'<svg class="plot" role="img" aria-label="The {upwards} against the {sideways}" '
        f'viewBox="0 0 {right + 14} {bottom + 36}" width="{right + 14}">{"".join(parts)}</svg>'
    )
