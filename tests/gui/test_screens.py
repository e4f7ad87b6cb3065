from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QWidget

from tlpdesk.gui.commands import COMMANDS


class StrayWindows(QObject):
    """A widget that is shown before it has a parent flashes up as a window, and takes the keys."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def eventFilter(self, watched, event):
        shown = event.type() == QEvent.Type.Show and isinstance(watched, QWidget)
        if shown and watched.isWindow() and not isinstance(watched, QMainWindow | QDialog):
            self.seen.append((type(watched).__name__, watched.accessibleName()))
        return False


def test_every_screen_opens_in_the_window_and_fits_a_small_display(showing):
    QApplication.instance().installEventFilter(strays := StrayWindows())
    try:
        ui = showing("pump leak")
        for name in (own.id for own in COMMANDS.values() if own.group == "Screens"):
            ui.screen(name)
            assert ui.window.minimumSizeHint().width() <= 1366, name
            assert ui.window.minimumSizeHint().height() <= 740, name
    finally:
        QApplication.instance().removeEventFilter(strays)
    assert strays.seen == []


def test_brief_news_covers_no_work_and_a_failure_stands_out(showing):
    ui = showing("pump leak")
    toast, bar = ui.window.toast, ui.window.workspace.status
    top = bar.mapTo(ui.window, QPoint()).y()
    ui.desk.say("Accept the term oil leak", "Undo")
    assert toast.y() >= top
    assert toast.geometry().bottom() < ui.window.height()
    ui.desk.stalled = "The file is locked."
    ui.desk.saving_changed.emit()
    assert toast.geometry().bottom() < top
    ui.desk.stalled = ""
    ui.desk.fail("The disk is full.")
    assert toast.geometry().bottom() < top


def test_a_file_dialog_opens_where_it_was_last_left(showing, tmp_path):
    ui = showing("pump leak")
    (path := tmp_path / "far" / "b.txt").parent.mkdir()
    path.write_text("seal worn")
    ui.press("Ctrl+I")
    ui.choose(path)
    ui.dialog().reject()
    ui.settle()
    ui.press("Ctrl+I")
    assert Path(ui.dialog().directory().path()) == path.parent


def test_the_scheme_counts_relations_before_they_are_deleted(showing):
    spans = [{"start": 0, "end": 4, "label": "Item"}, {"start": 5, "end": 9, "label": "Problem"}]
    linked = {"spans": spans, "relations": [{"head": 0, "tail": 1, "label": "suffers"}]}
    ui = showing({"text": "pump leak"} | linked, {"text": "seal worn"} | linked, "no links")
    ui.press("Ctrl+L")
    scheme = ui.dialog()
    scheme.tabs.setCurrentIndex(1)
    ui.settle()
    scheme.search.setText("suffers")
    assert scheme.list.currentItem().data(Qt.ItemDataRole.UserRole + 1) == "2"


def test_annotate_starts_on_the_first_passage_that_needs_work_after_imports(ui, project, write):
    ui.open(project.location)
    done = {"text": "pump leak", "spans": [{"start": 0, "end": 4, "label": "Item"}]}
    for path in (write("a.jsonl", [done]), write("b.txt", "seal worn")):
        ui.desk.write(lambda path=path: ui.desk.project.import_files(path))
        ui.settle()
    assert ui.screen("annotate").hand.passage.text == "seal worn"
    ui.press("PgUp")
    ui.screen("documents")
    ui.desk.write(lambda: ui.desk.project.import_files(write("c.txt", "hose split")))
    ui.settle()
    assert ui.screen("annotate").hand.passage.text == "pump leak"
