"""The type-ahead popup, and the one that picks a label."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QListWidget, QWidget

from tlpdesk.corpus.scheme import Kind
from tlpdesk.gui.controls import column, field, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.labels import LabelList
from tlpdesk.gui.theme import S
from tlpdesk.i18n import _

_MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Picker(QFrame):
    def __init__(self, parent: QWidget, prompt: str, options: QListWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self.search, self._options = field(prompt, search=True), options
        options.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._guide = text(role="muted", wrap=True)
        self.setLayout(column(self.search, (options, 1), self._guide, margins=S))
        self.search.textChanged.connect(self._filter)
        options.itemClicked.connect(self._pick)
        options.currentRowChanged.connect(self._explain)

    def pop_up(self, at: QPoint) -> None:
        self._filter("")
        room = self.screen().availableGeometry()
        x = min(at.x(), room.right() - self.width())
        self.move(x, min(at.y() + S, room.bottom() - self.height()))
        self.show()
        self.search.setFocus()

    def _say(self, words: str) -> None:
        self._guide.setText(words[:200])
        self._guide.setVisible(bool(words))

    def _filter(self, typed: str) -> None:
        raise NotImplementedError

    def _explain(self) -> None:
        raise NotImplementedError

    def _pick(self) -> None:
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick()
        elif event.key() in _MOVING_KEYS:
            self._options.keyPressEvent(event)
            event.accept()
        else:
            super().keyPressEvent(event)


class LabelPicker(Picker):
    """Type part of a name, or of its parents' names, and press Enter."""

    def __init__(
        self, parent: QWidget, desk: Desk, picked: Callable[[str], object], kind: Kind = Kind.SPAN
    ) -> None:
        self.list = LabelList(kind)
        super().__init__(parent, _("Find a label"), self.list)
        self._desk, self._picked = desk, picked
        self.resize(380, 380)

    def _filter(self, typed: str) -> None:
        self.list.filter(self._desk, typed)
        self._explain()

    def _explain(self) -> None:
        label = self._desk.scheme(self.list.kind).get(self.list.current_name())
        self._say(label.guideline if label else _("No label matches. Add one in the scheme."))

    def _pick(self) -> None:
        if name := self.list.current_name():
            self.close()
            self._picked(name)
