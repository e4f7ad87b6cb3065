import csv
import json
import runpy

import pytest

ORDERS = (
    "id,text,Cost\nWO 1,🔧 oil leak,900\nb,=leaking \x1b[2J hose,20\nc,hose burst,5\nd,door,1\n"
)


@pytest.fixture
def orders(write):
    return write("orders.csv", ORDERS)


def test_hits_go_to_the_screen_a_script_or_a_spreadsheet(cli, orders, tmp_path):
    status, out, said = cli("search", orders, "leak", "--mode", "exact", "--sort", "right")
    assert (status, said.splitlines()[-1]) == (0, "2 matches in 2 passages.")
    assert "\x1b" not in out
    assert [line.split("  ›  ")[1] for line in out.splitlines()] == ["WO 1", "b"]
    _, out, _ = cli("search", orders, "l.ak", "--mode", "regex", "--where", "Cost > 100", "--json")
    assert (json.loads(out)["id"], json.loads(out)["match"]) == ("WO 1", [6, 10])
    cli("search", orders, "leaking hose", "--no-expand", "--out", tmp_path / "hits.csv")
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["Only related"] for row in rows] == ["", "yes", "yes"]
    assert (rows[0]["Document"], rows[0]["Cost"], rows[0]["Passage"][:2]) == ("b", "20", "'=")


def test_each_method_is_scored_on_judged_queries(cli, orders, write, tmp_path):
    files = "--queries", write("q.txt", "01\toil\n"), "--qrels", write("qrels", "1\t0\tWO 1\t1\n")
    status, out, _ = cli("search", orders, *files, "--json", "--out", tmp_path / "run")
    assert status == 0
    assert {"BM25", "Language model", "BM25 + Word vectors"} < set(json.loads(out))
    assert json.loads(out)["BM25"] == {"map": 1, "recall": 1, "pres": 1}
    assert (tmp_path / "run").read_text().startswith("01 Q0 WO%201 1 ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either a QUERY"),
        ([" "], "The query is empty"),
        (["x" * 20_001], "Shorten it"),
        (["oil", "--expand", "magic"], "Choose from: aliases"),
        (["oil", "--where", "Cost"], "is no condition"),
    ],
)
def test_a_fault_names_its_remedy(cli, orders, arguments, message):
    status, _, said = cli("search", orders, *arguments)
    assert status
    assert message in said


def test_the_defaults_reach_their_figures_on_cranfield(cli, shared, tmp_path):
    folder, run = shared / "corpora/cranfield", tmp_path / "run"
    cli("search", folder / "documents.jsonl", "--queries", folder / "queries.jsonl", "--out", run)
    scores = runpy.run_path(str(shared / "score.py"))["ranking"](folder / "qrels.txt", run)
    assert scores["MAP"] >= 0.36
    assert scores["PRES"] >= 0.685
