"""The trend by month."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)

from tlpdesk.gui import theme
from tlpdesk.gui.reports.failures_drawing import Pointed, write
from tlpdesk.gui.tables import LEFT, RIGHT
from tlpdesk.i18n import _
from tlpdesk.reports import wording
from tlpdesk.reports.numbers import shown
from tlpdesk.reports.values import Month, Setup

_CAPTION = 19
_Key = Qt.Key


class Trend(Pointed):
    """`picked` gives the month of a bar that is clicked, or nothing when it is let go."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Trend by month"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(104)
        self._setup, self._chosen = Setup(), ""
        self.months: Sequence[Month] = ()

    def present(self, setup: Setup, months: Sequence[Month], chosen: str) -> None:
        self._setup, self.months, self._chosen = setup, months, chosen
        self.setVisible(bool(months))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.months:
            return
        colours, plot = theme.colours(), QRectF(self.rect()).adjusted(0, _CAPTION, 0, -_CAPTION)
        sizes = [wording.size(self._setup, month) for month in self.months]
        most, step = max(sizes), plot.width() / len(sizes)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12))
            what = _("Rows") if wording.is_counted(self._setup) else self._setup.amount
            top, foot = (QRectF(0, y, plot.width(), _CAPTION) for y in (0, plot.bottom()))
            ink = colours.accent if self.hasFocus() else colours.muted
            write(painter, top, _("{what} by month").format(what=what), ink, LEFT)
            write(painter, top, _("up to {most}").format(most=shown(most)), colours.muted, RIGHT)
            write(painter, foot, self.months[0].name, colours.muted, LEFT)
            write(painter, foot, self.months[-1].name, colours.muted, RIGHT)
            painter.fillRect(QRectF(0, plot.bottom(), plot.width(), 1), QColor(colours.edge))
            for at, (month, size) in enumerate(zip(self.months, sizes, strict=True)):
                height = max(2, plot.height() * size / most if size > 0 else 0) * bool(month.rows)
                box = QRectF(at * step, plot.bottom() - height, max(1.5, 0.8 * step), height)
                strength = 0.85 if self._chosen in ("", month.name) else 0.3
                painter.fillRect(box, theme.tint(colours.accent, strength))

    def _at(self, point: QPointF) -> Month | None:
        """The nearest month with rows, since a bar can be thinner than the pointer."""
        place = point.x() * len(self.months) / self.width() - 0.4
        filled = [(abs(at - place), at) for at, month in enumerate(self.months) if month.rows]
        return self.months[min(filled)[1]] if filled else None

    def tip(self, point: QPointF) -> str:
        month = self._at(point)
        return f"{month.name}\n{wording.totals(self._setup, month)}" if month else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if month := self._at(event.position()):
            self.picked.emit("" if month.name == self._chosen else month.name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names = ["", *(month.name for month in self.months if month.rows)]
        if event.key() in (_Key.Key_Left, _Key.Key_Right) and self._chosen in names:
            step = 1 if event.key() == _Key.Key_Right else -1
            self.picked.emit(names[(names.index(self._chosen) + step) % len(names)])
        else:
            super().keyPressEvent(event)
