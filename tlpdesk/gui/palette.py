"""The command palette: type part of any command that can be used here, and press Enter."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from tlpdesk.gui.commands import COMMANDS, SELECTING, key_name
from tlpdesk.gui.controls import column, field
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import S
from tlpdesk.i18n import _
from tlpdesk.text.lookup import rank_names

_WIDTH, _HEIGHT, _BELOW_TOP = 600, 400, 70


def _usable(window: QWidget) -> dict[str, QAction]:
    """By group and title, which is what is searched."""
    found = {
        action.objectName(): action
        for action in window.findChildren(QAction)
        if action.isEnabled()
        and action.isVisible()
        and isinstance(owner := action.parent(), QWidget)
        and owner.isVisible()
    }
    return {
        f"{command.group}/{command.title}": found[id_]
        for id_, command in COMMANDS.items()
        if id_ in found and id_ != "palette" and command.group != SELECTING
    }


class Palette(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._actions, self._listed = _usable(window), list[QAction]()
        self.search, self.table = field(_("Type a command"), search=True), Table(_("Commands"))
        self.table.horizontalHeader().hide()
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.search, (self.table, 1), margins=S))
        self.search.textChanged.connect(self._filter)
        self.table.opened.connect(self._run)
        self.resize(_WIDTH, _HEIGHT)
        self.move(window.mapToGlobal(QPoint((window.width() - _WIDTH) // 2, _BELOW_TOP)))
        self.show()
        self._filter("")
        self.search.setFocus()

    def _filter(self, typed: str) -> None:
        names = rank_names(typed, list(self._actions), {}) if typed.strip() else self._actions
        self._listed = [self._actions[name] for name in names]
        commands = (COMMANDS[action.objectName()] for action in self._listed)
        rows: list[list[str | Cell]] = [
            [own.title, Cell(own.group.partition(" (")[0], colour="muted"), key_name(own.id)]
            for own in commands
        ]
        self.table.fill(["", "", ""], rows, words=2, least=200)
        self.table.selectRow(0)

    def _run(self, at: int) -> None:
        self.close()
        QTimer.singleShot(0, self._listed[at], self._listed[at].trigger)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            self.table.keyPressEvent(event)
            event.accept()
