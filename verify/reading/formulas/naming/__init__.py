"""The student's own names: declared, defined, or introduced in words."""
