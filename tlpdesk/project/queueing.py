"""The queue behind "most useful first"."""

import random
from collections.abc import Sequence

from tlpdesk.corpus.annotation import Example, State
from tlpdesk.corpus.passage import Query
from tlpdesk.project.project import Project
from tlpdesk.suggest.useful import MOST_CANDIDATES, Chooser

# How many candidates are read at a time, and how many more for each passage that is finished.
_SAMPLED_AT_ONCE, _SAMPLED_PER_PASSAGE = 500, 100
_RECALLED = 3000


class Queue:
    """Feeds a chooser a rolling random sample of the open passages, however many there are."""

    def __init__(self, project: Project, chooser: Chooser) -> None:
        self._passages, self._chooser = project.passages, chooser
        states = (State.TODO, State.DRAFT)
        self._unsampled = [
            id_ for state in states for id_ in self._passages.ids(Query(state=state))
        ]
        self._random = random.Random(0)
        self._due = MOST_CANDIDATES
        source = project.suggestions
        for lesson in source.lessons(source.finished()[-_RECALLED:]).values():
            chooser.seen(lesson.text)

    def hear(self, id_: int, lesson: Example | None) -> None:
        self._chooser.discard(id_)
        if lesson:
            self._chooser.seen(lesson.text)
            self._due += _SAMPLED_PER_PASSAGE
        else:  # Its finishing may have been undone.
            self._offer([id_])

    def best(self, count: int) -> list[int]:
        """It takes one step of the work itself, since a busy learner leaves no idle time."""
        self._sample()
        self._chooser.refresh()
        return self._chooser.best(count)

    def work(self) -> bool:
        return self._sample() or self._chooser.refresh()

    def _sample(self) -> bool:
        left, ids = self._unsampled, []
        for _each in range(min(self._due, _SAMPLED_AT_ONCE, len(left))):
            at = self._random.randrange(len(left))
            left[at], left[-1] = left[-1], left[at]
            ids.append(left.pop())
        self._due -= len(ids)
        self._offer(ids)
        return bool(ids)

    def _offer(self, ids: Sequence[int]) -> None:
        found = self._passages.get(ids) if ids else []
        for passage in found:
            if passage.state is State.SKIPPED:  # Or its like would come next.
                self._chooser.seen(passage.text)
        self._chooser.offer({p.id: p.text for p in found if p.state in (State.TODO, State.DRAFT)})
