"""A position in a formula's text, and the ways to take an argument from there."""

import re
from abc import ABC, abstractmethod
from dataclasses import replace

from verify.reading.formulas.errors import Unreadable
from verify.reading.formulas.syntax.braces import without_idle_braces
from verify.reading.formulas.syntax.tokens import Sort, Stretch, Token

SPACE = re.compile(r"(?:[\s\u200b\u2061\u2062\ufeff]|\\\s|\\$)*")


class Scanner(ABC):
    def __init__(self, text: str, words: frozenset[str]) -> None:
        self.text, self.words = text, words
        self.at = self.depth = self.open = 0
        self.angle_closes_at = -1

    @abstractmethod
    def piece(self, earlier: list[Token], single: bool = False) -> list[Token]:
        """What the next piece of text stands for. With `single`, it is an argument without braces."""

    def until(self, closer: str) -> list[Token]:
        """The tokens up to `closer`, which is consumed, or up to the end."""
        opened = Stretch(max(self.at - 1, 0), self.at)
        tokens: list[Token] = []
        while True:
            before = self.at
            space = self.take(SPACE)
            if self.text.startswith(closer, self.at) if closer else self.at == len(self.text):
                self.at += len(closer)
                return without_idle_braces(tokens)
            if self.at == len(self.text):
                raise Unreadable(f"this is never closed: a {closer} is missing", opened, f"add the {closer}")
            if space.endswith("   ") and "\n" not in space and self.peek() in "([":
                tokens.append(Token(Sort.GAP, "gap", before, self.at))
            found = self.piece(tokens)
            thin = self.text[max(before - 2, 0) : before] in (r"\,", r"\;")
            tokens += [replace(found[0], spaced=True), *found[1:]] if found and (space or thin) else found

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def token(self, sort: Sort, text: str, start: int, *args: list[Token], note: str = "") -> list[Token]:
        self.open += (sort is Sort.OPEN) - (sort is Sort.CLOSE)
        return [Token(sort, text, start, self.at, False, tuple(map(tuple, args)), note)]

    def argument(self, of: Stretch, script: bool = False) -> list[Token]:
        self.take(SPACE)
        start, character = self.at, self.peek()
        if character in ("", "}", "&", "^", "_"):
            raise Unreadable(f"{self.text[of.start : of.end]} lacks an argument", of, "put it in braces")
        if character == "{":
            self.at += 1
            return self.until("}")
        if character.isascii() and character.isdigit() and not script:
            self.at += 1
            return self.token(Sort.NUMBER, character, start)
        return self.piece([], single=True)

    def raw_argument(self) -> str:
        self.take(SPACE)
        start, depth = self.at, 0
        for found in re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL).finditer(self.text, start):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if depth <= 0:
                self.at = found.end()
                return self.text[start + 1 : self.at - 1] if found[0] == "}" else found[0]
        raise Unreadable(
            "this is never closed: a } is missing", Stretch(max(start - 1, 0), start), "add the }"
        )

    def bracketed(self, opener: str, closer: str) -> list[Token]:
        """A plain argument, as in x^(k+1), with its brackets."""
        tokens: list[Token] = []
        depth = 0
        while self.take(SPACE) is not None and self.peek():
            depth += {opener: 1, closer: -1}.get(self.peek(), 0)
            spaced = self.text[self.at - 1].isspace()
            tokens += [replace(each, spaced=spaced) for each in self.piece(tokens)]
            if depth == 0:
                break
        return without_idle_braces(tokens)
