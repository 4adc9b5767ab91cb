import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import fact_table, labels
from relweave import Document, InputError, UsageError
from relweave.distant import Columns, FactTable, Labeller

TEXT = "Ada Fenn was born in Novi Sad on 1 October 1924."
FACTS = {("ada fenn", "birthplace", "novi sad")}
RESOURCE, ONTOLOGY = "http://dbpedia.org/resource/", "http://dbpedia.org/ontology/"
NT = f"<{RESOURCE}Ada_Fenn> <{ONTOLOGY}birthPlace> <{RESOURCE}Novi%20Sad> .\n"


def found(tmp_path, name, content, text=TEXT, **options):
    path = tmp_path / name
    path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
    document = Labeller(FactTable.read(path, **options))(text)
    return {tuple(part.lower() for part in fact) for fact in labels(document)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv.gz", "Ada_Fenn\tbirthPlace\tNovi_Sad\n"),
        ("a.csv", "Ada Fenn,birthPlace,Novi Sad"),
        ("a.CSV", "\ufeffMy facts;;\r\n\r\nObject;SUBJECT;Predicate\r\n;;\r\n NOVI SAD ;ada fenn;birthPlace\r\n"),
        ("a.csv", "My facts\nAda Fenn,birthPlace,Novi Sad\nBo,birthPlace,Oslo\nCy,birthPlace,Rome\n"),
        ("a.csv", 'note,head,relation,tail\n"two\nlines",Ada Fenn,birthPlace,"Novi Sad"\n'),
        ("a.csv", "Ada Fenn,birthPlace,Novi Sad,,\n"),
        ("a.tsv", f'<{RESOURCE}Ada_Fenn>\t{ONTOLOGY}birthPlace\t"Novi Sad"@en\n'),
        ("a.nt.gz", NT),
        ("facts", "# A comment.\n" + NT),
        ("a.ttl", f'@prefix o: <{ONTOLOGY}> .\n<Ada_Fenn> o:birthPlace """Novi Sad"""@en .'),
    ],
)
def test_a_table_gives_the_same_facts_however_it_is_saved(tmp_path, name, content):
    assert found(tmp_path, name, content) == FACTS


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("Ada Fenn,Novi Sad\n", Columns(only_relation="birthPlace")),
        ("Novi Sad,x,Ada Fenn,birthPlace\n", Columns(head="3", relation="4", tail="1")),
        ("Who,Where,How\nAda Fenn,Novi Sad,birthPlace\n", Columns(head="who", relation="how", tail="WHERE")),
        ("Who,birthPlace,employer\nAda Fenn,Novi Sad,\n", Columns(head="who")),
        ("Who,birthPlace,born\nAda Fenn,Novi Sad,1924\n", Columns(head="who", tail="birthplace")),
    ],
)
def test_options_name_the_columns_or_the_relation(tmp_path, content, columns):
    assert found(tmp_path, "a.csv", content, columns=columns) == FACTS


@pytest.mark.parametrize(
    ("content", "columns", "cause"),
    [
        ("Ada,Oslo\n", Columns(), "--relation"),
        ("Ada,in,Oslo,d1\n", Columns(), "among 4 columns"),
        ("Ada,in,Oslo\n", Columns(head="who"), "no header with the columns 'who'"),
        ("Ada,in,Oslo\n", Columns(tail="4"), "has 3 columns"),
        ("head,relation,tail\nAda,in,Oslo\n", Columns(only_relation="at"), "--relations"),
    ],
)
def test_columns_that_cannot_be_told_are_refused(tmp_path, content, columns, cause):
    with pytest.raises((InputError, UsageError), match=cause):
        found(tmp_path, "a.csv", content, columns=columns)


def test_serial_iris_are_found_by_their_labels_and_not_as_numbers(tmp_path):
    content = """
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        <person/1924> <P19> [ rdfs:label "Novi Sad" ] ; rdfs:label "Ada Fenn"@en .
        <P19> rdfs:label "born in" .
    """
    (tmp_path / "a.ttl").write_text(content)
    document = Labeller(FactTable.read(tmp_path / "a.ttl"))(TEXT)
    assert [(f.head.name, f.relation, f.label, f.tail.name) for f in document.relations] == [
        ("Ada Fenn", "P19", "born in", "Novi Sad")
    ]
    assert len(document.entities) == 2


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.tsv", "a\tb\tc\nd\te\nf\t\tg\nh\ti\tj\tk\nl\tm\t\0n\nAda Fenn\tbirthPlace\tNovi Sad\n", [2, 3, 4, 5]),
        ("a.nt", '<a:a> <a:b> "open .\n<a:a> <a:b> .\n' + NT, [1, 2]),
        ("a.ttl", "<a> x:b <c> .\n" + NT, [1]),
    ],
)
def test_a_malformed_fact_is_named_and_the_rest_goes_on(tmp_path, name, content, lines):
    errors = []
    assert found(tmp_path, name, content, on_error=errors.append) == FACTS
    assert [int(str(error).split(f"{name}:")[1].split(":")[0]) for error in errors] == lines


def spellings(date):
    day, month, year = date.day, date.month, date.year
    return [
        date.isoformat(),
        f"{day} {date:%B} {year}",
        f"{date:%b} {day}, {year}",
        f"{day}th of {date:%B}, {year}",
        f"{year}년 {month}월 {day}일",
        f"{year}. {month}. {day}.",
        f"{day:02}.{month:02}.{year}",
    ]


@given(st.dates().filter(lambda date: date.year > 999), st.integers(0, 9), st.integers(0, 6))
def test_any_spelling_of_a_date_matches_any_other(date, in_table, in_text):
    cells = [*spellings(date), f"+{date}T00:00:00Z", f"{date} 00:00:00", f"{date.year}년_{date:%m월_%d일}"]
    text = f"Ada came on {spellings(date)[in_text]} and not on 9 May 999."
    [fact] = Labeller(fact_table(("Ada", "came", cells[in_table])))(text).relations
    assert [text[m.start : m.end] for m in fact.tail.mentions] == [spellings(date)[in_text].removesuffix(".")]


@pytest.mark.parametrize(
    ("cell", "words", "matches"),
    [
        ("1924", "1 October 1924", True),
        ("1924.0", "1924", True),
        ("1.7988E4", "17,988", True),
        ("08월_07일", "1924년 8월 7일에", True),
        ("1924-10-01", "2 October 1924", False),
        ("1924", "19245", False),
        ("988", "17,988", False),
        ("1950년", "1950년대", False),
    ],
)
def test_numbers_and_parts_of_dates(cell, words, matches):
    assert bool(Labeller(fact_table(("Ada", "has", cell)))(f"Ada has {words} here.").relations) == matches


@pytest.mark.parametrize(
    ("text", "year", "day"),
    [
        ("Ada came on 9 March 1984. Ada left on 1 May 1984.", "9 March 1984", "9 March 1984"),
        ("Ada는 1984년 3월 9일에 왔다. Ada는 1984년 5월 1일에 갔다.", "1984", "03월 09일"),
    ],
)
def test_two_dates_of_one_year_are_not_one_entity(text, year, day):
    table = fact_table(("Ada", "year", "1984"), ("Ada", "day", "03월_09일"), ("Bo", "day", "1990-01-01"))
    found = labels(Labeller(table)(text))
    assert found["Ada", "day", day] == [0]
    assert 0 in found["Ada", "year", year]


def test_a_date_with_two_readings_follows_its_table_or_is_refused():
    assert labels(Labeller(fact_table(("Ada Fenn", "born", "01/10/1924"), ("Bo", "born", "25/10/1930")))(TEXT))
    assert labels(Labeller(fact_table(("Ada Fenn", "born", "10/01/1924"), ("Bo", "born", "10/25/1930")))(TEXT))
    for cell, cause in (
        ("01/10/1924", "its day or its month first"),
        ("1-Oct-24", "no century"),
        ("34051", "number for a date"),
    ):
        with pytest.raises(InputError, match=cause):
            fact_table(("Ada Fenn", "born", cell))
    assert len(fact_table(("Novi Sad", "candidates", "34051"), ("Novi Sad", "deaths", "34051"))) == 2


def test_relations_are_chosen_by_name_and_by_count():
    rows = [("Ada Fenn", "birthPlace", "Novi Sad"), ("Bo", "BIRTHPLACE", "Oslo"), ("Ada Fenn", "birth_year", "1924")]
    [fact] = Labeller(fact_table(*rows, *rows, min_count=2))(TEXT).relations
    assert (fact.relation, fact.label) == ("birthPlace", "birth place")
    assert [*labels(Labeller(fact_table(*rows, relations="birth year=BORN"))(TEXT))] == [("Ada Fenn", "BORN", "1924")]
    with pytest.raises(UsageError, match=r"the table has no relation 'birthplaze'. Nearest: birth place"):
        fact_table(*rows, relations="birthplaze")


def test_a_fact_with_a_document_holds_there_alone():
    labeller = Labeller(fact_table(("Ada Fenn", "in", "Novi Sad", "7"), ("Ada Fenn", "born", "1924", "Her life")))
    documents = [Document(id=7, text=TEXT), Document(id=8, title="her life", text=TEXT), Document(text=TEXT)]
    assert [[fact.relation for fact in labeller(one).relations] for one in documents] == [["in"], ["born"], []]
