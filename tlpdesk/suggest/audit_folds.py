"""Cross-validation for the audit: each passage is judged by models that never saw its text."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from tlpdesk.corpus.annotation import Example, Span, SpanKey
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.tags import flatten
from tlpdesk.progress import Progress, Update, silent, stage
from tlpdesk.suggest.audit_chain import Edit, Judge, Piece
from tlpdesk.suggest.audit_fix import Fix
from tlpdesk.suggest.audit_strings import Strings
from tlpdesk.taggers.features import Terms
from tlpdesk.taggers.pieces import short_examples
from tlpdesk.taggers.registry import KINDS
from tlpdesk.taggers.tagset import TagSet

_FOLDS = 5
# No model learns from more characters than this, nor from more characters times tags. Where half
# of the corpus is already enough, two folds do.
_MOST_CHARACTERS = 200_000
_MOST_CELLS = 8_000_000
_DEEPEST = 3
# Passages judged between two reports of progress.
_AT_ONCE = 5000


class Layers:
    """The corpus as pieces that a chain of tags can hold: the `outer` ones, and where the corpus
    nests the `inner` ones, which are the texts of spans."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.outer: list[list[Piece]] = []
        self.inner: list[list[Piece]] = []
        for owner, example in enumerate(examples):
            self.outer.append([])
            self.inner.append([])
            origin = 0
            for part in short_examples([example]):
                spans = part.annotation.shifted(origin).spans
                self._add(Piece(owner, origin, part.text, ()), spans, _DEEPEST)
                origin += len(part.text)
        self.spans = sum(len(example.annotation.spans) for example in examples)
        nested = sum(len(piece.spans) for own in self.inner for piece in own)
        self.nests = KINDS["crf"].learns_nested(nested, self.spans)

    def _add(self, piece: Piece, spans: Sequence[Span], depth: int) -> None:
        flat = flatten(spans)
        layer = self.outer if piece.parent is None else self.inner
        layer[piece.owner].append(piece._replace(spans=[span.key for span in flat]))
        others = [span for span in spans if span not in flat] if len(flat) < len(spans) else []
        for parent in flat if depth else ():
            within = [span for span in others if _holds(parent.key, span.key)]
            self._add(_inside(piece, parent.key), within, depth - 1)


def _holds(outer: SpanKey, inner: SpanKey) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and outer[:2] != inner[:2]


def _inside(piece: Piece, span: SpanKey) -> Piece:
    start, end, label = span
    text = piece.text[start - piece.origin : end - piece.origin]
    return Piece(piece.owner, start, text, (), label)


def cross_validated_edits(
    examples: Sequence[Example],
    layers: Layers,
    strings: Strings,
    lexicon: Lexicon,
    seed: int,
    progress: Progress,
) -> Iterator[Edit]:
    tags, terms = TagSet.of_examples(examples), Terms(lexicon)
    budget = min(_MOST_CHARACTERS, _MOST_CELLS // len(tags))
    texts = list(dict.fromkeys(example.text for example in examples if example.text.strip()))
    random.Random(seed).shuffle(texts)
    count = min(len(texts), 2 if sum(map(len, texts)) > 2 * budget else _FOLDS)
    places = {text: place for place, text in enumerate(texts)}
    order = sorted((places[e.text], owner) for owner, e in enumerate(examples) if e.text in places)
    for fold in range(count if count > 1 else 0):
        report = stage(progress, fold / count, (fold + 1) / count)
        judged = [owner for place, owner in order if place % count == fold]
        taught = [owner for place, owner in order if place % count != fold]
        lessons = [
            _up_to(budget, [p for owner in taught for p in layer[owner] if p.text.strip()])
            for layer in (layers.outer, layers.inner if layers.nests else [[]] * len(examples))
        ]
        outer = Judge(lessons[0], tags, terms, seed, stage(report, 0, 0.6))
        inner = Judge(lessons[1], tags, terms, seed, silent) if lessons[1] else None
        for at in range(0, len(judged), _AT_ONCE):
            owners = judged[at : at + _AT_ONCE]
            edits = list(outer.edits([p for o in owners for p in layers.outer[o]], strings))
            if inner:
                edits += inner.edits([p for o in owners for p in layers.inner[o]], strings)
                edits = _keeping_children(edits, inner)
            for edit in edits:
                if fix := _fitted(edit.fix, examples[edit.piece.owner], nests=layers.nests):
                    yield edit._replace(fix=fix)
            report(Update(0.6 + 0.4 * (at + len(owners)) / len(judged)))


def _up_to(characters: int, pieces: list[Piece]) -> list[Piece]:
    return pieces[: bisect_left([*accumulate(len(p.text) for p in pieces)], characters) + 1]


def _keeping_children(edits: list[Edit], inner: Judge) -> list[Edit]:
    """A longer span does not replace those that the model would expect inside it."""
    grown = {
        at: _inside(piece, fix.new)
        for at, (piece, fix, _gain) in enumerate(edits)
        if fix.new and any(_holds(fix.new, old) for old in fix.old)
    }
    children = dict(inner.predicted(list(grown.values())))
    for at, inside in grown.items():
        fix = edits[at].fix
        old = tuple(span for span in fix.old if span not in children.get(inside, ()))
        edits[at] = edits[at]._replace(fix=Fix(old, fix.new))
    return edits


def _fitted(fix: Fix, example: Example, *, nests: bool) -> Fix | None:
    """The fix as it bears on all of the example's spans, of which a chain sees only one layer.
    None where it would be more than one action, or leave spans overlapping in a new way."""
    if fix.new is None:
        return fix
    start, end, label = new = fix.new
    spans = [span.key for span in example.annotation.spans]
    others = [s for s in spans if s[0] < end and start < s[1] and s not in fix.old]
    if new in others:
        return Fix(fix.old, None) if len(fix.old) == 1 and _holds(fix.old[0], new) else None
    if len(fix.old) == 1 and fix.old[0][:2] == new[:2]:
        return fix
    if len(fix.old) > 1 and not all(_holds(new, old) for old in fix.old):
        return None
    if fix.old and label not in (old[2] for old in fix.old):
        return None
    return fix if all(nests and (_holds(new, s) or _holds(s, new)) for s in others) else None
