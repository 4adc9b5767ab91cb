import json
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

from relweave import Document
from relweave.distant import FactTable, Labeller
from relweave.formats.facts import Triple

ROOT = Path(__file__).parent.parent
BIOGRAPHY = " ".join((ROOT / "examples" / "notes.txt").read_text().split())
COMPANIES = ROOT / "examples" / "companies"
GRIEG = "Edvard Grieg was a composer. He was born in Bergen."


def triples(document):
    return {(fact.head.name, fact.label, fact.tail.name) for fact in document.relations}


def scored(document):
    return [(f.head.name, f.relation, f.tail.name, f.confidence, f.evidence) for f in document.relations]


def mention_texts(document):
    return [[document.text[m.start : m.end] for m in entity.mentions] for entity in document.entities]


def entity(text, name, /, **fields):
    start = text.index(name)
    return {"mentions": [{"start": start, "end": start + len(name)}], **fields}


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def parse_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def invented_name(random):
    return "".join(random.choice("bdfgklmnprstv") + random.choice("aeiou") for _ in range(3)).title()


def mentoring_documents(count, seed):
    """Invented people, one of whom may mentor the other, and an invented town that one of them tends bees in."""
    random = Random(seed)
    records = []
    for _ in range(count):
        one, other, town = (invented_name(random) for _ in range(3))
        template, pair = random.choice(
            [("{} mentors {}.", (0, 1)), ("{} is mentored by {}.", (1, 0)), ("{} waved at {}.", None)]
        )
        keeper = random.randrange(2)
        text = f"{template.format(one, other)} {(one, other)[keeper]} keeps bees in {town}."
        entities = [
            entity(text, one, type="PERSON"),
            entity(text, other, type="PERSON"),
            entity(text, town, type="TOWN"),
        ]
        start = text.rindex((one, other)[keeper])
        entities[keeper]["mentions"].append({"start": start, "end": start + 6})
        relations = [{"head": keeper, "tail": 2, "relation": "BEES", "label": "keeps bees in", "evidence": [1]}]
        if pair:
            relations.append({"head": pair[0], "tail": pair[1], "relation": "MENTORS", "evidence": [0]})
        records.append({"text": text, "entities": entities, "relations": relations})
    return records


def wiki_dump(pages):
    """`pages` maps a title to its wikitext."""
    body = "".join(
        f"<page><title>{escape(title)}</title><ns>0</ns><id>{number}</id>\n"
        f"<revision><id>9</id><text>{escape(text)}</text></revision></page>\n"
        for number, (title, text) in enumerate(pages.items(), start=1)
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">\n{body}</mediawiki>\n'


def fact_table(*rows, **options):
    return FactTable([Triple(*row[:3], (*row, None)[3], "rows", None) for row in rows], **options)


def labels(document):
    return {(fact.head.name, fact.relation, fact.tail.name): fact.evidence for fact in document.relations}


def korean_people(count, seed):
    """Invented biographies whose later sentences omit their subject, and their facts."""
    random = Random(seed)
    records, facts = [], []
    for _ in range(count):
        name = random.choice("김이박최정강") + random.choice("민서도하지윤태") + random.choice("준현빈훈영석")
        born, school, other = ("".join(random.sample("가나다라마바사아자차카타파하", 3)) for _ in range(3))
        later = [
            random.choice([f"{born}에서 태어났다.", f"고향은 {born}이다."]),
            random.choice([f"{school}대학교를 졸업하였다.", f"{school}대학교에서 공부하였다."]),
            f"여름에는 {other}에서 공연하였다.",
        ]
        random.shuffle(later)
        records.append({"text": " ".join([f"{name}은 대한민국의 가수이다.", *later])})
        facts += [(name, "출생지", born), (name, "학교", f"{school}대학교"), (f"{other}시장", "위치", other)]
    return records, facts


def labelled_korean(count, seed):
    records, facts = korean_people(count, seed)
    return [*map(Labeller(fact_table(*facts)), map(Document.from_dict, records))]
