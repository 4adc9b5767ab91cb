"""The `relweave` command: thin layers over the library."""

import sys
from typing import Annotated

import typer

from relweave.cli import (
    convert,
    evaluate,
    experiment,
    extract,
    graph,
    knowledge,
    label,
    relations,
    sample,
    serve,
    train,
)
from relweave.cli.common import report
from relweave.errors import RelweaveError, UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(extract.extract)
app.command()(relations.relations)
app.command()(label.label)
app.command()(train.train)
app.command()(experiment.experiment)
app.command()(evaluate.evaluate)
app.command()(sample.sample)
app.command()(label.held_out)
app.command()(convert.convert)
app.command()(graph.graph)
app.command()(serve.serve)
app.add_typer(knowledge.app, name="knowledge")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # slow to import

        print(f"relweave {version('relweave')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn documents into facts between entities, each with its evidence and confidence."""


def main() -> None:
    try:
        app(prog_name="relweave")
    except (RelweaveError, OSError, UnicodeError) as error:
        report(f"relweave: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
