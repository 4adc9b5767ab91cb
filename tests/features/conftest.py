import pytest

from relweave import Document
from relweave.extraction.folder import BUILTIN_MODEL, TOKENIZER
from relweave.features.tokens import TextTokenizer
from relweave.text.segments import segment


@pytest.fixture(scope="module")
def tokenize():
    tokenizer = TextTokenizer((BUILTIN_MODEL / TOKENIZER).read_text(encoding="utf-8"))
    return lambda text: tokenizer(segment(Document(text=text)))
