import gzip
from concurrent.futures import CancelledError
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tlpdesk import Project, Span, UserError
from tlpdesk.location import Location
from tlpdesk.project.backups import Backup, backups_of
from tlpdesk.store import backups, rotation

NOW = datetime(2030, 6, 14, 16, 55, tzinfo=UTC)


def fake(minutes, project="a", size=1, before_upgrade=False):
    made = NOW - timedelta(minutes=minutes)
    return Backup(Path(project, str(minutes)), Location(project), made, 0, before_upgrade, size)


def labels(path):
    with Project.open(path) as project:
        return [label.name for label in project.labels][4:]


def test_backups_thin_out_with_age():
    kept = [upgrade := fake(10**6, before_upgrade=True)]
    for minutes in [*range(100 * 24 * 60, 600, -600), *range(600, -1, -30)]:
        kept.insert(0, fake(minutes))
        for gone in rotation.surplus(kept):
            kept.remove(gone)
    hours = [(NOW - backup.made) / timedelta(hours=1) for backup in kept[:-1]]
    assert hours[:11] == [0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7]
    assert (len(hours) <= 26, 42 < hours[-1] / 24 < 56, kept[-1]) == (True, True, upgrade)


def test_the_oldest_go_first_where_room_is_short_but_each_project_keeps_two():
    size = rotation.MOST_BYTES // 5
    found = [fake(n, "busy", size) for n in range(4)] + [fake(n, "idle", size) for n in (8, 9)]
    assert rotation.surplus(found) == [found[3]]


def test_only_a_changed_project_is_backed_up_and_old_backups_go(project):
    assert project.back_up()
    assert project.back_up() is None
    for n in range(9):
        project.labels.add(f"Tool {n}")
        newest = project.back_up()
    found = backups_of(project.location)
    assert (found[0], len(found) in (6, 7)) == (newest, True)
    assert len(list(backups.folder().iterdir())) == 1


def test_restoring_overwrites_nothing(project, cli, tmp_path):
    path = Path(project.location.address)
    assert "no backups" in cli("restore", path)[2]
    for name in ("Tool", "Place"):
        project.labels.add(name)
        newest = project.back_up()
    project.close()
    path.write_bytes(path.read_bytes()[:9000])
    assert "tlpdesk restore" in cli("export", path, "-")[2]
    listed = cli("restore")[1].splitlines()
    assert (listed[0], len(listed)) == (str(path), 3)
    assert cli("restore", path)[0] == cli("restore", path, "--backup", 2)[0] == 0
    assert labels(tmp_path / "plant-restored.tlp") == ["Tool", "Place"]
    assert labels(tmp_path / "plant-restored-2.tlp") == ["Tool"]
    assert cli("restore", newest.file, "--out", tmp_path / "a.tlp")[0] == 0
    (tmp_path / "lost.tlp-wal").write_bytes(b"the log of another project")
    for arguments, words in (
        (["--out", path], "exists already"),
        (["--out", tmp_path / "lost.tlp"], "lost.tlp-wal exists already"),
        (["--backup", 3], "from 1 to 2"),
    ):
        status, _out, said = cli("restore", path, *arguments)
        assert (status, words in said) == (1, True)
    assert path.stat().st_size == 9000
    for content in (newest.file.read_bytes()[:-20], b"text", gzip.compress(b"text" * 99)):
        newest.file.write_bytes(content)
        assert "is damaged. Choose another" in cli("restore", path, "--out", tmp_path / "b.tlp")[2]
    assert not (tmp_path / "b.tlp").exists()


def test_a_damaged_project_never_displaces_a_good_backup(project, write):
    project.import_files(write("a.txt", "".join(f"pump {n} leaks\n" for n in range(500))))
    good = project.back_up()
    project.labels.add("Tool")
    project.close()
    path = Path(project.location.address)
    content = bytearray(path.read_bytes())
    content[-40960:] = bytes(40960)
    path.write_bytes(content)
    with Project.open(path) as damaged, pytest.raises(UserError, match="plant.tlp is damaged"):
        damaged.back_up()
    assert backups_of() == [good]


def test_a_backup_that_is_called_off_leaves_nothing(project):
    def call_off():
        raise CancelledError

    with pytest.raises(CancelledError):
        project.back_up(call_off)
    assert list(backups.folder().iterdir()) == []


def test_a_restored_project_still_leads_the_packs_that_are_out(project, write, cli, tmp_path):
    project.import_files(write("a.txt", "pump leak"))
    project.team.assign(["ann"])
    project.back_up()
    for n in range(3):
        project.terms.add(f"valve {n}")
    project.packs.pack("ann", tmp_path / "ann.tlp")
    cli("restore", project.location)
    with (
        Project.open(tmp_path / "plant-restored.tlp", user="lead") as restored,
        Project.open(tmp_path / "ann.tlp") as pack,
    ):
        restored.labels.add("Tool")
        restored.packs.pack("ann", tmp_path / "newer.tlp")
        pack.packs.merge(tmp_path / "newer.tlp")
        pack.annotate(pack.passages[1], [Span(0, 4, "Tool")])
        restored.packs.merge(pack.location)
        assert restored.passages[1].annotation.spans == (Span(0, 4, "Tool"),)
