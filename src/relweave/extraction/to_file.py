"""Extracting to a file, in a run that can be resumed or brought up to date."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from relweave.document import Document
from relweave.errors import ErrorHandler, UsageError, raise_error
from relweave.extraction.extractor import Extractor
from relweave.formats.jsonl import to_line, write_lines
from relweave.running.resuming import RunRecord, digest

Result = tuple[bytes, bytes]
"""An input's digest, and its line of output."""


class Written(NamedTuple):
    extracted: int
    reused: int


def extract_to_file(
    extractor: Extractor,
    documents: Iterable[Document],
    output: str | PathLike[str],
    *,
    reuse: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    on_error: ErrorHandler = raise_error,
    watch: Callable[[Iterator[Result]], Iterable[Result]] = iter,
) -> Written:
    """Write JSON Lines. With `reuse`, documents that a killed or finished run has done are not extracted again.

    The results pass through `watch`, which may count them, or raise to leave an existing file as it is.
    """
    output, counts = Path(output), Counter[bool]()

    def results(record: RunRecord | None) -> Iterator[Result]:
        keyed = ((digest(to_line(document)), document) for document in documents)
        jobs = ((key, None if record and key in record else document) for key, document in keyed)
        for key, line in extractor.run(_line, jobs, workers=workers, on_error=on_error, live=True, ray=ray):
            counts[not line] += 1
            yield key, record[key] if record and not line else line

    if output.exists() and not output.is_file():
        if reuse:
            raise UsageError(f"{output} is not a file, so nothing can be resumed or updated")
        write_lines((line for _, line in watch(results(None))), output)
    else:
        with RunRecord(output, extractor.fingerprint(), reuse=reuse) as record:
            record.write(watch(results(record)))
    return Written(counts[False], counts[True])


def _line(extractor: Extractor, job: tuple[bytes, Document | None], workers: int | None) -> Result:
    """A job with no document keeps its place in the order, and has no line."""
    key, document = job
    return key, b"" if document is None else to_line(extractor(document, workers=workers))
