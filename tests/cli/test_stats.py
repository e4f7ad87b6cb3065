import json

import pytest

from tlpdesk.vectors.recipe import Recipe


def test_the_excavators_give_the_published_figures(cli, shared):
    status, out, _messages = cli("stats", shared / "corpora/excavators/excavators.csv", "--json")
    after = json.loads(out)["after"]
    assert (status, after["documents"], after["vocabulary"], after["words_80"]) == (
        0,
        5485,
        1935,
        237,
    )
    assert (round(after["mean_words"], 2), round(after["sd_words"], 1)) == (4.62, 1.4)


def test_a_file_and_its_project_count_alike(cli, write, project):
    rows = "note,text\nx,L/H pump leak.\nx,L/H pump leak.\ny,更换液压泵，P-101A\nz,42\n"
    file = write("orders.csv", rows.encode("gb18030"))
    project.import_files(file, text_column="text")
    from_file = cli("stats", file, "--text-column", "text", "--json", "--top", "1")[1]
    assert from_file == cli("stats", project.location, "--json", "--top", "1")[1]
    found = json.loads(from_file)
    assert found["after"] == {
        "documents": 4,
        "vocabulary": 6,
        "words_80": 5,
        "mean_words": 2.25,
        "sd_words": pytest.approx(1.5),
    }
    assert found["triples"] == [["lh pump leak", 2]]


def test_only_a_project_has_a_saved_recipe(cli, write, project):
    file = write("a.jsonl", [{"text": "Pump pump seal"}])
    project.import_files(file)
    project.explore.set_recipe(Recipe(stop_words=("pump",)))
    out = cli("stats", project.location, "--recipe", "saved")[1]
    assert ["Vocabulary", "3", "1"] in [line.split() for line in out.splitlines()]
    status, _out, messages = cli("stats", file, "--recipe", "saved")
    assert status
    assert "Only a project" in messages
