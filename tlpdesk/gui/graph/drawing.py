"""A picture of the graph with its places worked out, and how it is painted."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import log2

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from tlpdesk.graph.layout import Link, Pair, route
from tlpdesk.graph.picture import Picture
from tlpdesk.graph.values import Fact, Node
from tlpdesk.gui import theme
from tlpdesk.gui.passage.layout import Face, face
from tlpdesk.gui.passage.scene import short_name
from tlpdesk.i18n import _

_NAME, _SMALL, _CAPTION = 14, 10, 11
_WIDEST_NAME, _WIDEST_CAPTION = 170, 130
_NODE_HEIGHT, _CAPTION_HEIGHT, _PIN = 38, 16, 4
_CENTRED = Qt.AlignmentFlag.AlignCenter


def _elided(font: Face, words: str, width: int) -> str:
    return font.metrics.elidedText(words[:200], Qt.TextElideMode.ElideMiddle, width)


def _name(node: Node) -> str:
    return _elided(face(_NAME, bold=True), node.name, _WIDEST_NAME)


def _note(node: Node, hidden: int) -> str:
    return "  ".join(filter(None, (short_name(node.label), f"+{hidden:,}" if hidden else "")))


def _caption(fact: Fact) -> str:
    words = _elided(face(_CAPTION), fact.verb, _WIDEST_CAPTION) + "?" * (fact.status != "confirmed")
    return f"{words} ×{fact.count:,}" if fact.count > 1 else words


def _box(centre: Pair, size: Pair) -> QRectF:
    return QRectF(centre[0] - size[0] / 2, centre[1] - size[1] / 2, *size)


def measure(picture: Picture) -> tuple[dict[str, Pair], list[Link]]:
    """A node has room for the count of all its facts, so that expanding never resizes it."""
    sizes: dict[str, Pair] = {}
    for node in picture.nodes:
        name = face(_NAME, bold=True).metrics.horizontalAdvance(_name(node))
        note = face(_SMALL).metrics.horizontalAdvance(_note(node, node.facts))
        sizes[node.key] = max(name, note, 30) + 18, _NODE_HEIGHT
    subjects = {node.key for node in picture.answer.subjects}
    links = []
    for f in picture.facts:
        width = face(_CAPTION, bold=f.negated).metrics.horizontalAdvance(_caption(f)) + 8
        group = f"{f.head.key in subjects}{f.verb}"
        links.append(Link(f.head.key, f.tail.key, (width, _CAPTION_HEIGHT), group))
    return sizes, links


@dataclass(frozen=True)
class Arrow:
    """Its caption is shown only while it is in hand, unless it `fits`."""

    fact: Fact
    path: QPainterPath
    caption: QRectF
    fits: bool


def _outside(box: QRectF, toward: QPointF) -> QPointF:
    """Where the way from a box's centre leaves it."""
    way = toward - box.center()
    shares = (
        (box.width() / 2 + 2) / (abs(way.x()) or 1e-6),
        (box.height() / 2 + 2) / (abs(way.y()) or 1e-6),
    )
    return box.center() + way * min(*shares, 1)


class Drawing:
    def __init__(
        self, picture: Picture, places: Mapping[str, Pair], colours: Mapping[str, str]
    ) -> None:
        self.picture, self.places, self.colours = picture, dict(places), colours
        self.nodes = {node.key: node for node in picture.nodes}
        sizes, links = measure(picture)
        self.boxes = {key: _box(places[key], size) for key, size in sizes.items()}
        self.arrows = []
        for fact, link, way in zip(picture.facts, links, route(places, sizes, links), strict=True):
            control = QPointF(*way.control)
            start, end = (_outside(self.boxes[key], control) for key in (link.head, link.tail))
            path = QPainterPath(start)
            straight = abs(_off_line(QLineF(start, end), control)) < 1
            path.quadTo((start + end) / 2 if straight else control, end)
            middle = path.pointAtPercent(0.5)
            caption = _box(way.caption or (middle.x(), middle.y()), link.caption)
            self.arrows.append(Arrow(fact, path, caption, way.caption is not None))

    def bounds(self) -> QRectF:
        whole = QRectF()
        for box in (*self.boxes.values(), *(arrow.caption for arrow in self.arrows)):
            whole = whole.united(box)
        return whole.adjusted(-12, -12, 12, 12)

    def paint(
        self, painter: QPainter, chosen: Node | Fact | None = None, pinned: Collection[str] = ()
    ) -> None:
        colours = theme.colours()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        key = chosen.key if chosen else None
        lit = [key in (a.fact.key, a.fact.head.key, a.fact.tail.key) for a in self.arrows]
        ordered = sorted(zip(self.arrows, lit, strict=True), key=lambda pair: pair[1])
        for arrow, strong in ordered:
            paint_arrow(
                painter,
                arrow.path,
                arrow.fact.status == "confirmed",
                arrow.fact.negated,
                strong,
                arrow.fact.count,
            )
        subjects = {node.key for node in self.picture.answer.subjects}
        for node in self.picture.nodes:
            self._paint_node(painter, node, node.key in subjects, node.key == key)
            if node.key in pinned:
                painter.setPen(QPen(QColor(colours.surface), 1.5))
                painter.setBrush(QColor(colours.text))
                corner = self.boxes[node.key].topRight() + QPointF(-2, 1)
                painter.drawEllipse(corner, _PIN, _PIN)
                painter.setPen(QPen(QColor(colours.text), 1.5))
                painter.drawLine(corner, corner + QPointF(-6, 7))
        for arrow, strong in ordered:
            if arrow.fits or arrow.fact.key == key:
                self._paint_caption(painter, arrow, strong, arrow.fact.key == key)

    def _paint_node(self, painter: QPainter, node: Node, subject: bool, chosen: bool) -> None:
        colours, box = theme.colours(), self.boxes[node.key]
        colour = self.colours.get(node.label, colours.faint)
        ink = theme.ink(colour, colours)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(box, 8, 8)
        painter.setPen(QPen(ink if subject else theme.tint(colour, 0.7), 1))
        painter.setBrush(ink if subject else theme.tint(colour, 0.13))
        painter.drawRoundedRect(box, 8, 8)
        if chosen:
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(-3.5, -3.5, 3.5, 3.5), 11, 11)
        note = _note(node, self.picture.hidden[node.key])
        painter.setFont(face(_NAME, bold=True).font)
        painter.setPen(QColor(colours.surface if subject else colours.text))
        painter.drawText(box.adjusted(0, 0, 0, -13 if note else 0), _CENTRED, _name(node))
        painter.setFont(face(_SMALL).font)
        painter.setPen(QColor(colours.surface) if subject else ink)
        painter.drawText(box.adjusted(0, 20, 0, -2), _CENTRED, note)

    @staticmethod
    def _paint_caption(painter: QPainter, arrow: Arrow, lit: bool, chosen: bool) -> None:
        colours, negated = theme.colours(), arrow.fact.negated
        ink = QColor(colours.danger if negated else colours.accent if lit else colours.muted)
        painter.setPen(QPen(ink, 1) if negated else Qt.PenStyle.NoPen)
        painter.setBrush(ink if chosen else QColor(colours.surface))
        painter.drawRoundedRect(arrow.caption, 4, 4)
        painter.setFont(face(_CAPTION, bold=negated).font)
        painter.setPen(QColor(colours.surface) if chosen else ink)
        painter.drawText(arrow.caption, _CENTRED, _caption(arrow.fact))


def _off_line(line: QLineF, point: QPointF) -> float:
    way = point - line.p1()
    return (line.dx() * way.y() - line.dy() * way.x()) / (line.length() or 1)


def paint_arrow(
    painter: QPainter, path: QPainterPath, confirmed: bool, negated: bool, lit: bool, count: int = 1
) -> None:
    """Dashed when unconfirmed, and crossed out when negated."""
    colours = theme.colours()
    ink = QColor(colours.danger if negated else colours.accent if lit else colours.faint)
    pen = QPen(ink, min(3.0, 1.1 + 0.35 * log2(count)) + 0.4 * lit, c=Qt.PenCapStyle.FlatCap)
    if not confirmed:
        pen.setDashPattern([5 / pen.widthF(), 4 / pen.widthF()])
    painter.strokePath(path, pen)

    def spoke(back: float, turn: float, length: float) -> QLineF:
        at = path.percentAtLength(max(0, path.length() - back))
        return QLineF.fromPolar(length, path.angleAtPercent(at) + turn).translated(
            path.pointAtPercent(at)
        )

    painter.setPen(QPen(ink, 1.5))
    painter.setBrush(ink)
    left, right = spoke(0, 158, 8), spoke(0, -158, 8)
    painter.drawPolygon([left.p1(), left.p2(), right.p2()])
    for turn in (45, 135, 225, 315) if negated else ():
        painter.drawLine(spoke(17, turn, 5.5))


def paint_legend(painter: QPainter, corner: QPointF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    font, left = face(_CAPTION), corner.x()
    kinds = (
        (_("confirmed"), True, False),
        (_("unconfirmed"), False, False),
        (_("negated"), True, True),
    )
    for words, confirmed, negated in kinds:
        path = QPainterPath(QPointF(left, corner.y()))
        path.lineTo(left + 32, corner.y())
        paint_arrow(painter, path, confirmed, negated, False)
        painter.setFont(font.font)
        painter.setPen(QColor(theme.colours().muted))
        painter.drawText(QPointF(left + 39, corner.y() + 4), words)
        left += 55 + font.metrics.horizontalAdvance(words)
