"""Uncertain knowledge: what a name may be, with weights and descriptions."""

from relweave.knowledge.store import Entry, KnowledgeStore, Profile, write_store

__all__ = ["Entry", "KnowledgeStore", "Profile", "write_store"]
