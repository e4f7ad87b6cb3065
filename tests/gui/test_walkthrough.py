import pickle
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDropEvent

from tlpdesk import State, userdata
from tlpdesk.gui.passage import hand
from tlpdesk.project.suggester import Suggester


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *buttons))


@pytest.mark.parametrize(("sample", "label"), [("welding", "Standard"), ("maintenance", "Item")])
def test_from_a_sample_to_a_bio_corpus(ui, tmp_path, monkeypatch, sample, label):
    monkeypatch.setattr(hand, "_GLANCE_SECONDS", -1)
    ui.click(ui.window.centralWidget().tiles[sample])
    ui.dialog()
    ui.type("lead")
    ui.press("Return")
    ui.until(lambda: ui.window.workspace)
    ui.settle()
    done = ui.desk.tally.of(State.DONE)

    first, second, third = ui.hand.words[:3]
    joined = ui.hand.passage.text[second[0] : third[1]]
    ui.until(lambda: ui.hand.suggestions)
    while ui.hand.suggestions:
        ui.press("Del")
    ui.press("Right Right Shift+Right W")
    assert ui.words()[1] == joined
    ui.press("Shift+W")
    ui.drag_over(joined)
    ui.press("1")
    assert ui.spans() == [(joined, label)]

    ui.press("Ctrl+T")
    ui.until(lambda: ui.desk.jobs.running)
    ui.press("Return")
    assert ui.desk.jobs.running, "labelling goes on while it trains"
    ui.until(lambda: len(ui.hand.suggestions) > 1)
    ui.press("Tab")
    passage, rejected = ui.hand.passage, ui.hand.span
    accepted = [span for span in ui.editor.scene.suggestions if span != rejected]
    ui.press("Del Return")
    ui.settle()
    saved = ui.desk.project.passages[passage.id].annotation
    assert [span.key for span in saved.spans] == [span.key for span in accepted]
    assert [span.key for span in saved.rejected] == [rejected.key]

    ui.press("Ctrl+E")
    ui.dialog().format.setFocus()
    ui.type("BIO")
    ui.press("Return")
    ui.choose(tmp_path / "corpus.bio")
    passages = (tmp_path / "corpus.bio").read_text("utf-8").strip().split("\n\n")
    assert len(passages) == done + 2
    assert passages[done].split("\n")[1] == f"{joined.split()[0]}\tB-{label}"
    assert (
        passages[done].split("\t")[0]
        == ui.desk.project.passages[passage.id - 1].text[slice(*first)]
    )


def test_a_dropped_table_becomes_a_project(ui, write):
    ui.window.preferences.name = "lead"
    drop(
        ui.window,
        write("orders.csv", "故障;处理\n油泵漏油;更换密封圈\n阀门卡滞;清洗阀芯\n".encode("gbk")),
    )
    ui.click(ui.dialog().confirm)
    ui.settle()
    dialog = ui.dialog()
    assert dialog.encoding.currentData() == "gb18030"
    dialog.text_column.setFocus()
    ui.press("Home")
    ui.settle()
    assert dialog.table.content.rows[0][0] == "油泵漏油"
    ui.click(dialog.confirm)
    ui.settle()
    assert ui.said == "Imported 2 documents with 2 passages."
    ui.press("Ctrl+2")
    assert (ui.hand.passage.text, ui.annotate.stage.caption) == ("油泵漏油", "处理: 更换密封圈")


def test_a_bad_file_says_why_and_cannot_be_imported(showing, write):
    ui = showing("pump leak")
    drop(ui.window, write("bad.jsonl", "{"))
    ui.settle()
    assert "bad.jsonl" in ui.dialog().error.text()
    assert not ui.dialog().confirm.isEnabled()


def test_the_name_and_the_place_are_remembered(showing):
    ui = showing("pump leak", "seal worn")
    ui.press("PgDown")
    ui.window.findChild(QAction, "close").trigger()
    ui.click(ui.window.centralWidget().recent[0])
    assert ui.hand.passage.text == "seal worn"
    assert userdata.load_preferences().name == "lead"


def test_a_file_that_is_no_project_leaves_the_welcome_screen(ui, write):
    ui.window.preferences.name = "lead"
    drop(ui.window, write("a.tlp", "pump leak " * 50))
    assert ("not a tlpdesk project" in ui.said, ui.window.workspace) == (True, None)


def test_the_window_loads_no_torch():
    code = "import sys, tlpdesk.gui.app, tlpdesk.gui.models.screen; print('torch' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "False\n"
    )


def test_receiving_suggestions_loads_no_learner(project, write):
    project.import_files(write("a.txt", "pump leak"))
    with closing(Suggester(project.location, "lead")) as suggester:
        answer = pickle.dumps(suggester.suggest([1]))
    code = "import pickle, sys; pickle.load(sys.stdin.buffer); print('numpy' in sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], input=answer, capture_output=True)
    assert loaded.stdout.split() == [b"False"]
