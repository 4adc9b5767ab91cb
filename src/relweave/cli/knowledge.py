"""`relweave knowledge`."""

from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import (
    EncodingOption,
    JsonOption,
    KnowledgeOption,
    Problems,
    console,
    print_json,
    printable,
    refuse_overwriting,
    report,
    table,
)
from relweave.errors import UsageError
from relweave.knowledge import KnowledgeStore
from relweave.knowledge.sources.context import SourceKind
from relweave.running.progress import ConsoleMonitor

app = typer.Typer(no_args_is_help=True, help="Concepts and descriptions of names.")


@app.command()
def build(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Tables, dumps and texts, or folders of them.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The store to write.")],
    columns: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SOURCE=]LIST", help="A table's columns, if it has no header. Default: concept,instance,count"
        ),
    ] = None,
    kind: Annotated[SourceKind | None, typer.Option(help="Default: by each source's content.")] = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="What to take from ConceptNet and Wikidata.")] = "en",
    encoding: EncodingOption = "utf-8",
) -> None:
    """Build a store from ProBase, your own table, ConceptNet, Wikidata, a MediaWiki dump or plain text."""
    from relweave.knowledge.build import Source, build_store  # slow to import

    refuse_overwriting(output, sources)
    orders = {}
    for option in columns or []:
        source, _, names = option.rpartition("=")
        if source and Path(source) not in sources:
            raise UsageError(f"--columns names {source}, which is not one of the sources")
        orders[Path(source) if source else None] = [name.strip() for name in names.split(",")]
    problems = Problems()
    with ConsoleMonitor("lines") as monitor:
        described = [Source(path, kind, orders.get(path, orders.get(None))) for path in sources]
        built = build_store(described, output, language=language, encoding=encoding, on_error=problems, monitor=monitor)
    report(
        f"{output} holds {built.names:,} names, {built.aliases:,} aliases, {built.links:,} links to concepts "
        f"and {built.descriptions:,} descriptions."
    )
    if built.links_without_label:
        report(f"Not used: {built.links_without_label:,} Wikidata statements whose concept the dump does not name.")
    problems.exit_if_any()


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME")], knowledge: KnowledgeOption = None, as_json: JsonOption = False
) -> None:
    """Show what is known of a name, best concept first."""
    profile = KnowledgeStore.load(knowledge).lookup(name, limit=None)
    description, concepts = (profile.description, profile.concepts) if profile else (None, ())
    if as_json:
        weighted = [{"name": concept.name, "weight": concept.weight} for concept in concepts]
        print_json({"name": name, "description": description, "concepts": weighted})
    elif profile is None:
        console().print(printable(f"Nothing is known of {name}."))
    else:
        console().print(printable(f"{name}: {description or 'no description'}\n"))
        rows = [(concept.name, f"{concept.weight:.3f}") for concept in concepts]
        console().print(table(("concept", "weight"), rows, numeric=["weight"]))
