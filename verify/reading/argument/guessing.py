"""The setting of a claim that names none."""

import re
from collections.abc import Sequence

from verify.reading.formulas import Form, Scope, has_relation, likely_setting, read
from verify.reading.prose import lexicon

# The settings whose symbols may be taken for those of each one.
_NEIGHBOURS = {
    "algebra": ("mdp", "samples", "bandit"),
    "mdp": ("generative", "episodic"),
    "episodic": (),
    "generative": ("mdp", "samples"),
    "samples": ("bandit", "generative"),
    "bandit": ("samples",),
}
_MOST_FORMULAS = 60


def pointed_to(formulas: Sequence[str], words: str) -> str:
    likely, text = likely_setting(formulas), " ".join(formulas)
    if likely == "mdp" and re.search(r"hat\W*\\mu_\{?n", text) and not re.search(r"[VQ]|\\pi|\(s", text):
        return "samples"
    if likely == "mdp" and lexicon.SAMPLING.search(words) and re.search(r"hat\W*[rP]", text):
        return "generative"
    has_arms = re.search(r"\b(?:arms?|ucb1?|bandit)\b", words) and re.search(r"mu\}?(?:_\w)?\(", text)
    return "bandit" if likely in ("samples", "algebra") and has_arms else likely


def best_read(formulas: Sequence[str], likely: str) -> str:
    """The likely setting, unless a neighbour of it leaves much less unread."""
    unread = _unread(formulas, likely)
    if not (unread and _NEIGHBOURS[likely]):
        return likely
    counts = {each: _unread(formulas, each) for each in _NEIGHBOURS[likely]}
    best = min(counts, key=counts.__getitem__)
    return best if 2 * counts[best] < unread else likely


def _unread(formulas: Sequence[str], setting: str) -> int:
    scope, count = Scope(setting).informed_by(formulas), 0
    for text in [each for each in formulas if has_relation(each)][:_MOST_FORMULAS]:
        reading = read(text, scope, assuming=True)
        scope, count = reading.scope, count + sum(each.form is Form.UNREADABLE for each in reading.relations)
    return count
