"""Descriptions encoded now and then, since encoding them at every step costs more than the document."""

from collections import deque
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from relweave.network.encoder import TextEncoder

_Key = tuple[int, ...]
# Extraction encodes with the final weights, so training must not lean on vectors from a much earlier encoder.
_LIFETIME_STEPS = 100


class DescriptionCache:
    """Holds the encoder's token vectors, so that the layer which projects and pools them still learns."""

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder = encoder
        self._vectors: dict[_Key, Tensor] = {}
        self._new: dict[int, dict[_Key, Tensor]] = {}
        self._added: deque[list[_Key]] = deque()

    def token_vectors(self, description_ids: Tensor, draw_seed: int) -> Tensor:
        keys = [tuple(token for token in row if token >= 0) for row in description_ids.tolist()]
        new = self._new[draw_seed] = {}
        missing = sorted((len(key), row) for row, key in enumerate(keys) if key not in self._vectors)
        # Like lengths together: most descriptions are a few words, and would be mostly padding.
        for _, alike in groupby(missing, key=lambda entry: entry[0].bit_length()):
            lengths, rows = zip(*alike, strict=True)
            with torch.no_grad():
                encoded = self._encoder.encode_padded(description_ids[list(rows), : lengths[-1]])
            new |= {keys[row]: own[: len(keys[row])].bfloat16() for row, own in zip(rows, encoded, strict=True)}
        return pad_sequence([new[key] if key in new else self._vectors[key] for key in keys], batch_first=True).float()

    def end_step(self) -> None:
        """Keep what the step's examples encoded, in an order that does not depend on their threads."""
        added = {key: vectors for _, new in sorted(self._new.items()) for key, vectors in new.items()}
        self._new.clear()
        self._vectors |= added
        self._added.append(list(added))
        if len(self._added) > _LIFETIME_STEPS:
            for key in self._added.popleft():
                del self._vectors[key]
