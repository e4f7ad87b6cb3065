"""The card that each part of the Review screen shows its passage on."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from tlpdesk.corpus.passage import Passage
from tlpdesk.gui.controls import Line, column, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.view import MARGIN, PassageView
from tlpdesk.gui.theme import M

TEXT_SIZE = 20


class Card(QWidget):
    """A passage view, with what differs and what was said beneath it."""

    def __init__(self, desk: Desk, view: PassageView) -> None:
        super().__init__()
        self._desk, self.view = desk, view
        self._title, self.differences, self.story = (
            Line(),
            text(role="muted", wrap=True),
            text(wrap=True),
        )
        notes = QScrollArea(widgetResizable=True)
        notes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        notes.setWidget(
            panel(column(self.story, self.differences, None, margins=(MARGIN, 0, 0, 0)))
        )
        notes.setMinimumHeight(64)
        view.reshaped.connect(self._fit)
        self.card: QFrame = panel(
            column(row(MARGIN, self._title, gap=0), (view, 1000), (notes, 1), margins=M), "card"
        )
        self.card.installEventFilter(self)

    def _fit(self) -> None:
        """The notes follow right after the text."""
        self.view.setMaximumHeight(self.view.wanted_height(max(120, self.card.height() - 130)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def describe(self, passage: Passage, story: list[str], details: list[str]) -> None:
        self._title.set_text(passage.whereabouts)
        self.differences.setText("\n".join(details))
        self.story.setText("\n".join(story))
        self.story.setVisible(bool(story))
