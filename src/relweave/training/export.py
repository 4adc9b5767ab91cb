"""A network as int8 ONNX graphs, one a stage, whose weights lie in one safetensors file."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from msgspec.structs import replace
from safetensors.torch import save_file
from torch import Tensor, nn

from relweave.extraction.extractor import Extractor
from relweave.extraction.folder import INT8_WEIGHTS
from relweave.extraction.manifest import Manifest
from relweave.extraction.model import Model
from relweave.features.descriptions import description_ids
from relweave.features.tokens import Arrays, TextTokenizer
from relweave.knowledge import KnowledgeStore
from relweave.network.network import Network
from relweave.network.quantised import FusedAttention, quantise
from relweave.training.backend import TorchBackend, to_tensors

_OPSET = 20
# Tracing fixes any size of 0 or 1, so this has two or more of everything.
_PROBE = {
    "text": "A met B. A saw C now.",
    "sentences": [[0, 8], [9, 21]],
    "entities": [{"mentions": [{"start": s, "end": s + 1} for s in starts]} for starts in ([0, 9], [6], [15])],
}


class _Stage(nn.Module):
    def __init__(self, network: Network, stage: str) -> None:
        super().__init__()
        self.network = network
        self._stage = stage

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self._stage)(**inputs).values())


def export_network(network: Network, manifest: Manifest, tokenizer: TextTokenizer, folder: Path) -> None:
    quantised = quantise(network)
    transformer = quantised.encoder.transformer
    if transformer.config.model_type == "bert" and not network.settings.encode_descriptions:
        for layer in transformer.encoder.layer[:-1]:
            layer.attention.self = FusedAttention(layer.attention.self)
        # A window has no padding, but a traced model adds a mask all the same.
        transformer.encoder.layer[-1].attention.self.register_forward_pre_hook(
            lambda _, arguments, named: (arguments, named | {"attention_mask": None}), with_kwargs=True
        )
    save_file(quantised.state_dict(), folder / INT8_WEIGHTS)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    for stage, (inputs, output_names) in _trace_inputs(network, manifest, tokenizer).items():
        sizes = {name: dict.fromkeys(range(array.ndim), torch.export.Dim.AUTO) for name, array in inputs.items()}
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Stage(quantised, stage).eval(),
                (to_tensors(inputs, torch.device("cpu")), {}),
                input_names=list(inputs),
                output_names=output_names,
                dynamic_shapes=(sizes,),
                opset_version=_OPSET,
                verbose=False,
            )
        graph = program.model_proto  # type: ignore[union-attr]
        _point_into(graph, folder / INT8_WEIGHTS)
        _drop_debug_notes(graph)
        (folder / f"{stage}.onnx").write_bytes(graph.SerializeToString())


def _trace_inputs(
    network: Network, manifest: Manifest, tokenizer: TextTokenizer
) -> dict[str, tuple[Arrays, list[str]]]:
    """Each stage's inputs and output names, as extraction calls it."""
    calls = {}
    backend = TorchBackend(network)

    def record(stage: str, inputs: Arrays) -> Arrays:
        outputs = backend(stage, inputs)
        calls[stage] = ({name: np.ascontiguousarray(array) for name, array in inputs.items()}, list(outputs))
        return outputs

    Extractor(Model(replace(manifest, finds_entities=True), record, tokenizer, KnowledgeStore([])))(_PROBE)
    record("describe", {"description_ids": description_ids(["a b c", "a"], tokenizer, manifest.features)})
    # With no entity types there is nothing to choose, so extraction would not reach this stage.
    if "link" not in calls:
        pairs = {name: calls["relate"][0][name] for name in ("tokens", "spans")}
        square = np.zeros((len(pairs["spans"]),) * 2, dtype=np.int64)
        record("link", pairs | {"likeness": square, "distances": square.copy()})
    return calls


def _point_into(model: onnx.ModelProto, weights: Path) -> None:
    content = weights.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    for tensor in model.graph.initializer:
        first, last = header.get(tensor.name.removeprefix("network."), {}).get("data_offsets", (0, 0))
        if last - first > 1024 and tensor.raw_data == content[start + first : start + last]:
            onnx.external_data_helper.set_external_data(tensor, weights.name, start + first, last - first)
            tensor.ClearField("raw_data")


def _drop_debug_notes(model: onnx.ModelProto) -> None:
    """The exporter notes stack traces, with the paths of the machine that trained."""
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
