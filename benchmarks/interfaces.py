"""The throughput of HTTP, Ray and the integrations, against the command's in the same run. Use idle cores."""

import asyncio
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import typer

from measuring import measure
from relweave import Document, Extractor, read_documents, write_documents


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
        row("HTTP, 8 clients", lambda: print(dict(asyncio.run(post_all(address, texts, 8)))))
        for clients in (100, 8):
            print(f"{clients} clients, statuses:", dict(asyncio.run(post_all(address, texts[: 5 * clients], clients))))
        server.terminate()


def on_ray(texts: list[str], row: Callable[..., None]) -> None:
    import ray

    extractor = Extractor.load()
    ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")
    list(extractor.pipe(texts[-100:], ray="local"))  # starts the workers
    row("Ray, once started", lambda: list(extractor.pipe(texts, ray="local")))
    ray.shutdown()


def integrations(texts: list[str], row: Callable[..., None]) -> None:
    import spacy
    from langchain_core.documents import Document as Chunk
    from llama_index.core.schema import TextNode

    from relweave.integrations.langchain import RelweaveGraphTransformer
    from relweave.integrations.llama_index import RelweavePathExtractor

    nlp = spacy.blank("en")
    nlp.add_pipe("relweave")
    row("spaCy `pipe`", lambda: [doc._.facts for doc in nlp.pipe(texts)])
    row("LangChain", lambda: RelweaveGraphTransformer().convert_to_graph_documents(list(map(Chunk, texts))))
    row("LlamaIndex", lambda: RelweavePathExtractor()([TextNode(text=text) for text in texts]))


def main(data: Path, only: str = "") -> None:
    """DATA is the folder that benchmarks/accuracy.py takes."""
    texts = [document.text for document in read_documents(data / "redocred" / "test_revised.json.gz")]
    with TemporaryDirectory() as folder:
        write_documents((Document(text=text) for text in texts), path := Path(folder) / "input.jsonl")
        command = measure("extract", path).seconds
        print(f"| command | {command:.1f} s | 100% |")

        def row(name: str, work: Callable[[], object]) -> None:
            start = time.perf_counter()
            work()
            seconds = time.perf_counter() - start
            print(f"| {name} | {seconds:.1f} s | {command / seconds:.0%} |", flush=True)

        for part in (http, on_ray, integrations):
            if only in part.__name__:
                part(texts, row)
        if only in "on_ray":
            row("command with `--ray local`, start-up included", lambda: measure("extract", path, "--ray", "local"))


if __name__ == "__main__":
    typer.run(main)
