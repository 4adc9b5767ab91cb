"""The built-in model's scores on Re-DocRED's test set."""

from collections.abc import Iterable
from pathlib import Path

import typer

from relweave import Extractor, read_documents
from relweave.evaluation import evaluate_model
from relweave.evaluation.plot import write_plot
from relweave.evaluation.reliability import calibration_error, reliability

BUSINESS = ("P108", "P112", "P127", "P159", "P749", "P355")


def main(data: Path, model: Path | None = None, plot: Path | None = None) -> None:
    """DATA holds docred/train_annotated.json.gz, and redocred/dev_revised.json.gz and test_revised.json.gz."""
    gold = list(read_documents(data / "redocred" / "test_revised.json.gz"))
    seen = list(read_documents(data / "docred" / "train_annotated.json.gz", data / "redocred" / "dev_revised.json.gz"))
    extractor = Extractor.load(model)
    scores = evaluate_model(gold, extractor.pipe, seen).to_dict().values()

    def row(name: str, values: Iterable[float]) -> None:
        print(f"| {name} | {' | '.join(f'{100 * value:.1f}' for value in values)} |")

    print("| | entities given | raw text |\n|---|---|---|")
    for key in ("f1", "precision", "recall", "ign_f1", "macro_f1", "evidence_f1", "strict_f1", "mention_f1"):
        row(key, (mode[key] for mode in scores))
    for relation in extractor.using(relations=BUSINESS).relations:
        row(relation.label, (mode["by_relation"][relation.id]["f1"] for mode in scores))
    pairs = evaluate_model(gold, extractor.using(threshold=0.1).pipe).pairs_by_mode
    row("calibration error", (calibration_error(reliability(own)) for own in pairs.values()))
    row("precision from 0.9", (reliability(own)[-1].precision for own in pairs.values()))
    if plot:
        write_plot(plot, pairs)


if __name__ == "__main__":
    typer.run(main)
