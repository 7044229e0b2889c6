"""Checking a derivation: each step goes to the judge, and a failure gets the benefit of every doubt."""
