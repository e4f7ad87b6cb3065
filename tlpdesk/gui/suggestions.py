"""The window's side of suggestions. They are fetched ahead, so that it never waits for them."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.linking import Link
from tlpdesk.corpus.offer import NO_OFFER, Offer
from tlpdesk.gui.background import Service

_KEPT = 500
_USEFUL_AHEAD = 8


class Suggestions(QObject):
    """`useful` holds the passages that are most useful to label next, once it is asked for.
    `is_ready` says that the learner has answered, which on opening takes some seconds."""

    arrived = Signal()
    noticed = Signal(str)

    def __init__(self, parent: QObject, service: Service) -> None:
        super().__init__(parent)
        self._service = service
        self._known: dict[int, Offer] = {}
        self._fresh: set[int] = set()
        self._wanted: Sequence[int] = ()
        self._epoch = 0
        self.is_broken = False
        self.enabled = self.is_ready = False
        self.useful: list[int] = []

    def get(self, id_: int) -> Offer:
        return self._known.get(id_, NO_OFFER) if self.enabled else NO_OFFER

    def outdate(self) -> None:
        """There is more to learn from. What was fetched serves until it has been fetched again."""
        self._epoch += 1
        self._fresh.clear()
        self._ask()

    def want(self, ids: Sequence[int]) -> None:
        """The first is the passage in hand, and is answered first."""
        self._wanted = ids
        self._ask()

    def relate(
        self, id_: int, spans: Sequence[Span], done: Callable[[Sequence[Link]], object]
    ) -> None:
        if self.enabled and not self.is_broken:
            self._service.call("relate", "relate", id_, spans, done=done, failed=self._give_up)

    def rank(self, then: Callable[[], object]) -> None:
        def ranked(ids: list[int]) -> None:
            self.useful = ids
            then()

        if not self.is_broken:
            self._service.call("useful", "useful", _USEFUL_AHEAD, done=ranked, failed=self._give_up)

    def _ask(self) -> None:
        missing = [id_ for id_ in self._wanted if id_ not in self._fresh]
        if missing and self.enabled and not self.is_broken:
            ids, epoch = missing[:1] if missing[0] == self._wanted[0] else missing, self._epoch
            self._service.call(
                ("suggest", *ids),
                "suggest",
                ids,
                done=lambda answer: self._hear(epoch, *answer),
                failed=self._give_up,
            )

    def _hear(self, epoch: int, offers: dict[int, Offer], notices: list[str]) -> None:
        if len(self._known) > _KEPT:
            self._known = {id_: self._known[id_] for id_ in self._wanted if id_ in self._known}
            self._fresh &= self._known.keys()
        self._known |= offers
        if epoch == self._epoch:
            self._fresh |= offers.keys()
        for notice in notices:
            self.noticed.emit(notice)
        if offers:
            self.is_ready = True
            self.arrived.emit()
            self._ask()

    def _give_up(self, reason: str) -> None:
        """Until the project is opened again, rather than fail at every passage."""
        self.is_broken = True
        self.arrived.emit()
        self._service.cancel()
        self._service.failed.emit(reason)
