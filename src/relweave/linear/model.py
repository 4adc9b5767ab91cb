"""A linear model as extraction uses it, and its files."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import msgspec
import numpy as np
from msgspec.structs import replace

from relweave.distant.entities import EntityFinder
from relweave.distant.table import FactTable
from relweave.document import Document, Entity
from relweave.errors import ModelError
from relweave.extraction.entities import completed
from relweave.extraction.facts import Candidate
from relweave.extraction.folder import LINEAR_WEIGHTS, LINEAR_WORDS
from relweave.extraction.manifest import Manifest, sigmoid
from relweave.features.entities import entity_name
from relweave.features.tokens import Array
from relweave.knowledge import KnowledgeStore
from relweave.linear.hashed import HashedWeights
from relweave.linear.names import find_names
from relweave.linear.ngram_scorer import NgramScorer
from relweave.linear.pairs import Reading
from relweave.linear.scorer import Scorer
from relweave.linear.settings import ParagraphSettings


@dataclass
class LinearModel:
    manifest: Manifest
    names: HashedWeights
    scorer: Scorer
    store: KnowledgeStore

    def with_manifest(self, manifest: Manifest) -> "LinearModel":
        return LinearModel(manifest, self.names, self.scorer, self.store)

    def read(self, document: Document, lowest_logits: Array) -> tuple[list[Entity], list[Candidate]]:
        """The entities, and each fact whose logit passes its relation's entry in `lowest_logits` in some sentence."""
        entities = document.entities
        if entities is None:
            entities = self._group_names(document, find_names(document, self.names)).entities
        reading = Reading(replace(document, entities=entities, relations=[]))
        instances = list(reading.instances())
        lowest = sigmoid(lowest_logits.astype(np.float64))
        found = defaultdict(list)
        done = 0
        for related, relations in self.scorer.chances(reading, instances, lowest.min()):
            chances = (related[:, None].astype(np.float64) * relations).clip(1e-12, 1 - 1e-6)
            for row, relation in np.argwhere(chances > lowest).tolist():
                sentence, head, tail, *_ = instances[done + row]
                found[head, tail, relation].append((chances[row, relation], sentence))
            done += len(related)
        candidates = []
        for (head, tail, relation), sentences in found.items():
            best = max(sentences)[0]
            evidence = {sentence for chance, sentence in sentences if chance == best or chance > 0.5}
            # An omitted subject's name is shown by the nearest sentence before that has it.
            for naming in (reading.sentences.naming[end] for end in (head, tail)):
                if naming and evidence.isdisjoint(naming):
                    evidence.add(max((index for index in naming if index < min(evidence)), default=min(naming)))
            candidates.append(Candidate(head, tail, relation, float(np.log(best / (1 - best))), sorted(evidence)))
        named = [completed(self.manifest, self.store, one, entity_name(one, document.text), 0) for one in entities]
        return named, candidates

    @cached_property
    def _group_names(self) -> EntityFinder:
        return EntityFinder(FactTable())

    def save(self, folder: Path) -> None:
        arrays, rest = self.scorer.state()
        np.savez(folder / LINEAR_WEIGHTS, allow_pickle=False, **arrays, **self.names.arrays("names"))
        (folder / LINEAR_WORDS).write_bytes(msgspec.json.encode(rest))

    @classmethod
    def load(cls, folder: Path, manifest: Manifest, store: KnowledgeStore) -> Self:
        relations = [relation.id for relation in manifest.relations]
        scorer: Scorer
        try:
            with np.load(folder / LINEAR_WEIGHTS, allow_pickle=False) as file:
                arrays = dict(file)
            rest = msgspec.json.decode((folder / LINEAR_WORDS).read_bytes())
            if manifest.kind == "paragraph":
                from relweave.linear.paragraph import ParagraphScorer  # needs its extra

                settings = msgspec.convert(manifest.settings, ParagraphSettings)
                scorer, learned = ParagraphScorer.from_state(arrays, rest, relations, settings), len(arrays["bias"]) - 1
            else:
                scorer, learned = NgramScorer.from_state(arrays, rest), len(arrays["relations.bias"])
            names = HashedWeights.from_arrays(arrays, "names")
        except (KeyError, ValueError, BadZipFile) as error:
            raise ModelError(f"{folder}: the model is damaged: {error}") from None
        if learned != len(relations):
            raise ModelError(f"{folder} lists {len(relations)} relations, but the model was trained on {learned}")
        return cls(manifest, names, scorer, store)
