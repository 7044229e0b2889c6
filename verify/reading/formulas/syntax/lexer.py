"""From text to tokens. Commands take their arguments as they do in TeX, and decoration is dropped."""

import re
import unicodedata
from dataclasses import replace
from difflib import get_close_matches

from verify.reading.formulas.errors import DEEPEST_NESTING, LONGEST_FORMULA, PastLimit, Unreadable, too_deep
from verify.reading.formulas.syntax import spellings as spelled
from verify.reading.formulas.syntax.braces import accented, in_font, without_idle_braces
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token

_SPACE = re.compile(r"(?:[\s\u200b\u2061\u2062\ufeff]|\\\s|\\$)*")
_NUMBER = re.compile(
    r"(?:[1-9]\d{0,2}(?:(?:\{,\}|\\,)\d{3}|,000)+(?!\d)|\d+(?:\.\d+)?|\.\d+)(?:[eE]-\d{1,3}(?![\d.])|e\d{1,3}\b)?",
    re.ASCII,
)
# Outside brackets, a comma before three digits can only group thousands.
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?!\d)", re.ASCII)
_LETTERS = re.compile(r"[A-Za-z]+")
_COMMAND = re.compile(r"\\(?:(?:operatorname|tag|hspace)\*|[A-Za-z]+|.)", re.DOTALL)
_SYMBOL = re.compile(r"<==?>|<==|==>|=/=|\.\.\.?|[<>:=~]=|=[>:]|->|(?<=\s)!=|\*\*|.", re.DOTALL)
_ROW_HEIGHT = re.compile(r"\*?\[\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm|in)\s*\]")
_PLAIN_ACCENT = re.compile(r"_?(hat|tilde|bar|star)(?![A-Za-z])")
_INNER_PRODUCT = re.compile(r"<[^\s<>=][^<>=]{0,200},[^<>=]{0,200}[^\s<>=-]>(?!=)")
_PLAIN_REASON = re.compile(r"(?:by|since|because|using|from|via)\s+(?=[A-Za-z(]{3})|(?:#|--|//|<-+)\s")
_BEING_DEFINED = re.compile(r"(?:_\w|_\{[^{}]*\})?(?:\([^()]*\))?\s*:=")
_DEFINITION_SIGN = re.compile(r"def|triangle|Delta")
_SHORTEST_WORD = 4
# A level of nesting can take a command and its braces.
_DEEPEST_CALLS = 2 * DEEPEST_NESTING + 2


def tokenize(text: str, words: frozenset[str] = frozenset()) -> list[Token]:
    """`words` are the student's own names of several letters, which would otherwise be products."""
    if len(text) > LONGEST_FORMULA:
        raise PastLimit(f"the formula is past the limit of {LONGEST_FORMULA:,} characters", Stretch(0, 1))
    return _Lexer(text, words).until("")


class _Lexer:
    def __init__(self, text: str, words: frozenset[str]) -> None:
        self.text, self.words = text, words
        self.at = self.depth = self.open = 0
        self.angle_closes_at = -1

    def until(self, closer: str) -> list[Token]:
        """The tokens up to `closer`, which is consumed, or up to the end."""
        opened = Stretch(max(self.at - 1, 0), self.at)
        tokens: list[Token] = []
        while True:
            before = self.at
            space = self._take(_SPACE)
            if self.text.startswith(closer, self.at) if closer else self.at == len(self.text):
                self.at += len(closer)
                return without_idle_braces(tokens)
            if self.at == len(self.text):
                raise Unreadable(f"this is never closed: a {closer} is missing", opened, f"add the {closer}")
            if space.endswith("   ") and "\n" not in space and self._peek() in "([":
                tokens.append(Token(Sort.GAP, "gap", before, self.at))
            found = self._next(tokens)
            thin = self.text[max(before - 2, 0) : before] in (r"\,", r"\;")
            tokens += [replace(found[0], spaced=True), *found[1:]] if found and (space or thin) else found

    def _peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _token(self, sort: Sort, text: str, start: int, *args: list[Token], note: str = "") -> list[Token]:
        self.open += (sort is Sort.OPEN) - (sort is Sort.CLOSE)
        return [Token(sort, text, start, self.at, False, tuple(map(tuple, args)), note)]

    def _next(self, earlier: list[Token], single: bool = False) -> list[Token]:
        """What one piece of text stands for. With `single`, it is an argument without braces."""
        self.depth += 1
        if self.depth > _DEEPEST_CALLS:
            raise too_deep(Stretch(self.at, self.at + 1))
        start, character = self.at, self._peek()
        if character == "\\":
            found = self._command(self._take(_COMMAND), start, earlier)
        elif character.isascii() and character.isalpha():
            found = self._letters(earlier, single)
        elif not (
            character == "." and earlier and earlier[-1].ends_operand and self.text[start - 1] != " "
        ) and (digits := (not self.open and self._take(_THOUSANDS)) or self._take(_NUMBER)):
            found = self._token(Sort.NUMBER, re.sub(r"[{},\\]", "", digits), start)
        elif character in "#-/<" and self.text[start - 1 : start].isspace() and self._take(_PLAIN_REASON):
            found = self._rest_of_row(start)
        else:
            found = self._symbol(self._take(_SYMBOL), start, earlier)
        self.depth -= 1
        return found

    def _rest_of_row(self, start: int) -> list[Token]:
        self._take(re.compile(r"(?:(?!\\\\)[^\n()\[\]]|\([^()\n]*\)|\[[^\[\]\n]*\])*"))
        return self._token(Sort.TEXT, f"({self.text[start : self.at]})", start)

    def _argument(self, of: Stretch, script: bool = False) -> list[Token]:
        self._take(_SPACE)
        start, character = self.at, self._peek()
        if character in ("", "}", "&", "^", "_"):
            raise Unreadable(f"{self.text[of.start : of.end]} lacks an argument", of, "put it in braces")
        if character == "{":
            self.at += 1
            return self.until("}")
        if character.isascii() and character.isdigit() and not script:
            self.at += 1
            return self._token(Sort.NUMBER, character, start)
        return self._next([], single=True)

    def _raw_argument(self) -> str:
        self._take(_SPACE)
        start, depth = self.at, 0
        for found in re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL).finditer(self.text, start):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if depth <= 0:
                self.at = found.end()
                return self.text[start + 1 : self.at - 1] if found[0] == "}" else found[0]
        raise Unreadable(
            "this is never closed: a } is missing", Stretch(max(start - 1, 0), start), "add the }"
        )

    def _bracketed(self, opener: str, closer: str) -> list[Token]:
        """A plain argument, as in x^(k+1), with its brackets."""
        tokens: list[Token] = []
        depth = 0
        while self._take(_SPACE) is not None and self._peek():
            depth += {opener: 1, closer: -1}.get(self._peek(), 0)
            spaced = self.text[self.at - 1].isspace()
            tokens += [replace(each, spaced=spaced) for each in self._next(tokens)]
            if depth == 0:
                break
        return without_idle_braces(tokens)

    def _script(self, sign: str, start: int) -> list[Token]:
        self._take(_SPACE)
        argument: list[Token] = []
        if re.compile(r"-[\w\\(]").match(self.text, self.at):
            argument = self._next([])
        if self._peek() == "(":
            # These brackets are plain text's braces.
            inside = self._bracketed("(", ")")
            argument += (
                inside if argument or inside[-1].sort is not Sort.CLOSE or len(inside) < 3 else inside[1:-1]
            )
        else:
            argument += self._argument(Stretch(start, start + 1), script=True)
        return self._token(Sort.SCRIPT, sign, start, argument) if argument else []

    def _symbol(self, symbol: str, start: int, earlier: list[Token]) -> list[Token]:
        if symbol == "_" and (found := _PLAIN_ACCENT.match(self.text, start)) and earlier:
            self.at = found.end()
            return self._suffix(found[1], start, earlier)
        if symbol in ("^", "_", "**"):
            return self._script("_" if symbol == "_" else "^", start)
        if symbol == "{":
            inside = self.until("}")
            coloured = self.text[start + 1 : self.at].lstrip().startswith(r"\color")
            return self._token(Sort.GROUP, "idle" if coloured else "brace", start, inside)
        if symbol == "}":
            raise Unreadable("this } closes nothing", Stretch(start, self.at), r"remove it, or write \}")
        if symbol == "<" and (found := _INNER_PRODUCT.match(self.text, start)):
            self.angle_closes_at = found.end() - 1
            return self._token(Sort.OPEN, "<", start)
        if start == self.angle_closes_at:
            return self._token(Sort.CLOSE, "<", start)
        if symbol == "~":
            # TeX's unbreakable space, but plain text's "is drawn from".
            drawn = re.compile(r"\s*(?:[Ppdq]|pi|rho|mu|nu)(?:[(^_'}]|\b)").match(self.text, self.at)
            return self._token(Sort.SIGN, "~", start) if drawn and self.depth > 1 else []
        if symbol == "√":
            return self._root(start)
        if symbol in spelled.SYMBOLS:
            return self._token(*spelled.SYMBOLS[symbol], start, note=spelled.FACING.get(symbol, ""))
        return [] if symbol in spelled.IGNORED else self._unicode(symbol, start, earlier)

    def _suffix(self, word: str, start: int, earlier: list[Token]) -> list[Token]:
        """`mu_hat`, `V_star` or a combining accent, which changes the last name."""
        if word == "star":
            return self._token(Sort.SCRIPT, "^", start, self._token(Sort.MARK, "*", start))
        position = max((i for i, token in enumerate(earlier) if token.sort is not Sort.SCRIPT), default=0)
        if not earlier:
            return self._token(Sort.ERROR, "this accent is on no letter", start)
        earlier[position:] = accented(word, earlier[position:], Stretch(earlier[position].start, self.at))
        return []

    def _unicode(self, character: str, start: int, earlier: list[Token]) -> list[Token]:
        if character in spelled.ACCENTS:
            return self._suffix(spelled.ACCENTS[character], start, earlier)
        if sign := spelled.unicode_script(character):
            while self._peek() and spelled.unicode_script(self._peek()) == sign:
                self.at += 1
            inside = tokenize(unicodedata.normalize("NFKD", self.text[start : self.at]))
            return self._token(
                Sort.SCRIPT, sign, start, [replace(t, start=start, end=self.at) for t in inside]
            )
        if character == "Σ" and self._peek() == "_":
            return self._token(Sort.NAME, r"\sum", start)
        if letter := spelled.unicode_letter(character):
            name, font, accent = letter
            return in_font(
                font, self._token(Sort.NUMBER if name == "1" else Sort.NAME, name, start, note=accent)
            )
        if fraction := re.fullmatch(r"(\d)⁄(\d)", unicodedata.normalize("NFKD", character)):
            parts = (self._token(Sort.NUMBER, digit, start) for digit in fraction.groups())
            return self._token(Sort.BUILD, "frac", start, *parts)
        shown = character if character.isprintable() else f"U+{ord(character):04X}"
        return self._token(Sort.ERROR, f"the character {shown} has no meaning here", start)

    def _root(self, start: int) -> list[Token]:
        self._take(_SPACE)
        degree = [self._bracketed("[", "]")] if self._peek() == "[" else []
        if self._peek() == "(":
            inside = self._bracketed("(", ")")
        else:
            inside = self._argument(Stretch(start, self.at), script=self.text[start] != "\\")
        return self._token(Sort.BUILD, "sqrt", start, inside, *degree)

    def _letters(self, earlier: list[Token], single: bool) -> list[Token]:
        start = self.at
        whole = not self.text[start - 1 : start].isalpha() or single
        if whole and not single:
            after_operand = bool(earlier) and (earlier[-1].ends_operand or earlier[-1].sort is Sort.BAR)
            opens = bool(earlier) and earlier[-1].sort in (Sort.OPEN, Sort.GAP)
            if (after_operand or opens) and self._take(_PLAIN_REASON):
                return self._rest_of_row(start)
            if phrase := self._phrase():
                return phrase
        run = self._take(_LETTERS)
        if run == "sqrt":
            return self._root(start)
        if run == "in" and not single:
            return self._token(Sort.SIGN, "in", start)
        if run in ("hat", "tilde", "bar") and self._peek() in ("(", "{"):
            inside = (
                self._bracketed("(", ")")[1:-1]
                if self._peek() == "("
                else self._argument(Stretch(start, self.at))
            )
            return accented(run, inside, Stretch(start, self.at))
        if run in spelled.JOINED:
            letter, label = spelled.JOINED[run]
            below = self._token(Sort.SCRIPT, "_", start, self._word(label, start))
            return self._token(Sort.NAME, letter, start) + below
        suffix = _PLAIN_ACCENT.search(run)
        if suffix and (suffix.start() == 1 or run[: suffix.start()] in spelled.WORDS):
            name = self._word(run[: suffix.start()], start)
            return (
                name + self._suffix(suffix[1], start, name)
                if suffix[1] == "star"
                else accented(suffix[1], name, name[0])
            )
        is_word = run in spelled.WORDS or run in self.words or (single and run in spelled.LABELS)
        if whole and not single and len(run) > 1:
            is_word |= (len(run) >= _SHORTEST_WORD and run[1:].islower()) or bool(
                _BEING_DEFINED.match(self.text, self.at)
            )
        if not is_word:
            self.at = start + 1
        return self._word(self.text[start : self.at], start)

    def _word(self, word: str, start: int) -> list[Token]:
        return self._token(
            Sort.NAME, spelled.WORDS.get(word, word if len(word) == 1 else rf"\mathrm{{{word}}}"), start
        )

    def _phrase(self) -> list[Token]:
        start, found = self.at, spelled.PHRASE.match(self.text, self.at)
        if not found or found[0] in ("OR", "IF", "SO", "oR", "iF", "sO"):
            return []
        self.at, key = found.end(), str(found.lastgroup)
        if key in ("iff", "implies"):
            return self._token(Sort.ARROW, "<=>" if key == "iff" else "=>", start)
        return self._token(Sort.MARK, ":", start) if key == "such" else self._token(Sort.KEY, key, start)

    def _upright(self, command: str, start: int) -> list[Token]:
        self._take(_SPACE)
        opened, content = self.at, self._raw_argument()
        bare = re.sub(r"\\[ ,;!]|~", " ", content)
        word = bare.strip().replace("arg max", "argmax").replace("arg min", "argmin")
        is_prose = command.startswith((r"\text", r"\mbox", r"\hbox")) or " " in word
        if command.endswith("intertext"):
            return self._token(Sort.BREAK, "break", start)
        if self.text[opened] == "{" and (
            spelled.PHRASE.match(word.lstrip(", ")) or not re.search("[A-Za-z]{2}", word)
        ):
            if is_prose and re.fullmatch(r"\(\w\)", word):
                return self._token(Sort.TEXT, word, start)
            self.at = opened + 1
            return self.until("}")
        if re.fullmatch(r"[A-Za-z][A-Za-z-]*", word) and not (bare != word and spelled.REASON.match(word)):
            return self._token(Sort.SIGN, "in", start) if word == "in" else self._word(word, start)
        if is_prose:
            return self._token(Sort.TEXT, word, start)
        self.at = opened
        return self._argument(Stretch(start, opened))

    def _environment(self, start: int) -> list[Token]:
        name = self._raw_argument()
        if name.rstrip("*") in ("array", "alignat", "alignedat", "subarray"):
            self._raw_argument()
        inside = self.until(rf"\end{{{name}}}")
        if name.rstrip("*").endswith("cases"):
            return self._token(Sort.BUILD, "cases", start, inside)
        if name.endswith("matrix"):
            hint = r"declare it by its shape, as in x \in \mathbb R^S"
            return self._token(
                Sort.ERROR, "a matrix written out entry by entry is not read", start, note=hint
            )
        return inside

    def _command(self, command: str, start: int, earlier: list[Token]) -> list[Token]:
        here = Stretch(start, self.at)
        if command in spelled.ENCLOSING:
            inside, bracket = self._argument(here), spelled.ENCLOSING[command]
            return self._token(Sort.GROUP, bracket, start, inside, note=bracket)
        if command == r"\sqrt":
            return self._root(start)
        if command == "\\\\":
            self._take(_ROW_HEIGHT)
        if command in spelled.SYMBOLS:
            return self._token(*spelled.SYMBOLS[command], start, note=spelled.FACING.get(command, ""))
        if command in spelled.SIZES:
            return self._sized(command, start)
        if command in spelled.BUILDERS:
            top, bottom = self._argument(here), self._argument(here)
            return self._token(Sort.BUILD, spelled.BUILDERS[command], start, top, bottom)
        if command in spelled.ACCENTS:
            inside = self._argument(here)
            return accented(spelled.ACCENTS[command], inside, Stretch(start, self.at))
        if command in spelled.FONTS:
            inside = self._argument(here)
            return in_font(
                spelled.FONTS[command], [replace(each, start=start) for each in inside[:1]] + inside[1:]
            )
        if command in spelled.UPRIGHT:
            return self._upright(command, start)
        if command == r"\rm":
            self._take(_SPACE)
            return self._word(word, start) if (word := self._take(_LETTERS)) else []
        if command == r"\begin":
            return self._environment(start)
        return self._decoration(command, here)

    def _sized(self, size: str, start: int) -> list[Token]:
        self._take(_SPACE)
        if self._peek() in ("", ".", "<", ">"):
            angle, self.at = self._peek(), min(self.at + 1, len(self.text))
            return (
                self._token(Sort.OPEN if angle == "<" else Sort.CLOSE, "<", start)
                if angle in ("<", ">")
                else []
            )
        found = self._argument(Stretch(start, self.at))
        facing = spelled.FACING.get(size, "")
        return [
            replace(each, start=start, note=facing or each.note) if each.sort is Sort.BAR else each
            for each in found
        ]

    def _decoration(self, command: str, here: Stretch) -> list[Token]:
        if command in spelled.IGNORED:
            return []
        if command in spelled.DROPPED:
            self._raw_argument()
            if command == r"\cancel":
                return self._token(Sort.ERROR, "a crossed-out term is not read", here.start, note="remove it")
            if not (command == r"\color" and self._peek() == "{"):
                return []
        elif command in (r"\textcolor", r"\colorbox"):
            self._raw_argument()
        elif command in (r"\overset", r"\stackrel"):
            above, below = self._raw_argument(), self._argument(here)
            if below and below[0].text == "=" and _DEFINITION_SIGN.search(above):
                return self._token(Sort.SIGN, ":=", here.start)
            return below
        elif command == r"\underset":
            under, base = self._argument(here), self._argument(here)
            return (
                base
                if base and base[0].is_relation
                else base + self._token(Sort.SCRIPT, "_", here.start, under)
            )
        elif command == r"\xrightarrow":
            self._raw_argument()
            return self._token(Sort.SIGN, "to", here.start)
        elif command not in spelled.WRAPPERS:
            return self._token(
                Sort.ERROR, f"the command {command} is not known", here.start, note=_advice(command)
            )
        inside = self._argument(here)
        if command.endswith("brace") and self._take(re.compile(r"\s*[_^]")):
            self._raw_argument()
        return self._token(Sort.GROUP, "idle", here.start, inside)


def _advice(command: str) -> str:
    if command in (r"\int", r"\nabla", r"\partial", r"\sin", r"\cos", r"\tan", r"\tanh", r"\det", r"\pm"):
        return "it is outside the notation that can be checked"
    known = [*spelled.SYMBOLS, *spelled.BUILDERS, *spelled.ACCENTS, *spelled.FONTS, r"\sqrt"]
    near = get_close_matches(command[:40], known, n=1, cutoff=0.82)
    return f"did you mean {near[0]}?" if near else rf"define it with \newcommand{{{command}}}{{...}}"
