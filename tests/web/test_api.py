import gzip
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import rdflib

from helpers import BIOGRAPHY, GRIEG, entity


@pytest.fixture(scope="module")
def api(server):
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:
        yield client


def test_text_a_document_and_a_list_give_what_python_gives(api, extractor):
    given = {"id": 7, "text": GRIEG, "entities": [entity(GRIEG, "Edvard Grieg"), entity(GRIEG, "Bergen")], "own": [1]}
    plain = api.post("/extract", content=GRIEG, headers={"content-type": "text/plain"})
    assert plain.json() == extractor(GRIEG).to_dict()
    assert api.post("/extract", json=given).json() == extractor(given).to_dict()
    assert api.post("/extract", json=[given, {"text": ""}]).json() == [extractor(x).to_dict() for x in (given, "")]


def test_options_hold_for_one_request(api):
    def relations(**options):
        return {
            f["relation"] for f in api.post("/extract", json={"text": BIOGRAPHY}, params=options).json()["relations"]
        }

    assert relations(relations="spouse,P19=BORN_IN") == {"P26", "BORN_IN"}
    assert relations(threshold=1) == set()
    assert relations() > {"P26", "P19"}
    assert len(api.get("/relations").json()) == 96


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/extract", b"Some words.", 422, "text/plain"),
        ("/extract", b'{"text": "\xe9"}', 422, "not UTF-8"),
        ("/extract", b'[{"text": "a"}, {"txt": "b"}]', 422, "body[1]"),
        ("/extract", b"[" * 50_000, 422, "nested too deeply"),
        ("/extract?relations=spose", b'{"text": "a"}', 422, "Nearest: spouse"),
        ("/extract?threshold=2", b'{"text": "a"}', 422, "threshold"),
        ("/graph?threshold=0", b"a " * 3000, 422, "up to 5,000 characters"),
        ("/extract", b" " * 100_001, 413, "100,000 bytes"),
        ("/extract", [b" " * 60_000] * 2, 413, "100,000 bytes"),
        ("/graph?name=a.txt.gz", gzip.compress(b"a " * 60_000), 422, "100,000 characters"),
        ("/graph?name=a.jsonl", b'{"text": "a"}\n{', 422, "a.jsonl:2: not valid JSON"),
        ("/graph?name=a.jsonl", b"x\n" * 10_001, 422, "10,000 records"),
        ("/graph?name=a.exe&format=view", b"MZ", 422, "cannot read .exe"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_its_cause(api, path, body, status, cause):
    response = api.post(path, content=iter(body) if isinstance(body, list) else body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_file_becomes_a_graph_that_names_no_path_of_the_server(api, tmp_path):
    response = api.post("/graph", content=GRIEG, params={"name": f"{tmp_path}/n.txt"})
    [document] = {witness["document"] for edge in response.json()["edges"] for witness in edge["witnesses"]}
    assert document.endswith("n.txt") and "/" not in document
    assert not any(tmp_path.iterdir())
    body = json.dumps({"text": GRIEG}) + "\n{"
    turtle = api.post("/graph", content=body, params={"format": "ttl", "skip_bad": True}).text
    assert rdflib.Literal("Bergen") in set(rdflib.Graph().parse(data=turtle).objects())


def wait_until_held(api, count):
    while api.get("/health").json()["requests"] != count:
        time.sleep(0.02)


def test_a_full_queue_refuses_while_health_answers_and_a_lost_client_frees_its_place(api):
    stalled = [socket.create_connection((api.base_url.host, api.base_url.port)) for _ in range(3)]
    for connection in stalled:
        connection.sendall(b"POST /extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
    wait_until_held(api, 3)
    refused = api.post("/extract", json={"text": GRIEG})
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    for connection in stalled:
        connection.close()
    wait_until_held(api, 0)
    with ThreadPoolExecutor(100) as pool:
        statuses = set(pool.map(lambda _: api.post("/extract", json={"text": BIOGRAPHY}).status_code, range(100)))
    assert {200} <= statuses <= {200, 503}


def test_another_sites_name_is_refused_and_a_taken_port_is_named(api, relweave):
    assert api.get("/health", headers={"host": "other.example"}).status_code == 400
    assert "cannot listen on port" in relweave("serve", "--port", api.base_url.port, status=2).stderr
