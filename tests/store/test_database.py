import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tlpdesk import Project, Span, UserError
from tlpdesk.errors import StorageError
from tlpdesk.store.database import Database
from tlpdesk.store.schema import metadata


def test_the_migrations_build_the_schema_that_the_code_uses(project):
    database = Database(project.location, create=False)
    with database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []
    database.close()


def test_other_files_are_refused_and_left_alone(write, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.tlp")) as db:
        db.execute("CREATE TABLE notes (text)")
    for path in (tmp_path / "other.tlp", write("text.tlp", "pump leak " * 50)):
        before = path.read_bytes()
        with pytest.raises(UserError, match="not a tlpdesk project"):
            Project.open(path)
        with pytest.raises(UserError, match="exists already"):
            Project.create(path)
        assert path.read_bytes() == before
    with pytest.raises(UserError, match="no such project"):
        Project.open(tmp_path / "missing.tlp")


def test_a_locked_project_refuses_a_write_clearly(project):
    with (
        closing(sqlite3.connect(project.location.address)) as db,
        Project.open(project.location, lock_wait=0.01) as mine,
    ):
        db.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="Another program"):
            mine.labels.add("Tool")
        db.rollback()
        assert mine.labels.add("Tool")


def test_the_file_alone_holds_everything_after_a_checkpoint(project, write, tmp_path):
    project.import_files(write("a.txt", "pump leak"))
    project.checkpoint()
    with Project.open(shutil.copy(project.location.address, tmp_path / "copy.tlp")) as copy:
        assert [passage.text for passage in copy.passages] == ["pump leak"]


def test_the_file_alone_holds_everything_after_a_clean_exit(project, tmp_path):
    """Though another program still has it open, and though the script never closes it."""
    script = "import sys, tlpdesk; p = tlpdesk.Project.open(sys.argv[1]); p.labels.add('Tool')"
    subprocess.run([sys.executable, "-c", script, project.location.address], check=True)
    with Project.open(shutil.copy(project.location.address, tmp_path / "copy.tlp")) as copy:
        assert "Tool" in [label.name for label in copy.labels]


def test_closing_the_file_elsewhere_in_the_process_does_no_harm(project, write):
    """File dialogs and copies do that, and POSIX then drops the process's locks."""
    project.import_files(write("a.txt", "pump leak\nseal worn"))
    for file in Path(project.location.address).parent.glob("plant.tlp*"):
        file.read_bytes()
    subprocess.run(
        [sys.executable, "-m", "tlpdesk", "assign", project.location.address], check=True
    )
    assert Path(f"{project.location}-wal").exists()
    project.annotate(project.passages[1], [Span(0, 4, "Item")])
    other = [sys.executable, "-m", "tlpdesk", "export", project.location.address, "-"]
    assert b'"Item"' in subprocess.run(other, check=True, capture_output=True).stdout
    project.close()
    assert not Path(f"{project.location}-wal").exists()
