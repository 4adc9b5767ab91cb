"""`relweave sample`, and what `evaluate` shows of a judged one."""

from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import (
    EncodingOption,
    Problems,
    console,
    percent,
    print_json,
    refuse_overwriting,
    report,
    table,
)
from relweave.errors import UsageError
from relweave.evaluation.sampling import score_sample, write_sample
from relweave.formats import read_documents


def sample(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="Output of extract or label.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A new CSV file.")],
    per_band: Annotated[int, typer.Option(min=1, metavar="N", help="Facts from each fifth of confidence.")] = 20,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Draw facts to judge by eye. `evaluate` then gives their precision."""
    refuse_overwriting(output, results)
    if output.suffix.lower() != ".csv":
        raise UsageError(f"{output}: a sample is written as CSV, so end its name with .csv")
    if output.is_file():
        raise UsageError(f"{output} exists, and may hold judgements: name another file, or delete it")
    problems = Problems()
    documents = read_documents(*results, encoding=encoding, on_error=problems)
    count = write_sample(documents, output, per_band=per_band, seed=seed)
    report(f"{output} holds {count:,} facts. Put yes or no under `correct`, and give the file to `relweave evaluate`.")
    problems.exit_if_any()


def show_judged(path: Path, encoding: str, *, as_json: bool) -> None:
    problems = Problems()
    bands = score_sample(path, encoding=encoding, on_error=problems)
    if as_json:
        print_json({"bands": bands})
    else:
        numeric = ("facts", "judged", "correct", "precision", "95% interval")
        rows = [
            (
                one.band,
                *(f"{count:,}" for count in (one.facts, one.judged, one.correct)),
                percent(one.precision),
                f"{percent(one.low)} to {percent(one.high)}",
            )
            for one in bands
        ]
        console().print(table(("confidence", *numeric), rows, numeric=numeric))
    problems.exit_if_any()
