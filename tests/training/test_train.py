import json
import re
import shutil
from random import Random

import pytest
import torch
from safetensors.torch import load_file

from helpers import BIOGRAPHY, COMPANIES, entity, invented_name, mentoring_documents, parse_jsonl, triples, write_jsonl
from relweave import Document, Extractor, InputError, ModelError, UsageError
from relweave.distant import FactTable, label_corpus
from relweave.evaluation import evaluate_model
from relweave.extraction.folder import BUILTIN_MODEL, load_model, read_manifest
from relweave.extraction.model import Model
from relweave.knowledge import KnowledgeStore
from relweave.knowledge.build import build_store
from relweave.running.progress import Silent
from relweave.training import Settings, resolve_settings, train
from relweave.training.backend import TorchBackend
from relweave.training.corpus import prepare_corpus
from relweave.training.examples import Examples
from relweave.training.fitting import fit
from relweave.training.starting import start_from_encoder, start_from_model


def documents(count, seed):
    return [Document.from_dict(record) for record in mentoring_documents(count, seed)]


class Stop(Exception):
    pass


class StopAt:
    def __init__(self, step):
        self.step, self.messages, self.steps = step, [], []

    def say(self, message):
        self.messages.append(message)

    def advance(self, done, total):
        self.steps.append(done)
        if done == self.step:
            raise Stop


def interrupted(folder, settings, step, data=None, **options):
    monitor = StopAt(step)
    with pytest.raises(Stop):
        train(data or documents(12, 0), folder, settings=settings, monitor=monitor, **options)
    return monitor


@pytest.fixture
def quick(small_encoder):
    return Settings(encoder=small_encoder, epochs=3, checkpoint_seconds=0)


@pytest.fixture(scope="module")
def trained(relweave, small_encoder, tmp_path_factory):
    """A model trained by the command, on data with one fault of each kind, and what the command said."""
    folder = tmp_path_factory.mktemp("training")
    far = "Bako mentors the young. " + "It rained all day. " * 30 + "So says Lumi."
    faults = [
        {"text": "No labels here."},
        {
            "text": far,
            "entities": [entity(far, "Bako"), entity(far, "Lumi")],
            "relations": [{"head": 0, "tail": 1, "relation": "MENTORS"}],
        },
        {
            "text": "house",
            "entities": [entity("house", "ous")],
            "relations": [{"head": 0, "tail": 0, "relation": "BEES"}],
        },
        {"text": 1},
    ]
    data = write_jsonl(folder / "data.jsonl", mentoring_documents(120, 0) + faults)
    dev = write_jsonl(folder / "dev.jsonl", mentoring_documents(20, 1))
    (folder / "own.csv").write_text("name,description\nBako,a keeper of bees\n")
    build_store([folder / "own.csv"], folder / "own.sqlite")
    options = ["--encoder", small_encoder, "--set", "epochs=10", "--set", "encoder_learning_rate=1e-3", "--seed", 3]
    options += ["--dev", dev, "--knowledge", folder / "own.sqlite"]
    done = relweave("train", data, "-o", folder / "written", *options, status=1)
    (folder / "own.sqlite").unlink()
    return shutil.move(folder / "written", folder / "moved"), done.stderr


def test_the_model_finds_its_own_relations_between_new_names(trained):
    scores = evaluate_model(documents(40, 2), Extractor.load(trained[0]).pipe).scores
    assert scores["entities_given"].total.facts.f1 > 0.9
    assert scores["entities_given"].total.evidence.f1 > 0.8
    assert scores["raw_text"].strict.f1 > 0.8


def test_the_commands_use_the_model_with_its_own_labels(trained, relweave):
    listed = json.loads(relweave("relations", "--model", trained[0], "--json").stdout)
    assert [(one["id"], one["label"]) for one in listed] == [("BEES", "keeps bees in"), ("MENTORS", "MENTORS")]
    text = " ".join(record["text"] for record in mentoring_documents(30, 5))
    [record] = parse_jsonl(relweave("extract", "-", "--model", trained[0], stdin=text.encode()).stdout)
    assert {one["type"] for one in record["entities"]} == {"PERSON", "TOWN"}


def test_the_folder_keeps_its_settings_card_and_knowledge(trained):
    folder, messages = trained
    manifest = json.loads((folder / "model.json").read_text())
    assert (manifest["format_version"], manifest["settings"]["seed"], manifest["settings"]["epochs"]) == (1, 3, 10)
    assert manifest["features"]["window_tokens"] == 126
    assert "Epoch 10 of 10" in messages
    assert "| raw text |" in (folder / "README.md").read_text()
    assert load_model(folder).store.lookup("Bako").description == "a keeper of bees"
    assert not (folder / "checkpoint.safetensors").exists()
    assert b"site-packages" not in b"".join(path.read_bytes() for path in folder.glob("*.onnx"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (121, "documents without `entities`"),
        (122, "facts whose ends never share a window"),
        (123, "facts from an entity to itself"),
        (123, "mention edges inside a token"),
    ],
)
def test_what_cannot_be_used_is_counted_and_listed(trained, line, cause):
    folder, messages = trained
    assert f"Not used: 1 {cause}" in messages
    assert any(
        f"data.jsonl:{line}:" in row and cause in row for row in (folder / "not-used.txt").read_text().splitlines()
    )
    assert "data.jsonl:124: document: Expected `str`" in messages


@pytest.mark.parametrize("built_in", [False, True])
def test_the_weights_to_train_on_from_agree_with_the_graphs(trained, built_in):
    folder, text = (BUILTIN_MODEL, BIOGRAPHY) if built_in else (trained[0], mentoring_documents(1, 9)[0]["text"])
    model = load_model(folder)
    network = start_from_model(folder, Settings()).build_network(model.manifest)
    floats = Model(model.manifest, TorchBackend(network), model.tokenizer, model.store)
    record = Extractor(model)(text).to_dict()
    expected, found = (
        {(f.head.id, f.relation, f.tail.id): f.confidence for f in Extractor(one, threshold=0)(record).relations}
        for one in (floats, model)
    )
    assert max(expected.values()) > 0.8
    assert max(abs(found.get(key, 0) - expected.get(key, 0)) for key in found | expected) < 0.1


def test_training_on_from_the_built_in_model_learns_from_few_documents(relweave, tmp_path):
    data = write_jsonl(tmp_path / "data.jsonl", mentoring_documents(40, 0))
    done = relweave("train", data, "-o", tmp_path / "model", "--set", "epochs=4")
    assert "Starting from the built-in model" in done.stderr
    assert "Expected time: about" in done.stderr
    assert "on 4 dev documents" in done.stderr
    scores = evaluate_model(documents(30, 2), Extractor.load(tmp_path / "model").pipe).scores
    assert scores["raw_text"].total.facts.f1 > 0.8


def test_relations_are_added_to_the_built_in_model_without_forgetting(extractor, relweave, tmp_path):
    data = write_jsonl(tmp_path / "data.jsonl", mentoring_documents(60, 0))
    done = relweave("train", data, "-o", tmp_path / "model", "--add", "--set", "epochs=7")
    assert "Keeping 96 other relations" in done.stderr
    manifest = read_manifest(tmp_path / "model")
    assert manifest.relations[:96] == extractor.relations
    assert manifest.entity_types == ["LOC", "MISC", "NUM", "ORG", "PER", "TIME", "TOWN"]
    added = Extractor.load(tmp_path / "model")
    new = evaluate_model(documents(30, 2), added.using(relations="BEES,MENTORS").pipe).scores
    assert new["raw_text"].total.facts.f1 > 0.8
    assert triples(extractor.using(threshold=0.6)(BIOGRAPHY)) <= triples(added(BIOGRAPHY))


def test_adding_needs_a_model_to_start_from(quick, tmp_path):
    with pytest.raises(UsageError, match="needs a model to start from"):
        train(documents(12, 0), tmp_path, settings=quick, add=True)


def test_nested_mentions_survive_training(small_encoder, tmp_path):
    def record(name):
        text = f"We toured the {name} bee school today."
        entities = [entity(text, f"{name} bee school", type="SCHOOL"), entity(text, name, type="TOWN")]
        return {"text": text, "entities": entities, "relations": [{"head": 0, "tail": 1, "relation": "IN"}]}

    random = Random(0)
    data = [Document.from_dict(record(invented_name(random))) for _ in range(60)]
    settings = Settings(encoder=small_encoder, epochs=6, encoder_learning_rate=1e-3)
    model = fit(data, tmp_path, dev=None, settings=settings, knowledge=None, customise=None, monitor=Silent()).model
    assert triples(Extractor(model)(record("Kelomi")["text"])) == {("Kelomi bee school", "IN", "Kelomi")}


def test_a_confidence_is_a_target_only_when_labels_are_soft(small_encoder):
    data = documents(9, 0)
    for fact in (fact for document in data for fact in document.relations):
        fact.confidence = 0.75
    for soft, target in ((False, 1), (True, 0.75)):
        start = start_from_encoder(Settings(encoder=small_encoder, soft_labels=soft, excerpts=0))
        corpus = prepare_corpus(data, None, start.tokenizer, start.settings, {})
        examples = Examples(corpus, start.tokenizer, KnowledgeStore.load(), start.settings)
        assert {examples.build(draw).targets["facts"].max() for draw in examples.batches(0)[0]} == {target}


def test_labels_keep_their_weights_by_name():
    manifest = read_manifest(BUILTIN_MODEL)
    start = start_from_model(BUILTIN_MODEL, Settings())
    before = start.build_network(manifest).relation_classifier.weight
    manifest.relations[:] = manifest.relations[5:2:-1]
    assert torch.equal(start.build_network(manifest).relation_classifier.weight, before[[5, 4, 3]])


def test_a_resumed_run_equals_an_unbroken_one_and_a_seed_decides_it(quick, tmp_path):
    interrupted(tmp_path / "whole", quick, 10)
    interrupted(tmp_path / "broken", quick, 3)
    assert interrupted(tmp_path / "broken", quick, 6, resume=True).steps == [4, 5, 6]
    interrupted(tmp_path / "broken", quick, 10, resume=True)
    interrupted(
        tmp_path / "other",
        resolve_settings(overrides={"encoder": quick.encoder, "seed": 1, "checkpoint_seconds": 0}),
        1,
    )
    whole, broken, other = (
        load_file(tmp_path / name / "checkpoint.safetensors") for name in ("whole", "broken", "other")
    )
    assert whole.keys() == broken.keys()
    assert all(torch.equal(whole[name], broken[name]) for name in whole)
    assert (whole["network/type_vectors.weight"] - other["network/type_vectors.weight"]).abs().max() > 0.1


def test_a_run_resumes_only_as_it_began(quick, tmp_path):
    interrupted(tmp_path, quick, 1)
    with pytest.raises(UsageError, match="holds an unfinished run"):
        train(documents(12, 0), tmp_path, settings=quick)
    with pytest.raises(UsageError, match="epochs was 3"):
        train(documents(12, 0), tmp_path, settings=Settings(encoder=quick.encoder), resume=True)
    with pytest.raises(UsageError, match="is not what the run began with"):
        train(documents(12, 1), tmp_path, settings=quick, resume=True)
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="is damaged"):
        train(documents(12, 0), tmp_path, settings=quick, resume=True)


def test_a_model_or_a_folder_in_use_is_never_overwritten(trained, quick, tmp_path):
    with pytest.raises(UsageError, match="already holds a model"):
        train(documents(12, 0), trained[0], settings=quick)
    assert train([], trained[0], settings=quick, resume=True) == read_manifest(trained[0])
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(UsageError, match="is not empty"):
        train(documents(12, 0), tmp_path, settings=quick)


def test_dev_documents_are_kept_out_of_training(quick, tmp_path):
    messages = interrupted(tmp_path, quick, 1, dev=documents(2, 0)).messages
    assert messages[1].startswith("Training on 10 documents")
    assert any(re.fullmatch(r"Overlap: 0 of [2-4] dev facts are training facts too.", one) for one in messages)
    assert "Not used: 2 training documents that are also in the dev data." in messages


def test_data_without_facts_is_refused(quick, tmp_path):
    with pytest.raises(InputError, match="at least two documents with `entities` and `relations`"):
        train([Document(text="a"), Document(text="b")], tmp_path, settings=quick)


@pytest.mark.parametrize(
    ("preset", "overrides", "cause"),
    [
        ("huge", {}, "The presets are: default"),
        ("default", {"epoch": "3"}, "Try: epochs"),
        ("default", {"dropout": "0"}, "Try: network.dropout"),
        ("default", {"epochs": "0"}, ">= 1 - at `epochs`"),
        ("default", {"network.dropout": "some"}, "at `network.dropout`"),
    ],
)
def test_a_wrong_setting_is_refused(preset, overrides, cause):
    with pytest.raises(UsageError, match=cause):
        resolve_settings(preset, overrides)


def test_a_network_learns_from_distant_labels_about_names_that_they_lack(small_encoder, tmp_path):
    labelled = list(label_corpus([COMPANIES / "corpus.jsonl"], FactTable.read(COMPANIES / "facts.csv")))
    changes = {"encoder": small_encoder, "epochs": 10, "batch_size": 2, "encoder_learning_rate": 1e-3}
    train(labelled, tmp_path, settings=resolve_settings("default", changes))
    assert "confidence rest on distant" in (tmp_path / "README.md").read_text()
    unknown = [one.text for one in labelled if not one.relations]
    found = [[f for f in one.relations if f.relation == "founder"] for one in Extractor.load(tmp_path).pipe(unknown)]
    assert sum(map(bool, found)) > len(unknown) / 2


def test_an_epoch_can_repeat_short_texts_and_sample_long_ones(small_encoder):
    data = documents(20, 0)
    for document in data[:10]:
        document.text += " " * 400
    start = start_from_encoder(Settings(encoder=small_encoder, short_repeats=3, long_share=0.2, excerpts=0))
    corpus = prepare_corpus(data, documents(1, 1), start.tokenizer, start.settings, {})
    batches = Examples(corpus, start.tokenizer, KnowledgeStore.load(), start.settings).batches(0)
    drawn = [draw.document for batch in batches for draw in batch]
    assert (sum(index < 10 for index in drawn), sum(index >= 10 for index in drawn)) == (2, 30)


def test_the_default_threshold_is_not_below_the_lowest_asked_for(small_encoder, tmp_path):
    settings = Settings(encoder=small_encoder, epochs=1, lowest_threshold=0.97)
    manifest = train(documents(12, 0), tmp_path, settings=settings)
    assert manifest.entities_given.threshold == manifest.raw_text.threshold == 0.97
