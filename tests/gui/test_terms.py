"""The Terms screen, by its keys."""

import json

from tlpdesk.corpus.lexicon import Term

THINGS = ["air filter", "fuel line", "grease line", "track roller"]
ORDERS = [form.format(thing) for thing in THINGS for form in ("fix the {}", "{} is bad")]


def listed(tab):
    return [each.text for each in tab.listed]


def test_from_candidates_to_a_unified_corpus(showing, tmp_path):
    ui = showing(*ORDERS, "check fuel lines", "<b>fuel line</b> (FL)")
    screen, project = ui.screen("terms"), ui.desk.project
    tab = screen.candidates
    first, second, third, fourth = listed(tab)
    assert screen.minimumSizeHint().width() < 1100
    assert {line.text for line in tab.occurrences.found.lines} == {first}

    # Each key acts on the next candidate, without waiting for the write before it.
    ui.press("Return 2 Del")
    ui.settle()
    assert set(project.terms) == {Term(first), Term(second, "Problem")}
    assert (listed(tab), "Terms cover 0.0%" in screen.status.text) == ([fourth], False)
    ui.press("Ctrl+Z")
    ui.settle()
    assert (listed(tab), tab.current.text) == ([third, fourth], third)
    ui.press("Ctrl+Z Ctrl+Z")
    ui.settle()
    assert (list(project.terms), tab.current.text) == ([], first)

    ui.press("Ctrl+Tab")
    ui.settle()
    screen.variants.search.setText("fuel")
    assert screen.variants.current.ticked == ["fuel lines"]
    ui.press("1")
    assert screen.variants.confirm.text() == "Confirm 0 (Enter)"
    ui.press("Space Return Ctrl+Tab")
    ui.settle()
    assert screen.hierarchy.current.ticked == ["fuel line", "grease line"]
    ui.press("2 Return Ctrl+Tab")
    ui.settle()
    assert list(project.terms) == [
        Term("fuel line", None, ("fuel lines",), ("line",)),
        Term("line"),
    ]

    # An alias finds its term, and is not added as one.
    ui.type("Fuel Lines")
    ui.press("Return")
    assert screen.dictionary.table.hasFocus()
    screen.dictionary.search.clear()
    screen.dictionary.search.setFocus()
    ui.press("Down Down Return")
    dialog = ui.dialog()
    dialog.broader.setText("fuel line")
    ui.press("Return")
    ui.until(lambda: "already a kind of" in dialog.problem.text())
    dialog.broader.clear()
    dialog.aliases.setText("hose; pipe")
    ui.press("Return")
    ui.until(lambda: Term("line", None, ("hose", "pipe")) in project.terms)
    ui.settle()

    as_csv, *_others, corpus = screen.exporting.menu().actions()
    as_csv.trigger()
    ui.choose(tmp_path / "terms.csv")
    assert "line,,hose|pipe," in (tmp_path / "terms.csv").read_text("utf-8")
    corpus.trigger()
    ui.choose(tmp_path / "unified.jsonl")
    unified = (tmp_path / "unified.jsonl").read_text("utf-8").splitlines()
    assert json.loads(unified[-2])["text"] == "check fuel line"

    ui.click_cell(screen.dictionary.table, 0)
    ui.settle()
    ui.click(screen.dictionary.occurrences.annotate)
    assert ui.hand.passage.text == "fix the fuel line"
