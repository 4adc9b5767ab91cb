"""Names that stand for a place, and names that mean another thing in each place."""

import re

from relweave.knowledge import KnowledgeStore
from relweave.text.names import name_key

# The rule below misses these. "Latin" is no place at all.
_IRREGULAR = {
    "american": "United States",
    "british": "United Kingdom",
    "czech": "Czech Republic",
    "dutch": "Netherlands",
    "irish": "Ireland",
    "latin": "Latin",
}
_ADJECTIVE = re.compile(r"\w{3}.*(?:an|ese|ish|ek)s?")
_INSTITUTION_WORDS = (
    "the|of|and|national|federal|royal|supreme|high|central|house|congress|parliament|senate|assembly|representatives"
    "|commons|chamber|deputies|government|cabinet|council|court|ministry|department|army|navy|air|force|forces|armed"
    "|police|bank|union|party|labou?r|liberal|conservative|democrat(?:ic)?|republican|socialist|communist|green|social"
    "|premier|first|second|league|division|defen[cs]e|education|finance|health|justice|interior|foreign|affairs"
)
_INSTITUTION = re.compile(rf"(?:(?:{_INSTITUTION_WORDS})s?(?: |$))+", re.IGNORECASE)


def place_of_adjective(name: str, store: KnowledgeStore) -> str | None:
    """Canada for "Canadian"."""
    key = name_key(name)
    if irregular := _IRREGULAR.get(key.removesuffix("s")):
        return irregular
    profile = store.lookup(name, "LOC") if _ADJECTIVE.fullmatch(key) else None
    return profile.name if profile and profile.name.startswith(name[:3].title()) else None


def is_local_institution(name: str) -> bool:
    """Many countries have their own "Senate" or "Labour Party"."""
    return bool(_INSTITUTION.fullmatch(name))
