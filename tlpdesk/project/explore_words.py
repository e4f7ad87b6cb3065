"""Counts a project's words by any recipe, saved or still being edited."""

from itertools import groupby

from msgspec import Struct

from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.passage import Passage
from tlpdesk.progress import Progress, silent
from tlpdesk.project.project import Project
from tlpdesk.vectors.recipe import Recipe, Tokenizer
from tlpdesk.vectors.statistics import Phrase, Statistics

_LISTED = 300


class Counted(Struct, frozen=True):
    """`before` and `after` are each word's uses, commonest first. `example` is a passage's text."""

    summary: Grid[None]
    before: list[int]
    after: list[int]
    lists: dict[str, list[Phrase]]
    example: str


class WordCounter:
    """It reads the passages again only when the project has changed."""

    def __init__(self, project: Project, progress: Progress = silent) -> None:
        self._project, self._progress = project, progress
        self._version = -1
        self._passages: list[Passage] = []
        self._last: tuple[Recipe, Statistics] | None = None

    def _tokenizer(self, recipe: Recipe) -> Tokenizer:
        project = self._project
        if (version := project.version) != self._version:
            self._version, self._passages, self._last = version, list(project.passages), None
        segmenter = project.segmenter()
        corrected = {p.text: words for p in self._passages if (words := p.annotation.words)}
        return Tokenizer(
            recipe, lambda text: corrected.get(text) or segmenter(text), project.terms.lexicon()
        )

    def statistics(self, recipe: Recipe) -> Statistics:
        tokenize = self._tokenizer(recipe)
        if self._last is None or self._last[0] != recipe:
            runs = groupby(self._passages, lambda passage: passage.document)
            documents = ([passage.text for passage in run] for _id, run in runs)
            self._last = recipe, Statistics(documents, tokenize, self._progress)
        return self._last[1]

    def count(self, recipe: Recipe) -> Counted:
        found = self.statistics(recipe)
        sides = found.before.frequencies(), found.after.frequencies()
        # A short text with marks and digits shows the most of what a recipe does.
        example = max(
            (passage.text for passage in self._passages[:500]),
            key=lambda text: (len(text) <= 70, len({c for c in text if not c.isalpha()})),
            default="",
        )
        return Counted(found.grid(), *sides, found.lists(_LISTED), " ".join(example[:200].split()))

    def preview(self, recipe: Recipe, text: str) -> list[str]:
        return self._tokenizer(recipe)(text)

    def passages_with(self, recipe: Recipe, phrase: Phrase) -> list[int]:
        return [self._passages[row].id for row in self.statistics(recipe).rows_with(phrase)]
