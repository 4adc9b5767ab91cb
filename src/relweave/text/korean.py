"""Korean particles, which attach to a name with no space."""

import re
import unicodedata
from functools import lru_cache

_ANYWHERE = "의|에서|에게서?|에|께서?|한테|도|만큼|만|부터|까지|보다|처럼|마다|조차|마저|밖에|뿐|대로|같이|들|님"
_AFTER_CONSONANT = "은|이|을|과|으로[서써]?|이나|이랑|이란"
_AFTER_VOWEL = "는|가|를|와|로[서써]?|나|랑|란"
_ENDING = "다|고|며|자|나|지만|기도|기에|던|으며|으나|는데|라고|라는|라서|라|므로|어서|면서"
_COPULA = f"이(?:었|였)?(?:{_ENDING})|인데|인|임|입니다"
_ONE = f"{_ANYWHERE}|{_AFTER_CONSONANT}|{_AFTER_VOWEL}|{_COPULA}"
_FIRST = {
    "consonant": f"{_ANYWHERE}|{_AFTER_CONSONANT}|{_COPULA}",
    "rieul": f"{_ANYWHERE}|{_AFTER_CONSONANT}|{_COPULA}|로[서써]?",
    "vowel": f"{_ANYWHERE}|{_AFTER_VOWEL}|{_COPULA}|(?:였)?(?:{_ENDING})(?<![^였]자)(?<![^였]고)",
    "unknown": f"{_ONE}|였(?:{_ENDING})|다|라는|라고",
}
_PARTICLES = {sound: re.compile(f"(?:{first})(?:{_ONE}){{0,2}}") for sound, first in _FIRST.items()}
_FINALS, _RIEUL = 28, 8

HANGUL = "가-힣\u1100-\u11ff"


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣" or "\u1100" <= character <= "\u11ff"


@lru_cache(maxsize=1 << 16)
def are_particles(before: str, rest: str) -> bool:
    """Whether `rest` can end a word after the character `before`. Their forms depend on its last sound."""
    if "가" <= before <= "힣":
        final = (ord(before) - ord("가")) % _FINALS
        sound = "rieul" if final == _RIEUL else "consonant" if final else "vowel"
    else:
        sound = "unknown"
    return bool(_PARTICLES[sound].fullmatch(unicodedata.normalize("NFC", rest)))
