"""Which backups are kept: many of the last hour, fewer the older they are, within a size."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from tlpdesk.location import Location

MOST_BYTES = 2 << 30
# These of each project stay, whatever their size.
_SPARED = 2


class Backup(Struct, frozen=True):
    """`version` is the project's, which every write raises."""

    file: Path
    project: Location
    made: datetime
    version: int
    before_upgrade: bool
    size: int


# Each keeps the newest backup of so many periods. Only periods with a backup count, so a project
# that rests for a year loses none.
_PERIODS: list[tuple[int, Callable[[Backup], object]]] = [
    (6, lambda backup: backup.file),
    (8, lambda backup: f"{backup.made:%F %H}"),
    (7, lambda backup: backup.made.astimezone().date()),
    (8, lambda backup: backup.made.isocalendar()[:2]),
]


def surplus(backups: Sequence[Backup]) -> list[Backup]:
    """Those to delete, of all projects' backups with the newest first."""
    projects: dict[Path, list[Backup]] = defaultdict(list)
    for backup in backups:
        projects[backup.file.parent].append(backup)
    spared = {backup for own in projects.values() for backup in own[:_SPARED]}
    wanted = {backup for backup in backups if backup.before_upgrade}
    for own in projects.values():
        for count, period in _PERIODS:
            newest: dict[object, Backup] = {}
            for backup in own:
                newest.setdefault(period(backup), backup)
            wanted.update(list(newest.values())[:count])
    kept, room = set(spared), MOST_BYTES - sum(backup.size for backup in spared)
    for backup in backups:
        if backup in wanted and backup not in spared and (room := room - backup.size) >= 0:
            kept.add(backup)
    return [backup for backup in backups if backup not in kept]
