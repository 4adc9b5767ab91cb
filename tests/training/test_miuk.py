import json
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from helpers import ROOT, mentoring_documents, write_jsonl
from relweave import Document, Extractor, InputError, KnowledgeStore, UsageError
from relweave.evaluation import evaluate_model
from relweave.extraction.model import Model
from relweave.knowledge.build import build_store
from relweave.training import resolve_settings, run_experiment, train
from relweave.training.backend import TorchBackend
from relweave.training.corpus import prepare_corpus
from relweave.training.examples import Examples
from relweave.training.experiment import split_by_document
from relweave.training.losses import summed_loss
from relweave.training.plan import read_plan
from relweave.training.settings import flatten
from relweave.training.starting import start_from_encoder

PLANS = ROOT / "benchmarks" / "miuk"
SMALL = {"batch_size": 4, "learning_rate": 2e-3, "encoder_learning_rate": 1e-3, "network.tune_words": False}
SMALL |= {f"network.{part}_width": 24 for part in ("entity", "pair", "knowledge")}
PLAN = """
preset = "miuk-sentence"
train = ["data.jsonl"]
folds = 2
scores = ["f1", "macro_f1"]
settings = { epochs = 2, finding = 0, cache_descriptions = true }

[[variants]]
name = "whole"
published = { f1 = 12.3 }

[[variants]]
name = "no gate"
settings = { network.cross_view = false }
seeds = [1, 2]
"""


def documents(count, seed):
    return [Document.from_dict(record) for record in mentoring_documents(count, seed)]


def test_the_preset_has_the_papers_table_1():
    settings = resolve_settings("miuk")
    assert (settings.encoder_learning_rate, settings.learning_rate, settings.batch_size) == (1e-5, 1e-5, 16)
    assert (settings.network.pair_width, settings.network.dropout, settings.features.top_concepts) == (100, 0.2, 3)


def test_the_example_trains_miuk_with_its_own_gate_and_the_model_reads_raw_text(small_encoder, tmp_path):
    data = write_jsonl(tmp_path / "data.jsonl", mentoring_documents(150, 0))
    changes = [
        f"{key}={value}" for key, value in (SMALL | {"encoder": small_encoder, "epochs": 8, "finding": 1}).items()
    ]
    subprocess.run([sys.executable, ROOT / "examples" / "own_gate.py", data, tmp_path / "model", *changes], check=True)
    assert load_file(tmp_path / "model" / "weights.safetensors")["gate.share"].abs().max() > 0
    extractor = Extractor.load(tmp_path / "model")
    scores = evaluate_model(documents(40, 2), extractor.pipe).scores
    assert scores["entities_given"].total.facts.f1 > 0.8
    assert scores["raw_text"].total.facts.f1 > 0.7
    assert len(extractor(" ".join(one.text for one in documents(40, 3))).entities) > 48


def test_the_sentence_model_exports_without_types_and_gives_one_fact_a_pair(small_encoder, tmp_path):
    data = documents(150, 0)
    for entity in (entity for document in data for entity in document.entities):
        entity.type = None
    changes = SMALL | {"encoder": small_encoder, "epochs": 6, "finding": 0, "cache_descriptions": True}
    train(data[:110], tmp_path, settings=resolve_settings("miuk-sentence", changes))
    extractor = Extractor.load(tmp_path, threshold=0.001)
    for document in extractor.pipe(data[110:]):
        assert len({frozenset((fact.head.id, fact.tail.id)) for fact in document.relations}) == len(document.relations)
    assert (
        evaluate_model(data[110:], Extractor.load(tmp_path).pipe, raw_text=False).scores["entities_given"].macro_f1
        > 0.8
    )
    with pytest.raises(InputError, match="not trained to find entities"):
        extractor("Raw text.")


@pytest.mark.parametrize("preset", ["miuk", "default"])
def test_every_variant_of_tables_4_and_5_changes_what_the_network_computes(small_encoder, tmp_path, preset):
    records = documents(4, 0)
    [name] = {records[0].text[m.start : m.end] for m in records[0].relations[0].head.mentions}
    rows = "".join(
        f"{name},{concept},{9 - rank},a keeper\n" for rank, concept in enumerate(["dog", "cat", "tree", "ship", "law"])
    )
    (tmp_path / "own.csv").write_text("name,concept,count,description\n" + rows)
    build_store([tmp_path / "own.csv"], tmp_path / "store")
    variants = {
        v.name: flatten(v.settings) for table in (4, 5) for v in read_plan(PLANS / f"table{table}.toml").variants
    }
    variants["two views"] = {"network.mention_view": False}
    results = set()
    for changes in variants.values():
        torch.manual_seed(0)
        start = start_from_encoder(resolve_settings(preset, SMALL | {"encoder": small_encoder} | changes))
        manifest = prepare_corpus(records, None, start.tokenizer, start.settings, {}).manifest
        network = start.build_network(manifest)
        torch.nn.init.zeros_(network.relation_classifier.bias)
        model = Model(manifest, TorchBackend(network), start.tokenizer, KnowledgeStore.load(tmp_path / "store"))
        results.add(tuple(fact.confidence for fact in Extractor(model, threshold=0)(records[0]).relations))
    assert len(results) == len(variants) == 13


@pytest.mark.parametrize("kind", ["bert", "padded, as on a GPU"])
@pytest.mark.parametrize("preset", ["miuk", "default"])
def test_examples_that_share_a_pass_have_the_loss_that_they_have_alone(small_encoder, preset, kind):
    start = start_from_encoder(resolve_settings(preset, SMALL | {"encoder": small_encoder, "finding": 0.5}))
    start.transformer.config.model_type = kind
    records = documents(9, 0)
    for entity, name in zip(
        records[0].entities + records[3].entities, ["Paris", "dog", "Oslo", "Paris"] * 9, strict=False
    ):
        entity.name = name
    corpus = prepare_corpus(records, documents(1, 1), start.tokenizer, start.settings, {})
    network = start.build_network(corpus.manifest)
    source = Examples(corpus, start.tokenizer, KnowledgeStore.load(), start.settings)
    examples = [one for batch in source.batches(0) for one in map(source.build, batch) if one.targets]
    with torch.no_grad():
        together, *alone = (
            float(summed_loss(network, group, torch.device("cpu"), None)) for group in [examples, *zip(examples)]
        )
    assert together == pytest.approx(sum(alone), rel=1e-5)


@pytest.mark.parametrize("plan", sorted(PLANS.glob("*.toml")), ids=lambda path: path.stem)
def test_each_plan_is_sound_up_to_its_missing_data(plan, tmp_path):
    with pytest.raises(InputError, match="cannot be read: No such file"):
        run_experiment(plan, tmp_path, data=tmp_path)


def test_an_experiment_writes_its_table_and_redoes_only_what_is_missing(relweave, small_encoder, tmp_path):
    write_jsonl(tmp_path / "data.jsonl", mentoring_documents(40, 0))
    (tmp_path / "plan.toml").write_text(PLAN)
    runs, overrides = tmp_path / "runs", SMALL | {"encoder": small_encoder}
    table = run_experiment(tmp_path / "plan.toml", runs, overrides=overrides)
    scores = [json.loads(path.read_text())["scores"]["f1"] for path in runs.glob("whole/*/scores.json")]
    assert min(scores) > 0
    assert f"| whole | 2 | {50 * sum(scores):.2f} ± " in table
    assert "(12.30)" in table
    assert "| no gate | 4 |" in table

    (runs / "no-gate" / "seed-2-fold-1" / "scores.json").unlink()
    done = relweave("experiment", tmp_path / "plan.toml", "-o", runs, *(f"--set={k}={v}" for k, v in overrides.items()))
    assert done.stderr.count("Epoch 1 of") == 1
    assert done.stdout == table == (runs / "plan.md").read_text()
    with pytest.raises(UsageError, match="holds a run with other settings"):
        run_experiment(tmp_path / "plan.toml", runs, overrides=overrides | {"epochs": 3})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("folds = 2", "", "either `test` or `folds`"),
        ("folds", "fold", "unknown field `fold`"),
        ('"macro_f1"', '"bleu"', "no score 'bleu'"),
        ("no gate", "Whole", "the same name"),
        ("cross_view", "cross_vew", "Try: network.cross_view"),
    ],
)
def test_a_wrong_plan_is_refused_before_any_training(tmp_path, old, new, cause):
    (tmp_path / "plan.toml").write_text(PLAN.replace(old, new))
    with pytest.raises((InputError, UsageError), match=cause):
        run_experiment(tmp_path / "plan.toml", tmp_path / "runs")


def test_folds_keep_a_documents_sentences_together():
    sentences = [Document(text=str(index), extra={"document": f"d{index % 7}"}) for index in range(30)]
    folds = split_by_document(sentences, 5)
    assert sorted(int(one.text) for fold in folds for one in fold) == list(range(30))
    assert sorted(len({one.extra["document"] for one in fold}) for fold in folds) == [1, 1, 1, 2, 2]
