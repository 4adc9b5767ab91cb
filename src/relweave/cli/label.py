"""`relweave label` and `relweave held-out`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from relweave.cli.common import (
    EncodingOption,
    FormatOption,
    OutputOption,
    Problems,
    RayOption,
    RelationsOption,
    TextColumnOption,
    WorkersOption,
    console,
    joined,
    refuse_overwriting,
    report,
    table,
)
from relweave.cli.results import counted, deliver
from relweave.errors import InputError, UsageError
from relweave.extraction.folder import builtin_labels
from relweave.formats.files import STANDARD_INPUT
from relweave.formats.jsonl import to_line
from relweave.knowledge.store import read_synonyms
from relweave.running.progress import ConsoleMonitor

if TYPE_CHECKING:
    from relweave.distant import Columns, FactTable

Corpus = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Documents, dumps, folders, or -.")]
Tables = Annotated[list[Path], typer.Option("--kb", metavar="TRIPLES", help="Facts: CSV, TSV, N-Triples or Turtle.")]
LinksOnly = Annotated[bool, typer.Option("--links-only", help="Take entities from links, and match no names.")]
Aliases = Annotated[Path | None, typer.Option("--knowledge", metavar="FILE", help="A store of aliases for the names.")]
Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="By heading, or by number from 1.")]
OnlyRelation = Annotated[str | None, typer.Option(metavar="NAME", help="The relation of a table that names none.")]
TableEncoding = Annotated[str | None, typer.Option(metavar="NAME", help="The table's, if not that of --encoding.")]
MinCount = Annotated[int, typer.Option(min=1, metavar="N", help="Keep the relations with N facts in the table.")]


def label(
    corpus: Corpus,
    tables: Tables,
    output: OutputOption = None,
    subject: Annotated[
        Literal["none", "title", "pivot", "auto"], typer.Option(help="How to find what a sentence is about.")
    ] = "auto",
    links_only: LinksOnly = False,
    knowledge: Aliases = None,
    relations: RelationsOption = None,
    min_count: MinCount = 1,
    relation: OnlyRelation = None,
    head_column: Column = None,
    relation_column: Column = None,
    tail_column: Column = None,
    document_column: Column = None,
    input_format: FormatOption = None,
    encoding: EncodingOption = "utf-8",
    kb_encoding: TableEncoding = None,
    text_column: TextColumnOption = None,
    workers: WorkersOption = None,
    ray: RayOption = None,
) -> None:
    """Label documents with the facts of a table, for `train`."""
    from relweave.distant import Columns, Labelling, SubjectMode, Summary  # slow to import
    from relweave.distant import corpus as labelling

    output = None if output == STANDARD_INPUT else output
    refuse_overwriting(output, [*corpus, *tables, knowledge])
    columns = Columns(head_column, relation_column, tail_column, document_column, relation)
    problems, unread, summary = Problems(), Problems(), Summary()
    with ConsoleMonitor("documents") as monitor:
        facts = _read_table(
            corpus, tables, columns, relations, min_count, knowledge, kb_encoding or encoding, problems, monitor
        )
        options = Labelling(subject, links_only, input_format, encoding, workers, ray=ray, text_column=text_column)
        lines = labelling.label_and_convert(corpus, facts, options, to_line, summary, unread)
        deliver(counted(lines, monitor), output, monitor, unread)
    rows = [(one, f"{count:,}", f"{summary.sentence_labels[one]:,}") for one, count in summary.facts.most_common()]
    if rows:
        numeric = ("facts", "sentence labels")
        console(stderr=True).print(table(("relation", *numeric), rows, numeric=numeric), "")
    for line in summary.remarks(facts, SubjectMode(subject), links_only=links_only):
        report(line)
    if problems.count:
        report(f"Not used: {problems.count:,} rows of the table, as reported above.")
    problems.exit_if_any()
    unread.exit_if_any()


def held_out(
    corpus: Corpus,
    tables: Tables,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For the tables, plot and sample.")],
    links_only: LinksOnly = False,
    knowledge: Aliases = None,
    relations: RelationsOption = None,
    min_count: MinCount = 1,
    relation: OnlyRelation = None,
    head_column: Column = None,
    relation_column: Column = None,
    tail_column: Column = None,
    document_column: Column = None,
    input_format: FormatOption = None,
    encoding: EncodingOption = "utf-8",
    kb_encoding: TableEncoding = None,
    text_column: TextColumnOption = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, metavar="N", help="For the split and the sample.")] = 0,
) -> None:
    """Score distant supervision on a withheld half of the entity pairs. Needs the `paragraph` extra."""
    from relweave.distant import Columns, Labelling
    from relweave.held_out import evaluate_held_out

    columns = Columns(head_column, relation_column, tail_column, document_column, relation)
    problems = Problems()
    with ConsoleMonitor("documents") as monitor:
        facts = _read_table(
            corpus, tables, columns, relations, min_count, knowledge, kb_encoding or encoding, problems, monitor
        )
        options = Labelling(links_only=links_only, format=input_format, encoding=encoding, text_column=text_column)
        tables_written = evaluate_held_out(
            corpus, facts, output, options, seed=seed, on_error=problems, monitor=monitor
        )
    typer.echo(tables_written, nl=False)
    problems.exit_if_any()


def _read_table(
    corpus: list[Path],
    tables: list[Path],
    columns: "Columns",
    relations: list[str] | None,
    min_count: int,
    knowledge: Path | None,
    encoding: str,
    problems: Problems,
    monitor: ConsoleMonitor,
) -> "FactTable":
    from relweave.distant import FactTable

    if [*corpus, *tables].count(STANDARD_INPUT) > 1:
        raise UsageError("standard input can be read only once")
    synonyms = read_synonyms(knowledge) if knowledge else ()
    try:
        facts = FactTable.read(
            *tables,
            columns=columns,
            relations=joined(relations),
            min_count=min_count,
            labels=builtin_labels(),
            encoding=encoding,
            on_error=lambda error: problems(_of_table(error)),
            monitor=monitor,
        )
    except InputError as error:
        raise _of_table(error) from None
    if problems.count and not facts:
        raise InputError("no row could be read as a fact", ", ".join(map(str, tables)))
    facts.add_synonyms(synonyms)
    monitor.say(f"The table has {len(facts):,} facts of {len(facts.relations):,} relations.")
    return facts


def _of_table(error: InputError) -> InputError:
    """Setting --encoding for the table's sake would garble the corpus."""
    return InputError(str(error).replace("set --encoding", "set --kb-encoding"))
