"""`relweave knowledge`."""

from typing import Annotated

import typer

from relweave.cli.common import JsonOption, KnowledgeOption, console, print_json, printable, table
from relweave.knowledge import KnowledgeStore

app = typer.Typer(no_args_is_help=True, help="Concepts and descriptions of names.")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME")], knowledge: KnowledgeOption = None, as_json: JsonOption = False
) -> None:
    """Show what is known of a name, best concept first."""
    profile = KnowledgeStore.load(knowledge).lookup(name)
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
