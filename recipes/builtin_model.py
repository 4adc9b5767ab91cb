"""Retrain the built-in model. Run it again with the same folders to resume."""

import csv
import gzip
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import typer
from msgspec.structs import replace

from relweave import Document, Extractor, read_documents
from relweave.evaluation import as_entities_given
from relweave.extraction.folder import BUILTIN_MODEL
from relweave.extraction.manifest import sigmoid
from relweave.running.progress import ConsoleMonitor
from relweave.training import Settings, train
from relweave.training.adding import PROSE
from relweave.training.finishing import CARD, UNUSED_LIST
from relweave.training.rules import apply_rules, learn_rules
from relweave.training.starting import FLOAT_WEIGHTS

FIRST = Settings(epochs=14, unlabelled_name_weight=1.0)  # DocRED misses facts, but labels its names in full
SECOND = Settings(
    epochs=4, batch_size=8, learning_rate=7e-4, excerpts=0.12, short_repeats=2, soft_labels=True, balancing=0.35
)
THIRD = replace(SECOND, epochs=1, encoder_learning_rate=7e-5, learning_rate=3e-4, excerpts=0.06, long_share=0.3)
# The threshold leaves equal room above 80% of facts found and 90% of traps avoided, on the prose dev set.
FOURTH = replace(THIRD, epochs=2, short_repeats=1, lowest_threshold=0.4)
DEV_DOCUMENTS = 100
VERDICTS = Path(__file__).with_name("verdicts.tsv.gz")
CONTRASTS = Path(__file__).with_name("contrasts.jsonl.gz")
RIVALS = Path(__file__).with_name("rivals.jsonl.gz")
CREDITS = """
## Sources

Trained on DocRED's `train_annotated` (Yao et al. 2019), whose labels we completed by model, on 400 documents of
Re-DocRED's `dev_revised` (Tan et al. 2022), and on short model-written, model-labelled texts. The other 100 documents
are the dev data. Both sets are under the MIT licence, and their text is from English Wikipedia (CC BY-SA). This
is the last of four stages, and its counts hold some of the short texts twice. The encoder is under Apache-2.0.
"""


def read_data(data: Path) -> tuple[list[Document], list[Document], list[Document]]:
    """DocRED's training documents, and Re-DocRED's to train and to tune on."""
    revised = list(read_documents(data / "redocred" / "dev_revised.json.gz"))
    Random(0).shuffle(revised)
    original = list(read_documents(data / "docred" / "train_annotated.json.gz"))
    return original, revised[DEV_DOCUMENTS:], revised[:DEV_DOCUMENTS]


def chance(confidence: float, verdict: bool | None) -> float:
    """That a fact which DocRED lacks is true. The weights are rounded from a fit on the dev documents."""
    if verdict is None:
        return confidence if confidence > 0.5 else 0.6 * confidence
    odds = min(confidence, 0.999) / (1 - min(confidence, 0.999))
    return float(sigmoid(0.7 * np.log(odds) + (1.6 if verdict else -1.4)))


def completed(original: list[Document], revised: list[Document], model: Path) -> Iterator[Document]:
    """DocRED's documents with a model's facts as soft labels, weighed by a language model's verdicts."""
    with gzip.open(VERDICTS, "rt") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    verdicts = {(int(n), int(head), int(tail), relation): said == "yes" for n, head, tail, relation, said in rows}
    rules = learn_rules(revised)
    answers = Extractor.load(model, threshold=0.05).pipe(map(as_entities_given, original))
    for number, (document, answer) in enumerate(zip(original, answers, strict=True)):
        facts = {}
        for fact in answer.relations:
            key = (number, fact.head.id, fact.tail.id, fact.relation)
            sure = chance(fact.confidence, verdicts.get(key))
            facts[key] = replace(fact, confidence=sure, evidence=fact.evidence if sure >= 0.5 else [])
        for fact in apply_rules(document, rules).relations:
            facts[number, fact.head.id, fact.tail.id, fact.relation] = fact
        likely = [fact for fact in facts.values() if (fact.confidence or 1) >= 0.6]
        for fact in apply_rules(replace(document, relations=likely), rules).relations[len(likely) :]:
            if verdicts.get(key := (number, fact.head.id, fact.tail.id, fact.relation), True):
                facts[key] = replace(fact, confidence=0.75)
        yield replace(document, relations=list(facts.values()))


def main(data: Path, run: Path, install: bool = False) -> None:
    """Train from the DATA folder into the RUN folder. With --install, put the result in the package."""
    original, revised, dev = read_data(data)
    first, second, third, fourth = (run / name for name in ("first", "second", "third", "fourth"))
    with ConsoleMonitor("steps") as monitor:
        labels = json.loads((data / "docred" / "rel_info.json").read_bytes())
        shared = {"dev": dev, "labels": labels, "resume": True, "monitor": monitor}
        partial = [replace(document, partial=True) for document in original]
        train(partial + revised, first, settings=FIRST, start_from="encoder", **shared)
        documents = [*completed(original, revised, first), *revised, *read_documents(PROSE)]
        train(documents, second, settings=SECOND, start_from=first, **shared)
        train([*documents, *read_documents(CONTRASTS, CONTRASTS)], third, settings=THIRD, start_from=second, **shared)
        documents = [*completed(original, revised, third), *revised, *read_documents(PROSE, CONTRASTS, RIVALS, RIVALS)]
        train(documents, fourth, settings=FOURTH, start_from=third, **shared)
    if install:
        left_out = shutil.ignore_patterns(FLOAT_WEIGHTS, UNUSED_LIST, ".*")
        shutil.copytree(fourth, BUILTIN_MODEL, ignore=left_out, dirs_exist_ok=True)
        with (BUILTIN_MODEL / CARD).open("a", encoding="utf-8") as card:
            card.write(CREDITS)


if __name__ == "__main__":
    typer.run(main)
