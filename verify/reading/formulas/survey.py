"""What the symbols of a whole claim point to, before any of it is read: its setting, and its norm."""

import re
from collections.abc import Iterable

from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.syntax.lexer import tokenize
from verify.reading.formulas.syntax.tokens import Sort, Tokens

# These match an outline, in which `\hat P_h(s')` is `hat:P _{h} ( s ' )`.
_SCRIPTS = r"(?: [_^]\{[^{}]*\}| ')*"
_ON_AN_MDP = re.compile(
    rf"\b[VvQqTPrdA]\}}?{_SCRIPTS} (?:[_^]\{{[^{{}}]*(?:\\pi|\*|star)|\*)"
    rf"|\\pi{_SCRIPTS} \( [as]|\b[PRrQ]{_SCRIPTS} \( (?:s|cdot)\b|\b[pq] \( s '? ?[|,]"
    r"|\bJ \( \S*\\pi|\\mathcal\{T\}|R _\{\\max|\\gamma (?:\w+:)?P\b"
    r"|\bG _\{t|\bS _\{[t0]|\\rho _\{0|(?:hat|tilde):[PrV]\b"
)
_STAGED = re.compile(rf"(?:\b[VQPrdA]|\\pi){_SCRIPTS} _\{{[hH]\b")
_ESTIMATED = re.compile(r"hat:(?:[PrVQvq]\b|\\pi)|\bN \( s")
_SAMPLED = re.compile(r"(?<![\w\\:])[nN]\b|\\delta|\\Pr\b|(?:E\}?|Var\}) [\[(] [^\]]*hat:")
_ON_ARMS = re.compile(
    r"Regret|\\(?:Delta|mu) _\{(?:a|A|[ik]\})|\\mu (?:\^\{(?:\*|star)|\*)"
    r"|\bN _\{[tTai]\b|\\mu _\{[tT][^{}]*\} \(|UCB|U C B"
)
_ROUNDS = re.compile(r"\b[AR] _\{t\}")
_ON_SAMPLES = re.compile(r"\bX _\{|(?:hat|bar):(?:\\mu|X)|\\sigma \^\{2\}|(?:E\}?|Var\}) [\[(] X")
_NORM = re.compile(r"\| _\{(\\infty|\\inf|\\max|1|2)\}")


def _spelled(tokens: Tokens) -> str:
    def one(text: str, sort: Sort, note: str, args: Iterable[Tokens]) -> str:
        inside = " ".join(map(_spelled, args))
        if sort is Sort.SCRIPT:
            return f"{text}{{{re.sub('[{}]', '', inside)}}}"
        if sort is Sort.NAME:
            return f"{note}:{text}" if note else text
        if sort is Sort.GROUP:
            return f"{text} {inside} {note}"
        return (
            ")"
            if sort is Sort.CLOSE and text == "("
            else "]"
            if sort is Sort.CLOSE
            else f"{text} {inside}".strip()
        )

    return " ".join(
        one(t.text, t.sort, t.note, t.args) for t in tokens if t.sort not in (Sort.TEXT, Sort.ERROR)
    )


def outline(texts: Iterable[str]) -> str:
    """All the formulas in one spelling."""
    found = []
    for text in texts:
        try:
            found.append(_spelled(tokenize(text[:5000])))
        except (Unreadable, RecursionError):
            continue
    return " ; ".join(found) + " ;"


def likely_setting(texts: Iterable[str]) -> str:
    text = outline(texts)
    if _STAGED.search(text) and r"\gamma" not in text:
        return "episodic"
    if _ON_AN_MDP.search(text):
        return "generative" if _ESTIMATED.search(text) and _SAMPLED.search(text) else "mdp"
    if _ON_ARMS.search(text) or _ROUNDS.search(text):
        return "bandit"
    return "samples" if _ON_SAMPLES.search(text) else "algebra"


def only_norm(text: str) -> str:
    named = {name if name.isdigit() else "inf" for name in _NORM.findall(text)}
    return named.pop() if len(named) == 1 else ""


def has_bare_value(text: str) -> bool:
    return bool(re.search(r"\bV (?:_\{[hH][^{}]*\} )?(?![_^'])", text)) and not re.search(
        r"\\pi|[\^]\{(?:\*|star)|\\mathcal\{T\}|\bT V\b", text
    )
