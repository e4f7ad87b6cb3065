"""Whatever is both written and read comes back, and damaged files end only in our own errors."""

import random
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tlpdesk import Annotation, Relation, Span, State, UserError
from tlpdesk.corpus.record import Part, Record, combine
from tlpdesk.corpus.tags import flatten
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.readers import find_reader, read_records
from tlpdesk.formats.writers import WRITERS, WriteOptions
from tlpdesk.text.words import plain_words

SOLID = "泵阀𠮷㙟🔧a_#\\*|[é"
SPACES = " \t\n\r\x0c\x1c\x85\xa0\u2028\u3000"
LABELS = ["部件", "Spare part", "Spare_part", "Item/Pump", "a|b[1]", "*", "_", "x->1-2;", "true"]
IDS = ["007", "7", "../x", "..", "a/b", "A/B", "NUL", "泵" * 90, "spec.md"]
_numbers = count()
quick = settings(max_examples=20)


@st.composite
def passages(draw):
    """A text that starts and ends with a visible character, and spans that do."""
    inner = draw(st.text(SOLID + SPACES, max_size=12))
    text = draw(st.sampled_from(SOLID)) + inner + draw(st.sampled_from(SOLID))
    solid = st.sampled_from([at for at, c in enumerate(text) if not c.isspace()])
    edges = st.tuples(solid, solid, st.sampled_from(LABELS))
    keys = draw(
        st.lists(
            edges.map(lambda e: (min(e[:2]), max(e[:2]) + 1, e[2])),
            min_size=1,
            max_size=4,
            unique=True,
        )
    )
    index = st.integers(0, len(keys) - 1)
    links = draw(
        st.lists(st.tuples(index, index, st.sampled_from(LABELS)), max_size=3, unique=True)
    )
    relations = tuple(Relation(*link) for link in links if link[0] != link[1])
    return text, Annotation(State.DONE, tuple(Span(*key) for key in keys), relations)


@st.composite
def documents(draw):
    made = []
    for name in draw(st.lists(st.sampled_from(IDS), min_size=1, max_size=3, unique=True)):
        text, parts = "", []
        for own, annotation in draw(st.lists(passages(), min_size=1, max_size=2)):
            text += draw(st.sampled_from(["", " ", "\n", " \n\n"])) if text else ""
            parts.append(Part(len(text), len(text) + len(own), annotation))
            text += own
        made.append(Record(name, text, tuple(parts), {"asset": "A"}))
    return made


def there_and_back(factory, records, name, suffix="", **options):
    target = factory.getbasetemp() / f"trip-{next(_numbers)}" / f"out{suffix}"
    WRITERS[name].save(records, target, WriteOptions(plain_words, **options))
    assert {path.name for path in target.parent.iterdir()} <= {target.name, "out.labelling.xml"}
    # A handful of characters is too little to tell an encoding by.
    file = InputFile(target, ReadOptions(encoding="utf-8"))
    assert find_reader(file).name == ("conll" if name == "bio" else name)
    return list(read_records(file))


def claims(records):
    return {(r.id, r.annotator): (r.text, combine(r.parts).claims()) for r in records}


def quoted(records, tidy=str):
    """The spans and relations, by their text instead of their offsets."""
    found = []
    for record in records:
        whole = combine(record.parts)
        spans = [(tidy(record.text[s.start : s.end]), s.label) for s in whole.spans]
        found += spans + [(*spans[r.head], r.label, *spans[r.tail]) for r in whole.relations]
    return sorted(found)


def team(records):
    return [
        Record(r.id, r.text, r.parts, r.meta, annotator)
        for r in records
        for annotator in (None, "李 工", "b@example.com")
    ]


@pytest.mark.parametrize(("name", "suffix"), [("doccano", ".jsonl"), ("label-studio", ".json")])
@quick
@given(records=documents())
def test_json_keeps_ids_text_and_metadata(tmp_path_factory, name, suffix, records):
    back = there_and_back(tmp_path_factory, records, name, suffix)
    assert claims(back) == claims(records)
    assert [record.meta for record in back] == [record.meta for record in records]


@pytest.mark.parametrize(("name", "suffix"), [("doccano", ".zip"), ("label-studio", ".json")])
@quick
@given(records=documents().map(team))
def test_json_keeps_every_layer(tmp_path_factory, name, suffix, records):
    back = there_and_back(tmp_path_factory, records, name, suffix, every_layer=True)
    assert claims(back) == claims(records)


def line_feeds(text):
    return text.replace("\r\n", "\n").replace("\r", "\n")


@quick
@given(documents(), st.booleans(), st.sampled_from(["", ".zip"]))
def test_brat(tmp_path_factory, records, is_team, suffix):
    records = team(records) if is_team else records
    back = there_and_back(tmp_path_factory, records, "brat", suffix, every_layer=is_team)
    assert {(r.id, r.annotator, r.text) for r in back} == {
        (r.id, r.annotator, line_feeds(r.text)) for r in records
    }
    assert quoted(back) == quoted(records, line_feeds)


@quick
@given(documents(), st.booleans(), st.sampled_from(["", ".zip"]))
def test_webanno(tmp_path_factory, records, is_team, suffix):
    records = team(records) if is_team else records
    back = there_and_back(tmp_path_factory, records, "webanno", suffix, every_layer=is_team)

    def unnamed(own):
        return sorted((r.text, str(r.annotator), len(r.parts), quoted([r])) for r in own)

    assert unnamed(back) == unnamed(records)


@quick
@given(documents())
def test_webanno_in_one_file(tmp_path_factory, records):
    (back,) = there_and_back(tmp_path_factory, records, "webanno", ".tsv")
    assert back.text == "\n".join(record.text for record in records)
    assert quoted([back]) == quoted(records)


def flat(records):
    """Each passage as a document, with the spans that one row of tags can hold."""
    for record in records:
        for part in record.parts:
            text, kept = record.text_of(part), tuple(flatten(part.annotation.spans))
            yield Record("", text, (Part(0, len(text), Annotation(State.DONE, kept)),))


@quick
@given(documents(), st.sampled_from(["", ".jsonl"]))
def test_hugging_face(tmp_path_factory, records, suffix):
    def side(text):
        return ("train", "dev", "test")[len(text) % 3]

    back = there_and_back(tmp_path_factory, records, "huggingface", suffix, side=side)
    assert sorted(r.text for r in back) == sorted(r.text for r in flat(records))
    assert quoted(back) == quoted(flat(records))
    assert all(record.meta == {"split": side(record.text)} for record in back)


@quick
@given(documents())
def test_conll(tmp_path_factory, records):
    def unspaced(text):
        return "".join(text.split())

    back = there_and_back(tmp_path_factory, records, "bio", ".bio")
    expected = [(text, "_".join(label.split())) for text, label in quoted(flat(records), unspaced)]
    assert quoted(back, unspaced) == sorted(expected)


def test_damaged_files_end_in_our_own_errors(tmp_path, write):
    spans = Span(1, 3, "Item", negated=True, note="why"), Span(4, 8, "Problem"), Span(1, 8, "All")
    annotation = Annotation(State.DONE, spans, (Relation(0, 1, "has"),), categories=("urgent",))
    record = Record("a", "🔧油泵 leak", (Part(0, 8, annotation),), {"n": 1})
    targets = {"doccano": "d.jsonl", "label-studio": "l.json", "webanno": "w.tsv", "brat": "b"}
    for name, target in (targets | {"huggingface": "h.jsonl", "bio": "c.bio"}).items():
        WRITERS[name].save([record], tmp_path / target, WriteOptions(plain_words))
    write("y.ann", "[@油[@泵#Item*]#All*] [$leak#Problem*]\n")
    write("u.conllu", "# text = 泵漏\n" + "1\t泵\t_\t_\t_\t_\t0\t_\t_\tNE=B-I\n" * 2)
    write("p.jsonl", [{"text": "泵", "spans": [{"start": 0, "end": 1}], "answer": "accept"}])
    chance = random.Random(1)
    scraps = [b"", b"0", b"9", b"-", b"\t", b"\n", b"|", b"[1]", b'"', b"null", b"[]", b"\\"]
    refused = 0
    for path in [
        *sorted(p for p in tmp_path.glob("?.*") if p.suffix != ".xml"),
        tmp_path / "b/a.ann",
    ]:
        whole = path.read_bytes()
        for _trial in range(60):
            at = chance.randrange(len(whole))
            path.write_bytes(whole[:at] + chance.choice(scraps) + whole[at + chance.randrange(3) :])
            refused += 1
            with suppress(UserError):
                for found in read_records(InputFile(path, ReadOptions(encoding="utf-8"))):
                    for part in found.parts:
                        assert all(
                            0 <= s.start < s.end <= part.end - part.start
                            for s in part.annotation.spans
                        )
                refused -= 1
    assert 100 < refused < 500
