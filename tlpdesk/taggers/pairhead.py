"""Scores pairs of spans from the encoder's vectors for them."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tlpdesk.taggers.arrays import Indexes
from tlpdesk.taggers.features import distances
from tlpdesk.taggers.pairs import Lie, Pairs
from tlpdesk.taggers.spanhead import EMBEDDING_SPREAD, RunReader

_PAIR_SIZE = 128
_MOST_HOPS = 6
# How many values each column of `layout` has, after the two labels.
_PLACINGS = (len(Lie), 4, _MOST_HOPS + 1, 8)


def layout(pairs: Pairs, labels: tuple[str, ...]) -> Indexes:
    """A row per pair: its two labels, and how its spans lie. Any other label is `len(labels)`."""
    spans, left, right = pairs.spans, pairs.left, pairs.right
    numbers = {label: number for number, label in enumerate(labels)}
    known = np.array([numbers.get(name, len(labels)) for name in spans.names], np.intp)
    columns = (
        known[spans.labels[left]],
        known[spans.labels[right]],
        pairs.lies(),
        2 * spans.inner[left] + spans.inner[right],
        np.minimum(spans.home[right] - spans.home[left], _MOST_HOPS),
        distances((spans.starts[right] - spans.ends[left]).clip(0) // 2).astype(np.intp),
    )
    return np.stack(columns, 1)


class PairHead(nn.Module):
    """A span is read once, in its own window, so that a pair may reach across two."""

    def __init__(self, inputs: int, labels: int, classes: int) -> None:
        super().__init__()
        self.reader = RunReader(inputs, 2 * _PAIR_SIZE)
        sizes = (labels + 1, labels + 1, *_PLACINGS)
        self.tables = nn.ModuleList(nn.Embedding(size, _PAIR_SIZE) for size in sizes)
        for table in self.tables.parameters():
            nn.init.normal_(table, std=EMBEDDING_SPREAD)
        self.mix = nn.Linear(_PAIR_SIZE, _PAIR_SIZE)
        self.classes = nn.Linear(_PAIR_SIZE, classes)

    def forward(self, spans: Tensor, ends: Tensor, layouts: Tensor) -> Tensor:
        """`spans` has the reader's vectors, and `ends` the rows of each pair's two spans."""
        as_left, as_right = spans.chunk(2, -1)
        hints = [table(own) for table, own in zip(self.tables, layouts.unbind(1), strict=True)]
        left = as_left.index_select(0, ends[:, 0]) + hints[0]
        right = as_right.index_select(0, ends[:, 1]) + hints[1]
        pairs = left + right + torch.tanh(left) * torch.tanh(right) + sum(hints[2:])
        scores: Tensor = self.classes(functional.gelu(pairs + self.mix(functional.gelu(pairs))))
        return scores
