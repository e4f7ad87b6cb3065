"""The box that completes a node's name, and the dialog that picks a node."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QStringListModel, Signal
from PySide6.QtWidgets import QCompleter, QListWidget, QWidget

from tlpdesk.graph.answering import LONGEST_QUESTION
from tlpdesk.graph.values import Node
from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import Dialog, field, row, text
from tlpdesk.gui.passage.scene import short_name
from tlpdesk.i18n import _, ngettext


def _described(node: Node) -> str:
    facts = ngettext("{n:,} fact", "{n:,} facts", node.facts).format(n=node.facts)
    return f"{node.name[:80]}      " + " · ".join(filter(None, (short_name(node.label), facts)))


class NameBox(QWidget):
    """`picked` gives a Node from the list, and `entered` the text as it was typed."""

    picked = Signal(object)
    entered = Signal(str)

    def __init__(self, placeholder: str, service: Service) -> None:
        super().__init__()
        self._service = service
        self.nodes: list[Node] = []
        self._typing = False
        self.field = field(placeholder, search=True)
        self.field.setMaxLength(LONGEST_QUESTION)
        self._names = QStringListModel(self)
        self._completer = QCompleter(self._names, self, maxVisibleItems=10)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self.field)
        popup = self._completer.popup()
        assert popup
        self.popup = popup
        self.setLayout(row(self.field))
        self.setFocusProxy(self.field)
        self.field.textEdited.connect(self._complete)
        self.field.returnPressed.connect(self._enter)
        self._completer.activated[QModelIndex].connect(self._pick)  # type: ignore[index]

    def begin(self) -> None:
        self.setFocus()
        self.field.selectAll()

    def _complete(self, typed: str) -> None:
        self._typing = bool(typed.strip())
        if self._typing:
            self._service.call(self, "search", typed, done=self._offer)
        else:
            self.popup.hide()

    def _offer(self, nodes: list[Node]) -> None:
        self.nodes = nodes if self._typing and self.isVisible() else []
        self._names.setStringList(list(map(_described, self.nodes)))
        if self.nodes:
            self._completer.complete()
            self.popup.setCurrentIndex(QModelIndex())
        else:
            self.popup.hide()

    def _enter(self) -> None:
        if not (self.popup.isVisible() and self.popup.currentIndex().isValid()):
            self._typing = False
            self.popup.hide()
            self.entered.emit(self.field.text().strip())

    def _pick(self, index: QModelIndex) -> None:
        if self._typing and index.isValid():
            self._typing = False
            self.picked.emit(self.nodes[index.row()])


def pick_node(
    parent: QWidget, title: str, confirm: str, service: Service, then: Callable[[Node], object]
) -> None:
    dialog, typed, listed = (
        Dialog(parent, confirm),
        field(_("Type a name"), search=True),
        QListWidget(),
    )
    heading = text(title[:200], "strong", wrap=True)
    accept, nodes = dialog.lay_out(heading, typed, listed, confirm=confirm), list[Node]()
    alive = [True]

    def offer(found: list[Node]) -> None:
        if alive:
            nodes[:] = found
            listed.clear()
            listed.addItems(list(map(_described, found)))
            listed.setCurrentRow(0)
            accept.setEnabled(bool(found))

    def search(words: str) -> None:
        accept.setEnabled(False)
        service.call("pick", "search", words, done=offer)

    accept.setEnabled(False)
    typed.textChanged.connect(search)
    listed.itemDoubleClicked.connect(accept.click)
    dialog.finished.connect(lambda _result: alive.clear())
    dialog.accepted.connect(lambda: then(nodes[listed.currentRow()]))
    dialog.setFixedSize(460, 400)
    dialog.open()
