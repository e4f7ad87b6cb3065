"""Word vectors from counts alone: latent semantic analysis of words and their parts."""

from math import sqrt

import numpy as np
from scipy import sparse

from tlpdesk.text.characters import HAN
from tlpdesk.vectors.rows import unit_rows
from tlpdesk.vectors.spec import Settings
from tlpdesk.vectors.texts import Bags, Texts
from tlpdesk.vectors.training import require_enough
from tlpdesk.vectors.words import WordVectors

# All tuned for clustering, on one half each of 2,000 Chinese abstracts and 22,399 English titles.
_PREFIXES = (4, 5, 6, 7)
_SUFFIXES = (4, 5, 6)
_PART_POWER = 0.35
_PRIOR_PASSAGES = 2
_DIMENSIONS = 100
_POWER_ROUNDS = 7


def lsa_settings(settings: Settings, passages: int) -> Settings:
    """Few passages can tell few directions apart."""
    usual = min(max(round(3 * sqrt(passages)), 10), _DIMENSIONS)
    return Settings(
        settings.dimensions or usual, min_count=settings.min_count or 2, seed=settings.seed
    )


def _features(word: str) -> list[str]:
    """The word itself, and what it may share with its kin: its characters, or its two ends."""
    starts = [part[:n] for part in word.split() for n in _PREFIXES if len(part) >= n]
    ends = ["-" + word[-n:] for n in _SUFFIXES if len(word) > n + 1]
    return [f" {word}", *(HAN.findall(word) or starts + ends)]


def lsa_vectors(texts: Texts, settings: Settings) -> WordVectors:
    """A word's vector is the sum of its features', so rare words learn from common ones.

    A feature counts by one over the root of its number of passages, as in correspondence analysis.
    With IDF in its place, the main directions go to a few frequent words and miss the subjects.
    """
    from sklearn.utils.extmath import randomized_svd

    features = Bags.of(list(map(_features, texts.words)))
    sizes = np.diff(features.starts)
    shares = np.repeat(np.maximum(sizes - 1, 1) ** -_PART_POWER, sizes).astype(np.float32)
    shares[features.starts[:-1]] = 1
    spelling = sparse.csr_matrix((shares, features.ids, features.starts))
    having = np.bincount((texts.passages.counts @ spelling).indices, minlength=spelling.shape[1])
    is_kept = having >= (settings.min_count or 1)
    require_enough(int(texts.uses.sum()), int(is_kept.sum()))
    weights = (having[is_kept] + _PRIOR_PASSAGES).astype(np.float32) ** -0.5
    spelling = spelling[:, is_kept] @ sparse.diags(weights)
    rows = unit_rows(texts.passages.damped @ spelling)
    if len(texts.documents) < len(texts.passages):
        # Sharing a document counts as much, in all, as sharing a passage.
        weight = sparse.diags(np.sqrt(np.diff(texts.firsts), dtype=np.float32))
        rows = sparse.vstack([rows, weight @ unit_rows(texts.documents.damped @ spelling)])
    _left, strengths, right = randomized_svd(
        rows, settings.dimensions, n_iter=_POWER_ROUNDS, random_state=settings.seed
    )
    # The directions fade out rather than stop, so that it matters less how many there are.
    strengths *= np.sqrt(1 - np.arange(len(strengths)) / len(strengths))
    order = np.argsort(-texts.uses, kind="stable")
    order = order[np.diff(spelling.indptr)[order] > 0]
    guessed = order[~is_kept[features.ids[features.starts[order]]]]
    return WordVectors(
        [texts.words[number] for number in order],
        np.asarray(spelling[order] @ (right.T * strengths), np.float32),
        guessed=frozenset(texts.words[number] for number in guessed),
    )
