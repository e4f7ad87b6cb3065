import json

import pytest

from tlpdesk import Project, Span, State, UserError

PUMP = {"start": 0, "end": 4, "label": "Item"}
LEAK = {"start": 5, "end": 9, "label": "Problem"}


def order(*spans, **rest):
    return {"id": "wo-1", "text": "pump leak", "spans": list(spans), **rest}


def essentials(lines):
    keys = ("id", "text", "words", "spans", "meta", "annotator")
    return [[line.get(key) for key in keys] + [line.get("relations", [])] for line in lines]


def test_repeating_an_import_adds_only_new_rows(project, write):
    project.import_files(write("a.csv", "text\npump leak\npump leak\n"))
    assert not project.import_files(write("a.csv", "text\npump leak\npump leak\n"))
    project.import_files(write("b.csv", "text\npump leak\nseal worn\npump leak\npump leak\n"))
    assert [p.text for p in project.passages] == [
        "pump leak",
        "pump leak",
        "seal worn",
        "pump leak",
    ]


def test_an_import_is_all_or_nothing(project, write):
    project.import_files(write("a.jsonl", [order()]))
    good = write("good.jsonl", [{"text": "new", "spans": [{"start": 0, "end": 3, "label": "New"}]}])
    with pytest.raises(UserError, match="bad.jsonl.*different text"):
        project.import_files(good, write("bad.jsonl", [order() | {"text": "changed"}]))
    assert [p.text for p in project.passages] == ["pump leak"]
    assert "New" not in [label.name for label in project.labels]


def test_ids_order_and_text_come_back_exactly(project, write, exported):
    lines = [
        {"id": 9, "text": " a\r\nb "},
        {"id": "007", "text": "", "spans": []},
        {"id": "1", "text": "=1+1"},
    ]
    project.import_files(write("a.jsonl", lines))
    assert essentials(exported(project)) == essentials(lines)


def test_a_half_labelled_standard_comes_back_half_labelled(project, write, exported, tmp_path):
    project.import_files(write("a.md", "# 总则\n\n泵漏油。阀门正常。更换密封圈。\n"))
    _heading, first, second, _third = project.passages
    project.annotate(first, [Span(0, 1, "Item")])
    project.annotate(second, [])
    (line,) = exported(project)
    assert [p["state"] for p in line["passages"]] == ["todo", "done", "done", "todo"]
    assert [line["text"][s["start"] : s["end"]] for s in line["spans"]] == ["泵"]
    with Project.create(tmp_path / "copy.tlp", scheme="maintenance") as copy:
        copy.import_files(write("b.jsonl", [line]))
        assert exported(copy) == [line]


def test_annotators_land_in_their_own_layers(project, write, exported):
    project.import_files(write("a.jsonl", [order(PUMP, annotator="a")]))
    assert exported(project)[0]["spans"] == [PUMP]
    project.import_files(write("b.jsonl", [order(LEAK)]), annotator="b")
    assert "spans" not in exported(project)[0]
    assert project.passages.tally().states == {State.DISPUTED: 1}
    assert [(x["annotator"], x["spans"]) for x in exported(project, layer="all")] == [
        ("a", [PUMP]),
        ("b", [LEAK]),
    ]
    assert exported(project, layer=" B")[0]["spans"] == [LEAK]
    with pytest.raises(UserError, match="all, gold, a, b"):
        exported(project, layer="c")


def test_a_models_lines_are_predictions_and_never_gold(project, write, exported):
    project.import_files(
        write("a.jsonl", [order(PUMP | {"confidence": 0.5}, model="m")]), annotator="a"
    )
    assert "spans" not in exported(project)[0]
    assert exported(project, layer="m")[0]["spans"] == [PUMP | {"confidence": 0.5}]


def test_an_import_updates_imported_labels_but_keeps_a_persons(project, write, exported):
    project.import_files(write("a.jsonl", [order(PUMP)]))
    assert "replaced by the file's: 1" in str(project.import_files(write("a.jsonl", [order(LEAK)])))
    project.annotate(next(iter(project.passages)), [])
    assert "were kept" in str(project.import_files(write("a.jsonl", [order(LEAK)])))
    assert exported(project)[0]["spans"] == []
    project.import_files(write("a.jsonl", [order(LEAK)]), replace=True)
    assert exported(project)[0]["spans"] == [LEAK]


def test_words_and_spans_from_two_files_meet(project, write, exported):
    project.import_files(write("a.jsonl", [order(PUMP)]))
    project.import_files(write("b.jsonl", [{"id": "wo-1", "text": "pump leak", "words": [[0, 9]]}]))
    assert (exported(project)[0]["spans"], exported(project)[0]["words"]) == ([PUMP], [[0, 9]])


def test_two_sets_of_spans_for_one_layer_are_refused(project, write):
    with pytest.raises(UserError, match="line 2.*labelled twice"):
        project.import_files(write("a.jsonl", [order(PUMP), order(LEAK)]))


def test_labels_fit_a_document_that_is_split_differently(project, write):
    project.import_files(write("a.txt", "pump\nleak"))
    project.import_files(write("a.jsonl", [{"id": "a.txt", "text": "pump\nleak", "spans": [LEAK]}]))
    assert [(p.state, p.annotation.spans) for p in project.passages] == [
        (State.DONE, ()),
        (State.DONE, (Span(0, 4, "Problem"),)),
    ]


def test_every_public_jsonl_file_comes_back(shared, tmp_path, exported):
    files = sorted((shared / "corpora").glob("*/*.jsonl"))
    assert len(files) > 20
    for number, file in enumerate(files):
        with file.open(encoding="utf-8") as stream:
            lines = list(map(json.loads, stream))
        with Project.create(tmp_path / f"{number}.tlp") as project:
            project.import_files(file)
            back = exported(project, layer="all" if "annotator" in lines[0] else None)
        assert essentials(back) == essentials(lines), file


def test_importing_again_leaves_scheme_edits_alone(project, write, exported):
    file = write("a.jsonl", [order(PUMP | {"label": "X"}, LEAK | {"label": "Y"})])
    project.import_files(file)
    project.labels.update("X", name="Part")
    project.labels.delete("Y")
    assert not project.import_files(file)
    assert exported(project)[0]["spans"] == [PUMP | {"label": "Part"}]


def test_one_sentence_tagged_differently_in_two_files_loses_neither(project, write):
    files = write("train.bio", "pump B-A\n"), write("test.bio", "pump B-B\n")
    project.import_files(*files)
    assert not project.import_files(*files)
    assert "were kept" in str(project.import_files(write("dev.bio", "pump B-C\n")))
    assert [passage.annotation.spans[0].label for passage in project.passages] == ["A", "B"]
