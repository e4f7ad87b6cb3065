import pytest

from tlpdesk import Annotation, Relation, Span, State, UserError
from tlpdesk.corpus import editing
from tlpdesk.corpus.record import Part, combine, distribute
from tlpdesk.corpus.resolution import resolve

PUMP, LEAK = Span(0, 4, "Item"), Span(5, 9, "Problem")


def done(*spans, **rest):
    return Annotation(State.DONE, spans, **rest)


def test_resizing_leaves_the_twin_and_the_relations():
    before = done(
        Span(0, 8, "A"), Span(0, 8, "B"), LEAK, relations=(Relation(0, 2, "r"), Relation(1, 2, "r"))
    )
    after = editing.change_span(before, 0, Span(0, 4, "A"))
    assert after == done(Span(0, 4, "A"), Span(0, 8, "B"), LEAK, relations=before.relations)


def test_deleting_a_span_takes_only_its_relations():
    before = done(Span(0, 1, "A"), PUMP, LEAK, relations=(Relation(0, 1, "x"), Relation(1, 2, "y")))
    assert editing.change_span(before, 0, None) == done(
        PUMP, LEAK, relations=(Relation(0, 1, "y"),)
    )


def test_suggestions_give_way_to_own_spans_and_rejections():
    proposed = [PUMP, LEAK, Span(10, 12, "Item")]
    annotation = editing.reject(editing.add_spans(Annotation(), [Span(2, 3, "Item")]), LEAK)
    assert editing.open_suggestions(annotation, proposed) == proposed[2:]
    assert editing.open_suggestions(done(), proposed) == []


def test_accepting_one_nested_suggestion_leaves_the_other():
    outer = Span(0, 9, "Item")
    assert editing.open_suggestions(editing.accept(Annotation(), [outer]), [outer, PUMP]) == [PUMP]


@pytest.mark.parametrize(
    ("layers", "state", "spans"),
    [
        ({"a": done(PUMP)}, State.DONE, (PUMP,)),
        ({"a": done(PUMP, LEAK), "b": done(LEAK, PUMP, note="hm")}, State.DONE, (PUMP, LEAK)),
        ({"a": done(PUMP), "b": done()}, State.DISPUTED, ()),
        ({"a": done(PUMP), "b": Annotation(State.DRAFT, (LEAK,))}, State.DONE, (PUMP,)),
        ({"a": done(PUMP), "b": done(), "gold": done(LEAK)}, State.DONE, (LEAK,)),
        ({"a": Annotation(State.DRAFT, (LEAK,))}, State.TODO, ()),
    ],
)
def test_the_corpus_is_gold_or_what_all_who_finished_agree_on(layers, state, spans):
    settled = resolve(layers)
    assert (settled.state, settled.spans) == (state, spans)


def test_words_settle_by_themselves_and_finish_nothing():
    one, two = Annotation(words=((0, 2),)), Annotation(words=((0, 1), (1, 2)))
    assert resolve({"a": one}) == one
    assert resolve({"a": one, "b": two}).words is None
    assert resolve({"a": one, "gold": two}).words == two.words


def test_parts_combine_and_distribute():
    related = done(PUMP, LEAK, relations=(Relation(1, 0, "r"),))
    whole = combine([Part(0, 9, done(PUMP)), Part(10, 19, related)])
    assert whole.relations == (Relation(2, 1, "r"),)
    assert distribute(whole, [(0, 9), (10, 19)]) == [done(PUMP), related]
    assert combine([Part(0, 9, done(PUMP)), Part(10, 19)]).state is State.DRAFT
    with pytest.raises(UserError, match="cut a r relation"):
        distribute(whole, [(0, 14), (15, 19)])


def test_a_ruling_does_not_hide_that_the_passage_was_picked():
    layers = {"a": Annotation(State.DONE, (LEAK,), picked=True), "gold": Annotation(State.DONE)}
    assert resolve(layers) == Annotation(State.DONE, picked=True)
