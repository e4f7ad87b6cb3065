"""The categories of the passage in hand: a line of chips for each set."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from tlpdesk.corpus.categories import by_set, value_of
from tlpdesk.gui.controls import Line, button, literal, panel, row, tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.editor import PassageEditor
from tlpdesk.gui.theme import XS
from tlpdesk.i18n import _

_NAME_WIDTH, _MORE_WIDTH = 120, 90
_LONGEST_VALUE = 28
_MOST_SETS = 5


class CategoryStrip(QWidget):
    """What does not fit a line is found under More. A chosen or suggested category always shows."""

    def __init__(self, desk: Desk, editor: PassageEditor) -> None:
        super().__init__()
        self._desk, self._editor, self._hand = desk, editor, editor.hand
        self.chips: dict[str, QPushButton] = {}
        # The keys that mean something else on this screen.
        self.reserved = ""
        self._more: dict[str, QPushButton] = {}
        self._scheme: object = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(XS)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._hand.changed.connect(self.refresh)
        self.hide()

    def _build(self) -> None:
        while item := self._grid.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        self.chips, self._more = {}, {}
        for at, (name, own) in enumerate(list(by_set(self._desk.categories).items())[:_MOST_SETS]):
            title = Line(name or _("Categories"))
            title.setFixedWidth(_NAME_WIDTH)
            for category in own:
                chip = button("", partial(self._hand.categorise, category), role="chip")
                chip.setCheckable(True)
                chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                chip.setToolTip(tooltip(f"{category}\n{self._desk.categories[category].guideline}"))
                self.chips[category] = chip
            self._more[name] = button(_("More…"), self._editor.pick_category, role="link")
            self._more[name].setFocusPolicy(Qt.FocusPolicy.NoFocus)
            chips = (self.chips[category] for category in own)
            self._grid.addWidget(panel(row(title, *chips, self._more[name], None, gap=XS)), at, 0)

    def refresh(self) -> None:
        scheme = self._desk.categories
        if scheme != self._scheme:
            self._scheme = scheme
            self._build()
        self.setVisible(bool(scheme))
        chosen, suggested = self._hand.annotation.categories, self._hand.suggested_categories
        for name, chip in self.chips.items():
            mark = " ✓" if name in chosen else " ?" if name in suggested else ""
            key = "" if scheme[name].key in self.reserved else scheme[name].key
            words = f"{key}  {value_of(name)[:_LONGEST_VALUE]}{mark}".strip()
            chip.setText(literal(words))
            chip.setChecked(name in chosen)
            if chip.property("suggested") != (name in suggested):
                chip.setProperty("suggested", name in suggested)
                chip.style().polish(chip)
        for name, own in by_set(self.chips).items():
            room = self.width() - _NAME_WIDTH - _MORE_WIDTH
            for category in sorted(own, key=lambda c: c not in chosen and c not in suggested):
                chip = self.chips[category]
                room -= chip.sizeHint().width() + XS if room >= 0 else 0
                chip.setVisible(room >= 0 or category in chosen or category in suggested)
            self._more[name].setVisible(room < 0 or len(scheme) > len(self.chips))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
