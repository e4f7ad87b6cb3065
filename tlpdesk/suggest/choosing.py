"""Picks the suggestions that leave the fewest corrections to be expected.

A right suggestion saves a correction. A wrong one that overlaps a missing span is mended, which
is about the work of adding that span. Any other has to be removed.
"""

import numpy as np

from tlpdesk.corpus.annotation import SpanKey
from tlpdesk.suggest.candidates import Candidates

# What mending a suggestion costs beyond adding its span.
_MENDING = 0.2
_LEAST, _LEAST_NESTED = 0.1, 0.55


def choose(candidates: Candidates, *, nests: bool) -> tuple[list[SpanKey], float]:
    """What to suggest, in text order, and the corrections that are expected to be left. No two
    suggestions cross."""
    keys = list(candidates)
    starts, ends = np.array([key[:2] for key in keys], np.intp).reshape(-1, 2).T
    chances = np.array([one.chance for one in candidates.values()])
    allowed = np.array([not one.refused for one in candidates.values()], bool)
    likely = np.flatnonzero(allowed & (chances > _LEAST))
    likely = likely[np.argsort(ends[likely], kind="stable")]
    shared = np.minimum(ends[likely, None], ends) - np.maximum(starts[likely, None], starts)
    # A missing span mends only one suggestion, so each claims the share of it that it covers.
    useful = np.minimum((shared.clip(0) / (ends - starts)) @ chances, 1)
    right = chances[likely]
    gains = (right - (1 - useful) - _MENDING * (useful - right)).tolist()
    earlier = np.searchsorted(ends[likely], starts[likely], "right").tolist()
    best = [0.0]
    for gain, before in zip(gains, earlier, strict=True):
        best.append(max(best[-1], best[before] + gain))
    chosen, at, saved = [], len(likely), best[-1]
    while at:
        if best[at] > best[at - 1]:
            chosen.append(int(likely[at - 1]))
            at = earlier[at - 1]
        else:
            at -= 1
    if nests:
        ranked = likely[np.argsort(-right, kind="stable")]
        for one in ranked[chances[ranked] > _LEAST_NESTED].tolist():
            start, end, others = starts[one], ends[one], np.array(chosen, np.intp)
            overlap = (starts[others] < end) & (start < ends[others])
            crosses = np.sign(starts[others] - start) == np.sign(ends[others] - end)
            if not (overlap & crosses).any():
                chosen.append(one)
                saved += 2 * chances[one] - 1
    chosen.sort(key=lambda one: (starts[one], -ends[one]))
    return [keys[one] for one in chosen], float(chances.sum() - saved)
