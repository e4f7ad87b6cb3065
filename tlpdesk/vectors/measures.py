"""Scores a representation: coverage, agreement with people, and use in classifying."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tlpdesk.errors import UserError
from tlpdesk.formats.pairs import Pair
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold
from tlpdesk.vectors.representations import Representation
from tlpdesk.vectors.results import Classification, Correlation, Coverage, Share
from tlpdesk.vectors.rows import cosines, evenly

FOLDS = 5
MOST_CLASSIFIED = 10_000
MOST_CLASSES = 200


def coverage(own: Representation) -> Coverage:
    """A term is covered if the word that it becomes has a vector, or one of its spellings has."""
    texts = own.texts
    words = texts.commonest()
    missing = [word for word, known in zip(words, own.knows(words), strict=True) if not known]
    spellings = {term[0]: [texts.key(term[0]), *map(fold, term)] for term in texts.terms}
    asked = sorted({word for own_words in spellings.values() for word in own_words})
    known = {word for word, has in zip(asked, own.knows(asked), strict=True) if has}
    terms = [(term, texts.uses_of(w[0])) for term, w in spellings.items() if known.isdisjoint(w)]
    uses = int(texts.uses.sum())
    return Coverage(
        Share(len(words) - len(missing), len(words)),
        Share(uses - sum(map(texts.uses_of, missing)), uses),
        Share(len(spellings) - len(terms), len(spellings)),
        sum(own.covers(missing)),
        [(word, texts.uses_of(word)) for word in missing],
        sorted(terms, key=lambda term: -term[1]),
    )


def correlation(own: Representation, pairs: Sequence[Pair]) -> Correlation:
    from scipy.stats import spearmanr

    keys = {word: own.texts.key(word) for pair in pairs for word in pair[:2]}
    own.look_up(list(keys.values()))
    has = dict(zip(keys, own.covers(list(keys.values())), strict=True))
    scored = [(keys[a], keys[b], score) for a, b, score in pairs if has[a] and has[b]]
    rho = None
    if len(scored) > 2:
        left, right, people = zip(*scored, strict=True)
        ours = cosines(own.words(left), own.words(right))
        if len(set(people)) > 1 and np.ptp(ours) > 0:
            rho = float(spearmanr(ours, people).statistic)
    return Correlation(rho, Share(len(scored), len(pairs)), [w for w in keys if not has[w]])


def classification(own: Representation, column: str) -> Classification:
    """A linear SVM on the documents' vectors. Documents with the same words share a fold, or the
    repeated rows of a work order table would be scored on memory."""
    from sklearn.metrics import f1_score
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
    from sklearn.svm import LinearSVC

    texts = own.texts
    classes = np.array(texts.classes(column), object)
    rows = np.flatnonzero(classes != "")
    rows = rows[evenly(len(rows), MOST_CLASSIFIED)]
    ids, starts = texts.documents.ids, texts.documents.starts
    wordings: dict[bytes, int] = {}
    group = {
        row: wordings.setdefault(ids[starts[row] : starts[row + 1]].tobytes(), len(wordings))
        for row in rows
    }
    sizes = Counter(name for name, _group in {(classes[row], group[row]) for row in rows})
    usable = {name for name, size in sizes.items() if size >= FOLDS}
    if not 2 <= len(usable) <= MOST_CLASSES:
        raise UserError(
            _(
                "“{name}” has {n:,} values that {folds} or more different documents share, and "
                "classifying needs from 2 to {most}. Choose a column of categories."
            ).format(name=column, n=len(usable), folds=FOLDS, most=MOST_CLASSES)
        )
    rows = rows[[classes[row] in usable for row in rows]]
    truth = np.unique(classes[rows], return_inverse=True)[1]
    folds = StratifiedGroupKFold(FOLDS)
    splits = folds.split(rows, truth, [group[row] for row in rows])
    model = LinearSVC(dual=True, tol=0.01, random_state=0, max_iter=100_000)
    guesses = cross_val_predict(model, own.documents[rows], truth, cv=splits)
    return Classification(
        column,
        float(np.mean(guesses == truth)),
        float(f1_score(truth, guesses, average="macro", zero_division=0)),
        float(np.bincount(truth).max() / len(truth)),
        len(rows),
        len(usable),
        [texts.pieces[texts.firsts[row]].id for row in rows[guesses != truth]],
    )
