"""Runs of letters: a product of names, a word of plain text such as `mu_hat`, or a phrase."""

import re

from verify.reading.formulas.syntax import spellings as spelled
from verify.reading.formulas.syntax.braces import accented
from verify.reading.formulas.syntax.scanner import SPACE, Scanner
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token

LETTERS = re.compile(r"[A-Za-z]{1,40}")
PLAIN_ACCENT = re.compile(r"_?(hat|tilde|bar|star)(?![A-Za-z])")
PLAIN_REASON = re.compile(r"(?:by|since|because|using|from|via)\s+(?=[A-Za-z(]{3})|(?:#|--|//|<-+)\s")
_BEING_DEFINED = re.compile(r"(?:_\w|_\{[^{}]*\})?(?:\([^()]*\))?\s*:=")
_SHORTEST_WORD = 4


def letter_tokens(scanner: Scanner, earlier: list[Token], single: bool) -> list[Token]:
    start = scanner.at
    whole = not scanner.text[start - 1 : start].isalpha() or single
    if whole and not single:
        after_operand = bool(earlier) and (earlier[-1].ends_operand or earlier[-1].sort is Sort.BAR)
        opens = bool(earlier) and earlier[-1].sort in (Sort.OPEN, Sort.GAP)
        if (after_operand or opens) and scanner.take(PLAIN_REASON):
            return rest_of_row(scanner, start)
        if phrase := _phrase(scanner):
            return phrase
    run = scanner.take(LETTERS)
    if run == "sqrt":
        return root_token(scanner, start)
    if run == "in" and not single:
        return scanner.token(Sort.SIGN, "in", start)
    if run in ("hat", "tilde", "bar") and scanner.peek() in ("(", "{"):
        inside = (
            scanner.bracketed("(", ")")[1:-1]
            if scanner.peek() == "("
            else scanner.argument(Stretch(start, scanner.at))
        )
        return accented(run, inside, Stretch(start, scanner.at))
    if run in spelled.JOINED:
        letter, label = spelled.JOINED[run]
        below = scanner.token(Sort.SCRIPT, "_", start, word_token(scanner, label, start))
        return scanner.token(Sort.NAME, letter, start) + below
    suffix = PLAIN_ACCENT.search(run)
    if suffix and (suffix.start() == 1 or run[: suffix.start()] in spelled.WORDS):
        name = word_token(scanner, run[: suffix.start()], start)
        return (
            name + with_suffix(scanner, suffix[1], start, name)
            if suffix[1] == "star"
            else accented(suffix[1], name, name[0])
        )
    is_word = run in spelled.WORDS or run in scanner.words or (single and run in spelled.LABELS)
    if whole and not single and len(run) > 1:
        is_word |= (len(run) >= _SHORTEST_WORD and run[1:].islower()) or bool(
            _BEING_DEFINED.match(scanner.text, scanner.at)
        )
    if not is_word:
        scanner.at = start + 1
    return word_token(scanner, scanner.text[start : scanner.at], start)


def word_token(scanner: Scanner, word: str, start: int) -> list[Token]:
    return scanner.token(
        Sort.NAME, spelled.WORDS.get(word, word if len(word) == 1 else rf"\mathrm{{{word}}}"), start
    )


def _phrase(scanner: Scanner) -> list[Token]:
    start, found = scanner.at, spelled.PHRASE.match(scanner.text, scanner.at)
    if not found or found[0] in ("OR", "IF", "SO", "oR", "iF", "sO"):
        return []
    scanner.at, key = found.end(), str(found.lastgroup)
    if key in ("iff", "implies"):
        return scanner.token(Sort.ARROW, "<=>" if key == "iff" else "=>", start)
    return scanner.token(Sort.MARK, ":", start) if key == "such" else scanner.token(Sort.KEY, key, start)


def with_suffix(scanner: Scanner, word: str, start: int, earlier: list[Token]) -> list[Token]:
    """`mu_hat`, `V_star` or a combining accent, which changes the last name."""
    if word == "star":
        return scanner.token(Sort.SCRIPT, "^", start, scanner.token(Sort.MARK, "*", start))
    position = next((i for i in reversed(range(len(earlier))) if earlier[i].sort is not Sort.SCRIPT), 0)
    if not earlier:
        return scanner.token(Sort.ERROR, "this accent is on no letter", start)
    earlier[position:] = accented(word, earlier[position:], Stretch(earlier[position].start, scanner.at))
    return []


def rest_of_row(scanner: Scanner, start: int) -> list[Token]:
    scanner.take(re.compile(r"(?:(?!\\\\)[^\n()\[\]]|\([^()\n]*\)|\[[^\[\]\n]*\])*"))
    return scanner.token(Sort.TEXT, f"({scanner.text[start : scanner.at]})", start)


def root_token(scanner: Scanner, start: int) -> list[Token]:
    scanner.take(SPACE)
    degree = [scanner.bracketed("[", "]")] if scanner.peek() == "[" else []
    if scanner.peek() == "(":
        inside = scanner.bracketed("(", ")")
    else:
        inside = scanner.argument(Stretch(start, scanner.at), script=scanner.text[start] != "\\")
    return scanner.token(Sort.BUILD, "sqrt", start, inside, *degree)
