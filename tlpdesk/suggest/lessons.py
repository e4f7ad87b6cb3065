"""Prepares pages for the model: their units, their clues and the terms in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.suggest.clues import Clues, describe
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.notebook import Labels, Page
from tlpdesk.suggest.sheet import Cells, Marks, Sheet, page_cells
from tlpdesk.text.matching import Matcher, longest_first


@dataclass(frozen=True)
class Lesson:
    """One page of a sheet, whose units begin at `start`. `terms` counts units from there, and its
    labels are -1 for a term that has none."""

    page: Page
    sheet: Sheet
    start: int
    clues: Clues
    terms: Marks

    def __len__(self) -> int:
        return len(self.clues.pauses)

    def cells(self, memory: Memory) -> Cells:
        widest_term = int((self.terms.last - self.terms.first).max(initial=0)) + 1
        return page_cells(len(self), max(memory.reach, widest_term))


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        names = {name: term.label for term in lexicon.terms for name in (term.text, *term.aliases)}
        self._plain = Matcher({name: None for name, label in names.items() if not label})
        self._labelled = Matcher({name: label for name, label in names.items() if label})

    def read(self, pages: Sequence[Page], labels: Labels) -> list[Lesson]:
        """A lesson for each page that is not blank."""
        sheet = Sheet(pages)
        if not len(sheet.units):
            return []
        clues, bounds = describe(sheet.units), sheet.units.bounds.tolist()
        terms = sheet.locate([self._terms(page.text, labels) for page in pages])
        cuts = np.searchsorted(terms.first, bounds).tolist()
        lessons = []
        for number, page in enumerate(pages):
            start, stop = bounds[number : number + 2]
            if start < stop:
                first, last, named = (own[cuts[number] : cuts[number + 1]] for own in terms)
                own_clues = Clues._make(own[start:stop] for own in clues)
                own_terms = Marks(first - start, last - start, named)
                lessons.append(Lesson(page, sheet, start, own_clues, own_terms))
        return lessons

    def _terms(self, text: str, labels: Labels) -> list[tuple[int, int, int]]:
        plain = {(start, end): -1 for start, end, _none in self._plain.find_all(text)}
        labelled = longest_first(self._labelled.find_all(text))
        found = plain | {(start, end): labels.number(label) for start, end, label in labelled}
        return [(start, end, label) for (start, end), label in found.items()]
