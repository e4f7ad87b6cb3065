from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction
from PySide6.QtWidgets import QAbstractButton, QPushButton, QTabBar, QWidget

from tlpdesk.gui.commands import COMMANDS
from tlpdesk.gui.controls import column, panel
from tlpdesk.project.samples import sample_project

DIALOGS = ("export", "scheme", "suggestions", "share", "identity", "connect", "new", "keys")


def nameless(top):
    """What Tab can reach and a screen reader could not name, each told by its parents."""
    found = set()
    for widget in top.findChildren(QWidget):
        reached = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        # A button may get its words only as it is shown.
        waits = (
            isinstance(widget, QAbstractButton)
            and not widget.isVisible()
            and widget.icon().isNull()
        )
        if not reached or waits or widget.window() is not top:
            continue
        if not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name).strip():
            path = [widget]
            while path[-1] is not top:
                path.append(path[-1].parentWidget())
            found.add(" in ".join(type(each).__name__ for each in path))
    return found


def test_a_control_with_no_name_is_noticed(qtbot):
    qtbot.addWidget(top := panel(column(QPushButton(), QPushButton("Named"))))
    top.show()
    assert nameless(top) == {"QPushButton in QFrame"}


def test_every_control_that_takes_the_focus_has_a_name(ui):
    found = nameless(ui.window)
    ui.open(sample_project("maintenance"))
    for name in DIALOGS:
        ui.window.findChild(QAction, name).trigger()
        found |= nameless(dialog := ui.dialog())
        dialog.reject()
    for name in (own.id for own in COMMANDS.values() if own.group == "Screens"):
        screen = ui.window.workspace.show_screen(name)
        # Some tabs are built when they are first shown.
        for tabs in screen.findChildren(QTabBar):
            for at in range(tabs.count()):
                tabs.setCurrentIndex(at)
        found |= nameless(ui.window)
    assert sorted(found) == []
