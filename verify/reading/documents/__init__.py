"""From a file in any of four formats to one outline of words and formulas, each with its place."""
