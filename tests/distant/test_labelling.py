import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import COMPANIES, entity, fact_table, labels, mention_texts
from relweave import Document
from relweave.distant import Labeller

# The paper's own example, with the facts of its Figure 2.
JOBS = Document(
    title="Apple",
    text="Steve Jobs was a businessman in the United States. Former CEO and founder of Apple. Died of cancer.",
)
JOBS_FACTS = fact_table(
    ("Steve_Jobs", "birthPlace", "United_States"),
    ("Steve_Jobs", "founderOf", "Apple"),
    ("Steve_Jobs", "deathCause", "cancer"),
    ("Apple", "location", "United_States"),
    ("cancer", "killed", "Steve_Jobs"),
)


def names_in(text, *names, **fields):
    table = fact_table(*((name, "is", "Nobody") for name in names))
    return mention_texts(Labeller(table)(Document(text=text, **fields)))


def subjects(text, *names, **fields):
    document = Labeller(fact_table(*((name, "is", "Nobody") for name in names)))(Document(text=text, **fields))
    about = {subject.sentence: document.entities[subject.entity].name for subject in document.subjects}
    return [about.get(index) for index in range(len(document.sentences))]


@pytest.mark.parametrize(
    ("mode", "subject", "expected"),
    [
        ("none", None, {"birthPlace": [0]}),
        ("title", "Apple", {"birthPlace": [0], "location": [0]}),
        ("pivot", "Steve Jobs", {"birthPlace": [0], "founderOf": [1], "deathCause": [2]}),
    ],
)
def test_the_papers_three_modes_make_the_subject_a_head(mode, subject, expected):
    document = Labeller(JOBS_FACTS, subject=mode)(JOBS)
    assert {fact.relation: fact.evidence for fact in document.relations} == expected
    assert [document.entities[one.entity].name for one in document.subjects] == ([subject] * 3 if subject else [])
    assert document.partial


def test_auto_needs_no_title_and_lets_the_subject_be_either_end():
    document = Labeller(JOBS_FACTS)(JOBS.text.replace("Former CEO", "A former head"))
    assert {fact.relation: fact.evidence for fact in document.relations} == {
        "birthPlace": [0],
        "founderOf": [1],
        "deathCause": [2],
        "killed": [2],
    }


def test_each_paragraph_has_its_own_pivot_which_withheld_facts_do_not_choose():
    document = Document(text=JOBS.text + "\n\nApple grew. It left the United States.\n\nNothing of Apple.")
    labeller = Labeller(JOBS_FACTS, subject="pivot")
    for withheld, first in (
        (None, "Steve Jobs"),
        (lambda one, other, _: "Steve Jobs" in (one.name, other.name), "Apple"),
    ):
        labelled = labeller.label(document, withheld).document
        assert [labelled.entities[one.entity].name for one in labelled.subjects] == [first] * 3 + ["Apple"] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada is a nurse. In 1990, Bo left Oslo. He sang.", ["Ada", "Bo", "Bo"]),
        ("Ada is a firm. Bo bought Ada. It is in Oslo.", ["Ada", "Bo", "Ada"]),
        ("Ada is a nurse. Cy Young came. He was born in Oslo.", ["Ada", None, None]),
        ("1990 saw rain. Dr. Bo left Oslo.", [None, "Bo"]),
        (
            "서울의 가수 민수는 유명하다. 부산에서 태어났다. 영희는 화가이다. 부산에서 죽었다.",
            ["민수", "민수", "영희", "민수"],
        ),
        ("민수는 가수이다. 영희가 쓴 노래를 불렀다.", ["민수", "민수"]),
    ],
)
def test_auto_follows_the_stated_subject_and_carries_it(text, expected):
    assert subjects(text, "Ada", "Bo", "Oslo", "1990", "서울", "부산", "민수", "영희") == expected


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("Oslo's Osloites left Ada.", ["Oslo", "Ad"], [["Oslo"]]),
        ("We left New\nYork for New York.", ["York", "NEW_YORK"], [["New\nYork", "New York"]]),
        ("She read the Washington Post in North Bergen.", ["Washington", "Bergen"], []),
        ("On Monday Acme fell, and in March Bo left.", ["Acme", "Bo"], [["Acme"], ["Bo"]]),
        ("Then Chancellor Merkel saw Acme Corporation.", ["Merkel", "Acme"], [["Merkel"], ["Acme"]]),
        ("Apple is near Palo Alto.", ["Apple_Inc.", "Palo_Alto,_California"], [["Apple"], ["Palo Alto"]]),
        ("It gave us time in the US.", ["It", "US", "Time"], [["US"]]),
        ("She toured the Netherlands.", ["the Netherlands"], [["Netherlands"]]),
        ("We wrote C++ at A (B) Ltd. today", ["C++", "A (B) Ltd.", ".*"], [["C++"], ["A (B) Ltd."]]),
        ("Mercury is small.", ["Mercury_(planet)"], [["Mercury"]]),
        ("Edvard Grieg wrote. Then Grieg met Nina Grieg.", ["Edvard Grieg"], [["Edvard Grieg", "Grieg"]]),
        ("서울에서는 서울의 한국어와 한국은 다르다.", ["서울", "한국"], [["서울", "서울"], ["한국"]]),
        ("조지아주에 KBS가 있고 서울이었다.", ["조지아_주", "KBS", "서울"], [["조지아주"], ["KBS"], ["서울"]]),
        ("작곡가 대서울", ["작곡", "서울"], []),
        ("彼は東京で生まれた。", ["東京"], [["東京"]]),
    ],
)
def test_names_keep_to_word_edges_and_allow_particles(text, names, expected):
    assert names_in(text, *names) == expected


def test_unicode_form_does_not_matter_and_offsets_hold():
    text = unicodedata.normalize("NFD", "😀 Straße René는 서울에서 왔다.")
    found = names_in(text, "René", "서울", "STRASSE")
    assert [unicodedata.normalize("NFC", name) for [name] in found] == ["Straße", "René", "서울"]


def test_an_ordinary_word_is_a_name_only_where_it_has_a_fact():
    labeller = Labeller(fact_table(("Aspirin", "treats", "Headache"), ("Time", "owner", "Bo")))
    assert mention_texts(labeller("Take aspirin for a headache, in time.")) == [["aspirin"], ["headache"]]


def test_links_name_their_targets_and_later_mentions_follow_unless_links_only():
    text = "Ada (singer)\n\nShe left Bergen. Later Bergen honoured Ada in Oslo."
    links = [{"start": 23, "end": 29, "target": "Bergen (city)"}]
    document = Document(title="Ada (singer)", text=text, extra={"links": links})
    table = fact_table(("Ada_(singer)", "born", "Bergen_(city)"), ("Ada_(singer)", "died", "Oslo"))
    assert labels(Labeller(table, subject="title", links_only=True)(document)) == {
        ("Ada (singer)", "born", "Bergen (city)"): [1]
    }
    assert labels(Labeller(table, subject="none")(document)) == {
        ("Ada (singer)", "born", "Bergen (city)"): [2],
        ("Ada (singer)", "died", "Oslo"): [2],
    }


def test_given_entities_are_kept_as_they_are():
    text = "She left the city for Oslo."
    entities = [entity(text, "She", id="a", name="Ada", type="PER"), entity(text, "the city", id="b", name="Bergen")]
    given = Document.from_dict({"text": text, "entities": entities, "note": 1})
    document = Labeller(fact_table(("ada", "born", "bergen"), ("Ada", "died", "Oslo")))(given)
    assert (document.entities, document.extra) == (given.entities, {"note": 1})
    assert document.to_dict()["relations"] == [
        {"head": "a", "tail": "b", "relation": "born", "label": "born", "evidence": [0]}
    ]


WORDS = [
    "Ada",
    "Bo Lee",
    "Lee",
    "민수",
    "는",
    "1924",
    "년",
    " ",
    " ",
    ". ",
    "\n\n",
    "(",
    "ß",
    "\u0301",
    "ﬁ",
    "He",
    "the ",
]


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=30),
    st.sampled_from(["none", "title", "pivot", "auto"]),
)
def test_any_text_gives_a_valid_document_whose_evidence_holds_both_ends(words, mode):
    table = fact_table(
        ("Ada", "knows", "Bo Lee"), ("민수", "born", "1924"), ("Bo Lee", "knows", "민수"), ("Ada", "has", "ss")
    )
    document = Labeller(table, subject=mode)(Document(title="Ada", text="".join(words)))
    document.validate()
    about = {subject.sentence: subject.entity for subject in document.subjects}
    assert len(about) == len(document.subjects)
    for fact in document.relations:
        for index, end in ((index, end) for index in fact.evidence for end in (fact.head, fact.tail)):
            start, stop = document.sentences[index]
            assert about.get(index) == end.id or any(start <= mention.start < stop for mention in end.mentions)


def test_a_name_hyphenated_across_lines_is_matched_whole():
    text = "We saw Copen-\nhagen and Baden-\r\nBaden, and a port-\nable Oslo\xadfjord."
    found = names_in(text, "Copenhagen", "Baden-Baden", "port", "Oslo")
    assert found == [["Copen-\nhagen"], ["Baden-\r\nBaden"]]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems need the guard")
def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import sys\n"
        "from relweave.distant import FactTable, label_corpus\n"
        "print(len(list(label_corpus([sys.argv[1]], FactTable.read(sys.argv[2])))))\n"
    )
    corpus = COMPANIES / "corpus.jsonl"
    printed = subprocess.check_output([sys.executable, script, corpus, COMPANIES / "facts.csv"], text=True)
    assert printed.split() == [str(len(corpus.read_text().splitlines()))]
