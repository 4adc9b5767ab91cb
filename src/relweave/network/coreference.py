"""Which mentions name one entity."""

from torch import Tensor, nn

_WIDTH = 64


class Coreference(nn.Module):
    def __init__(self, mention_width: int, likenesses: int, distances: int) -> None:
        super().__init__()
        self.project = nn.Linear(mention_width, 3 * _WIDTH)
        self.compare = nn.Linear(_WIDTH, _WIDTH)
        self.likeness = nn.Embedding(likenesses, _WIDTH)
        self.distance = nn.Embedding(distances, _WIDTH)
        nn.init.normal_(self.distance.weight, std=0.1)
        self.score = nn.Linear(_WIDTH, 1)
        nn.init.constant_(self.score.bias, -1.5)

    def forward(self, mentions: Tensor, likeness: Tensor, distances: Tensor) -> Tensor:
        """A symmetric logit for each pair of mentions."""
        one, other, shared = self.project(mentions).chunk(3, dim=-1)
        hidden = one[:, None] + other[None] + self.compare(shared[:, None] * shared[None])
        logits: Tensor = self.score((hidden + self.likeness(likeness) + self.distance(distances)).relu()).squeeze(-1)
        return logits + logits.T
