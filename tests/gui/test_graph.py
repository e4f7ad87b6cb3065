from xml.etree import ElementTree

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListWidget, QPushButton


def order(item, problem, **more):
    text = f"{item} {problem}"
    spans = [
        {"start": 0, "end": len(item), "label": "Item"},
        {"start": len(item) + 1, "end": len(text), "label": "Problem"},
    ]
    links = [{"head": 0, "tail": 1, "label": "has problem"}]
    return {"text": text, "spans": spans, "relations": links, **more}


ORDERS = [
    order("pump", "leak"),
    order("pump", "<b>noisy</b>"),
    order("hose", "leak"),
    order("pmp", "hot"),
    order("pump", "seized", model="m"),
]


def names(screen):
    return {node.name for node in screen.canvas.drawing.nodes.values()}


def ask(ui, screen, question):
    screen.search.setFocus()
    screen.search.field.selectAll()
    ui.type(question)
    ui.press("Return")
    ui.settle()


def point(screen, box):
    screen.canvas.glide.setCurrentTime(screen.canvas.glide.duration())
    return screen.canvas.transform().map(box.center()).toPoint()


def click_node(ui, screen, key):
    ui.click(screen.canvas, point(screen, screen.canvas.drawing.boxes[key]))
    ui.settle()


def keys(ui, pressed):
    for key in pressed.split():
        ui.press(key)
        ui.settle()


def test_an_engineer_asks_explores_and_reaches_the_passage(showing, tmp_path):
    ui = showing(*ORDERS)
    screen = ui.screen("graph")
    assert {"pump", "hose", "leak"} <= names(screen)
    ui.type("HOS")
    ui.until(screen.search.popup.isVisible)
    QTest.keyClick(screen.search.popup, Qt.Key.Key_Down)
    QTest.keyClick(screen.search.popup, Qt.Key.Key_Return)
    ui.settle()
    assert names(screen) == {"hose", "leak"}
    before = dict(screen.canvas.drawing.places)
    click_node(ui, screen, "leak")
    keys(ui, "E")
    assert names(screen) == {"hose", "leak", "pump"}
    assert before.items() <= screen.canvas.drawing.places.items()
    keys(ui, "C")
    assert names(screen) == {"hose", "leak"}
    keys(ui, "Backspace")
    assert "pump" in names(screen)
    start, left = point(screen, screen.canvas.drawing.boxes["hose"]), Qt.MouseButton.LeftButton
    QTest.mousePress(screen.canvas, left, pos=start)
    QTest.mouseMove(screen.canvas, start + QPoint(0, 60))
    QTest.mouseRelease(screen.canvas, left, pos=start + QPoint(0, 60))
    click_node(ui, screen, "hose")
    moved, scale = screen.canvas.drawing.places["hose"], screen.canvas.scale
    assert moved[1] > before["hose"][1]
    keys(ui, "P +")
    assert screen.canvas.scale > scale

    ask(ui, screen, "what problems does the pump have")
    assert names(screen) == {"pump", "leak", "<b>noisy</b>", "seized", "hose"}
    assert screen.canvas.drawing.places["hose"] == moved
    assert "“problems” as nodes labelled Problem" in screen.reading.text()
    for suffix in ("svg", "png"):
        screen.exchange.save_picture(suffix)
        ui.choose(tmp_path / f"view.{suffix}")
    assert "<b>noisy</b>" in set(ElementTree.parse(tmp_path / "view.svg").getroot().itertext())
    assert QImage(str(tmp_path / "view.png")).width() >= 800
    arrow = next(a for a in screen.canvas.drawing.arrows if "noisy" in a.fact.tail.name)
    ui.click(screen.canvas, point(screen, arrow.caption))
    ui.settle()
    ui.click(next(b for b in screen.side.evidence.cards.findChildren(QPushButton)))
    assert ui.hand.passage.text == "pump <b>noisy</b>"
    ui.screen("graph")
    ask(ui, screen, "faults of the boiler")
    assert "does not know “boiler”" in screen.message.text()


def test_a_decision_maker_judges_merges_and_filters(showing, tmp_path):
    ui = showing(*ORDERS)
    screen, graph = ui.screen("graph"), ui.desk.project.graph
    ask(ui, screen, "seized")
    screen.side.facts.setFocus()
    keys(ui, "Down Return Y")
    assert screen.canvas.drawing.arrows[0].fact.status == "confirmed"
    keys(ui, "Ctrl+Z N")
    assert not screen.canvas.drawing.arrows
    assert graph.summary().unconfirmed == 0

    ask(ui, screen, "pmp")
    screen.canvas.setFocus()
    keys(ui, "Right M")
    dialog = ui.dialog()
    ui.type("pump")
    ui.until(dialog.findChild(QListWidget).count)
    ui.settle()
    keys(ui, "Return")
    assert names(screen) == {"pump", "leak", "<b>noisy</b>", "hot"}
    keys(ui, "X")
    ui.dialog()
    keys(ui, "Down Space Return")
    assert names(screen) == {"pmp", "hot"}

    ui.click(screen.table)
    ui.type("pum")
    ui.settle()
    assert {fact.tail.name for fact in screen.triples.facts} == {"leak", "<b>noisy</b>"}
    screen.exchange.export("csv")
    ui.choose(tmp_path / "pump.csv")
    ui.until(lambda: "Wrote 2 facts" in ui.said)
    ui.click(screen.fold)
    screen.filters.status.setFocus()
    keys(ui, "End")
    assert [fact.tail.name for fact in screen.triples.facts] == ["seized"]


def test_one_action_trains_a_model_and_grows_the_graph(showing):
    items, faults = ("pump", "hose", "fan", "seal"), ("leaking", "worn", "cracked", "loose")
    known = [order(i, f) for i in items for f in faults if (i, f) != ("fan", "worn")]
    ui = showing(*known, "fan worn")
    screen = ui.screen("graph")
    ui.click(screen.extract)
    ui.dialog()
    ui.press("Return")
    ui.until(lambda: "dashed" in ui.said)
    ui.settle()
    ui.click(screen.extract)
    ui.click(next(own for own in ui.dialog().findChildren(QPushButton) if "CRF #1" in own.text()))
    ui.settle()
    assert len(list(ui.desk.project.models)) == 1
    toast = ui.window.toast
    ui.click(next(own for own in toast.findChildren(QPushButton) if own.text() == "Show it"))
    ui.settle()
    assert [str(a.fact) for a in screen.canvas.drawing.arrows] == ["fan → has problem → worn"]
    ask(ui, screen, "fan worn")
    assert [a.fact.status for a in screen.canvas.drawing.arrows] == ["unconfirmed"]
