"""The backups in the user's folder: making one, listing them, and restoring one.

Each project has a folder there, named after its address and its id. A backup is the whole project
file, gzipped, so it has a checksum and nobody works in it by mistake.
"""

import gzip
import hashlib
import os
import re
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from tlpdesk import userdata
from tlpdesk.errors import StorageError, UserError, file_errors
from tlpdesk.i18n import _
from tlpdesk.location import SUFFIX, Location, file_name
from tlpdesk.store import sqlite
from tlpdesk.store.rotation import Backup, surplus

_ORIGIN = "project.txt"
_TIME = "%Y-%m-%dT%H%M%SZ"
_NAME = re.compile(r"(\d{4}-\d\d-\d\dT\d{6}Z)-v(\d+)(-before-upgrade)?\.tlp\.gz")
_BLOCK_BYTES = 1 << 20
# A backup must never be what fills the disk.
_SPARE_BYTES = 200 << 20
_DAY_SECONDS = 24 * 3600
# Packs are ordered by the project's version. A restored project leaps ahead of any that the lost
# one gave out, or annotators' copies would take its packs for older ones.
_LEAP = 1_000_000


def folder() -> Path:
    return userdata.folder() / "backups"


def _home(location: Location, project: str) -> Path:
    digest = hashlib.blake2b(os.fsencode(location.address) + project.encode(), digest_size=6)
    return folder() / f"{file_name(location.name[:40])}-{digest.hexdigest()}"


def _backups_in(home: Path) -> list[Backup]:
    found = []
    with suppress(OSError):  # Another window may be clearing old ones away.
        origin = Location(os.fsdecode((home / _ORIGIN).read_bytes()))
        for file in home.iterdir():
            if parts := _NAME.fullmatch(file.name):
                made = datetime.strptime(parts[1], _TIME).replace(tzinfo=UTC)
                size = file.stat().st_size
                found.append(Backup(file, origin, made, int(parts[2]), bool(parts[3]), size))
    return found


def listed(location: Location | None = None) -> list[Backup]:
    """One project's backups, or else all, the newest first."""
    found = (backup for home in folder().glob("*") for backup in _backups_in(home))
    return sorted(
        (backup for backup in found if location is None or _is_same(backup.project, location)),
        key=lambda backup: (backup.made, backup.version),
        reverse=True,
    )


def _is_same(one: Location, other: Location) -> bool:
    return os.path.realpath(one.address) == os.path.realpath(other.address)


def exists(location: Location, project: str, version: int) -> bool:
    return any(backup.version == version for backup in _backups_in(_home(location, project)))


def make(
    location: Location,
    project: str,
    version: int,
    write_copy: Callable[[Path], object],
    *,
    before_upgrade: bool = False,
    check_wanted: Callable[[], object] = lambda: None,
) -> Backup:
    """`write_copy` writes the project as a file. `check_wanted` raises to call the backup off."""
    home, made = _home(location, project), datetime.now(UTC).replace(microsecond=0)
    file = home / f"{made:{_TIME}}-v{version}{'-before-upgrade' * before_upgrade}{SUFFIX}.gz"
    with file_errors(folder()):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        _clear_scratch()
        needed = sum(2 * own.stat().st_size for own in location.files) + _SPARE_BYTES
        if shutil.disk_usage(folder()).free < needed:
            words = _("{path}: The disk is nearly full. A backup needs {n:,} MB free.")
            raise StorageError(words.format(path=folder(), n=needed >> 20))
        with TemporaryDirectory(".part", ".", folder()) as scratch:
            plain, packed = Path(scratch, f"plain{SUFFIX}"), Path(scratch, "packed")
            write_copy(plain)
            with plain.open("rb") as source, packed.open("wb") as raw:
                with gzip.GzipFile(file.name, "wb", 1, raw) as out:
                    while block := source.read(_BLOCK_BYTES):
                        check_wanted()
                        out.write(block)
                raw.flush()
                os.fsync(raw.fileno())
            home.mkdir(exist_ok=True)
            Path(scratch, _ORIGIN).write_bytes(os.fsencode(location.address))
            Path(scratch, _ORIGIN).replace(home / _ORIGIN)
            packed.replace(file)
        backup = Backup(file, location, made, version, before_upgrade, file.stat().st_size)
    for old in surplus(listed()):
        if old.file != file:  # It looks old where the clock has been set back.
            with suppress(OSError):
                old.file.unlink()
    return backup


def _clear_scratch() -> None:
    """What a backup that was killed midway left behind."""
    for scratch in folder().glob(".*.part"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _DAY_SECONDS:
                shutil.rmtree(scratch)


@contextmanager
def _checked(file: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, sqlite3.DatabaseError) as error:
        if isinstance(explained := sqlite.explain(error, Location(str(file))), StorageError):
            raise explained from error
        words = _("The backup {path} is damaged. Choose another.")
        raise UserError(words.format(path=file)) from error


def restore(file: Path, target: Path) -> None:
    """`target` must be new."""
    with sqlite.placing(target) as partial, _checked(file):
        with file_errors(file):
            source = gzip.open(file)  # noqa: SIM115
        with source, partial.open("wb") as out:
            shutil.copyfileobj(source, out, _BLOCK_BYTES)
        with closing(sqlite3.connect(partial)) as db, db:
            db.execute("UPDATE project SET version = version + ?", [_LEAP])
