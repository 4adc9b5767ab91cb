"""HTTP, Ray and the integrations, against the command's throughput and Python's latency. Use idle cores."""

import asyncio
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
import typer

from measuring import measure
from relweave import Document, Extractor, read_documents, write_documents

Read = Callable[[list[str]], object]
SINGLE_CALLS = 30


def timed(read: Read, texts: list[str]) -> float:
    start = time.perf_counter()
    read(texts)
    return time.perf_counter() - start


async def post_all(address: str, texts: list[str], clients: int) -> Counter[int]:
    statuses, waiting = Counter[int](), iter(texts)

    async def client() -> None:
        async with aiohttp.ClientSession(address) as session:
            for text in waiting:
                async with session.post("/extract", json={"text": text}) as response:
                    await response.read()
                    statuses[response.status] += 1

    await asyncio.gather(*(client() for _ in range(clients)))
    return statuses


def http(texts: list[str], row: Callable[..., None]) -> None:
    command = [sys.executable, "-m", "relweave", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        address = re.search(r"http://\S+", server.stderr.readline())[0]
        asyncio.run(post_all(address, texts[:2], 1))

        def post(some: list[str]) -> None:
            if (statuses := asyncio.run(post_all(address, some, min(8, len(some))))).keys() != {200}:
                raise RuntimeError(f"the server refused some: {statuses}")

        row("HTTP, 8 clients", post)
        for clients in (100, 8):
            print(f"{clients} clients, statuses:", dict(asyncio.run(post_all(address, texts[: 5 * clients], clients))))
        server.terminate()


def on_ray(texts: list[str], row: Callable[..., None]) -> None:
    import ray

    extractor = Extractor.load()
    ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")
    list(extractor.pipe(texts[-100:], ray="local"))  # starts the workers
    row("Ray, once started", lambda some: list(extractor.pipe(some, ray="local")))
    ray.shutdown()


def integrations(_: list[str], row: Callable[..., None]) -> None:
    import spacy
    from langchain_core.documents import Document as Chunk
    from llama_index.core.schema import TextNode

    from relweave.integrations.langchain import RelweaveGraphTransformer
    from relweave.integrations.llama_index import RelweavePathExtractor

    nlp, transformer, extractor = spacy.blank("en"), RelweaveGraphTransformer(), RelweavePathExtractor()
    nlp.add_pipe("relweave")
    row("spaCy `pipe`", lambda some: [doc._.facts for doc in nlp.pipe(some)])
    row("LangChain", lambda some: transformer.convert_to_graph_documents(list(map(Chunk, some))))
    row("LlamaIndex", lambda some: extractor([TextNode(text=text) for text in some]))


def main(data: Path) -> None:
    """DATA is the folder that benchmarks/accuracy.py takes."""
    texts = [document.text for document in read_documents(data / "redocred" / "test_revised.json.gz")]
    with TemporaryDirectory() as folder:
        write_documents((Document(text=text) for text in texts), path := Path(folder) / "input.jsonl")
        command, with_ray = (measure("extract", path, *options).seconds for options in ((), ("--ray", "local")))
    print("| interface | time | throughput against the command | one text | against Python |\n" + "|---" * 5 + "|")
    print(f"| command | {command:.1f} s | 100% | | |")
    print(f"| command with `--ray local`, start-up included | {with_ray:.1f} s | {command / with_ray:.0%} | | |")
    latencies = []

    def row(name: str, read: Read) -> None:
        seconds = timed(read, texts)
        latencies.append(one := median(timed(read, [text]) for text in texts[:SINGLE_CALLS]))
        print(
            f"| {name} | {seconds:.1f} s | {command / seconds:.0%} | {1000 * one:.0f} ms | {one / latencies[0]:.1f}x |"
        )

    extractor = Extractor.load()
    row("Python `pipe`", lambda some: list(extractor.pipe(some)))
    for part in (http, on_ray, integrations):
        part(texts, row)


if __name__ == "__main__":
    typer.run(main)
