"""The live learner: it learns from each finished passage, and suggests spans for the next."""

from collections.abc import Iterable, Iterator, KeysView, Mapping, Sequence
from functools import cache
from typing import Self

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tlpdesk.corpus.annotation import Annotation, Example, Span, SpanKey
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.suggest import storing
from tlpdesk.suggest.candidates import Candidates, name
from tlpdesk.suggest.choosing import choose
from tlpdesk.suggest.encoding import Encoder
from tlpdesk.suggest.lessons import Reader
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.model import Model
from tlpdesk.suggest.notebook import Labels, Page, cut, digest, example_of, paginate
from tlpdesk.suggest.study import Study, batches
from tlpdesk.suggest.trust import Trust

__all__ = ["Learner", "digest"]

# In characters: what is read at once, and the text per span that is assumed before any is known.
_READ_AT_ONCE, _ASSUMED_SPACING = 10_000, 8
# The confidence of evidence that states none.
_UNSTATED = 0.9


class Proposal(Struct, frozen=True):
    """Each span has a confidence, and the reason at the same place says why it is suggested."""

    spans: tuple[Span, ...] = ()
    reasons: tuple[str, ...] = ()


class Learner:
    """Passages are known by the caller's keys. `evidence` is what a trained model finds."""

    def __init__(self, encoder: Encoder | None = None) -> None:
        self._encoder = encoder
        self._reader = Reader(Lexicon())
        self._trust = Trust()
        self._begin(Labels())

    def _begin(self, labels: Labels) -> None:
        self._passages: dict[int, list[Page]] = {}
        self._labels, self._memory, self._model = labels, Memory(labels), Model(self._encoder)
        self._study = Study(labels, self._memory, self._model)
        self._study.use(self._reader)

    def set_lexicon(self, lexicon: Lexicon) -> None:
        self._reader = Reader(lexicon)
        self._study.use(self._reader)

    def learn(self, key: int, example: Example, evidence: Sequence[Span] = ()) -> None:
        """Replaces what was learnt under `key`. The very next suggestions show the effect."""
        if evidence and key not in self._passages:
            right = {span.key for span in example.annotation.spans}
            for at, own, witnessed in self._opinions(example.text, evidence):
                self._trust.judge(
                    own, witnessed, {(a - at, b - at, label) for a, b, label in right}
                )
        self.load_many([(key, example)])
        self._study.follow_up(self._passages[key])

    def forget(self, key: int) -> None:
        if key in self._passages:
            self._study.remove(self._passages.pop(key))
            if not self._passages:
                self._begin(Labels())

    def load_many(self, items: Iterable[tuple[int, Example]]) -> None:
        """Their strings count at once. The weights learn from them through `practise`."""
        examples = dict(items)
        for key in examples:
            self.forget(key)
        new = {key: paginate(example, self._labels) for key, example in examples.items()}
        self._passages.update(new)
        self._study.add([page for pages in new.values() for page in pages])

    def practise(self) -> bool:
        """A few milliseconds of the training that is due. False if none was."""
        _warm_up()
        return self._study.practise()

    def suggest(self, text: str, evidence: Sequence[Span] = ()) -> Proposal:
        spans, reasons = [], []
        for at, own, witnessed in self._opinions(text, evidence):
            candidates = self._trust.mix(own, witnessed) if evidence else own
            for start, end, label in choose(candidates, nests=self._memory.nested > 0)[0]:
                one = candidates[start, end, label]
                spans.append(Span(at + start, at + end, label, round(one.chance, 3)))
                reasons.append(one.reason(label))
        return Proposal(tuple(spans), tuple(reasons))

    def doubt(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The corrections that each text's suggestions are expected to need."""
        if not any(self._labels.spans):
            return np.array([len(text) / _ASSUMED_SPACING for text in texts], np.float32)
        owners = {Page(piece): at for at, text in enumerate(texts) for piece in cut(text)}
        doubts = np.zeros(len(texts), np.float32)
        for page, candidates in self._candidates(list(owners), encoded=False):
            doubts[owners[page]] += choose(candidates, nests=self._memory.nested > 0)[1]
        return doubts

    def _candidates(
        self, pages: Sequence[Page], *, encoded: bool
    ) -> Iterator[tuple[Page, Candidates]]:
        for batch in batches(pages, _READ_AT_ONCE):
            for lesson in self._reader.read(batch, self._labels):
                chances = None
                if any(self._labels.spans):
                    chances = self._model.predict(lesson, self._memory, encoded=encoded)
                yield lesson.page, name(lesson, chances, self._memory)

    def _opinions(
        self, text: str, evidence: Sequence[Span]
    ) -> Iterator[tuple[int, Candidates, dict[SpanKey, float]]]:
        """For each page: where it starts, the learner's candidates, and the evidence."""
        pages = paginate(Example(text, Annotation(spans=tuple(evidence))), self._labels)
        sureness = {span.key: span.confidence or _UNSTATED for span in evidence}
        found, names, at = dict(self._candidates(pages, encoded=True)), self._labels.names, 0
        for page in pages:
            keys = [(start, end, names[label]) for start, end, label in page.spans]
            witnessed = {(a, b, label): sureness[at + a, at + b, label] for a, b, label in keys}
            yield at, found.get(page, {}), witnessed
            at += len(page.text)

    def rename(self, mapping: Mapping[str, str | None]) -> None:
        """Labels given the same name are merged, and one given None is deleted."""
        names = [mapping.get(old, old) for old in self._labels.names]
        if not self._labels.rename(names):
            # The weights have learnt distinctions that no longer hold.
            examples = [(key, example_of(pages, names)) for key, pages in self._passages.items()]
            self._begin(Labels())
            self.load_many(examples)

    def keys(self) -> KeysView[int]:
        return self._passages.keys()

    def digest(self, key: int) -> int | None:
        """What the function `digest` gives for the example learnt under `key`, if there is one."""
        pages = self._passages.get(key)
        return None if pages is None else digest(example_of(pages, self._labels.names))

    def dump(self) -> bytes:
        arrays = storing.pack({"memory": self._memory.dump(), **self._model.dump()})
        base, study = self._encoder.base if self._encoder else None, self._study
        return msgspec.msgpack.encode(
            storing.Stored(
                2,
                base,
                self._labels,
                self._passages,
                self._trust,
                study.owed,
                study.unswept,
                arrays,
            )
        )

    @classmethod
    def load(cls, dump: bytes, encoder: Encoder | None = None) -> Self:
        """Raises ValueError for anything but a dump of this version, made with this encoder."""
        stored, arrays = storing.read(dump)
        if stored.base != (encoder.base if encoder else None):
            raise ValueError("the dump was made with another encoder")
        learner = cls(encoder)
        learner._begin(stored.labels)
        learner._passages, learner._trust = stored.passages, stored.trust
        try:
            learner._memory.restore(arrays["memory"])
            learner._model.restore(arrays)
        except LookupError as error:
            raise ValueError("the dump has other arrays") from error
        learner._study.shelve([page for pages in stored.passages.values() for page in pages])
        learner._study.owed, learner._study.unswept = stored.owed, stored.unswept
        return learner


@cache
def _warm_up() -> None:
    """Has the inner loops compiled while the first passage is being read, and not after it."""
    Learner().learn(0, Example("a b", Annotation(spans=(Span(0, 1, "a"),))))
