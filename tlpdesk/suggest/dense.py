"""Scores units from a pretrained encoder's vectors: each unit's own, and its two neighbours'."""

from functools import cache

import numpy as np

from tlpdesk.suggest.counts import Arrays
from tlpdesk.suggest.encoding import Vectors
from tlpdesk.taggers.arrays import Floats

# Tuned on the validation passages of the building code corpus, where overfitting is the danger.
_RATE, _FLOOR, _DROPPED, _DECAY = 0.04, 0.01, 0.7, 0.0001
# How far each step moves the averaged weights, which are the ones that suggest.
_AVERAGING = 0.01
_SEEN_WITH = 3
_LENGTH = 4.0
_MASKS = 1 << 18


@cache
def _masks() -> Floats:
    """Drawing a mask afresh for every step would take longer than the step."""
    kept = np.random.default_rng(0).random(_MASKS) > _DROPPED
    return (kept / (1 - _DROPPED)).astype(np.float32)


class Dense:
    """Scores have a row for each unit, `roles` parts, and the columns of `Weights`."""

    def __init__(self, inputs: int, roles: int, width: int) -> None:
        self._weights: Floats = np.zeros((2, _SEEN_WITH * inputs, roles, width), np.float32)
        self._squares: Floats = np.zeros((roles, width), np.float32)
        # The inputs' means and variances, and how many units they are from.
        self._moments: Floats = np.stack([np.zeros(inputs), np.ones(inputs)]).astype(np.float32)
        self._counted = self.steps = 0

    def widen(self, width: int) -> None:
        places = [-1] * (width - self._squares.shape[1])
        self._weights = np.insert(self._weights, places, 0, axis=-1)
        self._squares = np.insert(self._squares, places, 0, axis=-1)

    def inputs(self, vectors: Vectors, seed: int | None) -> Floats:
        """Standardised. In training, which has a `seed`, most are dropped."""
        own, (mean, variance) = vectors.astype(np.float32), self._moments
        if seed is not None:
            self._counted += len(own)
            share = len(own) / (self._counted + 10)
            mean += share * (own.mean(0) - mean)
            variance += share * (((own - mean) ** 2).mean(0) - variance)
        own = (own - mean) * (_LENGTH / np.sqrt(_SEEN_WITH * len(mean) * (variance + 0.01)))
        padded = np.pad(own, ((1, 1), (0, 0)))
        inputs: Floats = np.concatenate([own, padded[:-2], padded[2:]], 1)
        if seed is not None:
            masks = _masks()[seed % (_MASKS // 2) :]
            inputs *= np.resize(masks[: inputs.size], inputs.shape)
        return inputs

    def score(self, inputs: Floats, *, averaged: bool) -> Floats:
        weights = self._weights[int(averaged)].reshape(inputs.shape[1], -1)
        scores: Floats = (inputs @ weights).reshape(len(inputs), *self._squares.shape)
        scores[:, :, 1:] += scores[:, :, :1]
        return scores

    def update(self, inputs: Floats, errors: Floats) -> None:
        weights, averaged = self._weights
        slope = (inputs.T @ errors.reshape(len(errors), -1)).reshape(weights.shape)
        self._squares += np.einsum("irw,irw->rw", slope, slope) / len(slope)
        weights *= 1 - _DECAY
        weights -= slope * (_RATE / np.sqrt(_FLOOR + self._squares))
        self.steps += 1
        averaged += max(_AVERAGING, 1 / self.steps) * (weights - averaged)

    def dump(self) -> Arrays:
        counts = np.array([self._counted, self.steps])
        return {
            "dense": self._weights,
            "dense squares": self._squares,
            "moments": self._moments,
            "counts": counts,
        }

    def restore(self, arrays: Arrays) -> None:
        self._weights, self._squares = arrays["dense"].copy(), arrays["dense squares"].copy()
        self._moments = arrays["moments"].copy()
        self._counted, self.steps = arrays["counts"].tolist()
