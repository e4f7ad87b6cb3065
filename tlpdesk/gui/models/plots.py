"""The Curves tab: training loss, live or as kept, and the learning curve."""

import html
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent
from PySide6.QtWidgets import QWidget

from tlpdesk.corpus.scores import percent
from tlpdesk.gui import theme
from tlpdesk.gui.controls import Line, button, column, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.theme import XL, M
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.models.advice import curve_verdict
from tlpdesk.models.run import CurvePoint


class Plot(QWidget):
    """One line with its points."""

    def __init__(self, across: str, up: str) -> None:
        super().__init__()
        self._titles = {"bottom": across, "left": up}
        self.points: tuple[Sequence[float], Sequence[float]] = (), ()
        self._canvas = canvas = pg.PlotWidget(enableMenu=False)
        canvas.setMouseEnabled(False, False)
        canvas.setAccessibleName(_("Curves"))
        canvas.hideButtons()
        canvas.showGrid(y=True, alpha=0.15)
        self._line = canvas.plot(antialias=True)
        self.setLayout(column(canvas))
        self._restyle()

    def draw(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        self.points = xs, ys
        colour = theme.colours().accent
        dots = {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None}
        look = dots if len(xs) <= 40 else {"symbol": None}
        self._line.setData(list(xs), list(ys), pen=pg.mkPen(colour, width=2), **look)
        self._canvas.getPlotItem().setVisible(bool(xs))
        step = max(1, len(xs) // 8)
        self._canvas.getAxis("bottom").setTicks(
            [[(x, f"{x:,}") for x in xs[::-step]]] if xs else None
        )

    def png(self, title: str, xs: Sequence[float], ys: Sequence[float]) -> bytes:
        """These points on the same axes, at a fixed size."""
        copy = Plot(*self._titles.values())
        copy._canvas.setTitle(html.escape(title), color=theme.colours().text)
        copy.draw(xs, ys)
        copy.resize(800, 480)
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        copy.grab().save(buffer, "PNG")
        copy.deleteLater()
        return bytes(buffer.data().data())

    def _restyle(self) -> None:
        colours = theme.colours()
        self._canvas.setBackground(colours.window)
        for side, title in self._titles.items():
            axis = self._canvas.getAxis(side)
            axis.setPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1)
            axis.setLabel(title, color=colours.muted)
        self.draw(*self.points)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._restyle()


class Curves(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.loss, self.learning = (
            Plot(_("Epoch"), _("Loss")),
            Plot(_("Training passages"), _("F1")),
        )
        self._loss_title, self.verdict = (
            Line(colour="text", bold=True),
            text(role="muted", wrap=True),
        )
        self.measure = button(_("Find out"), self._measure, role="link")
        question = Line(_("Would more labelling help?"), "text", bold=True)
        self.setLayout(
            row(
                (column(self._loss_title, (self.loss, 1)), 1),
                (column(row((question, 1), self.measure), (self.learning, 1), self.verdict), 1),
                gap=XL,
                margins=(0, M, 0, 0),
            )
        )

    def show_losses(self, name: str, losses: Sequence[float], score: float | None = None) -> None:
        words = _("Training loss of {run}") if losses else _("No loss curve for {run}")
        if score is not None:
            words += "  ·  " + _("validation F1 {f1}").format(f1=percent(score))
        self._loss_title.set_text(
            words.format(run=name) if name else _("The training loss shows here, live.")
        )
        self.loss.draw(range(1, len(losses) + 1), losses)

    def show_learning(self, points: Sequence[CurvePoint]) -> None:
        self.learning.draw([p.passages for p in points], [100 * p.f1 for p in points])
        self.measure.setText(_("Measure again") if points else _("Find out"))
        about = _(
            "This trains the CRF on more and more passages, and scores it on the validation side."
        )
        self.verdict.setText(curve_verdict(points) if points else about)

    def pictures(self) -> dict[str, bytes]:
        plots = {
            _("Training loss of {run}").format(run=run.title): (
                self.loss,
                range(1, len(run.losses) + 1),
                run.losses,
            )
            for run in self._desk.project.models
        }
        drawn = {title: plot.png(title, xs, ys) for title, (plot, xs, ys) in plots.items() if xs}
        if self.learning.points[0]:
            drawn[_("Learning curve")] = self.learning.png(
                _("Learning curve"), *self.learning.points
            )
        return drawn

    def _measure(self) -> None:
        self._desk.start(
            "curve", _("Learning curve"), tasks.learning_curve, done=self.show_learning
        )
