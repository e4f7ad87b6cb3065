"""What goes wrong around a project file, as the window and the shell meet it."""

import multiprocessing
import os
import platform
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QLineEdit

from tlpdesk import Project, Span, UserError
from tlpdesk.gui import backups
from tlpdesk.gui.window import Window
from tlpdesk.jobs import tasks
from tlpdesk.project.backups import backups_of
from tlpdesk.store import shares

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX limits and users")


@pytest.fixture
def path(project, write):
    """A closed project with one finished passage."""
    project.suggestions.enable(False)
    project.import_files(write("a.txt", "pump leak\nseal worn\nbelt loose"))
    project.annotate(project.passages[1], [Span(0, 4, "Item")])
    project.close()
    return Path(project.location.address)


def spans_in(path):
    with Project.open(path) as project:
        return project.passages.tally().labels.get("Item", 0)


def close_project(ui):
    ui.window.findChild(QAction, "close").trigger()


def refused(ui, cli, path):
    """What the window says, which is also what the shell says."""
    ui.window.preferences.name = "lead"
    ui.window.open_project(path)
    assert (ui.window.workspace, ui.window.toast.message.failed) == (None, True)
    assert cli("export", path, "-") == (1, "", ui.said + "\n")
    return ui.said


@contextmanager
def files_limited_to(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def unprivileged():
    """Permissions do not hold for root. Only its real user changes, which is whom `os.access` asks
    about, so that Python can still read its own files."""
    user = os.getuid()
    os.setreuid(user or 65534, user)
    try:
        yield
    finally:
        os.setreuid(user, user)


@posix
def test_on_a_full_disk_an_edit_is_kept_until_it_fits(ui, cli, path, write):
    more = write("b.txt", "".join(f"hose {n} split\n" for n in range(3000)))
    with files_limited_to(100_000):
        status, _out, said = cli("import", path, more)
    assert (status, "Check that it has space" in said) == (1, True)
    ui.open(path)
    assert ui.desk.tally.passages == 3
    with files_limited_to(8000):
        ui.press("Right 1")
        ui.until(lambda: ui.desk.stalled)
        assert "Not saved yet" in ui.window.workspace.status.saving.text
        close_project(ui)
        assert "They are lost if you close now" in ui.dialog().findChild(QLabel).text()
        ui.press("Esc")
    assert ui.spans() == [("seal", "Item")]
    ui.desk.project.terms.add("ball valve")
    with files_limited_to(8000):
        close_project(ui)
        assert "partly in plant.tlp-wal" in ui.dialog().findChild(QLabel).text()
        ui.press("Esc")
    close_project(ui)
    assert (spans_in(path), list(path.parent.glob("*.tlp-*"))) == (2, [])


@posix
def test_a_read_only_folder_is_read_and_offers_a_copy(ui, cli, path, tmp_path):
    with TemporaryDirectory() as folder:
        locked = Path(shutil.copy(path, folder))
        locked.parent.chmod(0o555)
        with unprivileged():
            assert '"Item"' in cli("export", locked, "-")[1]
            status, _out, said = cli("assign", locked, "ann")
            assert (status, "read-only. Copy it" in said) == (1, True)
            reader = Project.open(locked)
            ui.open(locked)
        assert ("for reading only" in ui.said, ui.desk.standing.read_only) == (True, True)
        assert (locked.read_bytes(), list(locked.parent.iterdir())) == (path.read_bytes(), [locked])
        locked.parent.chmod(0o755)
        ui.click(ui.window.toast.offer)
        ui.choose(tmp_path / "mine.tlp")
        ui.press("Right 1")
        assert (ui.desk.project.location.name, ui.spans()) == ("mine", [("seal", "Item")])
        with Project.open(locked) as owner:
            owner.labels.add("Tool")
        with reader, pytest.raises(UserError, match="changed by someone else"):
            reader.passages.tally()


@posix
def test_after_a_clean_exit_the_file_alone_holds_everything(ui, path, write, tmp_path):
    """Though a service has it open, and a job is in the middle of reading it."""
    with Project.open(path, user="lead") as project:
        project.import_files(write("b.txt", "".join(f"hose {n} split\n" for n in range(3000))))
    ui.open(path)
    ui.screen("search")
    os.mkfifo(pipe := tmp_path / "out.jsonl")
    ui.desk.start("export", "Export", tasks.export, pipe, "jsonl", None, "word", done=print)
    ui.until(lambda: len(multiprocessing.active_children()) == 2)
    unread = pipe.open("rb")  # The job fills the pipe, and then waits.
    unread.read(1)
    ui.window.workspace.show_screen("annotate")
    ui.press("Right 1")
    ui.window.close()
    ui.dialog().accept()
    ui.until(lambda: not ui.window.isVisible())
    unread.close()
    assert (list(tmp_path.glob("*.tlp*")), spans_in(path)) == ([path], 2)


def test_a_second_window_is_told_and_overwrites_nothing(ui, path):
    ui.open(path)
    assert ui.said == ""
    second = Window()
    second.preferences.name = "lead"
    second.open_project(path)
    try:
        assert "open in another window too" in second.toast.message.text
        stale = second.workspace.desk.project.passages[2]
        ui.press("Right 1")
        ui.settle()
        second.workspace.desk.save(stale, ui.desk.project.passages[1].annotation, "Label")
        ui.until(lambda: "changed after you read it" in second.toast.message.text)
    finally:
        second.close()
        ui.until(lambda: second.workspace is None)
        second.deleteLater()
    assert ui.spans() == [("seal", "Item")]
    close_project(ui)
    ui.open(path)
    assert not ui.window.toast.isVisible()


@posix
def test_a_share_is_for_one_pc_at_a_time(ui, cli, path, monkeypatch, caplog):
    mounts = {Path("/"): "ext4", path.parent: "cifs", path.parent / "stick": "vfat"}
    assert Path("/") in shares._mounts()
    monkeypatch.setattr(shares, "_mounts", lambda: mounts)
    assert not shares.is_on_share(path.parent / "stick" / "a.tlp")
    with Project.open(path) as there, monkeypatch.context() as elsewhere:
        Project.open(path).close()
        there.annotate(there.passages[3], [Span(0, 4, "Item")])
        name = platform.node()
        elsewhere.setattr(platform, "node", lambda: "another")
        assert f"the PC “{name}” has it open" in refused(ui, cli, path)
    assert "only one PC at a time" in caplog.text
    monkeypatch.setattr(platform, "node", lambda: "another")
    ui.open(path)
    assert "only one PC at a time" in ui.said
    close_project(ui)
    assert (spans_in(path), list(path.parent.glob("*.tlp-*"))) == (2, [])


def test_a_newer_or_cut_file_is_refused_and_left_alone(ui, cli, path):
    whole = path.read_bytes()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = 'tlp99'")
    cases = [(path.read_bytes(), "newer tlpdesk. Update")]
    sizes = (0, 16, 99, 4096, len(whole) // 2, len(whole) - 4096, len(whole) - 1)
    for content, words in cases + [(whole[:size], "not copied whole") for size in sizes]:
        path.write_bytes(content)
        assert words in refused(ui, cli, path), len(content)
        assert path.read_bytes() == content


def test_the_window_backs_up_and_offers_that_for_a_damaged_project(ui, cli, path, monkeypatch):
    monkeypatch.setattr(backups, "FIRST_MS", 0)
    monkeypatch.setattr(backups, "EVERY_MS", 20)
    ui.open(path)
    ui.until(backups_of)
    ui.press("Right 1")
    ui.until(lambda: len(backups_of()) == 2)
    close_project(ui)
    path.write_bytes(path.read_bytes()[:5000])
    assert "damaged" in refused(ui, cli, path)
    ui.click(ui.window.toast.offer)
    dialog = ui.dialog()
    for target, condition in (
        (path, lambda: "exists already" in dialog.status.text()),
        (path.with_name("again.tlp"), lambda: ui.window.workspace),
    ):
        ui.click(dialog.confirm)
        ui.until(lambda: ui.dialog() is not dialog)
        ui.dialog().findChild(QLineEdit, "fileNameEdit").setText(str(target))
        ui.dialog().accept()
        ui.until(condition)
    ui.settle()
    assert (ui.desk.project.location.name, ui.desk.tally.labels) == ("again", {"Item": 2})
    monkeypatch.setattr("tlpdesk.store.backups._SPARE_BYTES", 1 << 60)
    ui.desk.project.labels.add("Tool")
    ui.until(lambda: "automatic backup failed" in ui.said)
