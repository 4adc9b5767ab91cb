"""Scores on ordinary prose, and on one sentence for each relation. All sets are model-written and model-labelled."""

from collections.abc import Iterator
from pathlib import Path

import typer

from relweave import Document, Extractor, read_documents
from relweave.evaluation import as_entities_given, as_raw_text
from relweave.evaluation.pairing import match_entities

HERE = Path(__file__).parent


def checks(gold: Document, predicted: Document) -> Iterator[tuple[str, bool, str]]:
    """Whether each stated fact is found, and each trap avoided. A trap without a relation allows none, either way."""
    known = match_entities(gold, predicted)
    found = {
        (known[fact.head.id].id, known[fact.tail.id].id, fact.relation)
        for fact in predicted.relations
        if fact.head.id in known and fact.tail.id in known
    }
    for fact in gold.relations:
        accepted = [fact.relation, *fact.extra.get("or", [])]
        yield "found", any((fact.head.id, fact.tail.id, one) in found for one in accepted), fact.relation
    for trap in gold.extra.get("traps", []):
        ends = (trap["head"], trap["tail"])
        if "relation" in trap:
            yield "avoided", (*ends, trap["relation"]) not in found, str(trap)
        else:
            yield "avoided", not any({head, tail} == set(ends) for head, tail, _ in found), str(trap)


def main(model: Path | None = None, failures: bool = False, test: bool = False) -> None:
    """The test set is for a finished model: choose nothing by it."""
    extractor = Extractor.load(model)
    print("| set | input | share | of |\n|---|---|---|---|")
    for name, view in [("dev", as_raw_text), ("sentences", as_entities_given)] + [("test", as_raw_text)] * test:
        documents = list(read_documents(HERE / f"{name}.jsonl"))
        results: dict[str, list[bool]] = {}
        for gold, predicted in zip(documents, extractor.pipe(map(view, documents)), strict=True):
            for kind, passed, case in checks(gold, predicted):
                results.setdefault(kind, []).append(passed)
                if failures and not passed:
                    print(f"not {kind}: {case} in {gold.text!r}")
        for kind, passes in results.items():
            print(f"| {name}, {kind} | {view.__name__} | {sum(passes) / len(passes):.1%} | {len(passes)} |")


if __name__ == "__main__":
    typer.run(main)
