"""Equations 2 and 6 at full rank, as the paper has them, and the ablation that leaves them out."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

_DISTANCE_WIDTH = 10


class AllPairsBilinear(nn.Module):
    """A bilinear layer on every pair of rows. It contracts with the heads once, and then with the tails."""

    def __init__(self, width: int, out_width: int) -> None:
        super().__init__()
        self.with_head = nn.Linear(width, width * out_width, bias=False)
        nn.init.normal_(self.with_head.weight, std=1 / width)
        self.bias = nn.Parameter(torch.zeros(out_width))

    def forward(self, rows: Tensor) -> Tensor:
        """Without the bias, so that the results of a vector's parts add up."""
        products: Tensor = rows @ self.with_head(rows).unflatten(-1, (rows.shape[-1], -1))
        return products


class LocalBilinear(nn.Module):
    """Equation 2."""

    def __init__(self, width: int, distances: int) -> None:
        super().__init__()
        self.distance = nn.Embedding(distances, _DISTANCE_WIDTH)
        nn.init.normal_(self.distance.weight, std=0.2)
        self.bilinear = AllPairsBilinear(width + _DISTANCE_WIDTH, width)

    def forward(self, entities: Tensor, distances: Tensor) -> Tensor:
        # [entity; distance] differs for every pair, but is the sum of one entity's row and one distance's.
        count = entities.shape[0]
        rows = torch.cat([pad(entities, (0, _DISTANCE_WIDTH)), pad(self.distance.weight, (entities.shape[1], 0))])
        products = self.bilinear(rows)
        places = torch.arange(count, device=entities.device)
        heads, tails = (places[:, None], count + distances), (places[None], count + distances.T)
        interaction: Tensor = sum((products[head, tail] for head in heads for tail in tails), self.bilinear.bias)
        return interaction


class GlobalBilinear(nn.Module):
    """Equation 6."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilinear = AllPairsBilinear(2 * width, width)

    def forward(self, descriptions: Tensor, concepts: Tensor) -> Tensor:
        interaction: Tensor = self.bilinear(torch.cat([descriptions, concepts], dim=-1)) + self.bilinear.bias
        return interaction


class Concatenation(nn.Module):
    """A linear layer on a pair's vectors side by side, with no product between head and tail."""

    def __init__(self, width: int, out_width: int, distances: int) -> None:
        super().__init__()
        self.ends = nn.Linear(width, 2 * out_width)
        self.distance = nn.Embedding(distances, out_width)
        nn.init.normal_(self.distance.weight, std=0.1)

    def forward(self, entities: Tensor, distances: Tensor) -> Tensor:
        heads, tails = self.ends(entities).chunk(2, dim=-1)
        joined: Tensor = heads[:, None] + tails[None] + self.distance(distances)
        return joined
