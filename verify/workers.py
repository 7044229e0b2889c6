"""Running tasks in processes that can be killed, so that one claim cannot cost the others anything."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pebble import ProcessExpired, ProcessPool

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Task(Generic[Answer]):
    """`instead` makes the answer from the reason why `work` gave none."""

    work: Callable[[], Answer]
    instead: Callable[[str], Answer]


_work: list[Callable[[], object]] = []


def _receive(work: Sequence[Callable[[], object]]) -> None:
    # Ctrl-C reaches every process in the terminal. The parent alone answers it, by stopping the pool.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _work[:] = work


def _do(position: int) -> object:
    return _work[position]()


def completed(tasks: Sequence[Task[Answer]], jobs: int, seconds: float) -> Iterator[tuple[int, Answer]]:
    """Each task's position and answer, as they come. With `jobs` 0 they run here, with no time limit."""
    if not jobs or not tasks:
        yield from enumerate(task.work() for task in tasks)
        return
    # A forked worker starts with everything imported. Only on Linux is that safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    work = [task.work for task in tasks]
    pool = ProcessPool(min(jobs, len(tasks)), initializer=_receive, initargs=[work], context=context)
    try:
        futures: dict[Future[Any], int] = {
            pool.schedule(_do, [position], timeout=seconds): position for position in range(len(tasks))
        }
        for future in as_completed(futures):
            task = tasks[futures[future]]
            try:
                answer = future.result()
            except TimeoutError:
                answer = task.instead(f"it was stopped after {seconds:g} seconds")
            except (ProcessExpired, MemoryError):
                answer = task.instead("its worker process died, or ran out of memory")
            except Exception as error:
                answer = task.instead(f"a fault in rl-verify itself: {type(error).__name__}: {error}")
            yield futures[future], answer
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()
