import bz2
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import GRIEG, parse_jsonl
from relweave import InputError, RelweaveError
from relweave.knowledge import KnowledgeStore
from relweave.knowledge.build import Source, build_store

PROBASE = "fruit\tapple\t6\ncompany\tapple\t2\nfruit\tkiwi\t1\n"
APPLE = {"fruit": 0.75, "company": 0.25}
DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">
<siteinfo><namespaces><namespace key="6">Datei</namespace><namespace key="1">Talk</namespace></namespaces></siteinfo>
<page><title>Lake Orva (Norway)</title><ns>0</ns><revision><text>{{Infobox|depth=9}}
[[Datei:Orva.jpg|thumb|The [[lake]] at dawn]]
'''Lake Orva''' ({{IPA|orva}}) is a [[lake]] in [[Norway|the north]].&lt;ref&gt;A book.&lt;/ref&gt;&lt;!-- check --&gt;
{| class="wikitable"
| depth || 9
|}
== Use ==
* a list

It holds [https://example.org trout] &amp;amp; char.

A third paragraph.
[[Category:Lakes]]</text></revision></page>
<page><title>Orva</title><ns>0</ns><redirect title="Lake Orva (Norway)"/><revision><text>x</text></revision></page>
<page><title>Old Orva</title><revision><text>#redirect [[Lake Orva (Norway)#Use]]</text></revision></page>
<page><title>Talk:Orva</title><revision><text>A discussion.</text></revision></page>
<page><title>Orvas</title><ns>0</ns><revision><text>Orvas may mean: {{disambiguation}}</text></revision></page>
</mediawiki>
"""


@pytest.fixture
def build(tmp_path):
    """Builds from files given as suffix and content, and returns the store alone and the errors."""

    def run(*files, columns=None, **options):
        sources, errors = [], []
        for index, (suffix, content) in enumerate(files):
            path = tmp_path / f"{index}{suffix}"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            sources.append(Source(path, columns=columns))
        output = tmp_path / "a [b] 'c'" / "store"
        build_store(sources, output, on_error=errors.append, **options)
        return KnowledgeStore([output]), [str(error).removeprefix(f"{tmp_path}/") for error in errors]

    return run


def concepts(store, name):
    profile = store.lookup(name, limit=None)
    return profile and {concept.name: pytest.approx(concept.weight) for concept in profile.concepts}


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".txt", PROBASE),
        (".tsv.bz2", bz2.compress(PROBASE.encode())),
        ("", "\ufeff" + PROBASE.replace("\n", "\r\n\r\n")),
        (".txt", PROBASE.replace("\t", ",")),
        (".CSV", PROBASE.replace("\t", " ; ").replace("\n", ";;\n")),
        (".csv", '"fruit","apple","6"\n"company","apple","2"\n'),
        (".csv", "Count,Instance,Concept\n6,apple,fruit\n2,APPLE,company\n"),
        (".csv", "My fruit list;;\n;;\nName;Concept;Weight\napple;fruit;0,75\n;;\napple;company;0,25\n"),
        (".csv", "name,concepts,weights\napple,fruit | company,3|1\n"),
        (".txt", "name\tconcept\napple\tfruit\nApple\tfruit\napple\tcompany\nname\tconcept\napple\tfruit\n"),
    ],
    ids=range(10),
)
def test_a_table_reads_the_same_however_it_is_saved(build, suffix, content):
    store, errors = build((suffix, content))
    assert (concepts(store, "Apple"), errors) == (APPLE, [])


def test_raw_counts_are_kept_best_first(build):
    store, _ = build((".txt", PROBASE))
    assert [(concept.name, concept.raw_count) for concept in store.lookup("apple").concepts] == [
        ("fruit", 6),
        ("company", 2),
    ]
    assert [concept.weight for concept in store.lookup("apple", limit=1).concepts] == [0.75]


def test_an_option_gives_another_order(build):
    store, _ = build((".txt", "São_Paulo\tis\tbig_city\n"), columns=["instance", "-", "concept"])
    assert concepts(store, "SA\u0303O PAULO") == {"big city": 1}


def test_rows_of_another_shape_stop_the_build_with_the_fix(build):
    with pytest.raises(InputError, match="the rows are not `concept, instance, count`: add a header, or set --columns"):
        build((".txt", "apple\tis\tfruit\n" * 3))


def test_a_malformed_row_is_named_and_the_rest_is_built(build):
    bad = [b"a\tb\t-1", b"a\tb\tmany", b"a\tb\tnan", b"a\tb\t1,234", b"a\tb", b"a\tb\t1\tc", b"\tb\t1", b"a\t\xe9\t1"]
    store, errors = build((".txt", PROBASE.encode() + b"\n".join([*bad, b'size\t"12 inch\t1', b"x\tb\t0", b"x\ty\t1"])))
    assert sorted(int(error.split(":")[1]) for error in errors) == list(range(4, 12))
    assert [concepts(store, name) for name in ("apple", "b", '"12 inch', "y")] == [APPLE, None, {"size": 1}, {"x": 1}]


def test_thousands_may_be_marked_by_spaces(build):
    store, _ = build((".csv", "name,concept,count\nAcme,firm,1\xa0200\nAcme,brand,400\n"))
    assert concepts(store, "Acme") == {"firm": 0.75, "brand": 0.25}


def test_a_point_that_may_mark_thousands_is_not_guessed_at(build):
    store, [error] = build((".csv", "name;concept;count\nOrva;lake;1.200\nOrva;town;1.5\n"))
    assert (concepts(store, "Orva"), error[:7]) == ({"town": 1}, "0.csv:2")


def test_a_users_table_has_aliases_and_descriptions(build):
    rows = 'name,concept,aliases,description\nZentek,firm,ZT;Zentek AS,"Makes ""chips"",\nin Oslo"\nBad,"open\nKo,cat\n'
    store, errors = build((".csv", rows))
    assert store.lookup("zt") == store.lookup("Zentek")
    assert store.lookup("Zentek AS").description == 'Makes "chips", in Oslo'
    assert concepts(store, "Ko") == {"cat": 1}
    assert [error.split(": ")[:2] for error in errors] == [["0.csv:4", "a cell is badly quoted, or too long"]]


def test_counts_add_up_and_the_first_description_wins(build):
    own = "name,concept,weight,description,aliases\nApple,company,4,{},kiwi\n"
    store, _ = build((".txt", PROBASE), (".csv", own.format("the first")), (".csv", own.format("a second")))
    assert concepts(store, "apple") == {"company": 10 / 16, "fruit": 6 / 16}
    assert store.lookup("apple").description == "the first"
    assert concepts(store, "kiwi") == {"fruit": 1}


def test_conceptnet(build):
    def row(relation, start, end, weight):
        return f"/a/[x]\t/r/{relation}\t/c/{start}\t/c/{end}\t{json.dumps({'weight': weight})}\n"

    rows = [
        row("IsA", "en/ice_axe/n/wn", "en/tool/n", 3.0),
        row("IsA", "en/ice_axe", "en/climbing_gear", 1.0),
        row("UsedFor", "en/ice_axe", "en/climbing", 9.0),
        row("IsA", "fr/piolet", "fr/outil", 1.0),
        row("IsA", "en/ice_axe", "en/toy", -1.0),
    ]
    store, [error] = build((".csv", "".join(rows)))
    assert concepts(store, "ice axe") == {"tool": 0.75, "climbing gear": 0.25}
    assert (store.lookup("piolet"), error[:7]) == (None, "0.csv:5")
    assert concepts(build((".csv", "".join(rows)), language="fr")[0], "piolet") == {"outil": 1}


def test_wikidata(build):
    def item(number, label, description, sitelinks=0, is_a=(), **more):
        claims = [{"mainsnak": {"datavalue": {"value": value}}, "rank": rank} for value, rank in is_a]
        fields = {"labels": {"en": {"value": label}}, "descriptions": {"en": {"value": description}}, "aliases": []}
        links = {f"wiki{index}": {} for index in range(sitelinks)}
        return json.dumps({"id": f"Q{number}", **fields, "claims": {"P31": claims}, "sitelinks": links, **more})

    items = [
        item(1, "Orva", "an obscure film", 1, [({"id": "Q4"}, "normal"), ({"id": "Q99"}, "normal")]),
        item(
            2,
            "Orva",
            "a lake",
            3,
            [({"numeric-id": 3}, "normal"), ({"id": "Q4"}, "deprecated")],
            aliases={"en": [{"value": "Orvatn"}]},
        ),
        '{"id": ',
        item(3, "lake", "a body of water"),
        item(4, "film", "moving pictures"),
    ]
    store, [error] = build((".json", "[\n" + ",\n".join(items) + "\n]\n"))
    assert concepts(store, "Orvatn") == {"lake": 0.75, "film": 0.25}
    profile = store.lookup("Orva")
    assert (profile.description, profile.concepts[0].description) == ("a lake", "a body of water")
    assert error.startswith("0.json:4: not a Wikidata entity")


def test_mediawiki_gives_two_paragraphs_of_prose_and_redirects(build):
    store, errors = build((".xml", DUMP), (".txt", "fishing spot\torva\t2\n"))
    for name in ("Lake Orva (Norway)", "Lake Orva", "Orva", "Old Orva"):
        assert store.lookup(name).description == "Lake Orva is a lake in the north. It holds trout & char."
    assert concepts(store, "Orva") == {"fishing spot": 1}
    assert (store.lookup("Talk:Orva"), store.lookup("Orvas"), errors) == (None, None, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw cities such as Oslo, New\nYork, and Rio de Janeiro today.", "Oslo, New York, Rio de Janeiro: city"),
        ("Metals such as copper and zinc conduct well.", "copper, zinc: metal"),
        ("It suits such authors as Ibsen or Hamsun.", "Ibsen, Hamsun: author"),
        ("They asked Zentek, Orva Ltd and other law firms for help.", "Zentek, Orva Ltd: law firm"),
        ("Many countries, including Norway and the United States, signed.", "Norway, United States: country"),
        ("She likes fruits, especially mangoes.", "mangoes: fruit"),
        ("Ana Ruiz (born 1950) is a Spanish painter from Vigo.", "Ana Ruiz: painter"),
    ],
)
def test_hearst_patterns(build, text, expected):
    names, concept = expected.split(": ")
    store, _ = build((".txt", text))
    assert [concepts(store, name) for name in names.split(", ")] == [{concept: 1}] * len(names.split(", "))


def test_a_corpus_gives_counts_and_a_denial_gives_none(build):
    texts = ["Zorp is a drug."] * 3 + ["Towns such as Zorp are small.", "Zorp is not a planet. It is a fruit."]
    store, _ = build((".jsonl", "\n".join(json.dumps({"text": text}) for text in texts)))
    assert concepts(store, "Zorp") == {"drug": 0.75, "town": 0.25}
    assert store.lookup("It") is None


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".xml", DUMP[:-200], r"0.xml:\d+: not a whole MediaWiki dump"),
        (".txt.bz2", bz2.compress(PROBASE.encode())[:-9], "cannot be read"),
        (".csv", PROBASE.encode("utf-16"), "--encoding"),
        (".txt", "Nothing to learn here.", "gave no concepts or descriptions"),
        (".pdf", "%PDF", "cannot tell what kind of source"),
    ],
    ids=range(5),
)
def test_a_failed_build_leaves_the_store_whole(build, tmp_path, suffix, content, cause):
    build((".tsv", PROBASE))
    with pytest.raises(RelweaveError, match=cause):
        build((suffix, content))
    [store] = (tmp_path / "a [b] 'c'").iterdir()
    assert concepts(KnowledgeStore([store]), "apple") == APPLE


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b", "null", "\\n"]), st.text("aé'\\,", min_size=1, max_size=2), st.integers(1, 9)
        ),
        min_size=1,
    )
)
def test_weights_are_shares_of_the_summed_counts(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("store")
    (folder / "a.tsv").write_text("name\tconcept\tcount\n" + "".join(f"{n}\t{c}\t{count}\n" for n, c, count in rows))
    build_store([folder / "a.tsv"], folder / "store")
    for name in {name for name, _, _ in rows}:
        counts = Counter(concept for own, concept, count in rows if own == name for _ in range(count))
        assert concepts(KnowledgeStore([folder / "store"]), name) == {c: n / counts.total() for c, n in counts.items()}


def test_the_command_builds_a_store_that_lies_over_the_built_in_one(relweave, tmp_path):
    counts, own, store = tmp_path / "counts.txt", tmp_path / "own.csv", tmp_path / "own.sqlite"
    counts.write_text("Bergen\tracehorse\t3\nBergen\trucksack\tsome\n")
    own.write_text("name,description,owner\nEdvard Grieg,a parrot,Ana\n")
    done = relweave(
        "knowledge", "build", counts, own, "--columns", f"{counts}=name,concept,count", "-o", store, status=1
    )
    assert f"{counts}:2: the count 'some'" in done.stderr
    assert "the column 'owner' is not used" in done.stderr
    shown = json.loads(relweave("knowledge", "show", "bergen", "--knowledge", store, "--json").stdout)
    assert (shown["concepts"], "Norway" in shown["description"]) == ([{"name": "racehorse", "weight": 1}], True)
    [record] = parse_jsonl(relweave("extract", "-", "--knowledge", store, stdin=GRIEG.encode()).stdout)
    assert [one["concepts"][0]["name"] for one in record["entities"]] == ["composer", "racehorse"]
    assert "is also an input" in relweave("knowledge", "build", own, "-o", own, status=2).stderr
