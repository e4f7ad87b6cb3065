"""The What fails tab, from an unlabelled export to next month's report."""

from PySide6.QtWidgets import QComboBox, QPushButton

from tlpdesk.corpus.annotation import Span

ORDERS = [
    (item, problem) for item in ("hose", "pump", "seal") for problem in ("leak", "leaking", "worn")
]


def export(count):
    lines = (
        f"{n},{'AB'[n % 2]},0{n % 9 + 1}/01/2024,{10 * (n % 9)},{' '.join(ORDERS[n % 9])}\n"
        for n in range(count)
    )
    return "Order,Asset,Date,Cost,Job\n" + "".join(lines)


def test_from_an_export_to_a_report_and_on_to_next_month(ui, project, write, tmp_path):
    def press(title):
        (found,) = (
            b for b in screen.findChildren(QPushButton) if b.isVisible() and title in b.text()
        )
        ui.click(found)
        ui.settle()

    def first_bar():
        bar = tab.chart.rankings[0].bars[0]
        return bar.name, bar.rows, bar.amount

    project.suggestions.enable(False)
    project.import_files(write("january.csv", export(36)), id_column="Order")
    for passage in list(project.passages)[:9]:
        project.annotate(passage, [Span(0, 4, "Item"), Span(5, len(passage.text), "Problem")])
    ui.open(project.location)
    screen = ui.screen("reports")
    tab = screen.tab("failures")
    assert tab.steps.isVisible()
    press("Train and tag")
    assert first_bar() == ("seal · leak", 8, 520)
    assert ui.window.minimumSizeHint().width() <= 1280
    assert {own.group for own in tab.chart.rankings} == {None, "A", "B"}

    press("January")
    assert list(project.reports.kept().styles.values()) == ["dmy"]

    ui.click(tab.chart, tab.chart.box((1, 0)).center().toPoint())
    ui.settle()
    assert [row.amount for row in tab.rows.events.listed] == [70, 70, 60, 60]
    assert "1.0 days" in tab.rows.gap.text()
    ui.press("Down")
    ui.settle()
    assert tab.rows.title.text == "seal · worn"
    ui.press("Return")
    ui.settle()
    assert len(tab.chart.rankings) == 1
    ui.press("Esc")
    ui.settle()
    ui.click(tab.chart, tab.chart.box((0, 0)).center().toPoint())
    ui.settle()
    press("Merge with")
    ui.dialog().findChild(QComboBox).setCurrentText("pump")
    ui.dialog().accept()
    ui.settle()
    assert first_bar() == ("pump · leak", 16, 800)
    project.undo()

    press("Add newer export")
    ui.choose(write("february.csv", export(45)))
    ui.settle()
    assert ui.dialog().id_column.currentText() == "Order"
    ui.click(ui.dialog().confirm)
    ui.until(lambda: first_bar()[1:] == (10, 650))
    ui.settle()

    press("Change…")
    dialog = ui.dialog()
    dialog.predictions.setChecked(False)
    dialog.accept()
    ui.settle()
    assert first_bar()[1:] == (2, 130)
    tab.export.menu().actions()[1].trigger()
    ui.choose(tmp_path / "report.html")
    assert "no predictions" in (tmp_path / "report.html").read_text("utf-8")
    ui.click(tab.chart, tab.chart.box((0, 1)).center().toPoint())
    ui.settle()
    press("Annotate these")
    assert ui.hand.passage.text == "seal worn"
