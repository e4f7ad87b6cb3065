"""Fits a CRF with CRFsuite, and reads its weights out as arrays.

CRFsuite sees only numbers, and a temporary file of our own. Its reader trusts every offset in a
file, so a model that came from someone else must never reach it.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from tlpdesk.errors import file_errors
from tlpdesk.taggers.arrays import Floats, Indexes

_PASSES = 2
# Passive-aggressive weights are margins. This turns them into cautious log odds. Tuned on the
# validation passages of the résumé, fire code, fault and work order corpora.
_TO_LOG_ODDS = 2

# CRFsuite's file: where its header keeps the offsets of the weights and of the two tables of
# names, and the record of one weight. Kind 0 links a feature to a tag, and kind 1 two tags.
_OFFSETS_AT = 28
_WEIGHT = np.dtype([("kind", "<u4"), ("source", "<u4"), ("target", "<u4"), ("weight", "<f8")])


class _Trainer(pycrfsuite.BaseTrainer):  # type: ignore[misc]
    def message(self, message: str) -> None:
        """Its log is of no use to a user."""


def fit(
    texts: Iterable[tuple[Indexes, Indexes]], weights: Floats, transitions: Floats, seed: int
) -> None:
    """Add what averaged passive-aggressive training finds to `weights` and `transitions`.

    Each text is a row of feature numbers for each unit, where -1 is none, and the units' tags.
    """
    trainer = _Trainer("pa", {"max_iterations": _PASSES})
    for rows, tags in texts:
        names = rows[rows >= 0].astype("S").tolist()
        cuts = np.append(0, np.cumsum((rows >= 0).sum(1))).tolist()
        trainer.append([names[a:b] for a, b in pairwise(cuts)], tags.astype("S").tolist())
    # CRFsuite shuffles with the C library's generator, and has no way of its own to seed it.
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).srand(seed % 2**30 + 1)
    with TemporaryDirectory() as folder, file_errors(folder):
        path = Path(folder, "model")
        # Windows reads a C program's paths in its code page, and this one holds the user's name.
        trainer.train(
            str(path).encode("mbcs", "replace") if sys.platform == "win32" else os.fsencode(path)
        )
        model = path.read_bytes()
    weights_at, tags_at, features_at = struct.unpack_from("<III", model, _OFFSETS_AT)
    (count,) = struct.unpack_from("<I", model, weights_at + 8)
    records = np.frombuffer(model, _WEIGHT, count, weights_at + 12)
    features, tags = _names(model, features_at), _names(model, tags_at)
    for kind, (table, sources) in enumerate([(weights, features), (transitions, tags)]):
        own = records[records["kind"] == kind]
        table[sources[own["source"]], tags[own["target"]]] += _TO_LOG_ODDS * own["weight"]


def _names(model: bytes, at: int) -> Indexes:
    """The numbers that we gave to the things in one table, in CRFsuite's order."""
    count, table = struct.unpack_from("<II", model, at + 16)
    starts = np.frombuffer(model, "<u4", count, at + table).astype(np.intp) + at + 8
    return np.array([int(model[i : model.index(0, i)]) for i in starts.tolist()], np.intp)
