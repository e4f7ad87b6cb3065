from tlpdesk import State
from tlpdesk.gui.passage import hand

PARTS = ["pump", "hose", "valve", "tank", "seal", "cooler"]


def test_seeding_training_and_labelling_by_key(showing, monkeypatch):
    monkeypatch.setattr(hand, "_GLANCE_SECONDS", 0)
    known = [
        {"text": f"{part} {words}", "meta": {"Mode": mode}}
        for part in PARTS
        for words, mode in (("leaking oil", "Leak"), ("frame cracked", "<b>Crack"))
    ]
    ui = showing("motor leaking", "ladder cracked", "fan leaking", *known, suggesting=True)
    tab = ui.screen("reports").tab("categories")
    ui.until(tab.columns.actions)
    tab.columns.actions()[0].trigger()
    ui.until(lambda: tab.table.content.rowCount() == 2)
    ui.click(tab.train)
    ui.until(lambda: "Right on 100.0%" in tab.summary.text())
    assert tab.table.content.rows[0][:3] == ["Leak", "6", "2"]
    ui.click_cell(tab.table, 0, 2)
    ui.until(tab.drawer.isVisible)
    assert sorted(tab.drawer.ids) == [1, 3]
    assert tab.drawer.table.content.rows[0][1].endswith("%")
    assert ui.window.minimumSizeHint().width() <= 1280

    ui.screen("annotate")
    chips = ui.annotate.categories.chips
    ui.until(lambda: ui.hand.suggested_categories == ("Mode/Leak",))
    assert chips["Mode/Leak"].text() == "A  Leak ?"
    ui.press("Return")
    ui.until(lambda: ui.hand.suggested_categories == ("Mode/<b>Crack",))
    ui.press("A Return")
    ui.until(lambda: ui.hand.suggested_categories)
    ui.press("A")
    ui.click(chips["Mode/Leak"])
    ui.press("Return")
    ui.settle()
    given = [p.annotation.categories for p in ui.desk.project.passages.get([1, 2, 3])]
    assert given == [("Mode/Leak",), ("Mode/Leak",), ()]


def test_a_ruling_edits_categories_and_keeps_those_from_a_column(ui, project, write):
    lines = [
        {"id": text, "text": text, "meta": {"Shift": "Day"}}
        | {"annotator": name, "spans": [], "categories": [f"Mode/{mode}"]}
        for text in ("pump", "hose", "seal")
        for name, mode in (("ann", "Leak"), ("bo", "Wear"))
    ]
    project.suggestions.enable(False)
    project.import_files(write("a.jsonl", lines))
    project.categories.seed("Shift")
    ui.open(project.location)
    chips = ui.screen("review").bench.categories.chips
    # A takes a version here, so its chip must not offer it.
    assert [chip.text() for chip in chips.values()] == ["Leak ?", "C  Wear ?", "D  Day ✓"]
    ui.click(chips["Mode/Leak"])
    for keys in ("C Return", "B", "X"):
        ui.press(keys)
        ui.settle()
    assert [(p.state, sorted(p.annotation.categories)) for p in project.passages] == [
        (State.DONE, ["Mode/Leak", "Mode/Wear", "Shift/Day"]),
        (State.DONE, ["Mode/Wear", "Shift/Day"]),
        (State.DONE, ["Shift/Day"]),
    ]
