"""`relweave evaluate`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import (
    EncodingOption,
    JsonOption,
    KnowledgeOption,
    ModelOption,
    Problems,
    ThresholdOption,
    console,
    percent,
    print_json,
    printable,
    refuse_overwriting,
    report,
    table,
)
from relweave.cli.sample import show_judged
from relweave.document import Document
from relweave.errors import UsageError
from relweave.evaluation import Evaluation, evaluate_model, evaluate_predictions
from relweave.evaluation.mistakes import Mistakes, find_mistakes
from relweave.evaluation.sampling import is_sample
from relweave.extraction.extractor import Extractor
from relweave.formats import read_documents
from relweave.formats.predictions import read_predictions, write_results
from relweave.running.progress import ConsoleMonitor

_LOWEST_PLOTTED = 0.02
_FACT_COLUMNS = {
    "precision": "precision",
    "recall": "recall",
    "F1": "f1",
    "Ign F1": "ign_f1",
    "evidence F1": "evidence_f1",
}
_TOTAL_COLUMNS = _FACT_COLUMNS | {
    "macro F1": "macro_f1",
    "strict F1": "strict_f1",
    "mention F1": "mention_f1",
    "entity F1": "entity_f1",
}


def evaluate(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Gold documents, or a judged sample.")],
    model: ModelOption = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these documents, or this result.json, and run no model.")
    ] = None,
    train: Annotated[list[Path] | None, typer.Option(metavar="DATA", help="The training data, for Ign F1.")] = None,
    knowledge: KnowledgeOption = None,
    threshold: ThresholdOption = None,
    result: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write DocRED's result.json.")] = None,
    errors: Annotated[int, typer.Option(min=0, metavar="N", help="Confusions, missed and false facts to show.")] = 5,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Plot recall and reliability.")] = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Score a model, or any system's predictions, as DocRED does."""
    if predictions is not None and (model, knowledge, threshold) != (None, None, None):
        raise UsageError("--predictions runs no model, so it cannot go with --model, --knowledge or --threshold")
    if any(path.is_file() and is_sample(path, encoding) for path in data):
        if len(data) > 1 or any(
            one is not None for one in (model, predictions, train, knowledge, threshold, result, plot)
        ):
            raise UsageError("a judged sample is scored on its own, with no other data, model or output")
        show_judged(data[0], encoding, as_json=as_json)
        return
    for path in (result, plot):
        refuse_overwriting(path, [*data, *(train or []), predictions, knowledge])
    if plot:
        from relweave.evaluation.plot import check_plot_file, write_plot

        check_plot_file(plot)
    problems = Problems()
    gold = list(read_documents(*data, encoding=encoding, on_error=problems))
    training = list(read_documents(*train, encoding=encoding, on_error=problems)) if train else None
    labels = {fact.relation: fact.label for document in gold for fact in document.relations if fact.label}
    if predictions is None:
        extractor = Extractor.load(model, knowledge=knowledge, threshold=threshold)
        labels |= {relation.id: relation.label for relation in extractor.relations}
        evaluation = _run(extractor, gold, training)
        plotted = _run(extractor.using(threshold=_LOWEST_PLOTTED), gold, None) if plot else evaluation
    else:
        refused = problems.count
        predicted = read_predictions(predictions, gold, problems, encoding)
        if not predicted and problems.count > refused:
            problems.exit_if_any()
        plotted = evaluation = evaluate_predictions(gold, predicted, training, problems)
    if result is not None:
        _write_result(evaluation, result)
    if plot:
        write_plot(plot, plotted.pairs_by_mode)
    mistakes = {name: find_mistakes(own, errors) for name, own in evaluation.pairs_by_mode.items()}
    if as_json:
        print_json({name: scores | {"mistakes": mistakes[name]} for name, scores in evaluation.to_dict().items()})
    else:
        _show(evaluation, labels, mistakes)
    if training is None:
        report("Ign F1 needs the training data: give it with --train.")
    problems.exit_if_any()


def _run(extractor: Extractor, gold: list[Document], training: list[Document] | None) -> Evaluation:
    done = 0

    def predict(documents: Iterable[Document]) -> Iterator[Document]:
        nonlocal done
        for document in extractor.pipe(documents):
            done += 1
            monitor.advance(done, (1 + extractor.finds_entities) * len(gold))
            yield document

    with ConsoleMonitor("documents") as monitor:
        return evaluate_model(gold, predict, training, raw_text=extractor.finds_entities)


def _write_result(evaluation: Evaluation, path: Path) -> None:
    documents = evaluation.on_gold_entities()
    write_results(documents, path)
    kept = sum(len(document.relations) for document in documents)
    if left_out := sum(len(predicted.relations) for _, predicted in evaluation.pairs) - kept:
        report(f"{path} cannot hold {left_out:,} facts whose ends match no gold entity.")


def _show(evaluation: Evaluation, labels: Mapping[str, str], mistakes: Mapping[str, Mistakes]) -> None:
    screen = console()
    modes = {name.replace("_", " "): scores for name, scores in evaluation.to_dict().items()}
    for name, scores in modes.items():
        rows = [
            (
                f"{relation} {labels.get(relation, '')}",
                f"{own['gold']:,}",
                *(percent(own[k]) for k in _FACT_COLUMNS.values()),
            )
            for relation, own in scores["by_relation"].items()
        ]
        screen.print(table((name, "gold", *_FACT_COLUMNS), rows, numeric=["gold", *_FACT_COLUMNS]), "")
    for name, own in mistakes.items():
        _show_mistakes(name.replace("_", " "), own, labels)
    totals = [(name, *(percent(scores[key]) for key in _TOTAL_COLUMNS.values())) for name, scores in modes.items()]
    screen.print(table(("total", *_TOTAL_COLUMNS), totals, numeric=list(_TOTAL_COLUMNS)))


def _show_mistakes(mode: str, mistakes: Mistakes, labels: Mapping[str, str]) -> None:
    screen = console()
    if mistakes.confusions:
        rows = [
            (
                labels.get(c.gold, c.gold),
                labels.get(c.predicted, c.predicted) + " (reversed)" * c.reversed,
                f"{c.count:,}",
            )
            for c in mistakes.confusions
        ]
        screen.print(table((f"confused ({mode})", "predicted as", "times"), rows, numeric=["times"]), "")
    for kind, facts in (("Missed", mistakes.missed), ("False", mistakes.false)):
        for one in facts:
            sure = "" if one.confidence is None else f" ({one.confidence:.2f})"
            fact = f"{one.head} | {labels.get(one.relation, one.relation)} | {one.tail}{sure}"
            screen.print(printable(f"{kind} ({mode}): {fact}"), style="bold")
            screen.print(printable(f"  {one.document}: {one.sentences}"), "", sep="\n", style="dim")
