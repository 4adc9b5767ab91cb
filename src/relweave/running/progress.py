"""Progress and messages, on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Protocol, Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 60


class Monitor(Protocol):
    """Hears how a long job goes."""

    def say(self, message: str) -> None: ...

    def advance(self, done: int, total: int | None) -> None: ...


class Silent:
    def say(self, message: str) -> None:
        pass

    def advance(self, done: int, total: int | None) -> None:
        pass


class ConsoleMonitor:
    """A bar on a terminal, and a line a minute in a log."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = (BarColumn(), MofNCompleteColumn(), TextColumn(unit), TimeElapsedColumn(), TimeRemainingColumn())
        self._bar = Progress(
            *columns,
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("", total=None)
        self._first: tuple[float, int] | None = None
        self._done = 0
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Clear the bar while something else writes to the terminal."""
        self._bar.stop()
        yield
        self._bar.start()

    def say(self, message: str) -> None:
        self._console.print(message)

    def advance(self, done: int, total: int | None) -> None:
        self._bar.update(self._task, completed=done, total=total)
        now = time.monotonic()
        if self._first is None or done < self._done:  # a new job, as in an experiment
            self._first = (now, done)
            self._bar.reset(self._task, total=total, completed=done)
        self._done = done
        began, done_then = self._first
        if self._bar.disable and now - self._last_line >= _SECONDS_BETWEEN_LINES and done > done_then:
            self._last_line = now
            if total is None:
                self.say(f"{done:,} {self._unit}")
            else:
                left = timedelta(seconds=round((now - began) / (done - done_then) * (total - done)))
                self.say(f"{done:,} of {total:,} {self._unit}, {left} left")
