"""How much better a CRF likes a text's spans after one edit, with all its other spans as given.

That is sharper than a span's marginal probability, which lets the model rearrange the neighbours.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tlpdesk.corpus.annotation import Annotation, Example, Span, SpanKey
from tlpdesk.progress import Progress
from tlpdesk.suggest.audit_fix import Fix
from tlpdesk.suggest.audit_strings import Strings
from tlpdesk.taggers.arrays import Floats, Indexes, ranges
from tlpdesk.taggers.chain import Posterior
from tlpdesk.taggers.crf import span_columns
from tlpdesk.taggers.features import Column, Terms
from tlpdesk.taggers.learning import learn
from tlpdesk.taggers.pieces import similar_lengths
from tlpdesk.taggers.tagset import Runs, TagSet, to_tags
from tlpdesk.taggers.units import Units

# A span is tried if the model gives it this probability, and an edit is kept unless its log
# likelihood falls by more than this.
_CONCEIVABLE = 0.01
_WORST_GAIN = -4.0
# The model has no opinion worth hearing about a label that it has seen fewer times.
_LEAST_KNOWN = 3
# Characters times tags that are judged at once.
_GROUP_CELLS = 600_000


class Piece(NamedTuple):
    """The text from `origin` on of example number `owner`, with spans that do not overlap, in
    order and in the example's offsets. Where the text is itself a span, `parent` is its label."""

    owner: int
    origin: int
    text: str
    spans: Sequence[SpanKey]
    parent: str | None = None


class Edit(NamedTuple):
    """`gain` is the log likelihood ratio of the piece's spans after the fix to those before."""

    piece: Piece
    fix: Fix
    gain: float


class Judge:
    """A CRF that has learnt from some pieces, to judge others of the same depth."""

    def __init__(
        self, pieces: Sequence[Piece], tags: TagSet, terms: Terms, seed: int, progress: Progress
    ) -> None:
        self._tags, self._terms = tags, terms
        self._numbers = {label: number for number, label in enumerate(tags.labels)}
        examples = [
            Example(
                p.text, Annotation(spans=tuple(Span(*key) for key in p.spans)).shifted(-p.origin)
            )
            for p in pieces
        ]
        units = Units.of_examples(examples)
        gold = tags.encode(units, (example.annotation.spans for example in examples))
        self._crf = learn(tags, self._columns(pieces, units), gold, units.bounds, seed, progress)
        self._known = np.bincount(tags.runs(gold).labels, minlength=len(tags)) >= _LEAST_KNOWN

    def _columns(self, pieces: Sequence[Piece], units: Units) -> list[Column]:
        parents = [piece.parent for piece in pieces if piece.parent is not None]
        return span_columns(units, self._terms, self._tags, parents or None)

    def _read(self, pieces: Sequence[Piece]) -> Iterator[tuple[list[Piece], Units, Floats]]:
        lengths = np.array([len(piece.text) + 1 for piece in pieces], np.intp)
        for group in similar_lengths(lengths, _GROUP_CELLS // len(self._tags)):
            own = [pieces[at] for at in group.tolist()]
            if len(units := Units([piece.text for piece in own])):
                yield own, units, self._crf.emissions(self._columns(own, units), len(units))

    def predicted(self, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, set[SpanKey]]]:
        for own, units, emissions in self._read(pieces):
            for piece, found in zip(own, self._crf.chain.annotate(units, emissions), strict=True):
                yield piece, {span.key for span in found.shifted(piece.origin).spans}

    def edits(self, pieces: Sequence[Piece], strings: Strings) -> Iterator[Edit]:
        """Deleting each span, and putting in each that the model or the strings can conceive of,
        in place of those that it overlaps."""
        for own, units, emissions in self._read(pieces):
            keys = [key for piece in own for key in piece.spans]
            spans = ([(a - p.origin, b - p.origin, label) for a, b, label in p.spans] for p in own)
            given = self._runs(units, spans)
            # Two spans within one word cannot both be tags.
            taken = np.append(-1, np.maximum.accumulate(given.last))[:-1]
            usable = np.flatnonzero((taken < given.first) & (given.first <= given.last))
            given, keys = given.select(usable), [keys[at] for at in usable.tolist()]
            likely, _chances = Posterior(self._crf.chain, emissions, units.bounds).likely(
                _CONCEIVABLE
            )
            expected = self._runs(units, (strings.expected(piece.text) for piece in own))
            nothing = Runs(given.first, given.last, np.full(len(keys), -1))
            tried = Runs(*np.unique(np.hstack([likely, expected, nothing]), axis=1))
            tried = tried.select(tried.first <= tried.last)
            low = np.searchsorted(given.last, tried.first)
            high = np.searchsorted(given.first, tried.last, "right")
            gains = self._gains(units, emissions, given, tried, low, high)
            unknown = np.append(0, np.cumsum(~self._known[given.labels]))
            gains = np.where(unknown[high] > unknown[low], np.minimum(gains, 0), gains)
            for at in np.flatnonzero(gains > _WORST_GAIN).tolist():
                first, last, label = (int(column[at]) for column in tried)
                piece = own[place := units.owners[first]]
                shift = piece.origin - int(units.origins[place])
                start, end = int(units.starts[first]) + shift, int(units.ends[last]) + shift
                new = (start, end, self._tags.labels[label]) if label >= 0 else None
                if (old := tuple(keys[low[at] : high[at]])) != (new,):
                    yield Edit(piece, Fix(old, new), float(gains[at]))

    def _runs(self, units: Units, spans: Iterable[Iterable[SpanKey]]) -> Runs:
        """Each text's spans, grown to whole units."""
        listed = list(map(list, spans))
        labels = np.array([self._numbers[key[2]] for own in listed for key in own], np.intp)
        return Runs(*touched_units(units, listed), labels)

    def _gains(
        self, units: Units, emissions: Floats, given: Runs, tried: Runs, low: Indexes, high: Indexes
    ) -> Floats:
        """Each tried run replaces the given ones from `low` to `high`, and with the label -1 only
        deletes them. Just the tags that change, and the one on either side, are scored."""
        path = to_tags(given, len(units))
        first = np.minimum(tried.first, np.append(given.first, len(units))[low])
        last = np.maximum(tried.last, np.append(-1, given.last)[high])
        owners = units.owners[first]
        opens = np.maximum(first - 1, units.bounds[owners])
        lengths = np.minimum(last + 2, units.bounds[owners + 1]) - opens
        places, heads = ranges(opens, lengths), np.cumsum(lengths) - lengths
        moved = Runs(tried.first - opens + heads, tried.last - opens + heads, tried.labels)
        inside = (places >= np.repeat(first, lengths)) & (places <= np.repeat(last, lengths))
        before = path[places]
        after = np.where(inside, to_tags(moved.select(moved.labels >= 0), len(places)), before)
        moves = self._crf.transitions
        steps = np.append(0, moves[after[:-1], after[1:]] - moves[before[:-1], before[1:]])
        steps[heads] = 0
        steps += emissions[places, after] - emissions[places, before]
        gains: Floats = np.add.reduceat(steps, heads)
        return gains


def touched_units(units: Units, spans: Iterable[Iterable[SpanKey]]) -> tuple[Indexes, Indexes]:
    """The first and last unit that each of each text's spans reaches into."""
    starts, ends = units.joined((key[:2] for key in own) for own in spans).T
    return np.searchsorted(units.ends, starts, "right"), np.searchsorted(units.starts, ends) - 1
