"""Groups documents by subject, and finds documents and subjects from words or from a document."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.vectors.nearest import word_vector
from tlpdesk.vectors.representations import Representation
from tlpdesk.vectors.results import Cluster, Clustering, Hit, Neighbour, Subject, split_words
from tlpdesk.vectors.rows import Rows, best, blend, evenly, lengths, membership, nearest, unit_rows
from tlpdesk.vectors.spec import Spec
from tlpdesk.vectors.texts import Integers, Texts
from tlpdesk.vectors.words import Matrix, unit

MOST_CLUSTERS = 1000
SILHOUETTE_SAMPLE = 3000
_KEYWORDS = 8
_STARTS = 10
_SEVERAL = re.compile("[;；|、]")


def check_count(texts: Texts, count: int) -> None:
    most = min(len(texts.documents), MOST_CLUSTERS)
    if not 1 <= count <= most:
        raise UserError(
            _(
                "{count:,} clusters cannot be made of {documents:,} documents. Ask for 1 to "
                "{most:,}, or import more documents."
            ).format(count=count, documents=len(texts.documents), most=max(most, 1))
        )


def _k_means(rows: Rows, count: int, seed: int) -> Integers:
    """Each row's cluster, numbered from the largest. Like rows may leave fewer than `count`."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    filled = np.flatnonzero(lengths(rows))
    if len(filled) < count:
        filled = np.arange(rows.shape[0])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(count, n_init=_STARTS, random_state=seed).fit(rows[filled])
    labels = model.predict(rows)
    by_size = np.argsort(-np.bincount(labels), kind="stable")
    return np.asarray(np.argsort(by_size)[labels])


def cluster(own: Representation, spec: Spec, count: int, column: str, seed: int) -> Clustering:
    """The column only scores the result."""
    from sklearn.metrics import homogeneity_completeness_v_measure, silhouette_score

    texts, rows = own.texts, own.documents
    labels = _k_means(rows, count, seed)
    members = membership(
        [np.flatnonzero(labels == n) for n in range(labels.max() + 1)], len(labels)
    )
    centres, weights = unit_rows(members @ rows), members @ texts.keywords
    usual = np.asarray(texts.keywords.mean(axis=0)).ravel() * (members.shape[0] > 1)
    clusters = []
    for number in range(members.shape[0]):
        inside = members[number].indices
        inside = inside[best(rows[inside] @ blend(centres[[number]], [1]), len(inside))]
        own_words = weights[number]
        telling = own_words.data - usual[own_words.indices]
        names = [texts.words[own_words.indices[at]] for at in best(telling, _KEYWORDS)]
        documents = [texts.document_ids[row] for row in inside]
        clusters.append(Cluster(number + 1, names, documents, texts.passages_of(inside)))
    sample = evenly(len(labels), SILHOUETTE_SAMPLE)
    silhouette = None
    if 1 < len(set(labels[sample])) < len(sample):
        silhouette = float(silhouette_score(rows[sample], labels[sample], metric="cosine"))
    scores: tuple[float, ...] = ()
    classes = np.array(texts.classes(column) if column else [], object)
    if len(named := np.flatnonzero(classes != "")):
        truth = np.unique(classes[named], return_inverse=True)[1]
        with warnings.catch_warnings(action="ignore"):  # that there are many classes
            scores = tuple(map(float, homogeneity_completeness_v_measure(truth, labels[named])))
    blank = int((lengths(rows) == 0).sum())
    return Clustering(spec, clusters, (labels + 1).tolist(), blank, silhouette, column, *scores)


def keywords(texts: Texts, document: str, count: int) -> list[Neighbour]:
    ranks = texts.keywords[texts.document_row(document)]
    found = ((ranks.indices[at], float(ranks.data[at])) for at in best(ranks.data, count))
    return [Neighbour(texts.words[word], rank, int(texts.uses[word])) for word, rank in found]


def parse_weights(text: str) -> dict[str, float]:
    """Read "pump:2, leak, oil:-1". Without commas, spaces part the words."""
    weights = {}
    for item in split_words(re.sub(r"\s*[:：=]\s*", ":", text)):
        weighted = re.fullmatch(r"(.+):([-+]?\d*\.?\d+)", item)
        weights[weighted[1] if weighted else item] = float(weighted[2]) if weighted else 1.0
    return weights


def _documents(own: Representation, scores: Matrix, count: int) -> list[Hit]:
    hits = []
    for row in nearest(scores, count):
        piece = own.texts.pieces[own.texts.firsts[row]]
        hits.append(Hit(piece.id, piece.document, piece.text, float(scores[row])))
    return hits


def find_documents(own: Representation, words: Mapping[str, float], count: int) -> list[Hit]:
    """Each word stands for a document that has only that word. A negative weight pushes away."""
    if not any(words.values()) or not all(map(math.isfinite, words.values())):
        raise UserError(_("Give a few words, with weights if you like: “pump:2, leak, oil:-1”."))
    for word in words:
        word_vector(own, word)
    rows = own.embed(own.texts.bags(list(words)), "rank")
    return _documents(own, own.documents @ unit(blend(rows, list(words.values()))), count)


def _vector(own: Representation, row: int) -> Matrix:
    vector = blend(own.documents[[row]], [1])
    if not vector.any():
        raise UserError(
            _("{name} knows none of this document's words. Choose another representation.").format(
                name=own.title
            )
        )
    return vector


def related(own: Representation, document: str, count: int) -> list[Hit]:
    row = own.texts.document_row(document)
    scores = own.documents @ _vector(own, row)
    scores[row] = 0
    return _documents(own, scores, count)


def nearest_subjects(own: Representation, document: str, column: str, count: int) -> list[Subject]:
    """A subject, or a person, is the mean of their other documents. A cell may name several, as a
    list or parted by semicolons."""
    texts = own.texts
    row = texts.document_row(document)
    named: dict[str, list[int]] = defaultdict(list)
    for other, value in enumerate(texts.column(column)):
        parts = value if isinstance(value, list) else _SEVERAL.split(str(value))
        for name in dict.fromkeys(str(part).strip() for part in parts):
            if name and value is not None and other != row:
                named[name].append(other)
    if not named:
        raise UserError(
            _("No other document has a value for “{name}”. Choose another column.").format(
                name=column
            )
        )
    centres = unit_rows(membership(list(named.values()), len(texts.documents)) @ own.documents)
    scores, names = centres @ _vector(own, row), list(named)
    return [
        Subject(names[at], float(scores[at]), len(rows), texts.passages_of(rows))
        for at in best(scores, count)
        for rows in [named[names[at]]]
    ]
