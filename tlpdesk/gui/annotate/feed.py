"""Fetches suggestions for the passage in hand and those ahead, and offers them to the hand."""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.linking import Link
from tlpdesk.errors import StorageError
from tlpdesk.gui.annotate.route import Route
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.hand import NOTHING, Hand

_FETCHED_AHEAD = 3


class Feed(QObject):
    def __init__(self, screen: QWidget, desk: Desk, hand: Hand, route: Route) -> None:
        super().__init__(screen)
        self._screen, self._desk, self._hand, self._route = screen, desk, hand, route
        self._suggestions = desk.suggestions
        self.timer = QTimer(self, singleShot=True, interval=10)
        self.timer.timeout.connect(self._fetch)
        desk.suggestions.arrived.connect(self._offer)
        desk.saved.connect(lambda: self.fetch_soon())
        desk.changed.connect(self._withdraw)
        hand.changed.connect(self._suggest_links)

    def fetch_soon(self) -> None:
        """Once the passage has been painted."""
        if not self.timer.isActive():
            self.timer.start()

    def _fetch(self) -> None:
        if self._screen.isVisible() and self._hand.passage is not NOTHING:
            self._want()
            if self._route.is_useful:
                self._suggestions.rank(self._want)

    def _want(self) -> None:
        if self._suggestions.enabled:
            here = self._hand.passage.id
            with suppress(StorageError):
                self._suggestions.want([here, *self._route.ahead(here, _FETCHED_AHEAD)])

    def _offer(self) -> None:
        self._hand.offer(self._suggestions.get(self._hand.passage.id))

    def _withdraw(self) -> None:
        """Those with a label that has been renamed or merged make way for fresh ones."""
        hand, labels = self._hand, self._desk.labels
        is_outdated = any(span.label not in labels for span in hand.suggestions)
        if not self._suggestions.enabled or (is_outdated and not hand.touched):
            hand.withdraw()

    def _suggest_links(self) -> None:
        hand = self._hand
        id_, spans = hand.passage.id, [*hand.annotation.spans, *hand.suggestions]

        def proposed(links: Sequence[Link]) -> None:
            if hand.passage.id == id_:
                hand.linker.offer(links, spans)
                hand.refresh()

        is_open = hand.passage.state is not State.DONE
        if self._desk.relation_types and is_open and hand.linker.is_behind:
            self._suggestions.relate(id_, spans, proposed)
