import json
import shutil

import pytest

from helpers import GRIEG
from relweave import Extractor, ModelError
from relweave.extraction.folder import BUILTIN_MODEL, INT8_WEIGHTS, MANIFEST, NETWORK_FILES


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUILTIN_MODEL, tmp_path / "modèle 1")


def test_a_moved_folder_gives_the_same_result(folder, extractor):
    assert Extractor.load(folder)(GRIEG) == extractor(GRIEG)


def test_a_folder_of_links_works_as_a_download_cache_leaves_it(tmp_path, extractor):
    (tmp_path / "model").mkdir()
    for index, file in enumerate(BUILTIN_MODEL.iterdir()):
        (tmp_path / "model" / file.name).symlink_to(shutil.copy(file, tmp_path / f"blob{index}"))
    assert Extractor.load(tmp_path / "model")(GRIEG) == extractor(GRIEG)


@pytest.mark.parametrize("name", [MANIFEST, *NETWORK_FILES])
def test_a_cut_or_missing_file_is_named(folder, name):
    path = folder / name
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ModelError, match=f"{name} is (damaged|not the file)"):
        Extractor.load(folder)
    path.unlink()
    with pytest.raises(ModelError, match=f"{name} is missing"):
        Extractor.load(folder)


def test_one_changed_byte_of_the_weights_is_noticed(folder):
    content = bytearray((folder / INT8_WEIGHTS).read_bytes())
    content[len(content) // 2] ^= 1
    (folder / INT8_WEIGHTS).write_bytes(content)
    with pytest.raises(ModelError, match="damaged"):
        Extractor.load(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format_version=2), "format 2 needs a newer relweave"),
        (lambda manifest: manifest["relations"].pop(0), "lists 95 relations"),
        (lambda manifest: manifest["entity_types"].pop(0), "lists 5 entity types"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(folder, change, cause):
    manifest = json.loads((folder / MANIFEST).read_text())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=cause):
        Extractor.load(folder)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match="no such model folder"):
        Extractor.load(tmp_path / "gone")
