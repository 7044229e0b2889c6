"""Which facts the search should try first. Nothing here bears on what is true."""

from functools import lru_cache

from verify.proof.context import Trigger, called, is_scalar
from verify.proof.kernel.algebra import product_of
from verify.proof.kernel.nodes import Node
from verify.proof.matching import Site


@lru_cache(maxsize=1 << 14)
def bulk(x: Node) -> int:
    """How many entries it multiplies together."""
    if x.kind in ("sum", "mean", "range"):
        return bulk(x.args[-1])
    if x.kind == "polynomial":
        return max(map(bulk, x.args), default=0)
    return sum(map(bulk, x.args)) if x.kind == "product" else int(not is_scalar(x))


@lru_cache(maxsize=1 << 14)
def tables_in(product: Node) -> Node:
    """The product, without its scalar factors."""
    return product_of(atom for atom in product.args if not is_scalar(atom))


def price_of(trigger: Trigger, site: Site, goal: Node) -> int:
    """Unfolding can go on for ever, so it is dear, and dearer inside a sum."""
    fact, is_inside = trigger.fact, bool(site.layers)
    if fact.statement.kind != "zero" or len(fact.number.args) < 2:
        is_beside_the_point = any(name.label.name == "R_max" for name in fact.number.free - goal.free)
        return 1 + 6 * is_beside_the_point + (is_inside and fact.reason == "simulation lemma")
    if called(trigger.product.args[0]) != "value":
        return 1 + 2 * is_inside
    # An optimal value is better unfolded into a maximum than into an average.
    summed = [
        part for m in fact.number.args for atom in m.args if atom.kind == "sum" for part in atom.args[0].args
    ]
    return 1 + 4 * is_inside + 2 * any(called(part) == "optimal_policy" for part in summed)
