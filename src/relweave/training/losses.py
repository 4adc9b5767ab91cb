"""An example's forward pass and loss."""

import torch
from torch import Tensor
from torch.nn import functional

from relweave.network.network import Network
from relweave.training.backend import to_tensors
from relweave.training.description_cache import DescriptionCache
from relweave.training.examples import Example

_WEIGHTS = {"spans": 1.0, "types": 0.5, "links": 0.5, "facts": 1.0, "evidence": 0.25}
_LOWEST_PROPENSITY = 0.1

Tensors = dict[str, Tensor]


def _forward(network: Network, example: Example, device: torch.device, cache: DescriptionCache | None) -> Tensors:
    inputs = {stage: to_tensors(arrays, device) for stage, arrays in example.inputs.items()}
    outputs = network.encode(**inputs["encode"]) if "encode" in inputs else {}
    if "link" in inputs:
        outputs |= network.link(tokens=outputs["tokens"], **inputs["link"])
    if "relate" in inputs:
        encoded = network.encode(**inputs["encode anchored"]) if "encode anchored" in inputs else outputs
        ids = inputs["describe"]["description_ids"]
        vectors = network.describe(ids, cache.token_vectors(ids, example.seed) if cache else None)["vectors"]
        inputs["relate"]["knowledge_vectors"] = vectors[inputs["relate"].pop("knowledge_slots")]
        outputs |= network.relate(encoded["tokens"], encoded["attention"], **inputs["relate"])
    return {name: logits.float() for name, logits in outputs.items() if name.endswith("_logits")}


def example_loss(network: Network, example: Example, device: torch.device, cache: DescriptionCache | None) -> Tensor:
    logits = _forward(network, example, device, cache)
    targets = to_tensors(example.targets, device)
    losses = {}
    if "spans" in targets:
        losses["spans"] = _binary(logits["span_logits"], targets["spans"], targets["span_weights"])
    if "links" in targets:
        losses["types"] = functional.cross_entropy(
            logits["type_logits"], targets["types"], ignore_index=0, reduction="sum"
        )
        losses["links"] = _binary(logits["link_logits"], targets["links"], torch.ones_like(targets["links"]).triu(1))
    if "facts" in targets:
        losses["facts"] = _fact_loss(logits, targets)
        evidence = targets["evidence"]
        losses["evidence"] = _binary(logits["evidence_logits"], evidence, evidence.amax(-1, keepdim=True))
    return torch.stack([_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()


def _binary(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def _fact_loss(logits: Tensors, targets: Tensors) -> Tensor:
    """In a partly labelled document a true fact has its label only by some chance, which is learned too."""
    relations, facts, weights = logits["relation_logits"], targets["facts"], targets["fact_weights"]
    if "may_be_missed" not in targets:
        return _binary(relations, facts, weights)
    missed = targets["may_be_missed"] * (1 - _LOWEST_PROPENSITY) * (-logits["propensity_logits"]).sigmoid()
    # The log-odds of a label, where P(label) = P(true) * (1 - missed).
    labelled = torch.log1p(-missed) - torch.logaddexp(-relations, torch.log(missed + 1e-9))
    return _binary(labelled, facts, weights)
