"""Descriptions encoded once an epoch, since encoding them at every step costs ten times the document."""

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from relweave.network.encoder import TextEncoder

_Key = tuple[int, ...]


class DescriptionCache:
    """Holds the encoder's token vectors, so that the layer which projects and pools them still learns."""

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder = encoder
        self._vectors: dict[_Key, Tensor] = {}
        self._new: dict[int, dict[_Key, Tensor]] = {}

    def token_vectors(self, description_ids: Tensor, draw_seed: int) -> Tensor:
        keys = [tuple(token for token in row if token >= 0) for row in description_ids.tolist()]
        new = self._new[draw_seed] = {}
        if missing := [row for row, key in enumerate(keys) if key not in self._vectors]:
            with torch.no_grad():
                encoded = self._encoder.encode_padded(description_ids[missing])
            new |= {keys[row]: own[: len(keys[row])].bfloat16() for row, own in zip(missing, encoded, strict=True)}
        return pad_sequence([new[key] if key in new else self._vectors[key] for key in keys], batch_first=True).float()

    def end_step(self) -> None:
        """Keep what the step's examples encoded, in an order that does not depend on their threads."""
        for _, new in sorted(self._new.items()):
            self._vectors |= new
        self._new.clear()
