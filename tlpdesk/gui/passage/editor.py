"""A passage view that can be edited by mouse as well as by keys."""

from functools import partial

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPaintEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip

from tlpdesk.corpus.annotation import Range, Span
from tlpdesk.gui.commands import key_name
from tlpdesk.gui.controls import literal, tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.arcs import link_sentence
from tlpdesk.gui.passage.hand import Hand
from tlpdesk.gui.passage.keyed import BY_CHARACTER, KeyedEditor
from tlpdesk.gui.passage.labels import swatch
from tlpdesk.gui.passage.tether import Tether
from tlpdesk.i18n import _
from tlpdesk.text.selection import cover, step, unit_at, without_separators

_GRIP = 6
_DRAG_DISTANCE = 4
_LABELS_IN_MENU = 12
_SCROLL_MILLISECONDS = 180


class PassageEditor(KeyedEditor):
    def __init__(self, desk: Desk, text_size: int, kind: type[Hand] = Hand) -> None:
        super().__init__(desk, text_size, kind)
        self.viewport().setMouseTracking(True)
        self._pressed: QPointF | None = None
        self._anchor = 0
        self._dragging = self._resizing = False
        self._tether: Tether | None = None
        # The last move of the drag under way, which goes on as the text scrolls beneath it.
        self._moved: QMouseEvent | None = None
        self._scrolling = QTimer(self, interval=_SCROLL_MILLISECONDS)
        self._scrolling.timeout.connect(self._scroll_on)
        self.verticalScrollBar().valueChanged.connect(self._drag_on)
        # What else the menu offers on a span.
        self.extras: list[QAction] = []

    def _grip_at(self, point: QPointF) -> int | None:
        """If the point is on an end of the selected span: the character at its other end."""
        span = self.hand.span
        if span is None or self.shows_words:
            return None
        for edge, at, other in ((0, span.start, span.end - 1), (1, span.end - 1, span.start)):
            for box in self.boxes(at, at + 1):
                x = box.right() if edge else box.left()
                if abs(point.x() - x) <= _GRIP and box.top() <= point.y() <= box.bottom():
                    return other
        return None

    def _gap_at(self, point: QPointF) -> int | None:
        """The start of the character after the gap that is nearest to the point."""
        if not (units := self.hand.units(True)):
            return None
        start, end = unit_at(units, self.character_at(point))
        boxes = self.boxes(start, end)
        if boxes and point.x() > boxes[0].center().x():
            return None if (start, end) == units[-1] else step(units, (start, end), True)[0]
        return None if (start, end) == units[0] else start

    def _span_at(self, point: QPointF) -> Span | None:
        if mark := self.mark_at(point):
            return mark.span
        at = self.character_at(point)
        on_text = any(box.contains(point) for box in self.boxes(at, at + 1))
        return self.hand.span_around((at, at + 1)) if on_text else None

    def _by_character(self, event: QMouseEvent) -> bool:
        return (
            bool(event.modifiers() & BY_CHARACTER) or self.commands["toggle_characters"].isChecked()
        )

    def _dragged(self, event: QMouseEvent) -> Range:
        units = self.hand.units(self._by_character(event))
        point = event.position()
        if self._resizing:
            # The grip lies outside the span, so the pointer stands for the character just within.
            point += QPointF(-_GRIP if self.character_at(point) > self._anchor else _GRIP, 0)
        covered = cover(units, self._anchor, self.character_at(point))
        exact = self._by_character(event)
        return covered if exact else without_separators(self.scene.text, units, covered)

    def _linking(self, event: QMouseEvent) -> Tether | None:
        if not self._tether or not self._dragging or event.modifiers():
            return None
        self._tether.reach(event.position(), self._span_at(event.position()))
        return self._tether if self._tether.links else None

    def _drag_on(self) -> None:
        if not (event := self._moved):
            return
        if tether := self._linking(event):
            span = tether.tail or tether.head
            self.select((span.start, span.end), span)
        else:
            self.select(self._dragged(event), self.hand.span if self._resizing else None)

    def _scroll_on(self) -> None:
        if self._moved:
            bar, y = self.verticalScrollBar(), self._moved.position().y()
            bar.setValue(bar.value() + (y > self.height()) - (y < 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._tether and self._moved and not self._moved.modifiers():
            self._tether.paint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, hand = event.position(), self.hand
        if event.button() != Qt.MouseButton.LeftButton or not hand.words:
            return
        if self.shows_words:
            if (gap := self._gap_at(point)) is not None:
                hand.toggle_boundary(gap)
            return
        if arc := self.arc_at(point):
            if arc.link in hand.linker.links or arc.suggested:
                hand.linker.select(arc.link)
            return
        hand.touched = True
        grip = self._grip_at(point)
        self._pressed, self._dragging, self._resizing = point, False, grip is not None
        self._anchor = self.character_at(point) if grip is None else grip
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and hand.selection:
            start, end = hand.selection
            self._anchor = start if self._anchor >= start else end - 1
            self._dragging, self._resizing = True, hand.span is not None
        head, has_types = self._span_at(point), bool(self._desk.relation_types)
        if head and not self._resizing:
            self._tether = Tether(self, point, head, has_types=has_types)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed is None:
            self._hover(point)
            return
        self._dragging |= (point - self._pressed).manhattanLength() >= _DRAG_DISTANCE
        if self._dragging:
            self._moved = QMouseEvent(event)
            if not self._scrolling.isActive():
                self._scrolling.start()
            self._drag_on()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        tether, hand, point = self._linking(event), self.hand, event.position()
        self._pressed = self._tether = self._moved = None
        self._scrolling.stop()
        if tether:
            hand.select((tether.head.start, tether.head.end), tether.head, self.character_at(point))
            if tether.tail:
                self._link(hand.linker.likeliest(tether.head.key, tether.tail.key))
        elif self._resizing:
            if self._dragging:
                hand.resize(self._dragged(event))
            self.select(hand.selection, hand.span)
        elif self._dragging or self._by_character(event) or not self._span_at(point):
            hand.select(self._dragged(event), show=self.character_at(point))
        elif span := self._span_at(point):
            hand.select((span.start, span.end), span, self.character_at(point))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.shows_words or not self.hand.words:
            self.mousePressEvent(event)
        elif self.hand.span in self.hand.suggestions or self._link_is_suggested:
            self.hand.accept()
        elif self.hand.linker.selected:
            self._relate()
        elif not self.mark_at(event.position()):
            self.hand.select(unit_at(self.hand.units(False), self.character_at(event.position())))

    @property
    def _link_is_suggested(self) -> bool:
        return self.hand.linker.selected in self.hand.linker.suggestions

    def _hover(self, point: QPointF) -> None:
        shape = Qt.CursorShape.IBeamCursor
        if self.shows_words:
            self.caret, shape = self._gap_at(point), Qt.CursorShape.PointingHandCursor
            self.viewport().update()
        elif self._grip_at(point) is not None:
            shape = Qt.CursorShape.SizeHorCursor
        elif self.mark_at(point) or self.arc_at(point):
            shape = Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(shape)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            words = self._describe(QPointF(event.pos())) if self.scene.text else ""
            QToolTip.showText(event.globalPos(), words and tooltip(words), self)
            return True
        return super().viewportEvent(event)

    def _describe(self, point: QPointF) -> str:
        lines = []
        if arc := self.arc_at(point):
            lines = [link_sentence(self.scene.text, arc.link)]
            if arc.suggested and arc.link.confidence is not None:
                lines.append(_("Suggested, {share:.0%} sure").format(share=arc.link.confidence))
        elif span := self._span_at(point):
            lines = [span.label, span.note, self.hand.reason(span)]
        return "\n".join(filter(None, lines))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        hand, point = self.hand, QPointF(event.pos())
        if not hand.words:
            return
        at = self.character_at(point)
        inside = hand.selection and hand.selection[0] <= at < hand.selection[1]
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            if arc := self.arc_at(point):
                hand.linker.select(arc.link)
            elif not inside:
                span = self._span_at(point)
                place = (span.start, span.end) if span else unit_at(hand.units(False), at)
                hand.select(place, span)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        suggested = hand.span in hand.suggestions or self._link_is_suggested
        own = [
            self.commands[id_] for id_ in ("accept", "relate", "negate", "delete")[not suggested :]
        ]
        if link := hand.linker.selected:
            menu.addActions(own[:suggested])
            entries = {
                "relate": _("Change its type…"),
                "negate": _("Affirm it") if link.negated else _("Negate it"),
                "delete": _("Reject it") if suggested else _("Delete it"),
            }
            for id_, title in entries.items():
                menu.addAction(f"{title}\t{key_name(id_)}", self.commands[id_].trigger)
                if id_ == "relate":
                    menu.addAction(_("Reverse it"), hand.linker.reverse)
        else:
            for label in list(self._desk.labels.values())[:_LABELS_IN_MENU]:
                title = f"{literal(label.leaf)}\t{label.key}"
                menu.addAction(swatch(label.colour), title, partial(hand.label, label.name))
            menu.addAction(self.commands["pick"])
            menu.addSeparator()
            menu.addActions([*own, *self.extras] if hand.span else [])
            menu.addActions([self.commands[id_] for id_ in ("words", "term", "toggle_characters")])
        menu.popup(event.globalPos())
