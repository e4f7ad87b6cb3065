import random
import subprocess
import sys
import threading
import time

from tlpdesk import Project, State

# It labels and finishes passages by key as fast as it can. Whenever the status bar says that all is
# saved, it prints the passages finished so far.
ANNOTATOR = """
import sys
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tlpdesk.gui.window import Window

app, window, finished = QApplication([]), Window(), []
window.preferences.name = "lead"
window.show()
window.open_project(sys.argv[1])
editor, status = window.workspace.annotate.editor, window.workspace.status.saving

def work():
    if status.text == "✓ Saved":
        while finished:
            print(finished.pop(), flush=True)
    if window.isActiveWindow() and len(finished) < 3:
        finished.append(editor.hand.passage.id)
        for key in (Qt.Key.Key_Right, Qt.Key.Key_1, Qt.Key.Key_Return):
            QTest.keyClick(editor, key)

timer = QTimer(interval=1, timeout=work)
timer.start()
app.exec()
"""


def test_killing_the_window_loses_nothing_that_it_called_saved(project, write):
    project.import_files(write("a.csv", "text\n" + "pump leak\n" * 2000))
    project.close()
    chance = random.Random(0)
    for _kill in range(4):
        command = [sys.executable, "-c", ANNOTATOR, project.location.address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            watchdog = threading.Timer(60, child.kill)
            watchdog.start()
            first = child.stdout.readline()
            watchdog.cancel()
            time.sleep(chance.uniform(0, 0.3))
            child.kill()
            shown = list(map(int, (first + child.stdout.read()).split()))
        with Project.open(project.location) as reopened:
            saved = {(p.state, len(p.annotation.spans)) for p in reopened.passages.get(shown)}
        assert saved == {(State.DONE, 1)}
