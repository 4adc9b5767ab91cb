"""DocRED's training facts by name as a table, and its bare text as a corpus. docs/figures.md has the steps after."""

import csv
from pathlib import Path

import typer

from relweave import Document, read_documents, write_documents
from relweave.features.entities import entity_name


def main(training: Path, output: Path) -> None:
    documents = list(read_documents(training))
    write_documents((Document(text=document.text) for document in documents), output / "corpus.jsonl")
    with (output / "facts.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (entity_name(fact.head, document.text), fact.relation, entity_name(fact.tail, document.text))
            for document in documents
            for fact in document.relations
        ]
        csv.writer(file).writerows([("head", "relation", "tail"), *rows])


if __name__ == "__main__":
    typer.run(main)
