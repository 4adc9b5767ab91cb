"""Labelled documents to the folder of a linear model."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from relweave.document import Document
from relweave.errors import InputError
from relweave.extraction.folder import LINEAR_FILES
from relweave.extraction.manifest import Manifest
from relweave.features.settings import FeatureSettings
from relweave.knowledge import KnowledgeStore
from relweave.linear.model import LinearModel
from relweave.linear.ngram_fitting import fit_name_finder, fit_ngram_scorer
from relweave.linear.pairs import Reading
from relweave.linear.scorer import Scorer
from relweave.linear.settings import LinearSettings, ParagraphSettings
from relweave.running.progress import Monitor
from relweave.training.corpus import Corpus, list_relations, place_of, split_documents
from relweave.training.finishing import announce, finish_model


def train_linear(
    documents: Iterable[Document],
    output: Path,
    dev: Iterable[Document] | None,
    settings: LinearSettings | ParagraphSettings,
    labels: Mapping[str, str],
    monitor: Monitor,
) -> Manifest:
    is_paragraph = isinstance(settings, ParagraphSettings)
    training, held_out, unusable = split_documents(documents, dev, settings.seed)
    manifest = Manifest(
        kind="paragraph" if is_paragraph else "linear",
        relations=list_relations(training, labels),
        entity_types=[],
        finds_entities=True,
        nested_mentions=False,
        whole_word_mentions=False,
        features=FeatureSettings(),
        settings=msgspec.to_builtins(settings),
    )
    readings = [Reading(document) for document in training]
    used: Counter[bool] = Counter()
    for reading in readings:
        met = (
            {(one.head, one.tail, relation) for one in reading.instances() for relation in reading.relations(one)}
            if reading.facts
            else set()
        )
        for pair, facts in reading.facts.items():
            for fact in facts:
                used[(*pair, fact.relation) in met] += 1
                if (*pair, fact.relation) not in met:
                    unusable["facts whose ends share no sentence, by name or as its subject"].append(
                        place_of(reading.document, fact)
                    )
    if not used[True]:
        raise InputError("no fact has both its ends in one sentence, which this preset needs")
    corpus = Corpus(training, [], held_out, manifest, 0, dict(unusable))
    announce(corpus, output, monitor)

    relations = [relation.id for relation in manifest.relations]
    scorer: Scorer
    if isinstance(settings, ParagraphSettings):
        from relweave.linear.paragraph_fitting import fit_paragraph_scorer, pretrain  # needs its extra

        vectors = pretrain([*training, *held_out], settings)
        scorer = fit_paragraph_scorer(readings, relations, vectors, settings, lambda *_: True, monitor)
    else:
        scorer = fit_ngram_scorer(readings, relations, settings, lambda *_: True, monitor)
    monitor.say("Learning to find names.")
    model = LinearModel(manifest, fit_name_finder(training, settings), scorer, KnowledgeStore.load())
    model.save(output)
    monitor.say("Calibrating on the dev documents.")
    return finish_model(output, model, corpus, LINEAR_FILES, f"It is of the preset `{manifest.kind}`.")
