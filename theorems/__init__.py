"""Says what is true, in sympy, and judges nothing. `theorems.catalogue` lists the results."""
