"""Reasoning across pairs."""

import torch
from torch import Tensor, nn

_PATH_WIDTH = 48


class ReasoningLayer(nn.Module):
    """The pair (a, c) reads every path (a, b), (b, c), and its own reverse."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.steps = nn.Linear(2 * width, 4 * _PATH_WIDTH)
        self.path_norm = nn.LayerNorm(_PATH_WIDTH, eps=1e-2)
        self.expand = nn.Linear(2 * width + _PATH_WIDTH, 2 * width)
        self.update = nn.Linear(2 * width, width)

    def forward(self, pairs: Tensor) -> Tensor:
        normed = self.norm(pairs)
        both_ways = torch.cat([normed, normed.transpose(0, 1)], dim=-1)
        values, gates = self.steps(both_ways).chunk(2, dim=-1)
        # The gates start nearly shut, since most pairs are unrelated.
        first, second = (values * (gates - 1).sigmoid()).permute(2, 0, 1).chunk(2)
        paths = self.path_norm((first @ second).permute(1, 2, 0).float())
        update: Tensor = self.update(self.expand(torch.cat([both_ways, paths], dim=-1)).relu())
        return pairs + update
