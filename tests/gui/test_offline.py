import multiprocessing
import os
import runpy
import socket
import sys
from contextlib import suppress
from pathlib import Path

from tlpdesk.jobs import tasks
from tlpdesk.project.samples import sample_project

LISTENING = Path(__file__).with_name("listening")


def network_sockets():
    """Those that this process and its children hold, which shows what C libraries open too. Only
    Linux tells."""
    held = set()
    for pid in (os.getpid(), *(child.pid for child in multiprocessing.active_children())):
        for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
            with suppress(OSError):
                held.add(descriptor.readlink().name)
    tables = (own for kind in ("tcp*", "udp", "udp6") for own in Path("/proc/self/net").glob(kind))
    rows = (line.split() for table in tables for line in table.read_text().splitlines())
    return held & {f"socket:[{row[9]}]" for row in rows}


def test_the_main_job_opens_no_network_connection(ui, write, tmp_path, monkeypatch):
    log, earlier = tmp_path / "network.log", network_sockets()
    monkeypatch.setenv("NETWORK_LOG", str(log))
    monkeypatch.setenv("PYTHONPATH", str(LISTENING), prepend=os.pathsep)
    runpy.run_path(str(LISTENING / "sitecustomize.py"))

    ui.open(sample_project("maintenance"))
    ui.window.workspace.import_files([write("more.csv", "text\nhydraulic pump leak\n液压泵漏油\n")])
    dialog = ui.dialog()
    ui.until(dialog.confirm.isEnabled)
    ui.click(dialog.confirm)
    ui.until(lambda: "Imported 2" in ui.said)
    ui.screen("annotate")
    ui.until(lambda: ui.hand.suggestions)
    ui.press("Right 1 Return Ctrl+T")
    ui.until(lambda: ui.desk.chosen)
    graph = ui.screen("graph")
    ui.desk.start("tag", "", tasks.tag_project, ui.desk.chosen, done=ui.desk.announce)
    ui.settle()
    assert ui.desk.project.passages.predictors()
    assert graph.canvas.drawing.nodes
    search = ui.screen("search")
    search.query.setFocus()
    ui.type("hydraulic")
    ui.press("Return")
    ui.until(search.results.rows.rowCount)
    ui.press("Ctrl+E")
    ui.dialog()
    ui.press("Return")
    ui.choose(tmp_path / "corpus.jsonl")
    assert (tmp_path / "corpus.jsonl").stat().st_size

    noted = log.read_text().splitlines()
    assert (set(noted), network_sockets() - earlier) == ({"started"}, set())
    assert len(noted) >= 8, "the window, four jobs and three services"
    assert "PySide6.QtNetwork" not in sys.modules
    with socket.socket(type=socket.SOCK_DGRAM):  # It is never connected: this only tests the test.
        assert log.read_text().endswith("socket.__new__\n")
