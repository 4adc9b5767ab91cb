"""Extraction's speed and memory from raw text, against a bare BERT-base pass in the same run. Use idle cores."""

import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import torch
import typer
from transformers import AutoModel, AutoTokenizer

from measuring import Cost, measure
from relweave import Document, Extractor, read_documents, write_documents

BASELINE = "google-bert/bert-base-uncased"
TURNS = 5
FILES = ("redocred/test_revised.json.gz", "redocred/dev_revised.json.gz", "docred/train_annotated.json.gz")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def load_baseline(warm_up: list[str]) -> Callable[[list[str]], float]:
    """Times float32 on all cores, a document a call."""
    tokenizer, model = AutoTokenizer.from_pretrained(BASELINE), AutoModel.from_pretrained(BASELINE).eval()

    @torch.inference_mode()
    def encode(some: list[str]) -> None:
        for text in some:
            model(**tokenizer(text, truncation=True, return_tensors="pt"))

    encode(warm_up)
    return lambda texts: timed(lambda: encode(texts))


def command_cost(texts: list[str], repeats: int = 1) -> Cost:
    with TemporaryDirectory() as folder:
        write_documents((Document(text=text) for text in texts), path := Path(folder) / "input.jsonl")
        return measure("extract", path, "-o", Path(folder) / "output.jsonl", repeats=repeats)


def main(data: Path) -> None:
    """DATA is the folder that benchmarks/accuracy.py takes."""
    corpus = [document.text for document in read_documents(*(data / name for name in FILES))]
    texts = corpus[:500]
    baseline = load_baseline(texts[:5])
    # In turns, since the speed of a shared machine drifts.
    turns = [(baseline(texts[turn::TURNS]), command_cost(texts)) for turn in range(TURNS)]
    per_character = sum(seconds for seconds, _ in turns) / sum(map(len, texts))

    def row(name: str, documents: list[str], seconds: float, megabytes: float | None = None) -> None:
        memory = "" if megabytes is None else f"{megabytes:.0f} MB"
        ratio = per_character * sum(map(len, documents)) / seconds
        print(f"| {name} | {seconds:.2f} s | {ratio:.1f}x | {memory} |", flush=True)

    print("| run | time | against BERT-base | peak memory |\n|---|---|---|---|")
    row("bare BERT-base pass, 500 documents", texts, per_character * sum(map(len, texts)))
    row("command, 500 documents", texts, mean(cost.seconds for _, cost in turns), turns[0][1].megabytes)
    for name, repeats, documents in (
        ("command, 5,000 documents", 1, list(islice(cycle(corpus), 5000))),
        ("command, the 500 longest of those", 1, sorted(corpus, key=len)[-500:]),
        ("command, one paragraph", 5, texts[:1]),
    ):
        row(name, documents, *command_cost(documents, repeats))
    row("Python `pipe`, 500 documents, with loading", texts, timed(lambda: list(Extractor.load().pipe(texts))))
    extractor = Extractor.load()
    row("Python, 500 single calls (one core)", texts, timed(lambda: [extractor(text) for text in texts]))


if __name__ == "__main__":
    typer.run(main)
