"""Keeps a relation classifier trained on the latest finished passages, without holding anyone
up."""

from concurrent.futures import Future, ThreadPoolExecutor

from tlpdesk.corpus.annotation import Annotation, Example
from tlpdesk.project.suggestions import Suggestions
from tlpdesk.taggers.relating import Relater

_LATEST = 1500
# It is trained again once the changes come to this share of what it has learnt from.
_STALE_SHARE = 0.05


class LiveRelater:
    def __init__(self, source: Suggestions) -> None:
        self._source = source
        self._pool = ThreadPoolExecutor(1)
        self._training: Future[tuple[Relater | None, set[int]]] | None = None
        self._relater: Relater | None = None
        self.taught: set[int] = set()
        self._changes: float = float("inf")

    def hear(self, id_: int, lesson: Example | None) -> None:
        self._changes += id_ in self.taught or bool(lesson and lesson.annotation.relations)

    def start_over(self) -> None:
        self._relater, self._training, self._changes = None, None, float("inf")

    def keep_up(self, *, wait: bool = False) -> None:
        if not self._training and self._changes > _STALE_SHARE * len(self.taught):
            self._training, self._changes = self._pool.submit(self._train), 0
        if self._training and (wait or self._training.done()):
            training, self._training = self._training, None
            self._relater, self.taught = training.result()

    def _train(self) -> tuple[Relater | None, set[int]]:
        lessons = self._source.lessons(self._source.finished()[-_LATEST:])
        related = {id_ for id_, lesson in lessons.items() if lesson.annotation.relations}
        return Relater.train(list(lessons.values())), related

    def relate(self, text: str, annotation: Annotation) -> Annotation | None:
        return self._relater.relate([Example(text, annotation)])[0] if self._relater else None

    def close(self) -> None:
        self._pool.shutdown()
