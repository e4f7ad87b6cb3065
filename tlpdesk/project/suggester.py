"""The one source of suggestions: spans, relations, categories and the next passage.

It has a process of its own.
"""

from collections.abc import Sequence
from contextlib import suppress

from tlpdesk.corpus.annotation import Annotation, Example, Span, State
from tlpdesk.corpus.linking import Link, links_of
from tlpdesk.corpus.offer import NO_OFFER, Answer, Offer
from tlpdesk.corpus.passage import Passage
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.errors import StorageError, UserError
from tlpdesk.i18n import _
from tlpdesk.location import Place
from tlpdesk.progress import Progress, silent
from tlpdesk.project.livecategories import LiveCategories
from tlpdesk.project.liverelater import LiveRelater
from tlpdesk.project.project import Project
from tlpdesk.project.queueing import Queue
from tlpdesk.project.teacher import Teacher
from tlpdesk.project.witness import Witness
from tlpdesk.suggest.encoding import Encoder
from tlpdesk.suggest.useful import Chooser
from tlpdesk.text.negation import propose_negation

# With fewer passages with relations than this, a chosen model knows them better.
_FEW_RELATED = 50
_LEAST_LINK_CONFIDENCE = 0.5
_ENCODED_AHEAD = 12
# After a change to more passages than this, such as an import, the queue is drawn up afresh.
_BULK_CHANGE = 100


class Suggester:
    def __init__(self, location: Place, user: str, progress: Progress = silent) -> None:
        self._project = project = Project.open(location, user=user)
        self._notices: list[str] = []
        self._witness = Witness(project, self._notices)
        self._relater = LiveRelater(project.suggestions)
        self._categories = LiveCategories(project.categories)
        self._types: dict[str, Label] = {}
        self._scheme: object = None
        self._to_encode: list[str] = []
        self._begin(project.suggestions.base)

    def _begin(self, base: str | None) -> None:
        self._base, self._encoder = base, None
        try:
            self._encoder = Encoder(base, download=False) if base else None
        except UserError as error:
            self._notices.append(
                _("Suggestions do without the encoder. {reason}").format(reason=error)
            )
        self._queue: Queue | None = None
        self._teacher = Teacher(self._project, self._encoder, self._fresh_evidence, self._hear)

    def suggest(self, ids: Sequence[int]) -> Answer:
        """Nothing at all is answered while a server is away, so that it is asked again later."""
        offers: dict[int, Offer] = {}
        with suppress(StorageError):
            self._catch_up(ids)
            found = {p.id: self._offer(p) for p in self._project.passages.get(ids)}
            offers = dict.fromkeys(ids, NO_OFFER) | found
            self._look_ahead(ids[-1])
        notices, self._notices[:] = list(self._notices), []
        return Answer(offers, notices)

    def relate(self, id_: int, spans: Sequence[Span]) -> tuple[Link, ...]:
        """The relations to suggest between these spans of a passage."""
        with suppress(StorageError):
            for passage in self._project.passages.get([id_]):
                return self._links(passage, spans)
        return ()

    def useful(self, count: int) -> list[int]:
        """The open passages that are most useful to label next."""
        with suppress(StorageError):
            self._catch_up(())
            if self._queue is None:
                self._queue = Queue(self._project, Chooser(self._teacher.learner))
            return self._queue.best(count)
        return []

    def idle(self) -> bool:
        if self._encoder and self._to_encode:
            self._encoder.prepare([self._to_encode.pop()])
            return True
        return self._teacher.work() or bool(self._queue and self._queue.work())

    def close(self) -> None:
        self._relater.close()
        self._categories.close()
        self._project.close()

    def _catch_up(self, ids: Sequence[int]) -> None:
        project = self._project
        if (base := project.suggestions.base) != self._base:
            self._begin(base)
        self._witness.follow()
        self._types = {kind.name: kind for kind in project.labels.of_kind(Kind.RELATION)}
        scheme = list(self._types), [label.name for label in project.labels]
        if is_new := scheme != self._scheme:
            self._scheme = scheme
            self._relater.start_over()
        if (changes := self._teacher.catch_up(ids)) > _BULK_CHANGE:
            self._queue = None
        self._categories.keep_up(changes)
        if self._types:
            self._relater.keep_up(wait=is_new and len(self._teacher.learner.keys()) < 500)

    def _hear(self, id_: int, lesson: Example | None) -> None:
        self._relater.hear(id_, lesson)
        if self._queue:
            self._queue.hear(id_, lesson)

    def _fresh_evidence(self, id_: int) -> Sequence[Span]:
        """What a model says of a passage that it was trained on tells nothing of its worth."""
        found = self._project.passages.get([id_])
        return (
            self._witness.of(found[0]).spans
            if found and not self._witness.has_seen(found[0])
            else ()
        )

    def _offer(self, passage: Passage) -> Offer:
        if passage.state is State.DONE:
            return NO_OFFER
        proposal = self._teacher.learner.suggest(passage.text, self._witness.of(passage).spans)
        spans = propose_negation(passage.text, Annotation(spans=proposal.spans)).spans
        categories = self._categories.suggest(passage.text)
        return Offer(spans, proposal.reasons, self._links(passage, spans), categories)

    def _links(self, passage: Passage, spans: Sequence[Span]) -> tuple[Link, ...]:
        if not self._types or len(spans) < 2:
            return ()
        given = Annotation(spans=tuple({span.key: span for span in spans}.values()))
        related = None
        if len(self._relater.taught) < _FEW_RELATED:
            related = self._witness.relate(passage, given)
        related = related or self._relater.relate(passage.text, given) or self._witness.of(passage)
        related = propose_negation(passage.text, related)
        return tuple(
            link
            for link in links_of(related.spans, related.relations)
            if (link.confidence or 1) >= _LEAST_LINK_CONFIDENCE
            and link.label in self._types
            and self._types[link.label].fits(link.head[2], link.tail[2])
        )

    def _look_ahead(self, id_: int) -> None:
        if encoder := self._encoder:
            passages, queue = self._project.passages, self._queue
            ids = queue.best(_ENCODED_AHEAD) if queue else passages.open_after(id_, _ENCODED_AHEAD)
            self._to_encode = [p.text for p in passages.get(ids)[::-1] if not encoder.has(p.text)]
