"""One claim: what it says, and what the search found."""

from collections import Counter
from collections.abc import Iterator, Sequence

from theorems.catalogue import UnknownEntry, claim_named
from theorems.claim import Assumption, Claim
from theorems.language.operators import RELATIONS, Op
from verify import anatomy
from verify.findings import Finding, Instance, Verdict
from verify.report import wording
from verify.report.blocks import (
    Badge,
    Block,
    Code,
    Equation,
    Facts,
    Fold,
    Formula,
    Group,
    Line,
    Paragraph,
    Picture,
    Prose,
    Quiet,
    Strong,
    joined,
)
from verify.report.instances import instance_blocks, reproduction
from verify.report.plots import Point, scatter
from verify.report.proofs import proof_blocks

_FEWEST_DOTS, _FITS_BESIDE_A_PLOT = 8, 72
_WAYS = (", enumerated", ", simulated")
FINITE_STATEMENT = "checked through a finite statement"


def fall_badge(found: Finding) -> Badge:
    """The verdict on a claim that is meant to be false, for which `held` is no good news."""
    return Badge("not refuted" if found.verdict is Verdict.HELD else found.verdict)


def conditions_line(assumption: Assumption) -> Line:
    """Its formulas, or its words if it has none."""
    return joined(assumption.conditions, ";\N{EN SPACE} ") or Prose(assumption.words or assumption.name)


def statement(claim: Claim) -> Iterator[Block]:
    yield Formula(claim.conclusion)
    if claim.words:
        yield Paragraph(Prose(claim.words))


def hypotheses(claim: Claim) -> Iterator[tuple[str, Line]]:
    """The written assumptions, and the standing ones that it does without."""
    for position, each in enumerate(claim.assumptions):
        name = () if anatomy.is_unnamed(each) else (" ", Quiet(f"({each.name})"))
        yield "Provided" if not position else "and", (conditions_line(each), name)
    if claim.without:
        yield "Not assumed", ", ".join(claim.without)


def reproducible(entry_id: str, claim: Claim, instance: Instance, without: str = "") -> Group:
    """An instance, with the code that runs it again if the claim is the catalogue's own."""
    for name in (entry_id, f"{entry_id}/{claim.name}"):
        try:
            known = claim_named(name)
        except UnknownEntry:
            continue
        if _essence(known) == _essence(claim):
            return instance_blocks(instance, reproduction(name, instance, without))
    return instance_blocks(instance)


def _essence(claim: Claim) -> object:
    """A structural assumption has no formula, so names count too."""
    return claim.conclusion, claim.conditions, [each.name for each in claim.in_force]


def part_blocks(entry_id: str, found: Finding, is_named: bool, wants_plot: bool) -> Group:
    claim = found.claim
    blocks: list[Block] = []
    if is_named:
        blocks.append(Paragraph((Strong(claim.name), "  ", Badge(found.verdict)), "name"))
    blocks += statement(claim)
    facts = Facts([*hypotheses(claim), *_evidence(found)])
    if not wants_plot:
        blocks.append(facts)
    elif len(str(claim.conclusion)) <= _FITS_BESIDE_A_PLOT:
        blocks = [Group([Group([*blocks, facts]), *plot(found)], "beside")]
    else:
        blocks.append(Group([facts, *plot(found)], "beside"))
    blocks += _caveats(found)
    blocks += proof_blocks(found.proof) if found.proof else []
    if found.counterexample:
        blocks += [Paragraph(Strong("Counterexample")), reproducible(entry_id, claim, found.counterexample)]
    elif found.tightest:
        blocks.append(Fold("The tightest instance", [reproducible(entry_id, claim, found.tightest)]))
    return Group(blocks, "claim")


def _caveats(found: Finding) -> Iterator[Block]:
    if found.evidence:
        yield Paragraph(
            (Strong(wording.sentence(found.evidence)), " ", Prose(wording.sentence(found.reason))), "caveat"
        )
    elif found.reason:
        yield Paragraph(Prose(wording.sentence(found.reason)), "caveat")
    if found.claim.implies:
        stands_for = f" It stands for this: {found.claim.implies.rstrip('.')}."
        label = () if found.evidence else Strong(wording.sentence(FINITE_STATEMENT))
        yield Paragraph((label, Prose(stands_for)), "remark")


def _evidence(found: Finding) -> Iterator[tuple[str, Line]]:
    if found.instances:
        yield from _tried(found)
    if found.undefined:
        yield "Undefined", f"On {found.undefined:,} more instances it has no value."
    if found.tightness is not None:
        yield "Tightness", (Strong(wording.ratio(found.tightness)), _tightness(found))
    if found.claim.tight_when:
        yield "Sharpness", Prose(found.claim.tight_when)
    named = [twin.name for twin in found.twins if twin.name.startswith("numerics.") and not twin.disagreement]
    if named:
        first, *rest = dict.fromkeys(named)
        others = f" and {wording.counted(len(rest), 'other function')}" if rest else ""
        yield "Agrees with", (Code(first), others, ".")


def _tried(found: Finding) -> Iterator[tuple[str, Line]]:
    kinds: Counter[str] = Counter()
    ways: Counter[str] = Counter()
    for words, count in found.kinds.items():
        kind, _, way = words.rpartition(", ") if words.endswith(_WAYS) else (words, "", "")
        kinds[kind] += count
        ways[way] += count
    is_one_kind = len(kinds) == 1 and found.instances > 1
    noun = next(iter(kinds)) if is_one_kind else "instance" + "s" * (found.instances > 1)
    said: list[Line] = [Strong(f"{found.instances:,}"), f" {noun}"]
    sizes = [each for each in found.claim.variables if each.name in found.largest]
    if sizes:
        said += [", up to ", joined(Equation(each, f"{found.largest[each.name]:,}") for each in sizes)]
    said.append(".")
    if ways["enumerated"]:
        rest = f", but for {ways['simulated']:,} that were simulated" if ways["simulated"] else ""
        said.append(f" All their outcomes were enumerated{rest}.")
    elif ways["simulated"]:
        said.append(" Their outcomes were simulated.")
    if 0 < found.at_risk < found.instances:
        said.append(f" It could have failed on {found.at_risk:,} of them.")
    yield "Tried on", tuple(said)
    if len(kinds) > 1:
        yield "Kinds", _kinds(kinds)


def _kinds(kinds: Counter[str]) -> Line:
    """Words with which all of them begin, such as "bandits under", are said once."""
    named = [kind.split() for kind, _ in kinds.most_common()]
    shared = 0
    while all(len(words) > shared + 1 and words[shared] == named[0][shared] for words in named):
        shared += 1
    listed = [
        (" ".join(kind.split()[shared:]), Quiet(f" ({count:,})")) for kind, count in kinds.most_common()
    ]
    return (" ".join(named[0][:shared]) + ": " * bool(shared), joined(listed, "; "), ".")


def _tightness(found: Finding) -> str:
    assert found.tightest
    left, right = wording.sides(found.tightest)
    if found.tightest.left.value == found.tightest.right.value:
        return f": the bound is attained, with {left} on both sides."
    return f": the closest found was {left} against {right}."


def has_plot(found: Finding) -> bool:
    return len(set(found.points)) >= _FEWEST_DOTS and any(
        True for _ in anatomy.relations(found.claim.conclusion)
    )


def plot(found: Finding) -> Sequence[Picture]:
    if not has_plot(found):
        return []
    caption, marked = "Dots: sampled instances.", _point(found.counterexample or found.tightest)
    if marked:
        caption += f" Ring: the {'counterexample' if found.counterexample else 'tightest'}."
    is_bound, axes = anatomy.is_bound(found.claim), ("left side", "right side")
    if is_bound:
        smaller = [anatomy.ordered(each)[0] for each in anatomy.relations(found.claim.conclusion)]
        is_upper = all(
            each.label is Op.PROBABILITY or each in anatomy.bounded(found.claim) for each in smaller
        )
        axes = ("quantity", "bound") if is_upper else ("smaller side", "larger side")
    return [Picture(scatter(found.points, marked, axes, is_bound), caption)]


def _point(instance: Instance | None) -> Point | None:
    if instance is None or instance.relation.label not in RELATIONS:
        return None
    left, right = instance.left.approximately, instance.right.approximately
    if left is None or right is None:
        return None
    return (right, left) if instance.relation.label in (Op.GE, Op.GT) else (left, right)
