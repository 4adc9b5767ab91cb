"""What the `linear` preset reads of a pair: letters and words of its names, and around and between them."""

import re
from functools import cache
from itertools import pairwise

from relweave.linear.hashed import Part
from relweave.linear.pairs import Instance, Reading
from relweave.linear.roles import Roles, roles_beside
from relweave.linear.words import TOKEN, pieces, shape
from relweave.text.korean import is_hangul
from relweave.text.names import name_key
from relweave.text.subjects import Named

_ASIDE = re.compile(r"\([^()]*\)")
_NEAR = 4
_REACH = 120
_MOST_BETWEEN = 12
_LONGEST_GAP = 1000
_MOST_OF_SENTENCE = 600


class PairFeatures:
    """Parts that several pairs share are one object, so that each is scored once."""

    def __init__(self, reading: Reading, roles: Roles) -> None:
        self._roles = roles
        self._reading = reading
        self._text = reading.text
        self._introductions = {entity: index for index, entity in reversed(list(enumerate(reading.subjects)))}
        self._own = next((subject for subject in reading.subjects if subject is not None), None)
        self._name, self._entity = cache(self._name_of), cache(self._entity_parts)
        self._context, self._sentence = cache(self._context_parts), cache(self._sentence_part)

    def __call__(self, instance: Instance, *, nameless: bool = False) -> list[Part]:
        sentence, head, tail, head_mention, tail_mention = instance
        # "based in Oslo" speaks of the subject, so what is learned of such pairs must not pass to the others.
        about = "s" if self._reading.subjects[sentence] in (head, tail) else "-"
        return [
            *self._entity("h", head, nameless),
            *self._entity("t", tail, nameless),
            *([] if nameless else (self._role_part("h", head, tail), self._role_part("t", tail, head))),
            *self._context(f"{about}h", sentence, head_mention),
            *self._context(f"{about}t", sentence, tail_mention),
            self._sentence(sentence),
            *self._pair_parts(instance),
        ]

    def _name_of(self, entity: int) -> str:
        """As the text has it. A label's own name may say more than extraction could know."""
        mentions = self._reading.entities[entity].mentions
        return " ".join(max((self._text[one.start : one.end] for one in mentions), key=len).split())[:_REACH]

    def _role_part(self, end: str, entity: int, partner: int) -> Part:
        keys = self._reading.keys
        return tuple(f"{end}r {role}" for role in roles_beside(self._roles, keys[entity], keys[partner]))

    def _entity_parts(self, end: str, entity: int, nameless: bool) -> list[Part]:
        name = self._name(entity)
        looks = (f"{end}~ {shape(name)}", f"{end}type {self._reading.entities[entity].type}")
        parts: list[Part] = [looks]
        if not nameless:
            key = name_key(name)
            masked = f"^{re.sub('[0-9]', '0', key)}$"
            sizes = (1, 2, 3) if is_hangul(name[-1]) else (3, 4)
            grams = sorted({masked[start : start + size] for size in sizes for start in range(len(masked) - size + 1)})
            endings = (masked[-2:], masked[-3:], masked.split()[-1])
            parts += [tuple(f"{end}n {gram}" for gram in grams), (f"{end}= {key}", f"{end}# {min(len(key), 9)}")]
            parts.append(tuple(f"{end}$ {ending}" for ending in endings))
        if entity in self._introductions:
            words = self._words(*self._reading.spans[self._introductions[entity]])
            kind = words[-6:] if is_hangul(name[-1]) else words[:20]
            parts.append(tuple(dict.fromkeys(f"{end}i {piece}" for word in kind for piece in pieces(word))))
        return parts

    def _context_parts(self, end: str, sentence: int, named: Named | None) -> list[Part]:
        if named is None:
            return []
        start, stop = self._reading.spans[sentence]
        before = self._masked(sentence, max(start, named.start - _REACH), named.start)[::-1][:_NEAR]
        after = self._masked(sentence, named.end, min(stop, named.end + _REACH))[:_NEAR]
        beside = [
            f"{end}{side}{place} {piece}"
            for side, words in (("<", before), (">", after))
            for place, word in enumerate([*words, "|"][:2])
            for piece in pieces(word)
        ]
        near = [
            f"{end}{side} {piece}"
            for side, words in (("<", before), (">", after))
            for word in words
            for piece in pieces(word)
        ]
        near += [f"{end}<< {' '.join(before[:2]).lower()}", f"{end}>> {' '.join(word[:2] for word in after[:2])}"]
        return [tuple(beside), tuple(dict.fromkeys(near))]

    def _sentence_part(self, sentence: int) -> Part:
        return tuple(
            dict.fromkeys(
                f"s {piece}" for word in self._words(*self._reading.spans[sentence]) for piece in pieces(word)[:3]
            )
        )

    def _pair_parts(self, instance: Instance) -> list[Part]:
        sentence, head, tail, one, other = instance
        subject = self._reading.subjects[sentence]
        order = "h omitted" if one is None else "t omitted" if other is None else "ht" if one < other else "th"
        role = "".join(str(int(entity in (head, tail)) + int(entity == tail)) for entity in (subject, self._own))
        head_name, tail_name = self._name(head), self._name(tail)
        first = sentence == self._introductions.get(subject)
        traits = [order, f"{order} {role}", f"{role} {first}", f"{role} {shape(tail_name)} {first}"]
        traits += [f"{shape(head_name)} {shape(tail_name)}", f"ends {head_name[-1]} {tail_name[-1]}"]
        traits += [f"within {head_name in tail_name} {tail_name in head_name} {head_name[:2] == tail_name[:2]}"]
        between = []
        if one and other:
            stop = max(one.start, other.start)
            words = self._masked(sentence, max(min(one.end, other.end), stop - _LONGEST_GAP), stop)
            traits += [f"{order} {len(words).bit_length()}", f"{order} {min(words.count('@'), 4)} names"]
            if len(words) <= _NEAR:
                traits.append(f"{order} = {' '.join(words).lower()}")
            if len(words) > _MOST_BETWEEN:
                words = words[: _MOST_BETWEEN // 2] + words[-_MOST_BETWEEN // 2 :]
            between = [f"{order} {piece}" for word in words for piece in pieces(word)[:3]]
            between += [f"{order} {a.lower()} {b.lower()}" for a, b in pairwise(words)]
        elif named := one or other:
            start, stop = self._reading.spans[sentence]
            words = self._masked(sentence, max(start, named.start - _REACH), named.start)[-2:]
            words += ["@", *self._masked(sentence, named.end, min(stop, named.end + _REACH))[:3]]
            between = [f"{order} {a.lower()[:6]} {b.lower()[:6]}" for a, b in pairwise(words)]
        return [tuple(f"p {trait}" for trait in traits), tuple(dict.fromkeys(f"b {one}" for one in between))]

    def _words(self, start: int, stop: int) -> list[str]:
        return re.findall(r"\w+", _ASIDE.sub("", self._text[start : min(stop, start + _MOST_OF_SENTENCE)]))

    def _masked(self, sentence: int, start: int, stop: int) -> list[str]:
        """The tokens of part of a sentence, with `@` for each name."""
        tokens = []
        for named in self._reading.sentences.mentions_within(sentence, start, stop):
            tokens += [*TOKEN.findall(self._text, start, named.start), "@"]
            start = named.end
        return tokens + TOKEN.findall(self._text, start, stop)
