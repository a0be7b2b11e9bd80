"""A standard process pool, set up so that no worker outlives the command and Ctrl-C is reported once."""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from generator.errors import CrewriftError
from generator.garbage import collect_rarely

if TYPE_CHECKING:
    from multiprocessing.synchronize import Event, Semaphore

Job = TypeVar("Job")
Result = TypeVar("Result")

_cancelled: "Event | None" = None
"""In a worker, set when its results are no longer wanted."""
_free_cores: "Semaphore"
"""In a worker, the cores that no other worker is using, and that the parent does not need."""


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_if_cancelled() -> None:
    """Raise KeyboardInterrupt in a worker whose results are no longer wanted. A job that can take long calls this."""
    if _cancelled is not None and _cancelled.is_set():
        raise KeyboardInterrupt


@contextmanager
def in_processes(
    function: Callable[[Job], Result], jobs: Iterable[Job], *, spawn: bool = False
) -> Iterator[Iterator[Result]]:
    """Start `function` on every job, with a process for each core, and give the results in the jobs' order.

    The work starts while `jobs` is still giving more, and the block can do something else before it takes the results.
    Until it takes them, the workers leave one core to the caller, whose own work would otherwise finish last.

    Leaving the block ends the workers. The function must be importable and the jobs picklable, because a worker may be
    a fresh interpreter. With `spawn` it always is, which a process with threads needs: forking is unsafe there.
    """
    # Imported here, because small work needs no pool and should not wait for these.
    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    later_jobs = iter(jobs)
    first_jobs = list(islice(later_jobs, cores()))
    context = multiprocessing.get_context("spawn" if spawn else None)
    cancelled, workers = context.Event(), max(1, len(first_jobs))
    free_cores = context.Semaphore(max(1, cores() - 1))
    futures: deque[Future[Result]] = deque()

    def results() -> Iterator[Result]:
        free_cores.release()
        while futures:
            yield futures.popleft().result()

    with ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(cancelled, free_cores)) as pool:
        try:
            for job in chain(first_jobs, later_jobs):
                with _interrupts_held():
                    futures.append(pool.submit(_on_a_free_core, function, job))
            yield results()
        except BrokenProcessPool:
            raise CrewriftError("A worker process was ended from outside, perhaps for lack of memory.") from None
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Delay Ctrl-C. Workers that start meanwhile inherit this, so it cannot reach them before they ignore it."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _on_a_free_core(function: Callable[[Job], Result], job: Job) -> Result:
    with _free_cores:
        return function(job)


def _start_worker(cancelled: "Event", free_cores: "Semaphore") -> None:
    from threading import Thread

    global _cancelled, _free_cores
    _cancelled, _free_cores = cancelled, free_cores
    collect_rarely()
    # A terminal sends Ctrl-C to every process. The parent alone answers it, by setting `cancelled`.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, args=(cancelled,), daemon=True).start()


def _end_with_parent(cancelled: "Event") -> None:
    """Without this, the workers of a killed command would wait for their next job for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        cancelled.set()
        time.sleep(0.5)  # lets the job at hand clean up
        os.kill(os.getpid(), signal.SIGTERM)
