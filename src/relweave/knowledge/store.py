"""The knowledge store: one SQLite file that is searched without being loaded."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self

from relweave.errors import ModelError
from relweave.running.output import replacing
from relweave.text.names import name_key

FORMAT_VERSION = 1
BUILTIN_STORE = Path(__file__).parent.parent / "builtin" / "knowledge.sqlite"

_APPLICATION_ID = int.from_bytes(b"rwks")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE entries (id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT, description TEXT);
CREATE TABLE names (key TEXT, entry INTEGER, count REAL NOT NULL, PRIMARY KEY (key, entry)) WITHOUT ROWID;
CREATE TABLE concepts (entry INTEGER, concept INTEGER, count REAL NOT NULL, PRIMARY KEY (entry, concept)) WITHOUT ROWID;
CREATE TABLE types (type TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_SENSES = """
SELECT id, name, description, count FROM names JOIN entries ON id = entry
WHERE key = :key AND (type IS NULL OR type = :type OR NOT EXISTS (SELECT 1 FROM types WHERE types.type = :type))
ORDER BY count DESC, id
"""
_CONCEPTS = "SELECT name, description, count FROM concepts JOIN entries ON id = concept WHERE entry = ? ORDER BY name"


class Entry(NamedTuple):
    """One thing or concept, as it is written to a store."""

    id: int
    name: str
    type: str | None
    description: str | None
    names: dict[str, float]
    """How often each name means this entry."""
    concepts: dict[int, float]
    """How often this entry is said to be each other entry, by id."""


class WeightedConcept(NamedTuple):
    name: str
    weight: float
    description: str | None


class Profile(NamedTuple):
    """What a store knows of a name."""

    name: str
    """The usual name of its likeliest sense."""
    description: str | None
    concepts: tuple[WeightedConcept, ...]
    """Best first. The weights add up to 1."""

    def top_concepts(self, count: int) -> list[WeightedConcept]:
        """The best concepts, with weights that add up to 1 again."""
        total = sum(concept.weight for concept in self.concepts[:count])
        return [concept._replace(weight=concept.weight / total) for concept in self.concepts[:count]]


class KnowledgeStore:
    """Looks names up in store files. The first file that knows a name answers."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._files = [_StoreFile(path) for path in paths]
        self._cached_lookup = lru_cache(maxsize=4096)(self._lookup)

    @classmethod
    def load(cls, *paths: str | PathLike[str] | None) -> Self:
        """The built-in store, under the given ones."""
        return cls([*(Path(path) for path in paths if path is not None), BUILTIN_STORE])

    def lookup(self, name: str, entity_type: str | None = None) -> Profile | None:
        """What is known of a name. A type that the store uses rules out the senses of other types."""
        return self._cached_lookup(name, entity_type)

    def _lookup(self, name: str, entity_type: str | None) -> Profile | None:
        key = name_key(name)
        for file in self._files:
            for form in dict.fromkeys((key, key.removeprefix("the "))):
                if senses := file.query(_SENSES, {"key": form, "type": entity_type}):
                    return Profile(senses[0][1], senses[0][2], _weigh_concepts(file, senses))
        return None


class _StoreFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ModelError(f"{path}: no such knowledge store")
        self._path = path
        self._lock = Lock()
        # Stores are replaced, never changed in place, so they need no locking and may lie on a read-only disk.
        uri = f"{path.resolve().as_uri()}?immutable=1"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        if self.query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise ModelError(f"{path}: not a relweave knowledge store")
        [(version,)] = self.query("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise ModelError(f"{path}: store format {version} needs a newer relweave; this one reads {FORMAT_VERSION}")

    def query(self, statement: str, parameters: Any = ()) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise ModelError(f"{self._path}: not a knowledge store, or a damaged one ({error})") from None


def _weigh_concepts(file: _StoreFile, senses: list[Any]) -> tuple[WeightedConcept, ...]:
    """Each sense's count is shared among its concepts in proportion to theirs."""
    weights: dict[str, float] = {}
    descriptions: dict[str, str | None] = {}
    for entry, _, _, sense_count in senses:
        concepts = file.query(_CONCEPTS, (entry,))
        total = sum(count for _, _, count in concepts)
        for name, description, count in concepts:
            weights[name] = weights.get(name, 0) + sense_count * count / total
            descriptions.setdefault(name, description)
    total = sum(weights.values())
    best = sorted(weights, key=lambda name: -weights[name])
    return tuple(WeightedConcept(name, weights[name] / total, descriptions[name]) for name in best)


def write_store(entries: Iterable[Entry], path: str | PathLike[str]) -> None:
    """Write a store file. If this fails, an existing file stays whole."""
    with replacing(Path(path)) as draft, closing(sqlite3.connect(draft)) as connection:
        connection.executescript(_SCHEMA)
        for entry in entries:
            if any(count <= 0 for count in (*entry.names.values(), *entry.concepts.values())):
                raise ValueError(f"{entry.name}: counts must be above 0")
            keys: Counter[str] = Counter()
            for name, count in entry.names.items():
                keys.update({name_key(name): count})
            connection.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", entry[:4])
            connection.executemany("INSERT INTO names VALUES (?, ?, ?)", [(k, entry.id, n) for k, n in keys.items()])
            connection.executemany(
                "INSERT INTO concepts VALUES (?, ?, ?)", [(entry.id, *link) for link in entry.concepts.items()]
            )
        connection.execute("INSERT INTO types SELECT DISTINCT type FROM entries WHERE type IS NOT NULL")
        connection.commit()
        connection.execute("VACUUM")
