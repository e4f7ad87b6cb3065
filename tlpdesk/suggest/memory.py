"""Counts how each string that was ever a span has been treated. All of it can be taken back."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tlpdesk.suggest.counts import Arrays, Counts, Tallies
from tlpdesk.suggest.hints import FAMILY, GRADE, RIVAL, STRENGTH, TERM, Known
from tlpdesk.suggest.notebook import Labels
from tlpdesk.suggest.sheet import Cells, Marks, Sheet
from tlpdesk.taggers.arrays import Flags, Indexes, Keys
from tlpdesk.taggers.keys import combine

# A string's number in order of arrival, from 1, and its occurrences: those that stood free, and
# those that began or ended inside a span.
_NUMBER, _FREE, _COVERED = range(3)
_STEP = np.uint64(0x9E3779B97F4A7C16)
# What a label is counted under, besides the string. Each has its say in naming a span, in this
# order, as far as those before it leave room: its last two units, its last, its first, and the
# units before and after it.
_CUES = 6
_DOUBT = np.array([0.3, 0.5, 0.7, 1.5, 4.0, 4.0])
_REJECTED, _FAMILY = _CUES, _CUES + 1
# Spans may be this many units longer than any so far.
_HEADROOM = 4


@njit(cache=True)
def _bucket(count: int) -> int:
    return (count > 0) + (count > 1) + (count > 3) + (count > 8)


@njit(cache=True)
def _grade(
    hits: Indexes,
    strings: Keys,
    seen: Tallies,
    labelled: Tallies,
    own: Indexes,
    covered: Flags,
    known: Known,
) -> None:
    """`labelled[hit, family]` counts outer spans, then inner ones. `own` is what each hit adds
    to that itself, as a flat index, or -1. If `own` is empty, the page is not in the counts."""
    for hit in range(len(hits)):
        free, inside = seen[hit, _FREE], seen[hit, _COVERED]
        for other in range(len(own)):
            if strings[other] == strings[hit]:
                free -= not covered[other]
                inside -= covered[other]
                if own[other] >= 0:
                    labelled[hit, own[other] // 2, own[other] % 2] -= 1
        best = rival = most = next_most = outer = inner = 0
        for family in range(1, labelled.shape[1]):
            count = labelled[hit, family, 0] + labelled[hit, family, 1]
            outer += labelled[hit, family, 0]
            inner += labelled[hit, family, 1]
            if count > most:
                best, rival, most, next_most = family, best, count, most
            elif count > next_most:
                rival, next_most = family, count
        if most > 0:
            share = (outer + inner) / (max(free, outer) + inner + 0.5)
            cell = hits[hit]
            known[cell, FAMILY], known[cell, RIVAL] = best, rival
            known[cell, STRENGTH] = 1 + (share > 0.45) + (share > 0.75)
            grade = 5 * _bucket(outer) + int(4.99 * outer / max(free, outer, 1))
            grade = 3 * grade + (next_most > 0) + (2 * next_most > most)
            known[cell, GRADE] = 4 * grade + 2 * (inner > 0) + (inside - inner > inner + outer)


class Memory:
    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self.strings, self.labelled = Counts(3), Counts(1)
        self.arrived = self.longest = self.nested = 0

    @property
    def reach(self) -> int:
        return self.longest + _HEADROOM

    def label(self, sheet: Sheet, change: int) -> None:
        """Counts the spans and rejections in or out."""
        first, last, labels = sheet.spans
        strings = sheet.strings(first, last)
        families = np.array(self.labels.families, np.intp)[labels]
        rejected = sheet.strings(*sheet.rejected[:2])
        keys = [
            _keys(self._cues(sheet, first, last), labels[:, None]).ravel(),
            _keys(combine(strings, _FAMILY), 2 * families + ~sheet.outer),
            _keys(combine(rejected, _REJECTED), sheet.rejected.labels),
        ]
        self.labelled.add(np.concatenate(keys), change)
        self.labels.count(sheet.pages, change)
        self.nested += change * int((~sheet.outer).sum())
        self.longest = max(self.longest, int((last - first).max(initial=0)) + 1)
        slots = np.unique(self.strings.insert(strings))
        new = self.strings.values[slots, _NUMBER] == 0
        count = int(new.sum())
        self.strings.values[slots[new], _NUMBER] = self.arrived + 1 + np.arange(count)
        self.arrived += count

    def occur(self, sheet: Sheet, until: int) -> None:
        """Counts occurrences in or out, so that each page counts for the first `until` strings."""
        units = sheet.units
        room = units.bounds[units.owners + 1] - np.arange(len(units))
        _origins, first, last = Cells.of(room, self.longest)
        slots = self.strings.find(sheet.strings(first, last))
        hits = np.flatnonzero(slots >= 0)
        slots, first, last = slots[hits], first[hits], last[hits]
        numbers = self.strings.values[slots, _NUMBER]
        counted = np.array([page.counted for page in sheet.pages])[units.owners[first]]
        changes = (numbers <= until).astype(np.int32) - (numbers <= counted)
        covered = sheet.inside[first] | sheet.inside[last + 1]
        np.add.at(self.strings.values, (slots, _FREE + covered), changes)
        for page in sheet.pages:
            page.counted = until

    def recall(self, sheet: Sheet, cells: Cells, start: int, own: Indexes | None) -> Known:
        """What is known of the strings of one page, whose units begin at `start`.

        In training, `own` has each cell's family, doubled, plus 1 for an inner span, or else -1.
        The page's own counts are then left out, or the weights would learn that the memory is
        never wrong.
        """
        first, last = cells.first + start, cells.last + start
        strings = sheet.strings(first, last)
        slots = self.strings.find(strings)
        hits = np.flatnonzero(slots >= 0)
        strings, size = strings[hits], len(self.labels.roots) + 1
        labelled = self.labelled.get(_keys(combine(strings, _FAMILY)[:, None], np.arange(2 * size)))
        covered = sheet.inside[first[hits]] | sheet.inside[last[hits] + 1]
        known = np.zeros((len(slots), TERM + 1), np.int32)
        seen, mine = self.strings.values[slots[hits]], hits[:0] if own is None else own[hits]
        _grade(hits, strings, seen, labelled.reshape(-1, size, 2), mine, covered, known)
        return known

    def name(
        self, sheet: Sheet, first: Indexes, last: Indexes, labels: Indexes
    ) -> NDArray[np.float64]:
        """For each span, the chance of each of the labels, which are those of one family."""
        counts = self.labelled.get(_keys(self._cues(sheet, first, last)[:, :, None], labels))
        spans = np.array(self.labels.spans)[labels]
        chances: NDArray[np.float64] = spans / spans.sum()
        for cue in reversed(range(_CUES)):
            own = counts[:, cue]
            room = _DOUBT[cue] * np.maximum((own > 0).sum(1, keepdims=True), 1)
            chances = (own + room * chances) / (own.sum(1, keepdims=True) + room)
        return chances

    def history(self, sheet: Sheet, marks: Marks) -> tuple[Tallies, Tallies, Tallies]:
        """How often each span's string got its label, could have got it, and had it rejected.
        An unlabelled occurrence inside another span is no chance missed."""
        strings = sheet.strings(marks.first, marks.last)
        inner = 2 * np.arange(len(self.labels.roots) + 1) + 1
        nested = self.labelled.get(_keys(combine(strings, _FAMILY)[:, None], inner)).sum(1)
        labelled = self.labelled.get(_keys(combine(strings, 0), marks.labels))
        free = self.strings.values[self.strings.find(strings), _FREE]
        rejected = self.labelled.get(_keys(combine(strings, _REJECTED), marks.labels))
        return labelled, np.maximum(free + nested, labelled), rejected

    def knows(self, sheet: Sheet, first: int, last: int) -> bool:
        """Whether some span has this stretch's string."""
        string = combine(sheet.strings(np.array([first]), np.array([last])), 0)
        return bool(self.labelled.get(_keys(string, np.arange(len(self.labels.names)))).any())

    def dump(self) -> Arrays:
        strings, seen = self.strings.items()
        cues, counts = self.labelled.items()
        sizes = np.array([self.arrived, self.longest, self.nested])
        return {"strings": strings, "seen": seen, "cues": cues, "counts": counts, "sizes": sizes}

    def restore(self, arrays: Arrays) -> None:
        self.strings.put(arrays["strings"], arrays["seen"])
        self.labelled.put(arrays["cues"], arrays["counts"])
        self.arrived, self.longest, self.nested = arrays["sizes"].tolist()

    def _cues(self, sheet: Sheet, first: Indexes, last: Indexes) -> Keys:
        owners, keys = sheet.units.owners, sheet.keys
        opens = first == sheet.units.bounds[owners[first]]
        closes = last + 1 == sheet.units.bounds[owners[last] + 1]
        cues = [
            sheet.strings(first, last),
            sheet.strings(np.maximum(first, last - 1), last),
            keys[last],
            keys[first],
            keys[first - 1] * ~opens,
            keys.take(last + 1, mode="clip") * ~closes,
        ]
        return combine(np.stack(cues, 1), np.arange(_CUES, dtype=np.uint64))


def _keys(cues: Keys, numbers: Indexes) -> Keys:
    return cues + (numbers.astype(np.uint64) + np.uint64(1)) * _STEP
