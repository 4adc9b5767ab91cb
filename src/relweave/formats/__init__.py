"""Reading and writing documents, a format a file."""

from relweave.formats.inputs import Format, read_documents
from relweave.formats.jsonl import write_documents

__all__ = ["Format", "read_documents", "write_documents"]
