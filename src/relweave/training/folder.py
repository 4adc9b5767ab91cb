"""Writing the folder of a network."""

import shutil
from pathlib import Path

from msgspec.structs import replace
from safetensors.torch import save_file

from relweave.extraction.folder import NETWORK_FILES, OWN_KNOWLEDGE, TOKENIZER, OnnxBackend
from relweave.extraction.manifest import Manifest
from relweave.extraction.model import Model
from relweave.features.tokens import TextTokenizer
from relweave.network.network import Network
from relweave.training.export import export_network
from relweave.training.finishing import finish_model
from relweave.training.fitting import Fitted
from relweave.training.starting import ENCODER_CONFIG, FLOAT_WEIGHTS


def write_network(folder: Path, network: Network, manifest: Manifest, tokenizer: TextTokenizer) -> None:
    (folder / TOKENIZER).write_text(tokenizer.definition, encoding="utf-8")
    (folder / ENCODER_CONFIG).write_text(network.encoder.transformer.config.to_json_string(), encoding="utf-8")
    save_file({name: value.contiguous() for name, value in network.state_dict().items()}, folder / FLOAT_WEIGHTS)
    export_network(network, manifest, tokenizer, folder)
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / TOKENIZER, weights)  # the library writes them for their owner alone


def write_model(folder: Path, fitted: Fitted) -> Manifest:
    """Calibration and dev scores are those of the int8 graphs, which are what extraction runs."""
    network, model, corpus, state, knowledge = fitted
    write_network(folder, network, corpus.manifest, model.tokenizer)
    if knowledge is not None:
        shutil.copyfile(knowledge, folder / OWN_KNOWLEDGE)

    manifest = replace(corpus.manifest, own_knowledge=knowledge is not None)
    description = (
        f"It is a network on the encoder `{manifest.settings['encoder']}`, in int8, at epoch "
        f"{state.best_epoch.number} of {len(state.epochs)}. Its entity types are: "
        f"{', '.join(manifest.entity_types) or 'none'}."
    )
    exported = Model(manifest, OnnxBackend(folder), model.tokenizer, model.store)
    return finish_model(folder, exported, corpus, (*NETWORK_FILES, ENCODER_CONFIG), description)
