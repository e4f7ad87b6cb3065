"""A comparison of representations, as tables with one column each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tlpdesk.corpus.grid import Grid
from tlpdesk.errors import UserError
from tlpdesk.i18n import _, pgettext
from tlpdesk.vectors.results import (
    Classification,
    Clustering,
    Correlation,
    Cost,
    Coverage,
    Share,
    Verdict,
)
from tlpdesk.vectors.spec import Spec, titles

T = TypeVar("T")

_NONE = "–"
_MISSING_SHOWN = 20


@dataclass
class Scores:
    """What was measured of one representation. `notes` say why something is missing.
    `neighbours` are those of the commonest words, which say more at a glance than any score."""

    spec: Spec
    notes: list[str]
    cost: Cost | None = None
    coverage: Coverage | None = None
    correlation: Correlation | None = None
    classification: Classification | None = None
    clustering: Clustering | None = None
    verdicts: Sequence[Verdict] = ()
    neighbours: Sequence[Verdict] = ()

    def attempt(self, measure: Callable[..., T], *arguments: object) -> T | None:
        """Call it on the `spec`. A fault becomes a note."""
        try:
            return measure(self.spec, *arguments)
        except UserError as error:
            self.notes.append(str(error))
            return None


@dataclass(frozen=True)
class Comparison:
    """A grid's evidence is passage ids."""

    scores: list[Scores]
    pairs: Path | None = None

    def _grid(self, title: str, first: str = "") -> Grid[int]:
        return Grid(title, [first, *titles([own.spec for own in self.scores])])

    def _rows(self, grid: Grid[int], part: str, rows: Mapping[str, Callable[[Any], str]]) -> None:
        values = [getattr(own, part) for own in self.scores]
        for name, show in rows.items() if any(values) else ():
            cells = [show(value) if value else _NONE for value in values]
            if set(cells) != {_NONE}:
                grid.add([name, *cells])

    def overview(self) -> Grid[int]:
        """Cost, coverage and every score."""
        grid = self._grid(_("Side by side"))
        for part, rows in _measures().items():
            first = len(grid.rows)
            self._rows(grid, part, rows)
            for column, own in enumerate(self.scores, 1):
                if part == "classification" and own.classification:
                    for row in (first, first + 1):  # the accuracy and the F1
                        grid.evidence[row, column] = own.classification.wrong
        return grid

    def neighbours(self) -> Grid[int]:
        grid = self._grid(_("Neighbours of the commonest words"))
        grid.words = len(grid.header)
        found = [{v.probe.text: v.answers for v in own.neighbours} for own in self.scores]
        for word in max(found, key=len, default={}):
            cells = (", ".join(own.get(word, ())) or _NONE for own in found)
            grid.add([_("Nearest to {word}").format(word=word), *cells])
        return grid

    def checklist(self) -> Grid[int]:
        grid = self._grid(_("Probes"), _("Probe"))
        grid.words = len(grid.header)
        probes = max((own.verdicts for own in self.scores), key=len, default=())
        for row, probe in enumerate(verdict.probe for verdict in probes):
            name = " → ".join(filter(None, [probe.text, ", ".join(probe.expected)]))
            grid.add(
                [
                    name,
                    *(_said(own.verdicts[row]) if own.verdicts else _NONE for own in self.scores),
                ]
            )
        return grid

    def missing(self) -> Grid[int]:
        grid = self._grid(_("The commonest without a vector of their own"))
        grid.words = len(grid.header)
        rows = {
            pgettext("vocabulary", "Words"): lambda own: _listed(own.missing_words),
            _("Terms"): lambda own: _listed(own.missing_terms),
        }
        self._rows(grid, "coverage", rows)
        return grid

    def grids(self) -> Iterator[Grid[int]]:
        notes: Grid[int] = Grid(_("Notes"), [_("Representation"), _("Note")], words=2)
        notes.rows = [[own.spec.title, note] for own in self.scores for note in own.notes]
        clusters = (clusters_grid(own.clustering) for own in self.scores if own.clustering)
        words = self.neighbours(), self.checklist(), self.missing()
        found = [self.overview(), notes, *words, *clusters]
        return (grid for grid in found if grid.rows)


def clusters_grid(clustering: Clustering) -> Grid[int]:
    title = _("Clusters by {name}").format(name=clustering.spec.title)
    grid: Grid[int] = Grid(title, [_("Cluster"), _("Keywords"), _("Documents")], words=2)
    for own in clustering.clusters:
        grid.add(
            [str(own.number), ", ".join(own.keywords), f"{len(own.documents):,}"], own.passages
        )
    return grid


def _measures() -> dict[str, dict[str, Callable[[Any], str]]]:
    """The rows of the overview, by the part of `Scores` that each shows."""
    return {
        "cost": {
            _("Time to build"): lambda own: _("{n:,.1f} s").format(n=max(own.seconds, 0.1)),
            _("Memory"): lambda own: _megabytes(own.memory),
            _("Size on disk"): lambda own: _megabytes(own.size),
            _("Dimensions"): lambda own: f"{own.dimensions:,}",
        },
        "coverage": {
            _("Vocabulary covered"): lambda own: _percent(own.words.fraction),
            _("Running text covered"): lambda own: _percent(own.uses.fraction),
            _("Terms covered"): lambda own: _percent(own.terms.fraction),
            _("Missing words"): lambda own: f"{len(own.missing_words):,}",
            _("Of them, guessed"): lambda own: f"{own.guessed:,}" if own.guessed else _NONE,
        },
        "verdicts": {_("Probes passed"): passed},
        "correlation": {
            _("Spearman"): lambda own: _score(own.spearman),
            _("Pairs scored"): lambda own: _of(own.pairs),
        },
        "classification": {
            _("Accuracy"): lambda own: _percent(own.accuracy),
            _("Macro F1"): lambda own: _percent(own.macro_f1),
            _("Guessing the commonest"): lambda own: _percent(own.baseline),
        },
        "clustering": {
            _("Silhouette"): lambda own: _score(own.silhouette),
            _("Homogeneity"): lambda own: _score(own.homogeneity),
            _("Completeness"): lambda own: _score(own.completeness),
            _("V-measure"): lambda own: _score(own.v_measure),
        },
    }


def _megabytes(size: int) -> str:
    return _("{n:,.1f} MB").format(n=max(size / 1e6, 0.1)) if size else _NONE


def _percent(value: float | None) -> str:
    return _NONE if value is None else f"{value:.1%}"


def _score(value: float | None) -> str:
    return _NONE if value is None else f"{value:.3f}"


def _of(share: Share) -> str:
    return (
        _("{n:,} of {total:,}").format(n=share.known, total=share.total) if share.total else _NONE
    )


def passed(verdicts: Sequence[Verdict]) -> str:
    judged = [verdict.passed for verdict in verdicts if verdict.passed is not None]
    return _of(Share(sum(judged), len(judged)))


def _listed(words: list[tuple[str, int]]) -> str:
    return ", ".join(f"{word} ({uses:,})" for word, uses in words[:_MISSING_SHOWN]) or _NONE


def _said(verdict: Verdict) -> str:
    shown = 2 if verdict.probe.kind == "sentence" else 5
    answers = verdict.note or "; ".join(answer[:80] for answer in verdict.answers[:shown])
    if verdict.passed is None:
        return answers
    result = _("Pass, at {rank}") if verdict.passed else _("Fail")
    return f"{result.format(rank=verdict.rank)}: {answers}"
