"""From one formula's text, in LaTeX, Unicode or plain text, to typed terms.

`syntax` makes a tree of it, `meaning` gives the tree its types, `lexicon` has each setting's names, and
`naming` the student's own.
"""

from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.naming.phrases import define, deterministic, fix, greedy, introduce, maximiser
from verify.reading.formulas.relations import expression, read
from verify.reading.formulas.results import Form, Reading, Relation
from verify.reading.formulas.scope import Scope
from verify.reading.formulas.survey import likely_setting
from verify.reading.formulas.syntax.layout import continues, has_relation
from verify.reading.formulas.syntax.spellings import is_word

__all__ = [
    "Form", "Reading", "Relation", "Scope", "Unreadable", "continues", "define", "deterministic",
    "expression", "fix", "greedy", "has_relation", "introduce", "is_word", "likely_setting", "maximiser",
    "read",
]  # fmt: skip
