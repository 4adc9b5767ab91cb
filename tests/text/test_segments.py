import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import BIOGRAPHY
from relweave import Document
from relweave.text.segments import segment


def sentences(text, **given):
    return [" ".join(text[start:end].split()) for start, end in segment(Document(text=text, **given)).sentences]


def test_abbreviations_and_initials_do_not_end_a_sentence():
    text = "Dr. J. Okafor joined Acme Inc. in 1990. She left 😀 later."
    assert sentences(text) == ["Dr. J. Okafor joined Acme Inc. in 1990.", "She left 😀 later."]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n   "])
@pytest.mark.parametrize("width", [12, 40, 72])
def test_wrapping_does_not_change_the_sentences(line_end, width):
    assert sentences(line_end.join(textwrap.wrap(BIOGRAPHY, width))) == sentences(BIOGRAPHY)


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \t\n\n", "\f"])
def test_a_blank_line_ends_a_paragraph_and_its_sentence(gap):
    text = f"A heading{gap}The text."
    assert sentences(text) == ["A heading", "The text."]
    assert len(segment(Document(text=text)).paragraphs) == 2


@pytest.mark.parametrize("markers", [("-", "-"), ("*", "*"), ("1.", "2."), ("1)", "2)")])
def test_each_list_item_is_a_sentence(markers):
    items = [f"{markers[0]} Ring Ana", f"{markers[1]} Book Oslo"]
    assert sentences("\n".join(["To do", *items])) == ["To do", *items]


def test_given_segments_are_kept():
    assert sentences("One. Two.\n\nThree.", sentences=[(0, 17)]) == ["One. Two. Three."]
    assert sentences("Title Body text. Rest", paragraphs=[(0, 5), (6, 16)]) == ["Title", "Body text.", "Rest"]


@given(st.text(st.sampled_from([*"aB1 .!?\"'()-\n\r\t。😀\u0301\xa0\x1c\u200b\u2028"]) | st.characters(codec="utf-8")))
def test_sentences_hold_every_character_once(text):
    document = segment(Document(text=text))
    document.validate()
    for spans in (document.sentences, document.paragraphs):
        assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
