"""Instances as a report would store them, and the exact value of a term on one."""

from fractions import Fraction

import numpy as np

from tests.engine.claims import claim
from theorems.language import Equal
from verify import replay


def law(values, chances, mean="mu"):
    """The keys of a finite law, or of one for each pair or arm."""
    values, chances = (np.vectorize(Fraction, otypes=[object])(x) for x in (values, chances))
    means = np.asarray((values * chances).sum(axis=-1))
    return {
        "atoms": values.shape[-1],
        "values": values.tolist(),
        "chances": chances.tolist(),
        mean: means.tolist(),
    }


def coin(p="1/2"):
    return law(["0", "1"], [1 - Fraction(p), Fraction(p)])


def arms(*means):
    return {
        "K": len(means),
        **law([["0", "1"]] * len(means), [[1 - Fraction(p), Fraction(p)] for p in means]),
    }


def exactly(term, setting, *given, without=(), **instance):
    found = replay(claim(Equal(term, 0), *given, setting=setting, without=without), instance)
    assert found.method != "a fresh statistical test"
    return Fraction(found.left.value)
