"""Int8 layers for export. Their tensors are the shipped weights, so the graphs and training read one file."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI, x86 adds two 8-bit products in 16 bits. Weights within 64 cannot overflow that.
_LINEAR_RANGE = 64
_OTHER_LINEAR_RANGE = 57
_NEAR_THE_GRID = 0.235
"""A mean rounding error, in steps. Weights that were never rounded have 0.25."""
_EMBEDDING_RANGE = 127
_SMALLEST_WORTH_IT = 20_000


def _quantise_rows(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    scale = (weight.detach().abs().amax(dim=1) / largest).clamp(min=1e-12)
    return (weight.detach() / scale[:, None]).round().to(torch.int8), scale


class Int8Linear(nn.Module):
    columns: Tensor
    scale: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        rows, scale = _quantise_rows(linear.weight, _LINEAR_RANGE)
        # A short run from int8 weights moves them by under half a step, which the same grid would round away.
        if (linear.weight / scale[:, None] - rows).abs().mean() < _NEAR_THE_GRID:
            rows, scale = _quantise_rows(linear.weight, _OTHER_LINEAR_RANGE)
        self.register_buffer("columns", rows.T.contiguous())
        self.register_buffer("scale", scale)
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (values, self.columns, self.scale, None, self.bias),
            dtype=values.dtype,
            shape=(*values.shape[:-1], self.columns.shape[1]),
            version=1,
        )


class Int8Embedding(nn.Module):
    rows: Tensor
    scale: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rows, scale = _quantise_rows(embedding.weight, _EMBEDDING_RANGE)
        self.register_buffer("rows", rows)
        self.register_buffer("scale", scale)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float() * self.scale[ids][..., None]


class FusedAttention(nn.Module):
    """BERT's self-attention as one operator, for an input without padding. It cannot return its weights."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self._heads: int = attention.num_attention_heads

    def forward(self, tokens: Tensor, *_: object, **__: object) -> tuple[Tensor, None]:
        inputs = (self.query(tokens), self.key(tokens), self.value(tokens))
        return torch.onnx.ops.symbolic(
            "com.microsoft::MultiHeadAttention",
            inputs,
            {"num_heads": self._heads},
            dtype=tokens.dtype,
            shape=tokens.shape,
            version=1,
        ), None


def quantise[M: nn.Module](network: M) -> M:
    """A copy, for export only, whose large layers are int8."""
    network = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Linear | nn.Embedding) and module.weight.numel() >= _SMALLEST_WORTH_IT:
            network.set_submodule(name, Int8Linear(module) if isinstance(module, nn.Linear) else Int8Embedding(module))
    return network


def dequantise(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """The float network's weights from those of its quantised copy."""
    weights = {}
    for name, tensor in tensors.items():
        layer, _, part = name.rpartition(".")
        if tensor.dtype == torch.int8:
            rows = tensor.T if part == "columns" else tensor
            weights[f"{layer}.weight"] = rows.float() * tensors[f"{layer}.scale"][:, None]
        elif part != "scale":
            weights[name] = tensor
    return weights
