import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tlpdesk import Label, Span, State

CTRL = Qt.KeyboardModifier.ControlModifier


def marked(text, *keys, **rest):
    return {"text": text, "spans": [{"start": a, "end": b, "label": x} for a, b, x in keys], **rest}


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("🔧更换油泵", "油泵", (3, 5)),
        ("👩\u200d🔧换阀", "阀", (4, 5)),
        ("𠮷田泵漏油", "泵", (2, 3)),
        ("pump ok\r\nseal leak", "seal", (9, 13)),
        ("משאבה pump דולפת", "pump", (6, 10)),
    ],
)
def test_offsets_are_code_points(showing, text, words, expected):
    ui = showing(text)
    ui.drag_over(words, CTRL)
    ui.press("1")
    assert ui.spans() == [(words, "Item")]
    assert ui.hand.selection == expected


def test_a_drag_snaps_to_words_and_a_click_labels(showing):
    ui = showing("replace hydraulic hose")
    ui.drag_over("lic ho")
    ui.click_cell(ui.annotate.side.labels, 1)
    assert ui.spans() == [("hydraulic hose", "Problem")]
    assert "Faults and states" in ui.annotate.side.guideline.text()


def test_label_relabel_resize_nest_and_delete_by_keys(showing):
    ui = showing("replace hyd pump seal")
    ui.press("Right Right Shift+Right 2 1 Shift+Right")
    assert ui.spans() == [("hyd pump seal", "Item")]
    ui.press("] Ctrl+Shift+Left")
    assert ui.spans() == [("pump sea", "Item")]
    ui.press("Shift+Right Left Right 4")
    assert ui.spans() == [("pump seal", "Item"), ("pump", "Service")]
    assert [mark.lane for mark in ui.editor.rows()[0].marks] == [0, 1]
    ui.press("Tab Del")
    assert ui.spans() == [("pump", "Service")]
    ui.press("Ctrl+Z")
    assert len(ui.spans()) == len(ui.editor.scene.spans) == 2
    ui.press("Ctrl+Y")
    assert len(ui.spans()) == 1


def test_a_selection_grows_leftwards_too(showing):
    ui = showing("replace hyd pump")
    ui.press("End Shift+Left Shift+Left Shift+Right")
    assert ui.hand.selection == (8, 16)


def test_dragging_an_end_resizes_one_span_and_keeps_its_relations(showing):
    relations = [{"head": 0, "tail": 2, "label": "has problem"}]
    ui = showing(
        marked(
            "oil pump leak",
            (0, 8, "Item"),
            (0, 8, "Service"),
            (9, 13, "Problem"),
            relations=relations,
        )
    )
    ui.click(ui.editor.viewport(), ui.point(1))
    ui.drag(ui.point(7, 1), ui.point(2, 1))
    assert ui.spans() == [("oil", "Item"), ("oil pump", "Service"), ("leak", "Problem")]
    assert (ui.hand.annotation.state, len(ui.hand.annotation.relations)) == (State.DONE, 1)


def test_finish_skip_back_and_notes(showing):
    ui = showing("one", marked("two"), "three", "four")
    ui.press("Return N")
    ui.type("1 s <b>?")
    ui.press("Return S")
    assert ui.hand.passage.text == "four"
    ui.press("B")
    assert ui.annotate.note.text() == "1 s <b>?"
    ui.press("B Return Return")
    ui.settle()
    assert [p.state for p in ui.desk.project.passages] == [
        State.DONE,
        State.DONE,
        State.SKIPPED,
        State.DONE,
    ]
    assert ui.said == "1 skipped passage is left."


def test_a_note_in_hand_is_kept_when_a_click_moves_on(showing):
    ui = showing("one", "two")
    ui.press("N")
    ui.type("why")
    ui.click(ui.annotate.tools.finish)
    ui.settle()
    assert [passage.annotation.note for passage in ui.desk.project.passages] == ["why", ""]


def test_a_click_splits_and_joins_words_and_spans_stay(showing):
    ui = showing(marked("更换液压泵", (2, 5, "Item")), "液压泵漏油")
    ui.press("PgUp E")
    ui.click(ui.editor.viewport(), ui.point(4, 0.1))
    assert (ui.words(), ui.spans()) == (["更换", "液压", "泵"], [("液压泵", "Item")])
    ui.click(ui.window.toast.offer)
    ui.settle()
    ui.press("PgDown")
    assert ui.words() == ["液压", "泵", "漏油"]
    ui.click(ui.editor.viewport(), ui.point(2, 0.9))
    assert ui.words() == ["液压", "泵漏油"]


def test_terms_from_a_selection_and_from_a_list(showing, write):
    ui = showing("ball valve stuck", "Ball Valve 焊条电弧焊")
    ui.press("Right Shift+Right T")
    ui.settle()
    screen = ui.screen("terms")
    ui.click(screen.importing)
    ui.choose(write("terms.txt", "焊条电弧焊\n"))
    listed = screen.dictionary.table.content.rows
    assert [cells[0] for cells in listed] == ["ball valve", "焊条电弧焊"]
    ui.press("Ctrl+2 PgDown")
    assert ui.words() == ["Ball Valve", "焊条电弧焊"]


def test_tags_show_live(showing):
    ui = showing("oil pump leak")
    ui.press("Ctrl+B Right Shift+Right 1")
    assert [tag for _unit, tag in ui.editor.scene.tags] == ["B-Item", "I-Item", "O"]


def test_the_picker_finds_one_of_200_labels(showing, project):
    project.labels.add_scheme(Label(f"Thing{n // 20}/Kind{n}") for n in range(200))
    ui = showing("oil pump")
    ui.press("Right L")
    ui.type("thing7 kind15")
    ui.press("Down Return")
    assert ui.spans() == [("oil", "Thing7/Kind151")]


def test_the_scheme_editor_adds_renames_merges_and_deletes(showing):
    ui = showing(marked("oil pump leak", (0, 3, "Service"), (4, 8, "Item"), (9, 13, "Problem")))
    ui.press("Ctrl+L")
    dialog = ui.dialog()
    dialog.search.setFocus()
    ui.type("Tool")
    ui.press("Return")
    ui.settle()
    dialog.guideline.setFocus()
    ui.type("Spanners")
    ui.click_cell(dialog.list, 0)
    dialog.name.setFocus()
    ui.type("s")
    ui.click_cell(dialog.list, 3)
    ui.settle()
    ui.click_cell(dialog.list, 3)
    ui.click(dialog.merge)
    ui.type("items")
    ui.press("Return")
    ui.settle()
    ui.click_cell(dialog.list, 1)
    ui.click(dialog.delete)
    ui.settle()
    dialog.close()
    assert ui.spans() == [("oil", "Items"), ("pump", "Items")]
    assert [(x.name, x.guideline[:8]) for x in ui.desk.labels.values()][-1] == ("Tool", "Spanners")
    ui.press("Ctrl+Z")
    assert ui.spans()[-1] == ("leak", "Problem")


def test_an_edit_is_kept_and_visibly_unsaved_while_the_project_is_locked(showing):
    ui = showing("pump leak", "seal worn")
    status = ui.window.workspace.status.saving
    with closing(sqlite3.connect(ui.desk.project.location.address)) as other:
        other.execute("BEGIN IMMEDIATE")
        ui.press("Right 1 Return B")
        ui.until(lambda: status.text.startswith("Not saved"))
        assert len(ui.editor.scene.spans) == 1
        ui.window.close()
        ui.dialog().reject()
    assert ui.spans() == [("pump", "Item")]
    assert status.text == "✓ Saved"


def test_another_programs_edit_is_shown_and_not_overwritten(showing, project):
    ui = showing("pump leak")
    project.annotate(project.passages[1], [Span(5, 9, "Problem")])
    ui.press("Right 1")
    assert ui.spans() == [("leak", "Problem")]
    assert "was changed after you read it" in ui.said
    assert ui.editor.scene.spans == (Span(5, 9, "Problem"),)


def test_a_long_passage_lays_out_only_what_is_in_sight(showing):
    ui = showing(marked("泵漏油。" * 25_000, *((4 * n, 4 * n + 1, "Item") for n in range(25_000))))
    ui.press("End 2")
    rows = ui.editor.rows()
    assert len(rows) < 20
    assert rows[-1].end == 100_000
    assert ui.spans()[-1] == ("。", "Problem")


def test_keys_bypass_an_input_method(showing):
    ui = showing("泵漏油")
    assert QApplication.focusWidget() is ui.editor
    assert not ui.editor.inputMethodQuery(Qt.InputMethodQuery.ImEnabled)


def test_documents_filters_sorts_opens_and_removes(showing):
    ui = showing("pump leak", marked("valve leak"), "belt worn", "seal leak")
    ui.press("Ctrl+F")
    screen = ui.window.workspace.screens["documents"]
    ui.type("leak")
    ui.until(lambda: list(screen.rows.ids) == [1, 2, 4])
    screen.table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    ui.until(lambda: list(screen.rows.ids) == [2, 4, 1])
    ui.press("Return Return")
    assert ui.hand.passage.text == "valve leak"
    ui.press("Return")
    assert ui.hand.passage.text == "seal leak"
    ui.screen("documents")
    ui.click_cell(screen.table, 1, 1)
    ui.press("Del")
    ui.until(lambda: list(screen.rows.ids) == [2, 1])
    ui.click(ui.window.toast.offer)
    ui.until(lambda: list(screen.rows.ids) == [2, 4, 1])


def test_a_note_is_saved_as_it_is_typed_and_not_called_saved_before(showing):
    ui = showing("one")
    ui.press("N")
    ui.type("why")
    assert ui.window.workspace.status.saving.text == "Saving…"
    ui.until(lambda: ui.window.workspace.status.saving.text == "✓ Saved")
    assert ui.desk.project.passages[1].annotation.note == "why"


def test_a_renamed_label_stays_in_hand_and_takes_its_children_along(showing, project):
    project.labels.add_scheme(map(Label, ["Guide", "Guide/Pipe", "Guide/Rail"]))
    ui = showing("one")
    ui.press("Ctrl+L")
    dialog = ui.dialog()
    dialog.search.setFocus()
    ui.type("guide")
    ui.press("Return")
    dialog.name.setFocus()
    ui.press("Ctrl+A")
    ui.type("Duct")
    ui.press("Return")
    ui.settle()
    assert (dialog.list.current_name(), list(ui.desk.labels)[4:]) == (
        "Duct",
        ["Duct", "Duct/Pipe", "Duct/Rail"],
    )


def test_the_counts_follow_each_edit(showing):
    ui = showing("oil pump leak", "seal worn")
    ui.until(lambda: ui.desk.tally)
    ui.press("Right 4 Right 2 1 Return Right 1 Del S")
    ui.settle()
    ui.until(lambda: ui.desk.tally == ui.desk.project.passages.tally())
    assert ui.desk.tally.labels == {"Service": 1, "Item": 1}


def test_a_wide_drag_leaves_out_separators(showing):
    ui = showing("碳素钢、合金钢，铝")
    ui.drag_over("、合金钢，")
    assert ui.hand.selection == (4, 7)
