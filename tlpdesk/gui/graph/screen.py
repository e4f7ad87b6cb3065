"""The Graph screen: ask, see the answer as a picture and a list, and follow it to the text."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from tlpdesk.corpus.scheme import free_colours
from tlpdesk.graph import wording
from tlpdesk.graph.layout import Pair
from tlpdesk.graph.picture import MOST, Focus, Picture
from tlpdesk.graph.values import EVERYTHING, Fact, Node
from tlpdesk.gui.commands import bind_within, command_button
from tlpdesk.gui.controls import button, column, empty_state, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.graph import editing
from tlpdesk.gui.graph.canvas import Canvas
from tlpdesk.gui.graph.drawing import Drawing, measure
from tlpdesk.gui.graph.evidence import wrapped
from tlpdesk.gui.graph.exchange import Exchange
from tlpdesk.gui.graph.filters import Filters, Triples
from tlpdesk.gui.graph.naming import NameBox, pick_node
from tlpdesk.gui.graph.service import Served
from tlpdesk.gui.graph.side import LISTED, Side
from tlpdesk.gui.theme import XL, XS, L, M, S
from tlpdesk.i18n import _
from tlpdesk.project.standing import Standing

_ZOOM = 1.25
_EDITS = ("graph_rename", "graph_merge", "graph_split")


def _own_only(standing: Standing) -> str:
    if standing.may_look:
        return _(
            "An annotator sees only their own. For all, choose File > Work as someone else > "
            "Only look."
        )
    return _("An annotator sees only their own. Ask a decision-maker for a read-only copy of all.")


def _press(shown: QPushButton) -> None:
    if shown.isVisible():
        shown.click()


class GraphScreen(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk = desk
        self.service = service = desk.service(Served)
        self.focus, self._listed = Focus(), LISTED
        self._history: list[tuple[Focus, dict[str, Pair]]] = []
        # Set until a new subject has been drawn: the places that its picture must keep.
        self._fresh: dict[str, Pair] | None = {}
        self.filters, self.canvas = Filters(service), Canvas()
        where = self.filters.where
        self.search = NameBox(_("Type a name, or ask a question"), service)
        self.side, self.triples = Side(desk, service, where), Triples(service, where)
        self.exchange = Exchange(
            self, desk, self.canvas, where, self.triples.pattern, self._show_extracted
        )
        self.reading, self.message = wrapped(role="muted"), wrapped(role="warning")
        self.commands = self._bind()
        self._main, self._empty = self._lay_out(), self._empty_page(shared)
        self._reading_words = text(role="muted")
        self._stop = button(_("Cancel"), self._toggle_loading)
        self._loading = panel(column(None, row(None, self._reading_words, self._stop, None), None))
        for page in (self._loading, self._main, self._empty):
            self.addWidget(page)
        self._main.setFocusProxy(self.search)
        self.search.entered.connect(lambda words: self.go(Focus(words)))
        for signal in (self.search.picked, self.side.wanted):
            signal.connect(self._centre)
        for signal in (self.canvas.chosen, self.triples.chosen):
            signal.connect(self._choose)
        self.canvas.opened.connect(self._expand)
        self.canvas.moved.connect(self._moved)
        self.canvas.menu_asked.connect(self.side.menu.popup)
        self.side.marked.connect(self.canvas.select)
        self.side.more_asked.connect(self._list_more)
        for signal in (self.filters.changed, desk.changed, desk.saved):
            signal.connect(self.refresh)
        service.changed.connect(self._show_progress)

    def _bind(self) -> dict[str, QAction]:
        for_node: dict[str, Callable[[Node], object]] = {
            "graph_expand": self._expand,
            "graph_collapse": lambda node: self.go(self.focus.collapsing(node.key), fresh=False),
            "graph_pin": self._pin,
            "graph_centre": self._centre,
            "graph_path": self._find_paths,
            "graph_rename": partial(editing.rename, self, self._desk),
            "graph_merge": partial(editing.merge, self, self._desk, self.service),
            "graph_split": partial(editing.split, self, self._desk, self.service),
        }
        actions = bind_within(
            self, {id_: partial(self._on_node, run) for id_, run in for_node.items()}
        )
        for id_ in _EDITS:
            actions[id_].setVisible(self._desk.standing.decides)
        self.side.offer(actions)
        evidence = self.side.evidence
        others: dict[str, Callable[[], object]] = {
            "graph_search": self.search.begin,
            "graph_back": self._back,
            "graph_home": lambda: self.go(Focus()),
            "graph_confirm": partial(_press, evidence.confirm),
            "graph_reject": partial(_press, evidence.reject),
            "graph_in": partial(self.canvas.zoom, _ZOOM),
            "graph_out": partial(self.canvas.zoom, 1 / _ZOOM),
            "graph_fit": self.canvas.fit,
        }
        return actions | bind_within(self, others)

    def _button(self, id_: str, title: str = "", icon: str = "") -> QPushButton:
        action = self.commands[id_]
        return button(title, action.trigger, icon=icon, role="flat", tip=action.toolTip())

    def _lay_out(self) -> QWidget:
        self.back = self._button("graph_back", icon="back")
        self.fold, self.table = (
            button(_("Filters"), icon="settings"),
            button(_("Table"), icon="documents"),
        )
        self.fold.setCheckable(True)
        self.table.setCheckable(True)
        self.extract = button(_("Extract facts"), self.exchange.extract, icon="train")
        self.extract.setToolTip(_("Run a model over the unlabelled text"))
        files = button(_("Files") + "  ", icon="export")
        files.setMenu(self.exchange.menu)
        zooming = (("graph_out", "−"), ("graph_in", "+"), ("graph_fit", _("Fit")))
        tools = row(None, *(self._button(*each) for each in zooming), gap=0, margins=2)
        self.canvas.setLayout(column(None, tools))
        self._views = QStackedWidget()
        self._views.addWidget(panel(column(self.canvas, margins=1), "card"))
        self._views.addWidget(self.triples)
        self.fold.toggled.connect(self.filters.setVisible)
        self.table.toggled.connect(self._show_table)
        home = self._button("graph_home", icon="graph")
        top = row(
            row(self.back, home, gap=0),
            (self.search, 1),
            self.fold,
            self.table,
            files,
            self.extract,
        )
        left = column(self.reading, self.message, (self._views, 1), gap=XS)
        page = panel(
            column(
                top,
                self.filters,
                (row((left, 1), self.side, gap=M), 1),
                gap=S,
                margins=(XL, L, L, M),
            )
        )
        self.filters.hide()
        self.message.hide()
        self.extract.setVisible(self._desk.standing.decides)
        return page

    def _empty_page(self, shared: Mapping[str, QAction]) -> QWidget:
        offers = [
            button(_("Import triples…"), self.exchange.import_triples, icon="import"),
            button(_("Extract facts"), self.exchange.extract, icon="train"),
        ]
        how = _("Drag from one span to another in a passage, and finish it. Its facts appear here.")
        return empty_state(
            "graph",
            _("The graph grows from relations"),
            f"{how} {_own_only(self._desk.standing)}" if self._desk.standing.blind else how,
            *(offers if self._desk.standing.decides else ()),
            command_button(shared, "annotate", _("Annotate"), icon="annotate", role="primary"),
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.setFocusProxy(self.search)
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._stop.setText(_("Cancel"))
            asked = self.focus, self.filters.where(), self._listed
            self.service.call("picture", "picture", *asked, done=self._arrange)
            if self.table.isChecked():
                self.triples.refresh()

    def _show_progress(self) -> None:
        if self.currentWidget() is self._loading:
            words = self.service.update.message or _("Reading the graph…")
            self._reading_words.setText(
                words if self.service.busy else _("The graph was not read.")
            )
            self._stop.setText(_("Cancel") if self.service.busy else _("Read it"))
        elif self.service.busy and self.service.update.message:
            self.reading.setText(self.service.update.message)

    def _toggle_loading(self) -> None:
        (self.service.cancel if self.service.busy else self.refresh)()

    def _places(self) -> dict[str, Pair]:
        return self.canvas.drawing.places if self.canvas.drawing else {}

    def go(self, focus: Focus, *, fresh: bool = True) -> None:
        """A `fresh` focus is a new subject, of whose picture only the pinned nodes stay."""
        self._history.append((self.focus, places := self._places()))
        self.focus = replace(focus, pinned=self.focus.pinned)
        if fresh:
            self._fresh = {key: places[key] for key in self.focus.pinned if key in places}
            self._listed = LISTED
            self.table.setChecked(False)
        self.refresh()

    def _back(self) -> None:
        if self._history:
            focus, self._fresh = self._history.pop()
            self.focus = replace(focus, pinned=self.focus.pinned)
            self.refresh()

    def _arrange(self, picture: Picture) -> None:
        if not picture.summary.facts and self.filters.where() == EVERYTHING:
            self.setCurrentWidget(self._empty)
            return
        if self.currentWidget() is not self._main:
            self.setCurrentWidget(self._main)
            self.search.setFocus()
        self._tell(picture)
        fixed = self._places() if self._fresh is None else self._fresh
        self.service.call(
            "picture",
            "arrange",
            *measure(picture),
            fixed,
            self.canvas.room,
            done=partial(self._draw, picture),
        )

    def _tell(self, picture: Picture) -> None:
        answer, focus, summary = picture.answer, self.focus, picture.summary
        names = " – ".join(node.name for node in answer.subjects)
        plain = not focus.question or [words for words, _as in answer.reading] == [focus.question]
        heading = (names if plain else _("Answer") if answer.answered else "") or _("No answer")
        size = _("Nodes: {s.nodes:,}     Facts: {s.facts:,}     Unconfirmed: {s.unconfirmed:,}")
        if not (focus.question or focus.nodes):
            heading = _("The main nodes")
        self.side.show_answer(heading, answer, fresh=self._fresh is not None)
        said = wording.reading(answer), answer.message * answer.answered
        standing = self._desk.standing
        size = size.format(s=summary) + f"     {_own_only(standing)}" * standing.blind
        self.reading.setText(" ".join(filter(None, said)) or size)
        full = _("The picture is full. Collapse a node, or use the table.")
        message = full if len(picture.facts) >= MOST else "" if answer.answered else answer.message
        self.message.setText(message if summary.facts else _("No fact passes the filters."))
        self.message.setVisible(bool(self.message.text()))
        count = self.filters.in_force()
        self.fold.setText(" " + (_("Filters: {n}").format(n=count) if count else _("Filters")))
        columns = (name for own in self._desk.project.passages.sources().values() for name in own)
        self.filters.offer(summary, columns)
        self.triples.offer(summary)
        self.back.setEnabled(bool(self._history))
        if self._fresh is not None:
            self.search.field.setText(focus.question or names)
            self.canvas.selected = None
        if layout := self._main.layout():
            layout.activate()

    def _draw(self, picture: Picture, places: dict[str, Pair]) -> None:
        colours = {name: label.colour for name, label in self._desk.labels.items()}
        others = [name for name in picture.summary.labels if name not in colours]
        colours |= dict(zip(others, free_colours(colours.values()), strict=False))
        self.canvas.pinned = self.focus.pinned
        self.canvas.present(Drawing(picture, places, colours), fresh=self._fresh is not None)
        self._fresh = None

    def _show_table(self, shown: bool) -> None:
        self._views.setCurrentIndex(shown)
        if shown:
            self.triples.refresh()
            self.triples.setFocus()

    def _show_extracted(self) -> None:
        self.fold.setChecked(True)
        self.filters.status.setCurrentIndex(self.filters.status.findData("unconfirmed"))
        self.go(Focus())

    def _list_more(self) -> None:
        self._listed += LISTED
        self.refresh()

    def _choose(self, what: Node | Fact | None) -> None:
        self.canvas.select(what)
        if isinstance(what, Fact):
            self.side.show_fact(what)
        else:
            self.side.show_node(what)

    def _on_node(self, act: Callable[[Node], object]) -> None:
        if node := self.side.subject:
            act(node)

    def _centre(self, node: Node) -> None:
        self.go(Focus(nodes=(node.key,)))

    def _expand(self, node: Node) -> None:
        self.go(self.focus.expanding(node.key), fresh=False)

    def _pin(self, node: Node) -> None:
        self.focus = replace(self.focus, pinned=tuple(sorted({*self.focus.pinned} ^ {node.key})))
        self.refresh()

    def _moved(self, key: str) -> None:
        """A node that was dropped on another moves off it."""
        places = self._places()
        places[key] = places.pop(key)
        self.refresh()

    def _find_paths(self, node: Node) -> None:
        title = _("Find paths from “{name}” to:").format(name=node.name)
        pick_node(
            self,
            title,
            _("Find paths"),
            self.service,
            lambda to: self.go(Focus(nodes=(node.key, to.key))),
        )
