"""Decides which pages the model trains on and which the memory recounts, in bounded steps."""

from collections.abc import Sequence

import numpy as np

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.suggest.lessons import Lesson, Reader
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.model import Model
from tlpdesk.suggest.notebook import Labels, Page
from tlpdesk.suggest.sheet import Sheet

# Work is counted and not timed, so that results repeat. It is in spans scored: what follows a
# finished passage, what an idle moment may take, and what any page costs besides its spans.
_AFTER_PASSAGE, _WHEN_IDLE, _PER_PAGE = 16_000, 8_000, 400
# The most steps that follow a passage, and the steps that a page is owed in all.
_MOST_STEPS, _OWED_PER_PAGE = 12, 12
_MOST_OWED = 60_000
# The pages that are kept ready for rehearsal.
_AT_HAND = 600
# In characters: what is recounted in a step, and what is counted at once.
_RECOUNTED, _COUNTED = 1500, 30_000


class Study:
    """`owed` counts steps of training that are due, and `unswept` the pages that may hold
    occurrences of a string that was first labelled after they were counted."""

    def __init__(self, labels: Labels, memory: Memory, model: Model) -> None:
        self._labels, self._memory, self._model = labels, memory, model
        self.reader = Reader(Lexicon())
        self._pages: list[Page] = []
        self._places: dict[Page, int] = {}
        self._unmet: dict[Page, None] = {}
        self._at_hand: dict[Page, Lesson] = {}
        self._random = np.random.default_rng(0)
        self.owed = self.unswept = self._swept = 0

    def use(self, reader: Reader) -> None:
        self.reader = reader
        self._at_hand.clear()

    def shelve(self, pages: Sequence[Page]) -> None:
        """Takes pages that the memory has counted already."""
        for page in pages:
            self._places[page] = len(self._pages)
            self._pages.append(page)
            if not page.met:
                self._unmet[page] = None

    def add(self, pages: Sequence[Page]) -> None:
        arrived = self._memory.arrived
        sheets = [Sheet(batch) for batch in batches(pages, _COUNTED)]
        for sheet in sheets:
            self._memory.label(sheet, 1)
        for sheet in sheets:
            self._memory.occur(sheet, self._memory.arrived)
        earlier = len(self._pages)
        self.shelve(pages)
        if earlier and self._memory.arrived > arrived:
            self.unswept = len(self._pages)
        self.owed = min(self.owed + _OWED_PER_PAGE * len(pages), _MOST_OWED)

    def remove(self, pages: Sequence[Page]) -> None:
        for page in pages:
            sheet = Sheet([page])
            self._memory.label(sheet, -1)
            self._memory.occur(sheet, 0)
            for lesson in self._lessons(page) if page.met else ():
                self._model.release(lesson)
            self._at_hand.pop(page, None)
            self._unmet.pop(page, None)
            place, last = self._places.pop(page), self._pages.pop()
            if last is not page:
                self._pages[place], self._places[last] = last, place
        self.unswept = len(self._pages) if self.unswept else 0
        self.owed = min(self.owed + _OWED_PER_PAGE * len(pages), _OWED_PER_PAGE * len(self._pages))

    def follow_up(self, pages: Sequence[Page]) -> None:
        """Trains on a passage that has just been added, among pages that are at hand."""
        self._sweep()
        work = self._train(self._any(self._pages)) if len(self._pages) > _AT_HAND else 0
        for page in pages:
            work += self._train(page)
            if work >= _AFTER_PASSAGE:
                return
        at_hand = list(self._at_hand)
        for _step in range(min(_MOST_STEPS, 3 * len(at_hand))):
            if work >= _AFTER_PASSAGE:
                break
            work += self._train(self._any(at_hand))

    def practise(self) -> bool:
        """The newest of the pages that were never trained on come first."""
        due, work = self._sweep(), 0
        while work < _WHEN_IDLE and (self._unmet or self.owed):
            work += self._train(self._unmet.popitem()[0] if self._unmet else self._any(self._pages))
        return due or work > 0

    def _any(self, pages: Sequence[Page]) -> Page:
        return pages[int(self._random.integers(len(pages)))]

    def _lessons(self, page: Page) -> list[Lesson]:
        """One, or none for a blank page."""
        if page in self._at_hand:
            return [self._at_hand[page]]
        return self.reader.read([page], self._labels)

    def _train(self, page: Page) -> int:
        work = _PER_PAGE
        for lesson in self._lessons(page):
            self._at_hand[page] = lesson
            if len(self._at_hand) > _AT_HAND:
                del self._at_hand[next(iter(self._at_hand))]
            self._model.train(lesson, self._memory)
            work += len(lesson.cells(self._memory).first)
        page.met = True
        self._unmet.pop(page, None)
        self.owed = max(self.owed - 1, 0)
        return work

    def _sweep(self) -> bool:
        pages, size = [], 0
        while self.unswept and size < _RECOUNTED:
            self._swept = (self._swept + 1) % len(self._pages)
            pages.append(self._pages[self._swept])
            size += len(pages[-1].text) + 1
            self.unswept -= 1
        if stale := [page for page in pages if page.counted < self._memory.arrived]:
            self._memory.occur(Sheet(stale), self._memory.arrived)
        return bool(pages)


def batches(pages: Sequence[Page], characters: int) -> list[list[Page]]:
    groups: dict[int, list[Page]] = {}
    size = 0
    for page in pages:
        size += len(page.text) + 1
        groups.setdefault(size // characters, []).append(page)
    return list(groups.values())
