"""The command `report`."""

import json

import pytest

from tlpdesk import Project

HEADER = "id,Asset,Date,Cost,text\n"
JANUARY = "1,A,05/01/2024,100,hose leaking\n2,A,09/01/2024,,pump worn\n"
FEBRUARY = (
    "1,A,05/01/2024,100,hose leaking\n2,A,09/01/2024,900,pump worn\n3,A,04/02/2024,5,hose leaking\n"
)


@pytest.fixture
def model(cli, write, tmp_path):
    spans = [{"start": 0, "end": 4, "label": "Item"}, {"start": 5, "end": 9, "label": "Problem"}]
    lines = [
        {"text": f"{item} {problem}", "spans": [spans[0], spans[1] | {"end": 5 + len(problem)}]}
        for item in ("hose", "pump", "seal")
        for problem in ("leaking", "worn", "bent")
    ]
    assert cli("train", write("a.jsonl", lines), "--model", "crf", "--out", tmp_path / "m")[0] == 0
    return tmp_path / "m"


def test_one_command_takes_in_next_month(cli, write, tmp_path, model):
    plant = tmp_path / "plant.tlp"
    cli("import", plant, write("january.csv", HEADER + JANUARY))
    assert "No row is labelled or tagged" in cli("report", plant)[2]
    code, out, said = cli("report", plant, "--model", model)
    assert (code, out) == (1, "")
    assert "--date-order dmy (5 January 2024)" in said
    assert cli("report", plant, "--date-order", "dmy", "--by", "month", "--remember")[0] == 0
    newer = write("february.csv", HEADER + FEBRUARY)
    code, out, said = cli("report", plant, "--import", newer, "--model", model, "--json")
    assert "Tagged 1 passage." in said
    assert {r["group"]: [b["amount"] for b in r["bars"]] for r in json.loads(out)["rankings"]} == {
        "2024-02": [5],
        "2024-01": [900, 100],
    }
    assert "30.0 days" in cli("report", plant, "--history", "Hoses", "--where", "asset=A")[1]
    assert cli("report", plant, "--out", tmp_path / "a.html", "--rows", tmp_path / "a.xlsx")[0] == 0
    assert "pump · worn" in (tmp_path / "a.html").read_text("utf-8")
    with Project.open(plant) as project:
        assert project.models.samples() == []


def test_next_month_is_read_and_written_back_as_the_first_was(cli, write, tmp_path, model):
    plant, rows = tmp_path / "plant.tlp", tmp_path / "rows.csv"
    header = "Asset,Job,Order,Remarks,Cost\n"
    first = write("a.csv", header + "A,hose leaking,W1,seen by the night shift,\n")
    cli("import", plant, first, "--text-column", "Job", "--id-column", "Order")
    newer = write("b.csv", header + "A,hose leaking,W1,done and signed off,7\nB,pump worn,W2,,9\n")
    assert cli("report", plant, "--import", newer, "--model", model, "--rows", rows)[0] == 0
    written = rows.read_text("utf-8-sig").splitlines()
    assert [line.split(",")[:5] for line in written] == [
        line.split(",") for line in newer.read_text().splitlines()
    ]


def test_a_file_is_reported_on_directly_and_mistakes_are_named(cli, write, model):
    command = "report", write("a.csv", HEADER + FEBRUARY), "--model", model, "--date", ""
    lines = cli(*command, "--count", "--by", "")[1].splitlines()
    assert lines[3].split() == ["hose", "·", "leaking", "2", "105", "2", "66.7%"]
    for options, words in {
        ("--sum", "Price"): "The columns are: Asset, Date, Cost",
        ("--item", "Part"): "The labels are",
        ("--where", "Asset=Z"): "commonest values are: A",
        ("--since", "March"): "2024-03",
        ("--by", "month"): "column of dates",
        ("--history", "gearbox"): "No row names",
        ("--rows", command[1]): "a.csv",
        ("--remember",): "need a project",
    }.items():
        code, out, said = cli(*command, *options)
        assert (code, out, words in said) == (1, "", True), said
