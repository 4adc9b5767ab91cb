"""The whole network, as the four stages that extraction runs with decoding between them."""

from typing import Any

import torch
from torch import Tensor, nn

from relweave.network.aggregation import Gate, mixed_attention, shared_attention
from relweave.network.bilinear import Concatenation, GlobalBilinear, LocalBilinear
from relweave.network.coreference import Coreference
from relweave.network.cross_view import (
    ConceptToEntity,
    DescriptionPooler,
    EntityToConcept,
    LocalInteraction,
    Query,
    attend_to_concepts,
    mention_to_entity,
)
from relweave.network.dropout import Dropout
from relweave.network.encoder import TextEncoder
from relweave.network.evidence import EvidenceScorer
from relweave.network.exclusive import compete, keep_winners
from relweave.network.mentions import MentionFinder, MentionPooler, span_averages
from relweave.network.reasoning import ReasoningLayer
from relweave.network.settings import NetworkSettings, Sizes


class Network(nn.Module):
    """MIUK, with relweave's extensions or as its paper has it. docs/method.md maps the equations to the parts."""

    def __init__(self, transformer: Any, settings: NetworkSettings, sizes: Sizes) -> None:
        super().__init__()
        self.settings = settings
        extended = settings.extensions
        width, pair_width, knowledge_width = settings.entity_width, settings.pair_width, settings.knowledge_width
        self.encoder = TextEncoder(transformer, settings, sizes)
        self.dropout = Dropout(settings.dropout)
        self.mention_finder = MentionFinder(self.encoder.width, sizes.mention_tokens)
        described_from = self.encoder.width if settings.encode_descriptions else self.encoder.word_width
        self.description_pooler = DescriptionPooler(described_from, knowledge_width, normalised=extended)

        self.link_pooler = MentionPooler(self.encoder.width, width)
        self.type_classifier = nn.Linear(width, sizes.types)
        self.coreference = Coreference(width, sizes.likenesses, sizes.distances)

        if extended:
            self.mention_pooler = MentionPooler(self.encoder.width, width)
            self.type_vectors = nn.Embedding(sizes.types, width)
            self.mention_count = nn.Linear(1, width)
        self.entity_to_concept = EntityToConcept(sizes.types, knowledge_width)
        self.mention_query = Query(knowledge_width, width) if extended else nn.Identity()
        self.concept_query = Query(width, knowledge_width) if extended and settings.concept_attention else nn.Identity()
        if extended:
            self.token_values = nn.Linear(self.encoder.width, 2 * pair_width)
        self._add_interactions(sizes)
        if extended:
            self.document_view = nn.Linear(pair_width, pair_width)
            self.likeness = nn.Embedding(sizes.likenesses, pair_width)

        final_width = pair_width if extended else 2 * pair_width
        self.reasoning = nn.Sequential(*(ReasoningLayer(final_width) for _ in range(settings.reasoning_layers)))
        self.pair_norm = nn.LayerNorm(final_width) if extended else nn.Identity()
        self.relation_classifier = nn.Linear(final_width, sizes.relations)
        self.propensity = nn.Linear(final_width, sizes.relations)
        self.evidence = EvidenceScorer(final_width, pair_width)

        if extended:
            for small in (self.type_vectors, self.mention_count, self.likeness):
                nn.init.normal_(small.weight, std=0.1)
            nn.init.zeros_(self.mention_count.bias)
            nn.init.normal_(self.document_view.weight, std=0.01)
        else:  # the scale of a pooled description, which a full-rank bilinear layer squares
            nn.init.normal_(self.entity_to_concept.type_descriptions.weight, std=0.2)
        nn.init.constant_(self.relation_classifier.bias, -2.0 if settings.one_fact_per_pair else -6.0)
        nn.init.zeros_(self.propensity.weight)

    def _add_interactions(self, sizes: Sizes) -> None:
        settings = self.settings
        width, pair_width, knowledge_width = settings.entity_width, settings.pair_width, settings.knowledge_width
        self.local_interaction: nn.Module
        self.concept_to_entity: nn.Module
        if not settings.cross_view:
            self.local_interaction = Concatenation(width, pair_width, sizes.distances)
            self.concept_to_entity = Concatenation(2 * knowledge_width, pair_width, sizes.distances)
            return
        if settings.extensions:
            self.local_interaction = LocalInteraction(width, pair_width, sizes.distances, settings.dropout)
            self.concept_to_entity = ConceptToEntity(knowledge_width, pair_width)
        else:
            self.local_interaction = LocalBilinear(width, sizes.distances)
            self.concept_to_entity = GlobalBilinear(width)
        self.gate: nn.Module = Gate(pair_width)

    def encode(self, token_ids: Tensor, shapes: Tensor) -> dict[str, Tensor]:
        tokens, attention = self.encoder(token_ids, shapes)
        return {"tokens": tokens, "attention": attention, "span_logits": self.find_mentions(tokens)}

    def find_mentions(self, tokens: Tensor) -> Tensor:
        logits: Tensor = self.mention_finder(tokens)[1:-1]
        return logits

    def describe(self, description_ids: Tensor, tokens: Tensor | None = None) -> dict[str, Tensor]:
        """`tokens` are the descriptions' token vectors, where training has them cached."""
        if tokens is None and self.settings.encode_descriptions:
            tokens = self.encoder.encode_padded(description_ids)
        elif tokens is None:
            tokens = self.encoder.word_vectors(description_ids.clamp(min=0))
        return {"vectors": self.description_pooler(tokens, description_ids)}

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
        settings = self.settings
        averages, counts = span_averages(spans, tokens), membership.sum(-1, keepdim=True)
        if settings.extensions:
            mentions = self.mention_pooler(tokens, spans)
        else:
            words = self.dropout(self.description_pooler.project(tokens))
            mentions = averages @ words

        descriptions, concepts = self.entity_to_concept(knowledge_vectors, knowledge_weights, types)
        if settings.mention_view and settings.cross_view:
            entities = mention_to_entity(mentions, membership, self.mention_query(descriptions))
        else:
            entities = membership / counts @ mentions
        if settings.concept_attention:
            weights = attend_to_concepts(self.concept_query(entities), knowledge_vectors, knowledge_weights)
            _, concepts = self.entity_to_concept(knowledge_vectors, weights, types)

        more = {}
        if settings.extensions:
            entities = self.dropout(entities + self.type_vectors(types) + self.mention_count(counts.log()))
            for_context, words = self.token_values(self.dropout(tokens)).chunk(2, dim=-1)
            attended = shared_attention(attention, membership / counts @ averages)
            more = {"mentions": mentions, "nearest": nearest, "context": attended @ for_context}
        if settings.cross_view:
            local = self.local_interaction(entities, distances=distances, **more)
            known = self.concept_to_entity(descriptions, concepts)
            interaction = self.gate(local, known)
        else:
            local = self.local_interaction(entities, distances)
            known = self.concept_to_entity(torch.cat([descriptions, concepts], dim=-1), distances)
            interaction = local + known

        sentences = words[sentence_tokens].amax(dim=1)
        keys = sentences / settings.pair_width**0.5 if settings.extensions else sentences
        if settings.mixed_attention:
            weights = mixed_attention(local, known, keys, presence)
        else:
            weights = (interaction @ keys.T).softmax(-1)

        if settings.extensions:
            pairs = self.reasoning(interaction + self.document_view(weights @ sentences) + self.likeness(likeness))
            pairs = self.pair_norm(pairs)
            evidence = self.evidence(pairs, sentences, presence, attended @ token_sentences)
        else:
            pairs = self.reasoning(self.dropout(torch.cat([interaction, weights @ sentences], dim=-1)))
            # The paper has no evidence, so learning it must not change the rest.
            evidence = self.evidence(pairs.detach(), sentences.detach(), presence, weights.detach())
        return self._classify(pairs) | {"evidence_logits": evidence}

    def _classify(self, pairs: Tensor) -> dict[str, Tensor]:
        """Equation 11, before its sigmoid."""
        logits = self.relation_classifier(pairs)
        if self.settings.one_fact_per_pair:
            logits = compete(logits) if self.training else keep_winners(compete(logits))
        return {"relation_logits": logits} | ({"propensity_logits": self.propensity(pairs)} if self.training else {})
