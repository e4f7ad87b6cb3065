"""How each string that is a span somewhere was labelled throughout the corpus."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from math import log
from typing import NamedTuple

from tlpdesk.corpus.annotation import Example, SpanKey
from tlpdesk.text.characters import fold
from tlpdesk.text.matching import Matcher

# Longer strings hardly recur, and would only swell the matcher.
_LONGEST = 80
# How many occurrences either way it takes to outweigh having none. Tuned with the audit's weights.
_SMOOTHING = 0.5


class Usage(NamedTuple):
    """Of a string's `seen` other occurrences, `labelled` have the label in question."""

    labelled: int
    seen: int

    @property
    def support(self) -> float:
        """Log odds: above 0 where the label is the usual one, and 0 where nothing is known."""
        return log((self.labelled + _SMOOTHING) / (self.seen - self.labelled + _SMOOTHING))


class Strings:
    """`corpus` gives each distinct example's number of copies. Unless the corpus `nests`, a string
    inside a longer span had no chance of a label, and is not counted there."""

    def __init__(self, corpus: Mapping[Example, int], *, nests: bool) -> None:
        self._nests = nests
        self._labels: dict[str, Counter[str]] = defaultdict(Counter)
        self._seen: Counter[str] = Counter()
        for example, copies in corpus.items():
            for start, end, label in {span.key for span in example.annotation.spans}:
                if end - start <= _LONGEST:
                    self._labels[fold(example.text[start:end])][label] += copies
        matcher = Matcher({string: string for string in self._labels})
        for example, copies in corpus.items():
            text, counts = example.text, self._counts(example)
            places = {
                (start, end) for start, end, _string in matcher.find_all(text) if counts(start, end)
            }
            for start, end in places | {span.key[:2] for span in example.annotation.spans}:
                self._seen[fold(text[start:end])] += copies
        commonest = {string: own.most_common(1)[0] for string, own in self._labels.items()}
        self._usual = Matcher(
            {s: label for s, (label, n) in commonest.items() if n > 1 and 2 * n >= self._seen[s]}
        )

    def _counts(self, example: Example) -> Callable[[int, int], bool]:
        """Whether an unlabelled occurrence at a range counts."""
        ranges = [] if self._nests else sorted(span.key[:2] for span in example.annotation.spans)
        starts, reach = [r[0] for r in ranges], [0, *accumulate((r[1] for r in ranges), max)]
        return lambda start, end: reach[bisect_right(starts, start)] < end

    def expected(self, text: str) -> Iterator[SpanKey]:
        """Where strings occur that usually have one label, with that label."""
        yield from self._usual.find_all(text)

    def usage(self, example: Example, span: SpanKey) -> Usage:
        """How the string of a span, real or proposed, is labelled everywhere but there."""
        start, end, label = span
        string = fold(example.text[start:end])
        if string not in self._labels:
            return Usage(0, 0)
        here = [own.label for own in example.annotation.spans if own.key[:2] == (start, end)]
        labelled = self._labels[string][label] - (label in here)
        counted = bool(here) or self._counts(example)(start, end)
        return Usage(labelled, max(labelled, self._seen[string] - counted))
