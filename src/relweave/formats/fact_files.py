"""A file of facts, in any of their formats."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from relweave.errors import ErrorHandler, InputError, UsageError
from relweave.formats import rdf
from relweave.formats.facts import Alias, Columns, Triple, read_fact_table
from relweave.formats.files import plain_suffix
from relweave.formats.workbook import open_parts
from relweave.running.progress import Monitor

_OPENING_LINES = 50


def read_facts(
    path: Path, columns: Columns, encoding: str, on_error: ErrorHandler, monitor: Monitor
) -> Iterator[Triple | Alias]:
    suffix = plain_suffix(path)
    for name, pieces in open_parts(path, encoding):
        sample = list(islice(pieces, _OPENING_LINES))
        opening, lines = "".join(sample)[:10_000], chain(sample, pieces)
        turtle = suffix in (".ttl", ".turtle", ".n3") or rdf.TURTLE_OPENING.match(opening)
        if turtle or suffix == ".nt" or rdf.N_TRIPLES_OPENING.match(opening):
            if columns != Columns():
                raise UsageError(f"{name} is RDF, which has no columns to name: choose relations with --relations")
            yield from (rdf.read_turtle if turtle else rdf.read_n_triples)(lines, name, on_error)
        elif suffix in (".json", ".jsonl", ".parquet", ".xml", ".rdf", ".owl"):
            raise InputError(
                f"cannot read facts from {suffix} files: save them as CSV, XLSX, N-Triples or Turtle", name
            )
        else:
            yield from read_fact_table(lines, name, columns, on_error, monitor)
