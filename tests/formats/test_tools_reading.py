import json
import re
from zipfile import ZipFile

import pytest

from tlpdesk import State, UserError
from tlpdesk.corpus.record import combine
from tlpdesk.errors import OffsetsError
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.readers import find_reader, read_records


def read(path, **options):
    file = InputFile(path, ReadOptions(**options))
    return list(read_records(file)), " ".join(file.notices)


def spans(record):
    return [(record.text[s.start : s.end], s.label) for s in combine(record.parts).spans]


def links(record):
    names = [text for text, _label in spans(record)]
    return [(names[r.head], r.label, names[r.tail]) for r in combine(record.parts).relations]


def state(record):
    return combine(record.parts).state


@pytest.mark.parametrize(
    "line",
    [
        {"text": "pump", "spans": [{"start": 0, "end": 4, "label": "P"}], "label": []},
        {"text": "pump", "label": "mechanical", "answer": "yes", "data": {"a": 1}},
        {"text": "pump", "labels": ["a", "b"], "tokens": ["pump"]},
        {"id": 1, "text": "pump", "meta": {"entities": [[0, 4, "P"]]}},
    ],
)
def test_our_own_jsonl_is_no_other_tools(write, line):
    assert find_reader(InputFile(write("a.jsonl", [line]))).name == "jsonl"


def test_doccano_asks_only_where_both_readings_are_possible_and_differ(write):
    def marked(text, start, end, **options):
        path = write("a.jsonl", [{"text": text, "label": [[start, end, "P"]]}])
        return spans(read(path, **options)[0][0])[0][0]

    assert marked("油泵漏油🔧", 0, 2) == "油泵"
    assert marked("🔧油泵", 2, 4) == marked("🔧油泵", 1, 3) == "油泵"
    with pytest.raises(OffsetsError, match="line 1: .*“泵漏”.*“油泵”"):
        marked("🔧油泵漏油", 2, 4)
    assert marked("🔧油泵漏油", 2, 4, offsets="utf-16") == "油泵"
    assert marked("🔧油泵漏油", 2, 4, offsets="code-points") == "泵漏"
    with pytest.raises(UserError, match="from 2 to 9 does not fit"):
        marked("油泵", 2, 9)


def test_old_doccano_names_its_labels_and_users_by_number(write):
    marks = [{"label": n, "start_offset": 0, "end_offset": 2 * n, "user": n} for n in (1, 2)]
    path = write("a.jsonl", [{"id": 4, "text": "pump", "annotations": marks, "meta": {"a": 1}}])
    assert "label_config.json" in read(path)[1]
    write("label_config.json", '[{"id": 1, "text": "Item"}, {"id": 2, "text": "Part"}]')
    records, notices = read(path)
    assert [(r.id, r.annotator, r.meta, spans(r)) for r in records] == [
        (4, "user 1", {"a": 1}, [("pu", "Item")]),
        (4, "user 2", {"a": 1}, [("pump", "Part")]),
    ]
    assert not notices


def test_doccano_files_of_one_export_are_annotators_even_unzipped(write):
    lines = [
        {"id": 1, "data": "pump", "label": []},
        {"id": 2, "data": "fan", "label": [[0, 3, "P"]]},
    ]
    records, notices = read(path := write("ann.jsonl", lines))
    assert [(r.annotator, state(r)) for r in records] == [(None, State.TODO), (None, State.DONE)]
    assert "not yet annotated: 1" in notices
    write("bo.jsonl", lines)
    assert read(path)[0][1].annotator == "ann"


def region(name, start, end, kind="labels", **value):
    return {"id": name, "type": kind, "value": {"start": start, "end": end, **value}}


def test_label_studio(write):
    result = [
        {"type": "relation", "from_id": "a", "to_id": "b", "direction": "left", "labels": ["of"]},
        {"type": "relation", "from_id": "a", "to_id": "b", "direction": "right"},
        region("b", 5, 12, "choices", choices=["Negated"]),
        region("a", 0, 4, text="pump", labels=["Item"]),
        region("b", 5, 12, text="no\\nleak", labels=["Problem", "State"]),
        region("a", 0, 4, "rating", rating=3),
        {"type": "choices", "value": {"choices": ["urgent"]}},
        {"type": "rating", "value": {"rating": 3}},
    ]
    works = [
        {"completed_by": {"id": 1, "email": "a@example.com"}, "result": result},
        {"completed_by": 2, "result": [], "was_cancelled": True},
        {"completed_by": 2, "result": []},
        {"completed_by": None, "result": []},
    ]
    data = {"text": "a longer text that nobody labelled", "body": "pump no\nleak"}
    task = {"id": 9, "data": data, "annotations": works, "predictions": [{"result": result[3:4]}]}
    records, notices = read(write("a.json", json.dumps([task], indent=2)))
    assert [(r.annotator, r.model, state(r)) for r in records] == [
        ("a@example.com", None, State.DONE),
        ("user 2", None, State.SKIPPED),
        ("user 2 (2)", None, State.DONE),
        (None, None, State.DONE),
        (None, "Label Studio", State.DONE),
    ]
    first = records[0]
    assert (first.id, first.meta) == (9, {"text": data["text"]})
    assert spans(first) == [("pump", "Item"), ("no\nleak", "Problem"), ("no\nleak", "State")]
    assert links(first) == [("no\nleak", "of", "pump"), ("pump", "related", "no\nleak")]
    whole = combine(first.parts)
    assert (whole.spans[1].negated, whole.categories) == (True, ("urgent",))
    assert notices.count(": 1.") == 3


@pytest.mark.parametrize(("stars", "gold"), [((True, False), 1), ((True, True), 0), ((True,), 0)])
def test_a_star_is_gold_only_if_it_picks_one_of_several(write, stars, gold):
    works = [{"completed_by": n, "ground_truth": star} for n, star in enumerate(stars, 1)]
    records, _notices = read(write("a.json", [{"data": {"text": "pump"}, "annotations": works}]))
    assert [record.annotator for record in records].count(None) == gold


@pytest.mark.parametrize("spell", [float, str])
def test_numbers_may_have_been_retyped_by_a_script(write, spell):
    start, end, one = map(spell, (0, 4, 1))
    work = {"completed_by": one, "result": [region("a", start, end, labels=["P"])]}
    entity = {"id": one, "label": "P", "start_offset": start, "end_offset": end, "user": one}
    for task in (
        {"data": {"text": "pump"}, "annotations": [work]},
        {"text": "pump", "entities": [entity]},
    ):
        (record,), _notices = read(write("a.json", [task]))
        assert (record.annotator, spans(record)) == ("user 1", [("pump", "P")])


def test_a_quotation_that_does_not_match_is_refused(write):
    work = {"result": [region("a", 0, 4, text="seal", labels=["Item"])]}
    path = write("a.json", json.dumps([{"data": {"text": "pump"}, "annotations": [work]}]))
    with pytest.raises(UserError, match="Task 1: A span quotes “seal”.*“pump”"):
        read(path)


def test_prodigy(write):
    pump, leak = {"start": 0, "end": 4, "label": "Item"}, {"start": 5, "end": 10, "label": None}
    task = {"text": "pump leaks", "_input_hash": 1, "_view_id": "relations", "answer": "accept"}
    relation = {"head_span": pump, "child_span": leak, "label": "has"}
    lines = [
        task | {"_annotator_id": "ann", "spans": [leak | {"label": "Old"}]},
        task | {"_annotator_id": "ann", "spans": [pump], "relations": [relation]},
        task | {"_annotator_id": "bo", "spans": [pump], "answer": "reject"},
        task | {"_session_id": "cy", "spans": [pump], "answer": "ignore"},
        task | {"_session_id": "2024-02-06_10-17-19", "spans": [pump], "_view_id": "ner"},
    ]
    records, notices = read(write("a.jsonl", lines))
    assert len({record.id for record in records}) == 1
    assert [(r.annotator, state(r), len(spans(r))) for r in records] == [
        ("ann", State.DONE, 2),
        ("bo", State.TODO, 0),
        ("cy", State.SKIPPED, 0),
        (None, State.DRAFT, 1),
    ]
    assert links(records[0]) == [("pump", "has", "leaks")]
    assert "not accepted: 2" in notices
    assert "again later: 1" in notices


def test_yedda_nests_and_leaves_suggestions_out(write):
    content = (
        "[@液压[@油泵#部件*]#设备*][$漏油#故障*]，更换密封圈。\r\n\r\n 见[@附录 #3 [@甲\r\n乙#节*]"
    )
    records, notices = read(write("a.txt.ann", content.encode("gbk")))
    assert [(record.text, spans(record)) for record in records] == [
        ("液压油泵漏油，更换密封圈。", [("液压油泵", "设备"), ("油泵", "部件")]),
        ("见[@附录 #3 甲\n乙", [("甲\n乙", "节")]),
    ]
    assert "suggestions left out: 1" in notices


def test_yedda_copies_line_up_despite_stray_spaces(write, tmp_path):
    for name, content in {
        "a": "[@oil#S*] low",
        "b": "oil [@low#P*]",
        "c": "oil  [@ low#P*]",
    }.items():
        write(f"{name}.ann", content)
    records, notices = read(tmp_path)
    assert len({(record.id, record.text) for record in records}) == 1
    assert [(r.annotator, spans(r)[0][0]) for r in records] == [
        ("a", "oil"),
        ("b", "low"),
        ("c", "low"),
    ]
    assert "spacing from another annotator's copy: 1" in notices


def tsv(label, text="𠮷田泵漏油"):
    return (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.Span|negated|label\n#T_RL=x.Link|label|BT_x.Span\n\n\n"
        f"#Text={text}\n1-1\t0-3\t{text[:2]}\t_\t_\t_\t_\t\n1-2\t3-4\t泵\tfalse\t{label}\t_\t_\t\n"
        "1-3\t4-5\t漏\ttrue[1]\tP[1]\thas\t1-2[0_1]\t\n1-4\t5-6\t油\ttrue[1]\tP[1]\t_\t_\t\n"
    )


def test_webanno_counts_utf_16(write):
    (record,), notices = read(write("a.tsv", tsv("my\\_item")))
    assert [(s.key, s.negated) for s in combine(record.parts).spans] == [
        ((2, 3, "my_item"), False),
        ((3, 5, "P"), True),
    ]
    assert (links(record), notices) == ([("泵", "has", "漏油")], "")
    with pytest.raises(UserError, match="line 9: The token “漏” is not at its offsets"):
        read(write("b.tsv", tsv("I").replace("泵漏油", "泵 漏油")))


def test_an_inception_project_and_its_faults_in_a_zip(tmp_path):
    def zipped(files):
        with ZipFile(tmp_path / "project.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return read(tmp_path / "project.zip")

    files = {f"annotation/wo.txt/{user}.tsv": tsv(user) for user in ("INITIAL_CAS", "ann")}
    files |= {"curation/wo.txt/CURATION_USER.tsv": tsv("G"), "../source/wo.txt": "", "x.json": "{}"}
    records, _notices = zipped(files)
    assert [(r.id, r.annotator, spans(r)[0][1]) for r in records] == [
        ("wo.txt", "ann", "ann"),
        ("wo.txt", None, "G"),
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["project.zip"]
    with pytest.raises(UserError, match=re.escape(str(tmp_path / "project.zip/curation"))):
        zipped(files | {"curation/wo.txt/CURATION_USER.tsv": tsv("G", "𠮷山泵漏油")})


def test_webanno_folders_are_told_apart_by_their_texts(write, tmp_path):
    write("annotation/batch/1.tsv", tsv("I"))
    write("annotation/batch/2.tsv", tsv("I", "𠮷山泵漏油"))
    records, _notices = read(tmp_path / "annotation/batch")
    assert [(record.id, record.annotator) for record in records] == [("1", None), ("2", None)]
    for name in ("ann", "bo"):
        write(f"team/{name}/1.tsv", tsv(name))
    assert [(r.id, r.annotator) for r in read(tmp_path / "team")[0]] == [("1", "ann"), ("1", "bo")]


NAMES = ["O", "B-Item", "I-Item"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.txt", "\n".join(NAMES)),
        ("label.json", {"B-Item": 1, "O": 0, "I-Item": 2}),
        ("labels.json", dict(enumerate(NAMES))),
        ("dataset_info.json", {"features": {"id": {}, "ner_tags": {"feature": {"names": NAMES}}}}),
        ("dataset_infos.json", {"x": {"features": {"ner_tags": {"feature": {"names": NAMES}}}}}),
        (
            "README.md",
            "---\n  - name: ner_tags\n    sequence:\n      class_label:\n        names:\n"
            "          '0': O\n          '1': B-Item\n          '2': I-Item\n  splits:\n---\n",
        ),
    ],
)
def test_hugging_face_numbers_its_tags_and_each_sides_ids(write, tmp_path, name, content):
    write("train.jsonl", [{"id": "0", "tokens": ["oil", "pump", "ok"], "ner_tags": [1, 2, 0]}])
    write("validation.jsonl", [{"id": "0", "tokens": list("换油泵"), "ner_tags": [0, 1, 2]}])
    with pytest.raises(UserError, match="The tags are numbers"):
        read(tmp_path)
    write(name, content if isinstance(content, str) else json.dumps(content))
    assert [(r.id, r.meta, r.text, spans(r)) for r in read(tmp_path)[0]] == [
        ("train-0", {"split": "train"}, "oil pump ok", [("oil pump", "Item")]),
        ("dev-0", {"split": "dev"}, "换油泵", [("油泵", "Item")]),
    ]


def test_conllu_keeps_words_as_they_are_written(write):
    def row(number, form, more="_"):
        return f"{number}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{more}\n"

    first = "# sent_id = s1\n# text = 油泵 漏油\n" + row(1, "油泵") + row(2, "漏") + row(3, "油")
    second = row("1-2", "del") + row(1, "de") + row(2, "el") + row("2.1", "x")
    second += row(3, "motor", "SpaceAfter=No|NE=B-Item") + row(4, ".")
    one, other = read(write("a.conll", f"{first}\n{second}"))[0]
    assert (one.id, one.text, state(one)) == ("s1", "油泵 漏油", State.TODO)
    assert one.parts[0].annotation.words == ((0, 2), (3, 4), (4, 5))
    assert (other.text, spans(other)) == ("del motor.", [("motor", "Item")])


@pytest.mark.parametrize("name", ["label_studio.json", "label_studio_min.json", "doccano.zip"])
def test_two_annotators_are_as_entered(shared, project, exported, name):
    folder = shared / "formats/two_annotators"
    entered = json.loads((folder / "expected.json").read_text("utf-8"))
    project.import_files(folder / name, offsets="code-points")
    emails = {f"user {n}": email for n, email in entered["label_studio_completed_by"].items()}

    def claims(line):
        keys = [(span["start"], span["end"], span["label"]) for span in line["spans"]]
        relations = () if "min" in name else line["relations"]
        return {*keys, *((keys[r["head"]], r["label"], keys[r["tail"]]) for r in relations)}

    found = {
        (emails.get(line["annotator"], line["annotator"]), line["text"]): claims(line)
        for line in exported(project, layer="all")
        if "passages" not in line
    }
    assert found == {
        (user, entered["texts"][item["text_index"]]): claims(item)
        for user, items in entered["users"].items()
        for item in items
        if not item["skipped"]
    }


def test_a_span_marked_with_the_mouse(shared):
    folder = shared / "formats/two_annotators"
    with pytest.raises(OffsetsError, match="“却风扇叶片断”.*“冷却风扇叶片”"):
        read(folder / "mouse_entered_doccano.zip")
    for name in ("doccano.zip", "label_studio.json"):
        (record,), _notices = read(folder / f"mouse_entered_{name}", offsets="utf-16")
        assert spans(record) == [("冷却风扇叶片", "部件")]


@pytest.mark.parametrize(
    ("name", "count", "first", "relations"),
    [
        ("doccano/export_relation.example.jsonl", 4, ("Google", "ORG"), 3),
        ("doccano/firecode/FireCode_labeled.jsonl", 486, ("耐火等级", "hasFireResistanceGrade"), 0),
        ("label_studio/biographynet/testing_ls.json", 34, ("KAREL I", "PER"), 0),
        ("label_studio/biographynet/testing_ls_full.json", 13, ("Bourgondie", "Organization"), 7),
        ("prodigy/annotations.jsonl", 466, ("Smad", "GGP"), 263),
        ("webanno_tsv3/example2.tsv", 9, ("Ms. Haag", "PER"), 0),
        ("webanno_tsv3/suite/testSentenceWithEmoji.reference.tsv", 1, ("😊", "Span"), 0),
        ("webanno_tsv3/suite", 182, ("This", "SimpleSlotHost"), 43),
        ("yedda/UserB.ann", 348, ("债券 市场 收益率", "Fin-Concept"), 0),
    ],
)
def test_real_files(shared, name, count, first, relations):
    records, _notices = read(shared / "formats" / name)
    found = [span for record in records for span in spans(record)]
    assert (len(found), found[0], sum(len(links(r)) for r in records)) == (count, first, relations)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("doccano/valid_labels.json", "list of labels"),
        ("doccano/firecode/FireCode_label_merge.json", "no offsets"),
        ("prodigy/fashion_brands_patterns.jsonl", "match patterns"),
        ("two_annotators/label_studio.conll", "splits only at spaces"),
    ],
)
def test_real_files_that_cannot_be_read_say_why(shared, name, reason):
    with pytest.raises(UserError, match=reason):
        read(shared / "formats" / name)
