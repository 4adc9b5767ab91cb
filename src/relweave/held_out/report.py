"""The paper's Tables 2 and 3 for any corpus and table, beside the `linear` preset."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from relweave.distant import FactTable, Labelling, SubjectMode, label_corpus
from relweave.document import Document
from relweave.errors import ErrorHandler, InputError, UsageError, ignore_error, raise_error
from relweave.formats.files import Source, list_files
from relweave.held_out.plot import write_plot
from relweave.held_out.sample import DOCUMENTS, write_sample
from relweave.held_out.scores import Curves, score_withheld
from relweave.held_out.split import Halves, Split
from relweave.linear.ngram_fitting import fit_ngram_scorer
from relweave.linear.paragraph_fitting import fit_paragraph_scorer, in_long_paragraph, pretrain
from relweave.linear.scorer import Chosen, Scorer
from relweave.linear.sentence_vectors import SentenceVectors
from relweave.linear.settings import LinearSettings, ParagraphSettings
from relweave.running.output import replacing
from relweave.running.progress import Monitor, Silent


class _Row(NamedTuple):
    name: str
    subject: SubjectMode
    settings: LinearSettings | ParagraphSettings
    published: str = "-"


_ROWS = (
    _Row("parts of speech", SubjectMode.PIVOT, ParagraphSettings(sentence_features="pos", flow=False), "0.21"),
    _Row("sentence", SubjectMode.NONE, ParagraphSettings(flow=False), "0.42"),
    _Row("sentence", SubjectMode.PIVOT, ParagraphSettings(flow=False), "0.51"),
    _Row("sentence and flow", SubjectMode.NONE, ParagraphSettings(), "0.56"),
    _Row("sentence and flow", SubjectMode.PIVOT, ParagraphSettings(), "0.60"),
    _Row("sentence and flow, all paragraphs", SubjectMode.AUTO, ParagraphSettings(min_sentences=1)),
    _Row("linear", SubjectMode.AUTO, LinearSettings()),
)


def evaluate_held_out(
    sources: Sequence[Source],
    table: FactTable,
    output: str | PathLike[str],
    options: Labelling | None = None,
    *,
    seed: int = 0,
    on_error: ErrorHandler = raise_error,
    monitor: Monitor | None = None,
) -> str:
    """Write `tables.md`, `precision-recall.png` and `sample.csv` to a folder, and return the tables."""
    output, options, monitor, split = Path(output), options or Labelling(), monitor or Silent(), Split(seed)
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file: name a folder")
    if any((path.exists() and not path.is_file()) or str(path) == "-" for path in list_files(sources, ignore_error)):
        raise UsageError("the corpus is read several times, so it must be in files")

    def label(subject: SubjectMode, errors: ErrorHandler, withheld: Split | None) -> list[Document]:
        chosen = options._replace(subject=subject, withheld=withheld)
        return list(label_corpus(sources, table, chosen, on_error=errors))

    monitor.say("Labelling with each kind of subject.")
    by_mode = {mode: label(mode, on_error if mode is SubjectMode.NONE else ignore_error, None) for mode in SubjectMode}
    if not any(document.relations for documents in by_mode.values() for document in documents):
        raise InputError("no sentence got a label: `relweave label` says why")
    counts = _count_labels(by_mode, write_sample(output / "sample.csv", by_mode, seed))
    monitor.say("Pretraining PV-DM on the whole corpus.")
    vectors = pretrain(by_mode[SubjectMode.NONE], ParagraphSettings(seed=seed))
    del by_mode

    results = {}
    for subject in dict.fromkeys(row.subject for row in _ROWS):
        halves = Halves.of(label(subject, ignore_error, split), split)
        for row in (row for row in _ROWS if row.subject is subject):
            monitor.say(f"Training `{row.name}` with the subject `{subject}`.")
            try:
                results[row] = _train_and_score(replace(row.settings, seed=seed), halves, split, vectors)
            except InputError as error:
                monitor.say(f"It has no score: {error}.")
    write_plot(output / "precision-recall.png", {f"{r.name} ({r.subject})": results[r] for r in _ROWS if r in results})
    tables = "\n".join([*counts, "", *_score_table(results), ""])
    with replacing(output / "tables.md") as draft:
        draft.write_text(tables, encoding="utf-8")
    return tables


def _train_and_score(
    settings: LinearSettings | ParagraphSettings, halves: Halves, split: Split, vectors: SentenceVectors
) -> Curves:
    if not (relations := halves.relations()):
        raise InputError("the training half has no labels")
    scorer: Scorer
    counted: Chosen
    if isinstance(settings, ParagraphSettings):
        vectors = vectors if settings.sentence_features == "pv-dm" else pretrain([], settings)
        scorer = fit_paragraph_scorer(halves.readings, relations, vectors, settings, split.trains_on, Silent())
        counted = in_long_paragraph(settings)
    else:
        scorer, counted = (
            fit_ngram_scorer(halves.readings, relations, settings, split.trains_on, Silent()),
            lambda *_: True,
        )
    return score_withheld(scorer, relations, halves, split, counted)


def _count_labels(by_mode: dict[SubjectMode, list[Document]], in_sample: dict[str, int]) -> list[str]:
    lines = [f"| subject | facts | sentence labels | in the sample of up to {DOCUMENTS} documents |", "|---" * 4 + "|"]
    for mode, documents in by_mode.items():
        evidence = [len(fact.evidence) for document in documents for fact in document.relations]
        lines.append(f"| {mode} | {len(evidence):,} | {sum(evidence):,} | {in_sample[mode]:,} |")
    return lines


def _score_table(results: dict[_Row, Curves]) -> list[str]:
    lines = [
        "| features | subject | withheld facts | precision | recall | F1 | the paper's F1 | F1 with unrelated pairs |"
    ]
    lines.append("|---" * 8 + "|")
    for row in _ROWS:
        cells = ["-"] * 4 + [row.published, "-"]
        if curves := results.get(row):
            related = [f"{score:.3f}" for score in curves.related.best()]
            cells = [f"{curves.related.facts:,}", *related, row.published, f"{curves.every.best()[-1]:.3f}"]
        lines.append(f"| {row.name} | {row.subject} | {' | '.join(cells)} |")
    return [*lines, "", "Scores are by entity pair, at the threshold of best F1. The paper's are on its own corpus."]
