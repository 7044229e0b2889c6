"""Formulas as MathML Core, which browsers lay out without a script.

latex2mathml does the converting. What it gives is then cut down to a list of known elements, since names
come from users, and mended where browsers would space it unlike TeX.
"""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from theorems.language import Term, latex

_TOKENS = {"mi", "mn", "mo", "mtext"}
_SCRIPTS = {"msub", "msup", "msubsup", "munder", "munderover"}
_ELEMENTS = (
    _TOKENS
    | _SCRIPTS
    | {"mfrac", "mover", "mpadded", "mroot", "mrow", "mspace", "msqrt", "mtable", "mtd", "mtr"}
)
_ATTRIBUTES = {
    "accent",
    "form",
    "height",
    "linethickness",
    "lspace",
    "mathvariant",
    "rspace",
    "stretchy",
    "width",
}
_ALPHABETS = {"bold": "BOLD", "double-struck": "DOUBLE-STRUCK", "script": "SCRIPT"}
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯"}
_WITH_LIMITS = {"∑", "∏", "max", "min", "sup", "inf", "lim"}
_OPENING, _CLOSING = set("([{"), set(")]}")
_BREAKS = set("=<>≤≥≠+−⇒⇔") | {"and", "or"}
_BARS = re.compile(r"(?<!\\left)(?<!\\right)\\([lr])([vV]ert)(?![a-zA-Z])")
_PRIMES = ("′", "″", "‴")
_THIN = "0.167em"


def source_of(term: Term) -> str:
    """Its LaTeX. A name such as path_length is a word, and not a product of letters with a subscript."""
    source = latex(term)
    for name in (each.label.latex for each in term.variables):
        if re.fullmatch("[a-z]{3}[a-z_]*", name):
            word = rf"\\text{{{name.replace('_', ' ')}}}"
            source = re.sub(rf"(?<![\\{{a-zA-Z]){name}(?![a-zA-Z])", word, source)
    return source


@lru_cache(maxsize=4096)
def typeset(source: str, display: bool = False) -> str:
    """LaTeX as HTML: one `<math>` for each stretch between the places where a line may break.

    What cannot be converted is shown as its source.
    """
    sized = _BARS.sub(lambda bar: "\\left" * (bar[1] == "l") + "\\right" * (bar[1] == "r") + bar[0], source)
    try:
        (row,) = convert_to_element(sized)
    except Exception:  # Its errors share no base class.
        return f"<code>{escape(source)}</code>"
    _mend(row, display)
    pieces, depth = [""], 0
    for child in row:
        # A closing bracket may carry a script.
        sign = (child[0] if child.tag in _SCRIPTS else child).text
        depth += (sign in _OPENING) - (sign in _CLOSING)
        is_break = (child.text or "").strip() in _BREAKS and child.get("form") != "prefix"
        if pieces[-1] and is_break and not depth:
            pieces.append("")
            child.set("form", "infix")
        pieces[-1] += _written(child)
    style = ' displaystyle="true"' * display
    # The empty row keeps the space before a leading operator, which a browser would otherwise drop.
    return "<wbr>".join(f"<math{style}><mrow></mrow>{piece}</math>" for piece in pieces)


def _mend(node: Element, display: bool) -> None:
    for child in node:
        _mend(child, display)
    for script in node[1:] if node.tag in _SCRIPTS else ():
        for sign in script.iter("mo"):
            # In a script, TeX leaves no room around a sign.
            sign.attrib |= {"lspace": "0", "rspace": "0.1em" if sign.text in (",", ":") else "0"}
    text = node.text = unescape(node.text or "")
    if alphabet := _ALPHABETS.get(node.get("mathvariant", "")):
        node.text = "".join(_in_alphabet(letter, alphabet) for letter in text)
        del node.attrib["mathvariant"]
    elif node.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        node.set("mathvariant", "normal")
    elif text == ":":
        node.tag = "mo"
        node.attrib = {"lspace": "0.1em", "rspace": "0"}
    elif node.tag == "mo" and (text.isalpha() or text in "*⊤/."):
        node.text = text.replace("*", "∗")
        node.attrib = {"lspace": "0", "rspace": "0"}
    elif node.tag == "mo" and text in "|‖" and "stretchy" not in node.attrib:
        node.attrib = {"stretchy": "false", "lspace": "0", "rspace": "0"}
    elif node.tag == "mover" and node[-1].text in _ACCENTS:
        _mend_accent(node)
    elif node.tag == "msup" and node[1].text in _PRIMES:
        # The font's primes are raised already.
        node.tag = "mrow"
    elif node.tag == "msubsup" and node[2].text in _PRIMES:
        primed = Element("mrow")
        primed.extend([node[0], node[2]])
        node.tag, node[:] = "msub", [primed, node[1]]
    elif node.tag in _SCRIPTS and len(node[0]) > 1 and node[0][-1].get("stretchy") == "false":
        # As in TeX, the script goes on a small closing bracket, and not on all that it encloses.
        base, scripted = node[0], Element(node.tag)
        scripted.extend([base[-1], *node[1:]])
        node.tag, node[:] = "mrow", [*base[:-1], scripted]
    elif node.tag in ("msub", "msubsup") and node[0].text in _WITH_LIMITS:
        if display:
            node.tag = node.tag.replace("sub", "under").replace("sup", "over")
        if node[0].text.isalpha():
            node[0].set("rspace", _THIN)
    elif node.tag == "mrow":
        _mend_row(node)


def _mend_accent(node: Element) -> None:
    """With the height of a capital, so that the accent does not lift a superscript."""
    accented = Element("mover", accent="true")
    accented.extend(node)
    node[-1].text, node[-1].attrib = _ACCENTS[node[-1].text or ""], {"stretchy": "false"}
    node.tag, node.attrib, node[:] = "mpadded", {"height": "0.7em"}, [accented]


def _mend_row(row: Element) -> None:
    if len(row) > 1 and all(each.tag == "mi" and each.get("mathvariant") == "normal" for each in row):
        # Letters that stand apart would not be spaced as a word.
        row.tag, row.text, row[:] = "mi", "".join(each.text or "" for each in row), []
        return
    for before, sign in zip([None, *row], row, strict=False):
        opens = before is None or (before.tag == "mo" and before.text not in _CLOSING)
        if sign.text == "−" and opens and (before is None or before.get("form") != "postfix"):
            sign.set("form", "prefix")
    # A font's larger brackets look wrong around a letter with a script, and TeX users leave them small.
    if len(row) > 1 and row[0].get("form") == "prefix" and not _is_tall(row):
        for fence in (row[0], row[-1]):
            if fence.get("stretchy"):
                fence.set("stretchy", "false")


def _is_tall(row: Element) -> bool:
    return any(each.tag in ("mfrac", "msqrt", "mtable") or each.text in ("∑", "∏") for each in row.iter())


def _in_alphabet(letter: str, alphabet: str) -> str:
    """MathML Core has no `mathvariant="bold"`: Unicode has a letter for each such variant."""
    kind = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for name in (f"MATHEMATICAL {alphabet} {kind}", f"{alphabet} {kind}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return letter


def _written(node: Element) -> str:
    tag = node.tag if node.tag in _ELEMENTS else "mrow"
    inside = escape(node.text or "") if tag in _TOKENS else "".join(map(_written, node))
    if tag == "mrow" and len(node) == 1:
        return inside
    kept = "".join(f' {name}="{escape(value)}"' for name, value in node.items() if name in _ATTRIBUTES)
    return f"<{tag}{kept}>{inside}</{tag}>"
