import os
import signal

import pytest

from tlpdesk.corpus.scores import percent, relation_keys, total
from tlpdesk.project.samples import sample_project
from tlpdesk.taggers import pretrained


@pytest.fixture
def screen(ui):
    ui.open(sample_project("maintenance"))
    screen = ui.screen("models")
    for name, box in screen.options.kinds.items():
        box.setChecked(name in ("hmm", "crf"))
    ui.settle()
    return screen


def test_compare_look_into_a_cell_fix_it_and_export(ui, screen, tmp_path):
    assert screen.results.split.grid.rows[0][0::4] == ["Passages", "197"]
    ui.click(screen.train)
    ui.settle()
    assert [run.kind for run in screen.runs] == ["crf", "hmm"]
    assert ui.desk.chosen is not None
    assert screen.results.labels.grid.header[-1] == "F1 of HMM #1"

    assert not screen.results.notice.isVisible()

    screen.results.setCurrentIndex(2)
    ui.settle()
    table = screen.results.confusion
    row, column = next(cell for cell in table.grid.evidence if cell[1] != cell[0] + 1)
    ui.click_cell(table, row, column)
    evidence = screen.evidence
    assert evidence.gold.scene.text == evidence.predicted.scene.text
    assert evidence.gold.scene.flagged
    ui.click(evidence.adopt)
    ui.settle()
    fixed = ui.desk.project.passages[evidence.gold.hand.passage.id].annotation.spans
    assert {span.key for span in fixed} == {span.key for span in evidence.predicted.scene.spans}

    ui.press("Esc")
    screen.results.setCurrentIndex(1)
    screen.results.given_spans.setCurrentIndex(1)
    ui.settle()
    table = screen.results.relations
    assert table.grid.rows[0][3] == percent(total(screen.selected().given_spans.values()).f1)
    ui.click_cell(table, 0)
    assert evidence.missed.isVisible() or evidence.extra.isVisible()
    ui.click(evidence.adopt)
    ui.settle()
    fixed = ui.desk.project.passages[evidence.gold.hand.passage.id].annotation
    assert relation_keys(fixed) == relation_keys(evidence.predicted.scene)
    assert (evidence.missed.isVisible(), evidence.extra.isVisible()) == (False, False)

    ui.click(screen.results.curves.measure)
    ui.settle()
    assert "Going from" in screen.results.curves.verdict.text()
    screen.outputs.report()
    ui.choose(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").count("data:image/png;base64,iVBOR") == 2


def test_tagging_the_project_and_an_outside_file(ui, screen, write, tmp_path):
    ui.press("Ctrl+T")
    ui.settle()
    ui.click(screen.tag)
    ui.settle()
    assert screen.runs[0].name in ui.desk.project.layers()
    screen.outputs.tag_file(screen.runs[0])
    ui.choose(write("new.csv", "text\nreplace hyd hose\n"))
    ui.click(ui.dialog().confirm)
    ui.choose(tmp_path / "out.jsonl")
    assert '"label":"Item"' in (tmp_path / "out.jsonl").read_text("utf-8")


def test_cancel_and_a_killed_worker_leave_the_window_working(ui, screen):
    for kill in (False, True):
        ui.click(screen.train)
        ui.until(lambda: ui.desk.jobs.running)
        if kill:
            os.kill(ui.desk.jobs.running["compare"].child.pid, signal.SIGTERM)
        else:
            ui.desk.jobs.cancel("compare")
        ui.settle()
        assert screen.train.isEnabled()
    assert ("stopped unexpectedly" in ui.said, screen.runs) == (True, [])
    ui.press("Ctrl+2 Right 1")
    assert len(ui.spans()) == 1


def test_nothing_is_downloaded_unasked(ui, screen, monkeypatch):
    monkeypatch.setattr(pretrained, "is_available", lambda base: False)
    screen.options.kinds["encoder"].setChecked(True)
    ui.click(screen.train)
    assert not ui.desk.jobs.running
    ui.click(ui.dialog().without)
    ui.settle()
    assert [run.kind for run in screen.runs] == ["crf", "hmm"]


def test_a_pasted_vector_path_is_taken_and_picked_passages_are_announced(showing):
    spans = [{"start": 0, "end": 4, "label": "Item"}]
    ui = showing(*({"text": f"pump {'x' * n}", "spans": spans, "picked": True} for n in range(40)))
    screen = ui.screen("models")
    for name, box in screen.options.kinds.items():
        box.setChecked(name == "hmm")
    screen.options.vectors.setText('"C:\\my vectors.txt" ')
    assert screen.options.settings().vectors == "C:\\my vectors.txt"
    ui.click(screen.train)
    ui.settle()
    assert screen.results.notice.isVisible()
    assert "4 of the 4 passages" in screen.results.notice.text
    assert "4 of the 4 passages" in ui.said
    assert not screen.results.isTabVisible(1)
