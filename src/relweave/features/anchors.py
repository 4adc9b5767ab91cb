"""MIUK's entity anchors: tokens that mark each mention, the same for all mentions of one entity."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relweave.features.settings import FeatureSettings
from relweave.features.tokens import SHAPE_COUNT, Array, Tokens, Window


def add_anchors(
    tokens: Tokens, window: Window, entities: Sequence[Array], anchors: Sequence[int], settings: FeatureSettings
) -> tuple[Tokens, Window, list[Array]]:
    """The window alone with anchors around its mentions, and each mention's range from its opening anchor on.

    An anchor is the encoder's first marker with a shape of its own, so any vocabulary will do. Where the anchors
    would overflow the encoder, closing ones give way, and then the last opening ones. No text does.
    """
    sizes = [len(mentions) for mentions in entities]
    spans = np.clip(np.concatenate(entities), window.start, window.stop) - window.start
    shapes = SHAPE_COUNT + np.repeat(anchors, sizes) % settings.anchors
    length = window.stop - window.start
    room = settings.window_tokens + settings.anchor_tokens - length
    opened = np.argsort(spans[:, 0], kind="stable")[:room]
    closed = opened[: room - len(opened)]

    # Before a token come the anchors that close earlier mentions, and then those that open its own.
    order = np.argsort(
        np.concatenate([3 * np.arange(length) + 2, 3 * spans[opened, 0] + 1, 3 * spans[closed, 1]]), kind="stable"
    )
    places = np.argsort(order)
    beside = window.start + np.concatenate([np.arange(length), spans[opened, 0], spans[closed, 1] - 1])[order]
    is_anchor = order >= length
    anchored = replace(
        tokens.take(beside),
        ids=np.where(is_anchor, tokens.markers[0], tokens.ids[beside]),
        shapes=np.concatenate([np.zeros(length, dtype=np.int64), shapes[opened], shapes[closed]])[order],
    )
    moved = np.stack([places[spans[:, 0]], places[spans[:, 1] - 1] + 1], axis=1)
    moved[opened, 0] = places[length : length + len(opened)]
    return anchored, Window(0, len(order), len(order)), np.split(moved, np.cumsum(sizes)[:-1])
