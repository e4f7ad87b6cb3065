"""The relations of the passage in hand: which is selected, which are suggested, and their edits."""

import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Span, SpanKey, State, negated_by_ends
from tlpdesk.corpus.linking import Link, change_links, links_of, possible_links
from tlpdesk.i18n import _
from tlpdesk.text.negation import propose_negation

if TYPE_CHECKING:
    from tlpdesk.gui.passage.hand import Hand


def _refusal(link: Link) -> str:
    words = _("The scheme does not allow “{label}” from {head} to {tail}.")
    return words.format(label=link.label, head=link.head[2], tail=link.tail[2])


class Linker:
    def __init__(self, hand: "Hand") -> None:
        self._hand = hand
        self.selected: Link | None = None
        self.links: list[Link] = []
        self.suggestions: list[Link] = []
        # Each proposal with the time at which it came, and the spans that proposals were made for.
        self._proposed: dict[Link, float] = {}
        self._covered: set[SpanKey] = set()

    @property
    def _marked(self) -> list[Span]:
        return [*self._hand.annotation.spans, *self._hand.suggestions]

    @property
    def is_behind(self) -> bool:
        """Whether there are spans for which no relations have been proposed yet."""
        keys = {span.key for span in self._marked}
        return len(keys) > 1 and not keys <= self._covered

    def start_over(self, proposed: Sequence[Link], spans: Sequence[Span], at: float) -> None:
        """What was showing already keeps its time."""
        self._proposed = {link: self._proposed.get(link, at) for link in proposed}
        self._covered = {span.key for span in spans}

    def offer(self, proposed: Sequence[Link], spans: Sequence[Span]) -> None:
        """Only the links of spans that are new are taken, so that none changes under the hand."""
        new = {span.key for span in spans} - self._covered
        self._proposed |= {link: time.monotonic() for link in proposed if link.ends & new}
        self._covered |= new

    def shown_before(self, moment: float) -> list[Link]:
        return [link for link in self.suggestions if self._proposed[link] < moment]

    def refresh(self) -> None:
        hand, annotation = self._hand, self._hand.annotation
        self.links = links_of(annotation.spans, annotation.relations)
        marked, linked = {span.key for span in self._marked}, {link.ends for link in self.links}
        self.suggestions = [
            link
            for link in (self._proposed if annotation.state is not State.DONE else ())
            if link.ends <= marked
            and link.ends not in linked
            and link.stretches not in annotation.unlinked
            and link.label in hand.desk.relation_types
        ]
        if self.selected not in self.links and self.selected not in self.suggestions:
            self.selected = None

    def select(self, link: Link | None) -> None:
        self._hand.select(None)
        self.selected = link
        self._hand.touched = True
        self._hand.selected.emit(None)

    def cycle(self) -> None:
        """Select the next relation, starting with those of the selected span."""
        links = sorted([*self.links, *self.suggestions], key=lambda link: link.key)
        if self.selected:
            self.select(links[(links.index(self.selected) + 1) % len(links)])
        elif links:
            span = self._hand.span
            self.select(next((k for k in links if span and span.key in k.ends), links[0]))

    def between(self, head: SpanKey, tail: SpanKey) -> list[Link]:
        """The links that the scheme allows from one span to another, and then the other way."""
        types = self._hand.desk.relation_types.values()
        return possible_links(head, tail, types) + possible_links(tail, head, types)

    def likeliest(self, head: SpanKey, tail: SpanKey) -> Link | None:
        """The one link that fits, or one with no label where several do. Where the scheme allows
        only the other direction, that is what was meant."""
        both = self.between(head, tail)
        fitting = [link for link in both if link.head == head] or both
        return Link(head, tail, "") if len(fitting) > 1 else next(iter(fitting), None)

    def around(self, span: Span) -> list[Link]:
        """A link to each span that this one could be linked to: the nearest first, and those that
        it is linked to already last."""
        linked = {end for link in self.links if span.key in link.ends for end in link.ends}

        def order(key: SpanKey) -> tuple[object, ...]:
            return (
                key in linked,
                max(key[0] - span.end, span.start - key[1]),
                key[0] < span.start,
                key,
            )

        others = sorted({other.key for other in self._marked} - {span.key}, key=order)
        found = filter(None, (self.likeliest(span.key, key) for key in others))
        return sorted(found, key=lambda link: (link.ends <= linked, link.head != span.key))

    def add(self, link: Link, instead: Link | None = None) -> None:
        """One that is there already keeps its negation."""
        if old := instead or next((own for own in self.links if own.key == link.key), None):
            negated = old.negated
        else:
            alone = change_links(Annotation(spans=tuple(self._marked)), added=[link])
            negated = propose_negation(self._hand.passage.text, alone).relations[0].negated
        negated = negated or self._has_negated_end(link)
        self._save(instead, replace(link, negated=negated), _("Link as {label}"))

    def _has_negated_end(self, link: Link) -> bool:
        spans = {span.key: span for span in self._marked}
        return link.ends <= spans.keys() and negated_by_ends(spans[link.head], spans[link.tail])

    def point_out_misfits(self) -> None:
        """Relabelling keeps a span's relations, even those that the scheme then rules out."""
        span, desk = self._hand.span, self._hand.desk
        for link in self.links:
            kind = desk.relation_types.get(link.label)
            if (
                span
                and span.key in link.ends
                and kind
                and not kind.fits(link.head[2], link.tail[2])
            ):
                desk.say(_refusal(link), _("Select the relation"), partial(self._revisit, link))

    def _revisit(self, link: Link) -> None:
        if link in self.links:
            self.select(link)

    def reverse(self) -> None:
        if not (link := self.selected):
            return
        if link.turned in self.between(link.head, link.tail):
            self._save(link, replace(link.turned, negated=link.negated), _("Reverse {label}"))
        else:
            self._hand.desk.say(_refusal(link.turned))

    def accept(self) -> None:
        if self.selected in self.suggestions:
            self._save(None, self.selected, _("Accept the link {label}"))

    def negate(self) -> None:
        link = self.selected
        if link and link.negated and self._has_negated_end(link):
            self._hand.desk.say(_("It is negated because one of its ends is. Affirm that span."))
        elif link:
            title = _("Affirm {label}") if link.negated else _("Negate {label}")
            self._save(link, replace(link, negated=not link.negated), title)

    def delete(self) -> None:
        hand = self._hand
        if link := self.selected:
            changed, title = hand.annotation, _("Reject the link {label}")
            if link in self.links:
                changed, title = change_links(changed, [link]), _("Delete the link {label}")
            if any(own.ends == link.ends for own in self._proposed):
                changed = replace(changed, unlinked=(*changed.unlinked, link.stretches))
            hand.save(changed, title.format(label=link.label))
            self.select(None)

    def _save(self, old: Link | None, new: Link, title: str) -> None:
        hand = self._hand
        changed = change_links(hand.annotation, [old] if old else [], [new], hand.suggestions)
        hand.save(changed, title.format(label=new.label))
        self.select(next((link for link in self.links if link.key == new.key), None))
