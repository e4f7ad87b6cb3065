"""The audit's queue on the Review screen."""

from tlpdesk import Span

PARTS = ["pump", "hose", "valve", "seal"]


def order(number, part, label="Item"):
    text = f"replace {part} on unit {number}"
    spans = [{"start": 0, "end": 7, "label": "Action"}]
    spans += [{"start": 8, "end": 8 + len(part), "label": label}] if label else []
    return {"id": f"wo-{number}", "text": text, "spans": spans}


def test_one_person_fixes_dismisses_undoes_and_edits(showing):
    clean = [order(n, PARTS[n % 4]) for n in range(40)]
    ui = showing(
        order(97, "pump", None), order(98, "hose", "Action"), order(99, "seal", None), *clean
    )
    review = ui.screen("review")
    page, passages = review.audit, ui.desk.project.passages
    assert page.begin.isVisible()
    ui.press("Return")
    ui.until(lambda: page.listed)
    first, second, third = page.listed
    assert {f.passage.id for f in page.listed} == {1, 2, 3}
    assert "10 of 10 times elsewhere" in page.card.differences.text()

    ui.press("Return X")
    ui.settle()
    assert page.listed == [third]
    assert passages[first.passage.id].annotation.spans[1] == Span(8, 12, "Item")
    assert passages[second.passage.id] == second.passage

    for restored in (second, first):
        ui.press("Ctrl+Z")
        ui.settle()
        assert page.current == restored
    assert passages[first.passage.id] == first.passage

    ui.press("S")
    ui.click(page.fix)
    ui.settle()
    assert (page.listed, page.current) == ([first, third], third)

    ui.press("E")
    ui.settle()
    assert ui.hand.passage.id == third.passage.id
    ui.press("Tab Del")
    ui.screen("review")
    assert page.listed == [first]

    ui.press("O")
    ui.settle()
    assert ui.hand.passage.id != first.passage.id
    assert first.passage.text[8:12] in ui.hand.passage.text

    ui.screen("review")
    ui.click(page.dismiss)
    ui.settle()
    assert (page.listed, page.again.isVisible()) == ([], False)
    ui.press("Ctrl+Tab")
    assert review.spot_check.isVisible()
