"""Finding mentions, and giving each a vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_BOUNDARY_WIDTH = 64


class MentionFinder(nn.Module):
    """Scores every span on its own, so that mentions can nest."""

    def __init__(self, token_width: int, mention_tokens: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(token_width, 4 * _BOUNDARY_WIDTH)
        self.boundaries = nn.Linear(4 * _BOUNDARY_WIDTH, 2 * _BOUNDARY_WIDTH)
        self.roles = nn.Linear(4 * _BOUNDARY_WIDTH, 3)
        self.length_bias = nn.Parameter(torch.full((mention_tokens,), -3.0))

    def forward(self, tokens: Tensor) -> Tensor:
        """The logit of the span that starts at each token, for each length from 1."""
        hidden = functional.gelu(self.hidden(tokens))
        as_first, as_last = self.boundaries(hidden).chunk(2, dim=-1)
        opens, closes, continues = self.roles(hidden).float().unbind(-1)
        positions = torch.arange(tokens.shape[0], device=tokens.device)
        lengths = torch.arange(self.length_bias.shape[0], device=tokens.device)
        last = (positions[:, None] + lengths).clamp(max=tokens.shape[0] - 1)
        fit = (as_first @ as_last.T).gather(1, last) / _BOUNDARY_WIDTH**0.5
        broken = functional.softplus(-continues).cumsum(0)
        logits: Tensor = opens[:, None] + closes[last] - (broken[last] - broken[:, None]) + fit + self.length_bias
        return logits


def span_averages(spans: Tensor, tokens: Tensor) -> Tensor:
    """The (mentions, tokens) matrix that averages each span."""
    positions = torch.arange(tokens.shape[0], device=tokens.device)
    inside = (positions >= spans[:, :1]) & (positions < spans[:, 1:])
    return inside.float() / (spans[:, 1:] - spans[:, :1]).float()


class MentionPooler(nn.Module):
    def __init__(self, token_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(3 * token_width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Tensor, spans: Tensor) -> Tensor:
        parts = [span_averages(spans, tokens) @ tokens, tokens[spans[:, 0]], tokens[spans[:, 1] - 1]]
        mentions: Tensor = self.norm(self.project(torch.cat(parts, dim=-1)).float())
        return mentions
