"""What sources say, kept on disk until it is merged."""

import unicodedata
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from relweave.text.names import name_key, tidy_name

COLUMNS = {
    "links": "key TEXT, name TEXT, concept_key TEXT, concept_name TEXT, count DOUBLE",
    "descriptions": "key TEXT, name TEXT, description TEXT, source INTEGER, fame INTEGER, line BIGINT",
    "aliases": "key TEXT, target TEXT",
    "labels": "id TEXT, key TEXT, name TEXT",
    "links_by_id": "key TEXT, name TEXT, concept_id TEXT, count DOUBLE",
}


def _fields(name: str) -> str:
    """A name's key and its spelling. Neither holds a tab or a line end."""
    return f"{name_key(name)}\t{tidy_name(unicodedata.normalize('NFC', name).replace('_', ' '))}"


class Statements(ExitStack):
    """Writes one tab-separated file for each of `COLUMNS`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.source = 0
        """The place of the source that is being read. An earlier source's description wins."""
        self.counts: Counter[str] = Counter()
        self._files = {
            table: self.enter_context((folder / table).open("w", encoding="utf-8", newline="")) for table in COLUMNS
        }

    def is_a(self, name: str, concept: str, count: float) -> None:
        self._write("links", f"{_fields(name)}\t{_fields(concept)}\t{count}\n")

    def is_a_by_id(self, name: str, concept_id: str, count: float) -> None:
        """For a concept whose name comes, earlier or later, through `label`."""
        self._write("links_by_id", f"{_fields(name)}\t{name_key(concept_id)}\t{count}\n")

    def label(self, item_id: str, name: str) -> None:
        self._write("labels", f"{name_key(item_id)}\t{_fields(name)}\n")

    def describe(self, name: str, description: str, fame: int = 0) -> None:
        """Within a source, the most famous bearer of a name describes it, and then the first."""
        if text := tidy_name(description):
            line = self.counts["descriptions"]
            self._write("descriptions", f"{_fields(name)}\t{text}\t{self.source}\t{fame}\t{line}\n")

    def alias(self, alias: str, name: str) -> None:
        self._write("aliases", f"{name_key(alias)}\t{name_key(name)}\n")

    def _write(self, table: str, row: str) -> None:
        self.counts[table] += 1
        self._files[table].write(row)
