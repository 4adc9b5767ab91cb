"""Limits on what the server takes on, so that it refuses quickly instead of falling behind."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

_UPLOAD_SECONDS = 30


class Admission:
    def __init__(self, workers: int, queue: int, max_bytes: int) -> None:
        self._pool = ThreadPoolExecutor(workers)
        self._room = workers + queue
        self._max_bytes = max_bytes
        self.held = 0

    async def run(self, request: Request, work: Callable[[bytes], Response]) -> Response:
        """Do the work on the request's body, on a worker's thread."""
        self._check_size(int(request.headers.get("content-length", 0)))
        if self.held >= self._room:
            raise HTTPException(503, f"the server is busy with {self.held} requests: try again", {"Retry-After": "1"})
        self.held += 1
        try:
            body = await asyncio.wait_for(self._body(request), _UPLOAD_SECONDS)
            return await asyncio.wrap_future(self._pool.submit(work, body))
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"the whole body must arrive within {_UPLOAD_SECONDS} seconds") from None
        finally:
            self.held -= 1

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            self._check_size(len(body))
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(413, f"the body is over the limit of {self._max_bytes:,} bytes")
