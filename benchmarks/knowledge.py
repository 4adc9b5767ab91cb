"""The cost of building a store from a table shaped like ProBase, and of one look-up. Use idle cores."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from measuring import measure
from relweave import KnowledgeStore

SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
CHUNK = 100_000


def word(number: int) -> str:
    return "".join(SYLLABLES[number * 7919 // 80**place % 80] for place in range(5))


def draw(random: np.random.Generator, distinct: int, count: int) -> list[str]:
    """A few names are very common, and most are rare."""
    return [f"{word(n)} {word(n + 1)[:6]}" for n in (distinct * random.random(count) ** 3).astype(int).tolist()]


def write_table(path: Path, rows: int) -> None:
    """ProBase has 33 million rows, of 5.4 million concepts and 12.5 million instances."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for _ in range(rows // CHUNK):
            columns = (draw(random, rows // 6, CHUNK), draw(random, rows // 2, CHUNK), random.zipf(2, CHUNK).tolist())
            file.writelines(f"{concept}s\t{name}\t{count}\n" for concept, name, count in zip(*columns, strict=True))


def main(rows: int = 3_300_000) -> None:
    with TemporaryDirectory() as folder:
        table, store = Path(folder) / "counts.txt", Path(folder) / "store.sqlite"
        write_table(table, rows)
        start = time.perf_counter()
        with table.open() as lines:
            sum(float(line.split("\t")[2]) for line in lines)
        baseline = time.perf_counter() - start
        seconds, megabytes = measure("knowledge", "build", table, "-o", store)
        print(f"{rows:,} rows: {seconds:.0f} s ({seconds / baseline:.0f}x a bare Python read), {megabytes:.0f} MB peak")
        print(f"the store takes {store.stat().st_size / 1e6:.0f} MB")

        loaded, times = KnowledgeStore.load(store), []
        for name in set(draw(np.random.default_rng(1), rows // 2, 10_000)):
            start = time.perf_counter()
            loaded.lookup(name)
            times.append(1000 * (time.perf_counter() - start))
        print(f"one look-up: median {np.median(times):.3f} ms, 99th percentile {np.percentile(times, 99):.3f} ms")


if __name__ == "__main__":
    typer.run(main)
