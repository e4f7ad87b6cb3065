import re

import pytest

from tlpdesk import Project, Span, State, UserError
from tlpdesk.errors import ChangedTextError


def rows(project):
    return [(p.text, p.meta["Cost"]) for p in project.passages]


def label(project, words, name="Item"):
    passage = next(p for p in project.passages if words in p.text)
    at = passage.text.index(words)
    project.annotate(passage, [Span(at, at + len(words), name)])


def labelled(project):
    return [
        (p.text, [p.text[s.start : s.end] for s in p.annotation.spans])
        if p.state is State.DONE
        else p.text
        for p in project.passages
    ]


def test_a_newer_export_adds_rows_updates_cells_and_asks_about_text(project, write):
    project.import_files(write("may.csv", "id,text,Cost\n1,pump leak,0\n2,fan noisy,5\n"))
    project.set_meta("cluster", {"1": "a"})
    label(project, "pump")
    june = write("june.csv", "id,text,cost \n1,pump leak,90\n2,fan seized,7\n3,seal worn,1\n")
    with pytest.raises(ChangedTextError, match="2: “fan noisy” → “fan seized”"):
        project.import_files(june)
    assert rows(project) == [("pump leak", "0"), ("fan noisy", "5")]
    said = str(project.import_files(june, changed="keep"))
    assert "brought up to date: 1" in said
    assert project.passages[1].meta == {"Cost": "90", "cluster": "a"}
    assert labelled(project) == [("pump leak", ["pump"]), "fan noisy", "seal worn"]
    project.import_files(june, changed="replace")
    assert [p.text for p in project.passages] == ["pump leak", "seal worn", "fan seized"]
    assert not project.undo().notices
    assert [p.text for p in project.passages] == ["pump leak", "fan noisy", "seal worn"]
    assert not project.redo().notices
    assert [p.text for p in project.passages] == ["pump leak", "seal worn", "fan seized"]


@pytest.mark.parametrize(
    ("column", "keys"),
    [("Work order", ["A1", "A2", "A3", "A4"]), ("Date", [f"2024-0{n}-01" for n in (1, 2, 3, 4)])],
)
def test_a_row_with_no_id_whose_cost_came_in_is_not_counted_twice(project, write, column, keys):
    def export(name, *lines):
        body = "".join(f"{keys[at]},{text},{cost}\n" for at, text, cost in lines)
        return write(name, f"{column},text,Cost\n{body}")

    project.import_files(export("1.csv", (0, "oil", 1), (1, "fan noisy", 5), (2, "pump leak", 0)))
    # The oldest row has dropped out of the export, and the same job has come round again.
    later = (1, "fan noisy", 5), (2, "pump leak", 90), (3, "oil", 1)
    for name in ("2.csv", "3.csv"):
        project.import_files(export(name, *later))
        assert rows(project) == [
            ("oil", "1"),
            ("fan noisy", "5"),
            ("pump leak", "90"),
            ("oil", "1"),
        ]


def test_another_plants_rows_are_never_taken_for_changed_ones(project, write):
    for plant in "AB":
        project.import_files(
            write(f"{plant}.csv", f"Date,text,Plant,Cost\n2024-01-01,check,{plant},0\n")
        )
    assert [p.meta["Plant"] for p in project.passages] == ["A", "B"]


MARCH = (
    "Date,Asset,text,Cost\n2024-03-01,007,pump leak,1210.50\n2024-03-02,8,fan noisy,\n"
    "2024-03-04,8,seal worn,30.00\n"
)
NUMBERED = (
    "Order,Date,text,Cost\n007,2024-03-01,pump leak,1\n008,2024-03-02,fan noisy,\n"
    "009,2024-03-04,seal worn,3\n"
)
WITH_IDS = NUMBERED.replace("Order", "id")


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        (
            MARCH,
            "date;Asset;text;Cost\n01.03.2024;7;pump leak ;1.210,5\n02.03.2024;8;fan noisy;20\n"
            "04.03.2024;8;seal  worn;30\n",
            {},
        ),
        (MARCH, re.sub(r"2024-03-0(\d)", r"3/\1/24", MARCH.replace("noisy,", "noisy,20")), {}),
        (MARCH, MARCH.replace("noisy,", "noisy,20").replace("\n", ",Crew\n"), {}),
        (NUMBERED, re.sub(r",\d?\n", ",20\n", NUMBERED), {}),
        (NUMBERED, NUMBERED.replace("noisy,", "noisy,20"), {"id_column": "Order"}),
        (WITH_IDS, WITH_IDS.replace("noisy,", "noisy,20").replace("\n00", "\n"), {}),
        (WITH_IDS, WITH_IDS.replace("noisy,", "noisy,20"), {"id_column": ""}),
    ],
)
def test_rows_are_known_again_however_the_table_was_saved(project, write, old, new, options):
    project.import_files(write("march.csv", old))
    label(project, "fan")
    for _again in range(2):
        project.import_files(write("april.csv", new), **options)
        assert labelled(project) == ["pump leak", ("fan noisy", ["fan"]), "seal worn"]
        assert rows(project)[1] == ("fan noisy", "20")


@pytest.mark.parametrize(
    ("new", "shown"),
    [
        (MARCH.replace("seal worn", "seal torn"), "“seal worn” → “seal torn”"),
        (MARCH.replace("8,seal", "9,seal"), "“seal worn”: Asset “8” → “9”"),
    ],
)
def test_a_row_that_may_be_a_changed_one_is_asked_about(project, write, new, shown):
    def last():
        return [(p.text, p.meta["Asset"]) for p in project.passages][2:]

    project.import_files(write("march.csv", MARCH))
    april, (old,) = write("april.csv", new), last()
    changed = tuple(new.splitlines()[-1].split(",")[2:0:-1])
    with pytest.raises(ChangedTextError, match=shown):
        project.import_files(april)
    assert not project.import_files(april, changed="keep")
    for answer, wanted in (("replace", [changed]), ("add", [old, changed])):
        project.import_files(april, changed=answer)
        assert not project.import_files(april)
        assert last() == wanted
        project.undo()
        assert last() == [old]


def test_the_same_job_on_another_day_or_order_is_another_row(project, write):
    exports = (
        "Date,text,Cost\n2024-01-03,check,0\n",
        "Date,text,Cost\n01/03/2024,check,0\n20/03/2024,check,0\n",
        "Date,text,Cost\n2024-01-03 18:00,check,0\n",
        "id,Date,text,Cost\n1,2024-05-05,oil,0\n",
        "id,Date,text,Cost\n2,2024-05-05,oil,0\n",
    )
    project.import_files(*(write(f"{at}.csv", own) for at, own in enumerate(exports)))
    assert len(rows(project)) == 6


def test_another_document_of_the_same_name_can_be_added(project, write):
    project.import_files(write("notes.txt", "Pump."))
    for text in ("Fan.", "Seal.", "Fan."):
        project.import_files(write("notes.txt", text), changed="add")
    assert [p.document for p in project.passages] == ["notes.txt", "notes.txt (2)", "notes.txt (3)"]


SAME = "坡口应清理，母材应干燥。\n焊后。应保温。\n"
OLD = "7.1.1 焊件应预热。焊条应烘干。\n7.1.2 可锤击焊缝。\n7.1.3 " + SAME
NEW = "7.1.1 焊工应持证。\n7.1.10 焊件应预热。焊条应烘干。\n7.1.11 不可锤击焊缝。\n" + SAME


@pytest.mark.parametrize("name", ["2011.txt", "2024.txt"])
def test_a_revised_standard_keeps_the_work_on_unchanged_clauses(project, write, tmp_path, name):
    project.import_files(write("2011.txt", OLD))
    project.split_passage(project.passages[4], 12)
    project.join_passage(project.passages[5])
    for words in ("焊件", "焊缝", "母材", "保温"):
        label(project, words)
    project.team.add("ann")
    with Project.open(project.location, user="ann") as own:
        label(own, "焊条")
    before = labelled(project)
    change = project.import_files(write(f"new/{name}", NEW), replaces="2011.txt")
    assert labelled(project) == [
        "7.1.1 焊工应持证。",
        ("7.1.10 焊件应预热。", ["焊件"]),
        ("焊条应烘干。", ["焊条"]),
        "7.1.11 不可锤击焊缝。",
        "坡口应清理，",
        ("母材应干燥。", ["母材"]),
        ("焊后。应保温。", ["保温"]),
    ]
    assert "keep their annotations: 5" in str(change)
    assert "now to do: 2" in str(change)
    assert [record.id for record in project.records("ann")] == [name]
    project.undo()
    assert labelled(project) == before


def test_superseded_facts_leave_the_graph(project, write):
    def line(text, *spans):
        found = [{"start": a, "end": b, "label": "Item"} for a, b in spans]
        links = [{"head": at, "tail": at + 1, "label": "part of"} for at in range(0, len(spans), 2)]
        passages = [{"start": 0, "end": 9}, {"start": 10, "end": 19}]
        return {"id": "a", "text": text, "passages": passages, "spans": found, "relations": links}

    project.import_files(
        write("a.jsonl", [line("seal pump hose boom", (0, 4), (5, 9), (10, 14), (15, 19))])
    )
    assert len(project.graph.facts().facts) == 2
    newer = {key: line("seal pump pipe boom")[key] for key in ("id", "text", "passages")}
    project.import_files(write("b.jsonl", [newer]), changed="replace")
    assert [str(fact.head.name) for fact in project.graph.facts().facts] == ["seal"]


def test_a_changed_quantity_is_a_changed_clause(project, write):
    project.import_files(write("a.txt", "2.5 mm is the widest gap.\n2.5 毫米。"))
    label(project, "gap")
    label(project, "毫米")
    project.import_files(write("a.txt", "3.5 mm is the widest gap.\n3.5 毫米。"), changed="replace")
    assert {p.state for p in project.passages} == {State.TODO}


def test_replacing_needs_one_document_and_a_known_id(project, write):
    with pytest.raises(UserError, match="no document with the id"):
        project.import_files(write("a.txt", "x"), replaces="b.txt")
    with pytest.raises(UserError, match="one document"):
        project.import_files(write("a.csv", "text\na\nb\n"), replaces="b.txt")


@pytest.mark.parametrize("name", ["2011.txt", "2024.txt"])
@pytest.mark.parametrize("refreshed_first", [False, True])
def test_work_that_was_out_in_a_pack_reaches_the_new_edition(
    project, write, tmp_path, name, refreshed_first
):
    project.import_files(write("2011.txt", "7.1.1 焊件应预热。\n7.1.2 可锤击焊缝。"))
    project.team.assign(["ann"])
    project.packs.pack("ann", pack := tmp_path / "ann.tlp")
    with Project.open(pack, user="ann") as own:
        label(own, "焊件")
        label(own, "焊缝")
    newer = write(f"new/{name}", "7.1.10 焊件应预热。\n7.1.11 不可锤击焊缝。")
    project.import_files(newer, replaces="2011.txt")
    wanted = [("7.1.10 焊件应预热。", ["焊件"]), "7.1.11 不可锤击焊缝。"]
    if refreshed_first:
        project.packs.pack("ann", pack)
    for _round in range(2):
        project.packs.merge(pack)
        assert labelled(project) == wanted
        project.packs.pack("ann", pack)
        with Project.open(pack, user="ann") as own:
            assert labelled(own) == wanted[:1]
    assert project.review.queue() == []
