"""Rebuild the built-in knowledge store from WordNet 3.0's database files (Debian's `wordnet-base`)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import typer

from relweave.knowledge.store import BUILTIN_STORE, Tables, write_store
from relweave.text.names import name_key

# WordNet's lexicographer files, by number.
ARTIFACT, GROUP, LOCATION, OBJECT, PERSON, QUANTITY, TIME = 6, 14, 15, 17, 18, 23, 28
BUILT_PLACES = {"structure", "facility", "way"}
# WordNet points these adjectives at an island, a former state or another country.
COUNTRIES = {
    "british": "08860123",
    "chinese": "08723006",
    "czech": "08757264",
    "irish": "08888676",
    "mauritanian": "08966820",
    "russian": "09006413",
}


class Synset(NamedTuple):
    file: int
    words: list[str]
    pointers: list[tuple[str, str, int]]
    """Symbol, target offset and source word (0 for all). Only those that point to nouns."""
    definition: str

    @property
    def hypernyms(self) -> list[str]:
        return [target for symbol, target, _ in self.pointers if symbol in ("@", "@i")]


def read_rows(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for row in read_rows(path):
        head, _, gloss = row.partition(" | ")
        offset, file, _, word_count, *rest = head.split()
        end = 2 * int(word_count, 16)
        words = [re.sub(r"\(\w+\)$", "", word).replace("_", " ") for word in rest[:end:2]]
        links = [rest[start : start + 4] for start in range(end + 1, end + 1 + 4 * int(rest[end]), 4)]
        pointers = [(symbol, target, int(ends[:2], 16)) for symbol, target, kind, ends in links if kind == "n"]
        synsets[offset] = Synset(int(file), words, pointers, re.split(r'[;:] "', gloss)[0].strip())
    return synsets


def read_counts(folder: Path, part: str, codes: str) -> dict[tuple[str, str], float]:
    """How often each word was tagged with each synset, smoothed by 1 / the sense's rank."""
    tagged = {}
    for row in read_rows(folder / "cntlist.rev"):
        key, rank, count = row.split()
        lemma, _, sense = key.partition("%")
        if sense[0] in codes:
            tagged[lemma, int(rank)] = int(count)
    counts = {}
    for row in read_rows(folder / f"index.{part}"):
        lemma, _, synset_count, *rest = row.split()
        for rank, offset in enumerate(rest[-int(synset_count) :], start=1):
            counts[lemma.replace("_", " "), offset] = tagged.get((lemma, rank), 0) + 1 / rank
    return counts


def is_built_place(synset: Synset, nouns: dict[str, Synset]) -> bool:
    return synset.words[0] in BUILT_PLACES or any(is_built_place(nouns[above], nouns) for above in synset.hypernyms)


def entity_type(synset: Synset, nouns: dict[str, Synset]) -> str:
    """The built-in model's type for a synset, so that a person called Baker is not taken for a baker."""
    is_instance = any(symbol == "@i" for symbol, _, _ in synset.pointers)
    if is_instance and synset.file == PERSON:
        return "PER"
    if synset.file in (LOCATION, OBJECT) and (is_instance or synset.words[0][0].isupper()):
        return "LOC"
    if is_instance and synset.file == ARTIFACT and is_built_place(synset, nouns):
        return "LOC"
    return {GROUP: "ORG", QUANTITY: "NUM", TIME: "TIME"}.get(synset.file, "MISC")


def read_tables(folder: Path) -> Tables:
    nouns = read_synsets(folder / "data.noun")
    types = {offset: entity_type(synset, nouns) for offset, synset in nouns.items()}
    names: dict[str, dict[str, float]] = defaultdict(dict)
    for (word, offset), count in read_counts(folder, "noun", "1").items():
        names[offset][word] = count
    # "Norwegian" names Norway, as it does in DocRED.
    adjective_counts = read_counts(folder, "adj", "35")
    for offset, adjective in read_synsets(folder / "data.adj").items():
        for symbol, target, source in adjective.pointers:
            if symbol == "\\" and types[target] == "LOC":
                word = adjective.words[max(source - 1, 0)].lower()
                names[COUNTRIES.get(word, target)].setdefault(word, adjective_counts[word, offset])
    ids = {offset: index for index, offset in enumerate(nouns)}
    above = {
        offset: sorted(set(synset.hypernyms), key=lambda o: (nouns[o].words[0], o)) for offset, synset in nouns.items()
    }
    return Tables(
        [
            (ids[offset], synset.words[0], types[offset], synset.definition, len(above[offset]))
            for offset, synset in nouns.items()
        ],
        sorted((name_key(word), ids[offset], count) for offset in names for word, count in names[offset].items()),
        [(ids[offset], rank, ids[concept], 1) for offset in nouns for rank, concept in enumerate(above[offset])],
    )


def main(wordnet: Path, output: Path = BUILTIN_STORE) -> None:
    write_store(read_tables(wordnet), output)


if __name__ == "__main__":
    typer.run(main)
