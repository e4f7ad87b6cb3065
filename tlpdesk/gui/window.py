"""The main window: it holds the welcome screen or one open project, and the menus."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from itertools import groupby
from pathlib import Path

import msgspec
from PySide6.QtCore import QByteArray, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QMainWindow, QMenu

from tlpdesk import userdata
from tlpdesk.errors import LoginError, StorageError, UserError
from tlpdesk.formats.atomic import replacing
from tlpdesk.gui import files, theme
from tlpdesk.gui.backups import RestoreDialog
from tlpdesk.gui.commands import COMMANDS, MENUS, THEMES, bind, use_keys
from tlpdesk.gui.controls import ask, literal
from tlpdesk.gui.desk import Desk, Message
from tlpdesk.gui.help import show_about
from tlpdesk.gui.keysheet import KeySheet
from tlpdesk.gui.language import LANGUAGES, NEXT_START
from tlpdesk.gui.notices import complete_file, give_notices
from tlpdesk.gui.palette import Palette
from tlpdesk.gui.status import Toast
from tlpdesk.gui.team.dialogs import IdentityDialog, ServerDialog
from tlpdesk.gui.team.packs import merge_packs
from tlpdesk.gui.threads import explain
from tlpdesk.gui.welcome import NameDialog, NewProjectDialog, Welcome
from tlpdesk.gui.workspace import Workspace
from tlpdesk.i18n import _
from tlpdesk.location import SUFFIX, Location, Place
from tlpdesk.project.backups import backups_of
from tlpdesk.project.project import Project
from tlpdesk.project.samples import sample_project

_RECENT_KEPT = 20
# A longer one would not fit a small display, and folds its later groups away.
_LONGEST_MENU = 22


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = userdata.load_preferences()
        theme.apply_theme(self.preferences.theme)
        use_keys(self, self.preferences.keys)
        self.setWindowIcon(theme.icon("tlpdesk"))
        self.setAcceptDrops(True)
        self.resize(1280, 720)
        self.restoreGeometry(QByteArray(self.preferences.geometry))
        self.workspace: Workspace | None = None
        self.toast = Toast(self)
        self._just_chosen = False
        self._commands = bind(
            self,
            {
                "new": self.new_project,
                "open": self._choose_project,
                "connect": self._connect,
                "restore": lambda: self._restore(
                    self.workspace.desk.project.location if self.workspace else None
                ),
                "identity": self._choose_identity,
                "close": lambda: self._leave(self._show_welcome),
                "quit": self.close,
                "palette": partial(Palette, self),
                "keys": lambda: KeySheet(self, self.preferences.keys, self._keys_changed).open(),
                "about": partial(show_about, self),
                **{name: partial(self._set_theme, name) for name in THEMES},
                **{id_: partial(self._set_language, own) for id_, own in LANGUAGES.items()},
            },
        )
        themes = QActionGroup(self)
        for name in THEMES:
            themes.addAction(self._commands[name]).setChecked(name == self.preferences.theme)
        languages = QActionGroup(self)
        for id_, own in LANGUAGES.items():
            languages.addAction(self._commands[id_]).setChecked(own == self.preferences.language)
        self._menus = {title: self.menuBar().addMenu(title) for title in MENUS}
        for menu in self._menus.values():
            menu.aboutToShow.connect(self._name_steps)
        self._show_welcome()

    def open_project(self, path: Place, dropped: list[Path] | None = None) -> None:
        enter = partial(self._leave, lambda: self._enter(Location.of(path), dropped))
        if self.preferences.name or _needs_no_name(path):
            enter()
        else:
            self._with_name(enter)

    def open_sample(self, name: str) -> None:
        self._with_name(lambda: self.open_project(sample_project(name)))

    def new_project(self, dropped: list[Path] | None = None) -> None:
        def show() -> None:
            name = dropped[0].stem if dropped else ""
            then = partial(self.open_project, dropped=dropped)
            NewProjectDialog(self, self.preferences.name, name, then).open()

        self._with_name(show)

    def fail(self, reason: str) -> None:
        self.toast.say(Message(reason, failed=True))

    def _with_name(self, then: Callable[[], object]) -> None:
        def named(name: str) -> None:
            self.preferences.name = name
            self._save_preferences()
            QTimer.singleShot(0, self, then)

        if self.preferences.name:
            then()
        else:
            NameDialog(self, named).open()

    def _choose_project(self) -> None:
        recent = (Location(address).folder for address in self.preferences.places)
        folder = next(recent, userdata.projects_folder())
        kinds = f"{_('Projects')} (*{SUFFIX})"
        files.choose_file(self, _("Open a project"), folder, kinds, self.open_project)

    def _connect(self, known: Location | None = None, reason: str = "") -> None:
        ServerDialog(
            self, _("Open a project on a server"), _("Open"), self.open_project, known, reason
        ).open()

    def _choose_identity(self) -> None:
        if workspace := self.workspace:
            location = workspace.desk.project.location

            def chosen(name: str) -> None:
                self.preferences.identities[location.address] = name
                self._just_chosen = True
                self.open_project(location)

            IdentityDialog(self, workspace.desk, chosen).open()

    def _enter(self, location: Location, dropped: list[Path] | None) -> None:
        preferences, address = self.preferences, location.address
        user = preferences.identities.get(address, preferences.name)
        try:
            with ExitStack() as failing:
                desk = Desk(self, location, user, preferences)
                failing.callback(desk.close)
                self.workspace = workspace = Workspace(desk, preferences.places.get(address, 0))
                failing.pop_all()
        except Exception as error:
            self._refuse(location, error)
            return
        desk.said.connect(self.toast.say)
        workspace.switched.connect(self.toast.retire)
        desk.recovered.connect(self.toast.hide)
        desk.saved.connect(self.toast.withdraw_offer)
        desk.saving_changed.connect(self.toast.make_way)
        desk.jobs.changed.connect(self.toast.make_way)
        self.toast.hide()
        self.setCentralWidget(workspace)
        workspace.show()  # A screen that is not yet shown loses the focus as a dialog closes.
        self.setWindowTitle(f"{location.name.replace('[*]', '')} – tlpdesk")
        self._fill_menus(workspace.commands | workspace.annotate.commands)
        workspace.show_screen(
            "annotate"
            if workspace.annotate.hand.passage.id and not desk.standing.read_only
            else "documents"
        )
        self._remember(workspace)
        give_notices(self, desk, self.open_project)
        if dropped:
            workspace.import_files(dropped)
        elif desk.standing.shared_out and not desk.standing.person.id and not self._just_chosen:
            self._choose_identity()
        self._just_chosen = False

    def _refuse(self, location: Location, error: Exception) -> None:
        self._show_welcome()
        reason = explain(error)
        if location.is_server:
            asks_first = isinstance(error, LoginError) and not location.password
            self._connect(location, "" if asks_first else reason)
        elif backups_of(location) and not isinstance(error, StorageError):
            restore = partial(self._restore, location)
            self.toast.say(Message(reason, True, COMMANDS["restore"].title, restore))
        else:
            self.fail(reason)

    def _restore(self, location: Location | None) -> None:
        RestoreDialog(self, location, self.open_project).open()

    def _leave(self, then: Callable[[], object]) -> None:
        """Close the project, if one is open, without dropping an edit unasked."""
        workspace = self.workspace
        if workspace is None:
            then()
            return
        workspace.annotate.save_note()
        desk = workspace.desk

        def close() -> None:
            if self.workspace is workspace:
                self._remember(workspace)
                desk.close()
                self.workspace = None
                self.takeCentralWidget()
                workspace.deleteLater()
                desk.deleteLater()
                then()

        def check() -> None:
            if desk.stalled:
                question = _(
                    "Your latest edits are not saved. {reason} They are lost if you close now."
                )
                ask(
                    self,
                    _("Not saved"),
                    question.format(reason=desk.stalled),
                    _("Close and lose them"),
                    close,
                )
            elif desk.waiting:
                QTimer.singleShot(20, desk, check)
            elif desk.jobs.running:
                titles = ", ".join(job.title for job in desk.jobs.running.values())
                question = _("This is still running, and closing stops it: {jobs}.").format(
                    jobs=titles
                )
                ask(self, _("Still working"), question, _("Stop and close"), close)
            else:
                complete_file(self, desk, close)

        check()

    def _show_welcome(self) -> None:
        welcome = Welcome(self.preferences, self._commands)
        welcome.opened.connect(self.open_project)
        welcome.sampled.connect(self.open_sample)
        self.setCentralWidget(welcome)
        self.setWindowTitle("tlpdesk")
        self._fill_menus({})
        self.toast.hide()

    def _fill_menus(self, actions: dict[str, QAction]) -> None:
        actions = actions | self._commands
        self._commands["close"].setEnabled(self.workspace is not None)
        standing = self.workspace.desk.standing if self.workspace else None
        self._commands["identity"].setEnabled(
            bool(standing and (standing.only_looks or not (standing.is_pack or standing.read_only)))
        )
        for title, menu in self._menus.items():
            _fill(menu, title, actions)

    def _name_steps(self) -> None:
        if workspace := self.workspace:
            for id_ in ("undo", "redo"):
                step = workspace.desk.project.next_step(redo=id_ == "redo")
                title = COMMANDS[id_].title
                workspace.commands[id_].setText(literal(f"{title}: {step[:60]}" if step else title))

    def _keys_changed(self) -> None:
        self._save_preferences()
        if self.workspace:
            self.workspace.show_hints()

    def _set_theme(self, name: str) -> None:
        self.preferences.theme = name
        theme.apply_theme(name)
        self._save_preferences()

    def _set_language(self, language: str) -> None:
        self.preferences.language = language
        self._save_preferences()
        self.toast.say(Message(NEXT_START))

    def _remember(self, workspace: Workspace) -> None:
        here = workspace.desk.project.location.address
        older = [item for item in self.preferences.places.items() if item[0] != here]
        self.preferences.places = dict(
            [(here, workspace.annotate.hand.passage.id), *older[:_RECENT_KEPT]]
        )
        self._save_preferences()

    def _save_preferences(self) -> None:
        self.preferences.geometry = bytes(self.saveGeometry().data())
        with suppress(UserError), replacing(userdata.preferences_file()) as out:
            out.write(msgspec.json.encode(self.preferences))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        desk = self.workspace and self.workspace.desk
        if paths[0].suffix.lower() == SUFFIX:
            if desk and desk.project.packs.belongs(paths[0]):
                merge_packs(self, desk, paths)
            else:
                self.open_project(paths[0])
        elif self.workspace:
            self.workspace.import_files(paths)
        else:
            self.new_project(paths)
        event.acceptProposedAction()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.toast.place()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace:
            event.ignore()
            self._leave(lambda: QTimer.singleShot(0, self, self.close))
        else:
            self._save_preferences()


def _needs_no_name(path: Place) -> bool:
    """A pack is its owner's, and a read-only copy nobody's. Entering reports any failure."""
    with suppress(Exception):
        if not Location.of(path).is_server:
            with Project.open(path) as project:
                return (standing := project.standing()).is_pack or standing.read_only
    return False


def _fill(menu: QMenu, title: str, actions: dict[str, QAction]) -> None:
    menu.clear()
    listed = [c for c in COMMANDS.values() if c.menu == title and c.id in actions]
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    for at, (group, members) in enumerate(groupby(listed, key=lambda command: command.group)):
        own = [actions[command.id] for command in members]
        if at and len(listed) > _LONGEST_MENU:
            menu.addMenu(group).addActions(own)
        else:
            menu.addActions(own)
            menu.addSeparator()
    menu.menuAction().setVisible(bool(listed))
