from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from tlpdesk.gui.explore.canvas import Canvas, Marks
from tlpdesk.gui.explore.cloud import Cloud
from tlpdesk.gui.explore.painting import inside

RED, LEFT = 0xFFFF0000, Qt.MouseButton.LeftButton


@pytest.fixture
def canvas(qtbot):
    qtbot.addWidget(made := Canvas("map"))
    made.resize(600, 400)
    made.show()
    qtbot.waitExposed(made)
    places = np.random.default_rng(0).random((2000, 2), np.float32)
    places[0], places[1] = (1.1, 1.1), np.nan
    names = ["<b>far</b>", *(f"word {n}" for n in range(1, 2000))]
    made.marks = Marks(names, colours=np.full(2000, RED, np.uint32))
    made.show_places(places)
    made.grab()
    return made


def place(canvas, at):
    return QPoint(*canvas.pixels()[at].astype(int).tolist())


def test_dots_are_where_they_are_picked_and_labels_never_overlap(canvas, qtbot):
    assert canvas.grab().toImage().pixel(place(canvas, 0)) == RED
    assert len(canvas.labels) > 15
    assert not any(a.intersects(b) for (_a, a), (_b, b) in combinations(canvas.labels, 2))
    with qtbot.waitSignal(canvas.picked) as heard:
        QTest.mouseClick(canvas.viewport(), LEFT, pos=place(canvas, 0))
    assert heard.args[0].tolist() == [0]
    QTest.mouseMove(canvas.viewport(), place(canvas, 0) + QPoint(1, 1))
    assert "&lt;b&gt;far" in QToolTip.text()
    QToolTip.hideText()


def test_keys_and_dragging_move_the_view(canvas, qtbot):
    home = place(canvas, 0)
    QTest.keyClick(canvas, Qt.Key.Key_Right)
    assert place(canvas, 0).x() == pytest.approx(home.x() - 75, abs=2)
    QTest.keyClick(canvas, Qt.Key.Key_Plus)
    with qtbot.waitSignal(canvas.picked) as heard:
        QTest.keyClick(canvas, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert 0 < len(heard.args[0]) < 1999
    QTest.keyClick(canvas, Qt.Key.Key_0)
    assert place(canvas, 0) == home
    with qtbot.assertNotEmitted(canvas.picked):
        QTest.mousePress(canvas.viewport(), LEFT, pos=QPoint(300, 200))
        for x in (280, 260):
            QTest.qWait(15)
            QTest.mouseMove(canvas.viewport(), QPoint(x, 200))
        QTest.mouseRelease(canvas.viewport(), LEFT, pos=QPoint(260, 200))
    assert place(canvas, 0).x() == pytest.approx(home.x() - 40, abs=2)


def test_a_lasso_may_be_hollow():
    places = np.float32([(1, 1), (5, 5), (9, 5), (np.nan, np.nan), (20, 1)])
    cup = [(0, 0), (10, 0), (10, 10), (8, 10), (8, 2), (2, 2), (2, 10), (0, 10)]
    assert inside(places, cup).tolist() == [0, 2]


def test_a_cloud_sizes_words_by_weight_and_keeps_them_apart(qtbot):
    qtbot.addWidget(cloud := Cloud())
    cloud.resize(500, 300)
    cloud.present([(f"泵{n}", 100 / n) for n in range(1, 60)])
    placed = cloud.placed()
    assert placed[0][1] == 2 * placed[3][1]
    assert not any(a[2].intersects(b[2]) for a, b in combinations(placed, 2))
    with qtbot.waitSignal(cloud.opened) as heard:
        QTest.mouseClick(cloud, LEFT, pos=placed[3][2].center())
    assert heard.args == [3]
