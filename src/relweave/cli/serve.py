"""`relweave serve`."""

from typing import Annotated

import typer

from relweave.cli.common import (
    KnowledgeOption,
    ModelOption,
    RelationsOption,
    ThresholdOption,
    WorkersOption,
    joined,
    report,
)
from relweave.extraction.extractor import Extractor


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Anyone who can reach it can use it.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    model: ModelOption = None,
    knowledge: KnowledgeOption = None,
    relations: RelationsOption = None,
    threshold: ThresholdOption = None,
    workers: WorkersOption = None,
    queue: Annotated[int, typer.Option(min=0, metavar="N", help="Requests that may wait for a worker.")] = 32,
    max_bytes: Annotated[int, typer.Option(min=1, metavar="N", help="The largest body.")] = 2_000_000,
) -> None:
    """Serve an HTTP API, and a page to explore a text's graph. Needs the `serve` extra."""
    from relweave import web

    extractor = Extractor.load(model, knowledge=knowledge, relations=joined(relations), threshold=threshold)
    app = web.create_app(extractor, workers=workers, queue=queue, max_bytes=max_bytes)
    web.serve(app, host, port, lambda address: report(f"Serving at {address} (API: /docs). Ctrl-C stops it."))
