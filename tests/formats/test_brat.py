import pytest

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.record import combine
from tlpdesk.errors import UserError
from tlpdesk.formats.brat import read_brat
from tlpdesk.formats.inputs import InputFile


@pytest.fixture
def pair(write):
    def make(name, text, *lines):
        write(f"{name}.txt", text)
        return write(f"{name}.ann", "".join(line + "\n" for line in lines))

    return make


def read(path):
    file = InputFile(path)
    return list(read_brat(file)), " ".join(file.notices)


def spans(record):
    return [(record.text[s.start : s.end], s.label) for s in combine(record.parts).spans]


def links(record):
    names = [text for text, _label in spans(record)]
    relations = combine(record.parts).relations
    return [(names[r.head], r.label, names[r.tail], r.negated) for r in relations]


def test_sentences_are_finished_passages_with_their_own_offsets(pair):
    (record,), notices = read(pair("wo.1", "Pump ok. 🔧更换油泵。", "T1\tItem 12 14\t油泵"))
    assert (record.id, record.annotator, notices) == ("wo.1", None, "")
    assert spans(record) == [("油泵", "Item")]
    (record,), _ = read(pair("two", "Pump ok. Seal leaks.", "T1\tItem 9 13\tSeal"))
    assert [part.annotation.state for part in record.parts] == [State.DONE] * 2
    assert record.parts[1].annotation.spans[0].key == (0, 4, "Item")


@pytest.mark.parametrize(
    ("raw", "start"),
    [
        ("pump\nok\nseal", 8),
        ("pump\r\nok\r\nseal", 10),
        ("pump\r\nok\r\nseal", 8),
        ("pump\r\nok\nseal", 9),
        ("pump\nok\nseal", 10),
        ("\ufeffpump\r\nok\r\nseal", 11),
        ("\ufeffpump\r\nok\r\nseal", 10),
        ("\ufeffpump\nok\nseal", 9),
    ],
)
def test_offsets_may_count_line_ends_and_the_byte_order_mark(pair, raw, start):
    (record,), _ = read(pair("a", raw, f"T1\tItem {start} {start + 4}\tseal\r"))
    assert record.text == "pump\nok\nseal"
    assert spans(record) == [("seal", "Item")]


def test_gbk(write):
    write("a.txt", "油泵漏油，更换密封圈。".encode("gbk"))
    (record,), _ = read(write("a.ann", "T1\tItem 0 2\t油泵\n".encode("gbk")))
    assert spans(record) == [("油泵", "Item")]


def test_events_attributes_and_notes(pair):
    path = pair(
        "a",
        "pump and fan not leaking oil",
        "E1\tLeak:T3 Theme:T1 Theme2:T2",
        "T1\tItem 0 4\tpump",
        "T2\tItem 9 12\tfan",
        "T3\tLeak 17 24\tleaking",
        "T4\tItem 0 4;25 28\tpump oil",
        "R1\tnear Arg2:T1 Arg1:T2\t",
        "R2\tcauses Arg1:E1 Arg2:T9",
        "*\tAlias T1 T2",
        "A1\tNegation E1",
        "A2\tNegation R1",
        "A3\tConfidence E1 High",
        "N1\tReference T1 Parts:7\tpump",
        "#1\tAnnotatorNotes E1\tchecked twice",
        "#2\tAnnotatorNotes R1\tunsure",
    )
    (record,), notices = read(path)
    found = record.parts[0].annotation.spans
    assert [span.negated for span in found] == [False, False, True, False]
    assert found[2].note == "checked twice"
    assert found[3].key == (0, 28, "Item")
    assert links(record) == [
        ("leaking", "Theme", "pump", False),
        ("leaking", "Theme", "fan", False),
        ("fan", "near", "pump", True),
        ("pump", "Alias", "fan", False),
    ]
    for kind in ("Discontinuous", "Attributes", "Links", "Notes", "Relations"):
        assert kind in notices
    assert notices.count(": 1.") == 5


def test_one_negated_event_of_two_on_a_trigger_negates_its_relations(pair):
    mentions = "T1\tItem 0 4\tpump", "T2\tLeak 5 10\tleaks", "T3\tItem 16 19\tfan"
    events = "E1\tLeak:T2 Theme:T1", "E2\tLeak:T2 Theme:T3", "M1\tNegation E2"
    (record,), _ = read(pair("a", "pump leaks, not fan", *mentions, *events))
    assert not any(span.negated for span in record.parts[0].annotation.spans)
    assert [link[3] for link in links(record)] == [False, True]


def test_annotators_share_passages_that_nobody_crosses(pair, tmp_path):
    text = "Pump ok. Seal leaks. Fan ok. "
    ends = "T1\tItem 0 4\tPump", "T2\tItem 9 13\tSeal"
    pair("export/job/ann/site/1", text, *ends, "R1\thas Arg1:T1 Arg2:T2")
    pair("export/job/bo/site/1", text, "T1\tItem 25 29\tok. ")
    pair("export/job/bo/2", "Belt worn.")
    records, notices = read(tmp_path)
    assert [(r.id, r.annotator) for r in records] == [
        ("2", "bo"),
        ("site/1", "ann"),
        ("site/1", "bo"),
    ]
    for record in records[1:]:
        assert [(part.start, part.end) for part in record.parts] == [(0, 20), (21, 29)]
    assert "ann, bo" in notices


def test_folders_that_share_only_names_are_one_collection(pair, write, tmp_path):
    pair("train/1", "Pump ok.")
    pair("test/1", "Fan ok.")
    pair("test/blank", " ")
    write("test/2.txt", "Belt worn.")
    write("test/._1.ann", b"\0\5\26\7")
    records, notices = read(tmp_path)
    assert [(r.id, r.annotator) for r in records] == [("test/1", None), ("train/1", None)]
    assert "no .ann file: 1" in notices
    assert "no text left out: 1" in notices


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["T1\tItem 0 4\tpump", "T2\tItem 4 8\tseal"], "line 2: The span quotes “seal”"),
        (["T1\tItem 5 99\tseal"], "line 1: The span quotes"),
        (["T1 Item 0 4 pump"], "line 1: Expected a brat line"),
        (["T1\tItem 0 4\tpump", "T1\tItem 5 9\tseal"], "line 2: The id T1 is used twice"),
    ],
)
def test_faults_are_placed(pair, lines, message):
    with pytest.raises(UserError, match=message):
        read(pair("a", "pump seal", *lines))


def test_missing_and_differing_texts_are_refused(pair, write, tmp_path):
    with pytest.raises(UserError, match="no .ann file"):
        read(tmp_path)
    with pytest.raises(UserError, match="Put a.txt in the same folder"):
        read(write("a.ann", "T1\tItem 0 4\tpump\n"))
    for name, text in (("ann", "pump"), ("bo", "pump"), ("cy", "seal")):
        pair(f"team/{name}/1", text)
    with pytest.raises(UserError, match="copies of this text differ"):
        read(tmp_path / "team")


@pytest.mark.parametrize(
    "name",
    [
        *(f"formats/brat/{n}" for n in ("chinese", "dkpro", "tutorial_bio", "tutorial_news")),
        "formats/brat/four_annotators",
        "corpora/materials",
    ],
)
def test_real_folders_keep_every_span(shared, name):
    records, _ = read(shared / name)
    files = list((shared / name).rglob("*.ann"))
    lines = [line for path in files for line in path.read_text("utf-8").split("\n")]
    assert len(records) == len(files)
    assert sum(len(spans(record)) for record in records) == sum(x[:1] == "T" for x in lines)
    assert len({record.annotator for record in records}) == (4 if "four" in name else 1)
    for record in records:
        for part in record.parts:
            part.annotation.check(part.end - part.start)
