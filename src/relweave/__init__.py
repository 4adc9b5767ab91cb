"""Documents to a knowledge graph: facts between entities, each with its evidence and confidence."""

from relweave.document import Concept, Document, Entity, Fact, Mention, Subject
from relweave.errors import InputError, ModelError, RelweaveError, UsageError
from relweave.extraction.extractor import Extractor
from relweave.formats import read_documents, write_documents
from relweave.knowledge import KnowledgeStore

__all__ = [
    "Concept",
    "Document",
    "Entity",
    "Extractor",
    "Fact",
    "InputError",
    "KnowledgeStore",
    "Mention",
    "ModelError",
    "RelweaveError",
    "Subject",
    "UsageError",
    "read_documents",
    "write_documents",
]
