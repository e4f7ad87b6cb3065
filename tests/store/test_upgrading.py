from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
import sqlalchemy as sa

from tlpdesk import Project, Span, UserError
from tlpdesk.project.backups import backups_of, restore
from tlpdesk.store import backups, versions
from tlpdesk.store.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def old(request, tmp_path, write):
    on_server = request.param == "postgresql"
    place = request.getfixturevalue("server").new_database() if on_server else tmp_path / "old.tlp"
    with Project.create(place, scheme="maintenance", user="lead") as made:
        made.import_files(write("a.txt", "pump leak\nseal worn"))
        made.annotate(made.passages[1], [Span(0, 4, "Item")])
        yield made


def next_release():
    folders = [*versions.FOLDERS, str(Path(__file__).with_name("next_release"))]
    return patch.multiple(versions, CURRENT=versions.CURRENT + 1, FOLDERS=folders)


def tables(location):
    with closing(Database(location, create=False)) as database, database.read() as db:
        return sa.inspect(db).get_table_names()


def test_opening_upgrades_after_a_backup(old, tmp_path):
    records = list(old.records("all"))
    with next_release():
        with Project.open(old.location, user="lead") as new:
            assert list(new.records("all")) == records
            assert "was upgraded" in new.notices[0]
            assert str(new.undo()) == "Undone: Annotate a passage"
        assert "lengths" in tables(old.location)
        (backup,) = backups_of(old.location)
        assert backup.before_upgrade
    with pytest.raises(UserError, match="newer tlpdesk"):
        old.labels.add("Tool")
    with pytest.raises(UserError, match="newer tlpdesk"):
        Project.open(old.location)
    restore(backup, tmp_path / "back.tlp")
    with Project.open(tmp_path / "back.tlp", user="lead") as back:
        assert list(back.records("all")) == records


def test_an_upgrade_that_fails_changes_nothing(old):
    def interrupted(db, to, migrate=versions.migrate):
        migrate(db, to)
        if to == versions.CURRENT:
            raise KeyboardInterrupt

    for patched, error in (
        ((versions, "migrate", interrupted), KeyboardInterrupt),
        ((backups, "_SPARE_BYTES", 1 << 60), UserError),
    ):
        with next_release(), patch.object(*patched), pytest.raises(error) as raised:
            Project.open(old.location)
        assert "lengths" not in tables(old.location)
    assert raised.match("could not be upgraded.*nearly full")
    assert old.passages[1].annotation.spans == (Span(0, 4, "Item"),)


def test_too_old_is_not_too_new(project):
    with (
        next_release(),
        patch.object(versions, "OLDEST", versions.CURRENT),
        pytest.raises(UserError, match="too old.*Export it"),
    ):
        Project.open(project.location)
    assert backups_of() == []
