"""For tasks in which two entities have at most one relation, in one direction."""

import torch
from torch import Tensor

_RULED_OUT = -30.0


def compete(logits: Tensor) -> Tensor:
    """The log-odds of each fact under one softmax over a pair's relations, both ways, and "none"."""
    logits = logits.float()
    rivals = torch.cat([logits, logits.transpose(0, 1), torch.zeros_like(logits[..., :1])], dim=-1)
    log_chances = logits - rivals.logsumexp(-1, keepdim=True)
    return log_chances - torch.log(1 + 1e-6 - log_chances.exp())


def keep_winners(logits: Tensor) -> Tensor:
    best = logits.amax(-1, keepdim=True)
    return logits.masked_fill(logits < torch.maximum(best, best.transpose(0, 1)), _RULED_OUT)
