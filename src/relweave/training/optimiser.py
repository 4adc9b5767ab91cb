"""One step of training, with a batch's examples spread over the cores, or together on a GPU."""

from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Self

import torch
from torch import Tensor

from relweave.network.dropout import seed_dropout
from relweave.network.network import Network
from relweave.running.workers import core_count
from relweave.training.description_cache import DescriptionCache
from relweave.training.examples import Draw, Examples
from relweave.training.losses import summed_loss
from relweave.training.settings import Settings

_SHARED_CHARACTERS = 900


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Optimiser:
    def __init__(
        self, network: Network, examples: Examples, settings: Settings, total_steps: int, rate: float = 1
    ) -> None:
        self._network = network
        self._examples = examples
        self._settings = settings
        self._total_steps = total_steps
        self._cache: DescriptionCache | None = None
        self._parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        self._device = self._parameters[0].device
        self._bfloat16 = settings.precision == "bfloat16" or (
            settings.precision == "auto" and _has_fast_bfloat16(self._device)
        )
        pretrained = set(network.encoder.transformer.parameters())
        groups = [
            {
                "params": [p for p in self._parameters if (p in pretrained, p.ndim > 1) == (in_encoder, decays)],
                "peak_rate": rate * (settings.encoder_learning_rate if in_encoder else settings.learning_rate),
                "weight_decay": settings.weight_decay if decays else 0.0,
            }
            for in_encoder in (True, False)
            for decays in (True, False)
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        # Windows are small, so a core an example is much quicker than all cores on each example in turn.
        self._workers = 1 if self._device.type == "cuda" else min(examples.batch_size, core_count())

    def __enter__(self) -> Self:
        self._threads_before = torch.get_num_threads()
        threads = max(core_count() // self._workers, 1)
        torch.set_num_threads(threads)
        self._pool = ThreadPoolExecutor(self._workers, initializer=torch.set_num_threads, initargs=(threads,))
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self._threads_before)

    def start_epoch(self) -> None:
        self._cache = DescriptionCache(self._network.encoder) if self._settings.cache_descriptions else None

    def step(self, batch: list[Draw], number: int) -> float:
        """Learn from one batch, and return its mean loss."""
        self._network.train()
        self.adam.zero_grad()
        losses = []
        # Gradients are added in a fixed order, so that a seed gives one result however the threads are timed.
        for loss, gradients in self._pool.map(self._gradients, self._groups(batch)):
            losses.append(loss)
            for parameter, gradient in zip(self._parameters, gradients, strict=True):
                if gradient is not None:
                    parameter.grad = gradient.contiguous() if parameter.grad is None else parameter.grad.add_(gradient)
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        rise = (number + 1) / max(self._settings.warmup * self._total_steps, 1)
        for group in self.adam.param_groups:
            group["lr"] = group["peak_rate"] * min(rise, 1) * (1 - number / self._total_steps)
        self.adam.step()
        if self._cache:
            self._cache.end_step()
        return float(sum(losses)) / len(batch)

    def _groups(self, batch: list[Draw]) -> list[list[Draw]]:
        """The draws that share a pass. Short ones do, since each pass must also write a gradient for every weight."""
        draws = sorted(batch, key=self._examples.length, reverse=True)
        if self._device.type == "cuda":
            return [draws]
        alone = [[draw] for draw in draws if self._examples.length(draw) > _SHARED_CHARACTERS / 2]
        short = draws[len(alone) :]
        # Two groups at least, for two cores.
        count = min(len(short), max(2 - len(alone), ceil(sum(map(self._examples.length, short)) / _SHARED_CHARACTERS)))
        return alone + [short[first::count] for first in range(count)]

    def _gradients(self, draws: list[Draw]) -> tuple[Tensor | float, tuple[Tensor | None, ...]]:
        examples = [example for example in map(self._examples.build, draws) if example.targets]
        if not examples:
            return 0.0, (None,) * len(self._parameters)
        seed_dropout(draws[0].seed, self._device)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            loss = summed_loss(self._network, examples, self._device, self._cache)
        return loss.detach(), torch.autograd.grad(loss, self._parameters, allow_unused=True)
