"""What a passage view shows, and how one line's spans stack beneath it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tlpdesk.corpus.annotation import Range, Relation, Span
from tlpdesk.corpus.linking import Link
from tlpdesk.corpus.scheme import Label
from tlpdesk.gui.passage.layout import Face, Layout
from tlpdesk.i18n import _

LANE = 21
_NAME_PADDING = 8
_LONGEST_NAME = 28


@dataclass(frozen=True)
class Scene:
    """`suggestions` are drawn dashed, and `flagged` spans are marked as differing.

    Each of `versions` is a named band of spans under the same text, and `caption` then names the
    band of `spans`. `relations` index `spans`, and are drawn as arcs, as `proposed` links are,
    dashed. `version_links` holds the arcs of each version.
    """

    text: str = ""
    words: Sequence[Range] = ()
    spans: Sequence[Span] = ()
    suggestions: Sequence[Span] = ()
    labels: Mapping[str, Label] = field(default_factory=dict)
    tags: Sequence[tuple[Range, str]] = ()
    flagged: frozenset[Span] = frozenset()
    caption: str = ""
    versions: Sequence[tuple[str, Sequence[Span]]] = ()
    relations: Sequence[Relation] = ()
    proposed: Sequence[Link] = ()
    version_links: Sequence[Sequence[Link]] = ()


@dataclass(frozen=True)
class Mark:
    """The part of a span that lies on one line: its text's extent, and its name's beneath."""

    span: Span
    suggested: bool
    left: float
    right: float
    lane: int
    name: str
    name_left: float
    name_right: float
    version: int | None = None


@dataclass(frozen=True)
class Leg:
    """Where an arc meets a span. `top` counts from the line's first lane."""

    x: float
    top: float
    arrow: bool


@dataclass(frozen=True)
class Arc:
    """The part of a relation that lies on one line. `level` is its lane. `others` share it:
    they differ from `link` only in an end that is on another line."""

    link: Link
    suggested: bool
    legs: tuple[Leg, ...]
    name: str
    name_left: float
    name_right: float
    level: int = 0
    others: tuple[Link, ...] = ()

    @property
    def links(self) -> tuple[Link, ...]:
        return self.link, *self.others

    @property
    def low(self) -> float:
        return min(self.legs[0].x, self.name_left)

    @property
    def high(self) -> float:
        return max(self.legs[-1].x, self.name_right)


@dataclass(frozen=True)
class Row:
    line: int
    start: int
    end: int
    top: float
    text_top: float
    lanes_top: float
    bottom: float
    marks: list[Mark]
    # The first lane of each version's band, and then the number of lanes.
    bands: list[int]
    arcs: list[Arc]
    # How many more arcs there was no room for.
    crowded_out: int


def short_name(label: str) -> str:
    leaf = Label(label).leaf
    return leaf if len(leaf) <= _LONGEST_NAME else leaf[: _LONGEST_NAME - 1] + "…"


def short_tag(tag: str) -> str:
    """The band below names the label in full."""
    name = short_name(tag[2:])
    return tag[:2] + name[: 4 if name.isascii() else 2]


def stack(
    layout: Layout,
    line: Range,
    spans: Sequence[tuple[Span, bool]],
    scene: Scene,
    face: Face,
    width: float,
) -> list[Mark]:
    """Inner spans take the upper lanes. A name that does not fit drops a lane rather than push
    the text apart, so that labelling never moves a word from under the pointer."""
    start, end = line
    marks: list[Mark] = []
    here = [item for item in spans if item[0].start < end and start < item[0].end]
    for span, suggested in sorted(
        here, key=lambda item: (item[0].end - item[0].start, item[0].key)
    ):
        left, right = layout.extent(start, max(span.start, start), min(span.end, end))
        name = short_name(span.label)
        name = _("NOT {label}").format(label=name) if span.negated else name
        name = ("… " if span.start < start else "") + name
        name = ("≠ " if span in scene.flagged else "") + name + ("?" if suggested else "")
        size = face[name] + _NAME_PADDING
        name_left = max(0.0, min(left, width - size))
        low, high = min(left, name_left), max(right, name_left + size)
        taken = {
            mark.lane
            for mark in marks
            if min(mark.left, mark.name_left) < high and low < max(mark.right, mark.name_right)
        }
        lane = next(lane for lane in range(len(taken) + 1) if lane not in taken)
        marks.append(Mark(span, suggested, left, right, lane, name, name_left, name_left + size))
    return marks
