"""Extraction's speed and memory from raw text, against a bare BERT-base pass in the same run. Use idle cores."""

import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer
from transformers import AutoModel, AutoTokenizer

from measuring import measure
from relweave import Document, Extractor, read_documents, write_documents

BASELINE = "google-bert/bert-base-uncased"
FILES = ("redocred/test_revised.json.gz", "redocred/dev_revised.json.gz", "docred/train_annotated.json.gz")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def baseline_seconds(texts: list[str]) -> float:
    """Float32 on all cores, a document a call, already loaded and warm."""
    tokenizer, model = AutoTokenizer.from_pretrained(BASELINE), AutoModel.from_pretrained(BASELINE).eval()

    @torch.inference_mode()
    def encode(some: list[str]) -> None:
        for text in some:
            model(**tokenizer(text, truncation=True, return_tensors="pt"))

    encode(texts[:5])
    return timed(lambda: encode(texts))


def main(data: Path) -> None:
    """DATA is the folder that benchmarks/accuracy.py takes."""
    corpus = [document.text for document in read_documents(*(data / name for name in FILES))]
    texts = corpus[:500]
    per_character = baseline_seconds(texts) / sum(map(len, texts))

    def row(name: str, documents: list[str], seconds: float, megabytes: float | None = None) -> None:
        memory = "" if megabytes is None else f"{megabytes:.0f} MB"
        ratio = per_character * sum(map(len, documents)) / seconds
        print(f"| {name} | {seconds:.2f} s | {ratio:.1f}x | {memory} |", flush=True)

    print("| run | time | against BERT-base | peak memory |\n|---|---|---|---|")
    row("bare BERT-base pass, 500 documents", texts, per_character * sum(map(len, texts)))
    with TemporaryDirectory() as folder:
        for name, repeats, documents in (
            ("command, 500 documents", 3, texts),
            ("command, 5,000 documents", 1, list(islice(cycle(corpus), 5000))),
            ("command, the 500 longest of those", 1, sorted(corpus, key=len)[-500:]),
            ("command, one paragraph", 5, texts[:1]),
        ):
            path = Path(folder) / "input.jsonl"
            write_documents((Document(text=text) for text in documents), path)
            row(name, documents, *measure("extract", path, "-o", Path(folder) / "output.jsonl", repeats=repeats))
    row("Python `pipe`, 500 documents, with loading", texts, timed(lambda: list(Extractor.load().pipe(texts))))
    extractor = Extractor.load()
    row("Python, 500 single calls (one core)", texts, timed(lambda: [extractor(text) for text in texts]))


if __name__ == "__main__":
    typer.run(main)
