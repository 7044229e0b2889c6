"""Expanding a document's own macros. An argument keeps its place; a macro's body takes that of its use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from verify.reading.documents.located import Sources, Text, group_end, joined
from verify.reading.errors import MOST_BYTES, MOST_MACRO_USES, MOST_NESTING, Refusal

_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|\S)", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]{0,500})\]")
_NAME = re.compile(r"\s*\*?\s*(?:\{\s*\\([A-Za-z@]+|.)\s*\}|\\([A-Za-z@]+|.))")
_PARAMETERS = re.compile(r"(?:\s*#\d)*")
_DEFINERS = {
    *("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"),
    *("def", "gdef", "let", "DeclareMathOperator", "DeclarePairedDelimiter"),
}


@dataclass(frozen=True)
class _Macro:
    body: str
    arity: int = 0
    default: str | None = None
    is_delimiter: bool = False
    is_alias: bool = False


@dataclass
class Expander:
    sources: Sources
    macros: dict[str, _Macro] = field(default_factory=dict)
    uses: int = 0
    grown: int = 0

    def expanded(self, text: Text) -> Text:
        """The text without its definitions, and with each macro replaced by what it stands for."""
        return joined(self._parts(text))

    def _parts(self, text: Text) -> Iterator[Text]:
        # A stack, since a body may end in a macro whose arguments come after the body.
        stack = [(text, 0)]
        while stack:
            text, done = stack.pop()
            match = next((m for m in _COMMAND.finditer(text.chars, done) if self._acts(m[1])), None)
            if match is None:
                yield text[done:]
                continue
            yield text[done : match.start()]
            stack.append((text, match.end()))
            if match[1] in _DEFINERS:
                self._define(match[1], stack)
                yield text.standing_for(match.start(), " ")
                continue
            body = self._call(self.macros[match[1]], text[match.start() : match.end()], stack)
            self.uses, self.grown = self.uses + 1, self.grown + len(body)
            if len(stack) > MOST_NESTING or self.uses > MOST_MACRO_USES or self.grown > MOST_BYTES:
                place = self.sources.spot(text.origin(match.start()))
                raise Refusal(f"{place}: the macro {match[0]} expands without end, or past the limit")
            if self.macros[match[1]].is_alias:
                yield body
            else:
                stack.append((body, 0))

    def _acts(self, name: str) -> bool:
        return name in self.macros or name in _DEFINERS

    def _define(self, definer: str, stack: list[tuple[Text, int]]) -> None:
        named = _take(_NAME, stack)
        if named is None:
            return
        name = named[1] or named[2]
        if definer == "let":
            _take(re.compile(r"\s*="), stack)
            other = self._argument(stack).chars
            macro = self.macros.get(other[1:], _Macro(other, is_alias=True))
            if other in (r"\relax", r"\undefined"):
                self.macros.pop(name, None)
                return
        elif definer == "DeclareMathOperator":
            macro = _Macro(_operator(self._argument(stack).chars))
        elif definer == "DeclarePairedDelimiter":
            left, right = self._argument(stack).chars, self._argument(stack).chars
            macro = _Macro(rf"\left{left} #1 \right{right}", 1, is_delimiter=True)
        elif definer in ("def", "gdef"):
            parameters = _take(_PARAMETERS, stack)
            macro = _Macro(self._argument(stack).chars, parameters[0].count("#") if parameters else 0)
        else:
            count, default = _take(re.compile(r"\s*\[\s*(\d)\s*\]"), stack), _take(_OPTION, stack)
            macro = _Macro(self._argument(stack).chars, int(count[1]) if count else 0, default and default[1])
        if definer != "providecommand" or name not in self.macros:
            self.macros[name] = macro

    def _call(self, macro: _Macro, use: Text, stack: list[tuple[Text, int]]) -> Text:
        arguments = []
        if macro.is_delimiter:
            _take(re.compile(r"\*|\[\\[bB]igg?\]"), stack)
        if macro.default is not None:
            option = _take(_OPTION, stack)
            arguments.append(use.standing_for(0, option[1] if option else macro.default))
        arguments += [self._argument(stack) for _ in range(macro.arity - len(arguments))]

        def argument(slot: re.Match[str]) -> Text | str:
            given = arguments[int(slot[1]) - 1 : int(slot[1])] if slot[1] != "#" else []
            self.grown += sum(map(len, given))
            if not given or self.grown > MOST_BYTES:
                return slot[0][1:]
            return joined([use.standing_for(0, " "), _spaced(given[0])])

        body = _spaced(use.standing_for(0, macro.body).replacing(re.compile(r"#([1-9#])"), argument))
        return joined([use.standing_for(0, " "), body]) if body.chars[:1].isalpha() else body

    def _argument(self, stack: list[tuple[Text, int]]) -> Text:
        while len(stack) > 1 and not _TOKEN.match(stack[-1][0].chars, stack[-1][1]):
            stack.pop()
        text, done = stack[-1]
        token = _TOKEN.match(text.chars, done)
        end = token and (group_end(text.chars, token.start(1)) if token[1] == "{" else token.end())
        if token is None or end is None:
            raise Refusal(f"{self.sources.spot(text.origin(done))}: a macro's argument is never closed by }}")
        stack[-1] = (text, end)
        return text[token.end() : end - 1] if token[1] == "{" else text[token.start(1) : end]


def _take(pattern: re.Pattern[str], stack: list[tuple[Text, int]]) -> re.Match[str] | None:
    text, done = stack[-1]
    if match := pattern.match(text.chars, done):
        stack[-1] = (text, match.end())
    return match


def _spaced(text: Text) -> Text:
    """A command's name must not run into the letters that follow it."""
    return joined([text, text.standing_for(len(text), " ")]) if text.chars[-1:].isalpha() else text


def _operator(name: str) -> str:
    bare = re.sub(r"\\[,;! ]|\s", "", name)
    return rf"\operatorname{{{bare}}}" if bare.isalpha() else name
