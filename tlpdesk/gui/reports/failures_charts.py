"""The Pareto charts, one card for each group."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)

from tlpdesk.gui import theme
from tlpdesk.gui.reports.failures_drawing import Pointed, write
from tlpdesk.gui.tables import LEFT, RIGHT
from tlpdesk.gui.theme import XS, M, S
from tlpdesk.i18n import _
from tlpdesk.reports import wording
from tlpdesk.reports.numbers import shown
from tlpdesk.reports.values import Bar, Pick, Ranking, Setup

# A card, and a bar in it. -1 is its heading.
Place = tuple[int, int]

_NARROWEST, _HEAD, _LOW, _HIGH = 330, 32, 19, 26
_VALUE, _COUNT = 72, 44
_Key = Qt.Key


class Pareto(Pointed):
    """`picked` gives the Pick of a bar or a heading, and `opened` a group that is to fill the
    chart. `moved` says that `current` has."""

    picked = Signal(object)
    opened = Signal(object)
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Pareto chart"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self._setup = Setup()
        self.rankings: Sequence[Ranking] = ()
        self.current: Place | None = None
        self._hovered: Place | None = None
        self._across, self._step, self._tall = 1, _LOW, _HEAD

    def present(self, setup: Setup, rankings: Sequence[Ranking], pick: Pick | None) -> None:
        self._setup, self.rankings, self._hovered = setup, rankings, None
        self.mark(pick)
        self._arrange()

    def mark(self, pick: Pick | None) -> None:
        places = ((c, at) for c, own in enumerate(self.rankings) for at in range(-1, len(own.bars)))
        self.current = next((place for place in places if self._pick(place) == pick), None)
        self.update()

    def _pick(self, place: Place) -> Pick:
        ranking, bar = self.rankings[place[0]], self._bar(place)
        return Pick(ranking.group, bar.item, bar.detail) if bar else Pick(ranking.group)

    def _bar(self, place: Place) -> Bar | None:
        return self.rankings[place[0]].bars[place[1]] if place[1] >= 0 else None

    def _arrange(self) -> None:
        count = len(self.rankings)
        self._across = max(1, min(count, (self.width() + S) // (_NARROWEST + S)))
        self._step = _HIGH if count == 1 else _LOW
        self._tall = _HEAD + S + self._step * max([1, *(len(own.bars) for own in self.rankings)])
        self.setMinimumHeight(max(0, -(-count // self._across) * (self._tall + S) - S))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _card(self, card: int) -> QRectF:
        down, across = divmod(card, self._across)
        width = (self.width() + S) // self._across
        return QRectF(across * width, down * (self._tall + S), width - S, self._tall)

    def box(self, place: Place) -> QRectF:
        card = self._card(place[0]).adjusted(S, 0, -S, 0)
        if place[1] < 0:
            return QRectF(card.x(), card.y() + XS, card.width(), _HEAD - S + 2)
        return QRectF(card.x(), card.y() + _HEAD + place[1] * self._step, card.width(), self._step)

    def _at(self, point: QPointF) -> Place | None:
        for card, ranking in enumerate(self.rankings):
            if (box := self._card(card)).contains(point):
                at = max(-1, int((point.y() - box.y() - _HEAD) // self._step))
                return (card, at) if at < len(ranking.bars) else None
        return None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for card in range(len(self.rankings)):
                if self._card(card).intersects(QRectF(event.rect())):
                    self._paint_card(painter, card)

    def _paint_card(self, painter: QPainter, card: int) -> None:
        colours, setup, ranking = theme.colours(), self._setup, self.rankings[card]
        painter.setPen(QColor(colours.line))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(self._card(card).adjusted(0.5, 0.5, -0.5, -0.5), S, S)
        for place, colour in ((self._hovered, colours.hover), (self.current, colours.soft)):
            if place and place[0] == card:
                is_focused = place == self.current and self.hasFocus()
                painter.setPen(QColor(colours.accent if is_focused else colour))
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(self.box(place).adjusted(-2.5, 0.5, 2.5, -0.5), XS, XS)
        head, totals = self.box((card, -1)).adjusted(XS, 0, -XS, 0), wording.totals(setup, ranking)
        painter.setFont(theme.font(12))
        taken = min(painter.fontMetrics().horizontalAdvance(totals) + S, 0.62 * head.width())
        write(painter, head.adjusted(head.width() - taken, 0, 0, 0), totals, colours.muted, RIGHT)
        painter.setFont(theme.font(13, bold=True))
        title = wording.group_title(setup, ranking.group)
        write(painter, head.adjusted(0, 0, -taken, 0), title, colours.text, LEFT)
        painter.setFont(theme.font(13 if len(self.rankings) == 1 else 12))
        if not ranking.bars:
            box = self.box((card, 0)).adjusted(XS, 0, 0, 0)
            write(painter, box, _("Nothing was found in these rows."), colours.faint, LEFT)
            return
        most = max(wording.size(setup, bar) for bar in ranking.bars)
        points = [self._paint_bar(painter, (card, at), most) for at in range(len(ranking.bars))]
        if line := [point for point in points if point is not None]:
            painter.setPen(QPen(QColor(colours.warning), 1.5))
            painter.setBrush(QColor(colours.warning))
            painter.drawPolyline(line)
            for point in line:
                painter.drawEllipse(point, 2, 2)

    def _paint_bar(self, painter: QPainter, place: Place, most: float) -> QPointF | None:
        """Give its point on the line of the running share, which only a wide chart has room for."""
        colours, setup, box = theme.colours(), self._setup, self.box(place).adjusted(XS, 2, -XS, -2)
        bar = self.rankings[place[0]].bars[place[1]]
        is_wide, size = len(self.rankings) == 1, wording.size(setup, bar)
        cells = [(shown(bar.rows), _COUNT + M, colours.text)]
        if not wording.is_counted(setup):
            cells = [
                (f"{bar.rows:,}×", _COUNT, colours.muted),
                (shown(bar.amount), _VALUE, colours.text),
            ]
        if is_wide and bar.reach is not None:
            cells.append((f"{bar.reach:.0%}", _COUNT, colours.warning))
        for words, least, colour in reversed(cells):
            write(painter, box, words, colour, RIGHT)
            box.setRight(
                box.right() - max(least, painter.fontMetrics().horizontalAdvance(words) + S)
            )
        name, track = box.adjusted(XS, -2, 0, 2), QRectF(box)
        if is_wide:
            name.setWidth(0.42 * box.width())
            track.setLeft(name.right() + S)
        if size > 0:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.tint(colours.accent, 0.5 if is_wide else 0.2))
            length = max(2, track.width() * size / most)
            painter.drawRoundedRect(QRectF(track.x(), track.y(), length, track.height()), 3, 3)
        write(painter, name, bar.name, colours.text, LEFT)
        if not is_wide or bar.reach is None:
            return None
        return QPointF(track.x() + track.width() * min(max(bar.reach, 0), 1), track.center().y())

    def tip(self, point: QPointF) -> str:
        if not (place := self._at(point)):
            return ""
        if not (bar := self._bar(place)):
            return _("Click for the whole Pareto chart") if len(self.rankings) > 1 else ""
        lines = [bar.name, wording.totals(self._setup, bar)]
        lines.append(_("Rows that rest on predictions: {n:,}").format(n=bar.predicted))
        if bar.reach is not None:
            words = _("With the bars above, and each row once: {share:.1%} of all the bars")
            lines.append(words.format(share=bar.reach))
        return "\n".join(lines)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._at(event.position())
        shape = Qt.CursorShape
        self.setCursor(shape.PointingHandCursor if self._hovered else shape.ArrowCursor)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A heading opens its group."""
        place = self._at(event.position())
        if place and place[1] < 0 and len(self.rankings) > 1:
            self.opened.emit(self.rankings[place[0]].group)
        elif place:
            self._go(place)

    def _go(self, place: Place) -> None:
        self.current = place
        self.update()
        self.picked.emit(self._pick(place))
        self.moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {
            _Key.Key_Up: (0, -1),
            _Key.Key_Down: (0, 1),
            _Key.Key_Left: (-1, 0),
            _Key.Key_Right: (1, 0),
        }
        card, at = self.current or (0, -1)
        if self.rankings and (step := steps.get(_Key(event.key()))):
            card = min(max(card + step[0], 0), len(self.rankings) - 1)
            self._go((card, min(max(at + step[1], -1), len(self.rankings[card].bars) - 1)))
        elif self.rankings and event.key() in (_Key.Key_Return, _Key.Key_Enter):
            self.opened.emit(self.rankings[card].group)
        else:
            super().keyPressEvent(event)
