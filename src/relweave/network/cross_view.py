"""MIUK's links between the mention, entity and concept views (equations 1, 2 and 4 to 6)."""

import torch
from torch import Tensor, nn

from relweave.network.dropout import Dropout

_NEVER = -1e4


class DescriptionPooler(nn.Module):
    """Projects a description's token vectors, and takes their maximum."""

    def __init__(self, token_width: int, width: int, *, normalised: bool) -> None:
        super().__init__()
        self.project = nn.Linear(token_width, width)
        self.norm = nn.LayerNorm(width) if normalised else nn.Identity()

    def forward(self, tokens: Tensor, description_ids: Tensor) -> Tensor:
        # A word is a token after the first marker that another token, at least the last marker, follows.
        not_words = description_ids[:, 2:, None] < 0
        vectors: Tensor = self.norm(self.project(tokens[:, 1:-1]).masked_fill(not_words, _NEVER).amax(dim=1).float())
        return vectors


class Query(nn.Module):
    """Fits a vector to the width of the keys, and scales it for attention. The paper needs neither."""

    def __init__(self, width: int, key_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, key_width)
        self._scale: float = key_width**-0.5

    def forward(self, vectors: Tensor) -> Tensor:
        queries: Tensor = self.project(vectors) * self._scale
        return queries


def mention_to_entity(mentions: Tensor, membership: Tensor, descriptions: Tensor) -> Tensor:
    """Equation 1: an entity is its mentions, weighted by how well each fits its description."""
    return (descriptions @ mentions.T).masked_fill(membership == 0, _NEVER).softmax(-1) @ mentions


def attend_to_concepts(entities: Tensor, vectors: Tensor, weights: Tensor) -> Tensor:
    """Equation 4: attention in place of the concepts' prior weights. Slot 0 stays, and padding gets none."""
    padding = weights[:, 1:] == 0
    fit = (vectors[:, 1:] * entities[:, None]).sum(-1).float().masked_fill(padding, _NEVER)
    return torch.cat([weights[:, :1], fit.softmax(-1).masked_fill(padding, 0)], dim=-1)


class EntityToConcept(nn.Module):
    """Equation 5: an entity's concept is its concepts under their prior weights. What is unknown is its type."""

    def __init__(self, types: int, width: int) -> None:
        super().__init__()
        self.type_descriptions = nn.Embedding(types, width)

    def forward(self, vectors: Tensor, weights: Tensor, types: Tensor) -> tuple[Tensor, Tensor]:
        """Each entity's description and concept. Slot 0 of the inputs is its own, and the rest are its concepts'."""
        fallback = self.type_descriptions(types)
        weighted = vectors * weights[..., None]
        description = weighted[:, 0] + (1 - weights[:, :1]) * fallback
        concept = weighted[:, 1:].sum(1) + (1 - weights[:, 1:].sum(1, keepdim=True)) * fallback
        return description, concept


class LocalInteraction(nn.Module):
    """Equation 2 in low rank. Each end also brings its mention nearest to the other, and the pair's context."""

    def __init__(self, width: int, pair_width: int, distances: int, dropout: float) -> None:
        super().__init__()
        self.entity = nn.Linear(width, 2 * width)
        self.mention = nn.Linear(width, 2 * width)
        self.context = nn.Linear(pair_width, 2 * width)
        self.distance = nn.Embedding(distances, width)
        nn.init.normal_(self.distance.weight, std=0.1)
        self.dropout = Dropout(dropout)
        self.product = nn.Linear(2 * width, pair_width)

    def forward(
        self, entities: Tensor, mentions: Tensor, nearest: Tensor, context: Tensor, distances: Tensor
    ) -> Tensor:
        heads, tails = self.entity(entities).chunk(2, dim=-1)
        head_mentions, tail_mentions = self.mention(self.dropout(mentions)).chunk(2, dim=-1)
        head_context, tail_context = self.context(context).chunk(2, dim=-1)
        head = (heads[:, None] + head_mentions[nearest] + head_context + self.distance(distances)).tanh()
        tail = (tails[None] + tail_mentions[nearest.T] + tail_context + self.distance(distances.T)).tanh()
        interaction: Tensor = self.product(torch.cat([head * tail, head + tail], dim=-1))
        return interaction


class ConceptToEntity(nn.Module):
    """Equation 6 in low rank: what is known of the head meets what is known of the tail."""

    def __init__(self, knowledge_width: int, pair_width: int) -> None:
        super().__init__()
        self.ends = nn.Linear(2 * knowledge_width, 2 * knowledge_width)
        self.product = nn.Linear(knowledge_width, pair_width)

    def forward(self, descriptions: Tensor, concepts: Tensor) -> Tensor:
        heads, tails = self.ends(torch.cat([descriptions, concepts], dim=-1)).chunk(2, dim=-1)
        interaction: Tensor = self.product(heads[:, None] * tails[None])
        return interaction
