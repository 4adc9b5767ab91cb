"""`relweave relations`."""

from relweave.cli.common import JsonOption, ModelOption, console, percent, print_json, table
from relweave.extraction.extractor import Extractor


def relations(model: ModelOption = None, as_json: JsonOption = False) -> None:
    """List a model's relations, with their precision and recall on its dev data."""
    known = Extractor.load(model).relations
    if as_json:
        print_json(known)
        return
    numeric = ("training facts", "dev facts", "precision", "recall")
    rows = [
        (
            one.id,
            one.label,
            f"{one.training_count:,}",
            f"{one.dev_count:,}",
            percent(one.precision),
            percent(one.recall),
        )
        for one in known
    ]
    console().print(table(("id", "label", *numeric), rows, numeric=numeric))
