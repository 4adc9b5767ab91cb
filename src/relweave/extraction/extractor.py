"""The public face of extraction."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, Self

import msgspec
import numpy as np

from relweave.document import Document, Entity, Fact
from relweave.errors import ErrorHandler, InputError, ModelError, UsageError, raise_error
from relweave.extraction.carrying import SubjectCarrier
from relweave.extraction.entities import EntityTracker, FoundEntities, GivenEntities
from relweave.extraction.facts import Candidate, Reading, find_facts
from relweave.extraction.folder import load_model
from relweave.extraction.manifest import Calibration, Relation
from relweave.extraction.model import AnyModel, Encoded, Model
from relweave.extraction.selection import RelationChoice, select_relations
from relweave.features.tokens import Array
from relweave.knowledge import KnowledgeStore
from relweave.running.cluster import ray_map
from relweave.running.workers import core_count, ordered_map
from relweave.text.segments import segment

Input = str | Document | Mapping[str, Any]
"""A text, a document, or a document as a dictionary."""

_DOUBT_WEIGHT = 3
"""The network relates names as if they were certain, so a fact about a doubtful one is marked down."""
_WINDOWS_WORTH_THREADS = 4
_ENCODERS_PER_DECODER = 4
"""Windows are decoded in order by one thread, which keeps up with about this many."""


class Extractor:
    """Finds entities and the facts between them. One instance can be shared by threads."""

    def __init__(
        self, model: AnyModel, *, relations: RelationChoice | None = None, threshold: float | None = None
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"the threshold must be between 0 and 1, not {threshold}")
        self._model = model
        self._threshold = threshold
        self._spare_cores = Lock()
        self._relations = relations if isinstance(relations, str | Mapping | None) else list(relations)
        self._selected = select_relations(model.manifest.relations, self._relations)
        self._paths: list[Path | None] | None = None

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] | None = None,
        *,
        knowledge: str | PathLike[str] | None = None,
        relations: RelationChoice | None = None,
        threshold: float | None = None,
    ) -> Self:
        """Load a model folder, or the built-in model.

        `knowledge` is a store to lay over the built-in one, `relations` selects and renames, and `threshold` is the
        lowest confidence to report. By default it is the one that gave the model its best F1 on dev data.
        """
        extractor = cls(load_model(model, knowledge), relations=relations, threshold=threshold)
        extractor._paths = [None if path is None else Path(path).absolute() for path in (model, knowledge)]
        return extractor

    def using(self, *, relations: RelationChoice | None = None, threshold: float | None = None) -> Self:
        """An extractor on the same loaded model, with the options that are given replaced."""
        other = type(self)(
            self._model,
            relations=self._relations if relations is None else relations,
            threshold=self._threshold if threshold is None else threshold,
        )
        other._paths, other._spare_cores = self._paths, self._spare_cores
        return other

    @property
    def knowledge(self) -> KnowledgeStore:
        return self._model.store

    @property
    def relations(self) -> list[Relation]:
        """The relations that this extractor reports."""
        return list(self._selected.values())

    @property
    def finds_entities(self) -> bool:
        """Whether the model reads raw text. One that was trained with `finding=0` needs its entities given."""
        return self._model.manifest.finds_entities

    def fingerprint(self) -> dict[str, Any]:
        """All that results depend on beside the documents."""
        from importlib.metadata import version  # slow to import

        return {
            "relweave version": version("relweave"),
            "model": zlib.crc32(msgspec.json.encode(self._model.manifest)),
            "knowledge": self._model.store.fingerprint(),
            "relations": sorted((index, relation.id) for index, relation in self._selected.items()),
            "threshold": self._threshold,
        }

    def __call__(self, document: Input, *, workers: int | None = None) -> Document:
        """Return a copy of the document with its sentences, entities and facts. A long one uses up to `workers`."""
        return self._extract(document, workers)

    def pipe(
        self,
        documents: Iterable[Input],
        *,
        workers: int | None = None,
        on_error: ErrorHandler = raise_error,
        live: bool = False,
        ray: str | None = None,
    ) -> Iterator[Document]:
        """Extract from many documents: lazily, in order, and by default on all cores.

        A bad document goes to `on_error`, and is left out if that returns. With `live`, `documents` is read on a
        thread of its own, so that results do not wait for a slow source such as a socket. `ray` is `local`, or a Ray
        cluster's address.
        """
        if isinstance(documents, str | Document | Mapping):
            raise UsageError("pipe takes many documents: call the extractor itself on a single one")
        yield from self.run(Extractor.__call__, documents, workers=workers, on_error=on_error, live=live, ray=ray)

    def run[T, R](
        self,
        step: Callable[..., R],
        items: Iterable[T],
        *,
        workers: int | None,
        on_error: ErrorHandler,
        live: bool,
        ray: str | None,
    ) -> Iterator[R]:
        """As `pipe`, for any `step(extractor, item, workers=...)`."""
        if ray is None:
            results = ordered_map(partial(_attempt, step, self, workers), items, workers, live=live)
        elif self._paths is None:
            raise UsageError("Ray's workers load the model themselves, so it must come from `Extractor.load`")
        else:
            load = partial(_load_on_worker, step, self._paths, self._relations, self._threshold, self.fingerprint())
            results = ray_map(load, items, ray, workers)
        for result in results:
            if isinstance(result, InputError):
                on_error(result)
            else:
                yield result

    def _extract(self, given: Input, workers: int | None) -> Document:
        document = segment(_as_document(given))
        manifest = self._model.manifest
        calibration = manifest.raw_text if document.entities is None else manifest.entities_given
        threshold = calibration.threshold if self._threshold is None else self._threshold
        lowest_logits = np.full(len(manifest.relations), np.inf, dtype=np.float32)
        lowest_logits[list(self._selected)] = calibration.lowest_logit(threshold)

        if isinstance(self._model, Model):
            entities, candidates = self._read_windows(self._model, document, lowest_logits, workers)
        else:
            entities, candidates = self._model.read(document, lowest_logits)
        best: dict[tuple[int, int, str], Candidate] = {}
        for found in candidates:
            key = (found.head, found.tail, self._selected[found.relation].id)
            if key not in best or found.logit > best[key].logit:
                best[key] = found if document.sentences else found._replace(evidence=[])
        facts = self._facts(best.values(), entities, calibration, threshold)
        return msgspec.structs.replace(document, entities=entities, relations=facts)

    def _read_windows(
        self, model: Model, document: Document, lowest_logits: Array, workers: int | None
    ) -> tuple[list[Entity], list[Candidate]]:
        tokens = model.tokenizer(document)
        tracker: EntityTracker = (FoundEntities if document.entities is None else GivenEntities)(
            model, document, tokens
        )
        windows = tokens.windows(model.manifest.features)
        carrier = SubjectCarrier(model, document, tokens) if len(windows) > 1 else None

        def in_order(encoded: Encoded) -> Reading:
            present = tracker.read(encoded)
            return carrier.carry(encoded, present) if carrier else Reading(encoded, present, {})

        encodings: Iterable[Encoded] = map(partial(model.encode, tokens), windows)
        find = partial(find_facts, model, lowest_logits)
        # One long document at a time may use the cores that would otherwise wait for it.
        if len(windows) < _WINDOWS_WORTH_THREADS or workers == 1 or not self._spare_cores.acquire(blocking=False):
            found = list(map(find, map(in_order, encodings)))
        else:
            try:
                threads = min(workers or core_count(), _ENCODERS_PER_DECODER)
                found = list(ordered_map(find, map(in_order, ordered_map(_ahead_of_need, encodings, threads)), threads))
            finally:
                self._spare_cores.release()
        return tracker.entities(), [
            one._replace(logit=one.logit - _DOUBT_WEIGHT * (tracker.doubt(one.head) + tracker.doubt(one.tail)))
            for own in found
            for one in own
        ]

    def _facts(
        self, candidates: Iterable[Candidate], entities: list[Entity], calibration: Calibration, threshold: float
    ) -> list[Fact]:
        ordered = sorted(candidates, key=lambda found: (-found.logit, found[:3]))
        confidences = calibration.confidence(np.array([found.logit for found in ordered])).tolist()
        return [
            Fact(entities[head], entities[tail], self._selected[index].id, self._selected[index].label, sure, evidence)
            for (head, tail, index, _, evidence), sure in zip(ordered, confidences, strict=True)
            if sure >= threshold
        ]


def _attempt[R](step: Callable[..., R], extractor: Extractor, workers: int | None, item: Any) -> R | InputError:
    try:
        return step(extractor, item, workers=workers)
    except InputError as error:
        return error


def _load_on_worker[R](
    step: Callable[..., R],
    paths: list[Path | None],
    relations: RelationChoice | None,
    threshold: float | None,
    expected: dict[str, Any],
) -> Callable[[Any], R | InputError]:
    try:
        extractor = Extractor.load(paths[0], knowledge=paths[1], relations=relations, threshold=threshold)
    except ModelError as error:
        raise ModelError(f"on a Ray worker: {error}. Each node needs it at that path") from None
    if other := [name for name, value in extractor.fingerprint().items() if value != expected[name]]:
        raise ModelError(f"a Ray worker differs from this machine in its {' and '.join(other)}")
    return partial(_attempt, step, extractor, 1)


def _ahead_of_need(encoded: Encoded) -> Encoded:
    _ = encoded.outputs
    return encoded


def _as_document(given: Input) -> Document:
    if not isinstance(given, str | Document):
        return Document.from_dict(given)
    document = Document(text=given) if isinstance(given, str) else given
    document.validate()
    return document
