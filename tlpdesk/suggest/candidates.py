"""Turns the model's chances for families into labelled candidates, and says why one is offered."""

from typing import NamedTuple

import numpy as np

from tlpdesk.corpus.annotation import SpanKey
from tlpdesk.i18n import _, ngettext
from tlpdesk.suggest.lessons import Lesson
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.model import FAINT, Chances
from tlpdesk.suggest.notebook import Labels
from tlpdesk.suggest.sheet import Marks


class Candidate(NamedTuple):
    """Its string has had this label `labelled` times out of `occurred`. `term` says that the terms
    give it this label, and `witnessed` that the trained model does."""

    chance: float
    labelled: int = 0
    occurred: int = 0
    rejected: int = 0
    term: bool = False
    witnessed: bool = False

    @property
    def refused(self) -> bool:
        return self.rejected > self.labelled

    def reason(self, label: str) -> str:
        if self.labelled:
            said = ngettext(
                "labelled {label} {n:,} of {all:,} time",
                "labelled {label} {n:,} of {all:,} times",
                self.occurred,
            )
            return said.format(label=label, n=self.labelled, all=self.occurred)
        if self.term:
            return _("{label} in the terms").format(label=label)
        if self.witnessed:
            return _("found by the trained model, {chance:.0%} sure").format(chance=self.chance)
        return _("like earlier spans, {chance:.0%} sure").format(chance=self.chance)


Candidates = dict[SpanKey, Candidate]


def name(lesson: Lesson, chances: Chances, memory: Memory, labels: Labels) -> Candidates:
    """A family's chance is shared among its labels. A term never labelled keeps its own."""
    sheet, start = lesson.sheet, lesson.start
    terms = {(a, b): label for a, b, label in np.transpose(lesson.terms).tolist() if label >= 0}
    found: dict[tuple[int, int, int], float] = {}
    likely = chances.families > FAINT
    for family in (np.flatnonzero(likely[:, 1:].any(0)) + 1).tolist():
        own, members = likely[:, family], labels.members(family)
        first, last = chances.first[own], chances.last[own]
        shares = np.ones((len(first), len(members)))
        if len(members) > 1:
            shares = memory.name(sheet, first + start, last + start, members)
        spans, totals = (
            list(zip(first.tolist(), last.tolist(), strict=True)),
            chances.families[own, family],
        )
        for at, span in enumerate(spans if terms else ()):
            if (
                span in terms
                and labels.families[terms[span]] == family
                and not memory.knows(sheet, span[0] + start, span[1] + start)
            ):
                found[*span, terms[span]], shares[at] = float(totals[at]), 0
        shares *= totals[:, None]
        for at, member in np.argwhere(shares > FAINT).tolist():
            found[*spans[at], int(members[member])] = float(shares[at, member])
    first, last, numbers = np.array(list(found), np.intp).reshape(-1, 3).T
    marks, units = Marks(first + start, last + start, numbers), sheet.units
    origin = units.origins[units.owners[start]]
    starts, ends = units.starts[marks.first] - origin, units.ends[marks.last] - origin
    rows = np.transpose([starts, ends, *memory.history(sheet, marks)]).tolist()
    return {
        (begin, end, labels.names[label]): Candidate(
            min(chance, 1), labelled, occurred, rejected, terms.get((a, b)) == label
        )
        for ((a, b, label), chance), (begin, end, labelled, occurred, rejected) in zip(
            found.items(), rows, strict=True
        )
    }
