"""What is particular to a project on a PostgreSQL server."""

from importlib.util import find_spec
from typing import Any

import sqlalchemy as sa

from tlpdesk.errors import LoginError, StorageError, UserError
from tlpdesk.i18n import _
from tlpdesk.location import Location

BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"
# The lock makes two that would upgrade at once take turns. Its number is ours to choose.
BEFORE_MIGRATING = [BEGIN_WRITE, "SELECT pg_advisory_xact_lock(7629936)"]
AFTER_MIGRATING: list[str] = []
BROKEN_LINKS: list[str] = []

# A link that has gone silent is given up on within about ten seconds.
_PATIENCE: dict[str, Any] = {
    "connect_timeout": 4,
    "keepalives_idle": 4,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


def make_engine(location: Location, lock_wait: float) -> sa.Engine:
    if not find_spec("psycopg"):
        raise UserError(
            _(
                "A server needs the “postgres” extra. In the tlpdesk folder, run: "
                'pip install ".[postgres]"'
            )
        )
    import psycopg

    def connect() -> psycopg.Connection[Any]:
        secret: dict[str, Any] = {"password": location.password} if location.password else {}
        # With autocommit the driver leaves BEGIN to us.
        connection = psycopg.connect(
            location.address, autocommit=True, client_encoding="utf8", **_PATIENCE | secret
        )
        connection.execute(f"SET lock_timeout = {int(1000 * lock_wait) + 1}; SET jit = off")
        return connection

    return sa.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        pool_pre_ping=True,
        pool_size=2,
        hide_parameters=True,
    )


def load(db: sa.Connection, table: sa.Table, rows: list[tuple[Any, ...]]) -> None:
    driver: Any = db.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(f"COPY {table.name} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    if len(rows) > 1000:  # Without fresh statistics the next query is planned for an empty table.
        db.exec_driver_sql(f"ANALYZE {table.name}")


def explain(error: BaseException, location: Location) -> UserError | None:
    """The errors that come from the surroundings. The others are our bugs."""
    import psycopg

    if not isinstance(error, psycopg.Error):
        return None
    state, said = (
        error.sqlstate or "",
        str(error).strip().partition("\n")[0].rpartition("failed: ")[2],
    )
    if isinstance(error, psycopg.DataError) or state.startswith("54"):
        reason = _(
            "The server cannot store some of this text ({reason}). Its encoding must be UTF8."
        )
        return UserError(f"{location}: " + reason.format(reason=said))
    if state == "55P03":
        return StorageError(f"{location}: " + _("Someone else's long write is holding it. Wait."))
    if state in ("42501", "25006") or (isinstance(error, psycopg.ProgrammingError) and not state):
        return UserError(f"{location}: " + _("The server refuses: {reason}.").format(reason=said))
    if not isinstance(error, psycopg.OperationalError):
        return None
    if error.pgconn and (error.pgconn.needs_password or "password" in said.lower()):
        return LoginError(f"{location}: " + _("The user name or the password is wrong or missing."))
    if "does not exist" in said or "pg_hba" in said:
        return UserError(f"{location}: " + _("The server refuses: {reason}.").format(reason=said))
    reason = _("The server is not available ({reason}). Check the address and the network.")
    return StorageError(f"{location}: " + reason.format(reason=said))


def foreign(location: Location) -> UserError:
    return UserError(
        _("{path} holds no tlpdesk project. Copy or import one into an empty database.").format(
            path=location
        )
    )
