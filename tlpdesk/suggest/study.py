"""Decides which pages the model trains on and which the memory recounts, in bounded steps."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.suggest.lessons import Lesson, Reader
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.model import Model
from tlpdesk.suggest.notebook import Labels, Page
from tlpdesk.suggest.sheet import Sheet, page_cells
from tlpdesk.suggest.weights import width_for

# Work is counted and not timed, so that results repeat. It is in spans scored: what follows a
# finished passage and what an idle moment may take; what a step costs besides, and reading a page.
_AFTER_PASSAGE, _WHEN_IDLE = 27_000, 8_000
_PER_STEP, _PER_READING = 800, 1700
# With an encoder, more rehearsal than this only overfits.
_AFTER_ENCODED = 19_000
# The steps that a page is owed, and the most that may be owed.
_OWED_PER_PAGE, _MOST_OWED = 12, 60_000
# What comes next resembles what came last, so this share of the steps goes to this many pages.
_RECENT_SHARE, _RECENT = 0.2, 20
# How many pages are kept ready for rehearsal, and how many of a bulk are put through the encoder.
_AT_HAND, _ENCODED = 600, 1000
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
        self._unencoded: deque[Page] = deque(maxlen=_ENCODED if model.encoder else 0)
        # The steps that are planned, each a page and a seed, and the pages to be read for them.
        self._planned: list[tuple[Page, int]] = []
        self._unread: dict[Page, None] = {}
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
        self._unencoded += pages

    def add(self, pages: Sequence[Page]) -> None:
        arrived = self._memory.arrived
        sheets = [Sheet(batch) for batch in batches(pages, _COUNTED)]
        for sheet in sheets:
            self._memory.label(sheet, 1)
            for page, size in zip(sheet.pages, np.diff(sheet.units.bounds).tolist(), strict=True):
                page.size = size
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
            lesson = self._at_hand.pop(page, None)
            if page.met:
                self._model.release(lesson or self.reader.read([page], self._labels)[0])
            self._unmet.pop(page, None)
            place, last = self._places.pop(page), self._pages.pop()
            if last is not page:
                self._pages[place], self._places[last] = last, place
        self.unswept = len(self._pages) if self.unswept else 0
        self.owed = min(self.owed + _OWED_PER_PAGE * len(pages), _OWED_PER_PAGE * len(self._pages))

    def follow_up(self, pages: Sequence[Page]) -> None:
        """Trains on a passage that has just been added, on earlier pages, and on it again."""
        self._sweep()
        self._plan_around(pages)
        self._train()

    def _plan_around(self, pages: Sequence[Page]) -> None:
        work, budget = 0, _AFTER_ENCODED if self._model.encoder else _AFTER_PASSAGE
        for page in pages:
            self._encode(page)
            work += 2 * self._plan(page)
            if work >= budget:
                return
        for _step in range(3 * len(self._pages)):
            if work >= budget:
                break
            recent = self._random.random() < _RECENT_SHARE
            work += self._plan(self._any(self._pages[-_RECENT:] if recent else self._pages))
        for page in pages:
            self._plan(page)

    def practise(self) -> bool:
        """The newest of the pages that were never trained on come first."""
        due, work = self._sweep() or bool(self._unencoded), 0
        if self._unencoded and (page := self._unencoded.pop()) in self._places:
            self._encode(page)
        while work < _WHEN_IDLE and (self._unmet or self.owed):
            work += self._plan(self._unmet.popitem()[0] if self._unmet else self._any(self._pages))
        self._train()
        return due or work > 0

    def _encode(self, page: Page) -> None:
        if self._model.encoder:
            self._model.encoder.prepare([page.text])

    def _any(self, pages: Sequence[Page]) -> Page:
        return pages[int(self._random.integers(len(pages)))]

    def _plan(self, page: Page) -> int:
        """Adds a step on a page to the plan, and gives the work that it will be."""
        is_unread = page not in self._at_hand and page not in self._unread
        work = _PER_STEP + _PER_READING * is_unread
        if page.size and self._labels.roots:
            self._planned.append((page, int(self._random.integers(1 << 30))))
            if is_unread:
                self._unread[page] = None
            spans = len(page_cells(page.size, self._memory.reach).first)
            work += spans * (8 + width_for(len(self._labels.roots) + 1)) // 20
        self._unmet.pop(page, None)
        self.owed = max(self.owed - 1, 0)
        return work

    def _train(self) -> None:
        """Carries the plan out. Its pages are read together, which takes little longer than one."""
        planned, unread, self._planned, self._unread = self._planned, self._unread, [], {}
        if unread:
            self._at_hand |= {one.page: one for one in self.reader.read([*unread], self._labels)}
        for page, seed in planned:
            self._model.train(self._at_hand[page], self._memory, seed)
            page.met = True
        while len(self._at_hand) > _AT_HAND:
            del self._at_hand[next(iter(self._at_hand))]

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
