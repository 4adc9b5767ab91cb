import csv
import json
from random import Random

from playwright.sync_api import expect

from helpers import BIOGRAPHY, GRIEG
from relweave.graph import Edge, Graph, Node, Witness, write_graph

MARKUP = '</script><img src=x onerror=alert(1)> <!-- $script \\ "q"'
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def click_node(page, name):
    place = """name => {
        const { x, y } = canvas.nodes.find((node) => node.name === name);
        return canvas.graph.graph2ScreenCoords(x, y);
    }"""
    for _ in range(100):  # until the layout is still, and the pointer has been noticed
        page.locator("#canvas").click(position=page.evaluate(place, name), delay=50)
        if page.locator("#detail h3").all_inner_texts() == [name]:
            return
        page.wait_for_timeout(200)
    raise AssertionError(f"{name} was never chosen")


def test_pasted_text_is_marked_and_a_fact_lights_its_evidence_and_concepts(page, server):
    page.goto(server)
    text = f"😀😀 Notes.\n\n{BIOGRAPHY} {MARKUP}"
    page.fill("#input", text)
    page.click("text=Find facts")
    page.locator(".fact", has_text="place of birth").click()
    assert page.locator("#text p").text_content() == text
    assert set(page.locator("mark.lit").all_inner_texts()) >= {"Ingrid Solheim", "Bergen"}
    expect(page.locator("#text span.lit").last).to_contain_text("She was born in Bergen")
    expect(page.locator("#detail .concept", has_text="city")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#text .lit")).to_have_count(0)
    click_node(page, "Tomas Lindqvist")
    assert all("Lindqvist" in row for row in page.locator(".fact").all_inner_texts())


def test_the_slider_and_search_narrow_the_facts_and_a_download_follows_the_slider(page, server):
    page.goto(server)
    page.click("#example")
    expect(page.locator(".fact").first).to_be_visible()
    before = page.locator(".fact").count()
    page.fill("#confidence", "0.85")
    sure = [float(one) for one in page.locator(".fact .sure").all_inner_texts()]
    assert 0 < len(sure) < before and min(sure) >= 0.85
    for button, rows in (
        ("csv", lambda text: list(csv.reader(text.splitlines(True)))[1:]),
        ("json", lambda text: json.loads(text)["edges"]),
    ):
        page.click("summary")
        with page.expect_download() as download:
            page.click(f"button[value={button}]")
        assert len(rows(download.value.path().read_text())) == len(sure)
    page.fill("#search", "OSLO educ")
    expect(page.locator(".fact i")).to_have_text(["educated at"])


def test_a_dropped_file_shows_its_good_records_and_names_its_bad_ones(page, server):
    page.goto(server)
    page.evaluate(DROP, ["notes.jsonl", json.dumps({"title": "Grieg", "text": GRIEG}) + "\n{oops\n"])
    expect(page.locator("#message")).to_contain_text("notes.jsonl:2")
    expect(page.locator("#text h3")).to_have_text("Grieg")
    page.evaluate(DROP, ["photo.png", "x"])
    expect(page.locator("#message")).to_contain_text("cannot read .png")


def test_the_api_docs_work_offline(page, server):
    page.goto(f"{server}/docs")
    expect(page.locator(".opblock-summary-path")).to_contain_text(["/health", "/relations", "/extract", "/graph"])


def test_the_export_works_from_a_file_at_5000_nodes_and_markup_stays_text(page, tmp_path):
    random = Random(0)
    nodes = {f"e{n}": Node(f"e{n}", f"Firm {n}" if n else MARKUP, "ORG", (), ((MARKUP, 1),)) for n in range(5000)}
    edges = [
        Edge(f"e{n}", f"e{random.randrange(n)}", "P127", "owned by", 0.5, [Witness(MARKUP, 0.5, (MARKUP,))])
        for n in range(1, 5000)
    ]
    write_graph(Graph(nodes, edges), tmp_path / "graph.html")
    page.goto((tmp_path / "graph.html").as_uri())
    expect(page.locator("#count")).to_have_text("4,999 of 4,999 facts")
    expect(page.locator("#source")).to_be_hidden()
    page.fill("#search", "onerror")
    page.locator(".fact").first.click()
    assert page.locator("#detail").text_content().count(MARKUP) == 6
    assert page.locator("img").count() == 0
