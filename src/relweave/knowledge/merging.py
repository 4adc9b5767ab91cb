"""Statements to a store's rows. DuckDB does the joins, on disk where they outgrow its memory."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from relweave.errors import RelweaveError
from relweave.knowledge.statements import COLUMNS
from relweave.knowledge.store import Tables
from relweave.running.workers import core_count

_LARGE_INPUT_BYTES = 500_000_000
"""Above this DuckDB gets more memory, since spilling to disk takes some in proportion."""
_MOST_THREADS = 2  # each needs memory of its own
_ROWS_AT_ONCE = 20_000

_MERGE = """
INSERT INTO links
SELECT link.key, link.name, label.key, label.name, count FROM links_by_id link JOIN labels label ON id = concept_id;

DELETE FROM links WHERE count = 0 OR key = '' OR concept_key = '';

CREATE TABLE spellings AS SELECT DISTINCT * FROM (
    SELECT key, name FROM links
    UNION ALL SELECT concept_key, concept_name FROM links
    UNION ALL SELECT key, name FROM descriptions WHERE key <> ''
);
-- One entry a key, numbered in the order of the keys, under the spelling that sorts first.
CREATE TABLE sorted_spellings AS SELECT * FROM spellings ORDER BY key, name;
CREATE TABLE keys AS
SELECT row_number() OVER () AS id, key, name FROM sorted_spellings QUALIFY key IS DISTINCT FROM lag(key) OVER ();

CREATE TABLE halfway AS SELECT id AS entry, concept_key, count FROM links JOIN keys USING (key);
CREATE TABLE numbered AS SELECT entry, id AS concept, count FROM halfway JOIN keys ON key = concept_key;
CREATE TABLE concepts AS SELECT entry, concept, sum(count) AS count FROM numbered GROUP BY ALL;
CREATE TABLE totals AS SELECT entry AS id, sum(count) AS total FROM concepts GROUP BY ALL;

CREATE TABLE own_lines AS
SELECT id, (min((source, -fame, line)))[3] AS line FROM descriptions JOIN keys USING (key) GROUP BY ALL;
CREATE TABLE known AS SELECT id FROM totals UNION SELECT id FROM own_lines;
CREATE TABLE targets AS
SELECT DISTINCT aliases.key, id FROM aliases JOIN keys ON keys.key = target SEMI JOIN known USING (id)
WHERE aliases.key NOT IN ('', target);
-- A name with no description takes that of the entry for which it is an alias.
CREATE TABLE lines AS
SELECT * FROM own_lines UNION ALL
SELECT keys.id, min(line) FROM keys JOIN targets USING (key) JOIN own_lines ON own_lines.id = targets.id
WHERE keys.id NOT IN (SELECT id FROM own_lines) GROUP BY ALL;

CREATE TABLE own_names AS SELECT key, id FROM keys SEMI JOIN known USING (id);
CREATE TABLE names AS SELECT * FROM own_names UNION ALL SELECT * FROM targets ANTI JOIN own_names USING (key);
CREATE TABLE described AS SELECT id, description FROM lines JOIN descriptions USING (line);
CREATE TABLE entries AS
SELECT id, name, NULL, description, coalesce(total, 0)
FROM keys LEFT JOIN totals USING (id) LEFT JOIN described USING (id);
"""
_SUMMARY = """
SELECT (SELECT count(DISTINCT key) FROM targets ANTI JOIN own_names USING (key)), (SELECT count(*) FROM own_names),
    (SELECT count(*) FROM concepts), (SELECT count(*) FROM own_lines),
    (SELECT count(*) FROM links_by_id ANTI JOIN labels ON id = concept_id)
"""


class Summary(NamedTuple):
    aliases: int
    names: int
    links: int
    descriptions: int
    links_without_label: int
    """Wikidata statements whose concept the dump does not name. They are left out."""


@contextmanager
def merge(folder: Path) -> Iterator[tuple[Tables, Summary]]:
    """Merge the files that `Statements` wrote in the folder."""
    is_large = sum((folder / table).stat().st_size for table in COLUMNS) > _LARGE_INPUT_BYTES
    settings: dict[str, Any] = {
        "memory_limit": "1500MB" if is_large else "600MB",
        "threads": min(core_count(), _MOST_THREADS),
    }
    try:
        with duckdb.connect(folder / "merge.duckdb", config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            for table, columns in COLUMNS.items():
                database.execute(f"CREATE TABLE {table} ({columns})")
                if (folder / table).stat().st_size:
                    database.execute(
                        f"COPY {table} FROM ? (DELIMITER '\t', QUOTE '', ESCAPE '', HEADER false, AUTO_DETECT false, "
                        "NULLSTR '\x1f', MAX_LINE_SIZE 8000000)",
                        [glob.escape(str(folder / table))],
                    )
                (folder / table).unlink()
            database.execute(_MERGE)

            def rows(query: str) -> Iterator[Any]:
                database.execute(query)
                while some := database.fetchmany(_ROWS_AT_ONCE):
                    yield from some

            ranked = "SELECT entry, concept, count FROM concepts ORDER BY entry, count DESC, concept"
            tables = Tables(
                rows("SELECT * FROM entries ORDER BY id"),
                rows("SELECT key, id, 1 FROM names ORDER BY key, id"),
                # Ranks need only rise within an entry.
                ((entry, rank, concept, count) for rank, (entry, concept, count) in enumerate(rows(ranked))),
            )
            yield tables, Summary(*database.execute(_SUMMARY).fetchall()[0])
    except (duckdb.OutOfMemoryException, duckdb.IOException, duckdb.InvalidInputException) as error:
        raise RelweaveError(f"merging the sources failed: {error}") from None
