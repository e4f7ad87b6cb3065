"""The scheme editor. Each change is saved as it is made, and is one undo step."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QListWidget,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from tlpdesk.corpus.scheme import LABEL_KEYS, Kind, Label
from tlpdesk.gui import files
from tlpdesk.gui.commands import bind
from tlpdesk.gui.controls import (
    Dialog,
    button,
    choice,
    column,
    field,
    labelled,
    menu_button,
    panel,
    retitle,
    row,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.labels import LabelList, swatch
from tlpdesk.gui.passage.picker import LabelPicker
from tlpdesk.gui.theme import XL, M
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.labels import STARTERS

# Each kind's tab, the prompt of its search box, and its button for deleting.
_KINDS = {
    Kind.SPAN: (_("Labels"), _("Find a label, or name a new one"), _("Delete with its spans")),
    Kind.RELATION: (
        _("Relations"),
        _("Find a relation, or name a new one"),
        _("Delete with its links"),
    ),
    Kind.CATEGORY: (
        _("Categories"),
        _("Find, or name one: Priority/High"),
        _("Delete from every passage"),
    ),
}


class _Ends(QListWidget):
    """The span labels, ticked where a relation type allows them at one of its ends."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)

    def fill(self, names: Iterable[str], ticked: tuple[str, ...]) -> None:
        listed = [self.item(at).text() for at in range(self.count())]
        self.blockSignals(True)
        if listed != (wanted := list(names)):
            self.clear()
            self.addItems(wanted)
        for item in map(self.item, range(self.count())):
            item.setCheckState(Qt.CheckState(2 * (item.text() in ticked)))
        self.blockSignals(False)

    def ticked(self) -> list[str]:
        items = map(self.item, range(self.count()))
        return [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]


class SchemeDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, kind: Kind = Kind.SPAN) -> None:
        super().__init__(parent, _("Scheme"))
        self._desk, self._labels = desk, desk.project.labels
        self._shown = Label("")
        self._uses: dict[Kind, dict[str, int]] = {}
        self.search, self.list = (
            field(_("Find a label, or name a new one"), search=True),
            LabelList(kind),
        )
        self.add = button(_("Add"), self._add, icon="add")
        schemes = {
            title: partial(self._write, partial(self._labels.add_scheme, name))
            for name, title in STARTERS.items()
        }
        exchange = {_("Import…"): self._import, _("Export…"): self._export}
        starters = row(
            (menu_button(_("Add a starter scheme"), "", schemes), 1),
            menu_button(_("Files"), "", exchange),
        )
        self.name = field(_("Name"))
        self.key = choice(_("Key"), [(_("None"), ""), *((key, key) for key in LABEL_KEYS)])
        self._colour = button(_("Colour"), self._pick_colour)
        self._colour.setText(" " + _("Change…"))
        self.guideline = QPlainTextEdit(tabChangesFocus=True)
        self.guideline.setAccessibleName(_("Guideline"))
        self.guideline.setPlaceholderText(
            _("What it covers, and what it does not. Annotators see this.")
        )
        self.merge = button(_("Merge into…"), self._pick_successor)
        self.delete = button(_("Delete with its spans"), self._delete, icon="remove")
        self.status = text(role="muted", wrap=True)
        self._undo = button(_("Undo"), self._take_back, role="link")
        self.tabs = QTabBar(expanding=False, drawBase=False)
        for title, *_rest in _KINDS.values():
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(list(_KINDS).index(kind))
        self.heads, self.tails = _Ends(_("From")), _Ends(_("To"))
        anything = _("Tick the labels that it may link. With none ticked, any will do.")
        self._only: dict[Kind, QWidget] = {
            Kind.SPAN: text(_("A slash makes a hierarchy, as in Item/Pump."), "muted"),
            Kind.CATEGORY: text(_("Its set comes before the slash, as in Priority/High."), "muted"),
            Kind.RELATION: panel(
                column(row(labelled(self.heads), labelled(self.tails)), text(anything, "muted"))
            ),
        }
        self._colours = panel(labelled(self._colour))
        self._keys = panel(row(labelled(self.key), self._colours, None))
        self._form = panel(
            column(
                labelled(self.name),
                self._only[Kind.SPAN],
                self._only[Kind.CATEGORY],
                self._keys,
                (self._only[Kind.RELATION], 3),
                (labelled(self.guideline), 1),
                row(self.merge, self.delete, None),
                gap=M,
            )
        )
        left = panel(column(row((self.search, 1), self.add), (self.list, 1), starters))
        left.setFixedWidth(350)
        self.lay_out(
            row(self.tabs, None),
            (row(left, (self._form, 1), gap=XL), 1),
            extra=[self._undo, (self.status, 8)],
        )
        self._undo.hide()
        self.resize(860, 600)
        self._typing = QTimer(self, singleShot=True, interval=1500)
        self._connect()
        self._switch()

    @property
    def _known(self) -> dict[str, Label]:
        return self._desk.scheme(self.list.kind)

    def _switch(self) -> None:
        self._save()
        self.list.kind = kind = list(_KINDS)[self.tabs.currentIndex()]
        self._shown = Label("", kind=kind)
        for own, part in self._only.items():
            part.setVisible(own is kind)
        self._keys.setVisible(kind is not Kind.RELATION)
        self._colours.setVisible(kind is Kind.SPAN)
        _title, prompt, deleting = _KINDS[kind]
        self.search.setPlaceholderText(prompt)
        self.search.setAccessibleName(prompt)
        retitle(self.delete, deleting)
        self._refresh()
        self._count()

    def _connect(self) -> None:
        self.search.textChanged.connect(self._refresh)
        self.search.returnPressed.connect(
            lambda: self.list.setFocus() if self.list.count() else self._add()
        )
        self.list.currentRowChanged.connect(self._show)
        self.name.editingFinished.connect(self._save)
        self.key.activated.connect(lambda: self._update(key=self.key.currentData()))
        self.guideline.textChanged.connect(lambda: self._typing.start())
        self._typing.timeout.connect(self._save_guideline)
        self.finished.connect(self._save)
        self.tabs.currentChanged.connect(self._switch)
        for ends in (self.heads, self.tails):
            ends.itemChanged.connect(
                lambda: self._update(ends=(self.heads.ticked(), self.tails.ticked()))
            )
        self._desk.changed.connect(self._refresh)
        self._desk.counted.connect(self._count)
        bind(self, {"undo": self._take_back, "redo": partial(self._write, self._desk.project.redo)})

    def _write(self, work: Callable[[], Change], select: str = "") -> None:
        def done(change: Change) -> None:
            if isValid(self):
                self._report(str(change), undoable=bool(change))
                self.list.set_current(select)

        def failed(reason: str) -> None:
            if isValid(self):
                self._report(reason, undoable=False)
                self._refresh()
            else:
                desk.fail(reason)

        desk = self._desk
        desk.write(work, done, failed)

    def _report(self, words: str, *, undoable: bool) -> None:
        self.status.setText(words)
        self._undo.setVisible(undoable)

    def _take_back(self) -> None:
        self._save()
        self._write(self._desk.project.undo)

    def _refresh(self) -> None:
        self.list.filter(self._desk, self.search.text(), self._shown.name)
        self._show_counts()
        self._show()

    def _count(self) -> None:
        def counted(uses: dict[str, int]) -> None:
            if isValid(self):
                self._uses[kind] = uses
                self._show_counts()

        kind = self.list.kind
        if kind is not Kind.SPAN:
            self._desk.read("uses", partial(self._labels.uses, kind), counted)
        elif tally := self._desk.tally:
            self.list.set_counts(tally.labels)

    def _show_counts(self) -> None:
        if self.list.kind in self._uses:
            self.list.set_counts(self._uses[self.list.kind])

    def _show(self) -> None:
        """What is being typed is left alone, unless another label is chosen."""
        label = self._known.get(self.list.current_name(), Label(""))
        if label.name != self._shown.name:
            self._save()
        self._shown = label
        self._form.setEnabled(bool(label.name))
        if not self.name.isModified():
            self.name.setText(label.name)
        if (
            not self.guideline.document().isModified()
            and self.guideline.toPlainText() != label.guideline
        ):
            self.guideline.setPlainText(label.guideline)
        self.key.setCurrentIndex(self.key.findData(label.key))
        if not self._desk.waiting:
            self.heads.fill(self._desk.labels, label.heads)
            self.tails.fill(self._desk.labels, label.tails)
        self._colour.setIcon(swatch(label.colour or "transparent"))

    def _save_guideline(self) -> None:
        if self.guideline.document().isModified():
            self.guideline.document().setModified(False)
            self._update(guideline=self.guideline.toPlainText())

    def _save(self) -> None:
        self._save_guideline()
        if self.name.isModified():
            self.name.setModified(False)
            name = " ".join(self.name.text().split())
            old = self._shown.name
            if name and name not in self._known:
                self._shown = replace(self._shown, name=name)
            self._write(partial(self._labels.update, old, name=name, kind=self.list.kind))

    def _update(self, **changes: Any) -> None:
        if self._shown.name:
            self._write(
                partial(self._labels.update, self._shown.name, kind=self.list.kind, **changes)
            )

    def _add(self) -> None:
        name = " ".join(self.search.text().split())
        if not name:
            self._report(_("Type the new label's name first."), undoable=False)
            self.search.setFocus()
        elif name not in self._known:
            self.search.clear()
            self._write(partial(self._labels.add, Label(name, kind=self.list.kind)), name)

    def _delete(self) -> None:
        self._save_guideline()
        self._write(partial(self._labels.delete, self._shown.name, kind=self.list.kind))

    def _pick_successor(self) -> None:
        def merge(into: str) -> None:
            self._write(
                partial(self._labels.merge, self._shown.name, into, kind=self.list.kind), into
            )

        self._save_guideline()
        LabelPicker(self, self._desk, merge, self.list.kind).pop_up(
            self.merge.mapToGlobal(self.merge.rect().topLeft())
        )

    def _import(self) -> None:
        def add(path: Path) -> None:
            self._write(partial(self._labels.import_file, path))

        kinds = f"{_('Schemes')} (*.csv *.xlsx *.json *.conf *.txt);;{_('All files')} (*)"
        files.choose_file(
            self, _("Import a scheme"), self._desk.project.location.folder, kinds, add
        )

    def _export(self) -> None:
        def write(path: Path) -> None:
            said = _("Wrote {path}.").format(path=path)
            desk.read(path, partial(self._labels.export, path), lambda _nothing: desk.say(said))

        desk = self._desk
        files.choose_target(self, _("Export"), desk.project.location.beside("-scheme.xlsx"), write)

    def _pick_colour(self) -> None:
        dialog = QColorDialog(QColor(self._shown.colour), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: self._update(colour=colour.name()))
        dialog.open()
