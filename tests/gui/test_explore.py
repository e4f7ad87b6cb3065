from itertools import product

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from tlpdesk.vectors.spec import Spec

PARTS = {"pump": "wet", "hose": "wet", "belt": "dry", "chute": "dry"}
FAULTS = {"wet": ("leak", "drip", "burst"), "dry": ("torn", "worn", "jam")}
LINES = [
    {"text": f"{action} {part} {fault}", "meta": {"area": area}}
    for action, (part, area) in product(("fix", "check"), PARTS.items())
    for fault in FAULTS[area]
]


@pytest.fixture
def explore(showing, project):
    project.explore.set_representations(["bag", "tfidf"])
    return showing(*LINES).screen("explore")


def turn_to(ui, screen, tab):
    bar = screen.tabs.tabBar()
    ui.click(bar, bar.tabRect(screen.tabs.indexOf(tab)).center())
    ui.settle()


def pick(ui, box, value):
    box.setFocus()
    steps = box.findData(value) - box.currentIndex()
    ui.press(" ".join(["Down" if steps > 0 else "Up"] * abs(steps)))
    ui.settle()


def retype(ui, box, words):
    box.setFocus()
    ui.press("Ctrl+A")
    ui.type(words)


def cells(table):
    return [[getattr(cell, "text", cell) for cell in row] for row in table.content.rows]


def add(ui, screen, row, file=""):
    ui.click(screen.add)
    dialog = ui.dialog()
    ui.click_cell(dialog.kinds, row)
    dialog.file.setText(str(file))
    ui.click(dialog.confirm)
    ui.settle()


def test_comparing_probing_and_clustering(ui, explore, project, write, tmp_path):
    compare, nearest, subjects = explore.compare, explore.nearest, explore.subjects
    add(ui, explore, 2)
    assert "too small" in ui.said
    add(ui, explore, 1, write("bad.txt", "these are not vectors\n"))
    assert "bad.txt" in ui.said
    assert len(project.explore.representations()) == 2
    add(ui, explore, 1, write("general.txt", "pump 1 0\nhose 1 0.1\nbelt 0 1\nfix 1 1\n"))
    pick(ui, compare.column, "area")
    rows = {row[0]: row[1:] for row in cells(compare.table)}
    assert rows["Vocabulary covered"] == ["100.0%", "100.0%", "33.3%"]
    assert rows["Accuracy"][1] == "100.0%"
    assert "It lacks check" in compare.advice.text()
    ui.click_cell(compare.missing, 0)
    ui.settle()
    assert (explore.drawer.title.text, len(explore.drawer.ids)) == ("check", 12)

    turn_to(ui, explore, nearest)
    retype(ui, nearest.query, "chute\r")
    ui.settle()
    assert "no vector" in nearest.columns[2].message.text()
    retype(ui, nearest.query, "pump\r")
    ui.settle()
    assert cells(nearest.columns[2].table)[0][0] == "hose"
    ui.click(nearest.save)
    ui.dialog()
    ui.type("hose\r")
    ui.settle()
    for kind in ("context", "analogy", "sentence", "subject", "related", "subjects"):
        pick(ui, nearest.kind, kind)
        assert nearest.columns[1].found, kind
    assert cells(nearest.columns[1].table)[0][0] in FAULTS
    turn_to(ui, explore, explore.checklist)
    assert [cell[0] for cell in cells(explore.checklist.table)[0][1:]] == ["✗", "✗", "✓"]

    turn_to(ui, explore, subjects)
    pick(ui, subjects.column, "area")
    assert (subjects.count.value(), len(cells(subjects.scores)[0])) == (2, 5)
    ui.click(subjects.save)
    ui.dialog()
    ui.press("Return")
    ui.settle()
    assert len({passage.meta["cluster"] for passage in project.passages}) == 2
    ui.click(subjects.show_map)
    ui.settle()
    assert (len(explore.map.selection.marks.names), explore.map.legend.count()) == (24, 2)

    ui.click(explore.report)
    ui.choose(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(part in page for part in ("general.txt", "V-measure", "data:image/png"))
    turn_to(ui, explore, subjects)
    ui.click(subjects.annotate)
    ui.settle()
    assert ui.hand.passage.id == explore.session.clustering.clusters[0].passages[0]


def test_a_recipe_and_a_linked_selection(ui, explore, project, tmp_path):
    words, map_ = explore.words, explore.map
    turn_to(ui, explore, words)
    retype(ui, words.example, "Fix the DRIP")
    retype(ui, words.form.rules, "drip( => leak")
    ui.until(words.fault.isVisible)
    assert not words.form.save.isEnabled()
    retype(ui, words.form.rules, "drip => leak")
    ui.until(words.form.save.isEnabled)
    assert words.preview.text.split("  ·  ") == ["fix", "leak"]
    assert cells(words.summary)[1] == ["Vocabulary", "12", "11"]
    ui.click(words.form.save)
    ui.settle()
    assert project.explore.recipe().replacements[0].text == "leak"

    turn_to(ui, explore, map_)
    pick(ui, map_.second, 0)
    first, second = map_.canvases
    assert (first.title, second.title) == (Spec("tfidf").title, Spec("bag").title)
    retype(ui, map_.selection.search, "LEAK\r")
    ui.settle()
    assert len(explore.drawer.ids) == 8
    assert any("drip" in row[0] for row in cells(explore.drawer.table))

    at = first.marks.names.index("pump")
    centre, view = QPoint(*second.pixels()[at].astype(int).tolist()), second.viewport()
    left, shift = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    QTest.mousePress(view, left, shift, centre + QPoint(-3, -3))
    for corner in ((4, -3), (4, 4), (-3, 4)):
        QTest.mouseMove(view, centre + QPoint(*corner))
    QTest.mouseRelease(view, left, shift, centre + QPoint(-3, 4))
    ui.settle()
    assert first.marks.selected.tolist() == [at]
    ui.click(map_.selection.export)
    ui.choose(tmp_path / "map.png")
    assert QImage(str(tmp_path / "map.png")).width() > first.width() + second.width()
    ui.click(map_.selection.terms)
    ui.dialog()
    ui.press("Down Return")
    ui.settle()
    assert [(term.text, term.label) for term in project.terms] == [("pump", "Item")]


def test_an_empty_project_and_cancelling(ui, project, write):
    project.explore.set_representations(["tfidf"])
    ui.open(project.location)
    screen = ui.screen("explore")
    assert not screen.tabs.isVisible()
    ui.desk.write(lambda: project.import_files(write("a.jsonl", LINES)))
    ui.until(screen.cancel.isVisible)
    ui.click(screen.cancel)
    assert not screen.session.vectors.busy
    ui.click(screen.resume)
    ui.settle()
    assert screen.compare.scores[0].cost
