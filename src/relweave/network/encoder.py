"""The one encoder pass that every other part reads."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from relweave.network.dropout import Dropout
from relweave.network.settings import NetworkSettings, Sizes


class TextEncoder(nn.Module):
    """A pretrained transformer, told each token's shape."""

    def __init__(self, transformer: Any, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.transformer = transformer
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        for name, module in list(transformer.named_modules()):
            if isinstance(module, nn.Dropout):
                transformer.set_submodule(name, Dropout(settings.dropout))
        # Frozen by default, so that words which training never sees stay comparable with those it does.
        words = transformer.get_input_embeddings().requires_grad_(settings.tune_words)
        self.word_width: int = words.embedding_dim
        self.width: int = transformer.config.hidden_size
        self.shapes = nn.Embedding(sizes.shapes + sizes.anchors, self.word_width)
        with torch.no_grad():
            self.shapes.weight[: sizes.shapes] = 0
            self.shapes.weight[sizes.shapes :] *= words.weight.std()

    def word_vectors(self, token_ids: Tensor) -> Tensor:
        vectors: Tensor = self.transformer.get_input_embeddings()(token_ids)
        return vectors

    def encode_padded(self, token_ids: Tensor) -> Tensor:
        """The token vectors of a batch in which negative ids pad."""
        inputs = self.word_vectors(token_ids.clamp(min=0))
        vectors: Tensor = self.transformer(inputs_embeds=inputs, attention_mask=token_ids >= 0).last_hidden_state
        return vectors

    def forward(self, token_ids: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's vector, and the last layer's attention as (1, heads, tokens, tokens)."""
        tokens, attention = self._read(token_ids[None], shapes[None], None)
        return tokens.squeeze(0), attention  # ONNX would copy it to squeeze it

    def encode_together(self, token_ids: Sequence[Tensor], shapes: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        """What each window gives alone, from one pass."""
        if len(token_ids) < 2:
            return list(map(self, token_ids, shapes))
        # Other kinds of encoder number their positions in other ways.
        if self.transformer.config.model_type == "bert" and token_ids[0].device.type == "cpu":
            return self._encode_packed(token_ids, shapes)
        ids = pad_sequence(list(token_ids), batch_first=True, padding_value=-1)
        outputs = self._read(ids.clamp(min=0), pad_sequence(list(shapes), batch_first=True), ids >= 0)
        return [
            (tokens[:length], attention[:, :length, :length])
            for length, tokens, attention in zip(map(len, token_ids), *outputs, strict=True)
        ]

    def _encode_packed(self, token_ids: Sequence[Tensor], shapes: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        """End to end, with attention kept within each window, so that no time goes on padding."""
        lengths = [len(ids) for ids in token_ids]
        allowed = torch.block_diag(*(torch.ones(length, length) for length in lengths))  # type: ignore[no-untyped-call]
        mask = (1 - allowed[None, None]) * torch.finfo(torch.bfloat16).min
        positions = torch.cat([torch.arange(length) for length in lengths])[None]
        tokens, attention = self._read(torch.cat([*token_ids])[None], torch.cat([*shapes])[None], mask, positions)
        rows = zip(tokens[0].split(lengths), attention[0].split(lengths, dim=1), strict=True)  # type: ignore[no-untyped-call]
        return [(own, heads.split(lengths, dim=2)[place]) for place, (own, heads) in enumerate(rows)]

    def _read(
        self, token_ids: Tensor, shapes: Tensor, mask: Tensor | None, positions: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        inputs = self.word_vectors(token_ids) + self.shapes(shapes)
        output = self.transformer(
            inputs_embeds=inputs, attention_mask=mask, position_ids=positions, output_attentions=True
        )
        return output.last_hidden_state, output.attentions[-1]
