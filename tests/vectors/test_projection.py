import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from tlpdesk.vectors import projection
from tlpdesk.vectors.projection import Tsne, pca, tsne


def blobs(count, dimensions=20):
    random = np.random.default_rng(0)
    groups = np.arange(count) % 6
    vectors = 4 * np.eye(6, dimensions)[groups] + random.normal(0, 0.4, (count, dimensions))
    return vectors.astype(np.float32), groups


def keeps_groups(places, groups):
    return KNeighborsClassifier(3).fit(places, groups).score(places, groups) > 0.98


@pytest.mark.parametrize("shape", [(200, 10), (10, 200)])
def test_pca_agrees_with_scikit_learn(shape):
    vectors = np.random.default_rng(0).normal(size=shape).astype(np.float32) + 3
    wanted = PCA(2, svd_solver="full").fit_transform(vectors)
    assert abs(pca(vectors)) == pytest.approx(abs(wanted), abs=1e-2)


def test_tsne_keeps_neighbours_together_and_repeats():
    vectors, groups = blobs(150)
    steps = list(Tsne(vectors))
    assert [fraction for fraction, _places in steps] == sorted({f for f, _places in steps})
    assert keeps_groups(steps[-1][1], groups)
    assert (tsne(vectors) == steps[-1][1]).all()


def test_beyond_its_limit_every_point_is_still_placed(monkeypatch):
    monkeypatch.setattr(projection, "TSNE_MOST", 100)
    vectors, groups = blobs(400)
    layout = Tsne(np.vstack((vectors, vectors)))
    assert (layout.distinct, layout.laid_out) == (400, 100)
    *_earlier, (_fraction, places) = layout
    assert len(np.unique(places, axis=0)) == 800
    assert keeps_groups(places, np.tile(groups, 2))


@pytest.mark.parametrize("count", [0, 1, 2, 9, 10])
@pytest.mark.parametrize("dimensions", [1, 20])
def test_any_few_points_get_places(count, dimensions):
    for vectors in (blobs(count, dimensions)[0], np.ones((count, dimensions), np.float32)):
        for places in (pca(vectors), tsne(vectors)):
            assert places.shape == (count, 2)
            assert np.isfinite(places).all()
