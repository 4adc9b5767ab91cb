"""A stand-in for ProBase, from the small public sources that docs/figures.md lists. One is non-commercial."""

import csv
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from xopen import xopen

from relweave.knowledge.build import Source, build_store


def read_json(path: Path) -> dict:
    with xopen(path, encoding="utf-8") as file:
        return json.load(file)


def wikidata_rows(folder: Path) -> Iterator[tuple[str, str, str, str]]:
    """FB15k's entities under CoDEx's types, and those types with their Wikipedia introductions."""
    types, types_of = read_json(folder / "codex_types.json"), read_json(folder / "codex_entity2types.json.gz")
    for entity in read_json(folder / "fb15k_entity2wikidata.json.gz").values():
        concepts = [types[one]["label"] for one in types_of.get(entity["wikidata_id"], []) if one in types]
        yield entity["label"], "|".join(concepts), "|".join(entity["alternatives"]), entity["description"]
    with zipfile.ZipFile(folder / "codex_type_extracts.zip") as archive:
        extracts = {Path(name).stem: archive.read(name).decode() for name in archive.namelist()}
    for key, concept in types.items():
        yield concept["label"], "", "", " ".join(extracts.get(key, "").split("\n")[:2]) or concept["description"]


def main(data: Path, output: Path) -> None:
    folder = data / "knowledge"
    with TemporaryDirectory() as scratch:
        table = Path(scratch) / "wikidata.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            rows = [row for row in wikidata_rows(folder) if row[0]]
            csv.writer(file).writerows([("name", "concept", "aliases", "description"), *rows])
        sources = [
            *sorted((data / "mediawiki").glob("enwiki*")),
            data / "mediawiki" / "minidump-en.xml.bz2",
            table,
            folder / "wikidata-1000-entities.json.bz2",
            folder / "conceptnet-assertions.csv",
            Source(folder / "hearst_counts.txt.gz", columns=("instance", "concept", "count")),
            Source(folder / "db_InsType_mini.txt.gz", columns=("name", "-", "concept")),
        ]
        print(build_store(sources, output, on_error=print))


if __name__ == "__main__":
    typer.run(main)
