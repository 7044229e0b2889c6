"""A small MDP as a picture: a circle for each state, and a labelled arrow for each way to move."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import combinations
from typing import Any

import numpy as np

from theorems.language import Variable
from theorems.vocabulary.mdp import KERNEL
from verify.findings import Instance
from verify.report.blocks import Picture, joined
from verify.report.wording import number

_MOST_STATES, _MOST_ACTIONS, _MOST_STAGES = 4, 4, 3
_RADIUS, _LINE, _LETTER = 15, 14, 6.4
_SPREAD = {1: 0, 2: 62, 3: 105, 4: 125}


def drawings(instance: Instance) -> Iterator[Picture]:
    """One for each model of the instance, and each stage, unless any is too large to take in."""
    pictures = []
    for kernel, reward in _models(instance):
        P = np.array(instance.values[kernel.name], dtype=str)
        r = np.array(instance.values[reward.name], dtype=str) if reward is not None else None
        stages = list(np.ndindex(P.shape[:-3]))
        if P.shape[-1] > _MOST_STATES or P.shape[-2] > _MOST_ACTIONS or len(stages) > _MOST_STAGES:
            return
        for stage in stages:
            # The table beside the picture has the rewards too, so they give way first.
            attempts = [([kernel, reward], r[stage])] if reward is not None and r is not None else []
            for names, paid in (*attempts, ([kernel], None)):
                if svg := _drawn(P[stage], paid):
                    places = zip(kernel.type.axes, stage, strict=False)
                    where = [f", {axis.name.removesuffix('s')} {i + axis.first}" for axis, i in places]
                    pictures.append(Picture(svg, (joined(names, " and "), *where)))
                    break
            else:
                return
    yield from pictures


def _models(instance: Instance) -> list[tuple[Variable, Variable | None]]:
    """Kernels and rewards, paired by their accents. A model with only one of its own borrows the other."""
    tables = [each for each in instance.shown if each.name in instance.values]
    kernels = {each.name[1:]: each for each in tables if each.type.axes[-3:] == KERNEL.axes}
    rewards = {each.name[1:]: each for each in tables if each.name.partition("_")[0] == "r"}
    models: list[tuple[Variable, Variable | None]] = []
    for accent in kernels | rewards:
        kernel, reward = kernels.get(accent, kernels.get("")), rewards.get(accent, rewards.get(""))
        if kernel is not None and reward is not None and reward.type.axes == kernel.type.axes[:-1]:
            models.append((kernel, reward))
        elif accent in kernels:
            models.append((kernels[accent], None))
    return models


def _drawn(P: Any, r: Any) -> str:
    """Empty if labels would overlap."""
    states, actions, _ = P.shape
    # Points are complex numbers. The first state is on the left, and the others follow clockwise.
    outward = [-cmath.exp(2j * cmath.pi * s / states) for s in range(states)] if states > 1 else [1 + 0j]
    centres = [_SPREAD[states] * direction for direction in outward]
    canvas = _Canvas()
    for s, target in np.ndindex(states, states):
        labels = [
            ", ".join(
                [f"a={a}"] * (actions > 1)
                + [f"p={number(P[s, a, target])}"]
                * bool(P[s, a, target] != "1" or (r is None and actions == 1))
                + ([] if r is None else [f"r={number(r[s, a])}"])
            )
            for a in range(actions)
            if P[s, a, target] != "0"
        ]
        if labels and s == target:
            canvas.loop(centres[s], outward[s], labels)
        elif labels:
            canvas.arrow(centres[s], centres[target], labels, is_alone=bool((P[target, :, s] == "0").all()))
    for s, centre in enumerate(centres):
        canvas.state(centre, s)
    if canvas.is_crowded():
        return ""
    return canvas.svg(f"An MDP with {states} states" if states > 1 else "An MDP with one state")


def _xy(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"


@dataclass
class _Canvas:
    shapes: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    corners: list[complex] = field(default_factory=list)
    labels: list[tuple[complex, complex]] = field(default_factory=list)

    def state(self, centre: complex, s: int) -> None:
        x, y = _xy(centre).split()
        self.shapes.append(f'<circle cx="{x}" cy="{y}" r="{_RADIUS}"/>')
        self.texts.append(f'<text class="state" x="{x}" y="{y}">{s}</text>')
        self.corners += [centre + _RADIUS * (1 + 1j), centre - _RADIUS * (1 + 1j)]

    def loop(self, centre: complex, outward: complex, labels: list[str]) -> None:
        start, end = (outward * cmath.exp(turn) for turn in (-0.55j, 0.55j))
        points = (centre + _RADIUS * start, centre + 58 * start, centre + 58 * end, centre + _RADIUS * end)
        self.shapes.append('<path d="M{}C{} {} {}"/>'.format(*map(_xy, points)))
        self._head(points[3], -end)
        self._label(centre + 45 * outward, outward, labels)
        self.corners += [centre + 42 * start, centre + 42 * end]

    def arrow(self, source: complex, target: complex, labels: list[str], is_alone: bool) -> None:
        """It bends outwards if it is alone, and otherwise to its left, which leaves room for the way back."""
        along = (target - source) / abs(target - source)
        left, middle = along * -1j, (source + target) / 2
        if is_alone and abs(middle + left) < abs(middle):
            left = -left
        bend = middle + 26 * left
        start, end = (point + _RADIUS * (bend - point) / abs(bend - point) for point in (source, target))
        self.shapes.append(f'<path d="M{_xy(start)}Q{_xy(bend)} {_xy(end)}"/>')
        self._head(end, (end - bend) / abs(end - bend))
        if abs(middle + left) >= abs(middle) and (abs(middle) > 1 or abs(source) <= _SPREAD[2]):
            self._label(middle + 20 * left, left, labels)
        else:
            # Inside the polygon there is no room beside an arrow, so the label lies on its first half.
            self._label(0.45 * start + 0.44 * bend + 0.11 * end, 0, labels)

    def _head(self, tip: complex, direction: complex) -> None:
        wings = (_xy(tip - 9 * direction * cmath.exp(turn)) for turn in (-0.38j, 0.38j))
        self.shapes.append('<path class="head" d="M{}L{} {}Z"/>'.format(_xy(tip), *wings))

    def _label(self, point: complex, away: complex, lines: list[str]) -> None:
        """A block of text that touches `point`, on the side `away`."""
        half = complex(_LETTER * max(map(len, lines)), _LINE * len(lines)) / 2
        push = complex(np.clip(2 * away.real, -1, 1) * half.real, np.clip(2 * away.imag, -1, 1) * half.imag)
        centre = point + push
        for row, line in enumerate(lines):
            x, y = _xy(centre + 1j * _LINE * (row - (len(lines) - 1) / 2)).split()
            self.texts.append(f'<text x="{x}" y="{y}">{escape(line)}</text>')
        self.corners += [centre - half, centre + half]
        self.labels.append((centre, half))

    def is_crowded(self) -> bool:
        return any(
            abs((one - other).real) < (half + reach).real and abs((one - other).imag) < (half + reach).imag
            for (one, half), (other, reach) in combinations(self.labels, 2)
        )

    def svg(self, description: str) -> str:
        corners = np.array(self.corners)
        low = complex(corners.real.min(), corners.imag.min()) - (4 + 4j)
        size = complex(corners.real.max(), corners.imag.max()) + (4 + 4j) - low
        return (
            f'<svg class="mdp" role="img" aria-label="{description}" viewBox="{_xy(low)} {_xy(size)}" '
            f'width="{size.real:.0f}">{"".join(self.shapes + self.texts)}</svg>'
        )
