"""The filters of the whole screen, and the table of triples with its own."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QWidget

from tlpdesk.graph import wording
from tlpdesk.graph.values import ANY, Answer, Fact, Filter, Pattern, Summary
from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import Line, button, choice, column, field, labelled, row, set_options
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.i18n import _

_ROWS = 200


def _offer(box: QComboBox, nothing: str, names: Iterable[str]) -> None:
    """The choice in force stays on offer, or the filter would change unseen."""
    options = [nothing, *dict.fromkeys(filter(None, (*names, box.currentData())))]
    if options != [box.itemText(at) for at in range(box.count())]:
        set_options(box, [(nothing, ""), *((name, name) for name in options[1:])])


class Filters(QWidget):
    changed = Signal()

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        statuses = {
            "any": _("All"),
            "confirmed": _("Confirmed"),
            "unconfirmed": _("Unconfirmed"),
            "rejected": _("Rejected"),
        }
        self.status = choice(_("Facts"), ((title, name) for name, title in statuses.items()))
        levels = ((_("At least {n:.0%}").format(n=n), n) for n in (0.5, 0.7, 0.8, 0.9, 0.95))
        self.confidence = choice(_("Model's confidence"), [(_("Any"), 0.0), *levels])
        self.label, self.relation = choice(_("Label")), choice(_("Relation"))
        self.column, self.value = choice(_("Documents by")), choice(_("With the value"))
        self._boxes = (
            self.status,
            self.confidence,
            self.label,
            self.relation,
            self.column,
            self.value,
        )
        self.setLayout(row(*((labelled(box), 1) for box in self._boxes)))
        self.column.currentIndexChanged.connect(self._list_values)
        self._list_values()
        for box in self._boxes:
            box.currentIndexChanged.connect(self.changed)

    def where(self) -> Filter:
        label, relation, value = (b.currentData() for b in (self.label, self.relation, self.value))
        return Filter(
            self.status.currentData(),
            self.confidence.currentData(),
            (label,) if label else (),
            (relation,) if relation else (),
            ((self.column.currentData(), value),) if value else (),
        )

    def in_force(self) -> int:
        return sum(box.currentIndex() > 0 for box in self._boxes if box is not self.column)

    def offer(self, summary: Summary, columns: Iterable[str]) -> None:
        _offer(self.label, _("Any"), summary.labels)
        _offer(self.relation, _("Any"), summary.relations)
        _offer(self.column, _("Any"), columns)

    def _list_values(self) -> None:
        set_options(self.value, [(_("Any"), "")])
        self.value.setEnabled(bool(name := self.column.currentData()))
        if name:
            self._service.call(
                self, "values", name, done=lambda own: _offer(self.value, _("Any"), own)
            )


class Triples(QWidget):
    chosen = Signal(object)

    def __init__(self, service: Service, where: Callable[[], Filter]) -> None:
        super().__init__()
        self._service, self._where, self._limit = service, where, _ROWS
        self.facts: tuple[Fact, ...] = ()
        self.head, self.tail = field(_("Head"), search=True), field(_("Tail"), search=True)
        self.relation, self.table = choice(_("Relation")), Table(_("Triples"))
        self.count, self.more = Line(), button(_("Show more"), self._show_more, role="link")
        top = row((self.head, 1), (self.relation, 1), (self.tail, 1))
        self.setLayout(column(top, (self.table, 1), row((self.count, 1), self.more)))
        self.setFocusProxy(self.head)
        for signal in (
            self.head.textChanged,
            self.tail.textChanged,
            self.relation.currentIndexChanged,
        ):
            signal.connect(self._narrow)
        self.table.selectionModel().currentRowChanged.connect(lambda now: self._choose(now.row()))
        self.table.opened.connect(lambda at, _across: self._choose(at))

    def offer(self, summary: Summary) -> None:
        _offer(self.relation, _("Any relation"), summary.relations)

    def _choose(self, at: int) -> None:
        if at >= 0:
            self.chosen.emit(self.facts[at])

    def _narrow(self) -> None:
        self._limit = _ROWS
        self.refresh()

    def _show_more(self) -> None:
        self._limit *= 2
        self.refresh()

    def pattern(self) -> Pattern:
        """What the table's boxes hold, while it is on show."""
        typed = self.head.text(), self.relation.currentData() or "", self.tail.text()
        return typed if self.isVisible() else ANY

    def refresh(self) -> None:
        asked = *self.pattern(), self._where(), self._limit
        self._service.call(self, "facts", *asked, done=self._fill)

    def _fill(self, answer: Answer) -> None:
        self.more.setVisible(answer.total > len(answer.facts))
        words = _("The strongest {n:,} of {total:,}")
        self.count.set_text(words.format(n=len(answer.facts), total=answer.total))
        rows: list[list[str | Cell]] = [
            [
                fact.head.name,
                Cell(fact.verb, colour="danger" if fact.negated else "muted"),
                fact.tail.name,
                Cell(
                    wording.standing(fact),
                    colour="muted" if fact.status == "confirmed" else "warning",
                ),
                f"{fact.count:,}",
            ]
            for fact in answer.facts
        ]
        bar, same = self.table.verticalScrollBar(), self.facts[:1] == answer.facts[:1]
        self.facts, scrolled = answer.facts, bar.value()
        header = [_("Head"), _("Relation"), _("Tail"), _("Status"), _("Sources")]
        self.table.fill(header, rows, words=4, wide=None)
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        for at, width in enumerate((200, 150)):
            self.table.setColumnWidth(at, width)
        bar.setValue(scrolled * same)
