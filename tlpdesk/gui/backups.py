"""Backs the open project up by the way, and the dialog that restores a backup."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, choice, labelled, text
from tlpdesk.gui.tables import Table
from tlpdesk.gui.threads import Courier, Reader, Task, explain
from tlpdesk.i18n import _
from tlpdesk.location import Location
from tlpdesk.project import backups
from tlpdesk.project.project import Project

FIRST_MS, EVERY_MS = 20_000, 600_000


class Backups(QObject):
    """It has a thread of its own, so that a large project's backup holds up no read. A failure is
    reported once, until there has been a success."""

    def __init__(
        self, parent: QObject, courier: Courier, project: Project, fail: Callable[[str], object]
    ) -> None:
        super().__init__(parent)
        self._courier, self._project, self._fail = courier, project, fail
        self._closed, self._failing = threading.Event(), False
        self._thread: threading.Thread | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start)
        if not (project.location.is_server or project.read_only):
            self._timer.start(FIRST_MS)

    def close(self) -> None:
        self._timer.stop()
        self._closed.set()
        if self._thread:
            self._thread.join()

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _check_wanted(self) -> None:
        if self._closed.is_set():
            raise CancelledError

    def _run(self) -> None:
        try:
            self._project.back_up(self._check_wanted)
        except CancelledError:
            return
        except Exception as error:
            self._courier.post(self._ended, explain(error))
        else:
            self._courier.post(self._ended, "")

    def _ended(self, failure: str) -> None:
        if failure and not self._failing:
            self._fail(_("The automatic backup failed. {reason}").format(reason=failure))
        self._failing = bool(failure)
        self._timer.start(EVERY_MS)


class RestoreDialog(Dialog):
    """`then` gets the new file."""

    def __init__(
        self, parent: QWidget, location: Location | None, then: Callable[[Path], object]
    ) -> None:
        super().__init__(parent, _("Restore from a backup"))
        self._owner, self._then = parent, then
        self._courier = Courier(self)
        self._reader = Reader(self._courier)
        own = backups.backups_of(location) if location else []
        places = dict.fromkeys(backup.project for backup in (*own, *backups.backups_of()))
        self.project = choice(_("Project"), [(f"{p.name}  ({p})", p) for p in places])
        self.table, self.status = Table(_("Backups")), text(role="error", wrap=True)
        if location and location.is_server:
            about = _(
                "A project on a server is backed up there, with pg_dump. Ask whoever runs the "
                "server."
            )
        elif location and not own:
            about = _("{name} has no backups on this PC yet.").format(name=location.name)
        else:
            about = _("The backup becomes a new project file. Nothing is overwritten.")
        self.confirm = self.lay_out(
            text(_("Restore from a backup"), "title"),
            text(
                about if places or location else _("There are no backups yet."), "muted", wrap=True
            ),
            labelled(self.project),
            (self.table, 1),
            self.status,
            confirm=_("Restore…"),
        )
        self.confirm.setEnabled(bool(places))
        self.resize(620, 480)
        self.project.currentIndexChanged.connect(self._list)
        self.table.doubleClicked.connect(self.accept)
        self.finished.connect(self._courier.close)
        self.finished.connect(self._reader.close)
        self._list()

    def _list(self) -> None:
        place = self.project.currentData()
        self._listed = backups.backups_of(place) if place else []
        self.table.fill(
            [_("Made"), "", _("Size")], list(map(backups.describe, self._listed)), words=2, wide=1
        )
        self.table.selectRow(0)

    def accept(self) -> None:
        if self._listed and self.confirm.isEnabled():
            backup = self._listed[max(0, self.table.currentIndex().row())]
            then = partial(self._restore, backup)
            proposed = backups.proposed_path(backup)
            files.choose_target(self, _("Restore as"), proposed, then, replaces=False)

    def reject(self) -> None:
        if not self._reader.busy:
            super().reject()

    def _restore(self, backup: backups.Backup, target: Path) -> None:
        def restored(_nothing: None) -> None:
            QTimer.singleShot(0, self._owner, partial(self._then, target))
            Dialog.accept(self)

        self._show_busy(True)
        work = partial(backups.restore, backup, target)
        self._reader.submit("restore", Task(work, restored, partial(self._show_busy, False)))

    def _show_busy(self, busy: bool, failure: str = "") -> None:
        self.confirm.setEnabled(not busy)
        self.confirm.setText(_("Restoring…") if busy else _("Restore…"))
        self.status.setText(failure)
