"""A project's map: where its points go, how they are coloured, and the passages behind them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import sparse

from tlpdesk.corpus.annotation import Range
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project.explore_points import Gatherer, Points, Topic
from tlpdesk.project.project import Project
from tlpdesk.vectors.projection import Tsne, pca
from tlpdesk.vectors.results import Clustering
from tlpdesk.vectors.spec import Spec
from tlpdesk.vectors.words import Matrix

MOST_GROUPS = 100
_REMEMBERED_PICTURES = 12
_BANDS = 5
_NUMBERED = re.compile(r"-?[0-9][0-9,]*(?:\.[0-9]+)?")


class Picture(Struct, frozen=True):
    """`places` lie within a unit square, and are NaN where a point has no vector. `fraction` of
    the layout is done. `note` states the method, and what was left out."""

    places: Matrix
    note: str
    fraction: float = 1.0


class Colouring(Struct, frozen=True):
    """Each point's place among the `groups`. With `blank`, the last holds those that have none."""

    groups: list[str]
    group_of: NDArray[np.intp]
    blank: bool


@dataclass
class _Layout:
    picture: Picture
    steps: Iterator[Picture]


class Atlas:
    """Call `names` first, which looks at the project afresh. The other methods then speak of those
    same points, by their places in that list."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._held: tuple[Topic, Gatherer, Points] | None = None
        self._vectors: dict[Spec, tuple[Matrix, bytes]] = {}
        self._layouts: dict[tuple[bytes, str], _Layout] = {}

    def names(self, topic: Topic) -> list[str]:
        if self._held and self._held[1].version != self._project.version:
            self._held = None
        return self._points(topic)[1].names

    def _points(self, topic: Topic) -> tuple[Gatherer, Points]:
        if self._held is None or self._held[0] != topic:
            gatherer = self._held[1] if self._held else Gatherer(self._project)
            self._held, self._vectors = (topic, gatherer, gatherer.gather(topic)), {}
        return self._held[1:]

    def _matrix(self, topic: Topic, spec: Spec) -> tuple[Matrix, bytes]:
        gatherer, points = self._points(topic)
        if spec not in self._vectors:
            matrix = np.ascontiguousarray(points.vectors(spec))
            if self._project.explore.texts() is not gatherer.texts:
                raise UserError(_("The text has just changed, so the map is being drawn again."))
            self._vectors[spec] = matrix, hashlib.blake2b(matrix.data).digest()
        return self._vectors[spec]

    def pca(self, topic: Topic, spec: Spec) -> Picture:
        matrix, _digest = self._matrix(topic, spec)
        known = np.asarray(matrix.any(axis=1))
        return _picture(pca(matrix[known]), known, [_("PCA."), self._points(topic)[1].note])

    def tsne(self, topic: Topic, spec: Spec) -> Picture:
        """PCA at first, and a step further with each call, until its `fraction` is 1."""
        matrix, digest = self._matrix(topic, spec)
        key = digest, self._points(topic)[1].note
        if layout := self._layouts.pop(key, None):
            layout.picture = next(layout.steps, layout.picture)
        else:
            first = self.pca(topic, spec)
            layout = _Layout(Picture(first.places, first.note, 0), _steps(matrix, key[1]))
        self._layouts = dict([*self._layouts.items(), (key, layout)][-_REMEMBERED_PICTURES:])
        return layout.picture

    def by_label(self, topic: Topic) -> Colouring:
        return _colouring(self._points(topic)[1].labels(), _("No label"))

    def by_column(self, topic: Topic, column: str) -> Colouring:
        """A word takes the value of the documents that use it most."""
        values = _banded(self._points(topic)[0].texts.classes(column))
        return self._by_documents(topic, values)

    def by_clustering(self, topic: Topic, clustering: Clustering) -> Colouring:
        names = {id_: own.name for own in clustering.clusters for id_ in own.documents}
        ids = self._points(topic)[0].texts.document_ids
        return self._by_documents(topic, [names.get(id_, "") for id_ in ids])

    def _by_documents(self, topic: Topic, values: Sequence[str]) -> Colouring:
        gatherer, points = self._points(topic)
        numbers = {value: n for n, value in enumerate(dict.fromkeys(["", *values]))}
        own = np.repeat([numbers[value] for value in values], np.diff(gatherer.texts.firsts))
        holds = sparse.csr_matrix((own > 0, own, np.arange(len(own) + 1)), dtype=np.float32)
        names, chosen = list(numbers), np.ravel((points.uses @ holds).argmax(axis=1))
        return _colouring([names[n] for n in chosen.tolist()], _("No value"))

    def by_cluster(self, topic: Topic, spec: Spec) -> Colouring:
        """k-means on the points' own vectors. A cluster is named by its commonest members or,
        where the points are texts, by the words that set it apart."""
        from sklearn.cluster import MiniBatchKMeans

        gatherer, points = self._points(topic)
        matrix, _digest = self._matrix(topic, spec)
        known, names = np.flatnonzero(matrix.any(axis=1)), [""] * len(matrix)
        count = min(4 if topic.word else 10, int(np.sqrt(len(known) / 2)) + 1, len(known))
        if count:
            found = MiniBatchKMeans(count, n_init=3, random_state=0).fit_predict(matrix[known])
            texts = gatherer.texts
            weights = texts.weights(texts.passages, "tfidf")
            usual = np.ravel(points.uses.mean(axis=0) @ weights)
            for number, label in enumerate(np.argsort(-np.bincount(found)), 1):
                members = known[found == label]
                words = [points.names[at] for at in members[:3]]
                if len(members) and topic.kind in ("documents", "passages", "occurrences"):
                    own = np.ravel(points.uses[members].mean(axis=0) @ weights)
                    telling = np.argsort(usual - own, kind="stable")[:3]
                    words = [texts.words[at] for at in telling if own[at]]
                for at in members:
                    names[at] = f"{number}: {', '.join(words)}"
        return _colouring(names, _("No vector"))

    def passages(self, topic: Topic, chosen: Sequence[int]) -> tuple[list[int], dict[int, Range]]:
        """The ids of these points' passages, and where in them any occurrences are."""
        gatherer, points = self._points(topic)
        rows = points.uses[[at for at in chosen if at < len(points.names)]].indices
        ids = [gatherer.texts.pieces[row].id for row in rows.tolist()]
        ranges = (points.ranges[at] for at in chosen if at < len(points.ranges))
        return list(dict.fromkeys(ids)), dict(zip(ids, ranges, strict=False))


def _steps(matrix: Matrix, note: str) -> Iterator[Picture]:
    known = np.asarray(matrix.any(axis=1))
    layout, method = Tsne(matrix[known]), _("t-SNE: near means alike, but far says little.")
    if layout.laid_out < layout.distinct:
        method += " " + _(
            "It laid out a random {n:,} of {total:,} different points, and each other one is drawn "
            "beside the nearest of those."
        ).format(n=layout.laid_out, total=layout.distinct)
    for fraction, places in layout:
        yield _picture(places, known, [method, note], fraction)


def _picture(
    found: Matrix, known: NDArray[np.bool_], notes: list[str], fraction: float = 1.0
) -> Picture:
    places = np.full((len(known), 2), np.nan, np.float32)
    if len(found):
        places[known] = (found - found.min(axis=0)) / (np.ptp(found, axis=0).max() or 1)
    if missing := len(known) - len(found):
        notes = [*notes, _("Left out for want of a vector: {n:,}.").format(n=missing)]
    return Picture(places, " ".join(filter(None, notes)), fraction)


def _colouring(values: Sequence[str], blank: str) -> Colouring:
    counts = Counter(values)
    named = [value for value, _n in counts.most_common() if value]
    # Clusters and bands go by their numbers, and the rest by size.
    if all(map(_NUMBERED.match, named[:MOST_GROUPS])):
        named[:MOST_GROUPS] = sorted(named[:MOST_GROUPS], key=_first_number)
    numbers = {value: number for number, value in enumerate(named[:MOST_GROUPS])}
    rest = [_("Other") if len(named) > MOST_GROUPS else blank] * (len(numbers) < len(counts))
    group_of = np.array([numbers.get(value, len(numbers)) for value in values], np.intp)
    return Colouring([*numbers, *rest], group_of, bool(rest))


def _first_number(name: str) -> float:
    return float(_NUMBERED.findall(name)[0].replace(",", ""))


def _banded(values: list[str]) -> list[str]:
    """A column of many different numbers, such as costs, becomes a few bands of equal size."""
    try:
        numbers = {value: float(value.replace(",", "")) for value in set(values) - {"", "NA"}}
    except ValueError:
        return values
    if len(numbers) <= 4 * _BANDS or not np.isfinite(list(numbers.values())).all():
        return values
    used = [numbers[value] for value in values if value in numbers]
    edges = np.unique(np.quantile(used, np.linspace(0, 1, _BANDS + 1), method="nearest"))
    bands = [f"{low:,.10g} – {high:,.10g}" for low, high in pairwise(edges)]
    band_of = {value: bands[edges[1:-1].searchsorted(n)] for value, n in numbers.items()}
    return [band_of.get(value, "") for value in values]
