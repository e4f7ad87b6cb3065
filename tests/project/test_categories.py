import csv
import json

import pytest
from msgspec.structs import replace

from tlpdesk import Annotation, Project, Span, State, UserError
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.project.seeding import column_values
from tlpdesk.project.suggester import Suggester

PARTS = ["pump", "hose", "valve", "tank", "seal", "cooler"]
ORDERS = (
    "text,Mode\n"
    + "".join(f"{part} leaking oil,Leak\n{part} frame cracked, crack \n" for part in PARTS)
    + "boom cracked,Crack\nmotor is leaking,\nladder cracks,NA\n"
)


@pytest.fixture
def seeded(project, write):
    project.import_files(write("a.csv", ORDERS))
    project.categories.seed("mode")
    return project


def test_a_column_seeds_categories_without_finishing_a_passage(seeded):
    assert seeded.categories.sets() == {"Mode": ["Mode/crack", "Mode/Leak"]}
    assert [label.key for label in seeded.labels.of_kind(Kind.CATEGORY)] == ["A", "C"]
    own = [p.annotation.categories for p in seeded.passages]
    assert own[-4:] == [("Mode/crack",), ("Mode/crack",), (), ()]
    assert {p.state for p in seeded.passages} == {State.TODO}
    first = seeded.passages[1]
    seeded.annotate(first, replace(first.annotation, categories=("Mode/crack",)))
    assert "Mode: 0." in str(seeded.categories.seed("Mode"))
    seeded.undo()
    seeded.undo()
    assert seeded.categories.sets() == {}


def test_the_blanks_are_filled_in_outside_the_corpus(seeded, exported, tmp_path):
    result = seeded.categories.train()
    assert (result.labelled, result.accuracy, result.filled) == (13, 1, 2)
    assert result.baseline == 7 / 13
    seeded.labels.update("Mode/Leak", name="Mode/Leakage", kind=Kind.CATEGORY)
    predicted = seeded.categories.predicted()
    assert {id_: list(own) for id_, own in predicted.items()} == {
        14: ["Mode/Leakage"],
        15: ["Mode/crack"],
    }
    assert 0.5 < predicted[14]["Mode/Leakage"] <= 1
    assert "categories" not in exported(seeded)[13]
    line = exported(seeded, layer="categories")[13]
    assert (line["model"], line["confidences"]) == ("categories", [predicted[14]["Mode/Leakage"]])
    seeded.categories.export(tmp_path / "filled.csv")
    rows = list(csv.reader((tmp_path / "filled.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["pump leaking oil", "Leak", "Leakage", ""]
    assert rows[14][:3] == ["motor is leaking", "", "Leakage"]


def test_seeds_outlast_an_annotators_work_and_are_hidden_from_them(seeded):
    seeded.categories.train()
    seeded.team.add("ann")
    with Project.open(seeded.location, user="ann") as own:
        own.annotate(own.passages[1], [Span(0, 4, "Item")])
        assert (own.categories.labelled(), own.categories.predicted()) == ({}, {})
    settled = seeded.passages[1].annotation
    assert (settled.state, settled.categories) == (State.DONE, ("Mode/Leak",))


@pytest.mark.parametrize("method", ["unanimous", "weighted"])
def test_a_vote_keeps_the_seeds_where_nobody_chose(seeded, method):
    for name in ("ann", "bo"):
        seeded.team.add(name)
        with Project.open(seeded.location, user=name) as own:
            own.annotate(own.passages[1], [Span(0, 4, "Item")])
            own.annotate(own.passages[2], Annotation(State.DONE, categories=("Mode/Leak",)))
    assert "settled: 2" in str(seeded.review.adjudicate(method))
    assert "settled: 0" in str(seeded.review.adjudicate(method))
    assert [p.annotation.categories for p in seeded.passages.get([1, 2])] == [("Mode/Leak",)] * 2


def test_categories_follow_their_column_into_newer_exports(project, write):
    def modes():
        return [" ".join(p.annotation.categories) for p in project.passages]

    first = "id,text,Mode\n1,hose,Leak\n2,pump,Leak\n3,seal,Leak\n4,fan,Other\n"
    project.import_files(write("a.csv", first))
    project.categories.seed("Mode")
    project.labels.update("Mode/Leak", name="Mode/Leakage", kind=Kind.CATEGORY)
    project.labels.delete("Mode/Other", kind=Kind.CATEGORY)
    project.annotate(project.passages[3], Annotation(State.DONE))
    before = modes()
    second = "id,text,Mode\n1,hose,Wear\n2,pump,\n3,seal,Wear\n5,tank,LEAK\n6,arm,Other\n"
    project.import_files(write("b.csv", second))
    assert modes() == ["Mode/Wear", "", "", "", "Mode/Leakage", ""]
    project.undo()
    assert modes() == before == ["Mode/Leakage", "Mode/Leakage", "", ""]


def test_a_comma_parts_only_values_that_also_stand_alone():
    cells = ["高", "低", "高、低", "Pump, main", "pump", "低, 高; N/A"]
    assert column_values(cells) == [
        *(["高"], ["低"], ["高", "低"], ["Pump, main"], ["pump"], ["低", "高"])
    ]


def test_a_ruling_that_is_applied_everywhere_keeps_the_seeds(seeded):
    for name, label in (("ann", "Item"), ("bo", "Problem")):
        seeded.team.add(name)
        with Project.open(seeded.location, user=name) as own:
            for id_ in (1, 2):
                own.annotate(own.passages[id_], [Span(0, 4, label)])
    ruling = Annotation(spans=(Span(0, 4, "Item"),))
    seeded.review.rule(seeded.passages[1], ruling, everywhere=True)
    followed = seeded.passages[2]
    assert (followed.state, followed.annotation.categories) == (State.DONE, ("Mode/crack",))


def test_new_rows_are_filled_in_and_stale_scores_are_not_shown(seeded, write):
    assert seeded.categories.fill_new() == []
    assert "trust no" not in str(seeded.categories.train())
    assert seeded.categories.fill_new() == []
    seeded.import_files(write("b.csv", "text,Mode\nfan leaking,\n"))
    assert seeded.categories.fill_new() == ["Mode: Blanks filled in: 3."]
    assert list(seeded.categories.holders("Mode")["Mode/Leak"].predicted).count(16) == 1
    seeded.labels.update("Mode/Leak", name="Mode/Leakage", kind=Kind.CATEGORY)
    assert seeded.categories.result("Mode") is None
    assert "Mode: 0." in str(seeded.categories.seed("Mode"))
    assert seeded.categories.sets() == {"Mode": ["Mode/crack", "Mode/Leakage"]}


def test_a_classifier_no_better_than_the_commonest_answer_says_so(project, write):
    lines = "".join(f"{part} leak,{shift}\n" for part in PARTS for shift in ("Day", "Night"))
    project.import_files(write("a.csv", "text,Shift\n" + lines))
    project.categories.seed("Shift")
    assert "trust no prediction" in str(project.categories.train())


def test_only_a_passage_finished_since_a_set_came_counts_as_having_none(project, write):
    project.import_files(write("a.csv", "text\nbefore\nleak\nafter\nopen\n"))
    project.labels.add(Label("Failure", kind=Kind.CATEGORY))
    for id_, own in ((1, ()), (2, ("Failure",)), (3, ())):
        project.annotate(project.passages[id_], Annotation(State.DONE, categories=own))
    labelled = project.categories.labelled()[""]
    assert [(p.text, own) for p, own in labelled] == [("after", ()), ("leak", ("Failure",))]
    with pytest.raises(UserError, match="too little to learn"):
        project.categories.train()


def test_several_categories_of_one_set_in_chinese(project, write):
    faults = {"漏油": ["故障/泄漏"], "异响": ["故障/噪声"], "保养": []}
    faults["漏油且异响"] = ["故障/泄漏", "故障/噪声"]
    lines = [
        {"text": part + fault, "spans": [], "categories": own}
        for part in ("油泵", "马达", "油缸", "阀门", "齿轮箱", "风机")
        for fault, own in faults.items()
    ]
    project.import_files(
        write("a.jsonl", [*lines, {"text": "电机异响并漏油"}, {"text": "电机保养"}])
    )
    assert project.categories.train("故障").accuracy == 1
    assert {id_: sorted(own) for id_, own in project.categories.predicted().items()} == {
        25: ["故障/噪声", "故障/泄漏"]
    }


def test_categories_are_suggested(seeded):
    suggester = Suggester(seeded.location, "lead")
    try:
        assert suggester.suggest([14]).offers[14].categories == ("Mode/Leak",)
    finally:
        suggester.close()


def test_the_command_works_straight_on_a_file(cli, write, tmp_path):
    arguments = "classify", write("a.csv", ORDERS), "--column", "Mode", "--representation", "tfidf"
    code, out, _said = cli(*arguments, "--json", "--out", tmp_path / "filled.jsonl")
    assert (code, json.loads(out)["labelled"]) == (0, 13)
    filled = (tmp_path / "filled.jsonl").read_text().splitlines()
    assert json.loads(filled[13])["categories"] == ["Mode/Leak"]
    assert "The columns are: Mode" in cli("classify", tmp_path / "a.csv", "--column", "x")[2]
