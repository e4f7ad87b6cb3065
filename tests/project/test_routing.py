"""Learning, proposing, keeping and using a project's dictionaries."""

import csv

import pytest

from tlpdesk import Project
from tlpdesk.corpus.people import Role
from tlpdesk.errors import UserError
from tlpdesk.project.samples import sample_project
from tlpdesk.reports.routing_values import Department, Rules

WORK = {"Fitters": ("pump", "hose", "valve"), "Sparks": ("fuse", "relay", "cable")}
DEEDS = ("replace", "inspect", "repair", "check", "test")
ROWS = [(f"{deed} the {part}", who) for who in WORK for part in WORK[who] for deed in DEEDS]


def load(project, write, rows):
    project.import_files(write("a.jsonl", [{"text": t, "meta": {"Crew": who}} for t, who in rows]))
    return project.routing


def test_learning_from_a_raw_table(project, write):
    odd = [("pump noisy", " fitters"), ("paint shed", "NA"), ("relay hums, no smoke", "Sparks")]
    routing = load(project, write, ROWS + odd)
    rules = routing.learn("crew")
    assert [own.name for own in rules.departments] == ["Fitters", "Sparks"]
    assert not {"the", "no", "smoke", "paint"} & set(rules.departments[1].entries)
    assert (rules.trial.right, rules.trial.rows, rules.trial.commonest) == (32, 32, 16)
    routing.set_rules(rules)
    named = [own.departments for own in routing.route_all(["HOSES burst", "inspect the roof"])]
    assert named == [("Fitters",), ()]

    routing.edit("Sparks", Department("Electrics", 1, {"roof": 1}))
    assert routing.route("inspect the roof").departments == ("Electrics",)
    assert routing.rules().trial is None
    project.undo()
    assert routing.rules() == rules


def test_the_trial_never_sees_the_text_that_it_scores(project, write):
    rows = [(f"part{letter}x", "AB"[at % 2]) for at, letter in enumerate("bcdfghjkmnpq")]
    trial = load(project, write, rows + [(t.upper(), who) for t, who in rows]).learn("Crew").trial
    assert (trial.right, trial.unassigned) == (0, 24)
    assert "does not tell" in str(trial)


def test_a_column_with_several_departments_a_row(project, write):
    both = [(f"{a} and {b}", "Fitters、Sparks") for a, b in zip(*WORK.values(), strict=True)]
    routing = load(project, write, ROWS + both)
    routing.set_rules(routing.learn("Crew"))
    assert set(routing.route("pump cable").departments) == set(WORK)
    assert routing.route("pump").departments == ("Fitters",)


def test_what_cannot_be_learnt_or_kept_is_refused(project, write):
    routing = load(project, write, ROWS[12:18])
    faults = {
        "at least 10": lambda: routing.learn("Crew"),
        "columns are: Crew": lambda: routing.learn("Team"),
        "nothing to propose": routing.propose,
        "no departments": lambda: routing.route("pump"),
        "Too few words": routing.topics,
        "name of its own": lambda: routing.set_rules(Rules((Department("A"), Department("a")))),
        "not a word": lambda: routing.edit(None, Department("A", 1, {"?": 1})),
        "no department called": lambda: routing.edit("B", None),
    }
    for message, attempt in faults.items():
        with pytest.raises(UserError, match=message):
            attempt()


def test_an_annotator_routes_but_changes_nothing(project, write):
    load(project, write, ROWS).edit(None, Department("Fitters", 1, {"pump": 1}))
    project.team.add("ann", Role.ANNOTATOR)
    with Project.open(project.location, user="ann") as theirs:
        assert theirs.routing.route("pump").departments == ("Fitters",)
        with pytest.raises(UserError, match="decision-maker"):
            theirs.routing.edit("Fitters", None)


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx"])
def test_dictionaries_go_through_a_spreadsheet(project, tmp_path, name):
    rules = Rules(
        (Department("质量", 3, {"探伤": 2, "007": 1, "-20 °C": 1}), Department("Spare", 2))
    )
    project.routing.set_rules(rules)
    project.routing.export_rules(tmp_path / name)
    project.undo()
    assert "no entries: Spare" in str(project.routing.import_rules(tmp_path / name))
    assert project.routing.rules() == rules


def test_the_welding_sample():
    with Project.open(sample_project("welding")) as project:
        routing = project.routing
        routes = list(routing.route_all(routing.examples()))
        assert [route.verdict for route in routes] == [
            *["Design"] * 2 + ["Technology"] * 2 + ["Manufacturing"] * 2 + ["Quality"] * 2,
            *("Manufacturing | Quality", "Design | Technology", "Manufacturing", "unassigned"),
        ]
        # A process task with a performance requirement is the designers'.
        assert "Technology" in {span.label for span in routes[1].entities}

        routing.set_rules(routing.propose(["Technology", "Quality"]))
        assert routing.route("超声检测发现夹渣").departments == ("Quality",)
        assert routing.route("确定预热温度和热输入").departments == ("Technology",)
        assert routing.rules().departments[1].entries["检测"] == 1

        topics = routing.topics(4)
        assert topics.of_entities
        first = topics.topics[0]
        typical = project.passages.get(first.passages[:10])
        assert any(first.entries[0] in passage.text for passage in typical)


def test_the_command(cli, write, tmp_path):
    past = write("past.csv", "Job,Crew\n" + "".join(f"{t},{who}\n" for t, who in ROWS))
    status, out, said = cli("route", past, "Relay burnt", "--column", "Crew")
    assert (status, out.splitlines()[0]) == (0, "Sparks")
    assert "Relay +" in out
    assert "30 rows: 100.0% right" in said

    tasks, result = (
        write("new.txt", "=pump\r\n\r\n门坏了\r\n=pump".encode("gbk")),
        tmp_path / "r.csv",
    )
    assert cli("route", past, tasks, "--column", "Crew", "--out", result)[0] == 0
    rows = list(csv.DictReader(result.read_text("utf-8-sig").splitlines()))
    assert [(row["text"], row["Routed to"]) for row in rows] == [
        ("'=pump", "Fitters"),
        ("门坏了", "unassigned"),
        ("'=pump", "Fitters"),
    ]
    table = write("new.csv", "Area,Job,Hours\nMill,relay burnt out,-2\n")
    assert cli("route", past, table, "--column", "Crew", "--out", result)[0] == 0
    header, line = result.read_text("utf-8-sig").splitlines()
    assert header == "Area,Job,Hours,Routed to,Words that decided"
    assert line.startswith("Mill,relay burnt out,-2,Sparks,")
    assert "overwrite" in cli("route", past, tasks, "--column", "Crew", "--out", tasks)[2]
    assert "--column" in cli("route", past, "pump")[2]
    assert cli("route", past, "missing.csv", "--column", "Crew")[0] != 0
