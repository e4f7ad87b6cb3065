"""Live suggestions, labelling everywhere and "most useful first", in the window."""

import pytest

from tlpdesk import Span, State
from tlpdesk.corpus.offer import Offer
from tlpdesk.gui.passage import hand


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(hand, "_GLANCE_SECONDS", -1)
    monkeypatch.setattr(hand, "_SETTLING_SECONDS", 3600)


def suggested(ui):
    ui.until(lambda: not ui.annotate.feed.timer.isActive())
    ui.settle()
    return [(ui.hand.passage.text[s.start : s.end], s.label) for s in ui.hand.suggestions]


def offer_of(*spans):
    return Offer(spans, ("",) * len(spans))


def test_one_passage_teaches_the_next_until_suggestions_are_switched_off(showing, unhurried):
    texts = ["pump leak", "pump  leak", "the pump leak", "a pump leak"]
    ui = showing(*texts, suggesting=True)
    ui.until(lambda: "learn from each" in ui.annotate.side.record.text())
    ui.press("Right 1 Right 2 R Return Return")
    assert suggested(ui) == [("pump", "Item"), ("leak", "Problem")]
    ui.press("Tab")
    assert "labelled Item" in ui.annotate.side.reason.text()
    ui.press("Tab Del Return")
    ui.until(lambda: "accepted 50%" in ui.annotate.side.record.text())
    saved = ui.desk.project.passages[2].annotation
    assert [(span.label, span.suggested) for span in saved.spans] == [("Item", True)]

    ui.window.workspace.commands["suggestions"].trigger()
    dialog = ui.dialog()
    dialog.enabled.setFocus()
    ui.press("Space Return")
    assert suggested(ui) == []
    ui.press("Return")
    assert suggested(ui) == []


def test_relations_are_suggested_for_new_spans_and_accepted_with_the_passage(showing, unhurried):
    def taught(item, problem):
        spans = [
            Span(0, len(item), "Item"),
            Span(len(item) + 1, len(item + problem) + 1, "Problem"),
        ]
        return {
            "text": f"{item} {problem}",
            "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in spans],
            "relations": [{"head": 0, "tail": 1, "label": "has problem"}],
        }

    known = [taught(i, p) for i in ("pump", "seal", "hose") for p in ("leak", "worn")]
    ui = showing(*known, "gearbox is very noisy", suggesting=True)
    for _each in suggested(ui):
        ui.press("Del")
    ui.press("Home 1 End 2")
    ui.until(lambda: ui.hand.linker.suggestions)
    ui.press("Return")
    ui.settle()
    assert [r.label for r in ui.desk.project.passages[7].annotation.relations] == ["has problem"]


def test_late_suggestions_neither_appear_under_the_hand_nor_get_accepted_unseen(
    showing, monkeypatch
):
    monkeypatch.setattr(hand, "_GLANCE_SECONDS", 3600)
    ui = showing("pump leak", "seal worn")
    ui.hand.offer(offer_of(Span(0, 4, "Item")))
    ui.press("Return Right")
    ui.hand.offer(offer_of(Span(0, 4, "Item")))
    assert ui.hand.suggestions == []
    ui.press("B")
    assert ui.spans() == []
    assert ui.hand.annotation.rejected == ()


def test_suggestions_that_have_been_read_are_not_replaced(showing, monkeypatch):
    monkeypatch.setattr(hand, "_SETTLING_SECONDS", -1)
    ui = showing("pump leak")
    ui.hand.offer(offer_of(Span(0, 4, "Item")))
    ui.hand.offer(offer_of(Span(5, 9, "Problem")))
    assert ui.hand.suggestions == [Span(0, 4, "Item")]


def test_suggestions_that_have_been_read_follow_a_rename(showing, monkeypatch):
    monkeypatch.setattr(hand, "_SETTLING_SECONDS", -1)
    spans = [{"start": 0, "end": 4, "label": "Item"}, {"start": 5, "end": 9, "label": "Problem"}]
    ui = showing({"text": "pump leak", "spans": spans}, "pump  leak", suggesting=True)
    assert suggested(ui) == [("pump", "Item"), ("leak", "Problem")]
    ui.desk.write(lambda: ui.desk.project.labels.update("Item", name="Part"))
    ui.settle()
    assert suggested(ui) == [("pump", "Part"), ("leak", "Problem")]


def test_changing_the_buttons_never_widens_the_window(showing):
    ui = showing("pump leak")
    ui.window.resize(1280, 720)
    ui.press("Right 1 Right 2 Escape Tab Escape")
    ui.settle()
    assert ui.window.width() == 1280


def test_a_span_is_labelled_everywhere_in_one_step(showing):
    ui = showing("pump leak", "PUMP worn", "<b>pump</b> noisy", "pumping", "new pump")
    passages = ui.desk.project.passages
    ui.press("Right 1 Shift+L")
    dialog = ui.dialog()
    ui.until(lambda: dialog.rows.found)
    ui.press("Down Space Return")
    ui.settle()
    assert [len(passage.annotation.spans) for passage in passages] == [1, 1, 0, 0, 1]
    ui.press("Ctrl+Z")
    ui.settle()
    assert [len(passage.annotation.spans) for passage in passages] == [1, 0, 0, 0, 0]


def test_identical_passages_are_finished_together(showing):
    ui = showing("pump leak", "pump leak", "seal worn", "pump leak")
    ui.press("Right 1")
    ui.until(ui.annotate.tools.twins.isVisible)
    assert "2 identical" in ui.annotate.tools.twins.text()
    ui.press("Shift+Return")
    ui.settle()
    assert ui.hand.passage.text == "seal worn"
    assert [len(p.annotation.spans) for p in ui.desk.project.passages if p.state is State.DONE] == [
        1
    ] * 3


def test_most_useful_first_passes_over_repeats_and_marks_what_it_chose(showing):
    ui = showing(
        *["pump leak"] * 20, "boom cylinder cracked", "replace boom cylinder", suggesting=True
    )
    ui.press("Right 1 Return")
    ui.settle()
    ui.annotate.order.setFocus()
    ui.press("Down")
    ui.until(lambda: ui.desk.suggestions.useful)
    ui.press("Return")
    chosen = ui.hand.passage
    assert "boom" in chosen.text
    ui.press("Return")
    ui.settle()
    assert [p.id for p in ui.desk.project.passages if p.annotation.picked] == [chosen.id]
