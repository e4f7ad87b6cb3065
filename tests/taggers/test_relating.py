"""The relation classifier, by itself and inside a model."""

from itertools import product

import pytest
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, Relation, Span, State
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.corpus.scores import Score, relation_keys, relation_scores, total
from tlpdesk.errors import UserError
from tlpdesk.project.source import Source
from tlpdesk.taggers import model, relating
from tlpdesk.taggers.base import TrainingData
from tlpdesk.taggers.paircourse import drawn
from tlpdesk.taggers.relating import Relater


def example(marked, *relations):
    """In "fix=Action the pump=Item", each word with "=" is a span."""
    text, spans = "", []
    for word, _, label in (piece.partition("=") for piece in marked.split()):
        if label:
            spans.append(Span(len(text), len(text) + len(word), label))
        text += word + " "
    links = tuple(Relation(*relation) for relation in relations)
    return Example(text.strip(), Annotation(State.DONE, tuple(spans), links))


def links(annotation):
    return {(r.head, r.tail, r.label) for r in annotation.relations}


CORPUS = [
    made
    for item, fault in product(("pump=Item/Pump", "valve=Item/Valve", "油泵=Item/Pump"), "abcd")
    for made in (
        example(f"{item} has leak{fault}=Fault", (0, 1, "has")),
        example(f"leak{fault}=Fault in {item}", (1, 0, "has")),
        example(f"seal{fault}=Item of {item} ; leak{fault}=Fault", (0, 1, "part of")),
    )
]


@pytest.fixture(scope="module")
def relater():
    return Relater.train(CORPUS)


def test_type_and_direction_are_learnt_whatever_the_order_of_the_spans(relater):
    asked = example("crack=Fault in tank=Item/Tank"), example("lid=Item of tank=Item ; rust=Fault")
    assert list(map(links, relater.relate(asked))) == [{(1, 0, "has")}, {(0, 1, "part of")}]
    backwards = replace(asked[0].annotation, spans=asked[0].annotation.spans[::-1])
    (found,) = relater.relate([Example(asked[0].text, backwards)])
    assert (found.spans, links(found)) == (backwards.spans, {(0, 1, "has")})
    assert 0.5 < found.relations[0].confidence <= 1


def test_a_passage_gets_the_same_in_any_batch_and_its_own_relations_are_ignored(
    relater, monkeypatch
):
    twins = (Span(0, 1, "Item"), Span(0, 1, "Item"), Span(1, 2, "Fault"), Span(0, 3, "Other"))
    asked = [
        example(""),
        *CORPUS[:3],
        example("pump=Item has leak=Fault", (1, 0, "wrong")),
        example("pump=Item has leak=Fault , " * 30),
        Example("𠮷 \ud800", Annotation(spans=twins)),
        example("alone=Item"),
    ]
    alone = [relater.relate([own])[0] for own in asked]
    monkeypatch.setattr(relating, "_PAIRS_AT_ONCE", 7)
    assert relater.relate(asked) == alone
    assert links(alone[4]) == {(0, 1, "has")}
    for own, found in zip(asked, alone, strict=True):
        found.check(len(own.text))


def test_the_schemes_ends_hold_below_the_top_of_the_hierarchy():
    scheme = [Label("has", kind=Kind.RELATION, heads=("Item/Pump",))]
    strict = Relater.load(Relater.train(CORPUS, scheme=scheme).dump())
    asked = [example(f"it={label} has leak=Fault") for label in ("Item/Pump/Oil", "Item/Valve")]
    assert list(map(links, strict.relate(asked))) == [{(0, 1, "has")}, set()]
    assert Relater.train([CORPUS[12]], scheme=scheme) is None


def test_passages_whose_relations_were_never_drawn_do_not_unteach_them():
    bare = [Example(e.text, replace(e.annotation, relations=())) for e in CORPUS * 2]
    assert drawn([*CORPUS, *bare]).tolist() == [True] * len(CORPUS) + [False] * len(bare)
    found = Relater.train([*CORPUS, *bare]).relate(CORPUS)
    assert list(map(links, found)) == [links(e.annotation) for e in CORPUS]


def test_one_relation_is_enough_and_none_gives_no_classifier():
    assert links(Relater.train(CORPUS[:1]).relate(CORPUS[:1])[0]) == {(0, 1, "has")}
    plain = model.train("hmm", TrainingData([example("pump=Item leak=Fault", (0, 0, "self"))]))
    assert plain.relation_types == ()
    with pytest.raises(UserError, match="knows no relations"):
        plain.relate(CORPUS)


@pytest.mark.parametrize("kind", ["hmm", "crf"])
def test_a_saved_model_tags_relations_and_marks_the_denied_ones(kind):
    negative = [example(f"no leak{n}=Fault in pump=Item/Pump", (1, 0, "has")) for n in "cd"]
    trained = model.train(kind, TrainingData(CORPUS + negative))
    loaded = model.load(trained.to_bytes())
    texts = ["pump has leaka", "no leakb in valve", ""]
    affirmed, denied, empty = loaded.tag(texts)
    assert [affirmed, denied, empty] == trained.tag(texts)
    assert [(r.label, r.negated) for r in affirmed.relations + denied.relations] == [
        ("has", False),
        ("has", True),
    ]
    assert affirmed.relations[0].confidence <= min(s.confidence for s in affirmed.spans)


def test_a_negated_span_negates_no_relation_to_a_span_within_it():
    def nested(negated):
        spans = Span(0, 8, "Item", negated=negated), Span(4, 8, "Item")
        return Example("oil pump", Annotation(State.DONE, spans, (Relation(0, 1, "is a"),)))

    trained = model.train("hmm", TrainingData([nested(False)] * 4))
    (found,) = trained.relate([nested(True)])
    assert [(r.label, r.negated) for r in found.relations] == [("is a", False)]


def test_a_relation_is_right_only_with_its_direction_and_both_labels():
    gold = example("a=X b=Y c=Y", (0, 1, "r"), (0, 2, "r"), (1, 2, "s")).annotation
    guess = example("a=X b=Y c=Z", (0, 1, "r"), (0, 2, "r"), (1, 0, "r")).annotation
    assert relation_keys(gold) & relation_keys(guess) == {((0, 1, "X"), (2, 3, "Y"), "r")}
    assert relation_scores([(gold, guess)]) == {"r": Score(1, 3, 2), "s": Score(0, 0, 1)}


@pytest.mark.parametrize(("corpus", "least"), [("maintie", 0.87), ("faults", 0.97)])
def test_accuracy_on_public_data_has_not_collapsed(shared, corpus, least):
    train, dev = (
        Source(shared / "corpora" / corpus / f"{side}.jsonl").corpus().samples
        for side in ("train", "dev")
    )
    pairs = zip((e.annotation for e in dev), Relater.train(train).relate(dev), strict=True)
    assert total(relation_scores(pairs).values()).f1 > least
