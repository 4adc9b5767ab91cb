import re

import pytest

from helpers import mention_texts
from relweave import Document, InputError, read_documents
from relweave.evaluation import score

SEMEVAL = """\
1\t"The <e1>leak</e1> came from a cracked <e2>"valve"</e2>."
Cause-Effect(e2,e1)
Comment: "a note"

2\t"A <e1>kite</e1> passed the <e2>tower</e2>."
Other
Comment:

3\t"<e1>Smoke</e1> stung her <e2>eyes</e2>."
Cause-Effect(e1,e2)

4\t"The <e1>key</e1> is in the <e2>jar</e2>."
Content-Container(e1,e2)
"""
SGM = """<DOC>\n<DOCID> A1 </DOCID>\n<TEXT
 lang="en">\nAT&amp;T hired Ana\nRuiz on Monday. Her brother met Lee. He is in Oslo.\n</TEXT>\n</DOC>\n"""
ACE_MENTIONS = {"AT&amp;T": "ORG", "Ana\nRuiz": "PER", "Her": "PER", "brother": "PER", "Lee": "PER", "Oslo": "GPE"}
ACE_FACTS = [("ORG-AFF", "Ana\nRuiz", "AT&amp;T"), ("PER-SOC", "brother", "Her"), ("PHYS", "Lee", "Oslo")]


def facts(document):
    def words(entity):
        return document.text[entity.mentions[0].start : entity.mentions[0].end]

    return [(words(fact.head), fact.relation, words(fact.tail)) for fact in document.relations]


def write_ace(folder, name, relations=ACE_FACTS):
    counted = re.sub(r"<[^>]*>", "", SGM)
    ids = {words: f"{name}-E{index}" for index, words in enumerate(ACE_MENTIONS)}
    parts = [
        f'<entity TYPE="{kind}"><entity_mention ID="{ids[words]}"><extent><charseq START="0" END="1"/></extent><head>'
        f'<charseq START="{counted.index(words)}" END="{counted.index(words) + len(words) - 1}">{words}</charseq>'
        "</head></entity_mention></entity>"
        for words, kind in ACE_MENTIONS.items()
    ]
    for kind, *ends in relations:
        roles = zip(("Time-Within", "Arg-1", "Arg-2"), ("T1", *map(ids.get, ends)), strict=True)
        arguments = "".join(f'<relation_mention_argument REFID="{end}" ROLE="{role}"/>' for role, end in roles)
        parts.append(f'<relation TYPE="{kind}"><relation_mention ID="R1">{arguments}</relation_mention></relation>')
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.sgm").write_text(SGM)
    (folder / f"{name}.tab").write_text("")
    prologue = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">\n'
    (folder / f"{name}.apf.xml").write_text(
        f"{prologue}<source_file><document>{''.join(parts)}</document></source_file>"
    )


@pytest.fixture
def semeval(tmp_path):
    path = tmp_path / "TRAIN_FILE.TXT"
    path.write_text(SEMEVAL, newline="\r\n")
    return path


def test_semeval_gives_directed_facts_and_none_for_other(semeval):
    documents = list(read_documents(semeval))
    assert documents[0].text == 'The leak came from a cracked "valve".'
    assert [facts(document) for document in documents[:3]] == [
        [('"valve"', "Cause-Effect", "leak")],
        [],
        [("Smoke", "Cause-Effect", "eyes")],
    ]


def test_a_broken_semeval_example_is_named_and_never_taken_for_other(semeval):
    semeval.write_text(SEMEVAL.replace("Other", "Othr").replace("<e2>eyes</e2>", "eyes"))
    errors = []
    assert [document.id for document in read_documents(semeval, on_error=errors.append)] == [1, 4]
    assert [str(error).split(":")[1] for error in errors] == ["6", "9"]


def test_semevals_score_is_a_macro_f1_with_direction_and_without_other(semeval):
    gold = list(read_documents(semeval))
    answers = [(1, 0, "Cause-Effect"), (0, 1, "Content-Container"), (1, 0, "Cause-Effect"), (0, 1, "Content-Container")]
    predicted = [
        Document.from_dict(document.to_dict() | {"relations": [{"head": head, "tail": tail, "relation": relation}]})
        for document, (head, tail, relation) in zip(gold, answers, strict=True)
    ]
    # Cause-Effect: one of two, both ways, as the other is reversed. Content-Container: precision 1/2, recall 1.
    assert score(zip(gold, predicted, strict=True)).macro_f1 == pytest.approx((1 / 2 + 2 / 3) / 2)


def test_ace_gives_sentences_with_heads_and_keeps_every_fact(tmp_path):
    write_ace(tmp_path, "A1")
    _, first, second = read_documents(tmp_path)
    assert (first.text, mention_texts(first)) == ("AT&T hired Ana\nRuiz on Monday.", [["AT&T"], ["Ana\nRuiz"]])
    assert facts(first) == [("Ana\nRuiz", "ORG-AFF", "AT&T")]
    assert second.text == "Her brother met Lee. He is in Oslo."
    assert facts(second) == [("Her", "PER-SOC", "brother"), ("Lee", "PHYS", "Oslo")]
    assert (second.entities[-1].type, second.extra["document"]) == ("GPE", "A1")


def test_ace_is_read_from_one_pass(tmp_path):
    write_ace(tmp_path / "nw" / "timex2norm", "A1")
    for earlier in ("adj", "fp1"):
        write_ace(tmp_path / "nw" / earlier, "A1", [])
    write_ace(tmp_path / "bc" / "adj", "B1", ACE_FACTS[:1])
    found = [document.extra["document"] for document in read_documents(tmp_path) for _ in document.relations]
    assert found == ["B1", "A1", "A1", "A1"]


def test_broken_ace_documents_are_named_and_the_rest_are_read(tmp_path):
    write_ace(tmp_path, "A1", [("PHYS", "Lee", "nobody")])
    write_ace(tmp_path, "A2")
    write_ace(tmp_path, "A3")
    (tmp_path / "A2.sgm").unlink()
    errors = []
    assert {document.extra["document"] for document in read_documents(tmp_path, on_error=errors.append)} == {"A3"}
    assert "A1.apf.xml: not usable as ACE annotations: an end of R1" in str(errors[0])
    assert "A2.sgm, is not beside it" in str(errors[1])


def test_ace_text_whose_line_ends_have_changed_is_refused(tmp_path):
    write_ace(tmp_path, "a")
    (tmp_path / "a.sgm").write_bytes(SGM.replace("\n", "\r\n").encode())
    with pytest.raises(InputError, match="line ends"):
        list(read_documents(tmp_path))
