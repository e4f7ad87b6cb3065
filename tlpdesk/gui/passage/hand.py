"""The passage in hand: its selection, and the edits that keys and clicks make to it."""

import time
from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from tlpdesk.corpus import editing
from tlpdesk.corpus.annotation import EMPTY, Annotation, Range, Span, SpanKey, State
from tlpdesk.corpus.categories import filled_in, set_of, toggled
from tlpdesk.corpus.lexicon import Lexicon, Term, WordRule
from tlpdesk.corpus.linking import change_links
from tlpdesk.corpus.offer import NO_OFFER, Offer
from tlpdesk.corpus.passage import Passage
from tlpdesk.corpus.tags import split_at_edges
from tlpdesk.gui.commands import key_name
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.linker import Linker
from tlpdesk.i18n import _
from tlpdesk.text import selection as selecting
from tlpdesk.text import words as wording
from tlpdesk.text.characters import characters
from tlpdesk.text.negation import propose_negation

NOTHING = Passage(0, "", 0, 0, "", "", {}, State.TODO, EMPTY)
# Suggestions that came this recently cannot have been read, so finishing does not accept them.
_GLANCE_SECONDS = 0.25
# For this long after a passage appears, what the last one taught may still replace its suggestions.
_SETTLING_SECONDS = 0.5
_QUOTED = 24


class Hand(QObject):
    """`span` is the span or suggestion that the selection stands for, if it does."""

    changed = Signal()
    selected = Signal(object)

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self.desk = desk
        self.passage = NOTHING
        self.words: Sequence[Range] = ()
        self.suggestions: list[Span] = []
        self.selection: Range | None = None
        self.span: Span | None = None
        self.linker = Linker(self)
        self._offer = NO_OFFER
        # When each proposed span first showed, and when the passage did.
        self._shown_at: dict[SpanKey, float] = {}
        self._taken_at = 0.0
        self.touched = self._backwards = False
        self._units: dict[bool, Sequence[Range]] = {}
        self._rule: WordRule | None = None
        # The sets in which the user has chosen, and when categories were first suggested.
        self._decided: set[str] = set()
        self._categories_at = 0.0

    @property
    def annotation(self) -> Annotation:
        return self.passage.annotation

    @property
    def _proposed(self) -> list[Span]:
        return [span for span in self._offer.spans if span.label in self.desk.labels]

    def take(self, passage: Passage, offer: Offer = NO_OFFER) -> None:
        """Taking the same passage again, as after an undo, keeps the selection where it can, and
        the suggestions."""
        if passage.id != self.passage.id:
            self.selection = self.span = self.linker.selected = None
            self.touched, self._shown_at, self._taken_at = False, {}, time.monotonic()
            self._decided = set()
            self._propose(offer, 0.0)
        self.passage = passage
        self.words = passage.annotation.words or self.desk.cut(passage.text)
        self.refresh()

    def offer(self, offer: Offer) -> None:
        """Suggestions that come late are shown only if the user has not begun on the passage, and
        replace none that there has been time to read."""
        now = time.monotonic()
        is_read = (
            self.suggestions or self.suggested_categories
        ) and now - self._taken_at > _SETTLING_SECONDS
        if not self.touched and not is_read and offer != self._offer:
            self._propose(offer, now)
            self.refresh()

    def withdraw(self) -> None:
        self._propose(NO_OFFER, 0.0)
        self.refresh()

    def _propose(self, offer: Offer, at: float) -> None:
        if offer.categories != self._offer.categories or not at:
            self._categories_at = at
        self._offer = offer
        self._shown_at = {span.key: self._shown_at.get(span.key, at) for span in offer.spans}
        self.linker.start_over(offer.links, offer.spans, at)

    @property
    def suggested_categories(self) -> tuple[str, ...]:
        own, offered = self.annotation.categories, self._offer.categories
        return tuple(
            name
            for name in filled_in(own, offered)[len(own) :]
            if self.annotation.state is not State.DONE
            and name in self.desk.categories
            and set_of(name) not in self._decided
        )

    def categorise(self, name: str) -> None:
        """Give the passage this category, or take it away. Either ends its set's suggestions."""
        self._decided.add(set_of(name))
        taken = name in self.annotation.categories
        title = _("Remove the category {name}") if taken else _("Give the category {name}")
        self.save(editing.worked_on(toggled(self.annotation, name)), title.format(name=name))

    def reason(self, span: Span) -> str:
        """Why a span is suggested."""
        reasons = dict(zip(self._offer.spans, self._offer.reasons, strict=True))
        return reasons.get(span, "")

    def _open_suggestions(self) -> list[Span]:
        return editing.open_suggestions(self.annotation, self._proposed)

    def _store(self, annotation: Annotation, title: str) -> Passage:
        return self.desk.save(self.passage, annotation, title)

    def refresh(self) -> None:
        self.suggestions = self._open_suggestions()
        self._units = {}
        if (
            self.span
            and self.span not in self.annotation.spans
            and self.span not in self.suggestions
        ):
            self.span = None
        self.linker.refresh()
        self.changed.emit()

    def save(self, annotation: Annotation, title: str) -> None:
        if self.passage.id and annotation != self.annotation:
            self.touched = True
            self.passage = self._store(annotation, title)
            self.words = self.annotation.words or self.words
            self.refresh()

    def units(self, by_character: bool) -> Sequence[Range]:
        """What a selection snaps to. Words are cut where a span starts or ends inside one."""
        if by_character not in self._units:
            marked = [*self.annotation.spans, *self.suggestions]
            self._units[by_character] = (
                characters(self.passage.text)
                if by_character
                else split_at_edges(self.words, marked)
            )
        return self._units[by_character]

    def select(
        self, selection: Range | None, span: Span | None = None, show: int | None = None
    ) -> None:
        self.selection, self.span, self._backwards = selection, span, False
        self.linker.selected = None
        self.touched |= selection is not None
        self.selected.emit(selection[0] if show is None and selection else show)

    def select_span(self, span: Span) -> None:
        self.select((span.start, span.end), span)

    def move(self, forwards: bool, by_character: bool) -> None:
        if units := self.units(by_character):
            here = self.selection
            if by_character and here and here not in units:
                self.select(selecting.unit_at(units, here[0] if forwards else here[1] - 1))
            else:
                self.select(selecting.step(units, here, forwards))

    def extend(self, forwards: bool, by_character: bool) -> None:
        """As in a text editor: a selection of one unit grows in either direction."""
        units, here = self.units(by_character), self.selection
        if here is None:
            self.move(forwards, by_character)
            return
        backwards = self._backwards
        if (
            not self.span
            and selecting.move_edge(units, here, end=not backwards, forwards=backwards) == here
        ):
            backwards = not forwards
        self.move_edge(not backwards, forwards, by_character)
        self._backwards = backwards

    def move_edge(self, end: bool, forwards: bool, by_character: bool) -> None:
        if self.selection:
            units = self.units(by_character)
            moved = selecting.move_edge(units, self.selection, end=end, forwards=forwards)
            self.resize(moved)
            self.selected.emit(moved[1] - 1 if end else moved[0])

    def cycle(self, forwards: bool) -> None:
        """Select the next span or suggestion."""
        self._cycle_through([*self.annotation.spans, *self.suggestions], forwards)

    def _cycle_through(self, marked: list[Span], forwards: bool) -> None:
        marked.sort(key=lambda span: span.key)
        if not marked:
            return
        here = self.span.key if self.span else (*(self.selection or (-1, -1)), "")
        if forwards:
            self.select_span(next((span for span in marked if span.key > here), marked[0]))
        else:
            self.select_span(next((span for span in marked[::-1] if span.key < here), marked[-1]))

    def resize(self, to: Range) -> None:
        if self.span and to != self.selection:
            self._replace(replace(self.span, start=to[0], end=to[1]), _("Resize “{text}”"))
        elif not self.span:
            self.select(to)

    def label(self, name: str) -> None:
        if not self._require_selection():
            return
        marked = (*self.annotation.spans, *self.suggestions)
        self.span = self.span or next(
            (s for s in marked if (s.start, s.end) == self.selection), None
        )
        if self.span and self.span.label == name:
            self.accept()
            self.selected.emit(None)
        elif self.selection:
            old = self.span or self._with_negation(Span(*self.selection, name))
            self._replace(replace(old, label=name), _("Label “{text}” as {label}"))
            self.linker.point_out_misfits()

    def _with_negation(self, span: Span) -> Span:
        around = Annotation(spans=(span, *self.annotation.spans))
        return propose_negation(self.passage.text, around).spans[0]

    def negate(self) -> None:
        if self.linker.selected:
            self.linker.negate()
        elif span := self.span or (self.selection and self.span_around(self.selection)):
            title = _("Affirm “{text}”") if span.negated else _("Negate “{text}”")
            changed = editing.negate(
                editing.accept(self.annotation, [span]), span.key, not span.negated
            )
            self.save(changed, title.format(text=self._quote(span)))
            self._select_saved(span)
        else:
            self.desk.say(_("Select a span or a relation first."))

    def _replace(self, new: Span, title: str) -> None:
        """Put `new` in place of the selected span or suggestion, or beside them all."""
        new, old = replace(new, suggested=False, confidence=None), self.span
        if old in self.annotation.spans:
            changed = editing.change_span(self.annotation, self.annotation.spans.index(old), new)
        else:
            changed = editing.add_spans(self.annotation, [new])
        if old and old.key != new.key and old.key in self._shown_at:
            changed = editing.reject(changed, old)
        self.save(changed, title.format(text=self._quote(new), label=new.label))
        self._select_saved(new)

    def _select_saved(self, span: Span) -> None:
        saved = next((own for own in self.annotation.spans if own.key == span.key), None)
        self.select((span.start, span.end), saved)

    def accept(self) -> None:
        self.linker.accept()
        if self.span in self.suggestions and (span := self.span):
            title = _("Accept “{text}”").format(text=self._quote(span))
            self.save(editing.accept(self.annotation, [span]), title)
            self._select_saved(span)

    def delete(self) -> None:
        """With nothing selected, it rejects the first suggestion."""
        if self.linker.selected:
            self.linker.delete()
            return
        span = self.span or self._innermost()
        if span is None:
            return
        changed, title = self.annotation, _("Reject “{text}”")
        if span in changed.spans:
            changed = editing.change_span(changed, changed.spans.index(span), None)
            title = _("Delete “{text}”")
        if span.key in self._shown_at:
            changed = editing.reject(changed, span)
        self.save(changed, title.format(text=self._quote(span)))
        self.select((span.start, span.end) if self.selection else None)

    def _innermost(self) -> Span | None:
        if self.selection is None:
            return self.suggestions[0] if self.suggestions else None
        return self.span_around(self.selection)

    def span_around(self, place: Range) -> Span | None:
        marked = (*self.annotation.spans, *self.suggestions)
        around = (span for span in marked if span.start <= place[0] and place[1] <= span.end)
        return min(around, key=lambda span: span.end - span.start, default=None)

    def finished(self) -> Annotation:
        """The annotation with every suggestion that there has been time to see."""
        if self.annotation.state is State.DONE:
            return self.annotation
        moment = time.monotonic() - _GLANCE_SECONDS
        shown = [span for span in self._proposed if self._shown_at[span.key] < moment]
        seen = [span for span in self.suggestions if self._shown_at[span.key] < moment]
        done = editing.finish(self.annotation, seen, shown)
        if self._categories_at < moment:
            done = replace(done, categories=done.categories + self.suggested_categories)
        return change_links(done, added=self.linker.shown_before(moment))

    def set_state(self, state: State, title: str) -> None:
        self.save(replace(self.annotation, state=state), title)

    def split_or_join(self) -> None:
        if self._require_selection() and self.selection:
            self._correct(wording.split_or_join(self.passage.text, self.words, *self.selection))

    def toggle_boundary(self, at: int) -> None:
        self._correct(wording.toggle_boundary(self.passage.text, self.words, at))

    def _correct(self, words: Sequence[Range]) -> None:
        if not (differing := set(words) ^ set(self.words)):
            return
        start, end = min(differing)[0], max(word[1] for word in differing)
        self._rule = rule = wording.rule_for(self.passage.text, words, start, end)
        title = _("Cut as {pieces}").format(pieces=" | ".join(rule.pieces)[: 3 * _QUOTED])
        self.save(replace(self.annotation, words=tuple(words)), title)
        offer = _("Apply everywhere ({key})").format(key=key_name("everywhere"))
        self.desk.say(title, offer, self.apply_everywhere)

    def apply_everywhere(self) -> None:
        if rule := self._rule:
            self.desk.write_undoably(lambda: self.desk.project.terms.cut_everywhere(rule))
        else:
            self.desk.say(_("Join or split some words first."))

    def add_term(self) -> None:
        if self._require_selection() and (place := self.selection):
            desk, passage = self.desk, self.passage
            # Everyone can read the terms at once, so a blind annotator's label stays out of them.
            label = self.span.label if self.span and desk.standing.decides else None
            term = Term(passage.text[slice(*place)], label)
            # Terms leave corrected words alone, but here the user has pointed at this very place.
            alone = wording.Segmenter(Lexicon((term,)))(passage.text)
            if place not in (passage.annotation.words or alone):
                words = tuple(wording.impose(passage.text, self.words, [place]))
                self.save(replace(self.annotation, words=words), _("Join words"))
            desk.write_undoably(lambda: desk.project.terms.add(term))

    def _require_selection(self) -> bool:
        if self.selection is None:
            self.desk.say(_("Select some words first: drag over them, or use the arrow keys."))
        return self.selection is not None

    def _quote(self, span: Span) -> str:
        text = self.passage.text[span.start : span.end]
        return text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
