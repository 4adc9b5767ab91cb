"""Run a function over a stream on Ray Data, in order."""

import logging
import os
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import Any

from relweave.errors import RelweaveError, UsageError, needs_extra
from relweave.running.workers import batched_by_weight

LOCAL = "local"
_CONNECT_SECONDS = 5
_BLOCK_BYTES = 32_000
_BLOCKS_PER_CORE = 200
_ROUND_BYTES = 256_000_000


def ray_map[T, R](
    prepare: Callable[[], Callable[[T], R]], items: Iterable[T], address: str, workers: int | None
) -> Iterator[R]:
    """Yield `prepare()(item)` for each item. Each worker calls `prepare` once, and Ray redoes the work of a lost one.

    Only this process reads the items. A dataset cannot stream from it, so they go in rounds of bounded size.
    """
    with _connected(address, workers) as ray:
        recipe = ray.put(prepare)
        cores = workers or max(int(ray.cluster_resources().get("CPU", 0)), 1)
        blocks = map(pickle.dumps, batched_by_weight(map(pickle.dumps, items), _BLOCK_BYTES, len))
        least = _ROUND_BYTES / (cores * _BLOCKS_PER_CORE)
        for some in batched_by_weight(blocks, _ROUND_BYTES, lambda block: max(len(block), least)):
            dataset = ray.data.from_items(some, override_num_blocks=len(some))
            dataset = dataset.map(_work, fn_args=[recipe], compute=ray.data.TaskPoolStrategy(size=workers))
            context = dataset.context
            context.execution_options.preserve_order = True
            context.enable_progress_bars = context.print_on_execution_start = False
            batches = dataset.iter_batches(batch_size=None, prefetch_batches=0)
            for block in chain.from_iterable(batch["results"] for batch in batches):
                results = _unpack(block)
                if isinstance(results, RelweaveError):
                    raise results
                yield from results


@contextmanager
def _connected(address: str, workers: int | None) -> Iterator[Any]:
    """A program that has its own connection to Ray keeps it."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with needs_extra("ray"):
        import ray
        import ray.data
    if ray.is_initialized():
        yield ray
        return
    host, _, port = address.rpartition(":")
    # Ray would try a wrong address for many minutes. It takes loopback to mean this node's own address.
    hosts = [host]
    if host in ("localhost", "127.0.0.1"):
        hosts.append(ray.util.get_node_ip_address())  # type: ignore[no-untyped-call]
    if host and "//" not in host and not any(_listens(one, port) for one in hosts):
        raise UsageError(f"cannot reach Ray at {address}: give `local`, or the HOST:PORT of a cluster's head")
    own: dict[str, Any] = {"num_cpus": workers, "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own if address == LOCAL else {})
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach Ray at {address}: {error}") from None
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise RelweaveError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()


def _listens(host: str, port: str) -> bool:
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, ValueError, OverflowError):
        return False
    return True


def _unpack(block: bytes) -> Any:
    return pickle.loads(block)  # noqa: S301  (made by this run, and moved by Ray, which itself runs on pickle)


@lru_cache(maxsize=1)
def _prepared(recipe: Any) -> Any:
    import ray

    return ray.get(recipe)()


def _work(row: dict[str, bytes], recipe: Any) -> dict[str, bytes]:
    try:
        function = _prepared(recipe)
        return {"results": pickle.dumps([function(_unpack(item)) for item in _unpack(row["item"])])}
    except RelweaveError as error:
        return {"results": pickle.dumps(error)}
