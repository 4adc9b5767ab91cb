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
    RayOption,
    RelationsOption,
    TextColumnOption,
    ThresholdOption,
    WorkersOption,
    joined,
    refuse_overwriting,
)
from relweave.cli.results import deliver, unless_all_failed
from relweave.errors import UsageError, ignore_error
from relweave.extraction.extractor import Extractor
from relweave.extraction.to_file import extract_to_file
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
    text_column: TextColumnOption = None,
    workers: WorkersOption = None,
    ray: RayOption = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from where a run into FILE stopped.")] = False,
    update: Annotated[bool, typer.Option("--update", help="Extract only what is new or changed since FILE.")] = False,
) -> None:
    """Find the facts in documents. Writes a table to a terminal, and JSON Lines anywhere else."""
    output = None if output == STANDARD_INPUT else output
    if output is None and (resume or update):
        raise UsageError("--resume and --update need the file of the earlier run: give it with -o")
    refuse_overwriting(output, [*inputs, knowledge])
    extractor = Extractor.load(model, knowledge=knowledge, relations=joined(relations), threshold=threshold)
    problems = Problems()
    documents = read_documents(
        *inputs, format=input_format, encoding=encoding, text_column=text_column, on_error=problems
    )
    with ConsoleMonitor("documents") as monitor:
        count = partial(_count, inputs, input_format, encoding, text_column)
        if output is None:
            results = extractor.pipe(documents, workers=workers, on_error=problems, live=True, ray=ray)
            deliver(map(to_line, _with_progress(results, monitor, count)), None, monitor, problems)
        else:
            written = extract_to_file(
                extractor,
                documents,
                output,
                reuse=resume or update,
                workers=workers,
                ray=ray,
                on_error=problems,
                watch=lambda results: unless_all_failed(_with_progress(results, monitor, count), problems),
            )
            if resume or update:
                monitor.say(f"Extracted {written.extracted:,} documents, and kept {written.reused:,} from before.")
    problems.exit_if_any()


def _count(inputs: list[Path], input_format: Format | None, encoding: str, column: str | None) -> int | None:
    """The number of records, if the inputs can be read twice."""
    if not all(path.is_file() for path in list_files(inputs, ignore_error)):
        return None
    return sum(
        1
        for _ in read_records(
            *inputs, format=input_format, encoding=encoding, text_column=column, on_error=ignore_error
        )
    )


def _with_progress[T](results: Iterable[T], monitor: ConsoleMonitor, count: Callable[[], int | None]) -> Iterator[T]:
    total: list[int | None] = [None]
    for done, document in enumerate(results, start=1):
        if done == 1:  # in the background, and not before the first result
            Thread(target=lambda: total.append(count()), daemon=True).start()
        monitor.advance(done, total[-1])
        yield document
