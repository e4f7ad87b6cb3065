"""Relation arcs: how those of one line hang beneath its spans, and how they are painted.

They hang below the text, so that drawing one never moves a word of its line. A relation whose ends
are on two lines is a short arc on each, which names the other end. Many such of one type at
one span, as a list gives, share an arc there.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from tlpdesk.corpus.annotation import SpanKey
from tlpdesk.corpus.linking import Link
from tlpdesk.gui import theme
from tlpdesk.gui.passage.layout import Face
from tlpdesk.gui.passage.scene import LANE, Arc, Leg, Mark, short_name
from tlpdesk.i18n import _

# Deeper arcs are shown only while one of their spans is selected.
MOST_LEVELS = 7
_PADDING = 10
_GAP = 8
_STUB = 12
_LEG_SPACING = 11
_RADIUS = 5
_QUOTED = 14
_SHARED_FROM = 3


def _quote(text: str, end: SpanKey) -> str:
    words = " ".join(text[end[0] : min(end[1], end[0] + 60)].split())
    most = _QUOTED * (2 if words.isascii() else 1)
    return words if len(words) <= most else words[: most - 1] + "…"


def link_name(link: Link) -> str:
    name = short_name(link.label) or "…"
    return _("NOT {label}").format(label=name) if link.negated else name


def link_sentence(text: str, link: Link) -> str:
    return f"{_quote(text, link.head)}  —{link_name(link)}→  {_quote(text, link.tail)}"


def stub_name(text: str, links: Sequence[Link], suggested: bool, arrives: bool) -> str:
    """What an arc says of the ends that are on other lines."""
    far = ", ".join(_quote(text, link.head if arrives else link.tail) for link in links[:2])
    if len(links) > 2:
        far = _("{ends} and {n:,} more").format(ends=far, n=len(links) - 2)
    name = link_name(links[0]) + "?" * suggested
    return f"{far} → {name}" if arrives else f"{name} → {far}"


def narrowed(arc: Arc, link: Link, text: str, face: Face) -> Arc:
    """A shared arc as it would be with only this link, in the same place."""
    name = stub_name(text, [link], arc.suggested, arc.legs[0].arrow)
    size = face[name] + _PADDING
    left = arc.name_left if arc.name_left > arc.legs[0].x else arc.name_right - size
    return replace(arc, name=name, name_left=left, name_right=left + size)


def _shared(
    links: Sequence[tuple[Link, bool]], marks: Mapping[SpanKey, Mark]
) -> list[tuple[list[Link], bool]]:
    """The links of each arc on this line, and whether they are only suggested."""
    alike: dict[tuple[object, bool], list[Link]] = defaultdict(list)
    for link, suggested in sorted(links, key=lambda item: item[0].key):
        head, tail = (end if end in marks else None for end in (link.head, link.tail))
        if head or tail:
            alike[(head, tail, link.label, link.negated), suggested].append(link)
    return [
        (own, suggested)
        for (_ends, suggested), found in alike.items()
        for own in ([found] if len(found) >= _SHARED_FROM else ([link] for link in found))
    ]


def _depth(arc: Arc) -> tuple[object, ...]:
    """Narrow arcs go above wide ones. One that leaves the line goes below the legs that its name
    would cross."""
    x = arc.legs[0].x
    if len(arc.legs) == 1:
        return True, x if arc.name_left < x else -x, arc.link.key
    return False, arc.high - arc.low, arc.link.key


def _legs(links: Sequence[Link], marks: Mapping[SpanKey, Mark]) -> dict[tuple[Link, SpanKey], Leg]:
    """A span's legs stand side by side, in an order in which its own arcs do not cross."""
    others: dict[SpanKey, list[tuple[SpanKey, Link]]] = defaultdict(list)
    for link in links:
        others[link.head].append((link.tail, link))
        others[link.tail].append((link.head, link))
    legs = {}
    for end in others.keys() & marks.keys():
        mark = marks[end]
        own = sorted(others[end], key=lambda item: (item[0] > end, -item[0][0], item[1].label))
        room = max(mark.right, mark.name_right) - mark.name_left - 8
        spacing = min(_LEG_SPACING, room / len(own))
        middle = max((mark.name_right - mark.name_left - 8) / 2, spacing * len(own) / 2)
        first = mark.name_left + middle - spacing * (len(own) - 1) / 2
        for at, (_other, link) in enumerate(own):
            x = first + at * spacing
            below_name = x < mark.name_right - 4
            legs[link, end] = Leg(
                x, mark.lane * LANE + (LANE if below_name else 6), end == link.tail
            )
    return legs


def hang(
    text: str,
    links: Sequence[tuple[Link, bool]],
    marks: Mapping[SpanKey, Mark],
    face: Face,
    width: float,
    wanted: Callable[[Link], bool],
) -> tuple[list[Arc], int]:
    """The arcs of the line on which `marks` start, and how many of them found no room. Each link
    comes with whether it is only suggested. Those that are `wanted` get room first."""
    here = _shared(links, marks)
    legs = _legs([shared[0] for shared, _suggested in here], marks)
    arcs = []
    for (link, *others), suggested in here:
        own = sorted((legs[link, end] for end in link.ends if end in marks), key=lambda leg: leg.x)
        name = link_name(link) + "?" * suggested
        if len(own) == 1:
            name = stub_name(text, [link, *others], suggested, own[0].arrow)
        size = face[name] + _PADDING
        if len(own) == 1:
            before, after = own[0].x - _STUB - size, own[0].x + _STUB
            left = max(0.0, before) if after + size > width else after
        elif own[1].x - own[0].x >= size + 2 * _RADIUS:
            left = (own[0].x + own[1].x - size) / 2
        else:  # The name stands beside an arc that is too short to hold it.
            left = own[1].x + 4 if own[1].x + size < width else max(0.0, own[0].x - 4 - size)
        arcs.append(Arc(link, suggested, tuple(own), name, left, left + size, 0, tuple(others)))
    arcs.sort(key=_depth)
    placed = _levelled(arcs)
    if len(placed) < len(arcs):
        placed = _levelled(sorted(arcs, key=lambda arc: not any(map(wanted, arc.links))))
    return placed, len(arcs) - len(placed)


def _levelled(arcs: Sequence[Arc]) -> list[Arc]:
    placed: list[Arc] = []
    for arc in arcs:
        taken = {o.level for o in placed if o.low < arc.high + _GAP and arc.low < o.high + _GAP}
        level = next(level for level in range(len(taken) + 1) if level not in taken)
        if level < MOST_LEVELS:
            placed.append(replace(arc, level=level))
    return placed


def name_box(arc: Arc, origin: QPointF) -> QRectF:
    """`origin` is the left of the line, at the top of its first lane."""
    top = origin.y() + arc.level * LANE + 4
    return QRectF(origin.x() + arc.name_left, top, arc.name_right - arc.name_left, 16)


def _ink(arc: Arc, colours: theme.Colours, strong: bool) -> QColor:
    return QColor(
        colours.danger if arc.link.negated else colours.accent if strong else colours.muted
    )


def paint_arrowhead(painter: QPainter, tip: QPointF, along: QPointF, ink: QColor) -> None:
    """`along` is the direction in which it points, of length 1."""
    across, base = QPointF(-along.y(), along.x()) * 3.2, tip - along * 6.5
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    painter.drawPolygon([tip, base + across, base - across])


def paint_line(
    painter: QPainter, arc: Arc, origin: QPointF, colours: theme.Colours, *, strong: bool
) -> None:
    y, ink = name_box(arc, origin).center().y(), _ink(arc, colours, strong)
    xs = [origin.x() + leg.x for leg in arc.legs]
    if len(xs) == 1:
        xs.append(origin.x() + (arc.name_left + arc.name_right) / 2)
    path, middle = QPainterPath(), sum(xs) / 2
    for leg, x in zip(arc.legs, xs, strict=False):
        turn = max(-_RADIUS, min(_RADIUS, middle - x))
        path.moveTo(x, origin.y() + leg.top + 5 * leg.arrow)
        path.lineTo(x, y - _RADIUS)
        path.quadTo(x, y, x + turn, y)
        path.lineTo(middle if len(arc.legs) > 1 else xs[1], y)
    pen = QPen(ink, 1.8 if strong else 1.2)
    if arc.suggested:
        pen.setDashPattern([3, 2.5])
    painter.strokePath(path, pen)
    for leg, x in zip(arc.legs, xs, strict=False):
        if leg.arrow:
            paint_arrowhead(painter, QPointF(x, origin.y() + leg.top), QPointF(0, -1), ink)


def paint_name(
    painter: QPainter,
    arc: Arc,
    origin: QPointF,
    colours: theme.Colours,
    *,
    strong: bool,
    chosen: bool,
) -> None:
    box, ink = name_box(arc, origin), _ink(arc, colours, strong)
    opacity = painter.opacity()
    painter.setOpacity(1)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink if chosen else QColor(colours.surface))
    painter.drawRoundedRect(box, 8, 8)
    painter.setOpacity(opacity)
    painter.setPen(QColor(colours.surface) if chosen else ink)
    painter.drawText(QPointF(box.left() + _PADDING / 2, box.bottom() - 4), arc.name)
