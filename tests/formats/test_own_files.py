import gzip
import io
import zipfile
from datetime import date

import docx
import openpyxl
import pytest
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st

from helpers import GRIEG, parse_jsonl, scored, triples
from relweave import InputError, KnowledgeStore, read_documents
from relweave.distant import FactTable
from relweave.knowledge.build import build_store


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    errors = []
    return [one.to_dict() for one in read_documents(path, on_error=errors.append, **options)], list(map(str, errors))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


ROWS = [{"id": "1", "text": 'Ada, a poet;\nshe said "hi".', "Year": "1961"}, {"id": "2", "text": "Bo.", "Year": ""}]


@pytest.mark.parametrize(
    "content",
    [
        '```csv\nid,text,Year\n1,"Ada, a poet;\nshe said ""hi"".",1961\n2,Bo.,\n```\n',
        '\ufeffMy notes;;\r\n;;\r\nID;TEXT;Year\r\n1;"Ada, a poet;\nshe said ""hi"".";1961\r\n\r\n2;Bo.\r\n',
        'Id\tBody\tYear\t\n1\t"Ada, a poet;\nshe said ""hi""."\t1961\t\n2\tBo.\t\t',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert read(tmp_path / "a.CSV", content) == ([row | {"relations": []} for row in ROWS], [])


def test_a_workbook_gives_each_sheet_and_names_one_without_text(tmp_path):
    rows = [
        ["My notes"],
        [],
        ["ID", "Text", "Year"],
        [1, ROWS[0]["text"], 1961.0],
        [2, "Bo."],
        [3, "Cy.", date(1990, 5, 1)],
    ]
    documents, [error] = read(workbook(tmp_path / "a.xlsx", Key=[["a", "b"]], Notes=rows))
    assert documents == [row | {"relations": []} for row in [*ROWS, {"id": "3", "text": "Cy.", "Year": "1990-05-01"}]]
    assert "a.xlsx[Key]: no column is headed 'text'" in error


def test_choosing_the_text_column_loses_no_other(tmp_path):
    assert "'body' and 'abstract' could each" in read(tmp_path / "a.csv", "body,abstract\na,b\n")[1][0]
    [document], _ = read(tmp_path / "a.csv", "text,Review,entities,x,x,\nt,r,e,1,2,3\n", text_column="review")
    assert (document.pop("text"), document.pop("relations"), sorted(document.values())) == ("r", [], list("123et"))


def test_a_bad_row_costs_no_neighbour_and_a_long_cell_is_whole(tmp_path):
    long = "word " * 300_000 + "end"
    documents, errors = read(tmp_path / "a.csv", f'id,text\n1,a,b\n2,{long}\n3,"open\n4,d\n')
    assert [one["text"] for one in documents] == [long, "d"]
    assert [error.split(":")[1] for error in errors] == ["2", "4"]


def test_facts_and_knowledge_come_from_workbooks(tmp_path):
    facts = workbook(
        tmp_path / "f.xlsx", Facts=[["Staff"], ["Head", "Relation", "Tail"], ["Ada", "born", date(1961, 3, 2)]]
    )
    assert FactTable.read(facts).names == ["Ada", "1961-03-02"]
    build_store([workbook(tmp_path / "k.XLSX", K=[[], ["Name", "Concept"], ["Corvia", "firm"]])], tmp_path / "store")
    assert KnowledgeStore.load(tmp_path / "store").lookup("corvia").concepts[0].name == "firm"


PLAIN = "Edvard Grieg\n\nGrieg & Co. was founded in Bergen.\n\nOne\n\nTwo\n\nName | Born\n\nAda | 1961"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.HTM",
            "<!doctype html><title>Life</title><style>p{}</style><h1>Edvard Grieg</h1><!-- no --><script>a<b</script>"
            "<p><b>Gr</b>ieg &amp; Co. was\n founded in <a href=x>Bergen</a>.<ul><li>One<li>Two</ul>"
            "<table><tr><th>Name<th>Born<tr><td>Ada</td> <td>1961</table>",
        ),
        (
            "a.md",
            "---\ntitle: 'Life'\ntags:\n  - x\n---\n# Edvard Grieg\n**Grieg** & Co. was\nfounded in [Bergen](x).\n\n"
            "* One\n* `Two`\n\n![](x.png)\n\n| Name | Born |\n|---|---|\n| Ada | 1961 |\n",
        ),
    ],
)
def test_markup_is_removed(tmp_path, name, content):
    [document], _ = read(tmp_path / name, content)
    assert (document["title"], document["text"]) == ("Life", PLAIN)


@pytest.mark.parametrize(
    ("name", "opening", "levels"), [("a.md", "> ", 39), ("a.md", "- ", 19), ("a.html", "<div>", 10_000)]
)
def test_nesting_is_read_up_to_its_limit_and_refused_past_it(tmp_path, name, opening, levels):
    documents, errors = read(tmp_path / name, opening * (levels - 1) + "deep")
    assert (documents[0]["text"], errors) == ("deep", [])
    assert "nested past the limit" in read(tmp_path / name, opening * (levels + 1) + "deep")[1][0]


def test_word_gives_paragraphs_and_tables_in_order(tmp_path):
    file = docx.Document()
    file.add_heading("Grieg")
    file.add_table(1, 1).cell(0, 0).text = "A cell."
    file.add_paragraph("Born in Ber").add_run("gen.").bold = True
    file.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx")[0][0]["text"] == "Grieg\n\nA cell.\n\nBorn in Bergen."


def pdf(*pages):
    file = FPDF()
    file.set_font("helvetica")
    for lines in pages:
        file.add_page()
        for line in lines or []:
            file.cell(text=line, new_x="LMARGIN", new_y="NEXT")
        if lines is None:
            file.rect(10, 10, 50, 50)
    return bytes(file.output())


def test_a_pdf_flows_across_lines_and_pages(tmp_path):
    pages = (
        ["Lives", "The composer and pianist Edvard Grieg was born in Ber-"],
        ["Lives", "Paul Sartre in a dream, as he told to Nina Hagerup and", "others."],
        None,
        ["Lives", "nights after it.", "Page 4"],
    )
    pages[0].extend(["gen, and later he met the writer who was called Jean-", "1"])
    pages[1].extend(["Nothing more is known of that night, or of any of the", "2"])
    [document], [error] = read(tmp_path / "a.pdf.gz", gzip.compress(pdf(*pages)))
    assert document["text"] == (
        "Lives\n\nThe composer and pianist Edvard Grieg was born in Bergen, and later he met the writer who was called "
        "Jean-Paul Sartre in a dream, as he told to Nina Hagerup and others.\n\n"
        "Nothing more is known of that night, or of any of the nights after it."
    )
    assert error.endswith("need OCR: 3")


def test_a_mixed_folder_lists_what_it_cannot_read(relweave, tmp_path):
    files = {
        "a.pdf": pdf([GRIEG]),
        "b.pdf": pdf(None),
        "c.docx": b"x",
        "d.xlsx": b"PK",
        "e.pdf": b"%PDF",
        "~$c.docx": b"x",
    }
    for name, content in (files | {"f.csv": f"Story\n{GRIEG}".encode()}).items():
        (tmp_path / name).write_bytes(content)
    done = relweave("extract", tmp_path, "--text-column", "story", status=1)
    assert [one["relations"][0]["relation"] for one in parse_jsonl(done.stdout)] == ["P19", "P19"]
    assert [line.split(":")[0][-6:].strip("/") for line in done.stderr.splitlines()] == [
        "b.pdf",
        "c.docx",
        "d.xlsx",
        "e.pdf",
    ]
    assert "b.pdf: the PDF has no text" in done.stderr


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
        archive.infolist()[0].file_size = 600_000_000
    assert "over the limit of 500,000,000 bytes" in read(tmp_path / "a.docx", content.getvalue())[1][0]


@pytest.mark.parametrize("broken", ["Ber-\ngen", "Ber- \r\n  gen", "Ber\xadgen"])
def test_a_hyphenated_word_gives_what_the_whole_word_gives(extractor, broken):
    document = extractor(GRIEG.replace("Bergen", broken).replace("composer", "com-\nposer"))
    assert scored(document) == scored(extractor(GRIEG))
    [mention] = document.entities[1].mentions
    assert document.text[mention.start : mention.end] == broken


def test_a_names_own_hyphen_stays(extractor):
    assert ("Jean-Paul Sartre", "place of birth", "Paris") in triples(
        extractor("Jean-\nPaul Sartre was born in Paris.")
    )


PIECES = [
    *"<>\"',;\t\n\r&#[]()*-!|\0",
    "text",
    "<p>",
    "<!",
    "<![",
    "</",
    "<script>",
    "---\n",
    "T1\tA 0 1\t",
    "R1\tr a:T1 b:T2",
    "é",
]


@pytest.mark.parametrize("suffix", [".csv", ".md", ".html", ".ann"])
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_file_gives_documents_or_a_named_error(tmp_path_factory, suffix, pieces):
    path = tmp_path_factory.getbasetemp() / f"fuzz{suffix}"
    path.with_suffix(".txt").write_text("ab")
    path.write_text("".join(pieces))
    try:
        for document in read_documents(path):
            document.validate()
    except InputError as error:
        assert str(error).startswith(str(path))
