"""The float network as a backend for extraction."""

import torch

from relweave.features.tokens import Arrays
from relweave.network.network import Network


def to_tensors(arrays: Arrays, device: torch.device) -> dict[str, torch.Tensor]:
    tensors = {name: torch.as_tensor(array) for name, array in arrays.items()}
    if device.type == "cpu":
        return tensors
    # From pinned memory, a copy does not wait for the work that the GPU has queued.
    return {name: tensor.pin_memory().to(device, non_blocking=True) for name, tensor in tensors.items()}


class TorchBackend:
    """Puts the network in evaluation mode."""

    def __init__(self, network: Network) -> None:
        self._network = network.eval()
        self._device = next(network.parameters()).device

    def __call__(self, stage: str, inputs: Arrays) -> Arrays:
        with torch.no_grad():
            outputs = getattr(self._network, stage)(**to_tensors(inputs, self._device))
        return {name: value.cpu().numpy() for name, value in outputs.items()}
