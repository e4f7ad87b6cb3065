"""An open project in the window: the sidebar, the screens and the status bar."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QPushButton, QStackedWidget, QWidget

from tlpdesk.corpus.scheme import Kind
from tlpdesk.gui import files
from tlpdesk.gui.annotate.screen import AnnotateScreen
from tlpdesk.gui.annotate.switches import SuggestionsDialog
from tlpdesk.gui.commands import COMMANDS, bind, command_button, key_name
from tlpdesk.gui.controls import Line, column, panel, row
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents.exporting import ExportDialog
from tlpdesk.gui.documents.importing import ImportDialog
from tlpdesk.gui.documents.reading import readable_files
from tlpdesk.gui.documents.screen import DocumentsScreen
from tlpdesk.gui.review.screen import ReviewScreen
from tlpdesk.gui.scheme import SchemeDialog
from tlpdesk.gui.status import StatusBar
from tlpdesk.gui.team.dialogs import share_out
from tlpdesk.gui.team.packs import choose_packs
from tlpdesk.gui.team.screen import TeamScreen
from tlpdesk.gui.theme import SIDEBAR, L, M, S
from tlpdesk.i18n import _

# Their libraries take a while to load.
_LOADED_LATE = ("models", "terms", "search", "explore", "graph", "reports")
_FOR_DECIDERS = ("import", "import_folder", "scheme", "models", "suggestions", "share")
_FOR_WRITERS = ("review", "team", "undo", "redo")
_RECOUNT_MS = 1000
# What the status bar teaches on a screen with no `hints` of its own. An id stands for its key.
_HINTS = {
    "annotate": {
        "← →": _("select"),
        "Shift": _("extend"),
        "1–9": _("label"),
        "next_span": _("next span"),
        "relate": _("link"),
        "delete": _("remove"),
        "finish": _("finish"),
    },
    "search": {
        "↓": _("the hits"),
        "Enter": _("open"),
        "search_mode": _("kind of search"),
        "search_annotate": _("annotate them"),
    },
    "documents": {"Enter": _("open"), "Del": _("remove")},
}


class Workspace(QWidget):
    """Each screen but Annotate is built when it is first shown."""

    switched = Signal()

    def __init__(self, desk: Desk, place: int) -> None:
        super().__init__()
        self.desk = desk
        self._makers: dict[str, Callable[[], QWidget]] = {
            "documents": lambda: DocumentsScreen(desk, self.commands),
            "annotate": lambda: self.annotate,
            "review": self._make_review,
            "team": lambda: TeamScreen(desk, self.commands),
            **{name: partial(self._make_late, name) for name in _LOADED_LATE},
        }
        self.commands: dict[str, QAction] = bind(
            self,
            {
                "import": self._choose_files,
                "import_folder": self._choose_folder,
                "export": lambda: ExportDialog(self, desk).open(),
                "undo": partial(desk.undo, redo=False),
                "redo": partial(desk.undo, redo=True),
                "scheme": lambda: SchemeDialog(self, desk).open(),
                "train": desk.train,
                "suggestions": lambda: SuggestionsDialog(self, desk).open(),
                "find": self._find,
                "share": self._share_out,
                "merge": partial(choose_packs, self, desk),
                **{name: partial(self.show_screen, name) for name in self._makers},
            },
        )
        for id_ in _FOR_DECIDERS:
            self.commands[id_].setVisible(desk.standing.decides)
        for id_ in _FOR_WRITERS:
            self.commands[id_].setVisible(not desk.standing.read_only)
        for id_ in ("merge", "train"):
            self.commands[id_].setVisible(desk.standing.decides or desk.standing.is_pack)
        self.annotate = AnnotateScreen(desk, self.commands, place)
        self.screens: dict[str, QWidget] = {}
        self._stack, self.status = QStackedWidget(), StatusBar(desk)
        self._stack.addWidget(self.annotate)
        self._buttons = {name: self._nav_button(name) for name in self._makers}
        group = QButtonGroup(self)
        for each in self._buttons.values():
            group.addButton(each)
        title = row(M - 2, (Line(desk.project.location.name, "text", bold=True), 1), gap=0)
        sidebar = panel(
            column(title, S, *self._buttons.values(), None, gap=2, margins=(S, L, S, S)), "sidebar"
        )
        sidebar.setFixedWidth(SIDEBAR)
        self.setLayout(column((row(sidebar, (self._stack, 1), gap=0), 1), self.status, gap=0))
        desk.visit.connect(self._visit)
        desk.review.connect(self._review)
        desk.edit_relations.connect(lambda: SchemeDialog(self, desk, Kind.RELATION).open())
        self._recount = QTimer(self, singleShot=True)
        self._recount.timeout.connect(
            lambda: desk.read(self, lambda: len(desk.project.review.overruled()), self._show_count)
        )
        desk.counted.connect(self._count_waiting)
        desk.changed.connect(self._count_rulings)
        self._count_rulings()

    def _nav_button(self, name: str) -> QPushButton:
        made = command_button(
            self.commands, name, " " + COMMANDS[name].title, icon=name, role="nav"
        )
        made.setIconSize(QSize(18, 18))
        made.setCheckable(True)
        return made

    def _make_review(self) -> QWidget:
        screen = ReviewScreen(self.desk, self.commands)
        screen.hinted.connect(self.show_hints)
        return screen

    def _make_late(self, name: str) -> QWidget:
        module = import_module(f"tlpdesk.gui.{name}.screen")
        screen: QWidget = getattr(module, f"{name.title()}Screen")(self.desk, self.commands)
        return screen

    def show_screen(self, name: str) -> QWidget:
        if name not in self.screens:
            self.screens[name] = self._makers[name]()
        screen = self.screens[name]
        if self._stack.indexOf(screen) < 0:
            self._stack.addWidget(screen)
        self._stack.setCurrentWidget(screen)
        self._buttons[name].setChecked(True)
        self.show_hints()
        for action in self.annotate.commands.values():
            action.setEnabled(screen is self.annotate)
        screen.setFocus()
        self.switched.emit()
        return screen

    def show_hints(self) -> None:
        name = next(name for name, own in self._buttons.items() if own.isChecked())
        standing = self.desk.standing
        may_edit = standing.decides or (name == "annotate" and not standing.read_only)
        hints = (
            " ".join(key_name(key) if key in COMMANDS else key for key in keys.split()) + f" {does}"
            for keys, does in getattr(self.screens[name], "hints", _HINTS.get(name, {})).items()
            if may_edit or name == "search"
        )
        self.status.hint.setText("     ".join(hints))

    def import_files(self, paths: list[Path]) -> None:
        ImportDialog(self, self.desk, paths).open()

    def _choose_files(self) -> None:
        folder = self.desk.project.location.folder
        files.choose_files(self, _("Import"), folder, readable_files(), self.import_files)

    def _choose_folder(self) -> None:
        start = self.desk.project.location.folder
        files.choose_folder(self, _("Import a folder"), start, lambda own: self.import_files([own]))

    def _share_out(self) -> None:
        share_out(self.show_screen("team"), self.desk)

    def _find(self) -> None:
        """In the screen's own search box, if it has one."""
        box = _search_box(self._stack.currentWidget()) or _search_box(self.show_screen("documents"))
        if box:
            box.setFocus()
            box.selectAll()

    def _visit(self, id_: int, listed: Sequence[int] | None) -> None:
        self.annotate.visit(id_, listed)
        self.show_screen("annotate")

    def _review(self, title: str, ids: Sequence[int]) -> None:
        screen = self.show_screen("review")
        assert isinstance(screen, ReviewScreen)
        screen.show_list(title, ids)

    def _count_waiting(self) -> None:
        """Disputes wait for a decision-maker, and rulings for an annotator."""
        if self.desk.standing.decides:
            self._show_count(self.desk.tally.waiting if self.desk.tally else 0)

    def _count_rulings(self) -> None:
        """It reads all of the annotator's work, so a busy team's changes are taken together."""
        standing = self.desk.standing
        if not (standing.decides or standing.read_only or self._recount.isActive()):
            self._recount.start(_RECOUNT_MS)

    def _show_count(self, waiting: int) -> None:
        self._buttons["review"].setText(
            f"  {COMMANDS['review'].title}" + (f"   {waiting:,}" if waiting else "")
        )


def _search_box(screen: QWidget | None) -> QLineEdit | None:
    boxes = screen.findChildren(QLineEdit) if screen else []
    return next((box for box in boxes if box.isClearButtonEnabled() and box.isVisible()), None)
