"""The routes."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from socket import AF_INET, AF_INET6, create_server
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import msgspec
import uvicorn
from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse
from fastapi_offline import FastAPIOffline

from relweave.document import Document
from relweave.errors import InputError, RelweaveError, UsageError, raise_error
from relweave.extraction.extractor import Extractor
from relweave.graph import build_graph, write_graph
from relweave.graph.viewer import page, view
from relweave.running.workers import core_count
from relweave.web.admission import Admission
from relweave.web.uploads import read_body, read_file

Relations = Annotated[list[str] | None, Query(description="Select by id or label, and rename: employer,P127=OWNED_BY")]
Threshold = Annotated[float | None, Query(ge=0, le=1, description="The lowest confidence to extract.")]

_LOOPBACK = ["127.0.0.1", "localhost", "::1", "[::1]"]
_LOW, _SHORT_TEXT = 0.01, 5000
_EXAMPLE = "Edvard Grieg was born in Bergen."
_DOCUMENT = {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}
_DOCUMENTS = {"schema": {"oneOf": [_DOCUMENT, {"type": "array", "items": _DOCUMENT}]}, "example": {"text": _EXAMPLE}}
_TEXT = {"schema": {"type": "string"}, "example": _EXAMPLE}
_FILE = {"schema": {"type": "string", "format": "binary"}}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"description": "The body is too large."},
    422: {"description": "The body or an option cannot be used. `detail` names the cause."},
    503: {"description": "The queue is full."},
}


def _takes(**content: Any) -> dict[str, Any]:
    kinds = {"json": "application/json", "text": "text/plain", "file": "application/octet-stream"}
    return {"requestBody": {"required": True, "content": {kinds[kind]: one for kind, one in content.items()}}}


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def create_app(
    extractor: Extractor, *, workers: int | None = None, queue: int = 32, max_bytes: int = 2_000_000
) -> FastAPI:
    """`queue` requests may wait for one of the `workers`."""
    app: FastAPI = FastAPIOffline(title="relweave", version=version("relweave"), redoc_url=None)
    admission = Admission(workers or core_count(), queue, max_bytes)
    front = page(None)

    def chosen(relations: list[str] | None, threshold: float | None, documents: list[Document]) -> Extractor:
        # Near zero, every pair has every relation, and the answer is thousands of times the text.
        if threshold is not None and threshold < _LOW and sum(len(one.text) for one in documents) > _SHORT_TEXT:
            raise UsageError(f"a threshold under {_LOW} is for texts of up to {_SHORT_TEXT:,} characters")
        return extractor.using(relations=relations and ",".join(relations), threshold=threshold)

    @app.exception_handler(RelweaveError)
    async def refuse(_: Request, error: RelweaveError) -> Response:
        return _json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_option(_: Request, error: RequestValidationError) -> Response:
        return _json({"detail": "; ".join(f"{one['loc'][-1]}: {one['msg']}" for one in error.errors())}, 422)

    @app.get("/", include_in_schema=False)
    async def viewer() -> HTMLResponse:
        return HTMLResponse(front)

    @app.get("/health")
    async def health() -> Response:
        """Answers at once, however full the queue is."""
        return _json({"status": "ok", "requests": admission.held})

    @app.get("/relations")
    async def relations() -> Response:
        """The relations that the server reports."""
        return _json(extractor.relations)

    @app.post("/extract", openapi_extra=_takes(json=_DOCUMENTS, text=_TEXT), responses=_REFUSALS)
    async def extract(request: Request, relations: Relations = None, threshold: Threshold = None) -> Response:
        """A text or document, or a list of documents, comes back with `sentences`, `entities` and `relations`."""

        def work(body: bytes) -> Response:
            given = read_body(body, request.headers.get("content-type", ""))
            if isinstance(given, list):
                return _json(
                    [one.to_dict() for one in chosen(relations, threshold, given).pipe(given, workers=workers)]
                )
            return _json(chosen(relations, threshold, [given])(given, workers=workers).to_dict())

        return await admission.run(request, work)

    @app.post("/graph", openapi_extra=_takes(text=_TEXT, file=_FILE), responses=_REFUSALS)
    async def graph(
        request: Request,
        name: Annotated[str, Query(description="The file's name, whose suffix says how to read it.")] = "upload",
        format: Annotated[
            Literal["json", "csv", "ttl", "nt", "graphml", "html", "view"], Query(description="`view` is the page's.")
        ] = "json",
        relations: Relations = None,
        threshold: Threshold = None,
        confidence: Annotated[float, Query(ge=0, le=1, description="The lowest combined confidence to keep.")] = 0,
        skip_bad: Annotated[bool, Query(description="Leave bad records out, instead of refusing the file.")] = False,
    ) -> Response:
        """Extract from a file of documents, and merge their facts into one graph."""

        def work(body: bytes) -> Response:
            errors: list[InputError] = []
            on_error = errors.append if skip_bad or format == "view" else raise_error
            given = list(read_file(body, name, max_bytes, on_error))
            documents = list(chosen(relations, threshold, given).pipe(given, workers=workers, on_error=on_error))
            if errors and not documents:
                raise errors[0]
            merged = build_graph(documents, knowledge=extractor.knowledge).above(confidence)
            if format == "view":
                return _json(view(merged, documents) | {"errors": list(map(str, errors))})
            with TemporaryDirectory() as folder:
                write_graph(merged, path := Path(folder, f"graph.{format}"))
                media_type = "application/json" if format == "json" else "application/octet-stream"
                return Response(
                    path.read_bytes(), 200, {"Content-Disposition": f"attachment; filename={path.name}"}, media_type
                )

        return await admission.run(request, work)

    return app


def serve(app: FastAPI, host: str = "127.0.0.1", port: int = 8000, announce: Callable[[str], None] = print) -> None:
    """Run until interrupted. `announce` is given the address, whose port the system picks if `port` is 0."""
    if host in _LOOPBACK:  # or a web page could reach it, through a name of its own that points here
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=_LOOPBACK)
    try:
        listener = create_server((host, port), family=AF_INET6 if ":" in host else AF_INET, backlog=2048)
    except OSError as error:
        raise UsageError(f"cannot listen on port {port} of {host}: {error.strerror}") from None
    announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
