"""Every lab, by name, in the order of the chapters."""

from verify.labs import bandits, confidence, generalization, model_error, optimism, value_iteration

LABS = {
    lab.name: lab
    for lab in (
        value_iteration.WAIT_MOVE,
        confidence.HOEFFDING,
        confidence.VISIT_COUNTS,
        model_error.MODEL_ERROR,
        optimism.UCB_INDEX,
        bandits.EXPLORATION,
        confidence.SAMPLE_COMPLEXITY,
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
