from PySide6.QtCore import QEvent, QObject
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
