"""`relweave extract`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from relweave.cli.common import (
    EncodingOption,
    FormatOption,
    KnowledgeOption,
    ModelOption,
    OutputOption,
    Problems,
    RelationsOption,
    ThresholdOption,
    WorkersOption,
    refuse_overwriting,
)
from relweave.cli.results import deliver
from relweave.document import Document
from relweave.errors import ignore_error
from relweave.extraction.extractor import Extractor
from relweave.formats import Format, read_documents
from relweave.formats.files import STANDARD_INPUT, list_files
from relweave.formats.inputs import read_records
from relweave.formats.jsonl import to_line
from relweave.running.progress import ConsoleMonitor


def extract(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")],
    output: OutputOption = None,
    model: ModelOption = None,
    knowledge: KnowledgeOption = None,
    relations: RelationsOption = None,
    threshold: ThresholdOption = None,
    input_format: FormatOption = None,
    encoding: EncodingOption = "utf-8",
    workers: WorkersOption = None,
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
        deliver(map(to_line, results), output, monitor, problems)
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
