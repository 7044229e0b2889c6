"""Findings as text: for a terminal, and as HTML, Markdown and JSON."""
