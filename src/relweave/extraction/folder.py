"""Loading a model folder, and running it with ONNX Runtime."""

import zlib
from os import PathLike
from pathlib import Path

import msgspec
import onnxruntime

from relweave.errors import ModelError
from relweave.extraction.manifest import FORMAT_VERSION, Manifest
from relweave.extraction.model import STAGES, AnyModel, Model
from relweave.features.tokens import Arrays, TextTokenizer
from relweave.knowledge import KnowledgeStore

BUILTIN_MODEL = Path(__file__).parent.parent / "builtin" / "model"
MANIFEST = "model.json"
TOKENIZER = "tokenizer.json"
INT8_WEIGHTS = "weights.int8.safetensors"
OWN_KNOWLEDGE = "knowledge.sqlite"
NETWORK_FILES = (TOKENIZER, INT8_WEIGHTS, *(f"{stage}.onnx" for stage in STAGES))
LINEAR_WEIGHTS, LINEAR_WORDS = LINEAR_FILES = ("weights.npz", "words.json")


class _Version(msgspec.Struct):
    format_version: int


def model_folder(folder: str | PathLike[str] | None) -> Path:
    return BUILTIN_MODEL if folder is None else Path(folder)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not folder.is_dir():
        raise ModelError(f"{folder}: no such model folder")
    if not path.is_file():
        raise ModelError(f"{folder}: not a model folder, or not a finished one: {MANIFEST} is missing")
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Version).format_version
        if version != FORMAT_VERSION:
            raise ModelError(
                f"{folder}: model format {version} needs a newer relweave; this one reads {FORMAT_VERSION}"
            )
        return msgspec.json.decode(content, type=Manifest)
    except (ValueError, msgspec.DecodeError) as error:
        raise ModelError(f"{path} is damaged: {error}") from None


def builtin_labels() -> dict[str, str]:
    """Names in words for Wikidata's properties, which DocRED and Wikidata's own files give by id alone."""
    return {relation.id: relation.label for relation in read_manifest(BUILTIN_MODEL).relations}


def checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def verify_files(folder: Path, manifest: Manifest) -> None:
    for name in sorted({*(NETWORK_FILES if manifest.kind == "network" else LINEAR_FILES), *manifest.checksums}):
        if not (folder / name).is_file():
            raise ModelError(f"{folder}: the model is damaged: {name} is missing")
        if checksum(folder / name) != manifest.checksums.get(name):
            raise ModelError(f"{folder}: the model is damaged: {name} is not the file that training wrote")


def load_model(folder: str | PathLike[str] | None = None, knowledge: str | PathLike[str] | None = None) -> AnyModel:
    path = model_folder(folder)
    manifest = read_manifest(path)
    verify_files(path, manifest)
    store = KnowledgeStore.load(knowledge, path / OWN_KNOWLEDGE if manifest.own_knowledge else None)
    if manifest.kind != "network":
        from relweave.linear.model import LinearModel  # slow to import

        return LinearModel.load(path, manifest, store)
    tokenizer = TextTokenizer((path / TOKENIZER).read_text(encoding="utf-8"))
    backend = OnnxBackend(path)
    for labels, listed, learned in (
        ("relations", len(manifest.relations), backend.width("relate", "relation_logits")),
        ("entity types", len(manifest.entity_types), backend.width("link", "type_logits") - 1),
    ):
        if listed != learned:
            raise ModelError(f"{path / MANIFEST} lists {listed} {labels}, but the network was trained on {learned}")
    return Model(manifest, backend, tokenizer, store)


class OnnxBackend:
    def __init__(self, folder: Path) -> None:
        self._sessions = {stage: _open_graph(folder / f"{stage}.onnx") for stage in STAGES}
        self._outputs = {
            stage: [out.name for out in session.get_outputs()] for stage, session in self._sessions.items()
        }

    def width(self, stage: str, output: str) -> int:
        return int(self._sessions[stage].get_outputs()[self._outputs[stage].index(output)].shape[-1])

    def __call__(self, stage: str, inputs: Arrays) -> Arrays:
        return dict(zip(self._outputs[stage], self._sessions[stage].run(self._outputs[stage], inputs), strict=True))


def _open_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # A core a document is quicker than sharing each document among the cores.
    options.intra_op_num_threads = 1
    # No two documents have one shape, so planning and pooling memory only hold on to it.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    # This fused operator takes several times as long as its parts.
    slow = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slow)
