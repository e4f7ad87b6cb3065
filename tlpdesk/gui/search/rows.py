"""The table of hits: a concordance, or a ranking with its clues highlighted."""

from typing import Any

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tlpdesk.corpus.annotation import Range
from tlpdesk.corpus.passage import Passage
from tlpdesk.gui import theme
from tlpdesk.gui.controls import tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents import rows as documents
from tlpdesk.gui.passage.layout import face
from tlpdesk.gui.tables import LEFT, RIGHT, ROOT, Index, Role
from tlpdesk.i18n import _, pgettext
from tlpdesk.search.listing import flat
from tlpdesk.search.request import Hits
from tlpdesk.search.words import Analyser

BEFORE, MATCH, AFTER, STATE, DOCUMENT = range(5)
_COLUMNS = (
    pgettext("a match", "Before"),
    _("Match"),
    pgettext("a match", "After"),
    _("State"),
    _("Document"),
)
TEXT_SIZE, PADDING, MATCH_WIDTH = 14, 8, 84
_SHOWN, _LEAD = 240, 16
_MARKED_CHARACTERS = 10_000
_KEPT_MARKS = 2000


def paint_mark(painter: QPainter, box: QRectF, own: bool) -> None:
    """The query's words are filled, in any spelling, and other added ones underlined."""
    colours = theme.colours()
    if own:
        painter.fillRect(box, theme.tint("#f5b301", 0.3 if colours is theme.DARK else 0.36))
    else:
        painter.fillRect(box.adjusted(0, box.height() - 2, 0, 0), theme.tint(colours.accent, 0.7))


def facts(passage: Passage) -> list[str]:
    return [f"{name}: {value}" for name, value in passage.meta.items() if value not in (None, "")]


class HitRows(documents.PassageRows):
    """A ranking uses only the column MATCH for its text."""

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent, desk)
        self.hits, self._query = Hits(), ""
        self._analyser = Analyser(lambda text: desk.cut(text))
        self._marks: dict[int, dict[Range, bool]] = {}

    def present(self, hits: Hits, query: str) -> None:
        self.hits, self._query, self._marks = hits, query, {}
        self.show(hits.passages.tolist(), [])
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, MATCH, MATCH)

    def marks(self, row: int, passage: Passage) -> dict[Range, bool]:
        hits = self.hits
        if hits.is_concordance:
            return {(int(hits.starts[row]), int(hits.ends[row])): True}
        if row not in self._marks:
            if len(self._marks) > _KEPT_MARKS:
                self._marks = {}
            text = passage.text[:_MARKED_CHARACTERS]
            # The best passages gave the feedback, and would be underlined from end to end.
            clues = (c for c in hits.clues if row >= hits.holding or c.source != "feedback")
            self._marks[row] = self._analyser.marks(text, self._query, clues)
        return self._marks[row]

    def stretch(self, row: int, column: int, passage: Passage) -> Range:
        """The part of the text that a cell is for."""
        if not self.hits.is_concordance:
            return 0, _SHOWN
        ((start, end),) = self.marks(row, passage)
        match = start, min(end, start + _SHOWN)
        return ((max(0, start - _SHOWN), start), match, (end, end + _SHOWN))[column]

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter if section == BEFORE else LEFT
        is_passage = section == MATCH and not self.hits.is_concordance
        title = _("Passage") if is_passage else _COLUMNS[section]
        return title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = index.row(), index.column()
        if column == STATE or role == Role.ForegroundRole:
            return super().data(self.index(row, documents.STATE), role)
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not (passage := self.passage(row)):
            return None
        if column != DOCUMENT:
            words = passage.text[slice(*self.stretch(row, column, passage))]
        elif passage.title == passage.source and passage.meta:
            # A row with no id is better known by its metadata than by its file's name.
            words = " · ".join(str(value) for value in passage.meta.values() if value)
        else:
            words = passage.heading or passage.title
        if role == Role.DisplayRole:
            return flat(words[:_SHOWN])
        return (
            tooltip("\n".join([passage.whereabouts, *facts(passage)]))
            if column == DOCUMENT
            else None
        )


class HitDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, row, colours = index.model(), index.row(), theme.colours()
        assert isinstance(model, HitRows)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours.soft)
        painter.fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), colours.rule)
        if (passage := model.passage(row)) is None:
            return
        font, hits = face(TEXT_SIZE), model.hits
        box = QRectF(option.rect).adjusted(0, 5, 0, -6)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setFont(font.font)
        painter.setPen(QColor(colours.text))
        if hits.is_concordance:
            self._paint_context(painter, box, index)
        else:
            if hits.is_related(row):
                note = _("related")
                painter.setPen(QColor(colours.faint))
                painter.drawText(box.adjusted(0, 0, -PADDING, 0), RIGHT, note)
                painter.setPen(QColor(colours.muted))
                box.adjust(0, 0, -font[note] - PADDING, 0)
            marks = model.marks(row, passage)
            self._paint_ranked(painter, box.adjusted(PADDING, 0, -PADDING, 0), passage.text, marks)
        painter.restore()

    @staticmethod
    def _paint_context(painter: QPainter, box: QRectF, index: Index) -> None:
        """The line reads on across its three cells, so the last two each paint their part of the
        same text."""
        metrics, baseline = face(TEXT_SIZE).metrics, box.center().y() + TEXT_SIZE * 0.37
        if index.column() == BEFORE:
            shown = metrics.elidedText(
                index.data(), Qt.TextElideMode.ElideLeft, box.width() - PADDING
            )
            painter.drawText(
                QPointF(box.right() - metrics.horizontalAdvance(shown), baseline), shown
            )
            return
        match, after = (index.sibling(index.row(), column).data() for column in (MATCH, AFTER))
        left, shown = box.left(), match + after
        if index.column() == AFTER:
            left -= MATCH_WIDTH
            shown = metrics.elidedText(shown, Qt.TextElideMode.ElideRight, box.right() - left)
        mark = QRectF(left, box.top(), metrics.horizontalAdvance(match), box.height())
        paint_mark(painter, mark, True)
        painter.drawText(QPointF(left, baseline), shown)

    @staticmethod
    def _paint_ranked(painter: QPainter, box: QRectF, text: str, marks: dict[Range, bool]) -> None:
        """Where the query's words lie out of sight, the line starts shortly before them."""
        metrics = face(TEXT_SIZE).metrics
        start, end = min(marks, key=lambda mark: not marks[mark], default=(0, 0))
        fits = end < _SHOWN and metrics.horizontalAdvance(text[:end]) < box.width() - 2 * PADDING
        skipped = 0 if fits else max(0, start - _LEAD)
        whole = flat(("…" if skipped else text[:1]) + text[skipped + 1 : skipped + _SHOWN])
        shown = metrics.elidedText(whole, Qt.TextElideMode.ElideRight, box.width())
        for (start, end), own in marks.items():
            if skipped <= start < skipped + len(shown) - (shown != whole):
                left, right = (
                    metrics.horizontalAdvance(shown[: n - skipped]) for n in (start, end)
                )
                mark = QRectF(box.left() + left, box.top(), right - left, box.height())
                paint_mark(painter, mark, own)
        painter.drawText(QPointF(box.left(), box.center().y() + TEXT_SIZE * 0.37), shown)
