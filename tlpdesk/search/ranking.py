"""Ranked search: scores the passages by the query's clues, then reorders the best by likeness."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from tlpdesk.i18n import _
from tlpdesk.progress import Progress, silent
from tlpdesk.search import expansion
from tlpdesk.search.collection import PART_WEIGHT, Collection, Postings
from tlpdesk.search.knowledge import Knowledge
from tlpdesk.search.request import (
    RESPELLING,
    SHORT_QUERY,
    Clue,
    Hits,
    Mask,
    Numbers,
    Request,
    Scores,
    Words,
)
from tlpdesk.search.scoring import gains
from tlpdesk.search.words import Analyser
from tlpdesk.text.characters import HAN, fold
from tlpdesk.vectors.words import unit

# Tuned on Cranfield's odd queries, whole and with documents cut to their titles, on Chinese
# abstracts and on work orders. Only settings that held on all of them were taken.
_TRUSTED, _TRUST_POWER = 10, 4
_TOPIC_WEIGHT = 0.4
_COMPARED, _NEAREST, _SIMILAR_WEIGHT, _OWN_VOICE = 200, 10, 0.7, 0.1
# Expansion favours a crowd, and would bury the one passage that a searcher half remembers.
_LEAD_WEIGHT, _LEAD_POWER = 0.6, 16
# Passages that hold no word of the query are listed only among this many of the best.
DEPTH, _MOST_TO_FILL_FROM = 1000, 20_000
# Above any score, so that a passage that holds the query comes before all that do not.
_TIER = 10


def _best(scores: Scores, count: int) -> Numbers:
    """The rows with the highest scores above zero, in order. The earlier row wins a tie."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


class _Scores:
    """One search's score for every row. `direct` marks the rows that are listed however low."""

    def __init__(self, collection: Collection, request: Request, allowed: Mask) -> None:
        self.collection, self.model, self.allowed = collection, request.model, allowed
        self.values = np.zeros(len(allowed), np.float32)
        self.direct = np.zeros(len(allowed), np.bool_)
        self._postings: dict[Clue, Postings] = {}

    def postings(self, clue: Clue) -> Postings:
        if clue not in self._postings:
            collection = self.collection
            found = (
                collection.postings(clue.words) if clue.by == "words" else collection.by_text(clue)
            )
            self._postings[clue] = found
        return self._postings[clue]

    def add(self, clues: Sequence[Clue], *, direct: bool) -> None:
        for clue in clues:
            found = self.postings(clue)
            # A rare spelling of a common thing tells no more than the thing does.
            alike = [found, self.collection.postings(clue.origin)] if clue.origin else [found]
            spread = sum(len(each.rows) for each in alike)
            occurrences = sum(float(each.counts.sum()) for each in alike)
            worth = gains(self.model, self.collection, found, spread, occurrences)
            self.values[found.rows] += clue.weight * worth
            if direct:
                self.direct[found.rows] = True

    def scaled(self) -> Scores:
        """From 0 to 1."""
        values = self.values * self.allowed
        return values / (values.max(initial=0) or np.float32(1))

    def holders(self, clue: Clue) -> Numbers:
        """Chinese has no spaces, so a word counts as held however the passage was cut."""
        return (self.collection.by_text if HAN.search(clue.text) else self.postings)(clue).rows

    def tiers(self, text: str, own: Sequence[Clue], aliases: Sequence[Clue]) -> Numbers:
        """3 where a passage holds the query as typed, 2 where it holds each word of a short one,
        and 1 where it does so in another spelling."""
        tiers = np.zeros(len(self.allowed), np.int8)
        if 0 < len(own) <= SHORT_QUERY:
            plain, any_way = np.zeros_like(tiers), np.zeros_like(tiers)
            for clue in own:
                held = np.zeros(len(tiers), np.bool_)
                held[self.holders(clue)] = True
                plain += held
                for alias in aliases:
                    if clue.words[0] in alias.origin:
                        held[self.postings(alias).rows] = True
                any_way += held
            tiers += plain == len(own)
            tiers += any_way == len(own)
        texts = self.collection.texts
        tiers[texts.rows_at(texts.find_phrase(text)[0])] = 3
        return tiers * self.allowed


def _parts(analyser: Analyser, own: Sequence[Clue]) -> list[Clue]:
    """They find a word where the passage was cut or joined differently, or says it in part."""
    counts = Counter(part for clue in own for part in analyser.parts(clue.words[0]))
    return [Clue(part, (part,), PART_WEIGHT * n**0.5, "query") for part, n in counts.items()]


def _on_topic(
    knowledge: Knowledge, own: Sequence[Clue], rows: Numbers, best: Numbers, trust: Scores
) -> Scores:
    """How close the rows are to a point between the query and the best passages."""
    collection, topics = knowledge.collection, knowledge.topics()
    known = collection.index.numbers
    weights = {known[clue.words[0]]: clue.weight for clue in own if clue.words[0] in known}
    numbers = np.array(list(weights), np.int32)
    values = collection.idf(collection.spread[numbers]) * list(weights.values())
    query = csr_array((values, numbers, [0, len(numbers)]), (1, len(collection.spread)))
    found = (trust @ topics.place(collection.profiles(best))).astype(np.float32)
    centre = unit(topics.place(query)[0] + unit(found))
    return np.asarray(topics.place(collection.profiles(rows)) @ centre)


def _by_company(collection: Collection, rows: Numbers, scores: Scores) -> Scores:
    """The mean score of the rows most like each, above the lowest. A row has a small voice of its
    own, so that one which is like no other loses nothing."""
    profiles = collection.profiles(rows)
    likeness = (profiles @ profiles.T).toarray()
    np.fill_diagonal(likeness, 0)
    nearest = np.argsort(-likeness, axis=1, kind="stable")[:, :_NEAREST]
    voices = np.take_along_axis(likeness, nearest, axis=1) ** 2
    above = scores - scores.min()
    heard = (voices * above[nearest]).sum(axis=1) + _OWN_VOICE * above
    return np.asarray(heard / (voices.sum(axis=1) + _OWN_VOICE))


def _additions(
    knowledge: Knowledge, request: Request, own: Sequence[Clue], query: Words, progress: Progress
) -> Iterator[Clue]:
    """From the sources that need no results."""
    collection, sources = knowledge.collection, request.expand
    if "aliases" in sources:
        yield from knowledge.thesaurus().aliases(collection, query)
    if "spellings" in sources:
        yield from knowledge.spellings().of(own)
    if "hierarchy" in sources and (kin := knowledge.thesaurus().relatives(collection, query)):
        yield from expansion.closest(kin, query, knowledge.vectors(progress))
    if "vectors" in sources and own and (vectors := knowledge.vectors(progress)):
        yield from expansion.neighbours(collection, own, vectors, request.threshold)


def _distinct(clues: Iterable[Clue]) -> list[Clue]:
    """Where two sources give the same words, the first has them."""
    found: dict[Words, Clue] = {}
    for clue in clues:
        found.setdefault(clue.words, clue)
    return list(found.values())


def _notices(knowledge: Knowledge, request: Request, absent: Sequence[str]) -> Iterator[str]:
    if absent:
        yield _("No passage has {words}.").format(words=", ".join(f"“{text}”" for text in absent))
    if "vectors" in request.expand and not knowledge.vectors(silent):
        yield _("There is too little text to train word vectors on.")


def rank(
    knowledge: Knowledge,
    request: Request,
    allowed: Mask,
    progress: Progress = silent,
    *,
    fill: bool = False,
) -> Hits:
    """With `fill`, rows that share no word with the search make the list up to DEPTH. They score
    zero or less, and come nearest in topic first."""
    collection, sources = knowledge.collection, request.expand
    analyser = collection.index.analyser
    # A word that was removed must not come back from another source in another form.
    unwanted = {*map(fold, request.without), *map(analyser, request.without)}

    def wanted(clues: Iterable[Clue]) -> list[Clue]:
        return [clue for clue in clues if unwanted.isdisjoint((fold(clue.text), clue.words))]

    own = wanted(expansion.query_clues(collection, request.text))
    query = tuple(word for word in analyser(request.text) if (word,) not in unwanted)
    added = _distinct(wanted(_additions(knowledge, request, own, query, progress)))
    scores, parts = _Scores(collection, request, allowed), _parts(analyser, own)
    scores.add([*own, *added], direct=True)
    scores.add(parts, direct=False)
    respelt = [clue for clue in added if clue.source in RESPELLING]
    tiers = scores.tiers(request.text, own, respelt) * np.float32(_TIER)

    first = scores.scaled()
    best = _best(first + tiers, _TRUSTED)
    trust = first[best] ** _TRUST_POWER
    if "feedback" in sources:
        total = sum(clue.weight for clue in own)
        learnt = wanted(expansion.feedback(collection, best, trust, total))
        scores.add(learnt, direct=False)
        added += learnt
    final = scores.scaled()
    pool = _best(final + tiers, DEPTH)
    if "topics" in sources and len(pool):
        nearness = _on_topic(knowledge, [*own, *parts], pool, best, trust)
        final[pool] += _TOPIC_WEIGHT * np.maximum(nearness, 0)
    # A short query is a look-up, whose hits are no better for resembling each other.
    is_short = len(own) <= SHORT_QUERY
    if "similar" in sources and len(pool) and not is_short:
        rows = pool[np.argsort(-(final[pool] + tiers[pool]), kind="stable")[:_COMPARED]]
        final[rows] += _SIMILAR_WEIGHT * _by_company(collection, rows, final[rows])

    final[best] += _LEAD_WEIGHT * first[best] ** _LEAD_POWER

    listed = (scores.direct & allowed) | (tiers > 0)
    listed[pool] = True
    final = (final + tiers) * listed
    rows = _best(final, len(final))
    if fill and len(rows) < DEPTH:
        rest = np.flatnonzero(allowed & (final == 0))[:_MOST_TO_FILL_FROM]
        if "topics" in sources and len(pool):
            final[rest] = _on_topic(knowledge, [*own, *parts], rest, best, trust) - 1
        rows = np.append(rows, rest[np.argsort(-final[rest], kind="stable")[: DEPTH - len(rows)]])
    spelt = {word for clue in respelt for word in clue.origin}
    lone = (clue for clue in own if is_short and clue.words[0] not in spelt)
    absent = [clue.text for clue in lone if not len(scores.holders(clue))]
    return Hits(
        rows.astype(np.int32),
        scores=final[rows],
        holding=int(np.count_nonzero(tiers)) if is_short else 0,
        clues=tuple(_distinct([*own, *added])),
        notice=" ".join(_notices(knowledge, request, absent if len(rows) else ())),
    )
