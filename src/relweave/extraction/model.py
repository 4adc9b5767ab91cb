"""A trained network with what it needs to read a window, whatever runs it."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from relweave.extraction.manifest import Manifest
from relweave.features.anchors import add_anchors
from relweave.features.descriptions import description_ids, gather_descriptions
from relweave.features.pairs import link_inputs, relate_inputs
from relweave.features.tokens import Array, Arrays, TextTokenizer, Tokens, Window
from relweave.knowledge import KnowledgeStore

if TYPE_CHECKING:
    from relweave.linear.model import LinearModel

type AnyModel = "Model | LinearModel"
STAGES = ("encode", "describe", "link", "relate")
Backend = Callable[[str, Arrays], Arrays]
"""Runs one stage of the network."""


class Encoded:
    """A window, which goes through the encoder when its outputs are first asked for."""

    def __init__(self, tokens: Tokens, window: Window, backend: Backend) -> None:
        self.tokens, self.window = tokens, window
        self._backend = backend
        self._outputs: Arrays | None = None

    @property
    def outputs(self) -> Arrays:
        if self._outputs is None:
            self._outputs = self._backend("encode", self.tokens.encoder_inputs(self.window))
        return self._outputs


class Participant(NamedTuple):
    """An entity as one window sees it."""

    spans: Array
    name: str
    type_index: int


class Model:
    def __init__(self, manifest: Manifest, backend: Backend, tokenizer: TextTokenizer, store: KnowledgeStore) -> None:
        self.manifest = manifest
        self.tokenizer = tokenizer
        self.store = store
        self.backend = backend
        self._description_vector = lru_cache(maxsize=4096)(self._describe)

    def with_manifest(self, manifest: Manifest) -> "Model":
        return Model(manifest, self.backend, self.tokenizer, self.store)

    def encode(self, tokens: Tokens, window: Window) -> Encoded:
        return Encoded(tokens, window, self.backend)

    def link(self, encoded: Encoded, spans: Array, names: Sequence[str]) -> Arrays:
        inputs = link_inputs(encoded.tokens, encoded.window, spans, names, self.store)
        return self.backend("link", {"tokens": encoded.outputs["tokens"], **inputs})

    def relate(self, encoded: Encoded, entities: Sequence[Participant]) -> Arrays:
        features = self.manifest.features
        spans: Sequence[Array]
        spans, names, types = zip(*entities, strict=True)
        if features.anchors:
            tokens, window, spans = add_anchors(encoded.tokens, encoded.window, spans, range(len(spans)), features)
            encoded = self.encode(tokens, window)
        profiles = [self.store.lookup(entity.name, self.manifest.type_name(entity.type_index)) for entity in entities]
        descriptions = gather_descriptions(profiles, self.store, features)
        vectors = np.concatenate([self._description_vector(text) for text in descriptions.texts])
        inputs = relate_inputs(encoded.tokens, encoded.window, spans, names, self.store, features) | {
            "tokens": encoded.outputs["tokens"],
            "attention": encoded.outputs["attention"],
            "types": np.array(types, dtype=np.int64),
            "knowledge_vectors": vectors[descriptions.slots],
            "knowledge_weights": descriptions.weights,
        }
        return self.backend("relate", inputs)

    def _describe(self, text: str) -> Array:
        # One at a time: int8 scales depend on the batch, and a cached vector must not depend on what came with it.
        ids = description_ids([text], self.tokenizer, self.manifest.features)
        return self.backend("describe", {"description_ids": ids})["vectors"]
