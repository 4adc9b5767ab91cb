"""The paper's equations, against values worked out by hand."""

import math

import pytest
import torch
from torch import nn, tensor

from relweave.network.aggregation import Gate, mixed_attention, shared_attention
from relweave.network.cross_view import EntityToConcept, MentionToEntity
from relweave.network.quantised import dequantise, quantise
from relweave.network.reasoning import ReasoningLayer

LOG_3 = math.log(3)


@pytest.fixture(autouse=True)
def no_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def test_an_entity_weights_its_own_mentions_by_its_description():
    layer = MentionToEntity(1, 1)
    layer.query.weight.fill_(1)
    layer.query.bias.zero_()
    # Scores of 1 and 2 times log 3 give weights of 1/4 and 3/4.
    entities = layer(tensor([[1.0], [2.0], [9.0]]), tensor([[1.0, 1, 0], [0, 0, 1]]), tensor([[LOG_3], [0.0]]))
    assert entities.flatten().tolist() == pytest.approx([1.75, 9])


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
    document = mixed_attention(local, known, tensor([[1.0], [2.0]]), tensor([[1.0, 0], [0, 1]]))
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
