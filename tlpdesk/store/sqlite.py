"""What is particular to a project in an SQLite file."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from tlpdesk.errors import StorageError, UserError, file_errors
from tlpdesk.formats.atomic import workplace
from tlpdesk.i18n import _
from tlpdesk.location import Location

BEGIN_READ = "BEGIN"
BEGIN_WRITE = "BEGIN IMMEDIATE"
# Neither pragma has any effect inside a transaction. With foreign keys on, a migration that
# rebuilds a table would take the rows that refer to it along.
BEFORE_MIGRATING = ["PRAGMA foreign_keys=OFF", BEGIN_WRITE]
AFTER_MIGRATING = ["PRAGMA journal_mode=WAL", "PRAGMA foreign_keys=ON"]
CHECKPOINT = ["PRAGMA wal_checkpoint(PASSIVE)"]
BROKEN_LINKS = ["PRAGMA foreign_key_check"]
PAGE_BYTES = 4096
_MAGIC = b"SQLite format 3"
_ROWS_AT_ONCE = 2000
_PAGES_AT_ONCE = 1000
_STEPS_AT_ONCE = 100_000


def log_of(path: Path) -> Path:
    return Path(f"{path}-wal")


def has_log(path: Path) -> bool:
    """Whether some of the project may be in its write-ahead log, and not yet in the file."""
    try:
        return log_of(path).stat().st_size > 0
    except FileNotFoundError:
        return False


def refuse_existing(path: Path) -> None:
    if path.is_dir() or (path.exists() and path.stat().st_size):
        raise UserError(
            _("{path} exists already. Open it, or choose another name.").format(path=path)
        )


@contextmanager
def placing(target: Path) -> Iterator[Path]:
    """Where to build a project file, which takes its name only once it is complete."""
    with file_errors(target):
        refuse_existing(target)
        if has_log(target):  # SQLite would play a lost project's log into the new one.
            refuse_existing(log_of(target))
        target.parent.mkdir(parents=True, exist_ok=True)
        with workplace(target.parent) as folder:
            yield (partial := folder / target.name)
            refuse_existing(target)
            partial.replace(target)


def make_engine(path: Path, lock_wait: float, *, sealed: bool) -> sa.Engine:
    """A `sealed` file is only read, with no locks and no log."""
    # With the host in the path, as SQLite wants a Windows share.
    uri = re.sub("^file://(?=[^/])", "file:////", path.as_uri()) + "?immutable=1"

    def connect() -> sqlite3.Connection:
        # With no isolation level the driver leaves BEGIN to us.
        connection = sqlite3.connect(
            uri if sealed else path,
            timeout=lock_wait,
            isolation_level=None,
            check_same_thread=False,
            uri=sealed,
        )
        try:
            connection.executescript(
                "PRAGMA foreign_keys=ON; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
                "PRAGMA cache_size=-32000; PRAGMA journal_size_limit=4000000;"
                f"PRAGMA temp_store=MEMORY; PRAGMA page_size={PAGE_BYTES};"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool)


def load(db: sa.Connection, table: sa.Table, rows: list[tuple[Any, ...]]) -> None:
    # Many rows to a statement load much faster than one.
    marks = f"({', '.join('?' * len(table.columns))})"
    whole = len(rows) - len(rows) % _ROWS_AT_ONCE
    if whole:
        batches = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, whole, _ROWS_AT_ONCE))
        values = [tuple(chain.from_iterable(batch)) for batch in batches]
        db.exec_driver_sql(
            f"INSERT INTO {table.name} VALUES {', '.join([marks] * _ROWS_AT_ONCE)}", values
        )
    if whole < len(rows):
        db.exec_driver_sql(f"INSERT INTO {table.name} VALUES {marks}", rows[whole:])


def write_copy(
    db: sa.Connection, location: Location, check_wanted: Callable[[], object], target: Path
) -> None:
    """Copy what this transaction sees, and refuse a copy that is not sound. Others may write
    meanwhile, and Python's lock is free. `check_wanted` raises to call it off."""

    def is_unwanted() -> bool:
        try:
            check_wanted()
        except Exception:
            return True
        return False

    source: Any = db.connection.driver_connection
    try:
        with closing(sqlite3.connect(target)) as copy:
            copy.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
            source.backup(copy, pages=_PAGES_AT_ONCE, progress=lambda *_state: check_wanted())
            copy.set_progress_handler(is_unwanted, _STEPS_AT_ONCE)
            if copy.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise damaged(location)
    except sqlite3.OperationalError as error:
        check_wanted()
        raise explain(error, Location(str(target.parent.parent))) or error from None


def explain(error: BaseException, location: Location) -> UserError | None:
    """The errors that come from the surroundings. The others are our bugs."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return foreign(location)
    if code == sqlite3.SQLITE_CORRUPT:
        return damaged(location)
    reason = {
        sqlite3.SQLITE_BUSY: _("Another program is writing to it. Wait until it has finished."),
        sqlite3.SQLITE_FULL: _("The disk is full. Free some space."),
        sqlite3.SQLITE_READONLY: read_only_reason(),
        sqlite3.SQLITE_CANTOPEN: _("It cannot be opened. Check that you may write to its folder."),
        sqlite3.SQLITE_IOERR: _("The disk cannot be read or written. Check that it has space."),
    }.get(code)
    return StorageError(f"{location}: {reason}") if reason else None


def read_only_reason() -> str:
    return _("It is read-only. Copy it to a folder that you can write to.")


def damaged(location: Location) -> UserError:
    return UserError(
        _(
            "{path} is damaged or was not copied whole. Copy it again, or restore a backup "
            "(in the File menu, or with “tlpdesk restore”)."
        ).format(path=location)
    )


def foreign(location: Location) -> UserError:
    path = Path(location.address)
    is_stub = path.is_file() and path.stat().st_size < PAGE_BYTES
    if is_stub and _MAGIC.startswith(path.read_bytes()[: len(_MAGIC)]):
        return damaged(location)
    return UserError(
        _("{path} is not a tlpdesk project. To use its text, import it into one.").format(
            path=location
        )
    )
