"""Checking files, texts and folders."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from verify.checking import charity
from verify.checking.bench import Bench
from verify.checking.proofs import with_proofs
from verify.checking.repairs import repair_of
from verify.checking.results import Checked, CheckedClaim, CheckedFile
from verify.checking.subterms import values_of
from verify.effort import effort_named
from verify.reading.argument.items import Argument
from verify.reading.argument.sections import arguments_of
from verify.reading.documents.files import FORMATS, files_in, read_file
from verify.reading.documents.outline import document_of
from verify.reading.errors import MOST_NESTING, Refusal
from verify.workers import Task, standing_by

NO_CLAIM = "holds no claim: there is no formula with a relation sign, such as $$x \\le y$$, to check"
# Past this many wrong steps in a claim, a repair for each would only keep its author waiting.
_MOST_REPAIRS = 3


@dataclass(frozen=True)
class Source:
    """`path` is where `read` reads from, if that is a file."""

    name: str
    read: Callable[[], str]
    path: Path | None = None

    def arguments(self, setting: str, label: str = "") -> list[Argument]:
        """Raises `Refusal`."""
        try:
            found = arguments_of(document_of(self.read(), self.name, self.path), setting)
        except RecursionError:
            raise Refusal(f"is nested deeper than the limit of {MOST_NESTING} levels") from None
        except Refusal:
            raise
        except Exception as error:
            # One file must not cost a folder its verdicts.
            raise Refusal(f"met a fault in rl-verify itself: {type(error).__name__}: {error}") from error
        if not found:
            raise Refusal(NO_CLAIM)
        return _labelled(found, label)


def _labelled(arguments: list[Argument], label: str) -> list[Argument]:
    found = [
        each for each in arguments if not label or label in each.labels or label.lower() == each.title.lower()
    ]
    if not found:
        known = ", ".join(each.labels[0] if each.labels else f"'{each.title}'" for each in arguments[:20])
        raise Refusal(f"has no claim '{label}': it has {known}")
    return found


def sources_at(path: Path) -> list[Source]:
    def nothing() -> str:
        raise Refusal(f"is a folder with no file that ends in {', '.join(FORMATS)}")

    paths = files_in(path) if path.is_dir() else [path]
    return [Source(str(each), partial(read_file, each), each) for each in paths] or [
        Source(str(path), nothing)
    ]


@contextmanager
def bench_for(seed: int, effort: str, jobs: int, prove: bool = True) -> Iterator[Bench]:
    budget = effort_named(effort)
    with standing_by(jobs, budget.guard_seconds) as start:
        yield Bench(start, seed, budget, prove)


def check(
    text_or_path: str | PathLike[str],
    *,
    setting: str = "",
    seed: int = 0,
    effort: str = "normal",
    jobs: int = 0,
    hints: bool = True,
    prove: bool = True,
) -> CheckedFile:
    """Judge each step of a derivation. A string is a path if it is one line that ends like a file's name.

    Args:
        setting: For claims with no `Setting:` line. Without it, their symbols decide.
        jobs: The number of worker processes. With 0, all the work is done in this one, with no time limit.
        hints: Look for a repair of each wrong step.
        prove: Look for a proof of each step that held.
    """
    if isinstance(text_or_path, str) and (
        "\n" in text_or_path or Path(text_or_path).suffix.lower() not in FORMATS
    ):
        source = Source("text", partial(str, text_or_path))
    else:
        source = Source(str(text_or_path), partial(read_file, Path(text_or_path)), Path(text_or_path))
    with bench_for(seed, effort, jobs, prove) as bench:
        return next(checked_files([source], bench, setting, hints))


def checked_files(
    sources: Iterable[Source], bench: Bench, setting: str, hints: bool, label: str = ""
) -> Iterator[CheckedFile]:
    """In order. The workers are one file ahead."""
    waiting: list[tuple[Source, list[Argument] | Refusal]] = []
    for source in sources:
        try:
            arguments = source.arguments(setting, label)
            for each in arguments:
                charity.begin(each, bench)
            waiting.append((source, arguments))
        except Refusal as refusal:
            waiting.append((source, refusal))
        if len(waiting) > 1:
            yield _finished(*waiting.pop(0), bench, hints)
    yield from (_finished(*each, bench, hints) for each in waiting)


def _finished(source: Source, arguments: list[Argument] | Refusal, bench: Bench, hints: bool) -> CheckedFile:
    if isinstance(arguments, Refusal):
        return CheckedFile(source.name, error=arguments.of(source.name))
    weighed = (charity.weighed(each, bench) for each in arguments)
    # Beside a relation that was passed over, a proof would vouch for more than it shows.
    claims = (with_proofs(x, bench) if bench.proves and not (x.unread or x.unstated) else x for x in weighed)
    return CheckedFile(source.name, tuple(_explained(each, bench, hints) for each in claims))


def _explained(claim: CheckedClaim, bench: Bench, hints: bool) -> CheckedClaim:
    """With the values of each wrong step's parts, and a repair of each new error."""
    new = [each for each in claim.steps if each.counterexample and not each.carried_from]
    asked = [
        _asked(each, bench, hints and any(each is other for other in new[:_MOST_REPAIRS]))
        for each in claim.relations
    ]
    answered = (
        replace(each, **{name: wait() for name, wait in waits.items()})
        for each, waits in zip(claim.relations, asked, strict=True)
    )
    return replace(claim, relations=tuple(answered))


def _asked(step: Checked, bench: Bench, repairing: bool) -> dict[str, Callable[[], Any]]:
    failure, test = step.counterexample, step.item.test
    if not (failure and test and step.finding):
        return {}
    claim, written = step.finding.claim, step.item.understood
    # A rounded equation is judged as a distance, but its author wants to see its sides.
    is_rounded = step.item.note == "as rounded"
    sides = (
        [test.context.evaluated(x) for x in written.args if x.args]
        if is_rounded and written is not None
        else []
    )
    waits: dict[str, Callable[[], Any]] = {
        "values": bench.ask(("values", claim), Task(partial(values_of, claim, failure, sides), lambda _: ()))
    }
    if repairing and step.item.understood == test.statement:
        work = partial(repair_of, claim, test.statement, failure, bench.seed, bench.effort)
        waits["repair"] = bench.ask(("repair", claim), Task(work, lambda _: None))
    return waits
