"""The one place where a finding becomes `proved`."""

from collections.abc import Sequence
from dataclasses import replace

from theorems.claim import Claim
from verify.findings import Finding, Verdict


class ProofClash(AssertionError):
    """A claim has both a proof and a counterexample. The kernel, an axiom or the evaluator is wrong."""


def has_proof(claim: Claim) -> bool:
    """A guide to how hard to search. It is no verdict, since the assumptions may contradict each other."""
    from verify.proof.proving import prove

    return prove(claim) is not None


def with_proof(finding: Finding, earlier: Sequence[Claim] = ()) -> Finding:
    """Only what has held can be proved: the search has then shown an instance that meets the assumptions."""
    if finding.verdict is Verdict.UNDECIDED or finding.evidence or finding.undefined_at:
        return finding
    # The prover takes a while to load, and many commands never need it.
    from verify.proof.accounting import account_of

    if not (proof := account_of(finding.claim, earlier)):
        return finding
    if failure := finding.counterexample:
        raise ProofClash(
            f"internal error: '{finding.claim.conclusion}' was proved, and yet is false at {failure.values}. "
            f"The proof rests on {', '.join(each.name for each in proof.axioms) or 'no axiom'}."
        )
    return replace(finding, verdict=Verdict.PROVED, proof=proof)
