"""The whole network, as the four stages that extraction runs with decoding between them."""

from typing import Any

from torch import Tensor, nn

from relweave.network.aggregation import Gate, mixed_attention, shared_attention
from relweave.network.coreference import Coreference
from relweave.network.cross_view import (
    ConceptToEntity,
    DescriptionEncoder,
    EntityToConcept,
    LocalInteraction,
    MentionToEntity,
)
from relweave.network.dropout import Dropout
from relweave.network.encoder import TextEncoder
from relweave.network.evidence import EvidenceScorer
from relweave.network.mentions import MentionFinder, MentionPooler, span_averages
from relweave.network.reasoning import ReasoningLayer
from relweave.network.settings import NetworkSettings, Sizes


class Network(nn.Module):
    def __init__(self, transformer: Any, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        width, pair_width, knowledge_width = settings.entity_width, settings.pair_width, settings.knowledge_width
        self.encoder = TextEncoder(transformer, sizes.shapes, settings.dropout)
        self.dropout = Dropout(settings.dropout)
        self.mention_finder = MentionFinder(self.encoder.width, sizes.mention_tokens)
        self.description_encoder = DescriptionEncoder(self.encoder.word_width, knowledge_width)

        self.link_pooler = MentionPooler(self.encoder.width, width)
        self.type_classifier = nn.Linear(width, sizes.types)
        self.coreference = Coreference(width, sizes.likenesses, sizes.distances)

        self.mention_pooler = MentionPooler(self.encoder.width, width)
        self.type_vectors = nn.Embedding(sizes.types, width)
        self.mention_count = nn.Linear(1, width)
        self.entity_to_concept = EntityToConcept(sizes.types, knowledge_width)
        self.mention_to_entity = MentionToEntity(knowledge_width, width)
        self.token_values = nn.Linear(self.encoder.width, 2 * pair_width)
        self.local_interaction = LocalInteraction(width, pair_width, sizes.distances, settings.dropout)
        self.concept_to_entity = ConceptToEntity(knowledge_width, pair_width)
        self.gate = Gate(pair_width)
        self.document_view = nn.Linear(pair_width, pair_width)
        self.likeness = nn.Embedding(sizes.likenesses, pair_width)
        self.reasoning = nn.Sequential(*(ReasoningLayer(pair_width) for _ in range(settings.reasoning_layers)))
        self.pair_norm = nn.LayerNorm(pair_width)
        self.relation_classifier = nn.Linear(pair_width, sizes.relations)
        self.propensity = nn.Linear(pair_width, sizes.relations)
        self.evidence = EvidenceScorer(pair_width)

        for small in (self.type_vectors, self.mention_count, self.likeness):
            nn.init.normal_(small.weight, std=0.1)
        nn.init.zeros_(self.mention_count.bias)
        nn.init.normal_(self.document_view.weight, std=0.01)
        nn.init.constant_(self.relation_classifier.bias, -6.0)
        nn.init.zeros_(self.propensity.weight)

    def encode(self, token_ids: Tensor, shapes: Tensor) -> dict[str, Tensor]:
        tokens, attention = self.encoder(token_ids, shapes)
        return {"tokens": tokens, "attention": attention, "span_logits": self.mention_finder(tokens)[1:-1]}

    def describe(self, description_ids: Tensor) -> dict[str, Tensor]:
        return {"vectors": self.description_encoder(self.encoder.word_vectors(description_ids))}

    def link(self, tokens: Tensor, spans: Tensor, likeness: Tensor, distances: Tensor) -> dict[str, Tensor]:
        mentions = self.dropout(self.link_pooler(tokens, spans))
        return {
            "type_logits": self.type_classifier(mentions),
            "link_logits": self.coreference(mentions, likeness, distances),
        }

    def relate(
        self,
        tokens: Tensor,
        attention: Tensor,
        spans: Tensor,
        membership: Tensor,
        types: Tensor,
        knowledge_vectors: Tensor,
        knowledge_weights: Tensor,
        nearest: Tensor,
        distances: Tensor,
        likeness: Tensor,
        sentence_tokens: Tensor,
        token_sentences: Tensor,
        presence: Tensor,
    ) -> dict[str, Tensor]:
        descriptions, concepts = self.entity_to_concept(knowledge_vectors, knowledge_weights, types)
        mentions = self.mention_pooler(tokens, spans)
        counts = membership.sum(-1, keepdim=True)
        entities = self.mention_to_entity(mentions, membership, descriptions)
        entities = self.dropout(entities + self.type_vectors(types) + self.mention_count(counts.log()))

        for_context, for_sentences = self.token_values(self.dropout(tokens)).chunk(2, dim=-1)
        attended = shared_attention(attention, membership / counts @ span_averages(spans, tokens))
        sentences = for_sentences[sentence_tokens].amax(dim=1)

        local = self.local_interaction(entities, mentions, nearest, attended @ for_context, distances)
        known = self.concept_to_entity(descriptions, concepts)
        document = self.document_view(mixed_attention(local, known, sentences, presence))
        pairs = self.pair_norm(self.reasoning(self.gate(local, known) + document + self.likeness(likeness)))
        outputs = {
            "relation_logits": self.relation_classifier(pairs),
            "evidence_logits": self.evidence(pairs, sentences, presence, attended @ token_sentences),
        }
        if self.training:
            outputs["propensity_logits"] = self.propensity(pairs)
        return outputs
