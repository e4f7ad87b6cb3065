"""Learns one set of categories from vectors of passages, and says how sure it is of each."""

import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from tlpdesk.text.characters import fold

Matrix = NDArray[np.float64]
Guess = dict[str, float]

FOLDS = 5
# What a passage with no category is taken to have, where none has more than one.
_NONE = ""
# Chosen by cross-validation on the training side of the excavator work orders, and on abstracts.
_PENALTY = 0.5
_STEEPNESS = 4.0
_STEEPNESSES = np.geomspace(1, 12, 24)
_MOST_CHARACTERS = 2000
_WORD = r"[一-鿿]|[^\W一-鿿]+"


def _prepared(text: str) -> str:
    return fold(text[:_MOST_CHARACTERS])


def wording_vectors(learnt: Sequence[str]) -> Callable[[Sequence[str]], Any]:
    """TF-IDF of words, their pairs and their parts, so that "hyd" is like "hydraulic"."""
    shared = {"preprocessor": _prepared, "sublinear_tf": True, "max_features": 200_000}
    vectorizer = make_union(
        TfidfVectorizer(token_pattern=_WORD, ngram_range=(1, 2), **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **shared),
    ).fit([*dict.fromkeys(learnt), "x"])  # It refuses texts that have no word at all.

    def embed(texts: Sequence[str]) -> Any:
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return vectorizer.transform(list(rows))[[rows[text] for text in texts]]

    return embed


class Classifier:
    """One linear separator for each category. Where no passage has two, the best of them wins."""

    def __init__(self, truths: Sequence[Collection[str]]) -> None:
        self._exclusive = all(len(own) <= 1 for own in truths)
        truths = [own or [_NONE] * self._exclusive for own in truths]
        self._names = sorted({name for own in truths for name in own})
        self._truths = np.array([[name in own for name in self._names] for own in truths])
        self._steepness = _STEEPNESS
        self._weights: tuple[Matrix, Matrix] = np.zeros((0, 0)), np.zeros(0)

    @property
    def has_choice(self) -> bool:
        return bool(self._truths.size) and bool((self._truths != self._truths[0]).any())

    def fit(self, vectors: Any) -> None:
        self._weights = _separators(vectors, self._truths)

    def cross_validate(self, vectors: Any, texts: Sequence[str]) -> list[Guess]:
        """Each passage's guess by a model that saw no passage with its text. From then on the
        confidences are scaled to how often these were right."""
        groups = np.unique(np.array(list(map(_prepared, texts)), object), return_inverse=True)[1]
        margins = np.zeros(self._truths.shape)
        folds = GroupKFold(min(FOLDS, groups.max() + 1), shuffle=True, random_state=0)
        for seen, unseen in folds.split(groups, groups=groups):
            weights, biases = _separators(vectors[seen], self._truths[seen])
            margins[unseen] = vectors[unseen] @ weights + biases

        def surprise(steepness: float) -> float:
            chances = self._chances(margins, steepness)
            own = chances[self._truths] if self._exclusive else np.abs(~self._truths - chances)
            return float(-np.log(own + 1e-9).sum())

        self._steepness = min(_STEEPNESSES, key=surprise)
        return self._guesses(margins)

    def predict(self, vectors: Any) -> list[Guess]:
        return self._guesses(vectors @ self._weights[0] + self._weights[1])

    def _chances(self, margins: Matrix, steepness: float) -> Matrix:
        scaled = margins * steepness
        return np.asarray(special.softmax(scaled, 1) if self._exclusive else special.expit(scaled))

    def _guesses(self, margins: Matrix) -> list[Guess]:
        chances = self._chances(margins, self._steepness)
        rows, columns = (
            (np.arange(len(margins)), margins.argmax(1))
            if self._exclusive
            else (margins > 0).nonzero()
        )
        guesses: list[Guess] = [{} for _row in margins]
        for row, column, chance in zip(rows, columns, chances[rows, columns].tolist(), strict=True):
            if (name := self._names[column]) != _NONE:
                guesses[row][name] = round(chance, 3)
        return guesses


def _separators(vectors: Any, truths: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
    weights, biases = np.zeros((vectors.shape[1], truths.shape[1])), np.zeros(truths.shape[1])
    for column, own in enumerate(truths.T):
        if own.all() or not own.any():
            biases[column] = 1 if own.all() else -1.5
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=_PENALTY, dual=True, tol=0.01, random_state=0).fit(vectors, own)
        weights[:, column], biases[column] = model.coef_[0], model.intercept_[0]
    return weights, biases
