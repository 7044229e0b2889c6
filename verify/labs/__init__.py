"""The chapters' experiments, as data.

A `Lab` has typed parameters and a pure `run`, which returns a frozen `Result`. `catalogue` lists the labs;
`terminal`, `plot` and `data` present a result, and know nothing of any one lab.
"""
