"""What the relation classifier sees of each pair of spans, as rows of keys.

Model files hold weights per key, so a change to the features needs a new format version.
"""

from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np

from tlpdesk.taggers.arrays import Indexes, Keys
from tlpdesk.taggers.features import Groups, as_keys, distances, padded
from tlpdesk.taggers.keys import Substrings, combine
from tlpdesk.taggers.pairs import Pairs, Spans
from tlpdesk.taggers.units import Units

_STOPS = [ord(mark) for mark in "。;!?\n"]
_COMMAS = [ord(mark) for mark in ",:"]
_SUFFIX = 3
# Counts above this are all just "many".
_MANY = 2


def family(label: str) -> str:
    """The top of a label's hierarchy. What holds for a family is learnt from all its labels."""
    return label.partition("/")[0]


def _name_keys(names: Sequence[str]) -> Keys:
    return np.array([crc32(name.encode(errors="surrogatepass")) for name in names], np.uint64)


def family_keys(spans: Spans) -> Keys:
    return _name_keys([family(name) for name in spans.names])[spans.labels]


def _few(counts: Indexes) -> Keys:
    return as_keys(counts.clip(0, _MANY))


def _running(flags: np.ndarray) -> Indexes:
    """How many are set before each place, and before the end."""
    return np.append(0, np.cumsum(flags))


class PairFeatures:
    """What is worked out once per span. The passage's outline is its units, with each outer span
    as one item: "replace [Item] and [Item]"."""

    def __init__(self, spans: Spans) -> None:
        self._spans = spans
        self._home = spans.home
        units = Units([example.text for example in spans.examples])
        self._label = _name_keys(spans.names)[spans.labels]
        self._family = family_keys(spans)
        self._stops = _running(np.isin(units.folded, _STOPS))
        self._commas = _running(np.isin(units.folded, _COMMAS))
        self._first, self._last = spans.touched(units)
        self._spell(units)
        self._outline(units)
        self._rank()
        self._chunk()

    def _spell(self, units: Units) -> None:
        spans, keys = self._spans, padded(units.keys)
        self._text = units.substrings(spans.starts, spans.ends)
        self._opening, self._closing = keys[self._first], keys[self._last]
        self._suffix = units.substrings(np.maximum(spans.ends - _SUFFIX, spans.starts), spans.ends)
        self._prefix = units.substrings(spans.starts, np.minimum(spans.starts + 4, spans.ends))
        holds = np.append(spans.starts[1:] < spans.ends[:-1], False)
        self._nesting = as_keys(2 * spans.inner + holds)

    def _outline(self, units: Units) -> None:
        spans, outer = self._spans, ~self._spans.inner
        self._families = Substrings(self._family[outer])
        first, last = self._first[outer], self._last[outer]
        steps = np.bincount(np.minimum(first, last) + 1, minlength=len(units) + 1)
        hidden = np.cumsum(steps - np.bincount(last + 1, minlength=len(units) + 1)) > 0
        items = padded(units.keys)
        items[first] = self._family[outer]
        self._items = padded(items[~hidden])
        self._stretches = Substrings(self._items)
        shown = _running(~hidden)
        self._item = shown[first][self._home]
        self._text_start = shown[units.bounds[spans.owners]]
        self._text_end = shown[units.bounds[spans.owners + 1]]
        around = {step: self._item_at(self._item + step, slice(None)) for step in (-2, -1, 1, 2)}
        self._before, self._after = around[-1], around[1]
        self._two_before = combine(around[-2], around[-1])
        self._two_after = combine(around[1], around[2])
        earliest = self._home[spans.bounds[spans.owners]]
        latest = self._home[spans.bounds[spans.owners + 1] - 1]
        self._earlier = self._families(np.maximum(self._home - 2, earliest), self._home)
        self._later = self._families(self._home + 1, np.minimum(self._home + 2, latest) + 1)
        self._previous = self._families(np.maximum(self._home - 1, earliest), self._home)
        self._next = self._families(self._home + 1, np.minimum(self._home + 1, latest) + 1)

    def _item_at(self, places: Indexes, spans: Indexes | slice) -> Keys:
        inside = (self._text_start[spans] <= places) & (places < self._text_end[spans])
        return self._items[np.where(inside, places, -1)]

    def _rank(self) -> None:
        """For each span, the nearest outer spans of its own family before and after it."""
        count = len(self._spans)
        order = np.argsort(self._family, kind="stable")
        outer = ~self._spans.inner[order]
        self._kin = np.empty(count, np.intp)
        self._kin[order] = np.cumsum(outer) - 1
        self._kinfolk = np.append(order[outer], -1)

    def _chunk(self) -> None:
        """A chunk is a run of outer spans of one family with no word between: "[fan] [motor]"."""
        spans, outer = self._spans, ~self._spans.inner
        items, families, owners = self._item[outer], self._family[outer], spans.owners[outer]
        goes_on = (np.diff(items) <= 1) & (families[1:] == families[:-1]) & (np.diff(owners) == 0)
        chunks = Groups(np.append(True, ~goes_on))
        self._chunks = chunks.of_unit[self._home]
        self._role = chunks.roles[self._home]
        self._chunk_families = Substrings(families[chunks.first])
        self._chunk_start = items[chunks.first][self._chunks]
        self._chunk_end = items[chunks.last][self._chunks]
        self._led_by = self._item_at(self._chunk_start - 1, slice(None))
        self._followed_by = self._item_at(self._chunk_end + 1, slice(None))
        # The outline again, with each chunk as one item, and with the words alone.
        opens, is_word = np.ones((2, len(self._items)), bool)
        opens[items[1:][goes_on]] = False
        is_word[items] = False
        self._in_brief, self._brief = _running(opens), Substrings(self._items[opens])
        self._in_words, self._words = _running(is_word), Substrings(self._items[is_word])
        self._word = padded(self._items[is_word])

    def _kin_between(self, spans: Indexes, others: Indexes, step: int) -> Keys:
        """How many outer spans of each span's family lie on the way from it to the other."""
        count = np.zeros(len(spans), np.uint64)
        for far in range(1, _MANY + 1):
            kin = self._kinfolk.take(self._kin[spans] + far * step, mode="wrap")
            count += (
                (self._family[kin] == self._family[spans])
                & (step * (self._home[kin] - self._home[spans]) > 0)
                & (step * (self._home[others] - self._home[kin]) > 0)
            )
        return count

    def __call__(self, pairs: Pairs) -> Keys:
        """A row per feature, and a column per pair."""
        return np.stack([combine(keys, n) for n, keys in enumerate(self._features(pairs))])

    def _features(self, pairs: Pairs) -> Iterator[Keys]:
        spans, a, b = self._spans, pairs.left, pairs.right
        lie = as_keys(pairs.lies())
        together = as_keys(self._home[a] == self._home[b])
        families = combine(self._family[a], self._family[b], together)
        shape = combine(families, as_keys(spans.inner[a]), as_keys(spans.inner[b]))
        after, before = np.minimum(self._item[a] + 1, self._item[b]), self._item[b]
        gap = self._stretches(after, before)
        between = self._families(np.minimum(self._home[a] + 1, self._home[b]), self._home[b])
        hops = as_keys(np.minimum(self._home[b] - self._home[a], 6))
        near = _few(self._home[b] - self._home[a])
        edge = np.minimum(spans.ends[a], spans.starts[b])
        stops = _few(self._stops[spans.starts[b]] - self._stops[edge])
        commas = _few(self._commas[spans.starts[b]] - self._commas[edge])
        kin = combine(self._kin_between(a, b, 1), self._kin_between(b, a, -1))
        distance = distances(before - after)
        yield combine(shape, lie)
        yield combine(self._label[a], self._label[b], together)
        yield combine(lie, self._nesting[a], self._nesting[b])
        yield combine(families, lie, self._nesting[a], self._nesting[b])
        yield combine(hops, stops, commas)
        yield combine(shape, hops)
        yield combine(shape, between)
        yield combine(shape, kin)
        yield combine(shape, distance)
        yield combine(families, stops, commas, kin)
        yield combine(families, between, stops, commas)
        yield combine(gap, together)
        yield combine(shape, gap)
        yield combine(shape, gap, self._before[a])
        yield combine(shape, gap, self._after[b])
        yield combine(shape, gap, self._before[a], self._after[b])
        yield combine(shape, between, self._previous[a])
        yield combine(shape, between, self._next[b])
        yield combine(shape, between, self._earlier[a], self._later[b])
        yield combine(shape, kin, self._two_after[b])
        yield combine(shape, kin, self._two_before[a])
        yield combine(self._text[a], self._text[b])
        yield combine(self._closing[a], self._closing[b])
        for own, other in ((a, b), (b, a)):
            yield combine(self._label[own], self._family[other], near)
            yield combine(self._text[own], together)
            yield combine(self._text[own], shape)
            yield combine(self._text[own], shape, gap)
            yield combine(self._closing[own], families)
            yield combine(self._closing[own], shape, kin)
            yield combine(self._opening[own], families)
            yield combine(self._suffix[own], families)
            yield combine(self._prefix[own], families)
            yield combine(self._before[own], shape)
            yield combine(self._after[own], shape)
            yield combine(self._before[own], shape, near)
            yield combine(self._after[own], shape, near)
        roles = combine(shape, self._role[a], self._role[b])
        links = _few(self._chunks[b] - self._chunks[a])
        brief = self._brief(self._in_brief[after], self._in_brief[before])
        start, stop = self._in_words[after], self._in_words[before]
        words = self._words(start, stop)
        last_word = self._word[np.where(start < stop, stop - 1, -1)]
        first_word = self._word[np.where(start < stop, start, -1)]
        chunks = self._chunk_families(self._chunks[a], self._chunks[b])
        yield combine(shape, lie, _few(b - a - 1))
        yield combine(roles, links)
        yield combine(roles, chunks)
        yield combine(self._role[a], self._role[b], links)
        yield combine(roles, brief)
        yield combine(shape, brief)
        yield combine(shape, words)
        yield combine(words, links)
        yield combine(shape, first_word, links)
        yield combine(shape, last_word, links)
        yield combine(roles, links, self._led_by[b])
        yield combine(roles, links, self._followed_by[a])
        yield combine(shape, links, self._led_by[a])
        yield combine(shape, links, self._followed_by[b])
        yield combine(shape, chunks, self._led_by[b])
        yield combine(shape, chunks, self._followed_by[a])
        yield combine(self._two_after[a], shape)
        yield combine(self._two_before[b], shape)
