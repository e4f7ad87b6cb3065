"""The facts as a list that can be read: grouped by relation, each with its sentence."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from tlpdesk.graph import wording
from tlpdesk.graph.values import Answer, Fact, Node
from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.passage.layout import face
from tlpdesk.gui.tables import Index
from tlpdesk.i18n import _

MORE = "more"
_MARGIN = 8


@dataclass(frozen=True)
class Entry:
    """A heading has no `target`."""

    title: str
    target: Fact | Node | str | None = None
    aside: str = ""


def _sentence(fact: Fact, width: float) -> str:
    """As much around the fact's words as fits on a line."""
    if fact.example is None or not fact.example.text:
        return fact.example.source if fact.example else ""
    fits = (wording.quoted(fact.example, margin) for margin in (60, 40, 24, 16, 10, 6, 3))
    room = face(12).metrics.horizontalAdvance
    return next(
        (words for words in fits if room(words[:300]) <= width), wording.quoted(fact.example, 0)
    )


class _Painted(QStyledItemDelegate):
    def __init__(self, view: "FactList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 45 if isinstance(self._view.entries[index.row()].target, Fact) else 28)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colours, box = self._view.entries[index.row()], theme.colours(), QRectF(option.rect)
        left, width, target = box.left() + _MARGIN, box.width() - 2 * _MARGIN, entry.target
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        chosen = option.state & QStyle.StateFlag.State_Selected
        if target and (chosen or option.state & QStyle.StateFlag.State_MouseOver):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.soft if chosen else colours.hover))
            painter.drawRoundedRect(box, 6, 6)

        def write(
            words: str, size: int, colour: str, at: QPointF, room: float, bold: bool = False
        ) -> None:
            font = face(size, bold=bold)
            painter.setFont(font.font)
            painter.setPen(QColor(colour))
            painter.drawText(
                at, font.metrics.elidedText(words[:400], Qt.TextElideMode.ElideMiddle, room)
            )

        taken = face(11).metrics.horizontalAdvance(entry.aside)
        doubtful = isinstance(target, Fact) and target.status != "confirmed"
        aside = QPointF(left + width - taken, box.top() + 19)
        write(entry.aside, 11, colours.warning if doubtful else colours.muted, aside, taken + 1)
        title, room = QPointF(left, box.top() + 19), width - taken - _MARGIN
        if isinstance(target, Fact):
            write(
                entry.title,
                14,
                colours.danger if target.negated else colours.text,
                title,
                room,
                True,
            )
            write(_sentence(target, width), 12, colours.muted, title + QPointF(0, 18), width)
        elif target:
            write(entry.title, 13, colours.accent, title, room)
        else:
            painter.fillRect(QRectF(left, box.bottom() - 2, width, 1), colours.line)
            write(entry.title, 12, colours.muted, title + QPointF(0, 1), room, True)
        painter.restore()


class FactList(QListWidget):
    """`opened` gives a Fact, a Node or MORE, and `browsed` the Fact that the cursor has reached."""

    opened = Signal(object)
    browsed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.setAccessibleName(_("Facts"))
        self.setProperty("role", "bare")
        self.setMouseTracking(True)
        self.setItemDelegate(_Painted(self))
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(lambda item: self._open(self.row(item)))
        self.currentRowChanged.connect(self._browse)

    def present(self, answer: Answer, *, fresh: bool) -> None:
        entries = []
        for heading, facts in wording.grouped(answer):
            entries.append(Entry(heading))
            for name, fact in facts:
                doubt = "" if fact.status == "confirmed" else wording.standing(fact)
                count = f"×{fact.count:,}" if fact.count > 1 else ""
                entries.append(Entry(name, fact, f"{doubt}  {count}".strip()))
        if hidden := answer.total - len(answer.facts):
            entries.append(Entry(_("Show more of the other {n:,}").format(n=hidden), MORE))
        if answer.near:
            entries.append(Entry(_("Similar names")))
            entries += (Entry(node.name, node, f"{node.facts:,}") for node in answer.near)
        row, scrolled = self.currentRow(), self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self.entries = entries
        for entry in entries:
            item = QListWidgetItem(entry.title, self)
            if entry.target is None:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            elif isinstance(entry.target, Fact) and (example := entry.target.example):
                item.setToolTip(tooltip(f"{entry.target}\n{wording.quoted(example, 120)}"))
        if not fresh:
            self.setCurrentRow(min(row, len(entries) - 1))
            self.doItemsLayout()
        self.blockSignals(False)
        self.verticalScrollBar().setValue(0 if fresh else scrolled)

    def _browse(self, row: int) -> None:
        if row >= 0 and isinstance(target := self.entries[row].target, Fact):
            self.browsed.emit(target)

    def _open(self, row: int) -> None:
        if row >= 0 and (target := self.entries[row].target):
            self.opened.emit(target)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentRow())
        else:
            super().keyPressEvent(event)
