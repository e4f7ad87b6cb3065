"""The passage under review: the ruling being written, with each version in a band beneath it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.editor import PassageEditor
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.review.hand import RulingHand, bare
from tlpdesk.i18n import _

# E is a command of the editor.
VERSION_KEYS = "ABCDFGHIJK"


class RulingEditor(PassageEditor):
    """`taken` gives the index of the version whose key was pressed."""

    taken = Signal(int)
    hand: RulingHand

    def __init__(self, desk: Desk, text_size: int) -> None:
        self.names: Sequence[str] = ()
        super().__init__(desk, text_size, RulingHand)

    def _compose(self) -> Scene:
        hand = self.hand
        bands = [
            (name, [*map(bare, v.spans), *cuts])
            for name, v, cuts in zip(self.names, hand.versions, hand.cuts, strict=False)
        ]
        own = super()._compose()
        return replace(
            own,
            suggestions=(),
            proposed=(),
            version_links=hand.version_links,
            versions=bands,
            flagged=hand.disputed.union(*hand.cuts),
            caption=_("Ruling"),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.text().upper()
        if key and key in VERSION_KEYS[: len(self.hand.versions)]:
            if not event.isAutoRepeat():
                self.taken.emit(VERSION_KEYS.index(key))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, left = event.position(), event.button() == Qt.MouseButton.LeftButton
        mark, arc = self.mark_at(point), self.arc_at(point)
        if left and mark and mark.version is not None:
            self.hand.toggle(mark.span, mark.version)
        elif left and arc and arc.level >= self.row_at(point).bands[0]:
            self.hand.toggle_link(arc.link)
        else:
            super().mousePressEvent(event)
