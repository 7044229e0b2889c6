"""The trusted part of the prover. `rules.py` has the rules, and the rest says what they speak of."""
