import csv

PARTS = {"<b>Fitters": ("pump", "hose"), "Sparks": ("fuse", "relay")}


def test_learning_pasting_editing_and_routing_a_file(showing, write, tmp_path):
    known = [
        {"text": f"{deed} {part}", "meta": {"Crew": who}}
        for who, parts in PARTS.items()
        for part in parts
        for deed in ("replace", "inspect", "repair", "check")
    ]
    ui = showing(*known)
    tab = ui.screen("reports").tab("routing")
    page, side = tab.tasks, tab.departments
    ui.until(side.columns.actions)
    side.columns.actions()[0].trigger()
    ui.until(lambda: "16 rows: 100.0% right" in page.score.text())
    page.tasks.setPlainText("Pump noisy\n\nlamp out")
    ui.until(lambda: [route.verdict for route in page.routes] == ["<b>Fitters", "unassigned"])
    assert [(span.start, span.end) for span in page.view.scene.spans] == [(0, 4)]

    ui.click_cell(side.table, 1)
    ui.click(side.edit)
    dialog = ui.dialog()
    dialog.entries.appendPlainText("lamp = 0")
    ui.click(dialog.save)
    assert "“lamp”" in dialog.error.text()
    dialog.entries.setPlainText("lamp = 9")
    ui.click(dialog.save)
    ui.until(lambda: page.routes[1].verdict == "Sparks")
    assert not page.score.isVisible()

    ui.settle()
    page.files.menu().actions()[0].trigger()
    ui.choose(write("new.csv", "Job,Asset\nlamp broken again,A\nhose split open,B\n"))
    preview = ui.dialog()
    ui.until(preview.confirm.isEnabled)
    ui.click(preview.confirm)
    ui.choose(tmp_path / "routed.csv")
    ui.until(lambda: "Tasks: 2" in ui.said)
    rows = csv.DictReader((tmp_path / "routed.csv").read_text("utf-8-sig").splitlines())
    assert [(r["Asset"], r["Routed to"]) for r in rows] == [("A", "Sparks"), ("B", "<b>Fitters")]
