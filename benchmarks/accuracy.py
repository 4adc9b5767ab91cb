"""The built-in model's scores on Re-DocRED's test set."""

from pathlib import Path

import typer

from relweave import Extractor, read_documents
from relweave.evaluation import evaluate_model


def main(data: Path, model: Path | None = None) -> None:
    """DATA holds docred/train_annotated.json.gz, and redocred/dev_revised.json.gz and test_revised.json.gz."""
    gold = list(read_documents(data / "redocred" / "test_revised.json.gz"))
    seen = list(read_documents(data / "docred" / "train_annotated.json.gz", data / "redocred" / "dev_revised.json.gz"))
    scores = evaluate_model(gold, Extractor.load(model).pipe, seen).to_dict()
    print("| | entities given | raw text |\n|---|---|---|")
    for key in ("f1", "precision", "recall", "ign_f1", "evidence_f1", "strict_f1", "mention_f1"):
        print(f"| {key} | {100 * scores['entities_given'][key]:.1f} | {100 * scores['raw_text'][key]:.1f} |")


if __name__ == "__main__":
    typer.run(main)
