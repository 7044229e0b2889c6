"""Proofs for every size and value. `kernel/` checks each inference, and the rest searches for them."""
