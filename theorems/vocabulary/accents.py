"""Notation for a quantity of a second model: V in the model (P̂, r̂) is written V̂."""

import re
from collections.abc import Callable

from theorems.language import Term, latex
from theorems.vocabulary.common import gamma


def in_model(letter: str, rest: str = "") -> Callable[..., str]:
    """A notation whose letter takes the model's tilde or hat. Any other model or γ goes in brackets."""

    def notation(*args: Term) -> str:
        accent, spelled = "", []
        for position, arg in enumerate(args, 1):
            if f"#{position}" in rest or f"@{position}" in rest:
                continue
            name = latex(arg)
            if usual := re.fullmatch(r"(?:(\\tilde|\\hat)\{[Pr]\}|[Pr])(?:_\{?h\}?)?", name):
                accent = accent or usual[1] or ""
            elif arg != gamma and name != r"\rho_0":
                spelled.append(f"#{position}")
        marked = f"{accent}{{{letter}}}" if accent else letter
        return (rf"{marked}\left[{', '.join(spelled)}\right]" if spelled else marked) + rest

    return notation
