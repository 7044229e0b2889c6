"""The results that have no machine proof, under what the prover lacks. They are searched like the rest."""

_LACKING = {
    "The prover has no rules for a single trajectory, only for averages over trajectories.": (
        "return-bound",
        "return-recursion",
        "effective-horizon",
    ),
    "It needs the tower rule along the history of any learner, which the prover does not have.": (
        "history-dominance",
        "episodic-regret",
        "average-reward-regret",
        "azuma-hoeffding",
    ),
    "It needs a concentration bound at a count that the data choose, which the prover does not have.": (
        "anytime-radius",
        "ucb-optimism",
        "bonus-optimism",
    ),
    "It rests on what one algorithm does, and the prover knows no algorithm.": (
        "ucb-regret",
        "epsilon-greedy-linear",
        "greedy-linear",
        "optimistic-regret",
        "q-learning-convergence",
    ),
    "The prover has no axioms for frequencies drawn from a declared law.": (
        "l1-deviation",
        "importance-sampling",
        "finite-class-generalization",
    ),
    "The prover has no rules for derivatives.": ("policy-gradient",),
    "The prover has no rules for projections.": ("linear-td", "least-squares-risk"),
    "Its proof has not been written out in steps that the prover can close.": (
        "wait-move",
        "td-target",
        "bernstein",
        "simulation-lemma-tight",
        "optimal-value-perturbation",
        "sublinear-regret",
        "bonus-sum",
        "plug-in-loss",
        "sample-complexity",
        "change-of-measure",
    ),
}
UNPROVED = {name: lack for lack, names in _LACKING.items() for name in names}
