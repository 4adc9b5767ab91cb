"""`relweave convert`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from relweave.cli.common import EncodingOption, FormatOption, Problems, TextColumnOption, refuse_overwriting, report
from relweave.cli.results import unless_all_failed
from relweave.document import Document
from relweave.formats import converting, read_documents
from relweave.formats.converting import Target
from relweave.formats.labelled.label_studio import settings_file
from relweave.formats.labelled.spans import not_kept


def convert(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="For brat, a new folder.")],
    to: Annotated[Target, typer.Option(case_sensitive=False, help="The format to write.")] = Target.JSONL,
    input_format: FormatOption = None,
    encoding: EncodingOption = "utf-8",
    text_column: TextColumnOption = None,
) -> None:
    """Convert documents and their labels between relweave's format and other tools'."""
    for path in (output, settings_file(output) if to is Target.LABEL_STUDIO else None):
        refuse_overwriting(path, inputs)
    problems, counts, unread = Problems(), Counter[str](), Counter[str]()
    given = read_documents(*inputs, format=input_format, encoding=encoding, text_column=text_column, on_error=problems)

    def documents() -> Iterator[Document]:
        for document in unless_all_failed(given, problems):
            mentions = sum(len(entity.mentions) for entity in document.entities or [])
            counts.update(documents=1, mentions=mentions, facts=len(document.relations))
            unread.update(not_kept([document]))
            yield document

    unwritten = converting.convert(documents(), output, to)
    report(
        f"{output} holds " + "{documents:,} documents, {mentions:,} mentions and {facts:,} facts.".format_map(counts)
    )
    for kind, count in (unread + unwritten).items():
        report(f"Not kept: {kind}: {count:,}.")
    if to is Target.LABEL_STUDIO:
        report(f"Paste {settings_file(output)} into the project's labelling interface.")
    problems.exit_if_any()
