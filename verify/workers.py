"""Running tasks in processes that can be killed, so that one claim cannot cost the others anything."""

import gc
import multiprocessing
import pickle
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from typing import Any, Generic, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

Answer = TypeVar("Answer")
# Printing, pickling or judging a formula of 100 levels takes this many.
_FRAMES = 6000
_LARGE_BLOCK = 30_000_000
# A pool looks at its workers this often, and cannot stop sooner. Its own tenth of a second shows in `check`.
CONSTS.sleep_unit = 0.025


@dataclass(frozen=True)
class Task(Generic[Answer]):
    """`instead` makes the answer from the reason why `work` gave none."""

    work: Callable[[], Answer]
    instead: Callable[[str], Answer]


_work: list[Callable[[], object]] = []
_known: list[object] = []


class _Pickler(pickle.Pickler):
    """Sends back only a number for what the parent has already, since a claim is slow to build again."""

    def __init__(self, file: BytesIO) -> None:
        super().__init__(file)
        self._positions = {id(each): position for position, each in enumerate(_known)}

    def persistent_id(self, obj: object) -> int | None:
        return self._positions.get(id(obj))


class _Unpickler(pickle.Unpickler):
    def __init__(self, sent: bytes, known: Sequence[object]) -> None:
        super().__init__(BytesIO(sent))
        self._known = known

    def persistent_load(self, pid: int) -> object:
        return self._known[pid]


def _receive(work: Sequence[Callable[[], object]], known: Sequence[object]) -> None:
    # Ctrl-C reaches every process in the terminal. The parent alone answers it, by stopping the pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    # Once glibc has freed one large block, it keeps memory for the next array and stops faulting it in anew.
    bytes(_LARGE_BLOCK)
    gc.freeze()
    _work[:], _known[:] = work, known


def _do(position: int) -> bytes:
    _Pickler(sent := BytesIO()).dump(_work[position]())
    return sent.getvalue()


def _received(future: Future[bytes], known: Sequence[object]) -> Any:
    return _Unpickler(future.result(), known).load()


def _pool(jobs: int, work: Sequence[Callable[[], object]] = (), known: Sequence[object] = ()) -> ProcessPool:
    # A forked worker starts with everything imported. Only on Linux is that safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    return ProcessPool(jobs, initializer=_receive, initargs=[work, known], context=context)


def _stop(pool: ProcessPool) -> None:
    pool.stop()  # type: ignore[no-untyped-call]
    pool.join()


def _answer(task: Task[Answer], result: Callable[[], Answer], seconds: float) -> Answer:
    try:
        return result()
    except TimeoutError:
        return task.instead(f"it was stopped after {seconds:g} seconds")
    except (ProcessExpired, MemoryError):
        return task.instead("its worker process died, or ran out of memory")
    except Exception as error:
        return task.instead(f"a fault in rl-verify itself: {type(error).__name__}: {error}")


def completed(
    tasks: Sequence[Task[Answer]], jobs: int, seconds: float, known: Sequence[object] = ()
) -> Iterator[tuple[int, Answer]]:
    """Each task's position and answer, as they come. With `jobs` 0 they run here, with no time limit.

    `known` lists objects that many answers refer to, and that need not be copied back.
    """
    if not jobs or not tasks:
        yield from enumerate(task.work() for task in tasks)
        return
    pool = _pool(min(jobs, len(tasks)), [task.work for task in tasks], known)
    try:
        futures: dict[Future[Any], int] = {
            pool.schedule(_do, [position], timeout=seconds): position for position in range(len(tasks))
        }
        for future in as_completed(futures):
            yield futures[future], _answer(tasks[futures[future]], partial(_received, future, known), seconds)
    finally:
        _stop(pool)


Start = Callable[[Task[Any]], Callable[[], Any]]


@contextmanager
def standing_by(jobs: int, seconds: float) -> Iterator[Start]:
    """For tasks that depend on earlier answers: a function that starts one, and returns the wait for it."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    if not jobs:
        yield lambda task: cache(task.work)
        return
    pool = _pool(jobs)
    try:
        yield lambda task: partial(_answer, task, pool.schedule(task.work, timeout=seconds).result, seconds)
    finally:
        _stop(pool)
