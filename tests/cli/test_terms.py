"""`tlpdesk terms`."""

import json

import pytest

ORDERS = "text\nfix the fuel line\nfuel line is cracked\ncheck fuel lines\n"


def lines(out):
    return list(map(json.loads, out.splitlines()))


def test_a_file_is_mined_and_a_sheet_of_its_variants_unifies_it(cli, write, tmp_path):
    source, sheet, out = write("a.csv", ORDERS), tmp_path / "v.csv", tmp_path / "out.jsonl"
    status, shown, said = cli("terms", source)
    assert (status, shown.splitlines()[1].split()[:3]) == (0, ["fuel", "line", "2"])
    assert "Terms cover 0.0%" in said
    assert cli("terms", source, "--show", "variants", "--out", sheet)[0] == 0
    assert cli("terms", source, "--import", sheet, "--export-corpus", out)[0] == 0
    assert lines(out.read_text("utf-8"))[2]["text"] == "check fuel line"
    assert cli("terms", source, "--import", sheet, "--export-corpus", tmp_path / "out.csv")[0] == 0
    assert (tmp_path / "out.csv").read_text("utf-8").endswith(",check fuel line\n")


def test_a_projects_dictionary_is_curated(cli, write, project, tmp_path):
    project.import_files(write("a.csv", ORDERS))

    def terms(*arguments):
        status, out, _said = cli("terms", project.location, *arguments)
        assert status == 0
        return out

    terms("--accept", "fuel line", "--label", "Item")
    terms("--confirm", "variants", "--term", "fuel line")
    terms("--term", "fuel line", "--broader", "pipe; hose")
    terms("--remove", "hose", "--dismiss", "is cracked")
    assert lines(terms("--show", "dictionary", "--json")) == [
        {"term": "fuel line", "label": "Item", "aliases": ["fuel lines"], "broader": ["pipe"]},
        {"term": "pipe", "label": "", "aliases": [], "broader": []},
    ]
    assert len(lines(terms("--show", "occurrences", "--term", "fuel line", "--json"))) == 3
    assert lines(terms("--show", "dismissed", "--json"))[0]["term"] == "is cracked"
    terms("--export", tmp_path / "n.csv", "--format", "nestor")
    assert "fuel lines,I,fuel_line" in (tmp_path / "n.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--accept", "pump"], "A file keeps no dictionary"),
        (["--aliases", "a;b"], "Name the term"),
        (["--out", "a.csv"], "would overwrite"),
        (["--export", "b.csv"], "The dictionary is empty"),
        (["--accept", "pump", "--export", "b.xlsx"], "cannot be written as “.xlsx”"),
        (["--remove", "pump", "--show", "dictionary"], "“pump” is not a term"),
    ],
)
def test_refusals(cli, write, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, said = cli("terms", write("a.csv", ORDERS), *arguments)
    assert (status, out, message in said) == (1, "", True)
    assert (tmp_path / "a.csv").read_text("utf-8") == ORDERS
