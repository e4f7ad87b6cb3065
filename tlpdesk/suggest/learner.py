"""The live learner: it learns from each finished passage, and suggests spans for the next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, KeysView, Mapping, Sequence
from hashlib import blake2b
from typing import Self

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tlpdesk.corpus.annotation import Example, Span
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.i18n import _
from tlpdesk.suggest.encoding import Encoder
from tlpdesk.suggest.proposal import Proposal
from tlpdesk.text.characters import fold
from tlpdesk.text.matching import Matcher, longest_first


def digest(example: Example) -> int:
    """Equal for examples that teach the same. It fits a signed 64-bit integer."""
    found = example.annotation
    taught = example.text, sorted({s.key for s in found.spans}), [s.key for s in found.rejected]
    return int.from_bytes(blake2b(msgspec.msgpack.encode(taught), digest_size=7).digest())


class Learner:
    def __init__(self, encoder: Encoder | None = None) -> None:
        self._examples: dict[int, Example] = {}
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._terms: Matcher[str] = Matcher({})
        self._matcher: Matcher[Counter[str]] | None = None

    def set_lexicon(self, lexicon: Lexicon) -> None:
        self._terms = Matcher(
            {name: t.label for t in lexicon.terms if t.label for name in (t.text, *t.aliases)}
        )

    def learn(self, key: int, example: Example, evidence: Sequence[Span] = ()) -> None:
        self.forget(key)
        self._examples[key] = example
        self._count(example, 1)

    def forget(self, key: int) -> None:
        if key in self._examples:
            self._count(self._examples.pop(key), -1)

    def load_many(self, items: Iterable[tuple[int, Example]]) -> None:
        for key, example in items:
            self.learn(key, example)

    def practise(self) -> bool:
        return False

    def suggest(self, text: str, evidence: Sequence[Span] = ()) -> Proposal:
        self._matcher = self._matcher or Matcher({s: +c for s, c in self._counts.items() if +c})
        found = [(s.start, s.end, s.label) for s in evidence] + self._terms.find_all(text)
        found += [(a, b, c.most_common(1)[0][0]) for a, b, c in self._matcher.find_all(text)]
        spans = tuple(Span(*match, confidence=0.5) for match in longest_first(found))
        return Proposal(spans, tuple(_("labelled {label}").format(label=s.label) for s in spans))

    def doubt(self, texts: Sequence[str]) -> NDArray[np.float32]:
        known = [sum(s.end - s.start for s in self.suggest(text).spans) for text in texts]
        return np.array([(len(t) - k) / 8 for t, k in zip(texts, known, strict=True)], np.float32)

    def rename(self, mapping: Mapping[str, str | None]) -> None:
        def change(_index: int, span: Span) -> Span | None:
            label = mapping.get(span.label, span.label)
            return None if label is None else replace(span, label=label)

        for key, example in list(self._examples.items()):
            self.learn(key, Example(example.text, example.annotation.map_spans(change, fuse=True)))

    def keys(self) -> KeysView[int]:
        return self._examples.keys()

    def digest(self, key: int) -> int | None:
        """What the function `digest` gives for the example learnt under `key`, if there is one."""
        return digest(self._examples[key]) if key in self._examples else None

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self._examples)

    @classmethod
    def load(cls, stored: bytes, encoder: Encoder | None = None) -> Self:
        """Raises ValueError for anything but a dump of this version."""
        learner = cls(encoder)
        try:
            learner.load_many(msgspec.msgpack.decode(stored, type=dict[int, Example]).items())
        except msgspec.DecodeError as error:
            raise ValueError(str(error)) from error
        return learner

    def _count(self, example: Example, change: int) -> None:
        self._matcher = None
        for span in example.annotation.spans:
            self._counts[fold(example.text[span.start : span.end])][span.label] += change
