"""Learns dictionaries and thresholds from tasks whose departments are known."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.reports.routing import Router, is_negating, negated_places
from tlpdesk.reports.routing_reading import Finder, Reader, Reading, Spellings
from tlpdesk.reports.routing_values import MOST_POINTS, Department, Rules, Trial

FOLDS = 5
# Tuned on the dev sides of the excavators, csl and titles together. The first two are the penalties
# on a weight's square and on its size. `_LEAST_CASE` is the evidence, in logits, below which even
# the commonest department would be a guess.
_SHRINK, _COST, _POINTS_PER_LOGIT, _LEAST_CASE, _ROUNDS = 0.05, 0.02, 2.5, 0.5, 60
# With more than this share of tasks in several departments, each department is decided by itself.
_SEVERAL = 0.05

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]


class Case(NamedTuple):
    """A distinct text. `answers` counts its rows by their departments."""

    reading: Reading
    answers: Counter[frozenset[str]]


def learn(cases: Sequence[Case], reader: Reader, column: str, progress: Progress) -> Rules:
    """The trial runs the very rule, learnt afresh without each fifth of the texts."""
    table, outcomes = _Table(cases), Counter[str]()
    folds = np.random.default_rng(0).permutation(len(cases)) % FOLDS
    for fold in range(FOLDS):
        progress(Update(fold / (FOLDS + 1), _("Cross-validating")))
        router = Router(table.rules(np.flatnonzero(folds != fold)), reader)
        for at in np.flatnonzero(folds == fold).tolist():
            named = frozenset(router(cases[at].reading).departments)
            for answer, count in cases[at].answers.items():
                outcomes[_outcome(named, answer)] += count
    progress(Update(FOLDS / (FOLDS + 1), _("Learning the dictionaries")))
    answers = Counter(answer for case in cases for answer in case.answers.elements())
    trial = Trial(column, max(answers.values()), **outcomes)
    return replace(table.rules(np.arange(len(cases))), trial=trial)


def _outcome(named: frozenset[str], answer: frozenset[str]) -> str:
    if named == answer:
        return "right"
    return "partly" if named & answer else "wrong" if named else "unassigned"


class _Table:
    """Which candidates each case has, and the share of its rows that each department took."""

    def __init__(self, cases: Sequence[Case]) -> None:
        spellings = Spellings()
        for case in cases:
            for start, end in case.reading.names():
                spellings.note(case.reading, start, end)
        written = {k: text for k, text in spellings.commonest().items() if not is_negating(text)}
        self._written = list(written.items())
        self._index = {key: at for at, key in enumerate(written)}
        find = Finder(written)
        found = [self._affirmed(case.reading, find) for case in cases]
        flat = np.array([at for own in found for at in own], np.int32)
        self._has = sparse.csr_array(
            (np.ones(len(flat)), flat, np.cumsum([0, *map(len, found)])), (len(cases), len(written))
        )
        taken = Counter(name for case in cases for own in case.answers for name in sorted(own))
        self._names = {name: at for at, (name, _count) in enumerate(taken.most_common())}
        self._shares = np.zeros((len(cases), len(taken)))
        for at, case in enumerate(cases):
            for names, count in case.answers.items():
                self._shares[at, [self._names[n] for n in names]] += count / case.answers.total()

    def _affirmed(self, reading: Reading, find: Finder) -> list[int]:
        places = find(reading)
        denied = negated_places(reading, places)
        return sorted({self._index[key] for a, b, key in places if (a, b) not in denied})

    def rules(self, seen: Indexes) -> Rules:
        has, shares = self._has[seen], self._shares[seen]
        several = bool(np.mean(shares.sum(1) > 1.5) > _SEVERAL)
        uses, length = has.sum(0), max(1, has.nnz / len(seen))
        pairs = sparse.coo_array(has.T @ sparse.csr_array(shares))
        rows, columns = pairs.coords
        # An entry can speak only for a department that has its share of it.
        allowed = pairs.data >= uses[rows] * shares.mean(0)[columns]
        rows, columns = rows[allowed], columns[allowed]
        # As under TF-IDF, rare words and short texts are given more room.
        rarity = np.log((1 + len(seen)) / (1 + uses[rows])) + 1
        shrink = _SHRINK * length * (rarity.sum() / max(1, len(rows)) / rarity) ** 2
        weights, bars = _fit(has, shares, (rows, columns), shrink, several=several)
        scale = _POINTS_PER_LOGIT * length**0.5
        points = np.rint(weights * scale).astype(int)
        needed = np.maximum(bars, _LEAST_CASE) if several else bars + _LEAST_CASE
        departments = []
        for name, at in self._names.items():
            own = (columns == at) & (points > 0)
            earned = dict(zip(rows[own].tolist(), points[own].tolist(), strict=True))
            threshold = min(int(needed[at] * scale) + 1, MOST_POINTS)
            departments.append(Department(name, threshold, self._entries(earned)))
        return Rules(tuple(departments), several)

    def _entries(self, points: dict[int, int]) -> dict[str, int]:
        """A longer entry hides those within it, and so takes over their points."""
        whole = {}
        for at in points:
            key, text = self._written[at]
            units = key.split()
            ends = range(len(units) + 1)
            parts = {self._index.get(" ".join(units[a:b]), -1) for a in ends for b in ends[a + 1 :]}
            whole[text] = min(sum(points.get(part, 0) for part in parts), MOST_POINTS)
        return dict(sorted(whole.items(), key=lambda entry: (-entry[1], entry[0])))


def _fit(
    has: sparse.csr_array,
    shares: Floats,
    pairs: tuple[Indexes, Indexes],
    shrink: Floats,
    *,
    several: bool,
) -> tuple[Floats, Floats]:
    """Logistic regression in which no weight is negative, so that each reads as points. Gives the
    weight of each pair of entry and department, and what each department has to make up."""
    count, across = len(shrink), has.T.tocsr()
    dense = np.zeros((has.shape[1], shares.shape[1]))
    targets = shares if several else shares / shares.sum(1, keepdims=True)
    squares = np.r_[shrink, np.full(shares.shape[1], _SHRINK if several else 1)]
    sizes = np.r_[np.full(count, _COST), np.zeros(shares.shape[1])]

    def loss(values: Floats) -> tuple[float, Floats]:
        dense[pairs] = values[:count]
        scores = has @ dense - values[count:]
        if several:
            chances, total = expit(scores), np.logaddexp(0, scores).sum()
        else:
            scores -= scores.max(1, keepdims=True)
            chances = np.exp(scores)
            sums = chances.sum(1, keepdims=True)
            chances, total = chances / sums, np.log(sums).sum()
        errors = chances - targets
        total += squares @ values**2 / 2 + sizes @ values - (scores * targets).sum()
        return total, np.r_[(across @ errors)[pairs], -errors.sum(0)] + squares * values + sizes

    start, limit = np.zeros(len(sizes)), {"maxiter": _ROUNDS}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=Bounds(0), options=limit).x
    return best[:count], best[count:]
