"""The words that a ranked search used, as chips that can be removed."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.passage.layout import face
from tlpdesk.gui.tables import LEFT, Index, Role
from tlpdesk.i18n import _
from tlpdesk.search.request import SHORT_QUERY, SOURCES, Clue

_TEXT_SIZE, _HEIGHT, _MOST_LINES = 12, 26, 3
_INSET, _CROSS, _GAP = 9, 16, 5
_LONGEST = 40
_REMOVING = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_Space, Qt.Key.Key_Return)


class _Chip(QStyledItemDelegate):
    """An item with no word of its own is the heading of a group."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        extra = 2 * _INSET + _CROSS - _GAP if index.data(Role.UserRole) else _INSET
        return QSize(round(face(_TEXT_SIZE)[index.data()]) + extra + _GAP, _HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, box = theme.colours(), QRectF(option.rect).adjusted(0.5, 2.5, -_GAP, -2.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(face(_TEXT_SIZE).font)
        painter.setPen(QColor(colours.muted))
        if index.data(Role.UserRole):
            lit = option.state & (
                QStyle.StateFlag.State_HasFocus | QStyle.StateFlag.State_MouseOver
            )
            painter.setPen(QColor(colours.accent if lit else colours.soft))
            painter.setBrush(QColor(colours.soft))
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            theme.icon("close").paint(
                painter, int(box.right()) - _CROSS, int(box.top()) + 6, 10, 10
            )
            painter.setPen(QColor(colours.text))
        box.adjust(_INSET if index.row() else 0, 0, _GAP, 0)
        painter.drawText(box, LEFT | Qt.TextFlag.TextSingleLine, index.data())
        painter.restore()


class Chips(QListWidget):
    removed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("The words searched for"))
        self.setProperty("role", "bare")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.setItemDelegate(_Chip(self))
        self.itemClicked.connect(self._remove)

    def present(self, clues: Sequence[Clue]) -> None:
        """The words of a short query are plain to see in the box, so they get no chips."""
        place = self.currentRow()
        self.clear()
        for source, group in groupby(clues, lambda clue: clue.source):
            own = sorted(group, key=lambda clue: -clue.weight)
            if source != "query" or len(own) > SHORT_QUERY:
                title = SOURCES[source][0] if source in SOURCES else _("From the query")
                QListWidgetItem(title, self).setFlags(Qt.ItemFlag.NoItemFlags)
                for clue in own:
                    item = QListWidgetItem(clue.text[:_LONGEST], self)
                    item.setData(Role.UserRole, clue.text)
                    about = _("Weight {weight:.2f}. Click to remove it.")
                    item.setToolTip(tooltip(about.format(weight=clue.weight)))
        self.setCurrentRow(min(max(place, 1), self.count() - 1))
        self.setVisible(self.count() > 0)
        self._fit()

    def _fit(self) -> None:
        self.doItemsLayout()
        tops = {self.visualItemRect(self.item(at)).top() for at in range(self.count())}
        self.setFixedHeight(_HEIGHT * min(max(len(tops), 1), _MOST_LINES) + 2)

    def _remove(self, item: QListWidgetItem | None) -> None:
        if item and (word := item.data(Role.UserRole)):
            self.removed.emit(word)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _REMOVING:
            self._remove(self.currentItem())
        else:
            super().keyPressEvent(event)
