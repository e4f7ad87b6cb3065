"""Lays vectors out on a plane: PCA at once, and t-SNE in steps that can be shown or given up."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]

# t-SNE lays out at most this many distinct vectors. The others go beside their nearest ones.
TSNE_MOST = 20_000
# With fewer there are no neighbourhoods to keep, and PCA says all that can be said.
TSNE_LEAST = 10

# Tuned on 5,000 LSA word vectors of the Cranfield abstracts: the quickest settings that keep
# trustworthiness within 0.005 of scikit-learn's default.
_PERPLEXITY, _NEIGHBOURS, _THETA, _MOMENTUM = 30, 60, 1.0, 0.8
_PHASES = ((50, 12), (250, 1))  # iterations, and their exaggeration
# Points times iterations between two pictures: about a third of a second.
_STEP_WORK = 125_000
_PCA_SAMPLE = 10_000


def pca(vectors: Points) -> Points:
    """NumPy alone does it, since importing scikit-learn takes longer than the sum."""
    flat = np.zeros((len(vectors), 2), np.float32)
    if vectors.size:
        sample = vectors[:: ceil(len(vectors) / _PCA_SAMPLE)]
        mean = sample.mean(axis=0)
        centred = sample - mean
        if len(centred) < centred.shape[1]:
            axes = np.linalg.svd(centred, full_matrices=False).Vh[:2].T
        else:
            axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
        # An axis has no sign of its own, and the picture should not flip between PCs.
        axes = axes * np.where(axes.sum(axis=0) < 0, -1, 1).astype(np.float32)
        flat[:, : axes.shape[1]] = vectors @ axes - mean @ axes
    return flat


class Tsne:
    """Iterate it for the fraction done and the picture so far. The last picture is the result.
    `distinct` vectors differ from each other, and t-SNE itself lays out `laid_out` of them."""

    def __init__(self, vectors: Points) -> None:
        rows = np.ascontiguousarray(vectors, np.float32)
        # Copies would fill each other's neighbourhoods, as a work order repeated 200 times does.
        seen: dict[bytes, int] = {}
        self._copy_of = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows], int)
        self._vectors = rows[np.unique(self._copy_of, return_index=True)[1]]
        self.distinct = len(seen)
        self.laid_out = min(self.distinct, TSNE_MOST)

    def __iter__(self) -> Iterator[tuple[float, Points]]:
        if self.distinct < TSNE_LEAST:
            yield 1.0, pca(self._vectors)[self._copy_of]
            return
        random = np.random.default_rng(0)
        chosen = np.sort(random.permutation(self.distinct)[: self.laid_out])
        sample = self._vectors[chosen]
        anchors = np.arange(self.distinct)
        if self.laid_out < self.distinct:
            blocks = np.array_split(self._vectors, ceil(self.distinct / 1000))
            lengths = (sample**2).sum(axis=1) / 2
            start = pca(self._vectors)[self._copy_of]
            found = []
            for block in blocks:
                found.append((block @ sample.T - lengths).argmax(axis=1))
                if len(found) % 10 == 0:
                    yield 0.0, start
            anchors = np.concatenate(found)
            anchors[chosen] = np.arange(self.laid_out)
        homes = anchors[self._copy_of]
        # Points that share a place form a small disc, so that each can be seen and picked.
        crowd = np.bincount(homes)[homes]
        radius = np.sqrt(random.random(len(homes)) * np.minimum(crowd - 1, 400) / len(homes))
        angle = random.random(len(homes)) * 2 * np.pi
        offsets = 0.3 * radius[:, None] * np.column_stack((np.cos(angle), np.sin(angle)))
        for fraction, places in _optimise(sample):
            yield fraction, (places[homes] + offsets * places.std()).astype(np.float32)


def _optimise(vectors: Points) -> Iterator[tuple[float, NDArray[np.float64]]]:
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors
    from sklearn.neighbors import NearestNeighbors
    from threadpoolctl import threadpool_info

    count = len(vectors)
    # At this size an exact search is quicker than building an approximate index.
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, count - 1), algorithm="brute")
    distances, neighbours = search.fit(vectors).kneighbors()
    affinities = PerplexityBasedNN(
        knn_index=PrecomputedNeighbors(neighbours, distances.astype(np.float64)),
        perplexity=min(_PERPLEXITY, (count - 1) / 3),
    )
    start = pca(vectors).astype(np.float64)
    start = start / (start.std() or 1) + np.random.default_rng(0).normal(0, 0.01, start.shape)
    pools = (pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp")
    embedding = TSNEEmbedding(
        start * 1e-4,
        affinities,
        negative_gradient_method="bh",
        theta=_THETA,
        n_jobs=min(max(pools, default=1), ceil(count / 1000)),
    )
    total, done, step = sum(n for n, _ in _PHASES), 0, max(10, _STEP_WORK // count)
    for iterations, exaggeration in _PHASES:
        for begun in range(0, iterations, step):
            now = min(step, iterations - begun)
            embedding.optimize(now, exaggeration=exaggeration, momentum=_MOMENTUM, inplace=True)
            done += now
            yield done / total, np.array(embedding)


def tsne(vectors: Points) -> Points:
    """The finished picture."""
    return next(picture for fraction, picture in Tsne(vectors) if fraction == 1)
