import math

import numpy as np
import pytest

from relweave.features.anchors import add_anchors
from relweave.features.descriptions import gather_descriptions
from relweave.features.settings import FeatureSettings
from relweave.features.tokens import SHAPE_COUNT, Window
from relweave.knowledge.store import KnowledgeStore, Profile, WeightedConcept

PROFILE = Profile(
    "x", "its own", tuple(WeightedConcept(name, n / 6, n, "about") for name, n in [("a", 3), ("b", 2), ("c", 1)])
)


def gather(**settings):
    return gather_descriptions([PROFILE, None], KnowledgeStore([]), FeatureSettings(**settings))


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({"top_concepts": 2}, [1, 0.6, 0.4]),
        ({"top_concepts": 4}, [1, 1 / 2, 1 / 3, 1 / 6, 0]),
        ({"top_concepts": 4, "concept_weights": "uniform"}, [1, 1 / 3, 1 / 3, 1 / 3, 0]),
        ({"top_concepts": 2, "concept_weights": "softmax"}, [1, math.e / (math.e + 1), 1 / (math.e + 1)]),
        ({"top_concepts": 1, "entity_descriptions": False}, [0, 1]),
    ],
)
def test_concept_weights_over_the_top_k(settings, weights):
    known, unknown = gather(**settings).weights.tolist()
    assert (known, sum(unknown)) == (pytest.approx(weights), 0)


def test_a_concept_without_its_description_is_its_name():
    assert gather(top_concepts=1).texts == ["", "its own", "a: about"]
    assert gather(top_concepts=1, concept_descriptions=False).texts == ["", "its own", "a"]


@pytest.mark.parametrize(
    ("room", "layout", "ranges"),
    [
        (9, "0 w w 0 w 1 w 1 0 w 0", [[[0, 3], [8, 10]], [[5, 7]]]),
        (4, "0 w w 0 w 1 w 0 w", [[[0, 3], [7, 9]], [[5, 7]]]),
        (1, "0 w w w w w", [[[0, 3], [5, 6]], [[4, 5]]]),
    ],
)
def test_anchors_mark_each_entitys_mentions_and_give_way_before_text_does(tokenize, room, layout, ranges):
    tokens = tokenize("so new york met paris york")
    settings = FeatureSettings(window_tokens=5, anchor_tokens=room, anchors=2)
    # There are fewer anchors than the second entity's number.
    entities = [np.array([[1, 3], [5, 6]]), np.array([[4, 5]])]
    anchored, window, spans = add_anchors(tokens, Window(1, 6, 6), entities, [0, 3], settings)
    is_word = anchored.shapes < SHAPE_COUNT
    assert " ".join("w" if shape < SHAPE_COUNT else str(shape - SHAPE_COUNT) for shape in anchored.shapes) == layout
    assert anchored.ids[is_word].tolist() == tokens.ids[1:].tolist()
    assert ([own.tolist() for own in spans], window.stop) == (ranges, len(is_word))
