"""Turns the model's chances for families into labelled candidates, and says why one is offered."""

from typing import NamedTuple

import numpy as np

from tlpdesk.corpus.annotation import SpanKey
from tlpdesk.i18n import _, ngettext
from tlpdesk.suggest.lessons import Lesson
from tlpdesk.suggest.memory import Memory
from tlpdesk.suggest.model import FAINT, Chances
from tlpdesk.suggest.sheet import Marks

# The chance of a term that nobody has labelled or rejected yet: enough where nothing else fits.
_UNTRIED_TERM = 0.53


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


def _share_out(
    lesson: Lesson, chances: Chances, memory: Memory
) -> dict[tuple[int, int, int], float]:
    """Shares each family's chance among its labels. The keys are first unit, last unit, label."""
    found: dict[tuple[int, int, int], float] = {}
    likely = chances.families > FAINT
    for family in (np.flatnonzero(likely[:, 1:].any(0)) + 1).tolist():
        own, members = likely[:, family], memory.labels.members(family)
        first, last = chances.first[own], chances.last[own]
        shares = np.ones((len(first), len(members)))
        if len(members) > 1:
            shares = memory.name(lesson.sheet, first + lesson.start, last + lesson.start, members)
        shares *= chances.families[own, family][:, None]
        at, member = np.nonzero(shares > FAINT)
        keys = zip(first[at].tolist(), last[at].tolist(), members[member].tolist(), strict=True)
        found |= dict(zip(keys, shares[at, member].tolist(), strict=True))
    return found


def name(lesson: Lesson, chances: Chances | None, memory: Memory) -> Candidates:
    """A term whose string was never labelled has the label that the terms give it."""
    sheet, start, labels = lesson.sheet, lesson.start, memory.labels
    found = _share_out(lesson, chances, memory) if chances else {}
    terms = {(a, b): label for a, b, label in np.transpose(lesson.terms).tolist() if label >= 0}
    untried = {
        span: 0.0 for span in terms if not memory.knows(sheet, span[0] + start, span[1] + start)
    }
    for key in [key for key in found if key[:2] in untried]:
        untried[key[:2]] += found.pop(key)
    found |= {(*span, terms[span]): max(own, _UNTRIED_TERM) for span, own in untried.items()}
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
