"""What the network is told about the mentions and entities of one window."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from relweave.features.settings import FeatureSettings
from relweave.features.tokens import Array, Arrays, Tokens, Window
from relweave.knowledge import KnowledgeStore
from relweave.text.names import STEM_LENGTH, Likeness, likeness, name_key, parse_name

_DISTANCE_EDGES = np.array([1, 2, 3, 4, 6, 9, 16, 32, 64, 128])
_SENTENCE_GAPS = 3
DISTANCE_COUNT = 2 * _SENTENCE_GAPS * (len(_DISTANCE_EDGES) + 1)


def window_spans(spans: Array, window: Window) -> Array:
    """Ranges of a document's tokens as positions in the encoder's input, which starts with a marker."""
    positions: Array = np.clip(spans, window.start, window.stop) - window.start + 1
    return positions


def link_inputs(tokens: Tokens, window: Window, spans: Array, names: Sequence[str], store: KnowledgeStore) -> Arrays:
    """The inputs for typing mentions and linking them to each other."""
    return {
        "spans": window_spans(spans, window),
        "likeness": _likeness_matrix(names, store),
        "distances": _distances(tokens, spans, _SENTENCE_GAPS)[0],
    }


def relate_inputs(
    tokens: Tokens,
    window: Window,
    entities: Sequence[Array],
    names: Sequence[str],
    store: KnowledgeStore,
    settings: FeatureSettings,
) -> Arrays:
    """The inputs for finding facts. Each entity is the token ranges of its mentions in the window."""
    spans = np.concatenate(entities)
    sizes = [len(mentions) for mentions in entities]
    firsts = np.cumsum([0, *sizes[:-1]])
    membership = np.repeat(np.eye(len(entities), dtype=np.float32), sizes, axis=1)

    distances, gaps = _distances(tokens, spans, _SENTENCE_GAPS if settings.sentence_distances else 1)
    # The smallest gap between two entities' mentions, with the head's mention in its low digits.
    ranked = gaps * len(spans) + np.arange(len(spans))[:, None]
    nearest = np.minimum.reduceat(np.minimum.reduceat(ranked, firsts, axis=0), firsts, axis=1) % len(spans)

    _, sentence_starts, sentence_of = np.unique(
        tokens.sentences[window.start : window.stop], return_index=True, return_inverse=True
    )
    lengths = np.bincount(sentence_of)
    positions = window_spans(spans, window)
    in_sentence = np.eye(len(lengths), dtype=np.float32)[sentence_of]
    return {
        "spans": positions,
        "membership": membership,
        "nearest": nearest,
        "distances": distances[nearest, nearest.T],
        "likeness": _likeness_matrix(names, store),
        # Short sentences repeat their last token, which a maximum does not notice.
        "sentence_tokens": 1 + sentence_starts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1),
        "token_sentences": np.pad(in_sentence, ((1, 1), (0, 0))),
        "presence": np.minimum(membership @ in_sentence[positions[:, 0] - 1], 1),
    }


def window_sentences(tokens: Tokens, window: Window) -> list[int]:
    """The document's index for each sentence that the network sees."""
    return list(dict.fromkeys(tokens.sentences[window.start : window.stop].tolist()))


def _distances(tokens: Tokens, spans: Array, sentence_gaps: int) -> tuple[Array, Array]:
    """For each pair of mentions, a bucket for their order and their distance in tokens and sentences; and a gap."""
    starts, ends = spans.T
    between = np.maximum(np.maximum(starts - ends[:, None], starts[:, None] - ends), 0)
    sentences = tokens.sentences[starts]
    apart = np.minimum(np.abs(sentences - sentences[:, None]), sentence_gaps - 1)
    buckets = (np.searchsorted(_DISTANCE_EDGES, between, side="right") * _SENTENCE_GAPS + apart) * 2
    return buckets + (starts > starts[:, None]), apart * len(tokens) + between


def _likeness_matrix(names: Sequence[str], store: KnowledgeStore) -> Array:
    distinct = {name: index for index, name in enumerate(dict.fromkeys(names))}
    parsed = [parse_name(name) for name in distinct]
    # Only names that share a clue can be alike, and few do.
    by_clue = defaultdict(list)
    by_meaning = defaultdict(list)
    for (text, index), name in zip(distinct.items(), parsed, strict=True):
        for clue in {*name.words, *name.initials, name.words[0][:STEM_LENGTH]}:
            by_clue[clue].append(index)
        if profile := store.lookup(text, "LOC") or store.lookup(text):
            by_meaning[name_key(profile.name)].append(index)
    matrix = np.eye(len(parsed), dtype=np.int64) * Likeness.SAME
    for one, other in {pair for group in by_clue.values() for pair in permutations(group, 2)}:
        matrix[one, other] = likeness(parsed[one], parsed[other])
    for one, other in (pair for group in by_meaning.values() for pair in permutations(group, 2)):
        if parsed[one].words != parsed[other].words:
            matrix[one, other] = Likeness.SYNONYM
    rows = [distinct[name] for name in names]
    return matrix[np.ix_(rows, rows)]
