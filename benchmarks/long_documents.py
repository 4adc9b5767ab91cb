"""Accuracy and cost on long documents, made by joining Re-DocRED's articles."""

from collections.abc import Iterator
from itertools import accumulate, batched
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from msgspec.structs import replace

from measuring import measure
from relweave import Document, Entity, Extractor, Mention, read_documents, write_documents
from relweave.evaluation import as_entities_given, as_raw_text, score

AT_A_TIME = 10
FILES = ("redocred/test_revised.json.gz", "redocred/dev_revised.json.gz")
app = typer.Typer()


def moved(entity: Entity, by: int, within: range) -> Entity:
    return replace(entity, mentions=[Mention(m.start + by, m.end + by) for m in entity.mentions if m.start in within])


def joined(articles: list[Document], starts: list[int], separator: str) -> Document:
    entities, sentences = [], []
    for number, (article, start) in enumerate(zip(articles, starts, strict=True)):
        whole = range(len(article.text))
        entities += [replace(moved(one, start, whole), id=f"{number} {one.id}") for one in article.entities]
        sentences += [(first + start, end + start) for first, end in article.sentences]
    return Document(text=separator.join(one.text for one in articles), entities=entities, sentences=sentences)


def parts(result: Document, articles: list[Document], starts: list[int]) -> Iterator[Document]:
    """Each article with the facts whose ends it both names. A fact that fits no article is an error of the first."""
    inside = [
        {one.id: moved(one, -start, range(start, start + len(article.text))) for one in result.entities}
        for article, start in zip(articles, starts, strict=True)
    ]
    fits = [[own[f.head.id].mentions and own[f.tail.id].mentions for own in inside] for f in result.relations]
    for number, (article, own) in enumerate(zip(articles, inside, strict=True)):
        facts = [
            replace(fact, head=own[fact.head.id], tail=own[fact.tail.id], evidence=[])
            for fact, fit in zip(result.relations, fits, strict=True)
            if fit[number] or not (number or any(fit))
        ]
        yield Document(text=article.text, entities=list(own.values()), relations=facts)


@app.command()
def accuracy(data: Path) -> None:
    """On the test set. benchmarks/accuracy.py takes the same DATA, and scores the articles alone."""
    gold, extractor = list(read_documents(data / FILES[0])), Extractor.load()
    groups = list(batched(gold, AT_A_TIME))
    print("| articles | entities given | raw text |\n|---|---|---|")
    views = (as_entities_given, as_raw_text)
    for name, separator in (("joined, a paragraph each", "\n\n"), ("joined into one paragraph", " ")):
        starts = [[0, *accumulate(len(one.text + separator) for one in group[:-1])] for group in groups]
        long = [joined(group, own, separator) for group, own in zip(groups, starts, strict=True)]
        scores = []
        for view in views:
            results = zip(extractor.pipe(map(view, long)), groups, starts, strict=True)
            scores.append(score(zip(gold, (part for result in results for part in parts(*result)), strict=True)))
        print(f"| {name} |", " | ".join(f"{100 * one.total.facts.f1:.1f}" for one in scores), "|")


@app.command()
def cost(data: Path) -> None:
    """Against the same articles as documents of their own. Use idle cores."""
    texts = [document.text for document in read_documents(*(data / name for name in FILES))]
    with TemporaryDirectory() as folder:
        for count in (60, 600):
            costs = []
            for documents in (texts[:count], ["\n\n".join(texts[:count])]):
                write_documents((Document(text=text) for text in documents), path := Path(folder) / "input.jsonl")
                costs.append(measure("extract", path))
            apart, (seconds, megabytes) = costs
            print(f"| {count} articles | {seconds:.1f} s | {seconds / apart.seconds:.1f}x | {megabytes:.0f} MB |")


if __name__ == "__main__":
    app()
