"""A short run of `miuk` on BERT-base: does the loss fall, and does the int8 export give the float network's facts?"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from relweave import Extractor, read_documents
from relweave.evaluation import as_entities_given, evaluate_model
from relweave.extraction.model import Model
from relweave.running.progress import ConsoleMonitor
from relweave.training import resolve_settings
from relweave.training.backend import TorchBackend
from relweave.training.fitting import fit
from relweave.training.folder import write_model

SHORT = {"epochs": 3, "batch_size": 8, "finding": 0, "encoder_learning_rate": 5e-5, "learning_rate": 3e-4}


def main(data: Path, encoder: str = "google-bert/bert-base-uncased", training: int = 600, dev: int = 30) -> None:
    documents = list(read_documents(data / "docred" / "train_annotated.json.gz"))
    settings, held_out = resolve_settings("miuk", SHORT | {"encoder": encoder}), documents[-dev:]
    with TemporaryDirectory() as name, ConsoleMonitor("steps") as monitor:
        folder = Path(name)
        fitted = fit(
            documents[:training],
            folder,
            dev=held_out,
            settings=settings,
            knowledge=None,
            customise=None,
            monitor=monitor,
        )
        manifest = write_model(folder, fitted)
        floats = Model(manifest, TorchBackend(fitted.network), fitted.model.tokenizer, fitted.model.store)
        confidences = []
        for kind, extractor in (("float", Extractor(floats)), ("int8", Extractor.load(folder))):
            found = list(extractor.pipe(map(as_entities_given, held_out)))
            scores = evaluate_model(held_out, lambda _, found=found: found, raw_text=False).scores["entities_given"]
            print(f"{kind}: F1 {100 * scores.total.facts.f1:.1f}")
            confidences.append(
                {(d.id, f.head.id, f.tail.id, f.relation): f.confidence for d in found for f in d.relations}
            )
    floats, int8 = confidences
    gaps = [abs(floats[key] - int8[key]) for key in floats.keys() & int8.keys()]
    print(f"{len(floats)} and {len(int8)} facts, {len(gaps)} shared. Mean gap in confidence: {np.mean(gaps):.3f}.")


if __name__ == "__main__":
    typer.run(main)
