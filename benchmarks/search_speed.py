"""The speed mode of search.py: a first page through the API, the command and the window."""

import json
import multiprocessing
import statistics
import subprocess
import sys
import time
from pathlib import Path

from desk import pause, seconds, wait, write_orders
from models import ours, report
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tlpdesk import Project
from tlpdesk.gui.window import Window
from tlpdesk.search.request import Request

PAGE, REPEATS = 30, 5
# doccano can do only the first, which is the one that peers.py times.
SEARCHES = {
    "exact": Request("leak", "exact"),
    "ranked": Request("leak"),
    "phrase": Request("oil leak", "phrase"),
    "regex": Request(r"leak(s|ing)\b", "regex"),
    "regex_inner": Request(r"\w+ (hose|pipe)s?\b", "regex"),
    "regex_no_letters": Request(r"\d{3,}", "regex"),
    "ranked_code": Request("L/H boom cylinder"),
    "ranked_sentence": Request(
        "the hydraulic hose on the bucket cylinder burst and is leaking oil"
    ),
}


def median_ms(times):
    return round(1000 * statistics.median(times), 1)


def by_api(path):
    def page(request):
        assert project.passages.get(project.search.find(request).passages[:PAGE].tolist())

    def index():
        while project.search.prepare():
            pass

    with Project.open(path) as project:
        found = {"first_exact_s": round(seconds(page, SEARCHES["exact"]), 2)}
        found["index_s"] = round(seconds(index), 2)
        for name, request in SEARCHES.items():
            found[f"{name}_ms"] = median_ms(seconds(page, request) for _ in range(REPEATS))
    with Project.open(path) as project:
        found["reopen_s"] = round(seconds(index), 2)
    return found


def by_command(path):
    """Each includes starting Python, and reading the passages and the index."""
    found = {}
    for name in ("exact", "ranked"):
        asked = ("search", path, SEARCHES[name].text, "--mode", name, "--limit", PAGE)
        found[f"{name}_ms"] = median_ms(ours(*asked)[0] for _ in range(3))
    return found


class Paints(QObject):
    """Notes which hits the table last painted."""

    def __init__(self, results):
        super().__init__(results)
        self.results, self.hits = results, None
        results.table.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.hits = self.results.rows.hits
        return False


def by_window(path):
    """From Enter until the hits are painted, in a table that was empty."""
    window, found = Window(), {}
    window.preferences.name = "benchmark"
    window.resize(1366, 768)
    window.show()
    window.open_project(path)
    screen, desk = window.workspace.show_screen("search"), window.workspace.desk
    paints = Paints(screen.results)

    def page(text):
        screen.query.clear()
        screen.search()
        wait(lambda: not desk.reader.busy and not any(own.busy for own in desk.services))
        pause(300)
        screen.query.setText(text)
        began = time.perf_counter()
        QTest.keyClick(screen.query, Qt.Key.Key_Return)
        wait(lambda: len(screen.results.rows.hits) and paints.hits is screen.results.rows.hits)
        return time.perf_counter() - began

    found["first_ranked_s"] = round(page("pump"), 2)
    for name, request in SEARCHES.items():
        screen.query.clear()
        screen.modes[request.mode].click()
        found[f"{name}_ms"] = median_ms(page(request.text) for _ in range(REPEATS))
    found["largest_child_mb"] = max(map(peak_mb, multiprocessing.active_children()))
    window.close()
    wait(lambda: not window.isVisible())
    return found


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text("utf-8")
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


def speed(shared, rows, peers, folder):
    QApplication([])
    write_orders(shared, rows, folder / "orders.csv")
    with Project.create(path := folder / "orders.tlp") as project:
        project.import_files(folder / "orders.csv")
    mine = {}
    for way, measure in (("api", by_api), ("command", by_command), ("window", by_window)):
        mine[way] = measure(path)
        report(rows=rows, through=way, **mine[way])
    if peers:
        command = [sys.executable, shared / "peers.py", "doccano", peers, "--rows", str(rows)]
        theirs = json.loads(subprocess.check_output(command))["search_ms"]
        ratios = {
            f"{way}_{name}": round(theirs / own[f"{name}_ms"], 1)
            for way, own in mine.items()
            for name in ("exact", "ranked")
        }
        report(doccano_ms=theirs, times_faster=ratios)
