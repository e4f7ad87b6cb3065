"""The panel beside the picture: the answer or a node's facts, and then a fact's evidence."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget

from tlpdesk.graph.values import Answer, Evidence, Fact, Filter, Node
from tlpdesk.gui.background import Service
from tlpdesk.gui.controls import Line, button, column, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.graph.evidence import EvidencePanel
from tlpdesk.gui.graph.facts import MORE, FactList
from tlpdesk.gui.theme import XS, S, font
from tlpdesk.i18n import _, ngettext

LISTED = 40
_QUOTED = 6


class Side(QStackedWidget):
    """It lists the facts of `node` if there is one, and otherwise the answer."""

    marked = Signal(object)
    wanted = Signal(object)
    more_asked = Signal()

    def __init__(self, desk: Desk, service: Service, where: Callable[[], Filter]) -> None:
        super().__init__()
        self._desk, self._service, self._where = desk, service, where
        self.node: Node | None = None
        self._fact: Fact | None = None
        self._answer, self._heading = Answer(), ""
        self._listed, self._quoted = LISTED, _QUOTED
        self.title, self.about = Line(colour="text", bold=True), Line()
        self.title.setFont(font(17, bold=True))
        self.title.setFixedHeight(26)
        self.passages = button("", self._visit, role="link", tip=_("Open its passages"))
        self.facts, self.evidence = FactList(), EvidencePanel(desk, self._leave, self._quote_more)
        self.menu, self._tools = QMenu(self), panel(row(gap=XS))
        heading = column(
            self.title,
            row((self.about, 1), self.passages),
            self._tools,
            gap=XS,
            margins=(S, 0, S, 0),
        )
        self._page = panel(column(heading, (self.facts, 1), gap=XS))
        self.addWidget(self._page)
        self.addWidget(self.evidence)
        self.setFixedWidth(372)
        self.facts.opened.connect(self._open)
        self.facts.browsed.connect(self.marked)

    def offer(self, actions: Mapping[str, QAction]) -> None:
        """The commands for a node. The first few get buttons."""
        tools = self._tools.layout()
        assert tools
        for at, action in enumerate(actions.values()):
            self.menu.addAction(action)
            if at < 3:
                title = _("Pin") if at == 2 else action.text()
                tools.addWidget(button(title, action.trigger, tip=action.toolTip()))
        tools.addWidget(more := button(_("More") + "  "))
        more.setMenu(self.menu)

    def show_answer(self, heading: str, answer: Answer, *, fresh: bool) -> None:
        self._heading, self._answer = heading, answer
        if fresh:
            self.show_node(None)
        elif self.node:
            self._fetch_node(fresh=False)
        else:
            self._list(answer, fresh=False)
        self._fetch_evidence()

    def show_node(self, node: Node | None) -> None:
        self.node, self._fact, self._listed = node, None, LISTED
        self.setCurrentWidget(self._page)
        if node:
            self._fetch_node(fresh=True)
        else:
            self._list(self._answer, fresh=True)

    def show_fact(self, fact: Fact) -> None:
        self._fact, self._quoted = fact, _QUOTED
        self._fetch_evidence()

    @property
    def subject(self) -> Node | None:
        """The node that the commands act on."""
        return self.node or next(iter(self._answer.subjects), None)

    def _fetch_node(self, *, fresh: bool) -> None:
        def show(answer: Answer) -> None:
            if self.node:
                self.node = answer.subjects[0]
                self._list(answer, fresh=fresh)

        arguments = self.node, self._where(), self._listed
        # A node that has since left the graph is no fault.
        self._service.call(
            "node", "expand", *arguments, done=show, failed=lambda _why: self.show_node(None)
        )

    def _list(self, answer: Answer, *, fresh: bool) -> None:
        node, count = self.subject, ngettext("{n:,} fact", "{n:,} facts", answer.total)
        self.title.set_text(self.node.name if self.node else self._heading)
        about = (
            (node.label if self.title.text == node.name else node.name) if node else "",
            count.format(n=answer.total),
        )
        self.about.set_text(" · ".join(filter(None, about)))
        self.passages.setVisible(bool(node))
        self._tools.setVisible(bool(node))
        if node:
            words = ngettext("{n:,} mention", "{n:,} mentions", node.mentions)
            self.passages.setText(words.format(n=node.mentions))
        self.facts.present(answer, fresh=fresh)

    def _fetch_evidence(self) -> None:
        def show(found: tuple[Fact | None, list[Evidence]]) -> None:
            if self._fact and found[0]:
                browsing = self.facts.hasFocus()
                listed = found[1][: self._quoted]
                self.evidence.present(found[0], listed, listed != found[1])
                self.setCurrentWidget(self.evidence)
                if browsing:
                    self.evidence.setFocus()
            elif self._fact:
                self._leave()

        if self._fact:
            self._service.call(
                "fact", "detail", self._fact, self._where(), self._quoted + 1, done=show
            )

    def _quote_more(self) -> None:
        self._quoted += _QUOTED
        self._fetch_evidence()

    def _leave(self) -> None:
        self._fact = None
        self.setCurrentWidget(self._page)
        self.facts.setFocus()

    def _open(self, target: Fact | Node | str) -> None:
        if isinstance(target, Fact):
            self.marked.emit(target)
            self.show_fact(target)
        elif target != MORE:
            self.wanted.emit(target)
        elif self.node:
            self._listed += LISTED
            self._fetch_node(fresh=False)
        else:
            self.more_asked.emit()

    def _visit(self) -> None:
        def visit(node: Node, ids: list[int]) -> None:
            if ids:
                self._desk.visit.emit(ids[0], ids)
            else:
                self._desk.say(_("“{name}” is in no passage.").format(name=node.name))

        if node := self.subject:
            self._service.call("mentions", "mentions", node, done=partial(visit, node))
