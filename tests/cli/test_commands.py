import json
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest

from tlpdesk import Project, Span
from tlpdesk.cli.main import COMMANDS
from tlpdesk.formats.readers import READERS

SAMPLE = resources.files("tlpdesk.sample_corpora") / "maintenance.jsonl"
DOCS = Path(__file__).parents[2] / "docs"


def lines(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def test_import_train_tag_evaluate_and_export(cli, write, tmp_path):
    project, model = tmp_path / "焊接 1/p.tlp", tmp_path / "焊接 1/模型"
    assert cli("import", project, SAMPLE) == (0, "", "Imported 316 documents with 316 passages.\n")
    assert cli("train", project, "--model", "crf", "--out", model, "--part", "train")[:2] == (0, "")
    scores = json.loads(cli("evaluate", model, project, "--part", "test", "--json")[1])
    assert 0.6 < scores["f1"] < 1
    assert 15 < scores["passages"] < 30
    assert "Problem" in cli("evaluate", model, SAMPLE)[1]
    broken = [{"start": 0, "end": 99, "label": "X"}]
    source = write(
        "in.jsonl",
        [{"id": 7, "text": "replace hyd hose", "spans": broken, "annotator": n} for n in "ab"],
    )
    assert cli("tag", model, source, "--out", tmp_path / "out.jsonl")[0] == 0
    (line,) = lines(tmp_path / "out.jsonl")
    assert (line["id"], line["model"], "annotator" in line) == (7, scores["model"], False)
    assert [(s["start"], s["end"], s["label"]) for s in line["spans"]] == [
        (0, 7, "Action"),
        (8, 16, "Item"),
    ]
    cli("tag", model, SAMPLE, "--out", tmp_path / "all.jsonl")
    assert len(lines(tmp_path / "all.jsonl")) == 316
    assert cli("export", project, tmp_path / "out.bmes", "--by", "character")[0] == 0
    assert "\tM-Item\n" in (tmp_path / "out.bmes").read_text()


def test_export_works_straight_on_a_file(cli, write, tmp_path):
    assert cli("export", write("a.bio", "oil B-P\npump I-P\n"), tmp_path / "a.jsonl")[0] == 0
    assert lines(tmp_path / "a.jsonl")[0]["spans"] == [{"start": 0, "end": 8, "label": "P"}]


def test_a_segmenter_learns_from_a_segmented_file(cli, write, tmp_path):
    source = write("words.txt", "更换 液压 泵\n液压 泵 漏油\n检查 液压 泵 密封\n" * 3)
    assert cli("train", source, "--model", "segmenter", "--out", tmp_path / "m")[0] == 0
    cli(
        "tag",
        tmp_path / "m",
        write("in.jsonl", [{"text": "更换液压泵"}]),
        "--out",
        tmp_path / "o.jsonl",
    )
    assert lines(tmp_path / "o.jsonl")[0]["words"] == [[0, 2], [2, 4], [4, 5]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("import p.tlp missing.csv", "missing.csv: No such file"),
        ("import p.tlp twice.jsonl", "different text"),
        ("import a.txt a.txt", "not a tlpdesk project"),
        ("export a.txt a.txt", "would overwrite"),
        ("export a.txt b --format xml", "not a format that can be written"),
        ("train a.txt --out m", "nothing to learn from"),
        ("train a.txt --out m --model svm", "Choose one of: hmm, crf"),
        ("train a.txt --out a.txt/m", "cannot be written"),
        ("tag a.txt a.txt --out b", "not a tlpdesk model"),
        ("evaluate missing a.txt", "missing"),
    ],
)
def test_a_fault_is_one_message(cli, write, tmp_path, monkeypatch, command, message):
    write("a.txt", "pump leak")
    write("twice.jsonl", [{"id": 1, "text": "a"}, {"id": 1, "text": "b"}])
    monkeypatch.chdir(tmp_path)
    status, out, said = cli(*command.split())
    assert (status, out, said.count("\n")) == (1, "", 1)
    assert message in said
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "twice.jsonl"]


def test_help_loads_no_heavy_library():
    code = "import sys, tlpdesk.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "sqlalchemy", "PySide6", "torch"} & set(loaded.stdout.split())


def test_the_manual_has_every_command_and_format():
    commands = (DOCS / "commands.md").read_text("utf-8")
    formats = "".join((DOCS / name).read_text("utf-8") for name in ("formats.md", "other-tools.md"))
    assert [name for name, *_ in COMMANDS if f"tlpdesk {name}" not in commands] == []
    assert [name for name in READERS if f"`{name}`" not in formats] == []


def test_the_manuals_python_runs(tmp_path, monkeypatch, write):
    write("orders.csv", "Description,Asset\npump leak,A\nreplace seal,B\n")
    monkeypatch.chdir(tmp_path)
    for block in (DOCS / "python.md").read_text("utf-8").split("```python")[1:]:
        exec(block.split("```")[0], {})
    with Project.open("plant.tlp") as project:
        assert project.span_frame()["text"].tolist() == ["pump", "leak"]


def test_a_team_from_the_shell(cli, write, tmp_path):
    project = tmp_path / "p.tlp"
    cli("import", project, write("a.txt", "oil leak\npump worn"), "--scheme", "maintenance")
    assert "0%" in cli("assign", project, "ann", "bo", "--overlap", "100%")[1]
    assert json.loads(cli("agree", project, "--json")[1])["f1"] is None
    for name, end in (("ann", 3), ("bo", 8)):
        cli("pack", project, name, tmp_path / f"{name}.tlp")
        with Project.open(tmp_path / f"{name}.tlp") as own:
            own.annotate(own.passages[1], [Span(0, end, "Item")])
            own.annotate(own.passages[2], [Span(0, 4, "Item")])
    assert (
        "now need review: 1" in cli("merge", project, tmp_path / "ann.tlp", tmp_path / "bo.tlp")[2]
    )
    assert json.loads(cli("agree", project, "--json")[1])["f1"] == 0.5
    assert (
        cli("adjudicate", project, "--auto", "unanimous")[2]
        == "Passages settled: 1. Left for review: 1.\n"
    )


def test_agreement_on_the_public_brat_project(cli, shared):
    found = json.loads(cli("agree", shared / "formats/brat/four_annotators", "--json")[1])
    assert round(found["f1"], 3) == 0.890
