import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QAction

from tlpdesk import Project, Span, State, userdata
from tlpdesk.errors import UserError
from tlpdesk.gui.passage.arcs import link_sentence, name_box
from tlpdesk.gui.welcome import NameDialog
from tlpdesk.location import Location
from tlpdesk.project.samples import sample_project


@pytest.fixture
def review(ui):
    ui.open(sample_project("maintenance"))
    return ui.screen("review")


def test_three_people_make_the_round_trip_by_file(showing, tmp_path):
    ui = showing("oil leak", "pump worn")
    home = ui.desk.project.location
    team = ui.screen("team")
    for name in ("ann", "bo"):
        ui.click(team.add)
        ui.dialog()
        ui.type(name)
        ui.press("Return")
        ui.settle()
    ui.click(team.share)
    ui.click(ui.dialog().confirm)
    ui.settle()
    for row, name in enumerate(("ann", "bo")):
        ui.click_cell(team.people, row)
        ui.click(team.pack)
        ui.choose(tmp_path / f"{name}.tlp")

    for name, key in (("ann", "4"), ("bo", "1")):
        ui.open(tmp_path / f"{name}.tlp")
        assert ui.editor.scene.spans == ()
        ui.press(f"Right {key} Return Right 1 Return")
        ui.settle()

    ui.open(home)
    team = ui.screen("team")
    for name in ("ann", "bo"):
        ui.click(team.merge)
        ui.choose(tmp_path / f"{name}.tlp")
        ui.dialog()
        ui.press("Return")
        ui.settle()
    assert [cells[-1] for cells in team.people.grid.rows] == ["100%", "100%", "–"]
    assert "50.0" in team.agreement.widget(0).grid.rows[0]
    review = ui.screen("review")
    assert [entry.text for entry in review.entries] == ["oil leak"]
    ui.press("N")
    ui.type("Oil is used up.")
    ui.press("Return A")
    ui.settle()
    assert (review.entries, ui.desk.project.passages[1].annotation.spans) == (
        [],
        (Span(0, 3, "Service"),),
    )

    team = ui.screen("team")
    ui.click_cell(team.people, 1)
    ui.click(team.pack)
    ui.choose(tmp_path / "bo.tlp")
    ui.open(tmp_path / "bo.tlp")
    ui.until(lambda: ui.window.workspace._buttons["review"].text().split() == ["Review", "1"])
    assert "Reason: Oil is used up." in ui.screen("review").bench.story.text()


def test_a_pack_asks_for_no_name(ui, project, write, tmp_path):
    project.import_files(write("a.txt", "pump leak"))
    project.labels.add("Bare")
    project.team.assign(["ann"], overlap=0)
    project.packs.pack("ann", tmp_path / "ann.tlp")
    ui.open(tmp_path / "ann.tlp", name="")
    assert ui.desk.standing.person.name == "ann"
    ui.annotate.side.explain("Bare")
    assert ui.annotate.side.guideline.text() == "No guideline yet."
    ui.window.open_project(project.location)
    assert isinstance(ui.dialog(), NameDialog)


def test_a_newcomer_to_a_shared_project_can_only_look_and_then_join(ui, project, write):
    done = version(None, [("oil pump", "Item", False), ("leak", "Problem", False)], [])
    del done["annotator"]
    project.import_files(write("a.jsonl", [done, {"text": "seal worn"}]))
    project.team.assign(["ann"], overlap=0)
    before = project.version
    ui.open(project.location, "eve")
    assert "shared out to you" in ui.window.workspace.screens["documents"]._count.text
    ui.click(ui.dialog().look)
    ui.settle()
    tally = ui.desk.project.passages.tally()
    assert (tally.passages, tally.labels) == (2, {"Item": 1, "Problem": 1})
    ui.screen("annotate")
    ui.press("Right 1 Return")
    ui.settle()
    with pytest.raises(UserError, match="only looking"):
        ui.desk.project.annotate(ui.desk.project.passages[2], [])
    assert project.version == before
    ui.window.findChild(QAction, "identity").trigger()
    ui.dialog()
    ui.press("Down Return")
    ui.settle()
    assert ui.desk.standing.person.name == "ann"
    ui.window.findChild(QAction, "identity").trigger()
    assert not ui.dialog().look.isVisible()


def test_one_span_is_taken_by_key_and_applied_to_its_twins(ui, review):
    bench, count = review.bench, len(review.entries)
    while not bench.everywhere.isVisible():
        ui.press("S")
        ui.settle()
    passage, agreed = bench.hand.passage, bench.hand.annotation.spans
    ui.press("Tab Space")
    taken = bench.hand.span
    ui.click(bench.everywhere, QPoint(8, bench.everywhere.height() // 2))
    ui.press("Return")
    ui.settle()
    assert set(ui.desk.project.passages[passage.id].annotation.spans) == {*agreed, taken}
    assert len(review.entries) < count - 1
    ui.press("Ctrl+Z")
    ui.settle()
    assert len(review.entries) == count


def test_ruling_that_nothing_belongs_and_hiding_names(ui, review):
    bench = review.bench
    assert "annotator-a" in bench.editor.scene.versions[0][0]
    review.hide_names.setChecked(True)
    assert [name for name, _spans in bench.editor.scene.versions] == ["A", "B"]
    passage, agreed = bench.hand.passage, bench.hand.annotation.spans
    ui.press("X")
    ui.settle()
    ruled = ui.desk.project.passages[passage.id]
    assert (ruled.state, ruled.annotation.spans) == (State.DONE, agreed)


def test_a_spot_check_lists_agreed_passages(ui, review):
    ui.click(review.spot_check)
    ui.settle()
    assert (len(review.entries), review.bench.hand.disputed) == (20, frozenset())
    ui.press("Return")
    ui.settle()
    assert len(review.entries) == 19


def test_on_a_server_progress_is_live_and_an_outage_loses_nothing(ui, server, write):
    url = server.new_database()
    with Project.create(url, scheme="maintenance", user="lead") as lead:
        lead.import_files(write("a.txt", "pump leak\nseal worn"))
        lead.team.assign(["ann", "bo"])
    ui.window.preferences.name = "ann"
    ui.window.open_project(Location.of(url).address)
    ui.dialog()
    ui.type(server.password)
    ui.press("Return")
    ui.settle()
    server.stop()
    ui.press("Right 1")
    ui.until(lambda: ui.desk.stalled)
    server.start()
    assert ui.spans() == [("pump", "Item")]
    team = ui.screen("team")
    with Project.open(url, user="bo") as other:
        other.annotate(other.passages[1], [])
    ui.until(lambda: team.people.grid.rows[1][-1] == "50%")
    assert "s3cret" not in userdata.preferences_file().read_text()
    assert list(ui.window.preferences.places) == [Location.of(url).address]


def version(who, spans, relations):
    text = "replace oil pump, no leak"
    return {
        "id": 1,
        "text": text,
        "annotator": who,
        "spans": [
            {"start": (at := text.index(s)), "end": at + len(s), "label": label, "negated": negated}
            for s, label, negated in spans
        ],
        "relations": [
            {"head": head, "tail": tail, "label": label, "negated": negated}
            for head, tail, label, negated in relations
        ],
    }


def test_relations_and_negation_are_shown_and_taken_one_by_one(showing):
    action, pump = ("replace", "Action", False), ("oil pump", "Item", False)
    ui = showing(
        version("ann", [action, pump, ("leak", "Problem", True)], [(1, 2, "has problem", True)]),
        version(
            "bo",
            [action, ("pump", "Item", False), ("leak", "Problem", False)],
            [(0, 1, "acts on", False), (1, 2, "has problem", False)],
        ),
        version("cy", [action, pump, ("leak", "Problem", True)], [(0, 2, "acts on", False)]),
    )
    review = ui.screen("review")
    bench, editor, hand = review.bench, review.bench.editor, review.bench.hand

    def ruled():
        return {link_sentence(hand.passage.text, link) for link in hand.linker.links}

    def click(label, band):
        (row,) = editor.rows()
        lanes = range(row.bands[band], row.bands[band + 1])
        (arc,) = (arc for arc in row.arcs if arc.link.label == label and arc.level in lanes)
        origin = QPointF(editor.boxes(0, 1)[0].left(), row.lanes_top)
        ui.click(editor.viewport(), name_box(arc, origin).center().toPoint())

    assert review.entries[0].reasons == ("boundary", "negation", "relation")
    assert list(map(len, editor.scene.version_links)) == [1, 2, 1]
    assert "A: “leak” NOT Problem      B: “leak” Problem" in bench.differences.text()

    ui.press("Tab Space Tab Tab")
    assert hand.span == Span(21, 25, "Problem")
    ui.press("Tab Space")
    assert ruled() == {"oil pump  —NOT has problem→  leak"}
    # Bo's relations land on the boundary that was taken from the others.
    click("acts on", 1)
    click("has problem", 1)
    assert ruled() == {"replace  —acts on→  oil pump", "oil pump  —has problem→  leak"}
    click("acts on", 1)
    ui.press("Esc Tab Tab Tab Tab Tab Space Tab Space")
    assert ruled() == {"replace  —acts on→  leak", "oil pump  —NOT has problem→  leak"}
    ui.press("Return")
    ui.settle()
    gold = ui.desk.project.passages[1].annotation
    assert (gold.state, len(gold.relations)) == (State.DONE, 2)
    assert gold.spans[1:] == (Span(8, 16, "Item"), Span(21, 25, "Problem", negated=True))

    ui.open(ui.desk.project.location, "bo")
    scene = ui.screen("review").bench.view.scene
    assert (scene.relations, list(map(len, scene.version_links))) == (gold.relations, [2])
