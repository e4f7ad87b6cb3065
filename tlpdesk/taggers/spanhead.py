"""Scores every run of units as a span, and chooses among those that overlap."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tlpdesk.corpus.annotation import Example, Range
from tlpdesk.taggers.arrays import Floats, Indexes
from tlpdesk.taggers.layers import BiLstm, Dropout, pick
from tlpdesk.taggers.memory import STRENGTHS
from tlpdesk.taggers.tagset import Runs

# Tuned on the validation sets of maintie and resume.
_UNIT_SIZE = 256
_LSTM_SIZE = 128
_SPAN_SIZE = 128
_DROPOUT = 0.3
_MEMORY_DROPOUT = 0.2
# Nearly every run is no span. Starting from that belief saves the first epoch.
_NO_SPAN_BIAS = 3.0
EMBEDDING_SPREAD = 0.1


class RunReader(nn.Module):
    """Gives a run of units one vector, from its two ends and its mean in context."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.dropout = Dropout(_DROPOUT)
        self.narrow = nn.Linear(inputs, _UNIT_SIZE)
        self.lstm = BiLstm(_UNIT_SIZE, _LSTM_SIZE)
        self.roles = nn.Linear(_UNIT_SIZE + 2 * _LSTM_SIZE, 3 * size)

    def forward(self, units: Tensor, lengths: Tensor, runs: Tensor) -> Tensor:
        """`runs` are rows of (row, first unit, last unit)."""
        units = self.narrow(self.dropout(functional.layer_norm(units, units.shape[-1:])))
        units = self.dropout(torch.cat([units, self.lstm(units, lengths)], -1))
        as_first, as_last, as_part = self.roles(units).chunk(3, -1)
        sums = functional.pad(as_part.cumsum(1), (0, 0, 1, 0))
        rows, first, last = runs.unbind(1)
        opening, closing = pick(as_first, rows, first), pick(as_last, rows, last)
        mean = (pick(sums, rows, last + 1) - pick(sums, rows, first)) / (last + 1 - first)[:, None]
        return opening + closing + opening * closing + mean


class SpanHead(nn.Module):
    """Class 0 is "no span", and label `n` is class `n + 1`."""

    def __init__(self, inputs: int, labels: int, widest: int) -> None:
        super().__init__()
        self.reader = RunReader(inputs, _SPAN_SIZE)
        self.widths = nn.Embedding(widest, _SPAN_SIZE)
        self.known_labels = nn.Embedding(labels + 1, _SPAN_SIZE)
        self.known_strengths = nn.Embedding(STRENGTHS, _SPAN_SIZE)
        self.classes = nn.Linear(_SPAN_SIZE, labels + 1)
        for table in (self.widths, self.known_labels, self.known_strengths):
            nn.init.normal_(table.weight, std=EMBEDDING_SPREAD)
        self.classes.bias.data[0] = _NO_SPAN_BIAS

    def forward(self, units: Tensor, lengths: Tensor, runs: Tensor, known: Tensor) -> Tensor:
        """A score per class for each of `runs`, which are (row, first unit, last unit).

        `known` has the class and the strength that the memory gives each run.
        """
        spans = self.reader(units, lengths, runs)
        if self.training:
            known = known * (torch.rand(len(known), 1, device=known.device) > _MEMORY_DROPOUT)
        hints = self.known_labels(known[:, 0]) + self.known_strengths(known[:, 1])
        spans = spans + self.widths(runs[:, 2] - runs[:, 1]) + hints
        scores: Tensor = self.classes(functional.gelu(spans))
        return scores


class Overlap(IntEnum):
    """How two spans lie. A model predicts only the kinds that its corpus had."""

    NONE = 0
    NESTED = 1
    CROSSING = 2


def _overlap(one: Range, other: Range) -> Overlap:
    if one[1] <= other[0] or other[1] <= one[0]:
        return Overlap.NONE
    nested = (one[0] - other[0]) * (one[1] - other[1]) <= 0
    return Overlap.NESTED if nested else Overlap.CROSSING


def most_overlap(examples: Iterable[Example]) -> Overlap:
    most = Overlap.NONE
    for example in examples:
        open_spans: list[Range] = []
        for span in sorted({(s.start, s.end) for s in example.annotation.spans}):
            open_spans = [other for other in open_spans if other[1] > span[0]]
            most = max([most, *(_overlap(span, other) for other in open_spans)])
            open_spans.append(span)
    return most


def choose(runs: Runs, chances: Floats, allowed: Overlap) -> Indexes:
    """Which runs to keep, in text order. Of two that may not both stand, the likelier does."""
    covering: defaultdict[int, list[Range]] = defaultdict(list)
    kept = []
    for at in np.argsort(-chances, kind="stable").tolist():
        span = int(runs.first[at]), int(runs.last[at]) + 1
        near = {other for unit in range(*span) for other in covering[unit]}
        if all(_overlap(span, other) <= allowed for other in near):
            kept.append(at)
            for unit in range(*span):
                covering[unit].append(span)
    chosen = np.array(kept, np.intp)
    return chosen[np.lexsort((runs.last[chosen], runs.first[chosen]))]
