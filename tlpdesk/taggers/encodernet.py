"""The encoder's network: the pretrained layers, with heads for spans and for pairs of them."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
import torch
from msgspec import Meta, Struct
from torch import Tensor, nn

from tlpdesk.taggers.arrays import Indexes
from tlpdesk.taggers.backbone import Backbone
from tlpdesk.taggers.layers import padded, pick
from tlpdesk.taggers.pairhead import PairHead
from tlpdesk.taggers.spanhead import Overlap, SpanHead
from tlpdesk.taggers.windows import Window

WINDOW_TOKENS = 256
WIDEST_SPAN = 96


class Shape(Struct, frozen=True):
    """What it takes, besides the encoder's own configuration, to rebuild the model."""

    labels: Annotated[tuple[str, ...], Meta(min_length=1)]
    depth: Annotated[int, Meta(ge=0)]
    heads: Annotated[int, Meta(gt=0, le=16)]
    window: Annotated[int, Meta(gt=0, le=WINDOW_TOKENS)]
    widest: Annotated[int, Meta(gt=0, le=WIDEST_SPAN)]
    overlap: Overlap
    folds: bool
    relations: tuple[str, ...]


class Reading(NamedTuple):
    """A vector for each unit of a batch of windows, padded, and how many units each has."""

    units: Tensor
    lengths: Tensor


def in_batch(runs: Sequence[Indexes]) -> Indexes:
    """Each window's rows of (first, last) as rows of (window, first, last), end to end."""
    return np.concatenate([np.insert(own, 0, row, 1) for row, own in enumerate(runs)])


class Network(nn.Module):
    """Each head has its own vote. Scores are by case, class and head."""

    def __init__(self, backbone: Backbone, shape: Shape) -> None:
        super().__init__()
        self.backbone = backbone
        sizes = backbone.model.config.hidden_size, len(shape.labels)
        self.heads = nn.ModuleList(SpanHead(*sizes, shape.widest) for _ in range(shape.heads))
        self.pair_heads = nn.ModuleList(
            PairHead(*sizes, 2 * len(shape.relations) + 1)
            for _ in range(shape.heads if shape.relations else 0)
        )

    def forward(self, windows: Sequence[Window]) -> Reading:
        tokens = self.backbone([window.tokens for window in windows])
        device = tokens.device
        ends = padded([window.ends for window in windows], device)
        rows = torch.arange(len(windows), device=device)[:, None, None]
        lengths = torch.tensor([len(window.ends) for window in windows], device=device)
        return Reading(pick(tokens, rows, ends).mean(2), lengths)

    def score_runs(self, reading: Reading, runs: Indexes, known: Indexes) -> Tensor:
        asked = self._tensors(runs, known)
        return torch.stack([head(*reading, *asked) for head in self.heads], 2)

    def describe(self, reading: Reading, runs: Indexes) -> Tensor:
        """What the pair heads need of each run, by run and head."""
        asked = self._tensors(runs)
        readers = (head.get_submodule("reader") for head in self.pair_heads)
        return torch.stack([reader(*reading, *asked) for reader in readers], 1)

    def score_pairs(self, described: Tensor, ends: Indexes, layouts: Indexes) -> Tensor:
        asked = self._tensors(ends, layouts)
        votes = zip(self.pair_heads, described.unbind(1), strict=True)
        return torch.stack([head(spans, *asked) for head, spans in votes], 2)

    def _tensors(self, *arrays: Indexes) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.backbone.model.device) for array in arrays]


def summed_loss(scores: Tensor, classes: Indexes) -> Tensor:
    """Summed over the cases, and averaged over the heads."""
    wanted = torch.from_numpy(classes).to(scores.device)[:, None].expand(-1, scores.shape[2])
    return nn.functional.cross_entropy(scores, wanted, reduction="none").mean(1).sum()
