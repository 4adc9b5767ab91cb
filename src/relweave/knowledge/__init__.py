"""Uncertain knowledge: what a name may be, with weights and descriptions."""

from relweave.knowledge.store import KnowledgeStore, Profile

__all__ = ["KnowledgeStore", "Profile"]
