"""`tlpdesk replay`."""

import json

import pytest

from tlpdesk import Span, Term


def line(id_, label, **more):
    spans = {"spans": [{"start": 4, "end": 8, "label": label}]} if label else {}
    return {"id": id_, "text": "fix pump", **spans, **more}


@pytest.fixture
def replay(cli, tmp_path):
    def run(source, *options):
        status, _out, said = cli("replay", source, "--out", tmp_path / "out.jsonl", *options)
        assert status == 0, said
        return list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))

    return run


def labels(lines):
    return [[span["label"] for span in one["spans"]] for one in lines]


def test_each_line_gets_what_the_finished_lines_before_it_suggest(replay, write):
    lines = [line("a", "Other", model="m"), line("007", "Item", meta={"n": 1}), line(3, None)]
    written = replay(write("a.jsonl", [*lines, line("d", "Late")]))
    assert [(one["id"], one["model"]) for one in written] == [
        (n, "live") for n in ("a", "007", 3, "d")
    ]
    assert (labels(written), written[1]["meta"]) == ([[], [], ["Item"], ["Item"]], {"n": 1})
    assert replay(write("b.jsonl", [*lines, line("d", "Item"), line("e", "More")]))[:4] == written


def test_a_projects_terms_are_suggested_and_a_rejection_is_fed_back(replay, project, write):
    project.import_files(write("a.jsonl", [{"text": f"pump {n} leaks"} for n in range(2)]))
    project.terms.add(Term("leaks", "Problem"))
    project.annotate(project.passages[1], [Span(0, 4, "Item")])
    assert labels(replay(project.location.address)) == [["Problem"], ["Item"]]


def test_finished_lines_without_a_span_are_replayed_with_the_reading_options(replay, write):
    source = write("a.data", json.dumps({"text": "fix pump", "spans": []}))
    assert labels(replay(source, "--input-format", "jsonl")) == [[]]


def test_faults_are_named_and_nothing_is_written(cli, write, tmp_path):
    source, out = write("a.jsonl", [line(1, "Item")]), tmp_path / "out.jsonl"
    status, _out, said = cli("replay", write("b.txt", "fix pump"), "--out", out)
    assert (status != 0, "no finished passage" in said, out.exists()) == (True, True, False)
    assert cli("replay", source, "--out", source)[0] != 0
    assert json.loads(source.read_text("utf-8")) == line(1, "Item")
