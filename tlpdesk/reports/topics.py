"""LDA topics over the entities, as a view of what a corpus is about."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec import Struct

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.reports.routing_reading import Reading, Spellings

USUAL_TOPICS, MOST_TOPICS = 8, 50
_SHOWN, _NEIGHBOURS, _MOST_PASSES, _READINGS = 12, 8, 30, 20_000
# With fewer entities a passage than this there is too little to go by, and the words stand in.
_FEW_ENTITIES = 1.5


class Topic(Struct, frozen=True):
    """`passages` are those that it leads in, the most typical first."""

    entries: tuple[str, ...]
    passages: tuple[int, ...]


class Topics(Struct, frozen=True):
    topics: tuple[Topic, ...]
    passages: int
    of_entities: bool

    def __str__(self) -> str:
        words = (
            _("LDA topics over the entities and terms of {n:,} passages.")
            if self.of_entities
            else _("LDA topics over the words of {n:,} passages, as few entities are known yet.")
        )
        return words.format(n=self.passages)


class TopicModel:
    """`documents` says whose each reading is. A sentence alone is too short to tell what goes with
    what, so it is learnt together with its neighbours."""

    def __init__(
        self, readings: Sequence[Reading], count: int, documents: Iterable[object]
    ) -> None:
        from gensim.corpora import Dictionary
        from gensim.models import LdaModel

        if not 2 <= count <= MOST_TOPICS:
            raise UserError(_("Ask for from 2 to {n} topics.").format(n=MOST_TOPICS))
        entities = sum(len(reading.entities) for reading in readings)
        self.of_entities = entities >= _FEW_ENTITIES * len(readings)
        self._spellings = Spellings()
        bags: list[list[str]] = []
        for _document, own in groupby(zip(documents, readings, strict=True), key=itemgetter(0)):
            for at, (_same, reading) in enumerate(own):
                if at % _NEIGHBOURS == 0:
                    bags.append([])
                bags[-1] += self._bag(reading)
        self._vocabulary = Dictionary(bags)
        self._vocabulary.filter_extremes(no_below=2, no_above=0.5)
        if len(self._vocabulary) < count:
            raise UserError(
                _("Too few words recur for topics. Import more text, or ask for fewer.")
            )
        self._model: Any = LdaModel(
            [own for own in map(self._vocabulary.doc2bow, bags) if own],
            count,
            self._vocabulary,
            passes=max(1, min(_MOST_PASSES, _READINGS // len(bags))),
            chunksize=500,
            eval_every=None,
            random_state=0,
        )

    def _bag(self, reading: Reading) -> list[str]:
        ranges = (
            [(s.start, s.end) for s in reading.entities] if self.of_entities else reading.names()
        )
        return [key for start, end in ranges if (key := self._spellings.note(reading, start, end))]

    def leading(self, reading: Reading) -> tuple[int, float] | None:
        """The text's strongest topic, with its share, unless none of its words is known."""
        bag = self._vocabulary.doc2bow(self._bag(reading))
        shares = self._model.get_document_topics(bag, 0) if bag else []
        return max(shares, key=lambda own: own[1], default=None)

    def topics(self, ids: Sequence[int], readings: Sequence[Reading]) -> Topics:
        led: dict[int, list[tuple[float, int]]] = {}
        for id_, reading in zip(ids, readings, strict=True):
            if found := self.leading(reading):
                led.setdefault(found[0], []).append((-found[1], id_))
        written = self._spellings.commonest()
        topics = (
            Topic(
                tuple(written[key] for key, _weight in self._model.show_topic(at, _SHOWN)),
                tuple(id_ for _share, id_ in sorted(own)),
            )
            for at, own in sorted(led.items(), key=lambda item: -len(item[1]))
        )
        return Topics(tuple(topics), len(ids), self.of_entities)
