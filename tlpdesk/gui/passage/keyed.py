"""A passage view that is edited by keys and commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent

from tlpdesk.corpus.annotation import Range, SpanKey
from tlpdesk.corpus.linking import Link
from tlpdesk.corpus.scheme import Kind
from tlpdesk.corpus.tags import TagScheme
from tlpdesk.formats.conll import tagged_tokens
from tlpdesk.gui.commands import bind
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.hand import Hand
from tlpdesk.gui.passage.linkpicker import LinkPicker
from tlpdesk.gui.passage.picker import LabelPicker
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import PassageView
from tlpdesk.i18n import _
from tlpdesk.text.selection import unit_at

BY_CHARACTER = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class KeyedEditor(PassageView):
    def __init__(self, desk: Desk, text_size: int, kind: type[Hand] = Hand) -> None:
        super().__init__(text_size)
        self._desk = desk
        self.hand = hand = kind(self, desk)
        self.shows_tags = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # With no input method here, keys arrive as keys even while a Chinese one is switched on.
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        hand.changed.connect(self.redraw)
        hand.selected.connect(self._follow_selection)
        bind(self, self._moves(True), local=True, prefix="Ctrl+")
        self.commands = bind(
            self,
            self._moves(False)
            | {
                "up": partial(self._step_line, -1),
                "down": partial(self._step_line, 1),
                "deselect": self._deselect,
                "pick": self.pick_label,
                "categorise": self.pick_category,
                "delete": hand.delete,
                "accept": hand.accept,
                "negate": hand.negate,
                "relate": self._relate,
                "next_link": hand.linker.cycle,
                "next_span": partial(hand.cycle, True),
                "previous_span": partial(hand.cycle, False),
                "words": hand.split_or_join,
                "everywhere": hand.apply_everywhere,
                "toggle_words": self._toggle_words,
                "toggle_characters": self.setFocus,
                "term": hand.add_term,
            },
            local=True,
        )

    def _moves(self, by_character: bool) -> dict[str, Callable[[], object]]:
        hand = self.hand
        return {
            "left": partial(hand.move, False, by_character),
            "right": partial(hand.move, True, by_character),
            "first": partial(self._jump, 0, by_character),
            "last": partial(self._jump, -1, by_character),
            "extend_left": partial(hand.extend, False, by_character),
            "extend_right": partial(hand.extend, True, by_character),
            "start_left": partial(hand.move_edge, False, False, by_character),
            "start_right": partial(hand.move_edge, False, True, by_character),
        }

    def _follow_selection(self, show: int | None) -> None:
        self.selected_link = link = self.hand.linker.selected
        if link and not any(map(self._in_sight, link.ends)):
            show = link.head[0]
        self.select(self.hand.selection, self.hand.span, show)

    def _in_sight(self, end: SpanKey) -> bool:
        boxes = self.boxes(end[0], end[0] + 1)
        return bool(boxes) and self.row_at(boxes[0].center()).bottom <= self.height()

    def redraw(self) -> None:
        self.selected_link = self.hand.linker.selected
        self.selection, self.selected = self.hand.selection, self.hand.span
        self.set_scene(self._compose())

    def _compose(self) -> Scene:
        hand = self.hand
        text, spans = hand.passage.text, hand.annotation.spans
        tags = tagged_tokens(text, hand.words, spans, TagScheme.BIO) if self.shows_tags else ()
        return Scene(
            text,
            hand.words,
            spans,
            hand.suggestions,
            self._desk.labels,
            tags,
            relations=hand.annotation.relations,
            proposed=hand.linker.suggestions,
        )

    def pick_label(self) -> None:
        if self.hand.linker.selected:
            self._relate()
        else:
            LabelPicker(self, self._desk, self.hand.label).pop_up(self._below(self.selection))

    def pick_category(self) -> None:
        picker = LabelPicker(self, self._desk, self.hand.categorise, Kind.CATEGORY)
        picker.pop_up(self._below(None))

    def _below(self, place: Range | None, *, lanes: bool = False) -> QPoint:
        """Where a popup goes: under the text or, with `lanes`, under its names and arcs too."""
        boxes = self.boxes(*place) if place else []
        corner = boxes[-1].bottomLeft() if boxes else QPointF(0, self.text_height)
        if lanes and boxes:
            corner.setY(self.row_at(boxes[-1].center()).bottom)
        return self.viewport().mapToGlobal(corner.toPoint())

    def _relate(self) -> None:
        """Give the selected span a relation, or the selected relation another type or direction."""
        hand, linker = self.hand, self.hand.linker
        span = hand.span or (hand.selection and hand.span_around(hand.selection))
        if old := linker.selected:
            links = linker.between(old.head, old.tail)
            self._choose_link(links, partial(linker.add, instead=old), old)
        elif span:
            self._choose_link(linker.around(span), self._link)
        else:
            self._desk.say(_("Select a span first, or drag from one span to another."))

    def _link(self, link: Link | None) -> None:
        linker = self.hand.linker
        if link and link.label:
            linker.add(link)
        else:
            self._choose_link(linker.between(link.head, link.tail) if link else [], linker.add)

    def _choose_link(
        self, links: list[Link], then: Callable[[Link], object], old: Link | None = None
    ) -> None:
        desk = self._desk
        if not links:
            words = (
                _("No type of relation in the scheme fits between these spans.")
                if desk.relation_types
                else _("The scheme has no types of relation yet.")
            )
            desk.say(words, _("Edit the scheme…") * desk.standing.decides, desk.edit_relations.emit)
            return
        picker = LinkPicker(self, desk, self.scene.text, links, self.hand.linker.links, then)
        picker.pointed.connect(self._point_out)
        ends = [*filter(self._in_sight, links[0].ends)] or links[0].ends
        picker.pop_up(self._below(max(ends)[:2], lanes=True))
        if old:
            picker.go_to(old)

    def _point_out(self, link: Link | None) -> None:
        self.selected_link = self.hand.linker.selected or link
        self.viewport().update()

    def _deselect(self) -> None:
        self.hand.select(None)
        if self.shows_words:
            self.commands["toggle_words"].trigger()

    def _toggle_words(self) -> None:
        self.shows_words, self.caret = not self.shows_words, None
        self.hand.select(None)
        if self.shows_words:
            self._desk.say(_("Click inside a word to split it, or between two words to join them."))

    def _jump(self, index: int, by_character: bool) -> None:
        if units := self.hand.units(by_character):
            self.hand.select(units[index])

    def _step_line(self, by: int) -> None:
        hand, layout = self.hand, self.text_layout()
        if hand.selection is None:
            hand.move(by > 0, False)
            return
        start = hand.selection[0]
        line = layout.line_of(start)
        x = layout.extent(layout.starts[line], start, start + 1)[1]
        while 0 <= (line := line + by) < len(layout.starts):
            if layout.text[slice(*layout.line(line))].strip():
                hand.select(unit_at(hand.units(False), layout.character_at(line, x - 1)))
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.text().upper()
        keyed = (*self._desk.labels.values(), *self._desk.categories.values())
        label = next((own for own in keyed if own.key == key), None)
        if not (key and label) or event.modifiers() & BY_CHARACTER:
            event.ignore()
        elif label.kind is Kind.SPAN:
            self.hand.label(label.name)
        elif not event.isAutoRepeat():
            self.hand.categorise(label.name)
