"""The frequency plot: each word's uses against its rank, before and after the recipe."""

from collections.abc import Sequence
from math import ceil, log10

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt

from tlpdesk.gui import theme
from tlpdesk.i18n import _

_POINTS = 300


class Frequencies(pg.PlotWidget):  # type: ignore[misc]
    _sides: Sequence[Sequence[int]] = ()

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(_("Uses of each word, by rank"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.present([], [])

    def present(self, before: Sequence[int], after: Sequence[int]) -> None:
        """Both axes are logarithmic."""
        self._sides, colours = (before, after), theme.colours()
        self.clear()
        self.setBackground(colours.window)
        self.addLegend(offset=(-4, 1), verSpacing=-8).setLabelTextColor(colours.muted)
        pens = (
            pg.mkPen(colours.faint, width=2, style=Qt.PenStyle.DashLine),
            pg.mkPen(colours.accent, width=2),
        )
        for name, uses, pen in zip((_("Before"), _("After")), self._sides, pens, strict=True):
            if uses:
                ranks = np.unique(np.geomspace(1, len(uses), _POINTS).round().astype(int))
                counts = [uses[rank - 1] for rank in ranks]
                self.plot(np.log10(ranks), np.log10(counts), pen=pen, name=name, antialias=True)
        powers = range(ceil(log10(max(len(before), *before[:1], *after[:1], 1))) + 1)
        for side, title in (("bottom", _("Words, commonest first")), ("left", _("Uses"))):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setTicks([[(power, f"{10**power:,}") for power in powers]])
            axis.setTextPen(colours.muted)
            axis.setPen(colours.faint)
            axis.setLabel(title, color=colours.muted)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._sides:
            self.present(*self._sides)
