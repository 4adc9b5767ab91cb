"""The forward pass and loss of some examples. They share the encoder's passes, and nothing else."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from relweave.features.descriptions import PADDING
from relweave.network.network import Network
from relweave.training.backend import to_tensors
from relweave.training.description_cache import DescriptionCache
from relweave.training.examples import Example

_WEIGHTS = {"spans": 1.0, "types": 0.5, "links": 0.5, "facts": 1.0, "evidence": 0.25}
_LOWEST_PROPENSITY = 0.1

Tensors = dict[str, Tensor]


def summed_loss(
    network: Network, examples: Sequence[Example], device: torch.device, cache: DescriptionCache | None
) -> Tensor:
    inputs = [{stage: to_tensors(arrays, device) for stage, arrays in one.inputs.items()} for one in examples]
    targets = [to_tensors(one.targets, device) for one in examples]
    vectors = iter(_describe(network, [one for one in examples if "relate" in one.inputs], device, cache))
    windows = [own[stage] for own in inputs for stage in ("encode", "encode anchored") if stage in own]
    encoded = network.encoder.encode_together([w["token_ids"] for w in windows], [w["shapes"] for w in windows])
    for window, (tokens, attention) in zip(windows, encoded, strict=True):
        window |= {"tokens": tokens, "attention": attention}

    losses = []
    for own, wanted in zip(inputs, targets, strict=True):
        outputs = {}
        if "spans" in wanted:
            outputs["span_logits"] = network.find_mentions(own["encode"]["tokens"])
        if "link" in own:
            outputs |= network.link(tokens=own["encode"]["tokens"], **own["link"])
        if "relate" in own:
            window = own.get("encode anchored") or own["encode"]
            outputs |= network.relate(
                window["tokens"], window["attention"], knowledge_vectors=next(vectors), **own["relate"]
            )
        losses.append(_loss({name: logits.float() for name, logits in outputs.items()}, wanted))
    return torch.stack(losses).sum()


def _describe(
    network: Network, examples: Sequence[Example], device: torch.device, cache: DescriptionCache | None
) -> Sequence[Tensor]:
    """Each example's knowledge vectors. A description that several have is encoded once."""
    if not examples:
        return []
    width = max(one.description_ids.shape[1] for one in examples)
    rows: dict[tuple[int, ...], int] = {}
    slots = []
    for one in examples:
        padding = (PADDING,) * (width - one.description_ids.shape[1])
        places = [rows.setdefault((*ids, *padding), len(rows)) for ids in one.description_ids.tolist()]
        slots.append(np.array(places)[one.knowledge_slots])
    ids, chosen = to_tensors({"ids": np.array(list(rows)), "slots": np.concatenate(slots)}, device).values()
    vectors = network.describe(ids, cache.token_vectors(ids, examples[0].seed) if cache else None)["vectors"]
    return vectors[chosen].split([len(own) for own in slots])  # type: ignore[no-any-return, no-untyped-call]


def _loss(logits: Tensors, targets: Tensors) -> Tensor:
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
