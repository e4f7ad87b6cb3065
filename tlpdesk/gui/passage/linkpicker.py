"""The popup that picks a relation: its other end, or its type and direction."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from tlpdesk.corpus.linking import Link
from tlpdesk.corpus.scheme import DIGIT_KEYS
from tlpdesk.gui import theme
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.arcs import link_name, link_sentence
from tlpdesk.gui.passage.picker import Picker
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

_CELLS = Qt.ItemDataRole.UserRole
_ROW, _KEY_WIDTH, _GAP = 26, 30, 8
_LONGEST_END = 80


class _Delegate(QStyledItemDelegate):
    """A key, then the head, type and tail, of which what is being chosen is bold."""

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(100, _ROW)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        key, drawn, pieces = index.data(_CELLS)
        colours, box, align = theme.colours(), QRectF(option.rect), Qt.AlignmentFlag
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.soft))
            painter.drawRoundedRect(box, 6, 6)
        painter.setFont(theme.font(12))
        painter.setPen(QColor(colours.muted))
        painter.drawText(box.adjusted(_GAP, 0, 0, 0), align.AlignVCenter, key)
        box.adjust(_KEY_WIDTH, 0, -_GAP, 0)
        painter.drawText(box, align.AlignVCenter | align.AlignRight, "✓" * drawn)
        box.adjust(0, 0, -2 * _GAP, 0)
        for at, (words, strong) in enumerate(pieces):
            painter.setFont(theme.font(13, bold=strong))
            painter.setPen(QColor(colours.text if strong else colours.muted))
            metrics, room = painter.fontMetrics(), box.width() / (2.5, 1.5, 1)[at]
            shown = metrics.elidedText(words, Qt.TextElideMode.ElideMiddle, int(room))
            painter.drawText(box, align.AlignVCenter, shown)
            box.adjust(metrics.horizontalAdvance(shown) + _GAP, 0, 0, 0)
        painter.restore()


class LinkPicker(Picker):
    """Those that are `drawn` already are ticked. `pointed` gives the one that Enter would take,
    and then None."""

    pointed = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        passage: str,
        links: Sequence[Link],
        drawn: Sequence[Link],
        picked: Callable[[Link], object],
    ) -> None:
        self.list = QListWidget()
        prompt = _("Type to narrow, or press a number")
        if any(link.turned in links for link in links):
            prompt = _("Type to narrow, press a number, or Tab to reverse")
        super().__init__(parent, prompt, self.list)
        self.list.setProperty("role", "bare")
        self.list.setAccessibleName(_("Relations"))
        self.list.setItemDelegate(_Delegate(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._desk, self._passage, self._picked = desk, passage, picked
        self._sentences = {link: link_sentence(passage, link) for link in links}
        self._drawn = {link.key for link in drawn}
        self._linked = {link.ends for link in drawn}
        self._shared = frozenset.intersection(*(link.ends for link in links))
        self._listed: list[Link] = []
        named = {link.label for link in links}
        explains = any(own.guideline for own in desk.relation_types.values() if own.name in named)
        self.resize(480, 60 + 46 * explains + _ROW * min(len(links), len(DIGIT_KEYS)))

    def go_to(self, link: Link) -> None:
        keys = [own.key for own in self._listed]
        if link.key in keys:
            self.list.setCurrentRow(keys.index(link.key))

    def focusNextPrevChild(self, next: bool) -> bool:
        if link := self._current():
            self.go_to(link.turned)
        return True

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
        for at, link in enumerate(self._listed):
            key = "" if typed else DIGIT_KEYS[at : at + 1]
            drawn = link.key in self._drawn if link.label else link.ends in self._linked
            item = QListWidgetItem(self._sentences[link], self.list)
            item.setData(_CELLS, (key, drawn, self._pieces(link)))
        self.list.setCurrentRow(0)
        self._explain()

    def _pieces(self, link: Link) -> list[tuple[str, bool]]:
        head, tail = (
            (
                " ".join(self._passage[end[0] : end[1]][:_LONGEST_END].split()),
                end not in self._shared,
            )
            for end in (link.head, link.tail)
        )
        return [head, (f"→ {link_name(link)} →" if link.label else "→", bool(link.label)), tail]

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
