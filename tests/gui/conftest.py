"""Drives a real window with key and mouse events. A leaked thread or process fails the test."""

import multiprocessing
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from tlpdesk.gui.window import Window

PATIENCE = 100_000
PLAIN = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, qtbot):
        self._qtbot = qtbot
        self.window = Window()
        self.window.resize(1366, 740)
        self.window.show()
        self.activate(self.window)

    desk = property(lambda self: self.window.workspace.desk)
    annotate = property(lambda self: self.window.workspace.annotate)
    editor = property(lambda self: self.annotate.editor)
    hand = property(lambda self: self.annotate.hand)
    said = property(lambda self: self.window.toast.message.text)

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def activate(self, widget):
        widget.activateWindow()
        self.until(widget.isActiveWindow)

    def open(self, path, name="lead"):
        self.window.preferences.name = name
        self.window.open_project(path)
        self.settle()

    def settle(self):
        """Wait until every write, read and job has ended."""
        self.until(
            lambda: (
                not (
                    self.desk.waiting
                    or self.desk.reader.busy
                    or self.desk.jobs.running
                    or any(service.busy for service in self.desk.services)
                )
            )
        )
        self.activate(QApplication.activeModalWidget() or self.window)

    def dialog(self):
        self.until(QApplication.activeModalWidget)
        self.activate(QApplication.activeModalWidget())
        return QApplication.activeModalWidget()

    def screen(self, name):
        self.window.workspace.commands[name].trigger()
        self.settle()
        return self.window.workspace.screens[name]

    def press(self, keys):
        for name in keys.split():
            key = QKeySequence(name)[0]
            target = QApplication.activePopupWidget() or QApplication.activeWindow()
            QTest.keyClick(target.focusWidget() or target, key.key(), key.keyboardModifiers())

    def type(self, text):
        target = QApplication.activePopupWidget() or QApplication.activeWindow()
        QTest.keyClicks(target.focusWidget(), text)

    def click(self, widget, at=None, modifier=PLAIN):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, at or widget.rect().center())

    def click_cell(self, view, row, column=0):
        index = view.model().index(row, column)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def point(self, offset, across=0.5, editor=None):
        """Where a character is on the screen."""
        box = (editor or self.editor).boxes(offset, offset + 1)[0]
        return QPoint(round(box.left() + across * box.width()), round(box.center().y()))

    def drag(self, start, end, modifier=PLAIN):
        view, left = self.editor.viewport(), Qt.MouseButton.LeftButton
        QTest.mousePress(view, left, modifier, start)
        QTest.mouseMove(view, end)
        QTest.mouseRelease(view, left, modifier, end)

    def drag_over(self, words, modifier=PLAIN):
        start = self.hand.passage.text.index(words)
        self.drag(self.point(start, 0.3), self.point(start + len(words) - 1, 0.7), modifier)

    def choose(self, path):
        """Type a path into the file dialog that has just opened."""
        self.until(lambda: isinstance(QApplication.activeModalWidget(), QFileDialog))
        dialog = self.dialog()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        QApplication.processEvents()
        self.settle()

    def spans(self):
        """The passage's spans as the project now has them."""
        self.settle()
        passage = self.desk.project.passages[self.hand.passage.id]
        return [(passage.text[s.start : s.end], s.label) for s in passage.annotation.spans]

    def words(self):
        return [self.hand.passage.text[start:end] for start, end in self.editor.scene.words]


@pytest.fixture
def ui(qtbot, caplog):
    threads = threading.active_count()
    driver = Driver(qtbot)
    yield driver
    while dialog := QApplication.activeModalWidget():
        dialog.close()
    if driver.window.workspace:
        for slot in list(driver.desk.jobs.running):
            driver.desk.jobs.cancel(slot)
    driver.window.close()
    driver.until(lambda: not driver.window.isVisible())
    driver.window.deleteLater()
    driver.until(
        lambda: threading.active_count() <= threads and not multiprocessing.active_children()
    )
    assert [
        record.message for record in caplog.get_records("call") if record.levelname == "ERROR"
    ] == []


@pytest.fixture
def showing(ui, project, write):
    """Opens a project that holds these texts or JSONL lines."""

    def show(*lines, suggesting=False):
        project.suggestions.enable(suggesting)
        project.import_files(
            write("a.jsonl", [x if isinstance(x, dict) else {"text": x} for x in lines])
        )
        ui.open(project.location)
        return ui

    return show
