"""Variants of a preset, over seeds or folds, to a table."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from random import Random
from statistics import mean, stdev
from typing import Any, NamedTuple

import msgspec

from relweave.document import Document
from relweave.errors import InputError, UsageError, needs_extra
from relweave.evaluation import Scores, evaluate_model
from relweave.extraction.extractor import Extractor
from relweave.features.entities import entity_name
from relweave.formats import read_documents
from relweave.knowledge import KnowledgeStore
from relweave.running.output import replacing
from relweave.running.progress import Monitor, Silent
from relweave.training.calibration import calibrated
from relweave.training.finishing import CHECKPOINT
from relweave.training.plan import Plan, Variant, folder_name, read_plan
from relweave.training.settings import Customiser, Settings, flatten, resolve_settings

_RESULT = "scores.json"


class _Split(NamedTuple):
    name: str
    training: list[Document]
    dev: list[Document] | None
    test: list[Document]


class _Result(msgspec.Struct):
    settings: dict[str, Any]
    data_digest: str
    scores: dict[str, Any]


def run_experiment(
    plan_file: str | PathLike[str],
    output: str | PathLike[str],
    *,
    data: str | PathLike[str] | None = None,
    knowledge: str | PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    customise: Customiser | None = None,
    monitor: Monitor | None = None,
) -> str:
    """Train and score each run of a plan that `output` does not hold yet. Write the table there, and return it.

    The plan's paths start from `data`, by default the plan's own folder. `overrides` replace the plan's settings, and
    a variant's own replace both. Scores are for the float weights, with entities given.
    """
    plan, output, monitor = read_plan(Path(plan_file)), Path(output), monitor or Silent()
    if unknown := set(plan.scores) - (Scores().to_dict().keys() - {"by_relation"}):
        raise InputError(f"there is no score {min(unknown)!r}", str(plan_file))
    # All of them first, so that a slip in the last variant does not surface hours later.
    runs = [(variant, list(_settings(plan, variant, overrides or {}))) for variant in plan.variants]
    splits = list(_splits(plan, Path(plan_file).parent if data is None else Path(data)))
    rows = []
    for variant, seeded in runs:
        results = []
        for settings, split in ((settings, split) for settings in seeded for split in splits):
            folder = output / folder_name(variant) / f"seed-{settings.seed}{split.name}"
            monitor.say(f"{variant.name}: {folder.name}")
            results.append(_run(folder, settings, split, knowledge, customise, monitor))
        rows.append(_row(variant, results, plan.scores))
    table = "\n".join(
        [
            f"| variant | runs | {' | '.join(plan.scores)} |",
            "|---" * (2 + len(plan.scores)) + "|",
            *rows,
            "",
            "Each score is a mean over runs, with their standard deviation. Published figures are in brackets.",
            _coverage([document for split in splits for document in split.test], KnowledgeStore.load(knowledge)),
            "",
        ]
    )
    with replacing(output / f"{Path(plan_file).stem}.md") as draft:
        draft.write_text(table, encoding="utf-8")
    return table


def _settings(plan: Plan, variant: Variant, overrides: Mapping[str, Any]) -> Iterator[Settings]:
    values = {**flatten(plan.settings), **overrides, **flatten(variant.settings)}
    if "seed" in values:
        raise UsageError("an experiment takes its seeds from the plan's `seeds`")
    for seed in variant.seeds or plan.seeds:
        settings = resolve_settings(variant.preset or plan.preset, values | {"seed": seed})
        if not isinstance(settings, Settings):
            raise UsageError("an experiment compares networks: `relweave held-out` compares the other presets")
        yield settings


def _splits(plan: Plan, root: Path) -> Iterator[_Split]:
    training, dev, test = (
        list(read_documents(*(root / name for name in names))) for names in (plan.train, plan.dev, plan.test)
    )
    if not plan.folds:
        yield _Split("", training, dev or None, test)
        return
    for fold, held_out in enumerate(split_by_document(training, plan.folds), start=1):
        held = set(map(id, held_out))
        yield _Split(f"-fold-{fold}", [one for one in training if id(one) not in held], dev or None, held_out)


def split_by_document(documents: Sequence[Document], count: int) -> list[list[Document]]:
    """Folds in which records that name one `document`, as ACE's sentences do, stay together."""
    sources = [str(one.extra.get("document", f"record {index}")) for index, one in enumerate(documents)]
    distinct = sorted(set(sources))
    if len(distinct) < count:
        raise InputError(f"{count} folds need at least {count} documents, and there are {len(distinct)}")
    Random(0).shuffle(distinct)
    folds = {source: index % count for index, source in enumerate(distinct)}
    return [
        [one for one, source in zip(documents, sources, strict=True) if folds[source] == fold] for fold in range(count)
    ]


def _run(
    folder: Path,
    settings: Settings,
    split: _Split,
    knowledge: str | PathLike[str] | None,
    customise: Customiser | None,
    monitor: Monitor,
) -> dict[str, Any]:
    with needs_extra("train"):
        from relweave.training.fitting import fingerprint, fit
    wanted = (msgspec.to_builtins(settings), fingerprint([*split.training, *(split.dev or []), *split.test], knowledge))
    if (folder / _RESULT).exists():
        done = msgspec.json.decode((folder / _RESULT).read_bytes(), type=_Result)
        if (done.settings, done.data_digest) != wanted:
            raise UsageError(f"{folder} holds a run with other settings, data or knowledge: name another folder")
        return done.scores
    fitted = fit(
        split.training,
        folder,
        dev=split.dev,
        settings=settings,
        knowledge=knowledge,
        customise=customise,
        monitor=monitor,
    )
    extractor = Extractor(calibrated(fitted.model, fitted.corpus.dev, raw_text=False))
    scores = evaluate_model(split.test, extractor.pipe, split.training, raw_text=False).to_dict()["entities_given"]
    with replacing(folder / _RESULT) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(_Result(*wanted, scores))))
    (folder / CHECKPOINT).unlink()
    return dict(scores)


def _row(variant: Variant, results: list[dict[str, Any]], names: list[str]) -> str:
    cells = [variant.name.replace("|", "\\|"), str(len(results))]
    for name in names:
        values = [100 * result[name] for result in results]
        spread = f" ± {stdev(values):.2f}" if len(values) > 1 else ""
        published = f" ({variant.published[name]:.2f})" if name in variant.published else ""
        cells.append(f"{mean(values):.2f}{spread}{published}")
    return f"| {' | '.join(cells)} |"


def _coverage(documents: Sequence[Document], store: KnowledgeStore) -> str:
    profiles = [store.lookup(entity_name(e, one.text), e.type) for one in documents for e in one.entities or []]
    known = [profile for profile in profiles if profile]
    total = max(len(profiles), 1)
    concepts, described = sum(bool(p.concepts) for p in known) / total, sum(bool(p.description) for p in known) / total
    return f"Of the test entities, the store has concepts for {concepts:.0%} and describes {described:.0%}."
