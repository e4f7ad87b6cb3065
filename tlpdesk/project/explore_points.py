"""What a map can show: words, terms, entities, documents, passages, or one word's occurrences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from scipy import sparse

from tlpdesk.corpus.annotation import Range, Span
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project.project import Project
from tlpdesk.text.characters import HAN, fold
from tlpdesk.text.matching import Matcher
from tlpdesk.vectors.spec import Spec
from tlpdesk.vectors.words import Matrix

Kind = Literal["words", "terms", "entities", "documents", "passages", "occurrences"]

# An encoder takes a pass for each, and rarer words than these have poor vectors anyway.
MOST_WORDS = 10_000
_NAME_LENGTH, _AROUND = 160, 14


class Topic(Struct, frozen=True):
    """`word` is the one whose "occurrences" are shown."""

    kind: Kind = "words"
    word: str = ""


@dataclass
class Points:
    """The most used come first. `uses` is sparse, with a row for each point and a column for each
    passage. `labels` gives each point's label, or "". `note` says what was left out. `ranges` are
    the places of occurrences in their passages."""

    names: list[str]
    uses: Any
    vectors: Callable[[Spec], Matrix]
    labels: Callable[[], list[str]]
    note: str = ""
    ranges: list[Range] = field(default_factory=list)


def _commonest(labels: Sequence[str]) -> str:
    return Counter(labels).most_common(1)[0][0] if labels else ""


class Gatherer:
    """Each kind of points, from the project as it is now and as the user may see it."""

    def __init__(self, project: Project) -> None:
        self._project, self._explore = project, project.explore
        self.version = project.version
        self.texts = self._explore.texts()

    def gather(self, topic: Topic) -> Points:
        if topic.kind == "occurrences":
            return self._occurrences(topic.word)
        points: Points = getattr(self, f"_{topic.kind}")()
        return points

    @cached_property
    def _spans(self) -> list[Sequence[Span]]:
        spans = {passage.id: passage.annotation.spans for passage in self._project.passages}
        return [spans.get(piece.id, ()) for piece in self.texts.pieces]

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[int, str]]]:
        """For each labelled spelling, the passage's row and the label wherever it is marked."""
        found = defaultdict(list)
        for row, (piece, spans) in enumerate(zip(self.texts.pieces, self._spans, strict=True)):
            for span in spans:
                found[piece.text[span.start : span.end]].append((row, span.label))
        return found

    def _uses(self, rows: Sequence[Sequence[int]]) -> Any:
        across = np.fromiter((row for own in rows for row in own), np.intp)
        cells = np.ones(len(across), np.float32), across, np.cumsum([0, *map(len, rows)])
        return sparse.csr_matrix(cells, shape=(len(rows), len(self.texts.pieces)))

    def _phrases(self, rows: dict[str, list[int]], labels: dict[str, str]) -> Points:
        names = sorted(rows, key=lambda name: -len(rows[name]))
        return Points(
            names,
            self._uses([rows[name] for name in names]),
            lambda spec: self._explore.word_matrix(spec, names),
            lambda: [labels[name] for name in names],
        )

    def _words(self) -> Points:
        texts = self.texts
        repeated = int((texts.uses > 1).sum())
        names = texts.commonest(min(repeated, MOST_WORDS) if repeated >= 50 else MOST_WORDS)

        def labels() -> list[str]:
            marked: dict[str, list[str]] = defaultdict(list)
            for spelling, mentions in self._mentions.items():
                for word in texts.tokens(spelling):
                    marked[word] += (label for _row, label in mentions)
            terms = {texts.key(term.text): term.label for term in self._project.terms}
            return [terms.get(name) or _commonest(marked[name]) for name in names]

        note = _("The {n:,} commonest of {total:,} words.")
        return Points(
            names,
            texts.passages.counts.T.tocsr()[texts.numbers(names)],
            lambda spec: self._explore.word_matrix(spec, names),
            labels,
            note.format(n=len(names), total=len(texts.words)) * (len(names) < len(texts.words)),
        )

    def _terms(self) -> Points:
        if not (terms := list(self._project.terms)):
            raise UserError(
                _("There are no terms yet. Select words on the map, and make terms of them.")
            )
        rows: dict[str, list[int]] = {term.text: [] for term in terms}
        matcher = Matcher({text: t.text for t in terms for text in (*t.aliases, t.text)})
        for row, piece in enumerate(self.texts.pieces):
            for _start, _end, name in matcher.find_all(piece.text):
                rows[name].append(row)
        return self._phrases(rows, {term.text: term.label or "" for term in terms})

    def _entities(self) -> Points:
        """Spellings that differ in case or width, or are aliases of one term, are one entity."""
        if not self._mentions:
            raise UserError(_("Entities are labelled spans, and there are none yet. Label some."))
        main = {fold(alias): term.text for term in self._project.terms for alias in term.aliases}
        names: dict[str, str] = {}
        merged: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for spelling, mentions in sorted(self._mentions.items(), key=lambda item: -len(item[1])):
            name = main.get(fold(spelling), " ".join(spelling.split()))
            merged[names.setdefault(fold(name), name)] += mentions
        return self._phrases(
            {name: [row for row, _label in own] for name, own in merged.items()},
            {name: _commonest([label for _row, label in own]) for name, own in merged.items()},
        )

    def _runs(self, firsts: Sequence[int], vectors: Callable[[Spec], Matrix]) -> Points:
        runs = list(map(range, firsts, firsts[1:]))
        return Points(
            [self.texts.pieces[run[0]].text[:_NAME_LENGTH] for run in runs],
            self._uses(runs),
            vectors,
            lambda: [_commonest([s.label for row in r for s in self._spans[row]]) for r in runs],
        )

    def _documents(self) -> Points:
        return self._runs(self.texts.firsts.tolist(), self._explore.document_matrix)

    def _passages(self) -> Points:
        return self._runs(range(len(self.texts.pieces) + 1), self._explore.passage_matrix)

    def _occurrences(self, word: str) -> Points:
        if not word.strip():
            raise UserError(_("Type a word, to see the ways in which it is used."))
        pieces, found = self.texts.pieces, self._explore.occurrences(Spec("bag"), word)
        row_of = {piece.id: row for row, piece in enumerate(pieces)}
        places = [(row_of[id_], start, end) for id_, start, end in found.places]
        note = _("A random {n:,} of its {total:,} occurrences.")
        return Points(
            [_in_context(pieces[row].text, start, end) for row, start, end in places],
            self._uses([[row] for row, _start, _end in places]),
            lambda spec: self._explore.occurrences(spec, word).matrix,
            lambda: [
                _commonest([s.label for s in self._spans[row] if s.start < end and start < s.end])
                for row, start, end in places
            ],
            note.format(n=len(places), total=found.total) * (len(places) < found.total),
            [(start, end) for _row, start, end in places],
        )


def _in_context(text: str, start: int, end: int) -> str:
    near = max(start - _AROUND, 0)
    if HAN.search(text, near, start):  # which is wider, and says more
        near = max(start - _AROUND // 3, 0)
    before = "…" * bool(near) + text[near:start]
    return f"{before}[{text[start:end]}]{text[end : end + _NAME_LENGTH // 2]}"
