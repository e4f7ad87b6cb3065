"""`project.terms` and `project.mining`: editing the dictionary, and settling proposals."""

import json

import pytest

from tlpdesk import Project
from tlpdesk.corpus.lexicon import Term
from tlpdesk.errors import UserError
from tlpdesk.project import mining

ORDERS = [
    "replace the grease line",
    "grease line is blocked",
    "check grease lines on the boom",
    "fix the fuel line",
    "fuel line is cracked",
    "test the pressure relief valve (PRV)",
]


@pytest.fixture
def plant(project, write):
    project.import_files(write("a.jsonl", [{"text": text} for text in ORDERS]))
    return project


def texts(found):
    return [each.text for each in found]


def test_verdicts_on_candidates_last_and_are_undone_one_at_a_time(plant):
    own = plant.mining
    assert sorted(texts(own.candidates())) == ["fuel line", "grease line"]
    own.accept("fuel line", label="Item")
    own.dismiss("Grease  Line")
    assert (own.candidates(), list(plant.terms)) == ([], [Term("fuel line", "Item")])
    assert (own.coverage().covered, own.coverage().passages) == (16, 2)
    with Project.open(plant.location, user="lead") as again:
        assert (again.mining.candidates(), texts(again.mining.dismissed())) == ([], ["grease line"])
    plant.undo()
    assert texts(own.candidates()) == ["grease line"]
    plant.undo()
    assert (len(own.candidates()), list(plant.terms)) == (2, [])
    with pytest.raises(UserError, match="Itme"):
        own.accept("fuel line", label="Itme")


def test_confirmed_lists_join_the_dictionary_and_the_graph_and_do_not_come_back(plant):
    own = plant.mining
    (valve,), (grease,) = own.variants("pressure relief valve"), own.variants("grease line")
    assert (valve.ticked, grease.ticked) == (["prv"], ["grease lines"])
    own.confirm_variants(valve, grease.ticking([]))
    assert list(plant.terms) == [Term("pressure relief valve", aliases=("prv",))]
    assert own.variants("PRV") == own.variants("grease line") == []
    (line,) = own.hierarchy("line")
    own.confirm_narrower(line.ticking(["fuel line"]))
    assert own.hierarchy("line") == []
    assert Term("fuel line", broader=("line",)) in plant.terms
    assert list(map(str, plant.graph.ask("fuel line").facts)) == ["fuel line → is a → line"]
    plant.undo()
    assert own.hierarchy("line") == [line]


def test_mining_follows_the_passages_and_samples_a_large_project(plant, write, monkeypatch):
    own = plant.mining
    assert own.occurrences("fuel line").count == 2
    plant.import_files(write("b.jsonl", [{"text": "fuel line again"}]))
    assert own.occurrences("fuel line").count == 3
    monkeypatch.setattr(mining, "MOST_PASSAGES", 4)
    plant.undo()
    assert str(own.coverage()).endswith("a sample of 4 of 6 passages.")


def test_editing_merges_renames_and_refuses_a_loop(project):
    terms = project.terms
    terms.add(Term("cyl", "Item", ("cyln",)), Term("ram", None, ("rm",), ("cyl",)), "cylinder")
    before = list(terms)
    change = terms.edit("cylinder", Term("cylinder", None, ("CYL", " rm", ""), ("actuator",)))
    assert "“cyl” is now an alias" in str(change)
    assert list(terms) == [
        Term("actuator"),
        Term("cylinder", "Item", ("CYL", "rm", "cyln"), ("actuator",)),
        Term("ram", broader=("cylinder",)),
    ]
    with pytest.raises(UserError, match="already a kind of"):
        terms.edit("actuator", Term("actuator", broader=("ram",)))
    project.undo()
    assert list(terms) == before
    terms.edit("cyl", Term("cyln", aliases=("cyln",)))
    assert list(terms)[1:] == [Term("cyln", None, ("cyl",)), Term("ram", None, ("rm",), ("cyln",))]
    terms.remove("cyln")
    assert list(terms)[1:] == [Term("ram", None, ("rm",))]


def test_a_list_as_people_type_it_joins_the_terms_and_labels_that_are_there(project, write):
    project.terms.add(Term("Seal", aliases=("sl",)))
    sheet = "Term;Label;Aliases\nseal;ＩＴＥＭ;SL| seal |o-ring\nball\xa0 valve;item;\n```\n"
    project.terms.import_list(write("a.csv", sheet))
    assert list(project.terms) == [
        Term("ball valve", "Item"),
        Term("Seal", "Item", ("sl", "o-ring")),
    ]


def test_an_annotator_mines_their_own_share_and_takes_nothing_away(plant):
    plant.terms.add(Term("fuel line", "Item"))
    plant.team.assign(["ann", "bo"], overlap=0)
    with Project.open(plant.location, user="ann") as ann:
        assert ann.mining.coverage().total == 3
        ann.mining.accept("grease line")
        with pytest.raises(UserError, match="Only a decision-maker"):
            ann.terms.edit("fuel line", Term("fuel line", "Problem"))
        with pytest.raises(UserError, match="Only a decision-maker"):
            ann.terms.add(Term("fuel line", "Problem"))


def test_adding_and_importing_keep_the_dictionary_sound(project, write):
    terms = project.terms
    terms.add(Term("cylinder", aliases=("cyl",)), "ram")
    terms.add(Term("CYL", "Item"), Term("boom cylinder", broader=("cyl",)))
    assert list(terms)[:2] == [
        Term("boom cylinder", broader=("cylinder",)),
        Term("cylinder", "Item", ("cyl",)),
    ]
    with pytest.raises(UserError, match="already a kind of"):
        terms.import_list(write("a.csv", "term,broader\ncylinder,boom cylinder\n"))
    change = terms.import_list(write("b.csv", "term,aliases\ncylinder,ram|cyln\n"))
    assert "1, such as “ram”" in str(change)


def test_a_passage_keeps_its_side_of_the_split_when_its_aliases_are_replaced(
    project, write, tmp_path
):
    lines = [{"text": f"brg {'abcde'[n % 5]}{'vwxyz'[n // 5]}", "spans": []} for n in range(25)]
    project.import_files(write("a.jsonl", lines))
    project.terms.add(Term("bearing", aliases=("brg",)))
    project.export(tmp_path / "old", format="huggingface")
    project.mining.export_corpus(tmp_path / "new", "huggingface")
    old, new = ({f.name: f.read_text() for f in tmp_path.glob(n)} for n in ("old/*l", "new/*l"))
    assert len(old) == 3
    assert new == {name: text.replace("brg", "bearing") for name, text in old.items()}


def test_the_corpus_is_exported_with_aliases_replaced(project, write, tmp_path):
    spans = [{"start": 0, "end": 3, "label": "Item"}, {"start": 4, "end": 8, "label": "Problem"}]
    relations = [{"head": 0, "tail": 1, "label": "has problem"}]
    line = {"id": "a", "text": "brg worn", "spans": spans, "relations": relations}
    project.import_files(write("a.jsonl", [line]))
    with pytest.raises(UserError, match="No term has an alias"):
        project.mining.export_corpus(tmp_path / "out.jsonl")
    project.terms.add(Term("bearing", aliases=("brg",)))
    assert "Aliases replaced: 1." in str(project.mining.export_corpus(tmp_path / "out.jsonl"))
    new = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert [new["text"][s["start"] : s["end"]] for s in new["spans"]] == ["bearing", "worn"]
    assert (new["relations"], texts(project.records())) == (relations, ["brg worn"])
