"""`relweave train`."""

from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import EncodingOption, FormatOption, KnowledgeOption, Problems
from relweave.errors import UsageError
from relweave.extraction.folder import builtin_labels
from relweave.formats import read_documents
from relweave.running.progress import ConsoleMonitor

EncoderOption = Annotated[str | None, typer.Option(metavar="NAME", help="A Hugging Face encoder, or its folder.")]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")]


def parse_overrides(overrides: list[str] | None, **options: object) -> dict[str, object]:
    changes: dict[str, object] = {}
    for override in overrides or []:
        key, has_value, value = override.partition("=")
        if not has_value:
            raise UsageError(f"--set takes KEY=VALUE, not {override!r}")
        changes[key.strip()] = value.strip()
    return changes | {key: value for key, value in options.items() if value is not None}


def train(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Labelled documents.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    dev: Annotated[list[Path] | None, typer.Option(metavar="DATA", help="Default: a tenth of DATA.")] = None,
    preset: Annotated[str, typer.Option(metavar="NAME", help="The settings to start from.")] = "default",
    encoder: EncoderOption = None,
    start_from: Annotated[
        str | None,
        typer.Option("--from", metavar="DIR", help="A model folder, `builtin` (the default, if it fits) or `encoder`."),
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the starting model's relations beside DATA's.")] = False,
    knowledge: KnowledgeOption = None,
    overrides: SetOption = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same as --set seed=N.")] = None,
    input_format: FormatOption = None,
    encoding: EncodingOption = "utf-8",
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in DIR.")] = False,
) -> None:
    """Train a model on labelled documents. Needs the `train` extra, or that of the preset."""
    from relweave import training

    settings = training.resolve_settings(preset, parse_overrides(overrides, encoder=encoder, seed=seed))
    problems = Problems()
    with ConsoleMonitor("steps") as monitor:
        training.train(
            read_documents(*data, format=input_format, encoding=encoding, on_error=problems),
            output,
            dev=read_documents(*dev, format=input_format, encoding=encoding, on_error=problems) if dev else None,
            settings=settings,
            start_from=start_from or ("encoder" if encoder and isinstance(settings, training.Settings) else None),
            add=add,
            knowledge=knowledge,
            labels=builtin_labels(),
            resume=resume,
            monitor=monitor,
        )
        monitor.say(f"The model is in {output}.")
        if problems.count:
            monitor.say(f"Not used: {problems.count:,} records or files that could not be read, as reported above.")
    problems.exit_if_any()
