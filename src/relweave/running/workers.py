"""Run a function over a stream on several cores, in order."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from queue import Queue
from threading import Thread
from typing import Any

from relweave.errors import RelweaveError

_AHEAD_PER_WORKER = 4
_adopted: list[Callable[[Any], Any]] = []


def core_count() -> int:
    return os.process_cpu_count() or 1


def batched_by_weight[T](items: Iterable[T], limit: float, weigh: Callable[[T], float]) -> Iterator[list[T]]:
    """Each batch ends when it reaches the limit. A failing source is raised after what it had already given."""
    batch, weight = [], 0.0
    try:
        for item in items:
            batch.append(item)
            if (weight := weight + weigh(item)) >= limit:
                yield batch
                batch, weight = [], 0.0
    except RelweaveError:
        yield from [batch] if batch else []
        raise
    yield from [batch] if batch else []


def ordered_map[T, R](
    function: Callable[[T], R],
    items: Iterable[T],
    workers: int | None = None,
    *,
    live: bool = False,
    processes: bool = False,
) -> Iterator[R]:
    """Yield `function(item)` for each item, reading only a few items ahead.

    Workers are threads: the heavy libraries release the GIL, and one copy of a model serves them all.
    `processes` is for pure Python work. Each is given `function` once, so it may hold large tables.
    With `live`, items are read on a thread of their own, so a result never waits for a slow source.
    """
    workers = core_count() if workers is None else workers
    pool: Executor
    if processes:
        # Forked workers share those tables, and do not run the user's script again.
        context = get_context("fork" if sys.platform == "linux" else None)
        pool, function = ProcessPoolExecutor(workers, context, _adopt, (function,)), _call_adopted
    else:
        pool = ThreadPoolExecutor(workers)
    try:
        buffered = _read_in_background if live else _read_ahead
        for future in buffered(_submit(pool, function, items), workers * _AHEAD_PER_WORKER):
            yield future.result()
    finally:
        pool.shutdown(wait=processes, cancel_futures=True)


def _adopt(function: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    _adopted.append(function)


def _call_adopted(item: Any) -> Any:
    return _adopted[-1](item)


def _submit[T, R](pool: Executor, function: Callable[[T], R], items: Iterable[T]) -> Iterator[Future[R]]:
    try:
        for item in items:
            yield pool.submit(function, item)
    except Exception as error:
        # A failing source is raised in its turn, after the results of what it had already given.
        failed: Future[R] = Future()
        failed.set_exception(error)
        yield failed


def _read_ahead[R](futures: Iterator[Future[R]], size: int) -> Iterator[Future[R]]:
    pending: deque[Future[R]] = deque()
    for future in futures:
        pending.append(future)
        while pending and (len(pending) >= size or pending[0].done()):
            yield pending.popleft()
    yield from pending


def _read_in_background[R](futures: Iterator[Future[R]], size: int) -> Iterator[Future[R]]:
    pending: Queue[Future[R] | None] = Queue(size)

    def read() -> None:
        for future in futures:
            pending.put(future)
        pending.put(None)

    Thread(target=read, daemon=True).start()
    while (future := pending.get()) is not None:
        yield future
