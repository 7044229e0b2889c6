"""The trusted part of the prover. Read `nodes`, `algebra`, `binding`, `meaning`, `sequent`, `solver`, `rules`."""
