"""From what a student wrote to claims."""
