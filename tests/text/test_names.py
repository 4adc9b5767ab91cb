import pytest

from relweave.text.names import Likeness, different_people, likeness, name_key, parse_name


def test_keys_ignore_case_underscores_spacing_and_unicode_form():
    assert name_key("  SA\u0303O_\nPaulo") == name_key("São Paulo") == "são paulo"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("the United States", "United States", Likeness.SAME),
        ("U.S.", "United States", Likeness.ABBREVIATES),
        ("Bank of England", "BoE", Likeness.ABBREVIATED_BY),
        ("Us", "United States", Likeness.NONE),
        ("Dvorak", "Antonín Dvořák", Likeness.ENDS),
        ("Nordvind Energy", "Nordvind", Likeness.STARTED_BY),
        ("Ann Lee", "Bob Lee", Likeness.SAME_LAST_WORD),
        ("Italy", "Italian", Likeness.SHARED_STEM),
        ("C++ (a.*", "?", Likeness.NONE),
    ],
)
def test_likeness(one, other, expected):
    assert likeness(parse_name(one), parse_name(other)) == expected


@pytest.mark.parametrize(
    ("one", "other", "different"),
    [
        ("John Smith", "Mary Smith", True),
        ("Paul Smith", "Paula Smith", True),
        ("J. Smith", "Mary Smith", True),
        ("Mr. Smith", "Mrs. Smith", True),
        ("John Smith Jr.", "John Smith Sr.", True),
        ("George H. Bush", "George W. Bush", True),
        ("Smith", "Mary Smith", False),
        ("Dr. Smith", "Mary Smith", False),
        ("J. Smith", "John Smith", False),
        ("J. R. Smith", "John Robert Smith", False),
        ("John R. Smith", "John Robert Smith", False),
        ("Chris Smith", "Christopher Smith", False),
        ("Bill Smith", 'William "Bill" Smith', False),
    ],
)
def test_different_people(one, other, different):
    assert different_people(parse_name(one), parse_name(other)) is different
    assert different_people(parse_name(other), parse_name(one)) is different
