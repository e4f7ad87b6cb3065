"""The versions of the project format, and the migrations that lead from each to the next."""

import re

import sqlalchemy as sa
from sqlalchemy import Connection

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.location import Location

# Format N is the Alembic revision "tlpN". Projects from OLDEST on are upgraded as they are opened.
OLDEST, CURRENT = 1, 1
FOLDERS = ["tlpdesk.store:migrations/versions"]


def format_of(db: Connection) -> int | None:
    """None where Alembic's table is another program's."""
    revision = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    number = re.fullmatch(r"tlp(\d+)", str(revision))
    return int(number[1]) if number else None


def check_supported(found: int, location: Location) -> None:
    if found > CURRENT:
        words = _("{path} was saved by a newer tlpdesk. Update tlpdesk to open it.")
    elif found < OLDEST:
        words = _(
            "{path} is too old for this tlpdesk. Export it as JSONL with the version that made "
            "it, and import that."
        )
    else:
        return
    raise UserError(words.format(path=location))


def migrate(db: Connection, to: int) -> None:
    """It runs inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", "tlpdesk.store:migrations")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", "\n".join(FOLDERS))
    command.upgrade(config, f"tlp{to}")


def stored_tables(db: Connection) -> list[sa.Table]:
    """The tables as they are in this database, whatever its format, with parents first."""
    found = sa.MetaData()
    found.reflect(db)
    return [table for table in found.sorted_tables if table.name != "alembic_version"]
