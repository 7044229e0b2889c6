"""Every lab, by name, in the order of the chapters."""

from verify.labs import (
    bandits,
    confidence,
    generalization,
    learning,
    model_error,
    optimism,
    sample_sizes,
    ucb_index,
    value_iteration,
)

LABS = {
    lab.name: lab
    for lab in (
        value_iteration.WAIT_MOVE,
        learning.SAMPLED_UPDATES,
        learning.POLICY_GRADIENT,
        confidence.HOEFFDING,
        confidence.VISIT_COUNTS,
        model_error.MODEL_ERROR,
        ucb_index.UCB_INDEX,
        bandits.EXPLORATION,
        sample_sizes.SAMPLE_COMPLEXITY,
        optimism.OPTIMISM,
        model_error.PLUG_IN,
        generalization.APPROXIMATION,
        bandits.REGRET_CURVES,
        bandits.ARM_COUNT,
        model_error.DISCOUNT,
        optimism.OPTIMISTIC_PLANNING,
        generalization.COVERAGE,
    )
}
