"""Cutting a sentence into clauses, each under the cue that governs its formulas."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

from verify.reading.documents.flow import MARK
from verify.reading.prose.cues import CUES, FORMULA, PROBABILITY, Cue

ASSERTING = {Cue.CONCLUDE, Cue.MAIN, Cue.VERB}
# Clauses that end at their comma, and may qualify the clause before them.
SUBORDINATE = {Cue.IF, Cue.FOR, Cue.SINCE, Cue.WHERE, Cue.ASSUMING, Cue.SUCH_THAT, Cue.CHOOSE}
_SUPPOSING = {Cue.ASSUME, Cue.ASSUMING, Cue.DEFINE, Cue.WHERE, Cue.SUCH_THAT}
_WANTING = {Cue.GOAL, Cue.TASK, Cue.NEED, Cue.MENTION}
_TOKEN = re.compile(rf"{FORMULA}|[,;:()]|(?<![\w'-])\w")
_LIST_GOES_ON = re.compile(rf"\s*(?:and )?{FORMULA}(?: for \w+ {FORMULA})?\s*(?:,|and {FORMULA}|then|we )")
_ANOTHER_BRANCH = re.compile(rf"{FORMULA},? (?:if|when|otherwise)\b")


@dataclass
class Clause:
    """`words` follow the cue's `phrase`. `formulas` are the numbers of their marks."""

    cue: Cue
    phrase: str
    start: int
    words: str = ""
    formulas: list[int] = field(default_factory=list)
    trails: bool = False
    # The cue of the clause that this one interrupted.
    within: Cue = Cue.NONE

    @property
    def end(self) -> int:
        return self.start + len(self.phrase) + len(self.words)


@cache
def _by_cue() -> list[tuple[Cue, re.Pattern[str]]]:
    """Longer phrases are tried first."""
    tables: dict[Cue, list[str]] = {}
    for cue, phrase in CUES:
        tables.setdefault(cue, []).append(phrase)
    return [
        (cue, re.compile(rf"(?:{'|'.join(sorted(phrases, key=len, reverse=True))})(?:(?<!\w)|(?![\w'-]))"))
        for cue, phrases in tables.items()
    ]


def _tokens(words: str) -> Iterator[tuple[Cue | None, re.Match[str]]]:
    done = 0
    while token := _TOKEN.search(words, done):
        done = token.end()
        if not token[0].isalnum():
            yield None, token
        elif level := PROBABILITY.match(words, token.start()):
            done = level.end()
        elif found := [(cue, m) for cue, pattern in _by_cue() if (m := pattern.match(words, token.start()))]:
            cue, match = max(reversed(found), key=lambda each: each[1].end())
            done = match.end()
            yield cue, match


def clauses_of(words: str, relates: Callable[[int], bool], shown: Callable[[int], bool]) -> list[Clause]:
    """`relates` and `shown` tell which formulas have a relation sign, and which are displays."""
    return _Cutter(words, relates, shown).cut()


@dataclass
class _Cutter:
    words: str
    relates: Callable[[int], bool]
    shown: Callable[[int], bool]
    clauses: list[Clause] = field(default_factory=list)
    brackets: list[Cue] = field(default_factory=list)
    has_main: bool = False
    # The cue of a clause that has none: after "prove that", the goal goes on past its commas.
    base: Cue = Cue.NONE

    def cut(self) -> list[Clause]:
        self.clauses = [Clause(self.base, "", 0)]
        for cue, match in _tokens(self.words):
            if cue:
                self._cue(cue, match)
            elif mark := MARK.fullmatch(match[0]):
                self._formula(int(mark[1]), match)
            else:
                self._punctuation(match)
        for clause, after in zip(self.clauses, [*self.clauses[1:], None], strict=True):
            clause.words = self.words[clause.start + len(clause.phrase) : after.start if after else None]
        return [each for each in self.clauses if each.phrase or each.words.strip()]

    @property
    def _now(self) -> Clause:
        return self.clauses[-1]

    def _said(self, match: re.Match[str]) -> str:
        """The words of the present clause so far."""
        return self.words[self._now.start + len(self._now.phrase) : match.start()].strip()

    def _open(self, cue: Cue, start: int, phrase: str = "", trails: bool = False) -> None:
        now = self._now
        within = (now.within if now.cue in SUBORDINATE else now.cue) if cue in SUBORDINATE else Cue.NONE
        if (
            cue in SUBORDINATE
            and now.cue in SUBORDINATE - {Cue.FOR}
            and (cue is Cue.FOR or cue is Cue.SUCH_THAT)
        ):
            within = now.cue
        self.clauses.append(Clause(cue, phrase, start, trails=trails, within=within))

    def _cue(self, cue: Cue, match: re.Match[str]) -> None:
        now, said = self._now, self._said(match)
        is_fresh = not said or said.endswith(("that", "and", "also"))
        governing = now.within if now.cue is Cue.FOR else now.cue
        if cue is Cue.VERB and not (now.cue is Cue.NONE or self._is_over(match)):
            return
        if cue is Cue.MAIN and is_fresh and governing in _SUPPOSING | _WANTING | {Cue.IF, Cue.SINCE}:
            return
        if cue is Cue.MAIN and now.cue is Cue.FOR and governing in _SUPPOSING:
            cue = governing
        if cue is Cue.CONCLUDE and match[0] == "then" and not said and now.phrase:
            return
        if cue is Cue.SUCH_THAT and governing in _WANTING:
            cue = Cue.NEED if governing is Cue.NEED else governing
        if cue in ASSERTING and self.base in _WANTING and not self._breaks_out(match):
            cue = self.base
        if cue in _WANTING - {Cue.NEED}:
            self.base = cue
        before = self.words[: match.start()].rstrip()
        is_joined = re.search(r"(?:\b(?:and|but|so|then|or|hence|thus|while)|;)$", before[-8:])
        trails = cue in SUBORDINATE | {Cue.ENOUGH} and self.has_main and not is_joined
        # In "fix s with A", s comes first.
        trails = trails and not (governing in _SUPPOSING and (cue is Cue.SUCH_THAT or match[0] == "with"))
        self.has_main = self.has_main and (trails or cue is Cue.VERB)
        self._open(cue, match.start(), match[0], trails)

    def _breaks_out(self, match: re.Match[str]) -> bool:
        """ "To show A, note that B" is no longer about the goal."""
        if not any(each.cue in _WANTING and each.phrase for each in self.clauses):
            return False
        if match[0] == "then" or not self.words[: match.start()].rstrip().endswith((",", ";", ":", "but")):
            return False
        if any(each.cue in (Cue.IF, Cue.FOR) for each in self.clauses[-2:]) and match[0].endswith("have"):
            return False
        self.base = Cue.NONE
        return True

    def _is_over(self, match: re.Match[str]) -> bool:
        """Whether a verb here is the main one, as in "for every x the error is"."""
        return self._now.cue in (Cue.FOR, Cue.CHOOSE, Cue.WRITE) and self._now.within not in _SUPPOSING | {
            Cue.IF
        }

    def _formula(self, number: int, match: re.Match[str]) -> None:
        now, said = self._now, self._said(match)
        if self.relates(number) and now.cue in SUBORDINATE and said:
            follows = bool(re.search(rf"{FORMULA}$", said)) and self.shown(number)
            is_branch = (
                now.trails and said.endswith("and") and _ANOTHER_BRANCH.match(self.words, match.start())
            )
            is_far = now.cue in (Cue.FOR, Cue.CHOOSE) and not re.search(
                r"(?:^|\s)(?:all|every|each|any|some|fixed|integers?|reals?|vectors?|states?|arms?"
                rf"|e\.g\.,?|{FORMULA}(?:,| and))$",
                said,
            )
            if follows or is_branch or (is_far and (self.shown(number) or now.within in _SUPPOSING)):
                self._open(self._resumed(), match.start())
        self._now.formulas.append(number)
        if self.relates(number) and self._now.cue not in SUBORDINATE:
            self.has_main = True

    def _resumed(self) -> Cue:
        """What governs the words after a subordinate clause."""
        within = self._now.within
        return within if within in ASSERTING | _SUPPOSING | _WANTING | {Cue.SAME} else self.base

    def _punctuation(self, match: re.Match[str]) -> None:
        now, sign, said = self._now, match[0], self._said(match)
        following = MARK.match(self.words[match.end() : match.end() + 12].lstrip())
        display_follows = bool(following and self.shown(int(following[1])))
        if sign == "(":
            self.brackets.append(now.cue)
        elif sign == ")":
            if self.brackets and (outer := self.brackets.pop()) is not now.cue:
                self._open(outer, match.end())
        elif sign == ";":
            self.has_main = False
            self._open(now.cue if now.cue is Cue.ASSUME and not now.formulas else self.base, match.end())
        elif not said and now.cue is not Cue.FOR:
            return
        elif sign == ":":
            self.has_main = False
            if now.cue in SUBORDINATE or (now.cue in _SUPPOSING and any(map(self.relates, now.formulas))):
                self._open(self.base if now.cue in _SUPPOSING else self._resumed(), match.end())
        elif now.cue in SUBORDINATE and (display_follows or not self._list_goes_on(match)):
            self._open(self._resumed(), match.end())
        elif now.cue in _SUPPOSING and display_follows and now.formulas and not self.shown(now.formulas[-1]):
            self._open(Cue.NONE, match.end())
        elif (now.cue is Cue.GOAL and now.phrase.startswith("to ")) or now.cue is Cue.MENTION:
            self.base = Cue.NONE
            self._open(Cue.NONE, match.end())

    def _list_goes_on(self, comma: re.Match[str]) -> bool:
        rest = self.words[comma.end() :]
        marks = [int(mark[1]) for mark in MARK.finditer(rest)]
        if not self._now.formulas or not re.match(rf"\s*(?:and )?{FORMULA}", rest):
            return False
        if self._now.trails or not self.relates(marks[0]):
            return self._now.cue is not Cue.SINCE or not rest.lstrip().startswith("and")
        return bool(_LIST_GOES_ON.match(rest)) and any(map(self.relates, marks[1:]))
