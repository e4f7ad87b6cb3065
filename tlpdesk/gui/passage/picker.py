"""Type-ahead popups: one that picks a label, and one that picks a relation."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QListWidget, QWidget

from tlpdesk.corpus.linking import Link
from tlpdesk.corpus.scheme import DIGIT_KEYS, Kind
from tlpdesk.gui.controls import column, field, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.arcs import link_sentence
from tlpdesk.gui.passage.labels import LabelList
from tlpdesk.gui.theme import S
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

_MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class _Picker(QFrame):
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


class LabelPicker(_Picker):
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


class LinkPicker(_Picker):
    """Lists links as sentences. `pointed` gives the one that Enter would take, and then None."""

    pointed = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        passage: str,
        links: Sequence[Link],
        picked: Callable[[Link], object],
    ) -> None:
        self.list = QListWidget()
        super().__init__(parent, _("Type to narrow, or press a number"), self.list)
        self.list.setProperty("role", "bare")
        self.list.setAccessibleName(_("Relations"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._desk, self._picked = desk, picked
        self._sentences = {link: link_sentence(passage, link) for link in links}
        self._listed: list[Link] = []
        self.resize(480, 96 + 30 * min(len(links), 8))

    def _filter(self, typed: str) -> None:
        if fold(typed) in tuple(DIGIT_KEYS[: len(self._listed)]):
            self.list.setCurrentRow(DIGIT_KEYS.index(fold(typed)))
            self._pick()
            return
        wanted = fold(typed).split()
        self._listed = [
            link
            for link, sentence in self._sentences.items()
            if all(word in fold(sentence) for word in wanted)
        ]
        self.list.clear()
        numbers = [*([] if typed else DIGIT_KEYS), *["  "] * len(self._listed)]
        rows = zip(numbers, self._listed, strict=False)
        self.list.addItems([f"{number}    {self._sentences[link]}" for number, link in rows])
        self.list.setCurrentRow(0)
        self._explain()

    def _current(self) -> Link | None:
        at = self.list.currentRow()
        return self._listed[at] if 0 <= at < len(self._listed) else None

    def _explain(self) -> None:
        link = self._current()
        kind = self._desk.relation_types.get(link.label) if link else None
        self._say(kind.guideline if kind else "" if link else _("No relation matches."))
        self.pointed.emit(link)

    def _pick(self) -> None:
        if link := self._current():
            self.close()
            self._picked(link)

    def closeEvent(self, event: object) -> None:
        self.pointed.emit(None)
