"""Short ways to state a claim, and to judge it on a small budget."""

from dataclasses import replace

from theorems.catalogue import claim_named
from theorems.claim import Assumption, Claim
from theorems.language import INTEGER, Number, Variable
from theorems.settings import ALGEBRA
from theorems.vocabulary.mdp import PER_STATE
from verify import judge
from verify.effort import effort_named

x, y, m, U = Variable("x"), Variable("y"), Variable("m", INTEGER), Variable("U", PER_STATE)
ONE = Number(1)
BRIEF = effort_named("quick").share(4)


def claim(conclusion, *given, setting=ALGEBRA, without=()):
    assumptions = tuple(Assumption(f"given-{number}", each) for number, each in enumerate(given, 1))
    return Claim("example", setting, conclusion, assumptions, without)


def judged(conclusion, *given, effort=BRIEF, **where):
    return judge(claim(conclusion, *given, **where), effort=effort, thorough=False)


def sides(instance):
    return instance.left.value, instance.right.value


def restated(name, conclusion):
    """A claim of the catalogue, as "id/part", with its assumptions and another conclusion."""
    return replace(claim_named(name), conclusion=conclusion, twins=())


def changed(name, old, new):
    """With one subterm of the conclusion replaced."""
    conclusion = claim_named(name).conclusion
    other = conclusion.substitute({old: new})
    assert other != conclusion, f"{name} does not contain {old}"
    return restated(name, other)


def scaled(name, factor):
    """With the right side multiplied by a factor."""
    conclusion = claim_named(name).conclusion
    left, right = conclusion.args
    return restated(name, conclusion.func(left, factor * right))
