import torch
from torch import nn

from relweave.network.quantised import dequantise, quantise


def test_a_small_change_to_weights_that_were_int8_survives_their_export():
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(384, 384))
    nn.init.normal_(network[0].weight, std=0.05)
    start = dequantise(quantise(network).state_dict())
    change = 0.0003 * torch.randn(384, 384)
    network.load_state_dict(start | {"0.weight": start["0.weight"] + change})
    kept = dequantise(quantise(network).state_dict())["0.weight"] - start["0.weight"]
    assert (kept * change).sum() / change.square().sum() > 0.8
