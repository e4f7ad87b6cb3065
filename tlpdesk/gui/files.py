"""The dialogs that choose files."""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QFileInfo, Qt, QTimer
from PySide6.QtGui import QAbstractFileIconProvider, QIcon
from PySide6.QtWidgets import QFileDialog, QWidget

from tlpdesk.gui import theme
from tlpdesk.i18n import _

_Mode = QFileDialog.FileMode


class _Icons(QAbstractFileIconProvider):
    """Goes by names alone. Qt's own opens each file to see what it is, and on Linux closing an open
    project's files makes the process lose SQLite's locks on them."""

    def __init__(self) -> None:
        super().__init__()
        self._folder, self._file = theme.icon("open", "faint"), theme.icon("documents", "faint")

    def icon(self, what: QFileInfo | QAbstractFileIconProvider.IconType) -> QIcon:
        return self._file if isinstance(what, QFileInfo) and not what.isDir() else self._folder

    def type(self, info: QFileInfo) -> str:
        return "" if info.isDir() else info.suffix()


# A dialog's thread may still ask it for icons while the dialog is being destroyed.
_icons = cache(_Icons)


# Where each kind of dialog was last left, by its title and the folder that it starts in.
_left_in: dict[tuple[str, Path], Path] = {}


def _dialog(
    parent: QWidget, title: str, mode: _Mode, then: Callable[[list[Path]], object]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, sys.prefix)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if sys.platform == "linux":
        dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
        dialog.setIconProvider(_icons())
        dialog.setViewMode(QFileDialog.ViewMode.List)
        # Qt's Chinese catalogue lacks these two.
        dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("&Look in:"))
        dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Files of &Type:"))
        dialog.resize(780, 480)
    dialog.setFileMode(mode)
    dialog.accepted.connect(
        lambda: QTimer.singleShot(0, parent, partial(then, list(map(Path, dialog.selectedFiles()))))
    )
    return dialog


def _folder_of(dialog: QFileDialog) -> Path:
    chosen = Path(dialog.selectedFiles()[0])
    return chosen if chosen.is_dir() else chosen.parent


def _open(dialog: QFileDialog, folder: Path, kinds: str = "", name: str = "") -> None:
    """`name` is what to propose for a new file."""
    key = dialog.windowTitle(), folder
    dialog.accepted.connect(lambda: _left_in.update({key: _folder_of(dialog)}))
    folder = _left_in.get(key, folder)
    dialog.setDirectory(
        str(next(path for path in (folder, *folder.absolute().parents) if path.is_dir()))
    )
    if kinds:
        dialog.setNameFilter(kinds)
    if name:
        dialog.selectFile(name)
    dialog.open()


def choose_files(
    parent: QWidget, title: str, folder: Path, kinds: str, then: Callable[[list[Path]], object]
) -> None:
    _open(_dialog(parent, title, _Mode.ExistingFiles, then), folder, kinds)


def choose_file(
    parent: QWidget, title: str, folder: Path, kinds: str, then: Callable[[Path], object]
) -> None:
    _open(_dialog(parent, title, _Mode.ExistingFile, lambda paths: then(paths[0])), folder, kinds)


def choose_folder(parent: QWidget, title: str, start: Path, then: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, _Mode.Directory, lambda paths: then(paths[0]))
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _open(dialog, start)


def choose_target(
    parent: QWidget,
    title: str,
    proposed: Path,
    then: Callable[[Path], object],
    *,
    replaces: bool = True,
) -> None:
    """Where the file is to be replaced, the dialog itself asks before it names one that exists."""
    dialog = _dialog(parent, title, _Mode.AnyFile, lambda paths: then(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not replaces)
    dialog.setDefaultSuffix(proposed.suffix)
    _open(dialog, proposed.parent, f"*{proposed.suffix}", proposed.name)
