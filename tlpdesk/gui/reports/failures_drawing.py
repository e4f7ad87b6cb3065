"""What the charts of What fails share: text that is cut to fit, and tooltips."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QPainter,
)
from PySide6.QtWidgets import QToolTip, QWidget

from tlpdesk.gui.controls import tooltip


def write(painter: QPainter, box: QRectF, words: str, colour: str, align: Qt.AlignmentFlag) -> None:
    painter.setPen(QColor(colour))
    cut = painter.fontMetrics().elidedText(
        words[:200], Qt.TextElideMode.ElideRight, int(box.width())
    )
    painter.drawText(box, align, cut)


class Pointed(QWidget):
    """Has a tooltip for each place in it."""

    def tip(self, point: QPointF) -> str:
        raise NotImplementedError

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            words = self.tip(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), words and tooltip(words), self)
            return True
        return super().event(event)
