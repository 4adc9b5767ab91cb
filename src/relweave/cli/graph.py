"""`relweave graph`."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import (
    EncodingOption,
    KnowledgeOption,
    Problems,
    RelationsOption,
    joined,
    refuse_overwriting,
    report,
)
from relweave.cli.results import counted, unless_all_failed
from relweave.errors import UsageError
from relweave.extraction.folder import builtin_labels
from relweave.formats import read_documents
from relweave.formats.sheet import write_sheet
from relweave.knowledge import KnowledgeStore
from relweave.running.progress import ConsoleMonitor


def graph(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="Output of extract or label.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Its suffix picks the format.")],
    knowledge: KnowledgeOption = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="The lowest combined confidence.")] = 0,
    relations: RelationsOption = None,
    entity: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Keep only this entity's facts.")] = None,
    known: Annotated[Path | None, typer.Option(metavar="TABLE", help="Mark the facts that this table has.")] = None,
    encoding: EncodingOption = "utf-8",
    merges: Annotated[Path | None, typer.Option(metavar="FILE", help="List the merged names here, as CSV.")] = None,
) -> None:
    """Merge the facts of many documents into one graph."""
    from relweave.distant import FactTable  # slow to import
    from relweave.graph import build_graph
    from relweave.graph.exports import files_written, writer_for

    write = writer_for(output)
    for path in (*files_written(output), merges):
        refuse_overwriting(path, [*results, knowledge, known])
    if merges and merges.resolve() in map(Path.resolve, files_written(output)):
        raise UsageError(f"{merges} would hold both the graph and its merges: name another file")
    gc.disable()  # millions of objects that all stay
    problems, store = Problems(), KnowledgeStore.load(knowledge)
    with ConsoleMonitor("documents") as monitor:
        table = (
            FactTable.read(known, labels=builtin_labels(), encoding=encoding, on_error=problems, monitor=monitor)
            if known
            else None
        )
        documents = unless_all_failed(
            counted(read_documents(*results, encoding=encoding, on_error=problems), monitor), problems
        )
        merged = build_graph(documents, knowledge=store, relations=joined(relations))
    if not merged.edges:
        report("The documents hold no facts: `graph` takes the output of `extract` or `label`.")
    merged = merged.about(*entity) if entity else merged
    merged = merged.above(threshold) if threshold else merged
    merged = merged if table is None else merged.marked(table)
    write(merged, output)
    aliases = [(node.id, node.name, node.type, alias) for node in merged.nodes.values() for alias in node.aliases]
    if merges:
        write_sheet(merges, [("id", "name", "type", "merged name"), *aliases])
    report(f"{output} holds {len(merged.edges):,} facts between {len(merged.nodes):,} entities.")
    if table is not None:
        report(f"{known} has {sum(bool(edge.known) for edge in merged.edges):,} of them.")
    if aliases and not merges:
        report(f"{len(aliases):,} names were merged into others: --merges FILE lists them.")
    problems.exit_if_any()
