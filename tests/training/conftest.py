import pytest
import torch
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from relweave.extraction.folder import BUILTIN_MODEL, TOKENIZER


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    """An untrained BERT, small enough to learn templates in seconds."""
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    config = BertConfig(
        hidden_size=64, num_hidden_layers=2, num_attention_heads=4, intermediate_size=384, max_position_embeddings=128
    )
    BertModel(config).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_file=str(BUILTIN_MODEL / TOKENIZER)).save_pretrained(folder)
    return str(folder)
