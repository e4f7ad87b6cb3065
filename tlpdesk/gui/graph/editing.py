"""The dialogs that rename, merge and split a node."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from tlpdesk.graph.values import Node, Spelling
from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import Dialog, ask_text, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.graph.naming import pick_node
from tlpdesk.i18n import _


def rename(parent: QWidget, desk: Desk, node: Node) -> None:
    def write(name: str) -> None:
        desk.write_undoably(partial(desk.project.graph.rename, node, name))

    about = _("The passages keep their own words. Leave it empty for the commonest of them.")
    ask_text(parent, _("Rename the node"), about, node.name, write)


def merge(parent: QWidget, desk: Desk, service: Service, node: Node) -> None:
    def write(into: Node) -> None:
        desk.write_undoably(partial(desk.project.graph.merge, node, into))

    pick_node(parent, _("Merge “{name}” into:").format(name=node.name), _("Merge"), service, write)


def split(parent: QWidget, desk: Desk, service: Service, node: Node) -> None:
    def offer(spellings: list[Spelling]) -> None:
        def write(apart: list[Spelling]) -> None:
            desk.write_undoably(partial(desk.project.graph.split, node, apart, spellings))

        if len(spellings) > 1:
            _pick_spellings(parent, node, spellings, write)
        else:
            words = _("“{name}” is always written and labelled alike, so it cannot be split.")
            desk.say(words.format(name=node.name))

    service.call("spellings", "spellings", node, done=offer)


def _pick_spellings(
    parent: QWidget,
    node: Node,
    spellings: Sequence[Spelling],
    then: Callable[[list[Spelling]], object],
) -> None:
    dialog, listed = Dialog(parent, _("Split")), QListWidget()
    for spelling in spellings:
        words = f"{spelling.text[:80]}      {spelling.label} · {spelling.count:,}"
        QListWidgetItem(words, listed).setCheckState(Qt.CheckState.Unchecked)

    def ticked() -> list[Spelling]:
        marks = (listed.item(at).checkState() for at in range(listed.count()))
        return [
            s for s, mark in zip(spellings, marks, strict=True) if mark is Qt.CheckState.Checked
        ]

    about = _("Tick what is not “{name}”. It becomes a node of its own.").format(
        name=node.name[:80]
    )
    accept = dialog.lay_out(text(about, wrap=True), listed, confirm=_("Split"))
    accept.setEnabled(False)
    listed.setCurrentRow(0)
    listed.itemChanged.connect(lambda: accept.setEnabled(0 < len(ticked()) < len(spellings)))
    dialog.accepted.connect(lambda: then(ticked()))
    dialog.setFixedSize(460, 400)
    dialog.open()
