"""Train MIUK with another gate: `python examples/own_gate.py DATA MODEL_FOLDER [KEY=VALUE]...`."""

import sys

import torch
from torch import Tensor, nn

from relweave import read_documents
from relweave.network.network import Network
from relweave.training import resolve_settings, train


class FixedGate(nn.Module):
    """One learned share for each dimension, whatever the pair."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.share = nn.Parameter(torch.zeros(width))

    def forward(self, local: Tensor, known: Tensor) -> Tensor:
        return known + self.share.sigmoid() * (local - known)


def use_fixed_gate(network: Network) -> None:
    network.gate = FixedGate(network.settings.pair_width)


if __name__ == "__main__":
    data, folder, *changes = sys.argv[1:]
    settings = resolve_settings("miuk", dict(change.split("=", 1) for change in changes))
    train(read_documents(data), folder, settings=settings, customise=use_fixed_gate)
