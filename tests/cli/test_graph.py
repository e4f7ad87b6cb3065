import json

import pytest

LINE = {
    "text": "油泵漏油",
    "meta": {"site": "A"},
    "spans": [{"start": 0, "end": 2, "label": "部件"}, {"start": 2, "end": 4, "label": "故障"}],
    "relations": [{"head": 0, "tail": 1, "label": "部件故障"}],
}


@pytest.fixture
def orders(write):
    return write("orders.jsonl", [LINE])


def test_it_answers_from_a_file_in_words_or_as_json(cli, orders):
    status, out, _err = cli("graph", orders, "--find", "油泵有哪些故障")
    assert status == 0
    assert "油泵 → 部件故障 → …\n  漏油  (1 source, confirmed)\n      油泵漏油" in out
    found = json.loads(cli("graph", orders, "--find", "漏油", "--where", "site=A", "--json")[1])
    assert (found["graph"]["facts"], found["facts"][0]["head"]["name"]) == (1, "油泵")
    assert "no answer" in cli("graph", orders, "--find", "锅炉")[1]


def test_triples_go_out_and_into_a_project_once(cli, orders, project, tmp_path):
    out = tmp_path / "facts.csv"
    assert "Wrote 0 facts" in cli("graph", orders, "--out", out, "--head", "漏")[2]
    assert "Wrote 1 fact" in cli("graph", orders, "--out", out)[2]
    assert "Imported 1 triple" in cli("graph", project.location, "--import", out)[2]
    _status, printed, said = cli(
        "graph", project.location, "--import", out, "--find", "漏油", "--path-to", "油泵"
    )
    assert "Already here: 1" in said
    assert "Steps in each: 1" in printed
    project.graph.remove_triples("facts.csv")
    assert project.graph.summary().facts == 0


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--relation", "x"], "The choices are: 部件故障"),
        (["--where", "x=1"], "The choices are: site"),
        (["--where", "site=B"], "The choices are: A"),
        (["--find", "油泵", "--path-to", "锅炉"], "no node called “锅炉”"),
        (["--out", "facts.xyz"], "The formats are"),
    ],
)
def test_a_mistake_gets_its_remedy(cli, orders, options, says):
    status, _out, err = cli("graph", orders, *options)
    assert status == 1
    assert says in err


def test_it_spares_its_input(cli, orders):
    assert "would overwrite" in cli("graph", orders, "--out", orders, "--format", "csv")[2]
