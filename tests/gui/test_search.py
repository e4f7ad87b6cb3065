from PySide6.QtWidgets import QTableView

from tlpdesk.gui.search.rows import BEFORE

TEXTS = ["hydraulic pump leak", "hydraulic ram leak", "a <b>hydraulic</b> hose", "hyd tank"]
ORDERS = [
    {"id": str(n), "text": text, "meta": {"Cost": 100 * n}}
    for n, text in enumerate([*TEXTS, "fuel leak", "door"])
]


def ask(ui, screen, text):
    screen.query.setFocus()
    screen.query.selectAll()
    ui.type(text)
    ui.press("Return")
    ui.settle()


def listed(screen):
    rows = screen.results.rows
    return [rows.passage(at).document for at in range(rows.rowCount())]


def test_an_engineer_searches_narrows_and_works_through_the_hits(showing, write, tmp_path):
    ui = showing(*ORDERS)
    screen = ui.screen("search")
    ask(ui, screen, "hydraulic")
    assert (sorted(listed(screen)[:3]), listed(screen)[3:]) == (["0", "1", "2"], ["3", "4"])
    assert screen.annotate.text().strip() == "Annotate 4 passages"
    assert list(screen.results.passage.marks.values()) == [True]
    chips = [screen.chips.item(at).text() for at in range(screen.chips.count())]
    assert chips == ["Spellings", "hyd", "Top results", "leak"]
    ui.click_cell(screen.chips, 1)
    ui.settle()
    assert "3" not in listed(screen)
    ui.click(screen.restore)
    ui.settle()

    ui.press("Ctrl+Return")
    visited = []
    for _ in range(4):
        visited.append(ui.hand.passage.document)
        ui.press("Return")
        ui.settle()
    assert visited == listed(screen)[:4]

    ui.screen("search")
    ui.press("Ctrl+M")
    ask(ui, screen, "leak")
    assert (screen.mode, listed(screen)) == ("exact", ["0", "1", "4"])
    ui.press("Ctrl+R")
    ui.settle()
    assert listed(screen) == ["4", "1", "0"]
    assert screen.results.rows.index(0, BEFORE).data() == "fuel "
    screen.filters.state.setCurrentText("Done")
    screen.filters.column.setCurrentText("Cost")
    screen.filters.value.setEditText("> 50")
    ui.until(lambda: listed(screen) == ["1"])
    ui.click(screen.export)
    ui.choose(tmp_path / "hits.csv")
    assert "hydraulic ram ,leak,,100" in (tmp_path / "hits.csv").read_text("utf-8")

    screen.filters.state.setCurrentIndex(0)
    ui.desk.project.import_files(write("b.jsonl", [{**ORDERS[4], "id": "new"}]))
    ui.desk.look_for_changes()
    ui.until(lambda: listed(screen) == ["4", "new", "1"])

    ui.click(screen.modes["regex"])
    ask(ui, screen, "(leak")
    assert "not a regular expression" in screen.problem.text()
    assert not screen.annotate.isEnabled()

    ui.click(screen.measure)
    ui.choose(write("queries.txt", "1\tdoor\n"))
    ui.choose(write("qrels.txt", "1 0 5 1\n"))
    model = ui.dialog().findChild(QTableView).model()
    assert [model.index(0, at).data() for at in range(2)] == ["BM25", "1.000"]
