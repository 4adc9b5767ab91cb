"""Random variations of a training document."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from relweave.document import Document
from relweave.training.collage import Collage, Piece, join_pieces
from relweave.training.name_swapping import NameSwapper
from relweave.training.settings import Settings

_HEADINGS_PER_EXCERPT = 0.2
_EXCERPT_SENTENCES = (1, 1, 2, 3)
_EXCERPT_NEIGHBOURS = (0, 0, 0, 1, 2, 3, 5)
_FROM_THE_TOP = 0.35
"""Opening sentences hold the most facts."""


class Variation:
    def __init__(self, documents: Sequence[Document], settings: Settings) -> None:
        self._settings = settings
        self._swap_names = NameSwapper(documents)
        # A collage is as complete as its least complete piece, so each kind keeps to its own.
        self._alike = {
            partial: [document for document in documents if bool(document.partial) == partial and document.sentences]
            for partial in (False, True)
        }

    def __call__(self, document: Document, random: Random, *, excerpt: bool) -> Collage:
        """The document, or an excerpt of it, perhaps with other names and after excerpts of other documents."""
        if not document.sentences:
            return Collage(document, {})
        alike = self._alike[bool(document.partial)]
        wanted = random.choice(_EXCERPT_NEIGHBOURS) if excerpt else random.random() < self._settings.excerpts
        others = [other for other in random.sample(alike, min(wanted, len(alike))) if other is not document]
        pieces = [_excerpt(self._renamed(other, random), random) for other in others]

        document = self._renamed(document, random)
        own = _excerpt(document, random) if excerpt else Piece(document, (0, len(document.text)))
        names = [(m.start, m.end) for entity in document.entities or [] for m in entity.mentions]
        if not excerpt and names and random.random() < _HEADINGS_PER_EXCERPT * self._settings.excerpts:
            pieces.append(Piece(document, min(names)))
        collage = join_pieces([*pieces, own])
        if random.random() < self._settings.recasing:
            text = random.choice((str.lower, str.lower, str.upper))(collage.document.text)
            if len(text) == len(collage.document.text):
                return collage._replace(document=replace(collage.document, text=text))
        return collage

    def _renamed(self, document: Document, random: Random) -> Document:
        return self._swap_names(document, random) if random.random() < self._settings.name_swapping else document


def _excerpt(document: Document, random: Random) -> Piece:
    sentences = document.sentences or []
    first = 0 if random.random() < _FROM_THE_TOP else random.randrange(len(sentences))
    chosen = sentences[first : first + random.choice(_EXCERPT_SENTENCES)]
    return Piece(document, (chosen[0][0], chosen[-1][1]))
