"""Options, messages and tables that several commands share."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from relweave.errors import InputError, UsageError, ignore_error
from relweave.formats import Format
from relweave.formats.files import list_files

ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A model folder. Default: the built-in model.")]
KnowledgeOption = Annotated[Path | None, typer.Option(metavar="FILE", help="A store to lay over the built-in one.")]
ThresholdOption = Annotated[
    float | None,
    typer.Option(metavar="P", help="The lowest confidence to keep. Default: the model's best on dev data."),
]
EncodingOption = Annotated[str, typer.Option(metavar="NAME", help="The inputs' text encoding.")]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write JSON Lines here.")]
RelationsOption = Annotated[
    list[str] | None, typer.Option(metavar="LIST", help="Select by id or label, and rename: employer,P127=OWNED_BY")
]
FormatOption = Annotated[Format | None, typer.Option("--format", help="Default: by each file's suffix.")]
TextColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of a table that holds the text.")
]
WorkersOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: one for each core.")]
RayOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on Ray: `local`, or a cluster's HOST:PORT. Needs its extra.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON.")]

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def joined(lists: list[str] | None) -> str | None:
    """An option that takes a list may also be repeated."""
    return None if lists is None else ",".join(lists)


def printable(text: str) -> str:
    """Text from a file cannot steer the terminal."""
    return _CONTROL.sub("\ufffd", text)


def report(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Problems:
    """Reports bad records as they come, and makes the command fail once the good ones are through."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: InputError) -> None:
        self.count += 1
        report(str(error))

    def exit_if_any(self) -> None:
        if self.count:
            raise typer.Exit(1)


def refuse_overwriting(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if output is not None and output.is_file():
        for path in list_files(filter(None, inputs), ignore_error):
            if path.exists() and path.samefile(output):
                raise UsageError(f"{output} is also an input: name another file to write")


def console(*, stderr: bool = False) -> Console:
    # In a pipe, rows stay on one line.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], *, numeric: Sequence[str] = ()) -> Table:
    columns = (Column(header, justify="right" if header in numeric else "left", overflow="fold") for header in headers)
    result = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        result.add_row(*map(printable, row))
    return result


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def print_json(value: Any) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(value)))
