"""Every release's files open whole. releases/make.py makes them, and says when to run it."""

import gzip
import json
import runpy
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tlpdesk import Project
from tlpdesk.location import Location
from tlpdesk.store.database import Database
from tlpdesk.store.schema import metadata
from tlpdesk.taggers.model import load

RELEASES = Path(__file__).with_name("releases")
MAKE = runpy.run_path(str(RELEASES / "make.py"))


def unpacked(write, release, name):
    return write(name, gzip.decompress((RELEASES / release / f"{name}.gz").read_bytes()))


@pytest.mark.parametrize("release", [own.parent.name for own in RELEASES.glob("*/expected.json")])
def test_a_releases_files_open_whole(write, release):
    expected = json.loads((RELEASES / release / "expected.json").read_bytes())
    assert MAKE["tags"](load(RELEASES / release / "model.tlpmodel")) == expected["model"]
    with (
        Project.open(unpacked(write, release, "project.tlp"), user="lead") as project,
        Project.open(unpacked(write, release, "pack.tlp")) as pack,
    ):
        assert MAKE["contents"](project) == expected["project"]
        assert MAKE["contents"](pack) == expected["pack"]
        assert len(project.packs.merge(pack.location).passages) == 1
        while project.next_step():
            project.undo()
        assert list(project.passages) == []


def test_this_releases_project_has_todays_schema_and_uses_every_table(write):
    path = unpacked(write, version("tlpdesk"), "project.tlp")
    with closing(Database(Location.of(path), create=False)) as database, database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == [], "Run make.py."
        tables = metadata.tables.items()
        assert [name for name, table in tables if not db.execute(sa.select(table)).all()] == []
