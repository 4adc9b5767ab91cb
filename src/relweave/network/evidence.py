"""Which sentences support a pair's facts."""

import torch
from torch import Tensor, nn

_WIDTH = 32


class EvidenceScorer(nn.Module):
    def __init__(self, width: int, sentence_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, _WIDTH)
        self.key = nn.Linear(sentence_width, _WIDTH)
        self.clue_weights = nn.Linear(width, 6)

    def forward(self, pairs: Tensor, sentences: Tensor, presence: Tensor, attended: Tensor) -> Tensor:
        """A logit for each pair and sentence. `attended` is the sentence's share of the pair's attention."""
        head, tail = presence[:, None], presence[None]
        bias, of_head, of_tail, of_both, of_share, of_log_share = self.clue_weights(pairs).float().split(1, dim=-1)
        clues = bias + of_head * head + of_tail * tail + of_both * head * tail
        attention = of_share * attended + (1 + of_log_share) * torch.log(attended + 1e-3)
        logits: Tensor = self.query(pairs) @ self.key(sentences).T / _WIDTH**0.5 + clues + attention
        return logits
