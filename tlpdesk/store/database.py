"""Opens a project's database on either engine, runs its transactions, and sorts its errors."""

import atexit
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from tlpdesk.errors import NoProjectError, StorageError, UnconfirmedError, UserError
from tlpdesk.i18n import _
from tlpdesk.location import Location
from tlpdesk.store import backups, postgres, sqlite, versions
from tlpdesk.store.openfile import OpenFile
from tlpdesk.store.rotation import Backup
from tlpdesk.store.schema import metadata, project

__all__ = ["Connection", "Database", "Stamps", "chunks", "fresh_database", "new_id", "stamps"]

T = TypeVar("T")

# With no handler, as in the shell, its warnings go to standard error.
_log = logging.getLogger(__name__)

LOCK_WAIT_SECONDS = 30.0
# Well below what either engine allows in one statement.
_CHUNK = 10_000


class Stamps(NamedTuple):
    id: str
    version: int
    scheme: str
    lexicon: str
    team: str


def new_id() -> str:
    return os.urandom(12).hex()


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _CHUNK):
        yield items[start : start + _CHUNK]


_STAMPS = sa.select(project)
# On a server this row's lock is also what makes writers take turns.
_NEXT_VERSION = sa.update(project).values(version=project.c.version + 1).returning(*project.c)


def long_column(db: Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Any]:
    """A batch at a time, since making a million rows at once would hold up every other thread."""
    return [value for batch in db.scalars(query).partitions(2000) for value in batch]


def stamps(db: Connection) -> Stamps:
    """Read once in a transaction, since nearly every query asks."""
    known: Stamps | None = db.info.get("stamps")
    if known is None:
        db.info["stamps"] = known = Stamps(*db.execute(_STAMPS).one())
    return known


def restamp(db: Connection, column: str, value: str | None = None) -> None:
    db.execute(sa.update(project).values({column: value or new_id()}))
    db.info.pop("stamps", None)


@cache
def _last_pk(table: sa.Table) -> sa.Select[Any]:
    return sa.select(sa.func.max(table.c.pk))


def next_pk(db: Connection, table: sa.Table) -> int:
    """Safe to count on from, since writers take turns."""
    return int(db.scalar(_last_pk(table)) or 0) + 1


def insert_rows(db: Connection, table: sa.Table, rows: Iterable[tuple[Any, ...]]) -> None:
    """Bulk loading, past SQLAlchemy's work on each row. A row has the table's columns in order."""
    if loaded := list(rows):
        (sqlite if db.dialect.name == "sqlite" else postgres).load(db, table, loaded)


def _copy_rows(theirs: Connection, ours: Connection, tables: Iterable[sa.Table]) -> None:
    for table in tables:
        for batch in theirs.execute(sa.select(table)).partitions(_CHUNK):
            insert_rows(ours, table, map(tuple, batch))


class Database:
    """`notices` are what the user should hear about how it was opened."""

    def __init__(
        self, location: Location, *, create: bool, lock_wait: float = LOCK_WAIT_SECONDS
    ) -> None:
        self.location = location
        self.notices: list[str] = []
        self._kind = postgres if location.is_server else sqlite
        self._file = file = None if location.is_server else OpenFile(location, create=create)
        self.read_only = bool(file and file.read_only)
        self._engine = (
            sqlite.make_engine(file.path, lock_wait, sealed=file.sealed)
            if file
            else postgres.make_engine(location, lock_wait)
        )
        self._written = False
        try:
            self._prepare(create)
            if file:
                with self.read() as db:
                    stamps(db)
                    file.hold()
                if file.notice and not create:
                    self.notices.append(file.notice)
        except BaseException:
            self.close()
            raise
        # A script that never closes its project still leaves the file complete.
        atexit.register(self.close)
        for notice in self.notices:
            _log.warning("%s", notice)

    def _prepare(self, create: bool) -> None:
        with self.read() as db:
            tables = sa.inspect(db).get_table_names()
            found = versions.format_of(db) if "alembic_version" in tables else None
        if create and tables:
            raise UserError(
                _("{path} is not empty. Open it, or choose another.").format(path=self.location)
            )
        if create:
            with self._migrating() as db:
                versions.migrate(db, versions.CURRENT)
                insert_rows(db, project, [(new_id(), 0, new_id(), new_id(), new_id())])
            return
        if found is None:
            error: UserError = self._kind.foreign(self.location)
            raise error if tables else NoProjectError(str(error))
        versions.check_supported(found, self.location)
        if self._file:
            self._file.check_whole()
        if found < versions.CURRENT:
            self._upgrade(found)

    @contextmanager
    def _migrating(self) -> Iterator[Connection]:
        with self._connection(*self._kind.BEFORE_MIGRATING) as db:
            yield db
            for statement in self._kind.BROKEN_LINKS:
                if broken := db.exec_driver_sql(statement).first():
                    raise RuntimeError(f"A migration left a row without its parent: {broken}")
            db.commit()
            for statement in self._kind.AFTER_MIGRATING:
                db.exec_driver_sql(statement).close()

    def _upgrade(self, found: int) -> None:
        """A backup first, and then all or nothing. Nobody can write between the two."""
        try:
            if self._file:
                self._file.check_writable()
            with self._migrating() as db:
                if versions.format_of(db) != found:  # Another program was quicker.
                    return
                db.execute(sa.select(project.c.id).with_for_update()).close()
                backup = self.back_up(before_upgrade=True)
                versions.migrate(db, versions.CURRENT)
        except UserError as error:
            words = _("{path} is from an older tlpdesk, and could not be upgraded. {reason}")
            raise UserError(words.format(path=self.location, reason=error)) from error
        self._written = True
        words = _("{path} was upgraded for this tlpdesk. As it was before, it is kept in {backup}.")
        self.notices.append(words.format(path=self.location, backup=backup and backup.file))

    def back_up(
        self, check_wanted: Callable[[], object] = lambda: None, *, before_upgrade: bool = False
    ) -> Backup | None:
        """None if there is one of this version already. `check_wanted` raises to call it off."""
        with self.read() as db:
            id_, version = db.execute(sa.select(project.c.id, project.c.version)).one()
            if not before_upgrade and backups.exists(self.location, id_, version):
                return None
            return backups.make(
                self.location,
                id_,
                version,
                partial(sqlite.write_copy, db, self.location, check_wanted)
                if self._file
                else partial(_write_as_file, db),
                before_upgrade=before_upgrade,
                check_wanted=check_wanted,
            )

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view, which neither waits for a writer nor holds one up."""
        return self._connection(self._kind.BEGIN_READ)

    @contextmanager
    def write(self, *, keep: bool = True) -> Iterator[Connection]:
        """All or nothing, one writer at a time, and on disk when the block ends. Without `keep`
        it is only a rehearsal."""
        committing = False
        if self._file:
            self._file.check_writable()
        try:
            with self._connection(self._kind.BEGIN_WRITE) as db:
                db.info["stamps"] = Stamps(*db.execute(_NEXT_VERSION).one())
                # A newer tlpdesk may have upgraded the project since it was opened here.
                versions.check_supported(versions.format_of(db) or 0, self.location)
                yield db
                if committing := keep:
                    db.commit()
                    self._written = True
        except StorageError as error:
            if committing and self.location.is_server:
                unsure = _("The connection dropped before the server confirmed the last change.")
                raise UnconfirmedError(f"{self.location}: {unsure}") from error
            raise

    def checkpoint(self) -> None:
        """Move what the write-ahead log holds into the project file, which people copy alone."""
        if self._file and not self.read_only:
            try:
                with self._connection(*sqlite.CHECKPOINT):
                    pass
            except StorageError as error:
                words = _("Your work is saved, but partly in {log}. Keep the two files together.")
                log = sqlite.log_of(self._file.path).name
                raise StorageError(f"{error} {words.format(log=log)}") from error

    def copy_from(self, source: "Database") -> None:
        """Fill a new project with every row of another."""
        with source.read() as theirs, self.write() as ours:
            ours.execute(sa.delete(project))
            _copy_rows(theirs, ours, metadata.sorted_tables)

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._written:  # SQLite does this itself only for the last program to close the file.
            self._written = False
            try:
                self.checkpoint()
            except UserError as error:
                _log.warning("%s", error)
        file, self._file = self._file, None
        if file:
            file.close(self._engine.dispose)
        else:
            self._engine.dispose()

    @contextmanager
    def _connection(self, *statements: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                db.info.pop("stamps", None)
                for statement in statements:
                    db.exec_driver_sql(statement).close()
                yield db
        except Exception as error:
            if explained := self._kind.explain(getattr(error, "orig", error), self.location):
                raise explained from error
            raise
        finally:
            if self._file:
                self._file.check_unchanged()


def _write_as_file(theirs: Connection, target: Path) -> None:
    """Copy a server's project into a file of the same format."""
    engine = sqlite.make_engine(target, 0, sealed=False)
    with ExitStack() as stack:
        stack.callback(engine.dispose)
        ours = stack.enter_context(engine.connect())
        ours.exec_driver_sql("PRAGMA journal_mode=WAL").close()
        ours.exec_driver_sql(sqlite.BEGIN_WRITE)
        versions.migrate(ours, versions.format_of(theirs) or 0)
        _copy_rows(theirs, ours, versions.stored_tables(ours))
        ours.commit()


@contextmanager
def fresh_database(location: Location) -> Iterator[Database]:
    """A new project to fill. A file takes its name only once it is complete."""
    with ExitStack() as stack:
        if not location.is_server:
            location = Location.of(stack.enter_context(sqlite.placing(Path(location.address))))
        yield stack.enter_context(closing(Database(location, create=True)))
