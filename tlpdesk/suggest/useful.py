"""Chooses the passages that are most useful to label next, per unit of reading.

A passage is worth what the learner doubts in it (uncertain), times the share of the unread text
that its wording stands for (representative), less what has been read before (not repetitive).
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from tlpdesk.taggers.arrays import Indexes, Keys
from tlpdesk.taggers.keys import Substrings, combine
from tlpdesk.taggers.units import Script, Units

Values = NDArray[np.float64]

MOST_CANDIDATES = 5000
_BUCKET_BITS = 20
# A long passage is judged by its beginning, so that every step takes a bounded time.
_JUDGED_CHARACTERS = 600
_REFRESH_CHARACTERS = 1500
# Asking about a passage at all takes as long as this many characters more.
_PER_QUESTION = 10
_SEEN_AT_ONCE = 500
# `best` varies its list among this many leaders for each place in it.
_RIVALS = 20

# Tuned on held-out training and validation passages of the résumé corpus.
# What is left of a word's worth each time that it is read.
_FADING = 0.85
# Turning to a passage costs as much as reading this many characters.
_TURNING = 1
# Doubt per character that even a sure learner is credited with.
_LEAST_DOUBT = 0.002
_DOUBT_POWER = 2


class Doubter(Protocol):
    def doubt(self, texts: Sequence[str]) -> NDArray[Any]:
        """The corrections that each text's suggestions are expected to need."""


class Chooser:
    """Holds a bounded pool of candidates. Only `refresh` asks the learner anything."""

    def __init__(self, learner: Doubter, seed: int = 0) -> None:
        self._learner = learner
        self._random = np.random.default_rng(seed)
        # By bucket of wording: the passages offered that have it, and what is left of its worth.
        self._offered = np.zeros(1 << _BUCKET_BITS, np.float32)
        self._unread = np.ones(1 << _BUCKET_BITS, np.float32)
        self._finished: set[int] = set()
        self._pending: list[str] = []
        self._rows: dict[int, int] = {}
        self._keys: list[int] = []
        self._texts: list[str] = []
        self._wording, self._twins = _wording([])
        # By row. A doubt is NaN until it is first asked for.
        self._costs: Values = np.empty(0)
        self._doubts: Values = np.empty(0)
        self._stale = np.empty(0, bool)
        self._open = np.empty(0, bool)
        self._gains: Values | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def offer(self, pool: Mapping[int, str]) -> None:
        """Add candidates. Where there is no room, the least useful of the older ones make way."""
        fresh = {key: text[:_JUDGED_CHARACTERS] for key, text in pool.items()}
        keys = [
            k for k, t in fresh.items() if k not in self._rows or self._texts[self._rows[k]] != t
        ]
        if not keys:
            return
        for key in keys:
            self.discard(key)
        # The shuffle also breaks ties.
        keys = [keys[at] for at in self._random.permutation(len(keys))[:MOST_CANDIDATES].tolist()]
        texts = [fresh[key] for key in keys]
        kept = self._ranked()[: MOST_CANDIDATES - len(keys)]
        wording, twins = _wording(texts)
        np.add.at(self._offered, wording.indices, np.float32(1))
        self._keys = [self._keys[row] for row in kept.tolist()] + keys
        self._texts = [self._texts[row] for row in kept.tolist()] + texts
        self._rows = {key: row for row, key in enumerate(self._keys)}
        self._wording = vstack([self._wording[kept], wording], "csr")
        self._twins = np.append(self._twins[kept], twins)
        self._costs = np.array([len(text) + _TURNING for text in self._texts], float)
        self._doubts = np.append(self._doubts[kept], np.full(len(keys), np.nan))
        self._stale = np.append(self._stale[kept], np.ones(len(keys), bool))
        self._open = np.ones(len(self._keys), bool)
        self._gains = None

    def discard(self, key: int) -> None:
        if (row := self._rows.pop(key, None)) is not None:
            self._open[row] = False

    def seen(self, text: str) -> None:
        """A passage has been finished: its like is worth less, and the learner has changed."""
        self._pending.append(text[:_JUDGED_CHARACTERS])
        if len(self._pending) >= _SEEN_AT_ONCE:
            self._take_in_seen()

    def refresh(self) -> bool:
        """Ask the learner anew about a few candidates, the most promising first. False if all
        were up to date."""
        self._take_in_seen()
        stale = np.flatnonzero(self._stale & self._open)
        if not len(stale):
            return False
        stale = stale[np.argsort(-self._worth()[stale], kind="stable")]
        spent = np.cumsum(self._costs[stale] + _PER_QUESTION)
        rows = stale[: np.searchsorted(spent, _REFRESH_CHARACTERS) + 1]
        doubts = self._learner.doubt([self._texts[row] for row in rows.tolist()])
        self._doubts[rows], self._stale[rows] = doubts, False
        return True

    def best(self, count: int) -> list[int]:
        """Keys, best first. Each is chosen as if those before it had been read."""
        rows = self._ranked()[: max(0, count) * _RIVALS]
        wording, rates, twins = self._wording[rows], self._rates()[rows], self._twins[rows]
        buckets, columns = np.unique(wording.indices, return_inverse=True)
        wording = csr_array((wording.data, columns, wording.indptr), (len(rows), len(buckets)))
        values = self._values(buckets)
        repeated = np.array([twin in self._finished for twin in twins.tolist()], bool)
        chosen: list[int] = []
        for _place in range(min(count, len(rows))):
            worth = np.where(repeated, 0, rates * (wording @ values))
            worth[chosen] = -1
            chosen.append(at := int(worth.argmax()))
            values[columns[wording.indptr[at] : wording.indptr[at + 1]]] *= _FADING
            repeated |= twins == twins[at]
        return [self._keys[row] for row in rows[chosen].tolist()]

    def _take_in_seen(self) -> None:
        if self._pending:
            wording, twins = _wording(self._pending)
            np.multiply.at(self._unread, wording.indices, np.float32(_FADING))
            self._finished.update(twins.tolist())
            self._pending, self._gains = [], None
            self._stale[:] = True

    def _values(self, buckets: Indexes) -> Values:
        values: Values = np.log1p(self._offered[buckets], dtype=float) * self._unread[buckets]
        return values

    def _rates(self) -> Values:
        """What a row's wording is multiplied by. One not yet asked about counts as average."""
        doubts = self._doubts / self._costs
        asked = ~np.isnan(doubts)
        doubts[~asked] = doubts[asked].mean() if asked.any() else 0
        rates: Values = (doubts + _LEAST_DOUBT) ** _DOUBT_POWER / self._costs
        return rates

    def _worth(self) -> Values:
        if self._gains is None:
            wording = self._wording
            sums = np.append(0, np.cumsum(self._values(wording.indices)))
            self._gains = np.diff(sums[wording.indptr])
            self._gains[[twin in self._finished for twin in self._twins.tolist()]] = 0
        return self._gains * self._rates()

    def _ranked(self) -> Indexes:
        """The open rows by worth. Copies of one text come after all that differ."""
        self._take_in_seen()
        rows = np.flatnonzero(self._open)
        rows = rows[np.argsort(-self._worth()[rows], kind="stable")]
        firsts = np.zeros(len(rows), bool)
        firsts[np.unique(self._twins[rows], return_index=True)[1]] = True
        return np.append(rows[firsts], rows[~firsts])


def _wording(texts: Sequence[str]) -> tuple[csr_array, Keys]:
    """A row for each text that marks the buckets of its units and their pairs, and a key that it
    shares with texts that differ only in case, spacing or digits."""
    units = Units(texts)
    keys, owners, worded = units.keys, units.owners, units.scripts != Script.SYMBOL
    paired = (owners[1:] == owners[:-1]) & worded[1:] & worded[:-1]
    grams = np.append(keys[worded], combine(keys[:-1], keys[1:])[paired])
    buckets = (combine(grams, 0, 0) >> np.uint64(64 - _BUCKET_BITS)).astype(np.intp)
    rows = np.append(owners[worded], owners[1:][paired])
    marks = csr_array((np.ones(len(rows), bool), (rows, buckets)), (len(texts), 1 << _BUCKET_BITS))
    return marks, Substrings(keys)(units.bounds[:-1], units.bounds[1:])
