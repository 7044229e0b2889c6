"""Why a file is not read at all, and the limits past which it is not."""

MOST_BYTES = 10_000_000
MOST_NOTEBOOK_BYTES = 100_000_000
MOST_NESTING = 100
MOST_STEPS = 5_000
MOST_FORMULAS = 100_000
MOST_MACRO_USES = 150_000


class Refusal(ValueError):
    """A file that cannot be checked. The message is one line, and names the cause."""

    def of(self, name: str) -> str:
        """After the name of its file."""
        return f"{name}{',' * str(self).startswith(('line ', 'cell '))} {self}"
