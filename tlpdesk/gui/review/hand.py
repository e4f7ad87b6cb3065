"""The ruling in hand, and how it takes spans, relations and words from the versions."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import QObject

from tlpdesk.corpus.annotation import EMPTY, Annotation, Span, State
from tlpdesk.corpus.categories import filled_in, set_of
from tlpdesk.corpus.linking import Link, change_links
from tlpdesk.corpus.passage import Passage
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.hand import NOTHING, Hand
from tlpdesk.gui.passage.linker import Linker
from tlpdesk.i18n import _
from tlpdesk.review import disputes
from tlpdesk.text.words import impose

_WORD = _("word")


def bare(span: Span) -> Span:
    return Span(*span.key, negated=span.negated)


def _in_order(link: Link) -> tuple[object, ...]:
    return sorted(link.ends), link.key, link.negated


class RulingLinker(Linker):
    """The versions' differing relations stand in for suggestions."""

    _hand: "RulingHand"

    def refresh(self) -> None:
        selected = self.selected
        super().refresh()
        self.suggestions = [link for link in self._hand.disputed_links if link not in self.links]
        if selected in self.suggestions:
            self.selected = selected

    def accept(self) -> None:
        if self.selected:
            self._hand.toggle_link(self.selected)

    def _save(self, old: Link | None, new: Link, title: str) -> None:
        """Changing a version's relation takes it, changed."""
        if old in self.suggestions and old:
            self._hand.take_link(old, new)
        else:
            super()._save(old, new, title)


class RulingHand(Hand):
    """It starts from what all agree on. The disputed spans stand in for suggestions, so that Tab
    goes through them and Space takes one."""

    stored = NOTHING
    versions: Sequence[Annotation] = ()
    disputed: frozenset[Span] = frozenset()
    # Each version's disputed words, to be drawn like spans.
    cuts: Sequence[Sequence[Span]] = ()
    # Each version's relations that not all have, or that the standing ruling lacks.
    version_links: Sequence[Sequence[Link]] = ()

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent, desk)
        self.linker = RulingLinker(self)
        self._contested: set[Link] = set()

    @property
    def disputed_links(self) -> list[Link]:
        return list(dict.fromkeys(link for own in self.version_links for link in own))

    def open(self, passage: Passage, versions: Sequence[Annotation]) -> None:
        self.stored, self.versions = passage, versions
        own = passage.annotation
        compared = [*versions, own] if own.state is State.DONE else versions
        found = disputes.differences(compared)
        self.disputed = frozenset(
            bare(s) for d in found for option in d.options for s in option if s.label
        )
        self.version_links = disputes.unshared_links(compared)[: len(versions)]
        self._contested = {link for own in disputes.disputed_links(compared) for link in own}
        self.cuts = [
            [
                Span(*s.key[:2], _WORD)
                for d in found
                if d.kind is disputes.Kind.WORDS
                for s in d.options[index]
            ]
            for index in range(len(versions))
        ]
        if own.state is State.TODO and versions:
            start = self.completed(disputes.agreed(versions))
            own = replace(start, words=own.words or start.words, note=own.note)
        if any(self.cuts) and own.words is None:
            own = replace(own, words=next(version.words for version in versions if version.words))
        self.take(replace(passage, annotation=own))

    def completed(self, version: Annotation) -> Annotation:
        """With the categories that annotators never saw, such as a column's, wherever it has
        none of their set. Once there is a ruling, those are its own in the sets they left alone."""
        own = self.stored.annotation
        chosen = {set_of(name) for other in self.versions for name in other.categories}
        unseen = (c for c in own.categories if own.state is State.TODO or set_of(c) not in chosen)
        return replace(version, categories=filled_in(version.categories, unseen))

    @property
    def suggested_categories(self) -> tuple[str, ...]:
        """The versions' that the ruling lacks."""
        offered = dict.fromkeys(name for version in self.versions for name in version.categories)
        return tuple(name for name in offered if name not in self.annotation.categories)

    def _open_suggestions(self) -> list[Span]:
        return sorted(
            self.disputed - set(map(bare, self.annotation.spans)), key=lambda span: span.key
        )

    def _store(self, annotation: Annotation, title: str) -> Passage:
        self.stored = self.desk.save(self.stored, annotation, title)
        return self.stored

    def accept(self) -> None:
        self.linker.accept()
        self._take_selected()

    def negate(self) -> None:
        self._take_selected()
        super().negate()

    def _replace(self, new: Span, title: str) -> None:
        self._take_selected()
        super()._replace(new, title)

    def _take_selected(self) -> None:
        """A version's span is taken before it is changed, so that it brings its relations."""
        if self.span in self.suggestions and self.span:
            self.toggle(self.span)

    def toggle(self, span: Span, version: int | None = None) -> None:
        """Take one span of a version, in place of its rivals, or put it back."""
        span, ruling = bare(span), self.annotation
        if any(span in own for own in self.cuts):
            words = impose(self.passage.text, self.words, [(span.start, span.end)])
            self.save(replace(ruling, words=tuple(words)), _("Take a word"))
            return
        if span in map(bare, ruling.spans):
            self.save(
                ruling.map_spans(lambda _at, s: None if bare(s) == span else s), _("Drop a span")
            )
            return
        # A span that only the standing ruling had is in no version.
        asked = self.versions if version is None else [self.versions[version]]
        holder = next((v for v in asked if span in map(bare, v.spans)), EMPTY)
        self.save(self._with(ruling, span, holder), _("Take a span"))
        self.select_span(span)

    def _with(self, ruling: Annotation, span: Span, version: Annotation) -> Annotation:
        rivals = self.disputed - set(map(bare, version.spans))

        def unless_rival(_at: int, own: Span) -> Span | None:
            overlaps = own.start < span.end and span.start < own.end
            return None if own.key == span.key or (overlaps and bare(own) in rivals) else own

        return disputes.with_span(ruling.map_spans(unless_rival), span, version)

    def _version_with(self, link: Link) -> Annotation:
        return next(version for version in self.versions if link in disputes.links(version))

    def toggle_link(self, link: Link) -> None:
        """Take one relation of a version, or put it back."""
        if link not in self.disputed_links:
            return
        ruled = disputes.landed(link, self.annotation, self._version_with(link))
        if ruled in disputes.links(self.annotation):
            self.save(change_links(self.annotation, [ruled]), _("Drop a relation"))
            self.linker.select(link)
        else:
            self.take_link(link, link)

    def take_link(self, link: Link, changed: Link) -> None:
        """It brings the spans that it needs, and displaces others' relations between them."""
        ruling, version = self.annotation, self._version_with(link)
        for span in map(bare, version.spans):
            ruled = {own.key for own in ruling.spans}
            if span.key in disputes.landed(link, ruling, version).ends - ruled:
                ruling = self._with(ruling, span, version)
        taken = disputes.landed(changed, ruling, version)
        siblings = [k for k in disputes.links(version) if k != link]
        kept = {disputes.landed(k, ruling, version) for k in siblings}
        rivals = [k for k in disputes.links(ruling) if k.ends == taken.ends and k not in kept]
        self.save(change_links(ruling, rivals, [taken]), _("Take a relation"))
        self.linker.select(link if changed == link else taken)

    def delete(self) -> None:
        if self.span in self.annotation.spans or self.linker.selected in self.linker.links:
            super().delete()

    def cycle(self, forwards: bool) -> None:
        """Through the disputed spans, and then the relations that are disputed in their own
        right."""
        links = sorted(self._contested.intersection(self.disputed_links), key=_in_order)
        stops: list[Span | Link] = [*sorted(self.disputed, key=disputes.claim), *links]
        here = self.linker.selected or (self.span and bare(self.span))
        if not stops:
            super().cycle(forwards)
            return
        at = stops.index(here) if here in stops else -1 if forwards else 0
        stop = stops[(at + (1 if forwards else -1)) % len(stops)]
        if isinstance(stop, Link):
            self.linker.select(stop)
        else:
            self.select_span(next((s for s in self.annotation.spans if bare(s) == stop), stop))
