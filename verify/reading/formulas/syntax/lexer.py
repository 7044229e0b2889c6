"""From text to tokens."""

import re
import unicodedata
from dataclasses import replace

from verify.reading.formulas.errors import DEEPEST_NESTING, LONGEST_FORMULA, PastLimit, Unreadable, too_deep
from verify.reading.formulas.syntax import spellings as spelled
from verify.reading.formulas.syntax.braces import in_font
from verify.reading.formulas.syntax.commands import command_tokens
from verify.reading.formulas.syntax.letters import (
    PLAIN_ACCENT,
    PLAIN_REASON,
    letter_tokens,
    rest_of_row,
    root_token,
    with_suffix,
)
from verify.reading.formulas.syntax.scanner import SPACE, Scanner
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token

_NUMBER = re.compile(
    r"(?:[1-9]\d{0,2}(?:(?:\{,\}|\\,)\d{3}|,000)+(?!\d)|\d+(?:\.\d+)?|\.\d+)(?:[eE]-\d{1,3}(?![\d.])|e\d{1,3}\b)?",
    re.ASCII,
)
# Outside brackets, a comma before three digits can only group thousands.
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d)", re.ASCII)
_COMMAND = re.compile(r"\\(?:(?:operatorname|tag|hspace)\*|[A-Za-z]+|.)", re.DOTALL)
_SYMBOL = re.compile(r"<==?>|<==|==>|=/=|\.\.\.?|[<>:=~]=|=[>:]|->|(?<=\s)!=|\*\*|.", re.DOTALL)
_INNER_PRODUCT = re.compile(r"<[^\s<>=][^<>=]{0,200},[^<>=]{0,200}[^\s<>=-]>(?![=\d])")
# A level of nesting can take a command and its braces.
_DEEPEST_CALLS = 2 * DEEPEST_NESTING + 2


def tokenize(text: str, words: frozenset[str] = frozenset()) -> list[Token]:
    """`words` are the student's own names of several letters, which would otherwise be products."""
    if len(text) > LONGEST_FORMULA:
        raise PastLimit(f"the formula is past the limit of {LONGEST_FORMULA:,} characters", Stretch(0, 1))
    return _Lexer(text, words).until("")


class _Lexer(Scanner):
    def piece(self, earlier: list[Token], single: bool = False) -> list[Token]:
        self.depth += 1
        if self.depth > _DEEPEST_CALLS:
            raise too_deep(Stretch(self.at, self.at + 1))
        start, character = self.at, self.peek()
        if character == "\\":
            found = command_tokens(self, self.take(_COMMAND), start, earlier)
        elif character.isascii() and character.isalpha():
            found = letter_tokens(self, earlier, single)
        elif not (
            character == "." and earlier and earlier[-1].ends_operand and self.text[start - 1] != " "
        ) and (digits := (not self.open and self.take(_THOUSANDS)) or self.take(_NUMBER)):
            found = self.token(Sort.NUMBER, re.sub(r"[{},\\]", "", digits), start)
        elif character in "#-/<" and self.text[start - 1 : start].isspace() and self.take(PLAIN_REASON):
            found = rest_of_row(self, start)
        else:
            found = _symbol(self, self.take(_SYMBOL), start, earlier)
        self.depth -= 1
        return found


def _script(scanner: Scanner, sign: str, start: int) -> list[Token]:
    scanner.take(SPACE)
    argument: list[Token] = []
    if re.compile(r"-[\w\\(]").match(scanner.text, scanner.at):
        argument = scanner.piece([])
    if scanner.peek() == "(":
        # These brackets are plain text's braces.
        inside = scanner.bracketed("(", ")")
        argument += (
            inside if argument or inside[-1].sort is not Sort.CLOSE or len(inside) < 3 else inside[1:-1]
        )
    else:
        argument += scanner.argument(Stretch(start, start + 1), script=True)
    return scanner.token(Sort.SCRIPT, sign, start, argument) if argument else []


def _symbol(scanner: Scanner, symbol: str, start: int, earlier: list[Token]) -> list[Token]:
    if symbol == "_" and (found := PLAIN_ACCENT.match(scanner.text, start)) and earlier:
        scanner.at = found.end()
        return with_suffix(scanner, found[1], start, earlier)
    if symbol in ("^", "_", "**"):
        return _script(scanner, "_" if symbol == "_" else "^", start)
    if symbol == "{":
        inside = scanner.until("}")
        coloured = scanner.text[start + 1 : scanner.at].lstrip().startswith(r"\color")
        return scanner.token(Sort.GROUP, "idle" if coloured else "brace", start, inside)
    if symbol == "}":
        raise Unreadable("this } closes nothing", Stretch(start, scanner.at), r"remove it, or write \}")
    is_tight = bool(earlier) and earlier[-1].ends_operand and earlier[-1].end == start
    if symbol == "<" and not is_tight and (found := _INNER_PRODUCT.match(scanner.text, start)):
        scanner.angle_closes_at = found.end() - 1
        return scanner.token(Sort.OPEN, "<", start)
    if start == scanner.angle_closes_at:
        return scanner.token(Sort.CLOSE, "<", start)
    if symbol == "~":
        # TeX's unbreakable space, but plain text's "is drawn from".
        drawn = re.compile(r"\s*(?:[Ppdq]|pi|rho|mu|nu)(?:[(^_'}]|\b)").match(scanner.text, scanner.at)
        return scanner.token(Sort.SIGN, "~", start) if drawn and scanner.depth > 1 else []
    if (
        narrow := unicodedata.normalize("NFKC", symbol)
    ) in spelled.SYMBOLS and "FULLWIDTH" in unicodedata.name(symbol[0], ""):
        symbol = narrow
    if symbol == "∵":
        return rest_of_row(scanner, start)
    if symbol == "√":
        return root_token(scanner, start)
    if symbol in spelled.SYMBOLS:
        return scanner.token(*spelled.SYMBOLS[symbol], start, note=spelled.FACING.get(symbol, ""))
    return [] if symbol in spelled.IGNORED else _unicode(scanner, symbol, start, earlier)


def _unicode(scanner: Scanner, character: str, start: int, earlier: list[Token]) -> list[Token]:
    if character in spelled.ACCENTS:
        return with_suffix(scanner, spelled.ACCENTS[character], start, earlier)
    if sign := spelled.unicode_script(character):
        while scanner.peek() and spelled.unicode_script(scanner.peek()) == sign:
            scanner.at += 1
        inside = tokenize(unicodedata.normalize("NFKD", scanner.text[start : scanner.at]))
        return scanner.token(
            Sort.SCRIPT, sign, start, [replace(t, start=start, end=scanner.at) for t in inside]
        )
    if character == "Σ" and scanner.peek() == "_":
        return scanner.token(Sort.NAME, r"\sum", start)
    if letter := spelled.unicode_letter(character):
        name, font, accent = letter
        return in_font(
            font, scanner.token(Sort.NUMBER if name == "1" else Sort.NAME, name, start, note=accent)
        )
    if fraction := re.fullmatch(r"(\d)⁄(\d)", unicodedata.normalize("NFKD", character)):
        parts = (scanner.token(Sort.NUMBER, digit, start) for digit in fraction.groups())
        return scanner.token(Sort.BUILD, "frac", start, *parts)
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    return scanner.token(Sort.ERROR, f"the character {shown} has no meaning here", start)
