"""LaTeX's commands. Each takes its arguments as it does in TeX, and decoration is dropped."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from verify.reading.formulas.syntax import spellings as spelled
from verify.reading.formulas.syntax.braces import accented, in_font
from verify.reading.formulas.syntax.letters import LETTERS, rest_of_row, root_token, word_token
from verify.reading.formulas.syntax.scanner import SPACE, Scanner
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token

_ROW_HEIGHT = re.compile(r"\*?\[\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm|in)\s*\]")
_BEYOND = (r"\nabla", r"\partial", r"\sin", r"\cos", r"\tan", r"\tanh", r"\det", r"\pm")
_DEFINITION_SIGN = re.compile(r"(?:def\.?|triangle|Delta)[\s}]*$")


def command_tokens(scanner: Scanner, command: str, start: int, earlier: list[Token]) -> list[Token]:
    here = Stretch(start, scanner.at)
    if command in spelled.ENCLOSING:
        inside, bracket = scanner.argument(here), spelled.ENCLOSING[command]
        return scanner.token(Sort.GROUP, bracket, start, inside, note=bracket)
    if command == r"\sqrt":
        return root_token(scanner, start)
    if command == "\\\\":
        scanner.take(_ROW_HEIGHT)
    if command in spelled.SYMBOLS:
        return scanner.token(*spelled.SYMBOLS[command], start, note=spelled.FACING.get(command, ""))
    if command in spelled.SIZES:
        return _sized(scanner, command, start)
    if command in spelled.BUILDERS:
        top, bottom = scanner.argument(here), scanner.argument(here)
        return scanner.token(Sort.BUILD, spelled.BUILDERS[command], start, top, bottom)
    if command in spelled.ACCENTS:
        inside = scanner.argument(here)
        return accented(spelled.ACCENTS[command], inside, Stretch(start, scanner.at))
    if command in spelled.FONTS:
        inside = scanner.argument(here)
        return in_font(
            spelled.FONTS[command], [replace(each, start=start) for each in inside[:1]] + inside[1:]
        )
    if command in spelled.UPRIGHT:
        return _upright(scanner, command, start)
    if command in (r"\because", r"\triangleright"):
        return rest_of_row(scanner, start)
    if command == r"\rm":
        scanner.take(SPACE)
        return word_token(scanner, word, start) if (word := scanner.take(LETTERS)) else []
    if command == r"\begin":
        return _environment(scanner, start)
    return _decoration(scanner, command, here)


def _is_mathematics(text: str) -> bool:
    """Whether upright text holds only symbols, and phrases that are read, such as "for all"."""
    rest = re.sub(r"\$[^$]*\$|\\[A-Za-z]+", " ", text)
    if not spelled.PHRASE.match(rest.lstrip(", (")):
        return not re.search("[A-Za-z]{2}", rest)
    rest = re.sub(rf"\b(?:{spelled.PHRASE.pattern})", " ", rest, flags=re.IGNORECASE)
    return all(word == "in" or spelled.is_word(word) for word in re.findall("[A-Za-z]{2,}", rest))


def _upright(scanner: Scanner, command: str, start: int) -> list[Token]:
    scanner.take(SPACE)
    opened, content = scanner.at, scanner.raw_argument()
    bare = re.sub(r"\\[ ,;!]|~", " ", content)
    word = bare.strip().replace("arg max", "argmax").replace("arg min", "argmin")
    is_prose = command.startswith((r"\text", r"\mbox", r"\hbox")) or " " in word
    if command.endswith("intertext"):
        return scanner.token(Sort.BREAK, "break", start)
    if is_prose and re.fullmatch(r"\(\w\)", word):
        return scanner.token(Sort.TEXT, word, start)
    if scanner.text[opened] == "{" and _is_mathematics(word):
        scanner.at = opened + 1
        return scanner.until("}")
    if re.fullmatch(r"[A-Za-z][A-Za-z-]*", word) and not (bare != word and spelled.REASON.match(word)):
        return scanner.token(Sort.SIGN, "in", start) if word == "in" else word_token(scanner, word, start)
    if is_prose:
        return scanner.token(Sort.TEXT, word, start)
    scanner.at = opened
    return scanner.argument(Stretch(start, opened))


def _environment(scanner: Scanner, start: int) -> list[Token]:
    name = scanner.raw_argument()
    if name.rstrip("*") in ("array", "alignat", "alignedat", "subarray"):
        scanner.raw_argument()
    inside = scanner.until(rf"\end{{{name}}}")
    if name.rstrip("*").endswith("cases"):
        return scanner.token(Sort.BUILD, "cases", start, inside)
    if name.endswith("matrix"):
        hint = r"declare it by its shape, as in x \in \mathbb R^S"
        return scanner.token(Sort.ERROR, "a matrix written out entry by entry is not read", start, note=hint)
    return inside


def _sized(scanner: Scanner, size: str, start: int) -> list[Token]:
    scanner.take(SPACE)
    if scanner.peek() in ("", ".", "<", ">"):
        angle, scanner.at = scanner.peek(), min(scanner.at + 1, len(scanner.text))
        return (
            scanner.token(Sort.OPEN if angle == "<" else Sort.CLOSE, "<", start)
            if angle in ("<", ">")
            else []
        )
    found = scanner.argument(Stretch(start, scanner.at))
    facing = spelled.FACING.get(size, "")
    return [
        replace(each, start=start, note=facing or each.note) if each.sort is Sort.BAR else each
        for each in found
    ]


def _decoration(scanner: Scanner, command: str, here: Stretch) -> list[Token]:
    if command in spelled.IGNORED:
        return []
    if command in spelled.DROPPED:
        scanner.raw_argument()
        if command == r"\cancel":
            return scanner.token(Sort.ERROR, "a crossed-out term is not read", here.start, note="remove it")
        if not (command == r"\color" and scanner.peek() == "{"):
            return []
    elif command in (r"\textcolor", r"\colorbox"):
        scanner.raw_argument()
    elif command in (r"\overset", r"\stackrel"):
        above, below = scanner.raw_argument(), scanner.argument(here)
        if below and below[0].text == "=" and _DEFINITION_SIGN.search(above):
            return scanner.token(Sort.SIGN, ":=", here.start)
        return below
    elif command == r"\underset":
        under, base = scanner.argument(here), scanner.argument(here)
        return (
            base
            if base and base[0].is_relation
            else base + scanner.token(Sort.SCRIPT, "_", here.start, under)
        )
    elif command == r"\xrightarrow":
        scanner.raw_argument()
        return scanner.token(Sort.SIGN, "to", here.start)
    elif command not in spelled.WRAPPERS:
        return _unknown(scanner, command, here.start)
    inside = scanner.argument(here)
    if command.endswith("brace") and scanner.take(re.compile(r"\s*[_^]")):
        scanner.raw_argument()
    return scanner.token(Sort.GROUP, "idle", here.start, inside)


def _unknown(scanner: Scanner, command: str, start: int) -> list[Token]:
    near = _nearest(command)
    hint = f"did you mean {near}?" if near else rf"define it with \newcommand{{{command}}}{{...}}"
    if command in _BEYOND:
        near, hint = "", "it is outside the notation that can be checked"
    error = scanner.token(Sort.ERROR, f"the command {command} is not known", start, note=hint)
    if spelled.SYMBOLS.get(near, (None,))[0] in (Sort.SIGN, Sort.ARROW):
        # A mistyped relation sign is still a step, and must not pass for a formula that states nothing.
        return [*scanner.token(Sort.SIGN, "=", start), *error]
    return error


@lru_cache(maxsize=256)
def _nearest(command: str) -> str:
    known = [*spelled.SYMBOLS, *spelled.BUILDERS, *spelled.ACCENTS, *spelled.FONTS, r"\sqrt"]
    return next(iter(get_close_matches(command[:40], known, n=1, cutoff=0.82)), "")
