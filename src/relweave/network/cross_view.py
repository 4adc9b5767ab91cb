"""MIUK's links between the mention, entity and concept views (equations 1, 2, 5 and 6)."""

import torch
from torch import Tensor, nn

from relweave.network.dropout import Dropout


class DescriptionEncoder(nn.Module):
    """Max-pools a description from static word vectors. The full encoder would cost ten times the document."""

    def __init__(self, word_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(word_width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor) -> Tensor:
        vectors: Tensor = self.norm(self.project(words).amax(dim=1).float())
        return vectors


class MentionToEntity(nn.Module):
    """Equation 1: an entity is its mentions, weighted by how well each fits its description."""

    def __init__(self, knowledge_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(knowledge_width, width)

    def forward(self, mentions: Tensor, membership: Tensor, descriptions: Tensor) -> Tensor:
        fit: Tensor = self.query(descriptions) @ mentions.T / mentions.shape[-1] ** 0.5
        return fit.masked_fill(membership == 0, -1e4).softmax(-1) @ mentions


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
