"""Label once, everywhere: a string's other occurrences, and the passages that are identical."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import regex
from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus import editing
from tlpdesk.corpus.annotation import Annotation, Span, State
from tlpdesk.corpus.passage import Passage
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.corpus.scheme import Kind
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.browsing import as_passage, checked_row
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Draft, Gate, Write
from tlpdesk.project.labels import unknown_label
from tlpdesk.store import annotations, occurrences, passages
from tlpdesk.store.codec import EMPTY_BODY
from tlpdesk.store.database import Connection
from tlpdesk.text.characters import HAN, fold
from tlpdesk.text.matching import Matcher, longest_first
from tlpdesk.text.negation import propose_negation
from tlpdesk.text.words import Segmenter

MOST_OCCURRENCES = 20_000
_CONTEXT = 60


class Occurrence(Struct, frozen=True, gc=False):
    """`label` is what exactly this stretch has now. `caveat` says why it is better left as it is,
    and one that is `locked` is someone else's work."""

    passage: int
    start: int
    end: int
    before: str
    text: str
    after: str
    state: State
    label: str
    caveat: str
    locked: bool


class Found(NamedTuple):
    """Without `complete`, there are more occurrences than are listed at a time."""

    occurrences: list[Occurrence]
    complete: bool


class Occurrences:
    def __init__(self, gate: Gate, segmenter: Callable[[], Segmenter]) -> None:
        self._gate, self._segmenter = gate, segmenter

    def find(self, text: str, label: str) -> Found:
        """Where the text occurs without this label, whatever its case and width."""
        matcher, cut = Matcher({text: None}), self._segmenter()
        found: list[Occurrence] = []
        with self._gate.database.read() as db:
            view, codec = self._gate.standing(db).view, self._gate.codec(db)
            pks = occurrences.holding(db, view, _patterns(text))
            for start in range(0, len(pks), 2000):
                rows = passages.get_passages(db, view, pks[start : start + 2000])
                hits = {r: places for r in rows if (places := matcher.find_all(r.text))}
                theirs = self._of_others(db, [row.pk for row in hits])
                for row, places in hits.items():
                    passage = as_passage(codec, row)
                    found += _occurrences(passage, places, label, row.pk in theirs, cut)
                if len(found) > MOST_OCCURRENCES:
                    break
        return Found(found[:MOST_OCCURRENCES], len(found) <= MOST_OCCURRENCES)

    def label(self, chosen: Iterable[Occurrence], label: str) -> Change:
        """Label or relabel them in one step. A passage that was not finished becomes a draft."""
        by_passage: dict[int, list[Occurrence]] = defaultdict(list)
        for occurrence in chosen:
            by_passage[occurrence.passage].append(occurrence)
        with self._gate.write(_("Label as {label} everywhere").format(label=label)) as write:
            if (Kind.SPAN, label) not in write.codec.ids:
                raise unknown_label(write.codec, label)
            changed, count = [], 0
            for passage in self._own(write, list(by_passage)):
                changed.append((passage, _labelled(passage, by_passage[passage.id], label)))
                count += len(by_passage[passage.id])
            _store(write, changed)
            words = ngettext(
                "Labelled {n:,} occurrence as {label}.",
                "Labelled {n:,} occurrences as {label}.",
                count,
            )
            write.change.notices.append(words.format(n=count, label=label))
            if left := sum(map(len, by_passage.values())) - count:
                words = _("Left as they are, because they are someone else's work: {n:,}.")
                write.change.notices.append(words.format(n=left))
        return write.change

    def identical(self, passage: Passage) -> list[int]:
        """The open passages with the same text on which nobody else has worked."""
        with self._gate.database.read() as db:
            view = self._gate.standing(db).view
            pks = occurrences.open_twins(db, view, passage.id, passage.text)
            theirs = self._of_others(db, pks)
        return [pk for pk in pks if pk not in theirs]

    def finish_identical(self, passage: Passage, annotation: Annotation) -> Change:
        """Finish a passage, and the identical ones with it, in one step. A draft that holds
        something else is left."""
        done = replace(annotation, state=State.DONE)
        with self._gate.write(_("Finish identical passages")) as write:
            checked_row(write, passage, done)
            view = self._gate.standing(write.db).view
            twins = self._own(
                write, occurrences.open_twins(write.db, view, passage.id, passage.text)
            )
            changed = [(passage, done)] + [
                (twin, _copied(done, twin.annotation))
                for twin in twins
                if twin.annotation.claims() <= done.claims()
            ]
            _store(write, changed)
            words = ngettext("Finished {n:,} passage.", "Finished {n:,} passages.", len(changed))
            write.change.notices.append(words.format(n=len(changed)))
            if left := len(twins) + 1 - len(changed):
                words = _("Drafts with other labels, which were left: {n:,}.")
                write.change.notices.append(words.format(n=left))
        return write.change

    def _of_others(self, db: Connection, pks: Sequence[int]) -> set[int]:
        """Where the user's edit would stand in place of another's. Gold overrules annotators, and
        several decision-makers share it. An annotator's layer is theirs alone."""
        person = self._gate.standing(db).person
        if person.layer != GOLD:
            return set()
        theirs = set()
        for pk, layers in annotations.heads(db, pks).items():
            worked = {layer: head for layer, head in layers.items() if head.body != EMPTY_BODY}
            if gold := worked.get(GOLD):
                by_hand = not gold.origin.startswith("import")
                if gold.origin.startswith("auto") or (by_hand and gold.author != person.id):
                    theirs.add(pk)
            elif worked:
                theirs.add(pk)
        return theirs

    def _own(self, write: Write, pks: Sequence[int]) -> list[Passage]:
        theirs, view = self._of_others(write.db, pks), self._gate.standing(write.db).view
        rows = passages.get_passages(write.db, view, [pk for pk in pks if pk not in theirs])
        return [as_passage(write.codec, row) for row in rows]


def _patterns(text: str) -> set[str]:
    """What a database can narrow the search by. It folds the case of ASCII alone, and knows nothing
    of width. So all but Han is left open, or else the wide spellings are asked for as well."""
    folded = fold(text[:200])
    if HAN.search(folded):
        return {"%" + regex.sub(r"\P{Han}", "_", folded) + "%"}
    narrow = regex.sub(r"[^!-~]|[%_\\]", "_", folded)
    wide = (
        regex.sub(r"[^_]", lambda found: chr(ord(found[0]) + 0xFEE0), spelling)
        for spelling in (narrow, narrow.upper(), narrow.capitalize())
    )
    return {f"%{spelling}%" for spelling in (narrow, *wide)}


def _occurrences(
    passage: Passage, places: list[tuple[int, int, None]], label: str, locked: bool, cut: Segmenter
) -> Iterable[Occurrence]:
    text, annotation = passage.text, passage.annotation
    edges = {edge for word in annotation.words or cut(text) for edge in word}
    rejected = {span.key for span in annotation.rejected}
    for start, end, _none in longest_first(places):
        near = [span for span in annotation.spans if span.start < end and start < span.end]
        same = [span.label for span in near if (span.start, span.end) == (start, end)]
        if label in same:
            continue
        caveat = ""
        if locked:
            caveat = _("Someone else's work")
        elif same:
            caveat = _("Labelled {label}").format(label=same[0])
        elif around := [span for span in near if span.start < start or end < span.end]:
            caveat = _("In another span, {label}").format(label=around[0].label)
        elif (start, end, label) in rejected:
            caveat = _("Rejected before")
        elif not {start, end} <= edges:
            caveat = _("Inside a word")
        elif passage.state is State.DONE:
            caveat = _("Finished without it")
        pieces = text[max(0, start - _CONTEXT) : start], text[start:end], text[end : end + _CONTEXT]
        now = same[0] if same else ""
        yield Occurrence(passage.id, start, end, *pieces, passage.state, now, caveat, locked)


def _labelled(passage: Passage, chosen: Iterable[Occurrence], label: str) -> Annotation:
    annotation, new = passage.annotation, []
    for occurrence in chosen:
        place = occurrence.start, occurrence.end
        at = next((at for at, s in enumerate(annotation.spans) if s.key[:2] == place), None)
        if at is None:
            new.append(Span(*place, label))
        else:
            relabelled = replace(annotation.spans[at], label=label, suggested=False)
            annotation = editing.change_span(annotation, at, relabelled)
    around = Annotation(spans=(*new, *annotation.spans))
    return editing.add_spans(annotation, propose_negation(passage.text, around).spans[: len(new)])


def _copied(done: Annotation, own: Annotation) -> Annotation:
    return replace(
        done, words=own.words or done.words, note=own.note, question=own.question, rejected=()
    )


def _store(write: Write, changed: Iterable[tuple[Passage, Annotation]]) -> None:
    layer, encode = write.person.layer, write.codec.encode
    write.revise(
        [
            Draft(p.id, layer, "edit", encode(new, p.start))
            for p, new in changed
            if new != p.annotation
        ]
    )
