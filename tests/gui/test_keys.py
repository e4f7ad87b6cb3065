from PySide6.QtWidgets import QApplication

from tlpdesk import State, userdata
from tlpdesk.gui import commands


def test_no_two_commands_on_one_screen_share_a_key(ui):
    keyed = [(own.id, key) for own in commands.COMMANDS.values() for key in own.keys]
    assert [(id_, key) for id_, key in keyed if commands.refusal(id_, key)] == []


def test_the_palette_runs_what_can_be_used_here(showing):
    ui = showing("pump leak", "seal worn")
    ui.press("Ctrl+Shift+P")
    palette = QApplication.activePopupWidget()
    titles = [row[0] for row in palette.table.content.rows]
    assert "Skip" in titles
    assert "Rule as shown" not in titles
    ui.type("ski")
    ui.press("Return")
    ui.until(lambda: ui.hand.passage.id == 2)
    ui.settle()
    assert ui.desk.project.passages[1].state is State.SKIPPED


def test_a_key_is_changed_on_the_key_sheet_and_kept(showing):
    ui = showing("pump leak", "seal worn")
    ui.press("F1")
    sheet = ui.dialog()
    for key, said in (("S", "is the key of “Skip”"), ("A", "kept for labels"), ("F5", "Click")):
        sheet.keys["finish"].click()
        ui.press(key)
        assert said in sheet.status.text()
    sheet.close()
    ui.settle()
    assert userdata.load_preferences().keys == {"finish": "F5"}
    assert "F5 finish" in ui.window.workspace.status.hint.text()
    ui.press("Return")
    assert ui.hand.passage.id == 1
    ui.press("F5")
    assert ui.hand.passage.id == 2
