"""A run's state in one safetensors file, from which it goes on as if it had never stopped."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from relweave.errors import ModelError, UsageError
from relweave.network.network import Network
from relweave.running.output import replacing
from relweave.training.settings import flatten

_FEWEST_TO_CHOOSE_BY = 50
"""With fewer dev facts, an early epoch would win by luck."""


class Epoch(msgspec.Struct, frozen=True):
    number: int
    loss: float
    f1_entities_given: float
    f1_raw_text: float | None

    @property
    def merit(self) -> float:
        return self.f1_entities_given + (self.f1_raw_text or 0)


class RunState(msgspec.Struct):
    settings: dict[str, Any]
    data_digest: str
    dev_facts: int
    step: int = 0
    loss_so_far: float = 0.0
    """Summed over the steps of the epoch under way."""
    epochs: list[Epoch] = []

    @property
    def best_epoch(self) -> Epoch:
        if self.dev_facts < _FEWEST_TO_CHOOSE_BY:
            return self.epochs[-1]
        return max(reversed(self.epochs), key=lambda epoch: epoch.merit)


def save_checkpoint(
    path: Path, state: RunState, network: Network, best: dict[str, Tensor], adam: torch.optim.Optimizer
) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    tensors |= {f"best/{name}": value for name, value in best.items()}
    for index, moments in adam.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    with replacing(path) as draft:
        save_file(
            {name: value.contiguous() for name, value in tensors.items()},
            draft,
            {"state": msgspec.json.encode(state).decode()},
        )


def load_checkpoint(
    path: Path, fresh: RunState, network: Network, adam: torch.optim.Optimizer
) -> tuple[RunState, dict[str, Tensor]]:
    """Restore the network and optimiser. Return the run's state and its best weights so far."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            state = msgspec.json.decode(file.metadata()["state"], type=RunState)
            for key in file.keys():  # noqa: SIM118 (the file is not a dictionary)
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
    except (SafetensorError, msgspec.DecodeError) as error:
        raise ModelError(f"{path} is damaged ({error}): delete it to start again") from None
    before, now = flatten(state.settings), flatten(fresh.settings)
    if changed := [f"{key} was {before.get(key)!r}" for key, value in now.items() if before.get(key) != value]:
        raise UsageError(f"cannot resume with other settings: {', '.join(changed)}")
    if state.data_digest != fresh.data_digest:
        raise UsageError("cannot resume: the data, the knowledge or the starting model is not what the run began with")
    network.load_state_dict(groups.pop("network"))
    best = groups.pop("best", {})
    adam.load_state_dict(adam.state_dict() | {"state": {int(index): moments for index, moments in groups.items()}})
    return state, best
