from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relweave.features.settings import FeatureSettings


def test_a_literal_special_token_is_text(tokenize):
    assert tokenize("a [SEP] b [CLS]").ids.tolist() == tokenize("a [ sep ] b [ cls ]").ids.tolist()


def test_a_very_long_text_has_the_tokens_of_its_parts(tokenize):
    sentence = "Solheim  founded Nordvind.\n"
    one, many = tokenize(sentence), tokenize(sentence * 9000)
    assert many.ids.tolist() == one.ids.tolist() * 9000
    assert many.starts.tolist() == [start + len(sentence) * n for n in range(9000) for start in one.starts.tolist()]


def test_a_span_inside_a_token_takes_the_token(tokenize):
    assert tokenize("the house stood").covering([(5, 7), (4, 9), (0, 11)]).tolist() == [[1, 2], [1, 2], [0, 3]]


@pytest.mark.parametrize("text", ["Ana\n\nBob", "- Ana\n- Bob", "1. Ana\n2. Bob"])
def test_no_mention_spans_two_paragraphs_or_list_items(tokenize, text):
    tokens = tokenize(text)
    [window] = tokens.windows(FeatureSettings())
    [[ana, _], [bob, _]] = tokens.covering([(text.index(name), text.index(name) + 3) for name in ("Ana", "Bob")])
    candidates = tokens.mention_candidates(window, 8, whole_words=True)
    assert candidates[ana, 0]
    assert not candidates[ana, bob - ana]


@given(lengths=st.lists(st.integers(1, 150), min_size=1, max_size=20), size=st.integers(16, 120))
def test_windows_settle_every_token_and_stay_within_the_size(tokenize, lengths, size):
    tokens = tokenize(" ".join("The " + "word " * length + "ends." for length in lengths))
    windows = tokens.windows(FeatureSettings(window_tokens=size))
    assert (windows[0].start, windows[-1].settled) == (0, len(tokens))
    assert all(window.start < window.settled <= window.stop <= window.start + size for window in windows)
    assert all(one.start < other.start < one.settled < other.settled for one, other in pairwise(windows))


@given(
    paragraphs=st.lists(st.lists(st.integers(1, 60), min_size=1, max_size=6), min_size=1, max_size=12),
    size=st.integers(16, 120),
)
def test_windows_leave_no_gap_and_split_no_paragraph_that_fits(tokenize, paragraphs, size):
    tokens = tokenize("\n\n".join(" ".join("The " + "word " * n + "ends." for n in own) for own in paragraphs))
    windows = tokens.windows(FeatureSettings(window_tokens=size))
    assert (windows[0].start, windows[-1].settled) == (0, len(tokens))
    assert all(window.start < window.settled <= window.stop <= window.start + size for window in windows)
    assert all(one.start < other.start <= one.settled < other.settled for one, other in pairwise(windows))
    for line in set(tokens.lines.tolist()):
        [places] = (tokens.lines == line).nonzero()
        if len(places) <= size * 7 // 8:
            assert any(window.start <= places[0] and places[-1] < window.settled for window in windows)
