"""What an importer is given."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from relweave.errors import ErrorHandler
from relweave.knowledge.statements import Statements
from relweave.running.progress import Monitor


class SourceKind(StrEnum):
    TABLE = "table"
    CONCEPTNET = "conceptnet"
    WIKIDATA = "wikidata"
    MEDIAWIKI = "mediawiki"
    TEXT = "text"


class Context(NamedTuple):
    path: Path
    name: str
    statements: Statements
    on_error: ErrorHandler
    monitor: Monitor
    columns: Sequence[str] | None
    language: str


Importer = Callable[[Iterator[str], Context], None]
