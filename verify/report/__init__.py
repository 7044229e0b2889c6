"""Findings as text.

What is said is built once, as the blocks of `blocks`. `terminal`, `html` and `markdown` each lay those out.
JSON comes from the findings themselves, in `data`.
"""
