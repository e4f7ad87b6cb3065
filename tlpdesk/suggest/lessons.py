"""Prepares pages for the model: their units, their clues and the terms in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.suggest.clues import Clues, describe
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.notebook import Labels, Page
from tlpdesk.suggest.sheet import Cells, Marks, Sheet, page_cells
from tlpdesk.taggers.arrays import Flags
from tlpdesk.text.matching import Matcher, longest_first


@dataclass(frozen=True)
class Lesson:
    """One page of a sheet, whose units begin at `start`. `spans` and `terms` count units from
    there. `outer` says which spans lie in no other, and a term without a label has -1."""

    page: Page
    sheet: Sheet
    start: int
    clues: Clues
    spans: Marks
    outer: Flags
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
        lessons = []
        for page, start, stop in zip(pages, bounds[:-1], bounds[1:], strict=True):
            if start < stop:
                own_clues = Clues._make(own[start:stop] for own in clues)
                spans, places = sheet.spans.between(start, stop)
                own_terms, outer = terms.between(start, stop)[0], sheet.outer[places]
                lessons.append(Lesson(page, sheet, start, own_clues, spans, outer, own_terms))
        return lessons

    def _terms(self, text: str, labels: Labels) -> list[tuple[int, int, int]]:
        plain = {(start, end): -1 for start, end, _none in self._plain.find_all(text)}
        labelled = longest_first(self._labelled.find_all(text))
        found = plain | {(start, end): labels.number(label) for start, end, label in labelled}
        return [(start, end, label) for (start, end), label in found.items()]
