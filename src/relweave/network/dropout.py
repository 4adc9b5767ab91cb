"""Dropout that stays reproducible when several threads train one network."""

import threading

import torch
from torch import Tensor, nn

_local = threading.local()


def seed_dropout(seed: int, device: torch.device) -> None:
    """Seed the calling thread's dropout."""
    _local.generator = torch.Generator(device).manual_seed(seed)


class Dropout(nn.Module):
    p = 0.0
    """Transformers reads this to drop attention weights itself, which would cost a quarter of a CPU's time."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.rate and torch.is_grad_enabled()):
            return values
        noise = torch.rand(values.shape, generator=getattr(_local, "generator", None), device=values.device)
        return values * ((noise >= self.rate).to(values.dtype) / (1 - self.rate))
