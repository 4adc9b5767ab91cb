import bz2
import json

import pytest

from helpers import wiki_dump
from relweave import read_documents

WIKITEXT = """{{Infobox person|born=[[Nowhere]]}}
'''Ada Fenn''' ({{lang|no|Ada}}) lives by [[fjord]]s in [[Bergen (city)|''Bergen'']].<ref>[[A book]]</ref>
[[File:Ada.png|thumb|At [[Home]]]][[画像:Ada.JPG|thumb|Again]]

== Work ==
{| class="wikitable"
| [[Cell]]
|}
She joined [[Nord_&amp;_Vind#History|the firm]] in [[1990]].
[[Category:People]]
"""
BLOCKS = """<doc id="7" url="https://en.wikipedia.org/wiki?curid=7" title="A &amp; &quot;B&quot;">
A &amp; "B"

It is in <a href="Novi%20Sad">Novi Sad</a>.
It sells &lt;a href="tea"&gt;teas&lt;/a&gt;.
</doc>
"""


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    errors = []
    return list(read_documents(path, on_error=lambda error: errors.append(str(error)))), errors


def links(document):
    return [(document.text[link["start"] : link["end"]], link["target"]) for link in document.extra["links"]]


def test_a_dump_gives_prose_and_links_and_no_document_for_a_redirect(tmp_path):
    dump = wiki_dump({"Ada Fenn": WIKITEXT, "Ada": "#REDIRECT [[Ada Fenn]]"})
    [document], errors = read(tmp_path / "wiki.xml-p1p9.bz2", bz2.compress(dump.encode()))
    assert document.text == "Ada Fenn\n\nAda Fenn lives by fjords in Bergen.\n\nShe joined the firm in 1990."
    assert links(document) == [
        ("fjords", "fjord"),
        ("Bergen", "Bergen (city)"),
        ("the firm", "Nord & Vind"),
        ("1990", "1990"),
    ]
    assert (document.id, document.title, errors) == ("1", "Ada Fenn", [])


def test_a_page_is_read_in_its_last_revision_even_on_one_very_long_line(tmp_path):
    dump = wiki_dump({f"P{number}": "word " * 997 for number in range(700)}).replace("\n", "")
    dump = dump.replace("<revision>", "<revision><text>Old.</text></revision><revision>")
    documents, errors = read(tmp_path / "wiki.xml", dump)
    assert ([len(document.text.split()) for document in documents], errors) == ([998] * 700, [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Second", "a & b", "malformed page"),
        ("Second", "&outside;", "malformed page"),
        ("Second</text></revision></page>", "Second", "malformed page"),
        ("<title>B</title>", "", "no title"),
    ],
)
def test_a_malformed_page_is_named_and_costs_no_other(tmp_path, old, new, cause):
    dump = wiki_dump({"A": "First", "B": "Second", "C": "Third"}).replace(old, new)
    documents, [error] = read(tmp_path / "wiki.xml", dump)
    assert [document.title for document in documents] == ["A", "C"]
    assert "wiki.xml:4: " in error
    assert cause in error


@pytest.mark.parametrize("lost", [13, 40])
def test_a_cut_off_dump_keeps_its_whole_pages(tmp_path, lost):
    documents, [error] = read(tmp_path / "wiki.xml", wiki_dump({"A": "First", "B": "Second"})[:-lost])
    assert [document.title for document in documents] == (["A", "B"] if lost == 13 else ["A"])
    assert "not a whole MediaWiki dump" in error


def test_other_xml_is_refused(tmp_path):
    assert "not a MediaWiki dump" in read(tmp_path / "feed.xml", "<rss>\n<item>Hello</item>\n</rss>")[1][0]


def test_wikiextractors_blocks_and_json_give_the_same_article(tmp_path):
    record = {"id": "7", "url": "https://en.wikipedia.org/wiki?curid=7", "title": 'A & "B"'}
    record["text"] = "\n".join(BLOCKS.splitlines()[3:5])
    for name, content in (("wiki_00", BLOCKS), ("wiki.txt", BLOCKS), ("wiki_01", json.dumps(record))):
        [document], errors = read(tmp_path / name, content)
        assert (document.text, errors) == ('A & "B"\n\nIt is in Novi Sad.\n\nIt sells teas.', [])
        assert links(document) == [("Novi Sad", "Novi Sad"), ("teas", "tea")]


def test_an_article_without_its_end_or_its_start_is_named(tmp_path):
    documents, errors = read(tmp_path / "wiki_00", BLOCKS[:-7] + BLOCKS + "Stray.\n</doc>\n" + BLOCKS)
    assert len(documents) == 2
    assert [error.split("wiki_00:")[1][:14] for error in errors] == ["1: a cut-off a", "12: a malforme"]
