"""MIUK's gate and mixed attention (equations 7 to 10), and the tokens that a pair attends to."""

import torch
from torch import Tensor, nn


class Gate(nn.Module):
    """Equation 7. The paper leaves the gate undefined, so it is computed from both interactive vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * width, width)
        nn.init.constant_(self.gate.bias, 1.5)  # start by trusting the text

    def forward(self, local: Tensor, known: Tensor) -> Tensor:
        gate: Tensor = self.gate(torch.cat([local, known], dim=-1)).sigmoid()
        return known + gate * (local - known)


def mixed_attention(local: Tensor, known: Tensor, sentences: Tensor, presence: Tensor) -> Tensor:
    """Equations 8 to 10: each sentence's weight for each pair."""
    learned = ((local @ sentences.T).softmax(-1) + (known @ sentences.T).softmax(-1)) / 2
    mentioned = torch.maximum(presence[:, None], presence[None])
    return learned + mentioned / mentioned.sum(-1, keepdim=True)


def shared_attention(attention: Tensor, entity_tokens: Tensor) -> Tensor:
    """For each pair, a distribution over the tokens that both ends attend to (ATLOP, Zhou et al. 2021)."""
    by_token = (entity_tokens @ attention).flatten(0, -3).permute(2, 1, 0)
    shared = (by_token @ by_token.transpose(1, 2)).permute(1, 2, 0).float()
    return shared / (shared.sum(-1, keepdim=True) + 1e-12)
