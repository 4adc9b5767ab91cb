"""`relweave extract`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from relweave.cli.common import (
    EncodingOption,
    KnowledgeOption,
    ModelOption,
    Problems,
    ThresholdOption,
    console,
    ignore_error,
    printable,
    refuse_overwriting,
    table,
)
from relweave.document import Document
from relweave.extraction.extractor import Extractor
from relweave.formats import Format, read_documents, write_documents
from relweave.formats.files import STANDARD_INPUT, list_files
from relweave.formats.inputs import read_records
from relweave.formats.jsonl import to_line
from relweave.running.progress import ConsoleMonitor
from relweave.text.names import tidy_name


def extract(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write JSON Lines here.")
    ] = None,
    model: ModelOption = None,
    knowledge: KnowledgeOption = None,
    relations: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Select by id or label, and rename: employer,P127=OWNED_BY")
    ] = None,
    threshold: ThresholdOption = None,
    input_format: Annotated[Format | None, typer.Option("--format", help="Default: by each file's suffix.")] = None,
    encoding: EncodingOption = "utf-8",
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: one for each core.")] = None,
) -> None:
    """Find the facts in documents. Writes a table to a terminal, and JSON Lines anywhere else."""
    output = None if output == STANDARD_INPUT else output
    refuse_overwriting(output, [*inputs, knowledge])
    chosen = None if relations is None else ",".join(relations)
    extractor = Extractor.load(model, knowledge=knowledge, relations=chosen, threshold=threshold)
    problems = Problems()
    documents = read_documents(*inputs, format=input_format, encoding=encoding, on_error=problems)
    results = extractor.pipe(documents, workers=workers, on_error=problems, live=True)
    with ConsoleMonitor("documents") as monitor:
        results = _with_progress(results, monitor, partial(_count, inputs, input_format, encoding))
        if output is not None:
            write_documents(_unless_all_failed(results, problems), output)
        elif sys.stdout.isatty():
            for document in results:
                with monitor.paused():
                    _show(document)
        else:
            for document in results:
                sys.stdout.buffer.write(to_line(document))
                sys.stdout.buffer.flush()
    problems.exit_if_any()


def _count(inputs: list[Path], input_format: Format | None, encoding: str) -> int | None:
    """The number of records, if the inputs can be read twice."""
    if not all(path.is_file() for path in list_files(inputs, ignore_error)):
        return None
    return sum(1 for _ in read_records(*inputs, format=input_format, encoding=encoding, on_error=ignore_error))


def _with_progress(
    results: Iterable[Document], monitor: ConsoleMonitor, count: Callable[[], int | None]
) -> Iterator[Document]:
    total: list[int | None] = [None]
    for done, document in enumerate(results, start=1):
        if done == 1:  # in the background, and not before the first result
            Thread(target=lambda: total.append(count()), daemon=True).start()
        monitor.advance(done, total[-1])
        yield document


def _unless_all_failed(results: Iterable[Document], problems: Problems) -> Iterator[Document]:
    """A mistyped input must not replace earlier results with an empty file."""
    empty = True
    for document in results:
        empty = False
        yield document
    if empty:
        problems.exit_if_any()


def _show(document: Document) -> None:
    screen = console()
    screen.print(printable(str(document.title or document.id or document.source)), style="bold")
    if not document.relations:
        screen.print("No facts found.\n")
        return
    rows = [
        (
            str(fact.head.name),
            str(fact.label),
            str(fact.tail.name),
            f"{fact.confidence:.2f}",
            " ".join(f"[{index}]" for index in fact.evidence),
        )
        for fact in document.relations
    ]
    screen.print(table(("head", "relation", "tail", "confidence", "evidence"), rows, numeric=["confidence"]), "")
    for index in sorted({index for fact in document.relations for index in fact.evidence}):
        sentence = tidy_name(document.text[slice(*(document.sentences or [])[index])])
        screen.print(f"[{index}] {printable(sentence)}", style="dim")
    screen.print()
