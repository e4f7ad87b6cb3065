"""Drawing, changing and negating relations, by mouse and by keys."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tlpdesk import Label
from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.linking import Link, links_of
from tlpdesk.corpus.offer import Offer
from tlpdesk.corpus.scheme import Kind
from tlpdesk.gui.passage import arcs


def line(text, *marked, relations=()):
    spans = [
        {"start": text.index(word), "end": text.index(word) + len(word), "label": label}
        for word, label in marked
    ]
    keys = ("head", "tail", "label")
    return {
        "text": text,
        "spans": spans,
        "relations": [dict(zip(keys, r, strict=True)) for r in relations],
    }


ORDER = line(
    "replace seal on pump, leaking",
    ("replace", "Action"),
    ("seal", "Item"),
    ("pump", "Item"),
    ("leaking", "Problem"),
)


def stored(ui):
    ui.settle()
    passage = ui.desk.project.passages[ui.hand.passage.id]
    found = links_of(passage.annotation.spans, passage.annotation.relations)
    return [
        (
            passage.text[slice(*k.head[:2])],
            "NOT " * k.negated + k.label,
            passage.text[slice(*k.tail[:2])],
        )
        for k in found
    ]


def middle(ui, word):
    return ui.point(ui.hand.passage.text.index(word) + len(word) // 2)


def name_of(ui, word):
    return middle(ui, word) + QPoint(0, round(ui.editor.text_height / 2) + 12)


def test_a_drag_between_spans_takes_the_one_type_that_fits_in_either_direction(showing):
    ui = showing(ORDER)
    ui.drag(middle(ui, "replace"), middle(ui, "seal"))
    ui.drag(name_of(ui, "leaking"), middle(ui, "pump"))
    assert stored(ui) == [("replace", "acts on", "seal"), ("pump", "has problem", "leaking")]
    ui.press("Ctrl+Z")
    assert stored(ui) == [("replace", "acts on", "seal")]


def test_a_drag_from_a_spans_edge_still_selects_for_nesting(showing):
    ui = showing(ORDER)
    ui.drag_over("seal on pump")
    ui.press("1")
    assert ("seal on pump", "Item") in ui.spans()
    assert stored(ui) == []


def test_where_several_types_fit_the_user_chooses(showing, project):
    project.labels.add(Label("next to", kind=Kind.RELATION))
    ui = showing(ORDER)
    ui.drag(middle(ui, "seal"), middle(ui, "pump"))
    ui.until(QApplication.activePopupWidget)
    ui.type("next")
    ui.press("Return")
    assert stored(ui) == [("seal", "next to", "pump")]
    ui.press("Esc Tab R 2 1")
    assert stored(ui)[1] == ("replace", "acts on", "pump")


def test_by_keys_a_relation_is_made_reversed_negated_and_deleted(showing):
    ui = showing(ORDER)
    ui.press("Tab Tab R Return")
    assert stored(ui) == [("seal", "part of", "pump")]
    ui.press("R Down Return")
    assert stored(ui) == [("pump", "part of", "seal")]
    ui.press("-")
    assert stored(ui) == [("pump", "NOT part of", "seal")]
    ui.press("Esc Shift+R Del")
    assert stored(ui) == []
    assert len(ui.spans()) == 4


def test_retyping_starts_on_the_type_in_place_and_tab_or_the_menu_reverses(showing, project):
    project.labels.add(Label("next to", kind=Kind.RELATION))
    ui = showing(ORDER | {"relations": [{"head": 1, "tail": 2, "label": "next to"}]})
    ui.press("Shift+R R Return")
    assert stored(ui) == [("seal", "next to", "pump")]
    ui.press("R Tab Return")
    assert stored(ui) == [("pump", "next to", "seal")]
    at, view = middle(ui, "seal"), ui.editor.viewport()
    asked = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, view.mapToGlobal(at))
    QApplication.sendEvent(view, asked)
    menu = QApplication.activePopupWidget()
    reverse = next(action for action in menu.actions() if action.text() == "Reverse it")
    ui.click(menu, menu.actionGeometry(reverse).center())
    assert stored(ui) == [("seal", "next to", "pump")]


def test_a_drag_keeps_its_start_while_the_text_scrolls_to_a_far_span(showing):
    filler = "and so on " * 150
    ui = showing(line(f"pump {filler}leaks", ("pump", "Item"), ("leaks", "Problem")))
    view, bar, left = ui.editor.viewport(), ui.editor.verticalScrollBar(), Qt.MouseButton.LeftButton
    bar.setValue(0)
    QTest.mousePress(view, left, pos=middle(ui, "pump"))
    QTest.mouseMove(view, QPoint(200, view.height() + 5))
    ui.until(lambda: bar.value() > 0)
    assert ui.editor.selection == (0, 4)
    bar.setValue(bar.maximum())
    QTest.mouseMove(view, middle(ui, "leaks"))
    QTest.mouseRelease(view, left, pos=middle(ui, "leaks"))
    assert stored(ui) == [("pump", "has problem", "leaks")]
    assert bar.value() > 0


def test_keys_reach_the_one_span_that_fits_however_far_it_is(showing):
    faults = [(f"f{n:02}", "Problem") for n in range(60)]
    ui = showing(
        line(" ".join(word for word, _label in faults) + " pump", *faults, ("pump", "Item"))
    )
    ui.press("Tab R 1")
    assert stored(ui) == [("pump", "has problem", "f00")]


def test_a_relation_shows_as_negated_whenever_the_graph_would_read_it_so(showing):
    ui = showing(ORDER)
    ui.click(ui.editor.viewport(), middle(ui, "leaking"))
    ui.press("-")
    ui.drag(middle(ui, "pump"), middle(ui, "leaking"))
    ui.press("-")
    assert stored(ui) == [("pump", "NOT has problem", "leaking")]
    assert "Affirm that span" in ui.said


def test_relabelling_an_end_says_when_its_relation_no_longer_fits(showing):
    ui = showing(ORDER | {"relations": [{"head": 2, "tail": 3, "label": "has problem"}]})
    ui.press("Tab Tab Tab 4")
    assert "does not allow" not in ui.said
    ui.press("3")
    assert ui.said == "The scheme does not allow “has problem” from Action to Problem."
    assert stored(ui) == [("pump", "has problem", "leaking")]


def test_drawing_a_relation_again_keeps_its_negation(showing):
    ui = showing(ORDER)
    ui.press("Tab Tab R Return -")
    ui.drag(middle(ui, "seal"), middle(ui, "pump"))
    assert stored(ui) == [("seal", "NOT part of", "pump")]


def test_negation_is_proposed_from_cue_words_and_can_be_corrected(showing):
    ui = showing(line("pump: no leak found", ("pump", "Item")))
    ui.drag_over("leak")
    ui.press("2")
    assert ui.hand.span.negated
    ui.drag(middle(ui, "pump"), middle(ui, "leak"))
    assert stored(ui) == [("pump", "NOT has problem", "leak")]
    ui.click(ui.editor.viewport(), middle(ui, "leak"))
    ui.press("-")
    assert stored(ui) == [("pump", "has problem", "leak")]
    assert not any(span.negated for span in ui.hand.annotation.spans)


def test_an_arc_across_lines_names_its_other_end_on_each_and_can_be_clicked(showing):
    text = "pump " + "and so on " * 20 + "leaks"
    ui = showing(
        line(text, ("pump", "Item"), ("leaks", "Problem"), relations=[(0, 1, "has problem")])
    )
    rows = ui.editor.rows()
    assert [arc.name for row in rows for arc in row.arcs] == [
        "has problem → leaks",
        "pump → has problem",
    ]
    box = arcs.name_box(rows[-1].arcs[0], QPointF(8, rows[-1].lanes_top))
    ui.click(ui.editor.viewport(), box.center().toPoint())
    ui.press("Del")
    assert stored(ui) == []


def test_a_list_on_later_lines_shares_one_arc_at_its_head(showing):
    faults = [(f"f{n:02}", "Problem") for n in range(12)]
    text = "pump " + "and so on " * 9 + " ".join(word for word, _label in faults)
    links = [(0, n, "has problem") for n in range(1, 13)]
    ui = showing(line(text, ("pump", "Item"), *faults, relations=links))
    first = ui.editor.rows()[0]
    assert [arc.name for arc in first.arcs] == ["has problem → f00, f01 and 10 more"]
    box = arcs.name_box(first.arcs[0], QPointF(8, first.lanes_top))
    ui.click(ui.editor.viewport(), box.center().toPoint())
    ui.press("Del")
    assert [tail for _head, _type, tail in stored(ui)] == [word for word, _label in faults[1:]]


def test_a_crowded_line_keeps_its_height_and_shows_the_selected_spans_arcs(showing):
    words = [f"p{n}" for n in range(10)]
    pairs = [(a, b, "part of") for a in range(10) for b in range(a + 1, 10)]
    ui = showing(line(" ".join(words), *((word, "Item") for word in words), relations=pairs))
    (before,) = ui.editor.rows()
    ui.press("Tab Tab Tab Tab Tab")
    (after,) = ui.editor.rows()
    assert (before.crowded_out > 0, after.bottom) == (True, before.bottom)
    assert sum(ui.hand.span.key in arc.link.ends for arc in after.arcs) == 9
    for one in after.arcs:
        assert not any(
            other is not one
            and other.level == one.level
            and other.low < one.high
            and one.low < other.high
            for other in after.arcs
        )


def test_the_scheme_editor_restricts_a_types_ends_and_follows_renames(showing):
    ui = showing(ORDER)
    ui.press("Ctrl+L")
    dialog = ui.dialog()
    ui.click(dialog.tabs, dialog.tabs.tabRect(1).center())
    ui.click(dialog.search)
    ui.type("causes")
    ui.press("Return")
    ui.settle()
    dialog.heads.setFocus()
    dialog.heads.setCurrentRow(1)
    ui.press("Space")
    ui.settle()
    ui.desk.project.labels.update("Problem", name="Fault")
    kind = ui.desk.project.labels.of_kind(Kind.RELATION)[-1]
    assert (kind.name, kind.heads, kind.tails) == ("causes", ("Fault",), ())


@pytest.mark.parametrize(("head", "fits"), [("Item", True), ("Item/Pump", True), ("Items", False)])
def test_a_label_stands_for_those_below_it(head, fits):
    assert Label("part of", heads=("Item",)).fits(head, "anything") is fits


def test_rejecting_a_suggested_relation_is_stored_and_can_be_undone(showing):
    ui = showing("pump leak")
    spans = Span(0, 4, "Item"), Span(5, 9, "Problem")
    link = Link(spans[0].key, spans[1].key, "has problem")
    ui.hand.offer(Offer(spans, ("", ""), (link,)))
    ui.press("Shift+R Del")
    ui.settle()
    assert ui.hand.linker.suggestions == []
    assert ui.desk.project.passages[1].annotation.unlinked == (((0, 4), (5, 9)),)
    ui.press("Ctrl+Z")
    ui.settle()
    assert ui.desk.project.passages[1].annotation.unlinked == ()
