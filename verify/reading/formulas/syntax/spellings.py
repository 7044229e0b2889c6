"""The ways to spell one thing, in LaTeX, in Unicode and in plain text."""

import re
import unicodedata

from verify.reading.formulas.syntax.tokens import Sort


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in rows.items() for spelling in spellings.split()}


def _each(spellings: str) -> frozenset[str]:
    return frozenset(spellings.split())


_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_SMALL += " upsilon phi chi psi omega"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_GREEK = {name: f"\\{name}" for name in f"{_SMALL} {_CAPITAL}".split()} | {"epsilon": r"\varepsilon"}

# Operators that are written as a word, with or without a backslash.
_OPERATORS = _table(
    {
        r"\log": "log ln Log",
        r"\exp": "exp",
        r"\max": "max",
        r"\min": "min",
        r"\sup": "sup",
        r"\inf": "inf",
        r"\lim": "lim limsup liminf",
        r"\arg": "arg",
        r"\argmax": "argmax",
        r"\argmin": "argmin",
        r"\sum": "sum Sum",
        r"\prod": "prod",
        r"\Pr": "Pr Prob",
        r"\mathrm{Var}": "Var var",
        r"\mathrm{Cov}": "Cov cov",
        r"\mathrm{KL}": "KL",
        r"\mathrm{kl}": "kl",
        r"\mathrm{TV}": "",
        r"\mathrm{span}": "span Span",
        r"\mathrm{rank}": "rank",
        r"\mathrm{diag}": "diag",
        r"\mathrm{abs}": "abs",
        r"\mathrm{binom}": "",
        r"\mathrm{floor}": "floor",
        r"\mathrm{ceil}": "ceil",
        r"\mathrm{greedy}": "greedy Greedy",
        r"\mathrm{Regret}": "Regret regret Reg",
        r"\infty": "infty infinity infin",
    }
)
WORDS = _GREEK | _OPERATORS | {"eps": r"\varepsilon", "varepsilon": r"\varepsilon"}
# A bracket after one of these is its argument.
FUNCTIONS = {*_OPERATORS.values(), r"\mathbb{E}", r"\mathbf{1}", r"\bigcup", r"\bigcap", "E", "I"} - {
    r"\infty"
}
# Words that are whole in a plain subscript, where LaTeX would take only the first letter.
LABELS = frozenset({"opt", "eff", "old", "new", "gap", "TV", "sp", "ref"})
# Plain text for a decorated letter.
JOINED = {"Rmax": ("R", "max"), "rmax": ("r", "max"), "Vmax": ("V", "max")}

_NAMES = {f"\\{word}": name for word, name in WORDS.items()} | _table(
    {
        r"\phi": r"\varphi",
        r"\theta": r"\vartheta",
        r"\rho": r"\varrho",
        r"\Delta": r"\varDelta \triangle ∆",
        r"\ell": r"\ell ℓ",
        r"\infty": "∞",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": r"\int ∫",
        r"\bigcup": r"\bigcup ⋃ \bigvee",
        r"\bigcap": r"\bigcap ⋂ \bigwedge",
        r"\top": r"\top \intercal ⊤",
        r"\emptyset": r"\emptyset \varnothing ∅",
        r"\dagger": r"\dagger †",
        r"\mathbb{R}": r"\R \Reals \reals",
        r"\mathbb{N}": r"\N \natnums",
        r"\mathbb{Z}": r"\Z",
        r"\mathbb{E}": r"\E",
    }
)
_SIGNS = _table(
    {
        "=": r"= == \equiv ≡",
        "<=": r"<= \le \leq \leqslant \leqq \preceq ≤ ⩽ ≦",
        ">=": r">= \ge \geq \geqslant \geqq \succeq ≥ ⩾ ≧",
        "<": r"< \lt",
        ">": r"> \gt",
        "!=": r"!= =/= \ne \neq ≠",
        ":=": r":= \coloneqq \coloneq \doteq \triangleq \defeq \eqdef ≔ ≜ ≐ ≝",
        "=:": r"=: \eqqcolon ≕",
        "in": r"\in ∈",
        "not in": r"\notin ∉",
        "subset": r"\subseteq \subset ⊆ ⊂",
        "superset": r"\supseteq \supset ⊇ ⊃",
        "approx": r"\approx \simeq \cong ~= ≈ ≃",
        "~": r"\sim ∼",
        "to": r"\to \rightarrow \longrightarrow \mapsto \uparrow \downarrow -> → ↦",
        "order": r"\lesssim \gtrsim \propto \asymp \ll \gg ≲ ≳ ∝ ≪ ≫",
        "gets": r"\leftarrow \gets ←",
    }
)
_ARROWS = _table(
    {
        "=>": r"=> ==> \implies \Rightarrow \Longrightarrow ⇒ ⟹",
        "<=>": r"<=> <==> \iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        "<==": r"<== \impliedby \Leftarrow \Longleftarrow ⇐ ⟸",
    }
)
_MARKS = _table(
    {
        "+": "+",
        "-": "- − – ‐",
        "*": r"* \ast ∗",
        "star": r"\star ⋆ ★",
        "cdot": r"\cdot \cdotp \bullet · ⋅ ∙ •",
        "times": r"\times ×",
        "/": r"/ \div \slash ÷ ∕ ⁄",
        "odot": r"\odot ⊙",
        "circ": r"\circ ∘",
        "cup": r"\cup ∪",
        "cap": r"\cap ∩",
        "minus": r"\setminus",
        "vee": r"\vee \lor ∨",
        "wedge": r"\wedge \land ∧",
        "!": "!",
        "'": r"' \prime ′ ’",
        ",": ", ;",
        ":": r": \colon",
        ".": ".",
        "%": r"\% %",
        "over": r"\over",
        "choose": r"\choose",
        "not": r"\neg \lnot \not ¬",
    }
)
_KEYS = _table({"all": r"\forall ∀", "some": r"\exists ∃", "so": r"\therefore ∴", "and": r"\&"})
_OPENERS = _table(
    {
        "(": "(",
        "[": r"[ \lbrack",
        "{": r"\{ \lbrace",
        "<": r"\langle ⟨ 〈",
        "floor": r"\lfloor ⌊",
        "ceil": r"\lceil ⌈",
    }
)
_CLOSERS = _table(
    {
        "(": ")",
        "[": r"] \rbrack",
        "{": r"\} \rbrace",
        "<": r"\rangle ⟩ 〉",
        "floor": r"\rfloor ⌋",
        "ceil": r"\rceil ⌉",
    }
)
_BARS = _table({"|": r"| \vert \lvert \rvert \mid ∣", "||": r"\| \Vert \lVert \rVert \parallel ‖ ∥"})
FACING = _table(
    {"left": r"\lvert \lVert \left \bigl \Bigl \biggl \Biggl", "middle": r"\mid \middle"}
) | _table({"right": r"\rvert \rVert \right \bigr \Bigr \biggr \Biggr"})

SYMBOLS: dict[str, tuple[Sort, str]] = {
    spelling: (sort, text)
    for sort, table in {
        Sort.NAME: _NAMES,
        Sort.SIGN: _SIGNS,
        Sort.ARROW: _ARROWS,
        Sort.MARK: _MARKS,
        Sort.KEY: _KEYS,
        Sort.OPEN: _OPENERS,
        Sort.CLOSE: _CLOSERS,
        Sort.BAR: _BARS,
        Sort.DOTS: _table({"...": r"... \dots \ldots \cdots \dotsb \dotsc \dotsm \vdots … ⋯ .."}),
        Sort.BREAK: _table({"break": r"\\ \cr \newline"}),
        Sort.TAB: {"&": "&"},
        Sort.GAP: _table({"gap": r"\quad \qquad \hfill"}),
    }.items()
    for spelling, text in table.items()
}

ACCENTS = _table(
    {
        "hat": "\\hat \\widehat \u0302",
        "tilde": "\\tilde \\widetilde \u0303",
        "bar": "\\bar \\overline \u0304 \u0305",
        "underline": r"\underline",
        "check": r"\check",
    }
)
FONTS = _table(
    {
        "mathcal": r"\mathcal \mathscr \cal",
        "mathbb": r"\mathbb \mathbbm \mathds \Bbb \bbold",
        "mathbf": r"\mathbf \boldsymbol \bm \bf \pmb \vec \bold",
        "mathfrak": r"\mathfrak",
    }
)
# These hold a word, or prose.
UPRIGHT = _each(
    r"""
    \text \textrm \textnormal \textup \textit \textbf \textsf \texttt \textsc \mbox \hbox \emph \mathrm
    \mathsf \mathit \mathtt \operatorname \operatorname* \intertext \shortintertext
    """
)
BUILDERS = _table(
    {"frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \dbinom \tbinom"}
)
SIZES = frozenset(
    [r"\left", r"\right", r"\middle"]
    + [f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")]
)
IGNORED = _each(
    r"""
    \, \; \: \! \> \/ $ \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag
    \qedhere \qed \blacksquare \square \Box \checkmark \allowbreak \thinspace \enspace \medspace
    \thickspace \space \negthinspace \strut \mathstrut \small \large \Large \relax \it \displaybreak ∎ □
    ■ ✓
    """
)
# Each of these goes, with its argument.
DROPPED = _each(
    r"""
    \label \tag \tag* \hspace \hspace* \vspace \mspace \phantom \hphantom \vphantom \color \eqref \ref
    \cancel
    """
)
# Each of these goes, and leaves its argument.
WRAPPERS = _each(
    r"""
    \boxed \mathop \mathbin \mathrel \mathord \mathopen \mathclose \smash \ensuremath \substack
    \mathclap \mathrlap \mathllap \lefteqn \shoveleft \shoveright \underbrace \overbrace
    """
)
# The physics package's brackets, which people use without defining them.
ENCLOSING = {r"\abs": "|", r"\norm": "||", r"\floor": "floor", r"\ceil": "ceil"}

_NOUN = r"(?:\s+(?:(?:state.action\s+)?pair|state|action|arm|stage|integer|round|policie|policy)s?\b)?"
_PHRASES = {
    "level": r"with\s+prob(?:ability\b|\.|\b)(?:\s+at\s+least\b)?|w\.\s?p\.(?:\s*at\s+least\b)?",
    "likely": r"with\s+(?:high|overwhelming)\s+probability\b|w\.\s?h\.\s?p\.?",
    "iff": r"if\s+and\s+only\s+if\b|iff\b",
    "implies": r"(?:which\s+)?implies(?:\s+that)?\b",
    "some": rf"(?:for\s+some|for\s+at\s+least\s+one|there\s+(?:exists?|is)(?:\s+an?(?=\s))?|exists)\b{_NOUN}",
    "all": rf"(?:simultaneously\s+)?(?:for\s+(?:all|every|each|any)|forall|for)\b{_NOUN}",
    "such": r"such\s+that\b|s\.\s?t\.",
    "and": rf"and\b(?!\s+(?:so|hence|thus|therefore)\b){_NOUN}",
    "or": r"or\b",
    "if": r"(?:if|when|whenever|(?:provided|assuming)(?:\s+that)?|as\s+long\s+as)\b",
    "then": r"then\b",
    "otherwise": r"(?:otherwise|else)\b|o\.w\.",
    "where": r"(?:where|with)\b",
    "so": r"(?:and\s+)?(?:so(?:\s+that)?|hence|thus|therefore|that\s+is|equivalently)\b|i\.e\.",
    "surely": r"almost\s+surely\b|a\.s\.|(?:entry|point|component|element|coordinate)-?wise\b",
}
PHRASE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PHRASES.items()), re.IGNORECASE)
REASON = re.compile(r"[\s,(\[]*(?:by|since|because|using|from|via|as|due|see|cf)\b", re.IGNORECASE)
# Words beside a relation are taken for its reason, unless they open in one of these ways.
HEDGE = re.compile(
    r"[\s,(\[]*(?:on|under|with|where|given|when\w*|if|for|unless|only|except|provided|assum\w+|suppos\w+|and|or"
    r"|but|in\s+(?:expectation|probability|(?:the|this)\s+\w*\s?case)|up\s+to|approx\w*|roughly|not|false|wrong"
    r"|(?:we\s+)?(?:want|need)|goal|to\s+(?:show|prove|be)|eventually|asymptotically)\b",
    re.IGNORECASE,
)


def is_word(word: str) -> bool:
    """Whether plain text uses these letters as one symbol."""
    return word in WORDS or word in JOINED or word == "sqrt"


def unicode_letter(character: str) -> tuple[str, str, str] | None:
    """The letter, font and accent of a character such as γ, 𝔼 or Ṽ."""
    name = unicodedata.name(character, "")
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if len(marks) > 1 or (marks and marks[0] not in ACCENTS):
        return None
    font = "mathbb" if "DOUBLE-STRUCK" in name else "mathcal" if "SCRIPT" in name else ""
    accent = ACCENTS[marks[0]] if marks else ""
    if base.isascii() and (base.isalpha() or (base == "1" and "MATHEMATICAL" in name)):
        return base, font or ("mathbf" if base == "1" else ""), accent
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(base, "")):
        word = greek[2].lower().replace("lamda", "lambda")
        letter = _GREEK.get(word.title() if greek[1] == "CAPITAL" else word)
        return (letter, "", accent) if letter else None
    return None


def unicode_script(character: str) -> str:
    """`^` for a raised character such as ², `_` for a lowered one, and otherwise nothing."""
    return {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).partition(" ")[0], "")
