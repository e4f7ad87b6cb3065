"""The list of labels, with their keys and counts."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.i18n import _
from tlpdesk.text.lookup import rank_names

_LABEL, _COUNT = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(3, 3, 26, 26, 8, 8)
    return QIcon(pixmap)


class _Delegate(QStyledItemDelegate):
    """A key cap in the label's colour, its name over its parents, and its count."""

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        label: Label = index.data(_LABEL)
        return QSize(100, 32 if label.leaf == label.name else 42)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        label: Label = index.data(_LABEL)
        colours, box, align = theme.colours(), QRectF(option.rect), Qt.AlignmentFlag
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setBrush(QColor(colours.soft if selected else colours.hover))
            painter.drawRoundedRect(box.adjusted(0, 1, 0, -1), 6, 6)
        cap = QRectF(box.left() + 6, box.center().y() - 10, 20, 20)
        painter.setBrush(QColor(label.colour or (colours.muted if label.key else colours.edge)))
        painter.drawRoundedRect(cap if label.key else cap.adjusted(4, 4, -4, -4), 5, 5)
        painter.setPen(QColor("#1b2029" if QColor(label.colour).lightnessF() > 0.72 else "#ffffff"))
        painter.setFont(theme.font(12, bold=True))
        painter.drawText(cap, align.AlignCenter, label.key)
        box.adjust(34, 0, -8, 0)
        painter.setFont(theme.font(12))
        painter.setPen(QColor(colours.muted))
        count = index.data(_COUNT) or ""
        painter.drawText(box, align.AlignRight | align.AlignVCenter, count)
        box.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(count) - 6, 0)
        if label.leaf != label.name:
            painter.setFont(theme.font(11))
            parents = label.name.removesuffix("/" + label.leaf).replace("/", " › ")
            shown = painter.fontMetrics().elidedText(
                parents, Qt.TextElideMode.ElideLeft, int(box.width())
            )
            painter.drawText(box.adjusted(0, 0, 0, -4), align.AlignBottom, shown)
            box.adjust(0, 0, 0, -16)
        painter.setFont(theme.font(13))
        painter.setPen(QColor(colours.text))
        shown = painter.fontMetrics().elidedText(
            label.leaf, Qt.TextElideMode.ElideRight, int(box.width())
        )
        painter.drawText(box, align.AlignVCenter, shown)
        painter.restore()


class LabelList(QListWidget):
    def __init__(self, kind: Kind = Kind.SPAN) -> None:
        super().__init__()
        self.kind = kind
        self._typed = ""
        self.setProperty("role", "bare")
        self.setAccessibleName(_("Labels"))
        self.setItemDelegate(_Delegate(self))
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)

    def fill(self, labels: Iterable[Label], current: str = "") -> None:
        """Without signals. The current label stays current."""
        current = current or self.current_name()
        self.blockSignals(True)
        self.clear()
        for label in labels:
            item = QListWidgetItem(label.name, self)
            item.setData(_LABEL, label)
            item.setToolTip(tooltip(f"{label.name}\n{label.guideline}".strip()))
        self.set_current(current)
        self.blockSignals(False)

    def set_counts(self, counts: Mapping[str, int]) -> None:
        for item in map(self.item, range(self.count())):
            item.setData(_COUNT, f"{counts.get(item.text(), 0):,}")

    def current_name(self) -> str:
        return self.currentItem().text() if self.currentItem() else ""

    def set_current(self, name: str) -> None:
        if found := self.findItems(name, Qt.MatchFlag.MatchExactly):
            self.setCurrentItem(found[0])

    def filter(self, desk: Desk, typed: str, keep: str = "") -> None:
        """Show the labels that match, the best first. New typing makes that one current.
        Otherwise `keep` stays so, even if it no longer matches."""
        labels = desk.scheme(self.kind)
        counts = desk.tally.labels if desk.tally and self.kind is Kind.SPAN else {}
        names = rank_names(typed, list(labels), counts)
        if typed == self._typed and keep in labels and keep not in names:
            names.append(keep)
        self.fill((labels[name] for name in names), keep)
        if self.kind is Kind.SPAN:
            self.set_counts(counts)
        if (typed.strip() and typed != self._typed) or not self.currentItem():
            self.setCurrentRow(0)
        self._typed = typed
