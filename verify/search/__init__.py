"""The hunt for counterexamples: corner-rich batches, climbing on the violation, and shrinking."""
