"""The paper's equations, against values worked out apart from the code."""

import math
from itertools import product

import pytest
import torch
from torch import nn, tensor

from relweave.network.aggregation import Gate, mixed_attention, shared_attention
from relweave.network.bilinear import GlobalBilinear, LocalBilinear
from relweave.network.cross_view import DescriptionPooler, EntityToConcept, attend_to_concepts, mention_to_entity
from relweave.network.exclusive import compete, keep_winners
from relweave.network.quantised import dequantise, quantise
from relweave.network.reasoning import ReasoningLayer

LOG_3 = math.log(3)


@pytest.fixture(autouse=True)
def no_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def test_an_entity_weights_its_own_mentions_by_its_description():
    # Scores of 1 and 2 times log 3 give weights of 1/4 and 3/4.
    entities = mention_to_entity(
        tensor([[1.0], [2.0], [9.0]]), tensor([[1.0, 1, 0], [0, 0, 1]]), tensor([[LOG_3], [0.0]])
    )
    assert entities.flatten().tolist() == pytest.approx([1.75, 9])


def pair_by_pair(layer, head, tail):
    """PyTorch's own bilinear layer, with the same weights."""
    weight = layer.with_head.weight.unflatten(0, (len(tail), -1)).permute(1, 2, 0)
    return nn.functional.bilinear(head, tail, weight, layer.bias)


def test_the_local_vector_is_bilinear_in_each_entity_and_its_distance():
    layer, entities, distances = LocalBilinear(4, 6), torch.randn(3, 4), torch.randint(6, (3, 3))
    layer.bilinear.bias.normal_()
    local = layer(entities, distances)
    for head, tail in product(range(3), repeat=2):
        ends = [torch.cat([entities[a], layer.distance(distances[a, b])]) for a, b in ((head, tail), (tail, head))]
        assert torch.allclose(local[head, tail], pair_by_pair(layer.bilinear, *ends), atol=1e-5)


def test_the_global_vector_is_bilinear_in_descriptions_and_concepts():
    layer, descriptions, concepts = GlobalBilinear(4), torch.randn(3, 4), torch.randn(3, 4)
    layer.bilinear.bias.normal_()
    ends = torch.cat([descriptions, concepts], dim=1)
    assert torch.allclose(
        layer(descriptions, concepts)[2, 0], pair_by_pair(layer.bilinear, ends[2], ends[0]), atol=1e-5
    )


def test_attention_can_weigh_concepts_and_gives_padding_nothing():
    vectors = tensor([[5.0, 1, 2, 99], [5, 5, 5, 5]])[..., None]
    weights = attend_to_concepts(tensor([[LOG_3], [1.0]]), vectors, tensor([[1, 0.9, 0.1, 0], [0, 0, 0, 0]]))
    assert weights.flatten().tolist() == pytest.approx([1, 0.25, 0.75, 0, 0, 0, 0, 0])


def test_a_description_is_the_maximum_over_its_words_alone():
    pooler = DescriptionPooler(1, 1, normalised=False)
    pooler.project.weight.fill_(2)
    pooler.project.bias.zero_()
    tokens = tensor([[9.0, 1, 3, 9], [9, -2, 9, 9]])[..., None]
    assert pooler(tokens, tensor([[101, 7, 8, 102], [101, 7, 102, -1]])).flatten().tolist() == [6, -4]


def test_a_pairs_relations_compete_both_ways_and_with_none():
    logits = torch.zeros(2, 2, 1)
    logits[0, 1], logits[1, 0] = math.log(5), math.log(2)
    assert [compete(logits)[pair].sigmoid().item() for pair in [(0, 1), (1, 0)]] == pytest.approx(
        [5 / 8, 2 / 8], abs=1e-4
    )
    winners = keep_winners(compete(logits)).sigmoid()
    assert [winners[0, 1].item(), winners[1, 0].item()] == pytest.approx([5 / 8, 0], abs=1e-4)


def test_concepts_follow_their_prior_weights_and_the_unknown_falls_back_to_its_type():
    layer = EntityToConcept(2, 1)
    layer.type_descriptions.weight.copy_(tensor([[-1.0], [-7.0]]))
    vectors = tensor([[5.0, 10, 20, 99], [99, 99, 99, 99]])[..., None]
    description, concept = layer(vectors, tensor([[1, 0.75, 0.25, 0], [0, 0, 0, 0]]), tensor([0, 1]))
    assert description.flatten().tolist() == [5, -7]
    assert concept.flatten().tolist() == [12.5, -7]


def test_the_gate_mixes_the_local_and_the_known():
    gate = Gate(1)
    gate.gate.weight.copy_(tensor([[LOG_3 / 4, LOG_3 / 16]]))
    gate.gate.bias.zero_()
    assert gate(tensor([2.0]), tensor([8.0])).item() == pytest.approx(0.75 * 2 + 0.25 * 8)


def test_mixed_attention_adds_the_sentences_that_mention_either_end():
    local, known = torch.full((2, 2, 1), LOG_3), torch.zeros(2, 2, 1)
    sentences = tensor([[1.0], [2.0]])
    document = mixed_attention(local, known, sentences, tensor([[1.0, 0], [0, 1]])) @ sentences
    learned = (0.25 + 0.5) / 2 * 1 + (0.75 + 0.5) / 2 * 2
    assert document.flatten().tolist() == pytest.approx([learned + 1, learned + 1.5, learned + 1.5, learned + 2])


def test_a_pair_attends_to_what_both_ends_attend_to():
    attention = tensor([[[0.5, 0.25, 0.25], [0.0, 0.25, 0.75], [1.0, 0.0, 0.0]]])
    assert shared_attention(attention, torch.eye(3)[:2])[0, 1].tolist() == pytest.approx([0, 0.25, 0.75])


def test_a_pair_reads_the_paths_between_its_ends_and_no_other_pair():
    layer, pairs = ReasoningLayer(8), torch.randn(4, 4, 8)

    def moves_0_2(head, tail):
        changed = pairs.clone()
        changed[head, tail] = torch.randn(8)
        return not torch.allclose(layer(changed)[0, 2], layer(pairs)[0, 2], atol=1e-6)

    assert [moves_0_2(*pair) for pair in [(0, 1), (1, 2), (2, 0), (1, 3)]] == [True, True, True, False]


def test_int8_weights_come_back_within_a_step_and_cannot_overflow_avx2():
    layers = nn.Sequential(nn.Embedding(300, 100), nn.Linear(100, 300), nn.LayerNorm(300))
    stored = quantise(layers).state_dict()
    assert stored["0.rows"].dtype == torch.int8
    assert 2 * 255 * stored["1.columns"].abs().max().item() < 2**15
    restored = dequantise(stored)
    assert restored.keys() == layers.state_dict().keys()
    for name, original in layers.state_dict().items():
        assert (restored[name] - original).abs().max() <= original.abs().max() / 127
