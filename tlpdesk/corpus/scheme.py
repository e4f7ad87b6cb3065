"""The scheme: a project's labels, relation types and categories."""

import colorsys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import count

from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation
from tlpdesk.corpus.categories import value_of

DIGIT_KEYS = "1234567890"
# The other letters are commands of the Annotate screen.
LABEL_KEYS = DIGIT_KEYS + "ACDFGHIJKMOPUVXYZ"

# Hues that stay apart on both light and dark backgrounds.
_COLOURS = (
    "#3b82f6", "#f08c1a", "#9b5de5", "#14a89a", "#5c9e31",
    "#e5484d", "#d6489f", "#b08a14", "#0ea5d4", "#7c8698",
)  # fmt: skip


class Kind(StrEnum):
    SPAN = "span"
    RELATION = "relation"
    CATEGORY = "category"


class Label(Struct, frozen=True, omit_defaults=True):
    """A "/" in the name places it in a hierarchy, as in "Item/Pump".

    A relation type may name the span labels that it allows as `heads` and `tails`. None at all
    means any, and a label stands for those below it too.
    """

    name: str
    colour: str = ""
    key: str = ""
    guideline: str = ""
    kind: Kind = Kind.SPAN
    heads: tuple[str, ...] = ()
    tails: tuple[str, ...] = ()

    def fits(self, head: str, tail: str) -> bool:
        return all(
            not allowed or any(is_under(name, parent) for parent in allowed)
            for name, allowed in ((head, self.heads), (tail, self.tails))
        )

    @property
    def leaf(self) -> str:
        """The name without its parents. "I/O" and "N/A" are names, not paths."""
        if self.kind is Kind.CATEGORY:
            return value_of(self.name)
        parent, _, last = self.name.rpartition("/")
        return last if len(last) > 1 and len(parent) > 1 else self.name


def is_under(name: str, parent: str) -> bool:
    """Whether a label is this one, or lies below it in the hierarchy."""
    return f"{name}/".startswith(f"{parent}/")


def labels_used(annotation: Annotation) -> Iterator[tuple[Kind, str]]:
    for span in annotation.spans:
        yield Kind.SPAN, span.label
    for relation in annotation.relations:
        yield Kind.RELATION, relation.label
    for category in annotation.categories:
        yield Kind.CATEGORY, category


def free_colours(taken: Iterable[str]) -> Iterator[str]:
    """Colours not yet in use, without end."""
    used = set(taken)
    yield from (colour for colour in _COLOURS if colour not in used)
    for step in count(len(used)):
        # Steps of the golden angle keep neighbours in the list far apart in hue.
        channels = colorsys.hls_to_rgb(step * 0.381966 % 1, 0.46 + step % 3 * 0.04, 0.58)
        yield "#" + bytes(round(255 * channel) for channel in channels).hex()
