"""A short run of `miuk` on BERT-base: does the loss fall, and does the int8 export score as the float network does?"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from relweave import Document, Extractor, read_documents
from relweave.extraction.folder import load_model
from relweave.extraction.model import Model
from relweave.running.progress import ConsoleMonitor
from relweave.training import resolve_settings
from relweave.training.fitting import fit
from relweave.training.folder import write_model

SHORT = {"epochs": 3, "batch_size": 2, "encoder_learning_rate": 3e-5, "learning_rate": 1e-3}
SHORT |= {"finding": 0, "cache_descriptions": True, "network.tune_words": False}


def relation_logits(model: Model, documents: list[Document]) -> np.ndarray:
    logits = []

    def record(stage: str, inputs: dict) -> dict:
        outputs = model.backend(stage, inputs)
        logits.append(outputs["relation_logits"].ravel() if stage == "relate" else [])
        return outputs

    list(map(Extractor(Model(model.manifest, record, model.tokenizer, model.store)), documents))
    return np.concatenate(logits)


def main(data: Path, training: int = 24, dev: int = 4) -> None:
    """On the shortest documents."""
    documents = sorted(read_documents(data / "docred" / "train_annotated.json.gz"), key=lambda one: len(one.text))
    settings, held_out = resolve_settings("miuk", SHORT), documents[training : training + dev]
    with TemporaryDirectory() as name, ConsoleMonitor("steps") as monitor:
        options = {"dev": held_out, "settings": settings, "knowledge": None, "customise": None, "monitor": monitor}
        fitted = fit(documents[:training], Path(name), **options)
        write_model(Path(name), fitted)
        floats, int8 = (relation_logits(model, held_out) for model in (fitted.model, load_model(name)))
    print(f"{len(floats):,} logits with a standard deviation of {floats.std():.2f}")
    print(f"int8 differs by {np.abs(floats - int8).mean():.3f} on average")
    print(f"their correlation is {np.corrcoef(floats, int8)[0, 1]:.4f}")


if __name__ == "__main__":
    typer.run(main)
