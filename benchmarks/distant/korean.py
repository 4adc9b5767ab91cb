"""Labels, subjects and the cost of `label` on Korean Wikipedia. docs/figures.md lists the files under DATA/korean."""

import csv
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from subprocess import DEVNULL

import psutil
import typer

from relweave import Document, read_documents, write_documents
from relweave.distant import FactTable, Labeller, Labelling, SubjectMode, label_corpus
from relweave.errors import ignore_error
from relweave.held_out.sample import HEADER, sentence_labels

TRIPLES = "korean/ko-dbpedia-triples.tsv.gz"
ARTICLES = "korean/kowiki-sample.txt.gz"
app = typer.Typer()


@app.command()
def labels(data: Path, sample: int = 100) -> None:
    """Count each mode's sentence labels, and print a shuffled sample of each, to be judged without its first column."""
    table, random, drawn = FactTable.read(data / TRIPLES, on_error=ignore_error), Random(0), []
    for links_only, mode in ((links_only, mode) for links_only in (True, False) for mode in SubjectMode):
        name = f"{mode}, links only" if links_only else mode
        documents = label_corpus([data / "korean/kowiki-linked.xml.bz2"], table, Labelling(mode, links_only))
        rows = list(sentence_labels(name, documents))
        print(f"{name}: {len(rows):,}", file=sys.stderr)
        if not links_only or mode is SubjectMode.NONE:
            drawn += random.sample(rows, sample)
    random.shuffle(drawn)
    csv.writer(sys.stdout).writerows([HEADER, *drawn])


@app.command()
def subjects(data: Path) -> None:
    """The share of gold subjects that each mode gives. The rules of `auto` were written on the first half."""
    table = FactTable.read(data / TRIPLES, on_error=ignore_error)
    documents = list(read_documents(data / "korean/nc-zero-subjects.jsonl"))
    labellers = {mode: Labeller(table, subject=mode) for mode in (SubjectMode.PIVOT, SubjectMode.AUTO)}
    for name, half in (("development", documents[0::2]), ("report", documents[1::2])):
        gold = {(one.id, subject.sentence, subject.entity) for one in half for subject in one.subjects}
        print(f"{name} half, {len(gold)} subjects: at most {len({key[:2] for key in gold}) / len(gold):.1%}")
        for mode, labeller in labellers.items():
            found = {
                (one.id, subject.sentence, subject.entity) for one in map(labeller, half) for subject in one.subjects
            }
            print(f"  {mode}: {len(gold & found) / len(gold):.1%}")


@app.command()
def openings(data: Path, output: Path, count: int = 2000) -> None:
    """The title and first paragraph of some articles: a corpus that a multilingual network gets through on a CPU."""
    articles = Random(0).sample(list(read_documents(data / ARTICLES)), count)
    texts = (Document(title=one.title, text="\n\n".join(one.text.split("\n\n")[:2])) for one in articles)
    write_documents(texts, output)


@app.command()
def cost(data: Path) -> None:
    """The time and memory of `label`, on a corpus and on it twice over. Use idle cores."""
    start = time.perf_counter()
    characters = sum(len(document.text) for document in read_documents(data / ARTICLES))
    baseline = time.perf_counter() - start
    print(f"reading {characters:,} characters: {baseline:.1f} s")
    for copies in (1, 2):
        command = [sys.executable, "-m", "relweave", "label", *[data / ARTICLES] * copies, "--kb", data / TRIPLES]
        start, peak = time.perf_counter(), 0
        with psutil.Popen(command, stdout=DEVNULL, stderr=DEVNULL) as parent:
            while parent.poll() is None:
                # Pages that the workers share count once.
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, sum(one.memory_full_info().pss for one in (parent, *parent.children())))
                time.sleep(0.5)
        seconds = time.perf_counter() - start
        print(f"{copies} of it: {seconds:.0f} s, {seconds / baseline:.0f}x reading, {peak / 1e6:,.0f} MB in all")


if __name__ == "__main__":
    app()
