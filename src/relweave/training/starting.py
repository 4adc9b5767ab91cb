"""Where training starts: a pretrained encoder, or a model folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import transformers
from msgspec.structs import replace
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from relweave.errors import ModelError, UsageError
from relweave.extraction.folder import INT8_WEIGHTS, TOKENIZER, read_manifest, verify_files
from relweave.extraction.manifest import Manifest
from relweave.features.pairs import DISTANCE_COUNT
from relweave.features.tokens import SHAPE_COUNT, TextTokenizer
from relweave.network.network import Network
from relweave.network.quantised import dequantise
from relweave.network.settings import NetworkSettings, Sizes
from relweave.text.names import Likeness
from relweave.training.settings import Customiser, Settings

ENCODER_CONFIG = "encoder.json"
FLOAT_WEIGHTS = "weights.safetensors"

# Only eager attention returns its weights.
_LOADING: dict[str, Any] = {"attn_implementation": "eager", "trust_remote_code": False, "dtype": "float32"}
_SHORTEST_WINDOW = 16
_BY_RELATION = ("relation_classifier.", "propensity.")
_BY_TYPE = ("type_classifier.", "type_vectors.", "entity_to_concept.type_descriptions.")


@dataclass
class Start:
    settings: Settings
    """With what the starting point fixes."""
    tokenizer: TextTokenizer
    transformer: Any
    earlier: tuple[Manifest, dict[str, Tensor]] | None = None

    def build_network(
        self, manifest: Manifest, customise: Customiser | None = None, twins: Mapping[str, str] | None = None
    ) -> Network:
        """`twins` gives new entity types the weights of known ones to start from."""
        sizes = Sizes(
            relations=len(manifest.relations),
            types=len(manifest.entity_types) + 1,
            shapes=SHAPE_COUNT,
            anchors=manifest.features.anchors,
            distances=DISTANCE_COUNT,
            likenesses=len(Likeness),
            mention_tokens=manifest.features.mention_tokens,
        )
        network = Network(self.transformer, self.settings.network, sizes)
        if (
            not self.settings.network.extensions
            and network.description_pooler.project.in_features != network.encoder.width
        ):
            raise UsageError(
                "this encoder's word vectors are narrower than its layers: set network.encode_descriptions"
            )
        if customise:
            customise(network)
        if self.earlier:
            types = [(twins or {}).get(one, one) for one in manifest.entity_types]
            _inherit(network, replace(manifest, entity_types=types), *self.earlier)
        return network


def start_from_encoder(settings: Settings) -> Start:
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        transformer = transformers.AutoModel.from_pretrained(settings.encoder, use_safetensors=True, **_LOADING)
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(settings.encoder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the encoder {settings.encoder!r}: {error}") from None
    longest = min(transformer.config.max_position_embeddings, tokenizer.model_max_length) - 2
    longest -= settings.features.anchor_tokens
    if longest < _SHORTEST_WINDOW:
        raise UsageError("the encoder has too few positions for a window and `features.anchor_tokens`")
    features = replace(settings.features, window_tokens=min(settings.features.window_tokens, longest))
    return Start(replace(settings, features=features), TextTokenizer(tokenizer.backend_tokenizer.to_str()), transformer)


def start_from_model(folder: Path, settings: Settings) -> Start:
    """A folder without float weights, like the built-in model's, starts from its int8 ones."""
    manifest = read_manifest(folder)
    if manifest.kind != "network":
        raise UsageError(f"{folder} holds a `{manifest.kind}` model, and only a network can be trained on from")
    verify_files(folder, manifest)
    network = msgspec.convert(manifest.settings["network"], NetworkSettings)
    fixed = {
        "encoder": manifest.settings["encoder"],
        "features": manifest.features,
        "network": replace(network, dropout=settings.network.dropout),
    }
    defaults = Settings(network=NetworkSettings(dropout=settings.network.dropout))
    for name, value in fixed.items():
        if getattr(settings, name) not in (value, getattr(defaults, name)):
            raise UsageError(f"the starting model fixes the `{name}` settings, so they cannot be changed")
    # Private keys can name attention kernels for Transformers to download and run.
    shape = msgspec.json.decode((folder / ENCODER_CONFIG).read_bytes())
    config = transformers.AutoConfig.for_model(**{key: value for key, value in shape.items() if key[0] != "_"})
    transformer = transformers.AutoModel.from_config(config, **_LOADING)  # type: ignore[no-untyped-call]
    try:
        has_floats = (folder / FLOAT_WEIGHTS).exists()
        weights = load_file(folder / FLOAT_WEIGHTS) if has_floats else dequantise(load_file(folder / INT8_WEIGHTS))
    except SafetensorError as error:
        raise ModelError(
            f"{folder / FLOAT_WEIGHTS} is damaged ({error}): delete it to start from the int8 weights"
        ) from None
    tokenizer = TextTokenizer((folder / TOKENIZER).read_text(encoding="utf-8"))
    return Start(replace(settings, **fixed), tokenizer, transformer, (manifest, weights))


def _inherit(network: Network, manifest: Manifest, earlier: Manifest, weights: dict[str, Tensor]) -> None:
    """Copy the weights. A label keeps its row by name, and a new label starts afresh."""
    relations = [[relation.id for relation in one.relations] for one in (manifest, earlier)]
    types = [[None, *one.entity_types] for one in (manifest, earlier)]
    for name, target in network.state_dict().items():
        if name not in weights:
            raise ModelError(f"the starting model has no weights for {name}: give the `customise` it was trained with")
        if name.startswith(_BY_RELATION + _BY_TYPE):
            now, before = relations if name.startswith(_BY_RELATION) else types
            rows = {label: row for row, label in enumerate(before)}
            for row, label in enumerate(now):
                if label in rows:
                    target[row] = weights[name][rows[label]]
        else:
            target.copy_(weights[name])
