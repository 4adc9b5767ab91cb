"""Where a command's documents go: a file, a pipe, or a table on the terminal."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path

import msgspec

from relweave.cli.common import Problems, console, printable, table
from relweave.document import Document
from relweave.features.entities import entity_name
from relweave.formats.jsonl import write_lines
from relweave.running.progress import ConsoleMonitor
from relweave.text.names import tidy_name


def deliver(lines: Iterable[bytes], output: Path | None, monitor: ConsoleMonitor, problems: Problems) -> None:
    if output is not None:
        write_lines(unless_all_failed(lines, problems), output)
    elif sys.stdout.isatty():
        for line in lines:
            with monitor.paused():
                _show(Document.from_dict(msgspec.json.decode(line)))
    else:
        pipe = sys.stdout.buffer
        with redirect_stdout(sys.stderr):  # Ray prints its notices
            for line in lines:
                pipe.write(line)
                pipe.flush()


def counted[T](results: Iterable[T], monitor: ConsoleMonitor) -> Iterator[T]:
    for done, result in enumerate(results, start=1):
        monitor.advance(done, None)
        yield result


def unless_all_failed[T](results: Iterable[T], problems: Problems) -> Iterator[T]:
    """A mistyped input must not replace earlier results with an empty file."""
    empty = True
    for result in results:
        empty = False
        yield result
    if empty:
        problems.exit_if_any()


def _show(document: Document) -> None:
    screen = console()
    screen.print(printable(str(document.title or document.id or tidy_name(document.text[:60]))), style="bold")
    if not document.relations:
        screen.print("No facts found.\n")
        return
    rows = [
        (
            entity_name(fact.head, document.text),
            str(fact.label),
            entity_name(fact.tail, document.text),
            "-" if fact.confidence is None else f"{fact.confidence:.2f}",
            " ".join(f"[{index}]" for index in fact.evidence),
        )
        for fact in document.relations
    ]
    screen.print(table(("head", "relation", "tail", "confidence", "evidence"), rows, numeric=["confidence"]), "")
    for index in sorted({index for fact in document.relations for index in fact.evidence}):
        sentence = tidy_name(document.text[slice(*(document.sentences or [])[index])])
        screen.print(f"[{index}] {printable(sentence)}", style="dim")
    screen.print()
