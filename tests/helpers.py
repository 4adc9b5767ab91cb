import json
from pathlib import Path
from random import Random

ROOT = Path(__file__).parent.parent
BIOGRAPHY = " ".join((ROOT / "examples" / "notes.txt").read_text().split())
GRIEG = "Edvard Grieg was a composer. He was born in Bergen."


def triples(document):
    return {(fact.head.name, fact.label, fact.tail.name) for fact in document.relations}


def scored(document):
    return [(f.head.name, f.relation, f.tail.name, f.confidence, f.evidence) for f in document.relations]


def mention_texts(document):
    return [[document.text[m.start : m.end] for m in entity.mentions] for entity in document.entities]


def entity(text, name, **fields):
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
