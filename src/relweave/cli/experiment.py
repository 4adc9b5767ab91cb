"""`relweave experiment`."""

from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import KnowledgeOption
from relweave.cli.train import EncoderOption, SetOption, parse_overrides
from relweave.running.progress import ConsoleMonitor


def experiment(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A TOML file of data and variants.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For the runs and the table.")],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the plan's paths start. Default: its folder.")
    ] = None,
    encoder: EncoderOption = None,
    knowledge: KnowledgeOption = None,
    overrides: SetOption = None,
) -> None:
    """Train and score a plan's variants, and write their table. Run it again to resume. Needs the `train` extra."""
    from relweave.training import run_experiment

    changes = parse_overrides(overrides, encoder=encoder)
    with ConsoleMonitor("steps") as monitor:
        table = run_experiment(plan, output, data=data, knowledge=knowledge, overrides=changes, monitor=monitor)
    typer.echo(table, nl=False)
