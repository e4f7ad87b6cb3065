"""The window's part of scale.py: its start, its memory, labelling, and each screen's stalls.

Its arguments are a project, and the time at which this process was started.
"""

import itertools
import json
import multiprocessing
import os
import sys
import time
from pathlib import Path

SCREENS = (
    "documents",
    "review",
    "team",
    "models",
    "terms",
    "search",
    "explore",
    "graph",
    "reports",
)
IDLE_MS = 8000


def megabytes(pids):
    """Shared pages count by their share, as in peers.py."""
    texts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(text.split("\nPss:")[1].split()[0]) for text in texts) / 1024


def main(path, started):
    # The window's children import this file too, and must not load Qt.
    from desk import Paints, label_and_finish, pause, wait
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from tlpdesk.gui.window import Window
    from tlpdesk.jobs import tasks

    QApplication([])
    window = Window()
    window.preferences.name = "benchmark"
    window.show()
    window.open_project(path)
    workspace, desk = window.workspace, window.workspace.desk
    paints = Paints(workspace.annotate.editor)
    wait(lambda: paints.passage)
    found = {"start_s": time.time() - started}
    window.activateWindow()
    pause(IDLE_MS)
    found["window_mb"] = megabytes([os.getpid()])
    children = [child.pid for child in multiprocessing.active_children()]
    found["with_children_mb"] = megabytes([os.getpid(), *children])
    found["painted_ms"], found["saved_ms"] = label_and_finish(workspace)

    ticks = []
    clock = QTimer(interval=5, timeout=lambda: ticks.append(time.perf_counter()))
    clock.start()

    def is_busy():
        return (
            desk.waiting
            or desk.reader.busy
            or desk.jobs.running
            or any(s.busy for s in desk.services)
        )

    def measure(name, action):
        ticks[:] = [time.perf_counter()]
        action()
        settled = time.perf_counter()
        while time.perf_counter() < settled + 0.3:
            pause(20)
            settled = time.perf_counter() if is_busy() else settled
        found[f"{name}_s"] = settled - ticks[0]
        found[f"{name}_stall_ms"] = 1000 * max(b - a for a, b in itertools.pairwise(ticks))

    export = tasks.export, path.with_suffix(".jsonl"), "jsonl", None, "word"
    measure("export", lambda: desk.start("export", "", *export, done=desk.say))
    for name in SCREENS:
        measure(name, workspace.commands[name].trigger)
    window.close()
    wait(lambda: not window.isVisible())
    print(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
