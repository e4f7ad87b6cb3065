"""A correction that the audit proposes. Importing this loads no heavy library."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range, Span, SpanKey
from tlpdesk.i18n import _

# The least chance of a fix that is put before a person.
WORTH_A_LOOK = 0.1
_LONGEST_QUOTE = 60


def quoted(text: str, span: SpanKey) -> str:
    string = text[span[0] : span[1]]
    return f"“{string if len(string) <= _LONGEST_QUOTE else string[:_LONGEST_QUOTE] + '…'}”"


class Action(StrEnum):
    ADD = "add"
    DELETE = "delete"
    RELABEL = "relabel"
    RESIZE = "resize"


class Fix(Struct, frozen=True, gc=False):
    """`new` takes the place of the `old` spans. There are several only where it joins them."""

    old: tuple[SpanKey, ...]
    new: SpanKey | None

    @property
    def action(self) -> Action:
        if self.new is None:
            return Action.DELETE
        if not self.old:
            return Action.ADD
        return Action.RELABEL if self.old[0][:2] == self.new[:2] else Action.RESIZE

    @property
    def spans(self) -> tuple[SpanKey, ...]:
        return (*self.old, self.new) if self.new else self.old

    @property
    def reach(self) -> Range:
        return min(span[0] for span in self.spans), max(span[1] for span in self.spans)

    @property
    def shortens(self) -> bool:
        return self.action is Action.RESIZE and self.old[0][:2] == self.reach

    def describe(self, text: str) -> str:
        words = {
            Action.ADD: _("Label {new} as {label}"),
            Action.DELETE: _("Delete the label {label} from {old}"),
            Action.RELABEL: _("Relabel {old} from {former} to {label}"),
            Action.RESIZE: _("Change {old} to {new}, as {label}"),
        }[self.action]
        first, last = self.spans[0], self.spans[-1]
        old = " + ".join(quoted(text, span) for span in self.old)
        return words.format(old=old, new=quoted(text, last), former=first[2], label=last[2])

    def apply(self, annotation: Annotation) -> Annotation:
        """A span that is relabelled or resized keeps its relations, its negation and its note."""
        new = self.new
        if new and not self.old:
            return replace(annotation, spans=(*annotation.spans, Span(*new)))

        def changed(_index: int, span: Span) -> Span | None:
            if span.key not in self.old:
                return span
            return Span(*new, negated=span.negated, note=span.note) if new else None

        return annotation.map_spans(changed, fuse=len(self.old) > 1)


class Suspicion(Struct, frozen=True):
    """A fix for the example at `index`. `chance`, from 0 to 1, is roughly how likely it is that
    the fix is needed."""

    index: int
    fix: Fix
    chance: float
    reasons: tuple[str, ...]
