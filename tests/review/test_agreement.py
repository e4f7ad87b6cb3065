import json

import pytest
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Relation, Span, State
from tlpdesk.formats.brat import read_brat
from tlpdesk.formats.inputs import InputFile
from tlpdesk.review.agreement import agreement
from tlpdesk.review.case import Case
from tlpdesk.review.comparison import Measure

TEXT = "更换液压泵密封圈"
ACTION, PUMP, SEAL = Span(0, 2, "Action"), Span(2, 5, "Item"), Span(5, 8, "Item")


def done(*spans, **rest):
    return Annotation(State.DONE, spans, **rest)


def between(one, other, text=TEXT):
    return agreement([Case(1, text, {"a": one, "b": other})])


def test_f1_is_the_mean_over_pairs_of_what_both_finished():
    draft = Annotation(State.DRAFT, (SEAL,))
    found = agreement(
        [
            Case(1, TEXT, {"a": done(ACTION, PUMP), "b": done(ACTION), "c": draft}),
            Case(2, TEXT, {"b": done(SEAL), "a": done(SEAL), "c": done()}),
            Case(3, TEXT, {"a": done(SEAL), "c": draft}),
        ]
    )
    assert [(p.first, p.second, p.passages, p.f1, p.differing) for p in found.pairs] == [
        ("a", "b", 2, 0.8, (1,)),
        ("a", "c", 1, 0, (2,)),
        ("b", "c", 1, 0, (2,)),
    ]
    assert (found.f1, found.passages) == (pytest.approx(0.8 / 3), 2)
    assert found.labels["Action"].exact.f1 == 1
    assert found.labels["Item"].exact.f1 == pytest.approx(2 / 3 / 3)


def test_a_boundary_is_a_disagreement_even_inside_a_word():
    found = between(done(Span(0, 2, "Item")), done(Span(0, 3, "Item")), "pump leaks")
    assert (found.f1, found.overlap_f1) == (0, 1)
    # The tokens pu, m, p and leaks are tagged B O O O and B I O O. Chance agrees on 7/16.
    assert found.cohen_kappa == pytest.approx(5 / 9)
    assert found.fleiss_kappa == pytest.approx(9 / 17)
    assert found.krippendorff_alpha == pytest.approx(10 / 17)


def test_one_span_overlaps_only_one_other_and_only_with_its_label():
    whole = done(Span(2, 8, "Item"))
    assert between(whole, done(PUMP, SEAL)).overlap_f1 == pytest.approx(2 / 3)
    assert between(done(PUMP, SEAL), whole).overlap_f1 == pytest.approx(2 / 3)
    assert between(whole, done(Span(2, 8, "Action"))).overlap_f1 == 0
    assert between(done(PUMP), done(SEAL)).overlap_f1 == 0


def test_a_nested_span_counts_for_kappa():
    whole = Span(2, 8, "Item")
    assert between(done(whole, SEAL), done(whole)).cohen_kappa < 1


def test_notes_order_and_confidence_do_not_count():
    noted = replace(PUMP, note="which?", confidence=0.5, suggested=True)
    found = between(done(ACTION, PUMP), done(noted, ACTION, note="hard"))
    assert found.f1 == found.cohen_kappa == found.fleiss_kappa == found.krippendorff_alpha == 1
    assert not any(grid.evidence for grid in found.grids())


def test_relations_words_categories_and_negation():
    acts = Relation(0, 1, "acts on")
    one = done(ACTION, PUMP, relations=(acts,), words=((0, 2), (2, 8)), categories=("x",))
    other = done(
        PUMP,
        replace(ACTION, negated=True),
        relations=(Relation(1, 0, "acts on"), acts),
        words=((0, 2), (2, 5), (5, 8)),
    )
    figures = {measure: own.f1 for measure, own in between(one, other).figures.items()}
    assert list(figures.values()) == pytest.approx([1, None, 1, 1, 2 / 3, 2 / 5, 0, 0])
    assert between(one, done()).figures[Measure.WORDS].f1 is None


def test_only_finished_gold_is_compared_with():
    found = agreement(
        [
            Case(1, TEXT, {"a": done(PUMP)}, done(PUMP, SEAL)),
            Case(2, TEXT, {"a": done(PUMP)}, Annotation(State.DRAFT, (SEAL,))),
        ]
    )
    own = found.as_dict()["against_gold"]["a"]
    assert (own["precision"], own["recall"], own["passages"]) == (1, 0.5, 1)
    assert (found.f1, found.passages) == (None, 0)
    assert found.grids()[1].evidence == {(0, None): [1]}


def test_disputed_labels_and_terms_lead_to_their_passages():
    item, action = done(Span(0, 4, "Item")), done(Span(0, 4, "Action"))
    found = agreement(
        [
            Case(1, "Seal it", {"a": item, "b": action, "c": action}),
            Case(2, "seal it", {"a": item, "b": done()}),
            Case(3, "pump it", {"a": item, "b": item}),
        ]
    )
    headline, *_others, labels, terms = found.grids()
    assert headline.evidence[0, None] == [1, 2]
    assert (labels.rows, labels.evidence) == ([["Action ↔ Item", "1"]], {(0, None): [1]})
    assert (terms.rows, terms.evidence) == ([["seal", "2"]], {(0, None): [1, 2]})
    assert all(len(row) == len(grid.header) for grid in found.grids() for row in grid.rows)


@pytest.mark.parametrize("cases", [[], [Case(1, TEXT, {"a": done(), "b": done()})]])
def test_undefined_is_none(cases):
    found = agreement(cases)
    figures = json.loads(json.dumps(found.as_dict(), allow_nan=False))
    for name in ("f1", "overlap_f1", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha"):
        assert figures[name] is None
    assert found.grids()[0].rows[0] == ["Span F1", "–"]


def test_four_annotators_match_the_report_beside_them(shared):
    cases = {}
    for record in read_brat(InputFile(shared / "formats/brat/four_annotators")):
        for part in record.parts:
            new = Case(len(cases), record.text_of(part), {})
            case = cases.setdefault((record.id, part.start), new)
            case.layers[record.annotator] = part.annotation
    found = agreement(list(cases.values()))
    assert round(found.f1, 3) == 0.890
    by_label = {name: round(own.exact.f1, 3) for name, own in found.labels.items()}
    assert by_label == {"LOC": 0.819, "MISC": 0.840, "ORG": 0.906, "PER": 0.938}


def test_agreement_is_split_by_how_each_span_was_made():
    action, pump = (replace(span, suggested=True) for span in (ACTION, PUMP))
    found = agreement(
        [
            Case(1, TEXT, {"a": done(action, pump), "b": done(action, PUMP)}),
            Case(2, TEXT, {"a": done(action, SEAL), "b": done(action, Span(5, 7, "Item"))}),
        ]
    )
    # All five accepted spans are in both versions, but only one of the three unaided ones.
    printed = found.as_dict()
    for figures in (printed, printed["pairs"][0]):
        split = figures["f1"], figures["suggested_f1"], figures["unaided_f1"]
        assert split == (0.75, 1, pytest.approx(1 / 3))
    headline, _labels, pairs, *_rest = found.grids()
    assert [row[1] for row in headline.rows[:3]] == ["75.0", "100.0", "33.3"]
    assert (headline.evidence.get((1, None)), headline.evidence[2, None]) == (None, [2])
    assert pairs.header[1:4] == ["Span F1", "Suggested F1", "Unaided F1"]


def test_with_no_accepted_suggestion_the_tables_leave_the_split_out():
    found = between(done(ACTION, PUMP), done(ACTION))
    assert (found.as_dict()["suggested_f1"], found.as_dict()["unaided_f1"]) == (None, found.f1)
    assert "naided" not in repr(found.grids())
