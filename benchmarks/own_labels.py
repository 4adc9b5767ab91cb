"""Training on one's own labels: a learning curve on SciERC, and a relation added to the built-in model."""

import time
from pathlib import Path
from random import Random

import typer
from msgspec.structs import replace

from relweave import Document, Extractor, read_documents
from relweave.evaluation import evaluate_model
from relweave.running.progress import ConsoleMonitor
from relweave.training import Settings, train

app = typer.Typer()
ADDED = "Cause-Effect"


def timed_training(documents: list[Document], folder: Path, **options: object) -> float:
    began = time.monotonic()
    with ConsoleMonitor("steps") as monitor:
        train(documents, folder, monitor=monitor, **options)
    return (time.monotonic() - began) / 60


@app.command()
def curve(data: Path, run: Path, start: str = "builtin", sizes: str = "50,200,1861") -> None:
    """A small set gives up a tenth as its dev data. The whole one has SciERC's own, and fewer epochs."""
    training, dev, test = (
        list(read_documents(data / "scierc" / f"scierc_{name}")) for name in ("train.json.gz", "dev.json", "test.json")
    )
    Random(0).shuffle(training)
    print("| sentences | entity F1 | relation F1 | with entities given | minutes |\n|---|---|---|---|---|")
    for size in map(int, sizes.split(",")):
        folder = run / f"{start}-{size}"
        whole = {"dev": dev, "settings": Settings(epochs=9)} if size >= len(training) else {}
        minutes = timed_training(training[:size], folder, start_from=start, **whole)
        scores = evaluate_model(test, Extractor.load(folder).pipe).to_dict()
        shown = (scores["raw_text"]["entity_f1"], scores["raw_text"]["f1"], scores["entities_given"]["f1"])
        print(f"| {size} | {' | '.join(f'{100 * one:.1f}' for one in shown)} | {minutes:.1f} |", flush=True)


def with_one_relation(path: Path) -> list[Document]:
    return [replace(one, relations=[f for f in one.relations if f.relation == ADDED]) for one in read_documents(path)]


def examples(data: Path) -> list[Document]:
    """100 sentences that state the relation, and 200 that do not."""
    sentences = with_one_relation(data / "semeval2010" / "TRAIN_FILE.TXT.gz")
    Random(0).shuffle(sentences)
    return [one for one in sentences if one.relations][:100] + [one for one in sentences if not one.relations][:200]


@app.command()
def add(data: Path, run: Path) -> None:
    """Add SemEval's Cause-Effect, which joins common nouns and so is far from all that the model knows."""
    print(f"{timed_training(examples(data), run, add=True):.1f} minutes")
    before = Extractor.load()
    kept = list(read_documents(data / "redocred" / "test_revised.json.gz"))
    new = with_one_relation(data / "semeval2010" / "TEST_FILE_FULL.TXT")
    for name, gold, extractor in (
        ("the 96, before", kept, before),
        ("the 96, after", kept, Extractor.load(run, relations=[one.id for one in before.relations])),
        (ADDED, new, Extractor.load(run, relations=[ADDED])),
    ):
        scores = evaluate_model(gold, extractor.pipe).to_dict()
        print(f"| {name} | {100 * scores['entities_given']['f1']:.1f} | {100 * scores['raw_text']['f1']:.1f} |")


if __name__ == "__main__":
    app()
