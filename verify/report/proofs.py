"""A proof, line by line, and the axioms that proofs rest on."""

from collections.abc import Sequence

from verify.findings import Finding
from verify.proof.account import Account
from verify.proof.account import Line as ProofLine
from verify.report import wording
from verify.report.blocks import (
    Badge,
    Block,
    Facts,
    Fold,
    Line,
    Link,
    Paragraph,
    Prose,
    Quiet,
    Section,
    Strong,
    Table,
    joined,
)


def proof_blocks(proof: Account) -> list[Block]:
    """A proof of one line only gives its reason, since that line is the statement above it."""
    facts: list[tuple[str, Line]] = []
    if len(proof.lines) == 1:
        facts.append(("Proof", Prose(f"{proof.reason}.")))
    if proof.lemmas:
        facts.append(("Lemmas", ", ".join(lemma.name for lemma, _ in proof.lemmas)))
    axioms = joined(Link(each.name, "axioms") for each in proof.axioms)
    facts.append(("Axioms", axioms or "None but the arithmetic of real numbers."))
    if proof.assumptions:
        facts.append(("Rests on", ", ".join(proof.assumptions)))
    chain: list[Block] = [Paragraph(Strong("Proof")), _chain(proof.lines)] if len(proof.lines) > 1 else []
    lemmas: list[Block] = []
    for lemma, lines in proof.lemmas:
        given = joined((each for assumption in lemma.assumptions for each in assumption.conditions), "; ")
        lemmas += [
            Paragraph((Strong(Prose(lemma.words or lemma.name)), (", given ", given) if given else ())),
            _chain(lines),
        ]
    summary = f"{wording.counted(len(proof.lemmas), 'lemma')} that the proof cites"
    return [*chain, Facts(facts), *([Fold(summary, lemmas)] if lemmas else [])]


def _chain(lines: Sequence[ProofLine]) -> Table:
    rows: list[list[Line]] = [
        [Quiet(str(number)), line.statement, Quiet(Prose(line.reason))]
        for number, line in enumerate(lines, 1)
    ]
    return Table([], rows, "proof")


def axioms_section(axioms: Sequence[Finding]) -> Section:
    rows: list[list[Line]] = []
    for found in axioms:
        given = joined(
            (each for assumption in found.claim.assumptions for each in assumption.conditions), "; "
        )
        statement = (found.claim.conclusion, (Quiet(", given "), given) if given else ())
        rows.append(
            [(found.claim.name, Quiet((": ", Prose(found.claim.words)))), statement, Badge(found.verdict)]
        )
    lead = (
        "Every proof rests on these, on the definitions of its symbols, and on z3 for arithmetic. "
        "They are not proved, but they are attacked like any other claim."
    )
    blocks: list[Block] = [Paragraph(lead, "lead"), Table(("Axiom", "Statement", "Verdict"), rows, "proof")]
    return Section("Axioms", blocks, "axioms", "topic")
