"""Walks labelled documents through the live learner, as an annotator in the window would."""

from collections.abc import Iterable, Iterator
from itertools import count

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, State
from tlpdesk.corpus.editing import finish
from tlpdesk.corpus.record import Part, Record
from tlpdesk.suggest.learner import Learner

MODEL = "live"


class Replay:
    """Of the spans in finished passages, it counts those labelled, suggested, and both."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._keys = learner, count()
        self.labelled = self.suggested = self.right = 0

    def __call__(self, records: Iterable[Record]) -> Iterator[Record]:
        """Each document with what was suggested before its labels were revealed."""
        for record in records:
            parts = tuple(self._walk(record, part) for part in record.parts)
            yield Record(record.id, record.text, parts, record.meta, model=MODEL)

    def _walk(self, record: Record, part: Part) -> Part:
        text = record.text_of(part)
        shown = self._learner.suggest(text).spans
        if part.annotation.state is State.DONE and not record.model:
            done = finish(replace(part.annotation, rejected=()), (), shown)
            self._learner.learn(next(self._keys), Example(text, done))
            self.labelled += len({span.key for span in done.spans})
            self.suggested += len(shown)
            self.right += len(shown) - len(done.rejected)
        return Part(part.start, part.end, Annotation(State.DONE, shown), part.heading)
