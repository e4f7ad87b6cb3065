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
