"""The dialogs of What fails: the report's settings, and merging names."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QListWidget, QListWidgetItem, QWidget

from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import Dialog, button, choice, labelled, row, set_options, text
from tlpdesk.gui.theme import M, S
from tlpdesk.i18n import _
from tlpdesk.reports.values import Failures, Offer, Pick, Setup
from tlpdesk.reports.wording import value_name


class Ticks(QListWidget):
    def __init__(self, name: str, titles: Sequence[str], ticked: Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for title in titles:
            entry = QListWidgetItem(title, self)
            entry.setCheckState(Qt.CheckState(2 * (title in ticked)))
            entry.setSizeHint(QSize(0, 28))

    def tick_all(self) -> None:
        for at in range(self.count()):
            self.item(at).setCheckState(Qt.CheckState.Checked)

    def ticked(self) -> list[int]:
        states = (self.item(at).checkState() for at in range(self.count()))
        return [at for at, state in enumerate(states) if state == Qt.CheckState.Checked]


def _chooser(name: str, none: str, values: Sequence[str], current: str | None) -> QComboBox:
    made = choice(name)
    offered = dict.fromkeys(filter(None, (*values, current)))
    set_options(made, [(none, ""), *((value, value) for value in offered)], current or "")
    return made


class SetupDialog(Dialog):
    """`then` gets the new setup, in which what was left as guessed is still a guess."""

    def __init__(
        self,
        parent: QWidget,
        service: Service,
        shown: tuple[Setup, Failures, Offer],
        then: Callable[[Setup], object],
    ) -> None:
        super().__init__(parent, _("Report settings"))
        self._service, (self._kept, report, offer) = service, shown
        self._used = used = report.setup
        self._labels, self._values_of = offer.labels, ""
        titles = {"items": _("Item"), "problems": _("Problem"), "actions": _("Action")}
        self.roles = {
            role: Ticks(title, offer.labels, getattr(used, role)) for role, title in titles.items()
        }
        none, months = _("None"), offer.months
        self.boxes = {
            "amount": _chooser(
                _("Column to sum"), none, [*offer.numbers, *offer.columns], used.amount
            ),
            "date": _chooser(_("Date"), none, [*offer.dates, *offer.columns], used.date),
            "asset": _chooser(_("Asset"), none, offer.columns, used.asset),
            "since": _chooser(_("From"), _("The start"), months, used.since),
            "until": _chooser(_("Up to"), _("The end"), months[::-1], used.until),
        }
        self._first = next(iter(used.where), "")
        self.column = _chooser(_("Only rows whose"), _("Any rows"), offer.columns, self._first)
        self.value = choice(_("is"))
        self.predictions = QCheckBox(_("Count what a model found in rows that nobody has finished"))
        self.predictions.setChecked(used.predictions)
        self.answers = {}
        for asked in report.questions:
            box = choice(str(asked))
            options = [(words, style) for style, words in asked.choices.items()]
            set_options(box, [(_("Not known"), ""), *options], used.styles.get(asked.column, ""))
            self.answers[asked.column] = box
        amount, date, asset, since, until = ((labelled(box), 1) for box in self.boxes.values())
        self.lay_out(
            text(_("Which labels mean what?"), "strong"),
            (row(*map(labelled, self.roles.values()), gap=M), 1),
            row(amount, date, asset, gap=M),
            *map(labelled, self.answers.values()),
            row((labelled(self.column), 1), (labelled(self.value), 1), since, until, gap=M),
            *(self.predictions, S),
            confirm=_("Apply"),
        )
        self.resize(720, 500)
        self.column.activated.connect(self._ask_values)
        self.accepted.connect(lambda: then(self._setup()))
        self.finished.connect(self._stop)
        self._ask_values()

    def _stop(self) -> None:
        self._values_of = ""

    def _ask_values(self) -> None:
        self._values_of = name = self.column.currentData()
        current = self._used.where.get(name)
        set_options(self.value, [(value_name(current), current)] if current else [])
        self.value.setEnabled(bool(name))
        if name:
            self._service.call(
                "values", "values", name, self._kept, done=partial(self._offer, name)
            )

    def _offer(self, name: str, values: list[str]) -> None:
        if name == self._values_of:
            offered = dict.fromkeys(filter(None, (*values, self.value.currentData())))
            set_options(self.value, [(value_name(value), value) for value in offered])

    def _setup(self) -> Setup:
        chosen = {name: box.currentData() for name, box in self.boxes.items()}
        for role, ticks in self.roles.items():
            if {self._labels[at] for at in ticks.ticked()} != set(getattr(self._used, role)):
                chosen[role] = tuple(self._labels[at] for at in ticks.ticked())
        where = {name: value for name, value in self._used.where.items() if name != self._first}
        if self.value.currentData():
            where[self.column.currentData()] = self.value.currentData()
        return replace(
            self._kept,
            **{name: own for name, own in chosen.items() if own != getattr(self._used, name)},
            where=where,
            predictions=self.predictions.isChecked(),
            styles=self._kept.styles | {k: box.currentData() for k, box in self.answers.items()},
        )


_EFFECT = _("Merged names count as one, here and in the graph. Undo takes it back.")


def ask_forms(parent: QWidget, offer: Offer, then: Callable[[list[list[str]]], object]) -> None:
    forms = offer.forms + offer.shortenings
    dialog, titles = Dialog(parent, _("Merge names")), [" = ".join(own) for own in forms]
    ticks = Ticks(_("Names that look alike"), titles, titles[: len(offer.forms)])
    dialog.lay_out(
        text(_EFFECT, "muted", wrap=True),
        (ticks, 1),
        confirm=_("Merge"),
        extra=[button(_("Tick all"), ticks.tick_all)],
    )
    dialog.accepted.connect(lambda: ticks.ticked() and then([forms[at] for at in ticks.ticked()]))
    dialog.resize(560, 560)
    dialog.open()


def ask_merge(
    parent: QWidget,
    pick: Pick,
    names: tuple[list[str], list[str]],
    then: Callable[[list[list[str]]], object],
) -> None:
    """`names` are the items, and the problems or actions, that the bar's can be merged into."""
    dialog, boxes = Dialog(parent, _("Merge names")), {}
    for own, others in zip((pick.item, pick.detail), names, strict=True):
        if own:
            title = _("“{name}” is the same as").format(name=own[:60])
            boxes[own] = box = choice(title, [(name, name) for name in others if name != own])
            box.setEditable(True)
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.setCurrentIndex(-1)
            if completer := box.completer():
                completer.setFilterMode(Qt.MatchFlag.MatchContains)
                completer.setCompletionMode(completer.CompletionMode.PopupCompletion)

    def merge() -> None:
        typed = ((box.currentText().strip(), own) for own, box in boxes.items())
        then([[into, own] for into, own in typed if into])

    about = text(_EFFECT, "muted", wrap=True)
    dialog.lay_out(about, *map(labelled, boxes.values()), S, confirm=_("Merge"))
    dialog.setFixedWidth(480)
    dialog.accepted.connect(merge)
    dialog.open()
