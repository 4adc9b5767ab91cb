"""The cost of `graph`, and a sample of its merges to judge."""

import json
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import typer

from measuring import measure
from relweave import Document, read_documents
from relweave.graph import build_graph
from relweave.text.names import tidy_name

FACTS_PER_DOCUMENT = 20
app = typer.Typer()


def invented_document(number: int, random: Random, names: int) -> dict:
    """A few names are very common, and most are rare."""
    text, sentences, entities, facts = "", [], [], []
    for place in range(FACTS_PER_DOCUMENT + 1):
        name = f"Name{int(names * random.random() ** 3)} Corvia"
        sentence = f"{name} came up in the {place}th sentence of report {number}."
        entities.append({"name": name, "type": "ORG", "mentions": [{"start": len(text), "end": len(text) + len(name)}]})
        sentences.append([len(text), len(text) + len(sentence)])
        text += sentence + " "
        relation = f"P{random.randrange(1, 97)}"
        facts.append(
            {"head": 0, "tail": place, "relation": relation, "confidence": random.random(), "evidence": [0, place]}
        )
    return {"id": number, "text": text, "sentences": sentences, "entities": entities, "relations": facts[1:]}


@app.command()
def cost(facts: int = 1_000_000, suffix: str = ".csv") -> None:
    """Against a loop that only parses the JSON. Use idle cores."""
    random = Random(0)
    with TemporaryDirectory() as folder:
        results = Path(folder) / "results.jsonl"
        with results.open("w") as file:
            for number in range(facts // FACTS_PER_DOCUMENT):
                print(json.dumps(invented_document(number, random, facts // 4)), file=file)
        start = time.perf_counter()
        with results.open() as file:
            sum(len(json.loads(line)) for line in file)
        baseline = time.perf_counter() - start
        seconds, megabytes = measure("graph", results, "-o", Path(folder) / f"graph{suffix}")
    print(f"{facts:,} facts: {seconds:.0f} s, {seconds / baseline:.0f}x parsing, {megabytes:,.0f} MB")


def uses_by_node(documents: list[Document]) -> dict[str, list[tuple[str, str]]]:
    """A name and its context for each document with a fact about the node. Dates and numbers are left out."""
    ids, uses = build_graph(documents).ids_by_document(), defaultdict(dict)
    for document in documents:
        for entity in (one for one in document.entities if one.type not in ("TIME", "NUM")):
            if node := ids[document.id].get((entity.name, entity.type)):
                first = entity.mentions[0]
                around = document.text[max(first.start - 40, 0) : first.end + 40]
                uses[node][document.id] = f"{entity.name}/{entity.type}", f"({document.id}) {tidy_name(around)}"
    return {node: list(own.values()) for node, own in uses.items()}


@app.command()
def nodes(results: Path, documents: int = 100) -> None:
    """Every node of the first documents, in which to count the merges that were missed."""
    uses = uses_by_node(list(read_documents(results))[:documents]).values()
    print(f"{len(uses)} nodes, from {sum(len(own) - 1 for own in uses)} merges")
    print(*sorted("=".join(sorted({name for name, _ in own})) + f" {len(own)}" for own in uses), sep="; ")


@app.command()
def merges(results: Path, sample: int = 100) -> None:
    """Two uses, in different documents, of each of some merged entities."""
    random, uses = Random(0), uses_by_node(list(read_documents(results)))
    merged = [list(map(" ".join, own)) for own in uses.values() if len(own) > 1]
    print(f"{len(merged)} entities are in several documents")
    for number, own in enumerate(random.sample(merged, sample)):
        print(number, *random.sample(own, 2), sep=" | ")


if __name__ == "__main__":
    app()
