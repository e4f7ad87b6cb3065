"""Packs in the window: writing them, and merging them after a preview."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tlpdesk.formats.atomic import unused_path
from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, column, panel, scroller, text
from tlpdesk.gui.desk import Desk
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.location import SUFFIX, Location
from tlpdesk.project.change import Change


def write_pack(parent: QWidget, desk: Desk, name: str | None) -> None:
    """With no name, the read-only copy."""

    def write(path: Path) -> None:
        desk.start(f"pack {path}", _("Packing"), tasks.pack, path, name, done=desk.say)

    proposed = desk.project.location.beside(f"-{name or 'read-only'}{SUFFIX}")
    title = _("Save {name}'s pack").format(name=name) if name else _("Save a read-only copy")
    files.choose_target(parent, title, proposed, write, replaces=False)


def write_packs(parent: QWidget, desk: Desk, names: list[str]) -> None:
    def write(folder: Path) -> None:
        targets = {
            name: folder / desk.project.location.beside(f"-{name}{SUFFIX}").name for name in names
        }
        desk.start(f"pack {folder}", _("Packing"), tasks.pack_all, targets, done=desk.say)

    files.choose_folder(parent, _("Where to save the packs"), desk.project.location.folder, write)


def copy_to(desk: Desk, target: Location) -> None:
    desk.start(f"copy {target}", _("Copying"), tasks.copy, target, done=desk.say)


def copy_to_file(parent: QWidget, desk: Desk) -> None:
    proposed = unused_path(desk.project.location.beside(f"-copy{SUFFIX}"))
    files.choose_target(
        parent,
        _("Save a copy"),
        proposed,
        lambda path: copy_to(desk, Location.of(path)),
        replaces=False,
    )


def choose_packs(parent: QWidget, desk: Desk) -> None:
    kinds = f"{_('Packs')} (*{SUFFIX})"
    files.choose_files(
        parent,
        _("Merge packs"),
        desk.project.location.folder,
        kinds,
        partial(merge_packs, parent, desk),
    )


def merge_packs(parent: QWidget, desk: Desk, paths: list[Path]) -> None:
    def merged(change: Change) -> None:
        change.notices = [_("Merged.")]
        desk.offer_undo(change)

    def previewed(change: Change) -> None:
        dialog, lines = Dialog(parent, _("Merge")), scroller(_("Notices"))
        lines.setWidget(panel(column(text(str(change), wrap=True), None)))
        about = _("Nothing has changed yet. The merge is one undo step.")
        dialog.lay_out(
            text(_("What the merge will bring"), "title"),
            (lines, 1),
            text(about, "muted"),
            confirm=_("Merge") if change else "",
        )
        dialog.resize(560, 380)
        if change:
            dialog.accepted.connect(
                lambda: desk.start("merge", _("Merging"), tasks.merge, paths, False, done=merged)
            )
        dialog.open()

    desk.start("preview", _("Reading packs"), tasks.merge, paths, True, done=previewed)
