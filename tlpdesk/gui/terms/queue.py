"""A queue of proposals, each settled with one key. It moves on before the write has ended."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from tlpdesk.gui.background import Service
from tlpdesk.gui.commands import Handlers, bind, key_name
from tlpdesk.gui.controls import Line, column, field, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import Cell, Table, selected_rows
from tlpdesk.gui.terms.occurrences import OccurrencesPane
from tlpdesk.gui.theme import L, M, font
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.terms.proposals import Candidate, Group
from tlpdesk.text.characters import fold

T = TypeVar("T", Candidate, Group)
Key = Qt.Key
_LIST_WIDTH = 300
_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


def keyed(title: str, command: str) -> str:
    return f"{title} ({key_name(f'terms_{command}')})"


class Queue(QStackedWidget, Generic[T]):
    """`method` names what the service lists. `listed` is what the table shows of that."""

    def __init__(self, desk: Desk, service: Service, method: str, heading: str) -> None:
        super().__init__()
        self._desk, self._service, self._method, self._heading = desk, service, method, heading
        self.listed: list[T] = []
        self._all: list[T] | None = None
        # Those whose writes are under way, and those that an undo may bring back.
        self._leaving: set[str] = set()
        self._left: set[T] = set()
        self.search, self.table = field(_("Filter"), search=True), Table(heading)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title, self.occurrences = Line(colour="text"), OccurrencesPane(desk, service)
        self.title.setFont(font(20, bold=True))
        self.title.setFixedHeight(34)
        self.search.textChanged.connect(lambda: self._fill())
        self.table.selectionModel().currentRowChanged.connect(lambda: self._show_current())
        self.table.installEventFilter(self)
        self.search.installEventFilter(self)
        self.setFocusProxy(self.table)

    def _lay_out(self, detail: QLayout, nothing: QWidget, *below: QWidget) -> None:
        left = panel(column(self.search, (self.table, 1), *below))
        left.setFixedWidth(_LIST_WIDTH)
        self._detail = QStackedWidget()
        self._detail.addWidget(panel(detail))
        self._detail.addWidget(nothing)
        self.addWidget(panel(row(left, (self._detail, 1), gap=L, margins=(0, M, 0, 0))))
        self._fill()

    def _bind(self, handlers: Handlers, *tables: QWidget) -> None:
        guarded = {id_: partial(self._act, run) for id_, run in handlers.items()}
        for table in (self.table, *tables):
            bind(table, guarded, local=True)

    def _act(self, run: Callable[[], object]) -> None:
        if self.current and not self._desk.standing.read_only:
            run()

    @property
    def current(self) -> T | None:
        at = self.table.currentIndex().row()
        return self.listed[at] if 0 <= at < len(self.listed) else None

    def chosen(self) -> list[T]:
        rows = sorted(selected_rows(self.table))
        return [self.listed[at] for at in rows] or list(filter(None, [self.current]))

    def refresh(self) -> None:
        self._service.call(self, self._method, done=self._present)

    def _present(self, found: list[T]) -> None:
        self._all = found
        back = [each for each in found if each in self._left and each.text not in self._leaving]
        self._left.difference_update(back)
        self._fill(back[0].text if back else None)

    def _fill(self, wanted: str | None = None) -> None:
        """The cursor stays on its proposal or, if that has gone, moves to the next that is left."""
        table, typed = self.table, fold(self.search.text().strip())
        following: list[str] = [
            each.text for each in self.listed[max(table.currentIndex().row(), 0) :]
        ]
        open_ = [each for each in self._all or () if each.text not in self._leaving]
        listed = [each for each in open_ if typed in fold(self._words(each))]
        if listed != self.listed or not listed:
            selected, self.listed = {each.text for each in self.chosen()}, listed
            places = {each.text: at for at, each in enumerate(listed)}
            kept = (places[text] for text in (wanted, *following) if text in places)
            scrolled = table.verticalScrollBar().value()
            header = [self._heading, _("Count")]
            table.fill(header, [[self._cell(e), f"{e.count:,}"] for e in listed], least=1)
            table.verticalScrollBar().setValue(scrolled)
            at = next(kept, len(listed) - 1 if selected and not typed else 0)
            table.setCurrentIndex(table.content.index(at, 0))
        self._detail.setCurrentIndex(int(self._all is not None and not open_))
        self._detail.widget(0).setEnabled(bool(listed))  # type: ignore[union-attr]
        self._show_current()

    def _settle(self, items: Sequence[T], work: Callable[[], Change]) -> None:
        texts = {each.text for each in items}

        def done(change: Change) -> None:
            self._all = [each for each in self._all or () if each.text not in texts]
            self._leaving -= texts
            self._left.update(items)
            self._desk.offer_undo(change)

        def failed(reason: str) -> None:
            self._leaving -= texts
            self._fill(items[0].text)
            self._desk.fail(reason)

        if items:
            self._leaving |= texts
            self._desk.write(work, done, failed)
            self._fill()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        name = event.text().upper()
        if watched is self.search:
            if leaves := event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_Down):
                self.table.setFocus()
            return leaves
        if not name.isprintable() or not name or event.modifiers() & _MODIFIERS:
            return False
        # A key that is held down must not settle what nobody has read.
        if not event.isAutoRepeat():
            self._act(partial(self._press, name))
        return True

    def _words(self, item: T) -> str:
        """What the filter looks in."""
        return item.text

    def _cell(self, item: T) -> Cell:
        return Cell(item.text)

    def _show_current(self) -> None:
        raise NotImplementedError

    def _press(self, key: str) -> None:
        """`key` is a character, in upper case, that no command has."""
        raise NotImplementedError
