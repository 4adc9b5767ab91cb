"""A sentence as a vector: by PV-DM (Le and Mikolov 2014), or by its parts of speech, as in the paper's baseline."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from threading import Lock
from typing import Any, Protocol, Self

import numpy as np

from relweave.errors import InputError, needs_extra
from relweave.features.tokens import Array, Arrays
from relweave.linear.hashed import feature_keys
from relweave.linear.settings import ParagraphSettings
from relweave.linear.words import TOKEN
from relweave.text.korean import HANGUL

with needs_extra("paragraph"):
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument
    from gensim.models.doc2vec_inner import train_document_dm

_MOST_WORDS = 10_000
"""Gensim reads no more at once."""
_CACHED_SENTENCES = 100_000
_TAG_RUNS = (1, 2, 3)
_KOREAN = re.compile(f"[{HANGUL}]")


class SentenceVectors(Protocol):
    def __call__(self, sentence: str) -> Array: ...

    def state(self) -> tuple[Arrays, dict[str, Any]]: ...


def _runs_of_words(sentence: str) -> list[list[str]]:
    words = TOKEN.findall(sentence.lower())
    return [words[start : start + _MOST_WORDS] for start in range(0, len(words), _MOST_WORDS)]


def _doc2vec(settings: ParagraphSettings, sentences: list[TaggedDocument] | None = None) -> Doc2Vec:
    names = ("vector_size", "window", "min_count", "epochs", "alpha", "min_alpha", "seed")
    # The paper trains on every token, so none is sampled away. Several workers give another result each time.
    return Doc2Vec(sentences, dm=1, sample=0, workers=1, **{name: getattr(settings, name) for name in names})


class ParagraphVectors:
    def __init__(self, arrays: Mapping[str, Array], words: Sequence[str], settings: ParagraphSettings) -> None:
        self._arrays = {name: arrays[name] for name in ("word_counts", "word_vectors", "word_outputs")}
        self._words, self._settings = words, settings
        self._model = _doc2vec(settings)
        self._model.build_vocab_from_freq(dict(zip(words, arrays["word_counts"].tolist(), strict=True)))
        rows = [self._model.wv.key_to_index[word] for word in words]
        self._model.wv.vectors[rows], self._model.syn1neg[rows] = arrays["word_vectors"], arrays["word_outputs"]
        self._lock = Lock()
        self._cached = lru_cache(maxsize=_CACHED_SENTENCES)(self._infer)

    @classmethod
    def pretrain(cls, sentences: Iterable[str], settings: ParagraphSettings) -> Self:
        runs = (run for sentence in sentences for run in _runs_of_words(sentence))
        try:
            model = _doc2vec(settings, [TaggedDocument(run, [number]) for number, run in enumerate(runs)])
        except RuntimeError:
            raise InputError(f"no word occurs {settings.min_count} times: lower min_count") from None
        arrays = {
            "word_counts": model.wv.expandos["count"],
            "word_vectors": model.wv.vectors.astype(np.float16),
            "word_outputs": model.syn1neg.astype(np.float16),
        }
        return cls(arrays, model.wv.index_to_key, settings)

    def __call__(self, sentence: str) -> Array:
        return self._cached(sentence)

    def _infer(self, sentence: str) -> Array:
        """Gensim's own `infer_vector` starts from Python's hash of the words, which differs in each process."""
        settings = self._settings
        vector = np.zeros((1, settings.vector_size), dtype=np.float32)
        frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, dtype=np.float32)}
        # Gensim frees its own scratch arrays before it uses them.
        work, neu1 = np.zeros((2, settings.vector_size), dtype=np.float32)
        runs = _runs_of_words(sentence)
        with self._lock:
            self._model.random.seed(settings.seed)
            for alpha in np.linspace(settings.alpha, settings.min_alpha, settings.epochs):
                for run in runs:
                    train_document_dm(self._model, run, [0], alpha, work, neu1, doctag_vectors=vector, **frozen)
        return unit(vector[0])

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        return self._arrays, {"words": list(self._words)}


class TagVectors:
    """Counts of runs of tags, hashed to a fixed width. Kiwi tags Korean, and TextBlob's tagger the rest, as English."""

    def __init__(self, settings: ParagraphSettings) -> None:
        self._width = settings.vector_size

    def __call__(self, sentence: str) -> Array:
        tags = ["|", *_tags(sentence), "|"]
        runs = (" ".join(tags[start : start + size]) for size in _TAG_RUNS for start in range(len(tags) - size + 1))
        return unit(np.log1p(np.bincount(feature_keys(runs) % self._width, minlength=self._width), dtype=np.float32))

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        return {}, {}


def _tags(sentence: str) -> list[str]:
    if _KOREAN.search(sentence):
        return [token.tag for token in _kiwi().tokenize(sentence)]
    with needs_extra("paragraph"):
        from textblob.en import tag
    return [part for _, part in tag(sentence)]


@cache
def _kiwi() -> Any:
    with needs_extra("paragraph"):
        from kiwipiepy import Kiwi
    return Kiwi(load_multi_dict=False)


def unit(vector: Array) -> Array:
    scaled: Array = vector / max(float(np.linalg.norm(vector)), 1e-9)
    return scaled
