"""The whole report: an overview, and then each topic's results, with every pitfall after its repair."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

from theorems.catalogue import TOPICS
from verify.findings import Findings, PitfallFinding, ResultFinding, Status, Verdict
from verify.report import wording
from verify.report.blocks import (
    Badge,
    Block,
    Facts,
    Group,
    Items,
    Line,
    Link,
    Meter,
    Paragraph,
    Prose,
    Quiet,
    Section,
    Strong,
    Table,
)
from verify.report.entries import pitfall_section, result_section
from verify.report.evidence import FINITE_STATEMENT, fall_badge
from verify.report.proofs import axioms_section

TITLE = "Reinforcement-learning theory, checked"
Found = ResultFinding | PitfallFinding

_LEGEND: list[tuple[str, Line]] = [
    ("proved", "A machine-checked proof covers every size and value. It was searched as well."),
    ("held", "No counterexample was found. That is evidence, and not a proof."),
    (
        "refuted",
        "There is a counterexample, certified in exact numbers or, where it says so, by a statistical test.",
    ),
    ("undecided", "The search could not settle it, and says why."),
    ("needed", "Without this assumption the result is false: there is a counterexample."),
    ("defines", "Without this assumption the statement has no meaning."),
    ("unneeded", "The proof does without this assumption."),
    ("open", "No counterexample was found without this assumption. It may still be needed."),
]
_TERMS = [
    (
        "Instances",
        "The random and corner cases that met every assumption, and on which both sides were computed.",
    ),
    (
        "Tightness",
        "The largest ratio found of the quantity to its bound. At 1, the bound is attained. "
        "A range spans the parts of a result.",
    ),
    (
        "Limits",
        "A limit is checked through a finite statement, or else by simulation only.",
    ),
    ("Near miss", "The result with one choice changed, such as the norm. It should be refuted."),
    ("Pitfall", "A plausible claim that is false. It follows the result that says it rightly."),
]


def by_topic(findings: Findings) -> dict[str, list[Found]]:
    """Under each topic's key. A pitfall goes after its repair, if that was run too."""
    topics: dict[str, list[Found]] = {}
    for found in findings.results:
        beside = [each for each in findings.pitfalls if each.pitfall.repaired_by == found.result.id]
        topics.setdefault(found.result.topic, []).extend([found, *beside])
    ids = {found.result.id for found in findings.results}
    for each in findings.pitfalls:
        if each.pitfall.repaired_by not in ids:
            topics.setdefault(each.pitfall.topic, []).append(each)
    return {topic: topics[topic] for topic in dict.fromkeys([*TOPICS, *topics]) if topic in topics}


def surprises(findings: Findings) -> Iterator[tuple[str, str]]:
    """The id of each entry that did not come out as the catalogue says, and what happened."""
    for found in findings.results:
        for part in found.parts:
            which = f"the part “{part.claim.name}”" if len(found.parts) > 1 else "it"
            if part.counterexample:
                yield found.result.id, f"{which} is refuted: {wording.comparison(part.counterexample)}"
            elif part.verdict is Verdict.UNDECIDED:
                yield found.result.id, f"{which} is undecided: {part.reason}"
    for axiom in findings.axioms:
        if not axiom.verdict.stands:
            yield (
                "axioms",
                f"the axiom “{axiom.claim.name}” is {axiom.verdict}",
            )
    for each in findings.pitfalls:
        if each.finding.verdict is not Verdict.REFUTED:
            yield (
                each.pitfall.id,
                f"this pitfall was not refuted: {each.finding.reason or 'no counterexample was found'}",
            )


def totals(findings: Findings) -> list[tuple[str, str]]:
    """Each is a figure, and the words that follow it."""
    results, pitfalls = findings.results, [each.finding for each in findings.pitfalls]
    misses = [each for found in results for each in found.near_misses]
    statuses = Counter(each.status for found in results for each in found.assumptions)
    counts = [
        (sum(each.verdict.stands for each in results), len(results), "results held"),
        (sum(each.verdict is Verdict.PROVED for each in results), len(results), "results proved"),
        (sum(each.verdict is Verdict.REFUTED for each in pitfalls), len(pitfalls), "pitfalls refuted"),
        (statuses[Status.NEEDED], statuses.total(), "assumptions shown to be needed"),
        (sum(each.verdict is Verdict.REFUTED for each in misses), len(misses), "near misses refuted"),
    ]
    tried = sum(each.instances for each in results)
    return [(f"{some} of {of}", what) for some, of, what in counts if of] + [
        (f"{tried:,}", "instances tried")
    ] * bool(tried)


def needs(found: ResultFinding) -> str:
    needed = sum(each.status is Status.NEEDED for each in found.assumptions)
    return f"{needed} of {len(found.assumptions)}" if found.assumptions else ""


def is_through_finite(found: ResultFinding) -> bool:
    return any(part.claim.implies and not part.evidence for part in found.parts)


def report_blocks(findings: Findings) -> list[Block]:
    topics = by_topic(findings)
    run = f"{_program()} · seed {findings.seed} · effort {findings.effort}"
    blocks: list[Block] = [
        Paragraph(run, "source"),
        Paragraph(
            "Each result was attacked on random and corner-case instances. Then each of its assumptions was "
            "dropped in turn, to see whether the result survives without it.",
            "lead",
        ),
        Group([Paragraph((Strong(figure), f" {what}")) for figure, what in totals(findings)], "tiles"),
    ]
    if unexpected := [(Link(name, name), Prose(f": {what}.")) for name, what in surprises(findings)]:
        blocks.append(Group([Paragraph(Strong("Needs attention")), Items(unexpected)], "alert"))
    blocks.append(Section("Overview", [_overview(topics), _legend()], "overview", "topic"))
    for topic, entries in topics.items():
        sections = [_section(each, findings) for each in entries]
        blocks.append(Section(TOPICS.get(topic, "Theorems"), sections, f"topic-{topic}", "topic"))
    return blocks + [axioms_section(findings.axioms)] * bool(findings.axioms)


def _program() -> str:
    try:
        return f"rl-verify {version('rl-verify')}"
    except PackageNotFoundError:
        return "rl-verify, from a checkout"


def _section(found: Found, findings: Findings) -> Section:
    if isinstance(found, PitfallFinding):
        return pitfall_section(found)
    return result_section(
        found, [x.pitfall for x in findings.pitfalls if x.pitfall.repaired_by == found.result.id]
    )


def _overview(topics: dict[str, list[Found]]) -> Table:
    rows: list[list[Line]] = []
    for topic, entries in topics.items():
        rows += [[TOPICS[topic]]] if topic in TOPICS else []
        rows += map(_row, entries)
    return Table(("Result", "Verdict", "Instances", "Tightness", "Assumptions needed"), rows, "overview")


def _row(found: Found) -> list[Line]:
    if isinstance(found, PitfallFinding):
        title = (Quiet("Pitfall: "), Link(found.pitfall.title, found.pitfall.id))
        return [title, fall_badge(found.finding), "", "", ""]
    caveat = found.evidence or FINITE_STATEMENT * is_through_finite(found)
    tightness = found.tightness
    ratios = sorted(part.tightness for part in found.parts if part.tightness is not None)
    spread = " to ".join(dict.fromkeys(map(wording.ratio, ratios[:1] + ratios[-1:])))
    return [
        (Link(found.result.title, found.result.id), Quiet(f" ({caveat})") if caveat else ""),
        Badge(found.verdict),
        f"{found.instances:,}",
        Quiet("–") if tightness is None else Meter(spread, tightness),
        needs(found),
    ]


def _legend() -> Section:
    words = Table([], [(Badge(word), meaning) for word, meaning in _LEGEND], "legend")
    return Section("How to read this", [Group([words, Facts(_TERMS)], "pair key")])
