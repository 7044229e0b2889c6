"""Theorem-audit assignments: making them, reading the answers, and marking them."""
