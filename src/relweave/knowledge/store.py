"""The knowledge store: one SQLite file that is searched without being loaded."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self

from relweave.errors import ModelError, RelweaveError
from relweave.running.output import replacing
from relweave.text.names import name_key

FORMAT_VERSION = 1
BUILTIN_STORE = Path(__file__).parent.parent / "builtin" / "knowledge.sqlite"

_LARGE_FILE = 50_000_000
_APPLICATION_ID = int.from_bytes(b"rwks")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = OFF;
CREATE TABLE entries (id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT, description TEXT, total REAL NOT NULL);
CREATE TABLE names (key TEXT, entry INTEGER, count REAL NOT NULL, PRIMARY KEY (key, entry)) WITHOUT ROWID;
CREATE TABLE concepts (
    entry INTEGER, rank INTEGER, concept INTEGER NOT NULL, count REAL NOT NULL, PRIMARY KEY (entry, rank)
) WITHOUT ROWID;
CREATE TABLE types (type TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_SENSES = """
SELECT id, name, description, count, total FROM names JOIN entries ON id = entry
WHERE key = :key AND (type IS NULL OR type = :type OR NOT EXISTS (SELECT 1 FROM types WHERE types.type = :type))
ORDER BY count DESC, id
"""
_CONCEPTS = """
SELECT name, description, count FROM concepts JOIN entries ON id = concept WHERE entry = ? ORDER BY rank LIMIT ?
"""
_SYNONYMS = "SELECT group_concat(key, char(9)) FROM names GROUP BY entry HAVING count(*) > 1"


class Tables(NamedTuple):
    """The rows of a store. Each table is written quickest in the order of its first two columns."""

    entries: Iterable[tuple[int, str, str | None, str | None, float]]
    """A thing or a concept: its id, name, type, description, and the sum of its concepts' counts."""
    names: Iterable[tuple[str, int, float]]
    """A name's key, an entry, and how often the name means that entry."""
    concepts: Iterable[tuple[int, int, int, float]]
    """An entry, a rank by count, a concept's entry, and how often the one is said to be the other."""


class WeightedConcept(NamedTuple):
    name: str
    weight: float
    raw_count: float
    description: str | None


class Profile(NamedTuple):
    """What a store knows of a name."""

    name: str
    """The usual name of its likeliest sense."""
    description: str | None
    concepts: tuple[WeightedConcept, ...]
    """Best first. A weight is a share of all the name's counts."""

    def top_concepts(self, count: int) -> list[WeightedConcept]:
        """The best concepts, with weights that add up to 1 again."""
        total = sum(concept.weight for concept in self.concepts[:count])
        return [concept._replace(weight=concept.weight / total) for concept in self.concepts[:count]]


class KnowledgeStore:
    """Looks a name up in store files. Its concepts, and its description, come from the first file that has any."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._files = [_StoreFile(path) for path in paths]
        self._cached_lookup = lru_cache(maxsize=4096)(self._lookup)

    @classmethod
    def load(cls, *paths: str | PathLike[str] | None) -> Self:
        """The built-in store, under the given ones."""
        return cls([*(Path(path) for path in paths if path is not None), BUILTIN_STORE])

    def fingerprint(self) -> list[tuple[int, int]]:
        """Each file's size and checksum. A large one has its time of change, since reading it would delay each run."""
        stats = [(file.path, file.path.stat()) for file in self._files]
        return [
            (stat.st_size, stat.st_mtime_ns if stat.st_size > _LARGE_FILE else zlib.crc32(path.read_bytes()))
            for path, stat in stats
        ]

    def lookup(self, name: str, entity_type: str | None = None, *, limit: int | None = 16) -> Profile | None:
        """What is known of a name, with up to `limit` concepts for each of its senses.

        A type that the store uses rules out the senses of other types.
        """
        return self._cached_lookup(name, entity_type, limit)

    def _lookup(self, name: str, entity_type: str | None, limit: int | None) -> Profile | None:
        key = name_key(name)
        profile = None
        for file in self._files:
            if senses := file.senses(key, entity_type):
                usual_name, description, concepts = profile or (senses[0][1], None, ())
                profile = Profile(
                    usual_name, description or senses[0][2], concepts or _weigh_concepts(file, senses, limit)
                )
                if profile.description and profile.concepts:
                    break
        return profile

    def usual_name(self, name: str, entity_type: str | None) -> str | None:
        """The name of the one thing that a name can mean. None if it is unknown, or either name has several senses."""
        key = name_key(name)
        for file in self._files:
            if senses := file.senses(key, entity_type):
                usual: str = senses[0][1]
                if len(senses) > 1 or len(file.senses(name_key(usual), entity_type)) > 1:
                    return None
                return usual if file.path != BUILTIN_STORE or _safe_in_wordnet(name, usual, entity_type) else None
        return None

    def describe(self, concept: WeightedConcept) -> str | None:
        """A concept's description, from a store further down if its own has none."""
        profile = None if concept.description else self.lookup(concept.name)
        return profile.description if profile else concept.description


def _safe_in_wordnet(name: str, usual: str, entity_type: str | None) -> bool:
    """It has common nouns, takes any Johnson for a famous one, and has "Rhodesian" under Zimbabwe."""
    if usual.islower() or entity_type not in ("LOC", "ORG", "PER", "MISC"):
        return False
    return " " in name or (entity_type in ("LOC", "ORG") and (name.isupper() or name[0].upper() == usual[0]))


def read_synonyms(path: str | PathLike[str]) -> Iterator[list[str]]:
    """The keys of each entry of one store that has several."""
    return (keys.split("\t") for (keys,) in _StoreFile(Path(path)).query(_SYNONYMS))


class _StoreFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ModelError(f"{path}: no such knowledge store")
        self.path = path
        self._lock = Lock()
        # Stores are replaced, never changed in place, so they need no locking and may lie on a read-only disk.
        uri = f"{path.resolve().as_uri()}?immutable=1"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        if self.query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise ModelError(f"{path}: not a relweave knowledge store")
        [(version,)] = self.query("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise ModelError(f"{path}: store format {version} needs a newer relweave; this one reads {FORMAT_VERSION}")

    def senses(self, key: str, entity_type: str | None) -> list[Any]:
        found = self.query(_SENSES, {"key": key, "type": entity_type})
        if not found and key.startswith("the "):
            return self.query(_SENSES, {"key": key.removeprefix("the "), "type": entity_type})
        return found

    def query(self, statement: str, parameters: Any = ()) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise ModelError(f"{self.path}: not a knowledge store, or a damaged one ({error})") from None


def _weigh_concepts(file: _StoreFile, senses: list[Any], limit: int | None) -> tuple[WeightedConcept, ...]:
    """Each sense's count is shared among its concepts in proportion to theirs."""
    whole = sum(sense_count for *_, sense_count, total in senses if total)
    concepts: dict[str, WeightedConcept] = {}
    for entry, _, _, sense_count, total in senses:
        for name, description, count in file.query(_CONCEPTS, (entry, -1 if limit is None else limit)):
            _, weight, earlier_count, description = concepts.get(name, (name, 0, 0, description))
            share = sense_count * count / total / whole
            concepts[name] = WeightedConcept(name, weight + share, earlier_count + sense_count * count, description)
    return tuple(sorted(concepts.values(), key=lambda concept: -concept.weight))


def write_store(tables: Tables, path: str | PathLike[str]) -> None:
    """Write a store file. If this fails, an existing file stays whole."""
    try:
        with replacing(Path(path)) as draft, closing(sqlite3.connect(draft)) as connection:
            connection.executescript(_SCHEMA)
            connection.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", tables.entries)
            connection.executemany("INSERT INTO names VALUES (?, ?, ?)", tables.names)
            connection.executemany("INSERT INTO concepts VALUES (?, ?, ?, ?)", tables.concepts)
            connection.execute("INSERT INTO types SELECT DISTINCT type FROM entries WHERE type IS NOT NULL")
            connection.commit()
    except sqlite3.OperationalError as error:
        raise RelweaveError(f"cannot write {path}: {error}") from None
