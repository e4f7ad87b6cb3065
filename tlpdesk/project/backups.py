"""Finds a project's backups, and restores one. The project itself may be damaged or gone."""

from pathlib import Path

from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import unused_path
from tlpdesk.i18n import _
from tlpdesk.location import SUFFIX, Location, Place, file_name, refuse_url
from tlpdesk.store import backups
from tlpdesk.store.rotation import Backup

__all__ = ["Backup", "backups_of", "describe", "proposed_path", "restore"]


def backups_of(place: Place | None = None) -> list[Backup]:
    """One project's, or else those of all, the newest first."""
    return backups.listed(None if place is None else Location.of(place))


def describe(backup: Backup) -> list[str]:
    """When it was made, why if that is unusual, and its size."""
    why = _("before an upgrade") if backup.before_upgrade else ""
    return [
        f"{backup.made.astimezone():%Y-%m-%d %H:%M}",
        why,
        f"{backup.size / 1e6 + 0.05:,.1f} MB",
    ]


def proposed_path(backup: Backup) -> Path:
    """Beside the project, under a name that is free."""
    name = _("{name}-restored").format(name=backup.project.name)
    return unused_path(backup.project.folder / file_name(name + SUFFIX))


def restore(backup: Backup | Path, target: Path) -> None:
    """Always to a new file, so that nothing is overwritten."""
    refuse_url(target)
    if target.suffix.lower() != SUFFIX:
        raise UserError(_("End the restored project's name with {suffix}.").format(suffix=SUFFIX))
    backups.restore(backup if isinstance(backup, Path) else backup.file, target.absolute())
