"""The encoder's work on relations: what its pair heads are taught, and the opinion they give."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tlpdesk.corpus.annotation import Example
from tlpdesk.taggers.arrays import Floats, Indexes
from tlpdesk.taggers.encodernet import Network, Reading, Shape, in_batch, summed_loss
from tlpdesk.taggers.paircourse import drawn
from tlpdesk.taggers.pairhead import layout
from tlpdesk.taggers.pairs import Pairs, Spans
from tlpdesk.taggers.relating import Opinion
from tlpdesk.taggers.units import Units
from tlpdesk.taggers.windows import Window


def runs_of(spans: Spans, units: Units) -> Indexes:
    """The first and last unit of each span. One of white space alone takes the unit after it."""
    first, last = spans.touched(units)
    return np.stack([first, np.maximum(last, first)], 1)


class PairLessons:
    """The pairs in the examples. A window teaches those that lie wholly in it."""

    def __init__(self, examples: Sequence[Example], units: Units, shape: Shape) -> None:
        spans = Spans(examples)
        pairs = spans.pairs(spans.reach(shape.relations))
        pairs = pairs[drawn(examples)[spans.owners[pairs.left]]]
        self._runs = runs_of(spans, units)
        self._ends = np.stack([pairs.left, pairs.right], 1)
        self._starts = self._runs[pairs.left, 0]
        self._layouts = layout(pairs, shape.labels)
        self._classes = pairs.classes(shape.relations)

    def loss(self, network: Network, reading: Reading, windows: Sequence[Window]) -> Tensor:
        taught, runs, ends, count = [], [], [], 0
        for window in windows:
            own = np.arange(*np.searchsorted(self._starts, (window.start, window.stop)))
            own = own[self._runs[self._ends[own], 1].max(1) < window.stop]
            spans, places = np.unique(self._ends[own], return_inverse=True)
            taught.append(own)
            runs.append(self._runs[spans] - window.start)
            ends.append(places.reshape(-1, 2) + count)
            count += len(spans)
        own = np.concatenate(taught)
        described = network.describe(reading, in_batch(runs))
        scores = network.score_pairs(described, np.concatenate(ends), self._layouts[own])
        return summed_loss(scores, self._classes[own])


def opinion(network: Network, shape: Shape, described: Tensor) -> Opinion:
    """`described` has a row for each of the examples' spans, as they came."""

    @torch.no_grad()
    def chances(pairs: Pairs) -> Floats:
        ends = pairs.spans.given[np.stack([pairs.left, pairs.right], 1)]
        scores = network.score_pairs(described, ends, layout(pairs, shape.labels))
        return scores.softmax(1).mean(2).cpu().numpy()

    return chances
