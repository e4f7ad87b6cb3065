"""The live learner: what it suggests, why, and what it takes back."""

import random
from itertools import combinations, product

import numpy as np
import pytest

from tlpdesk.corpus.annotation import Annotation, Example, Span
from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.suggest.learner import Learner, digest
from tlpdesk.taggers.units import Units

NAMES = ["".join(letters) for letters in product("bdgkp", "aeiou", "lmnr")]


def example(*pieces, rejected=()):
    """A piece is text, or text with a label."""
    text, spans = "", []
    for piece in pieces:
        if not isinstance(piece, str):
            spans.append(Span(len(text), len(text) + len(piece[0]), piece[1]))
        text += piece if isinstance(piece, str) else piece[0]
    return Example(text, Annotation(spans=tuple(spans), rejected=tuple(rejected)))


def order(name):
    return example(("replace", "Action"), " the ", (name, "Item"), " today")


def taught(*examples, encoder=None):
    learner = Learner(encoder)
    for key, one in enumerate(examples):
        learner.learn(key, one)
    return learner


def found(learner, text, evidence=()):
    return [(text[s.start : s.end], s.label) for s in learner.suggest(text, evidence).spans]


def rest(learner):
    while learner.practise():
        pass


def test_the_first_passage_shapes_the_second():
    assert found(Learner(), "更换液压泵") == []
    learner = taught(example("检查", ("液压泵", "部件"), "后正常"))
    assert found(learner, "今天更换液压泵。") == [("液压泵", "部件")]
    assert learner.suggest("今天更换液压泵。").reasons == ("labelled 部件 1 of 1 time",)


def test_context_finds_what_was_never_labelled_and_doubt_falls():
    learner, texts = taught(order("pump")), ["replace the zyx today", ""]
    before = learner.doubt(texts)
    for key, name in enumerate(NAMES[:12], 1):
        learner.learn(key, order(name))
    proposal = learner.suggest(texts[0])
    assert found(learner, texts[0]) == [("replace", "Action"), ("zyx", "Item")]
    assert proposal.reasons[1] == f"like earlier spans, {proposal.spans[1].confidence:.0%} sure"
    after = learner.doubt(texts)
    assert after[1] == 0 < after[0] < before[0] / 2
    assert learner.doubt(["pump", *texts])[1] == pytest.approx(after[0])


def test_the_reason_counts_occurrences_from_before_the_first_label_and_follows_undo():
    learner = taught(example("a weld here"), *[example("a ", ("weld", "Quality"), " here")] * 14)
    assert learner.suggest("a weld here").reasons == ("labelled Quality 14 of 15 times",)
    learner.forget(0)
    learner.forget(1)
    assert learner.suggest("a WELD here").reasons == ("labelled Quality 13 of 13 times",)


def test_a_term_is_suggested_until_it_is_rejected():
    learner = Learner()
    learner.set_lexicon(Lexicon((Term("ball valve", "Item/Valve", ("bv",)), Term("oil"))))
    assert found(learner, "oil on bv") == [("bv", "Item/Valve")]
    for key, name in enumerate(NAMES[:8]):
        learner.learn(key, order(name))
    assert learner.suggest("ball valve").reasons == ("Item/Valve in the terms",)
    learner.learn(8, example("ball valve ok", rejected=[Span(0, 10, "Item/Valve")]))
    assert ("ball valve", "Item/Valve") not in found(learner, "new ball valve")
    learner.forget(8)
    assert ("ball valve", "Item/Valve") in found(learner, "new ball valve")


def test_a_rejection_outweighs_any_context_on_the_very_next_passage():
    learner, text = taught(*map(order, NAMES[:20])), "replace the rest today"
    assert ("rest", "Item") in found(learner, text)
    learner.learn(99, example(("replace", "Action"), text[7:], rejected=[Span(12, 16, "Item")]))
    assert found(learner, text) == [("replace", "Action")]


def test_a_string_that_is_seldom_labelled_is_held_back():
    seldom = [example("it is on")] * 4 + [example("it is ", ("on", "State"))]
    assert found(taught(*seldom, *seldom, *seldom[:2]), "it is on") == []


def test_nested_spans_are_suggested_where_the_corpus_has_them():
    def nested(name):
        spans = Span(4, 12, "Item"), Span(8, 12, "Item")
        return Example(f"fix {name} hose", Annotation(spans=spans))

    assert found(taught(*map(nested, NAMES[:10])), "fix oil hose") == [
        ("oil hose", "Item"),
        ("hose", "Item"),
    ]


def test_a_trained_model_is_believed_as_far_as_it_has_been_right():
    wrong = [Span(8, 11, "Odd", 0.95)]
    assert (
        Learner().suggest("replace the pump", wrong).reasons[0].startswith("found by the trained")
    )
    learner = Learner()
    for key, name in enumerate(NAMES[:8]):
        learner.learn(key, order(name), wrong)
    assert found(learner, "replace the zyx today", wrong) == [
        ("replace", "Action"),
        ("zyx", "Item"),
    ]
    learner, chance = Learner(), random.Random(0)
    for key, name in enumerate(NAMES[:12]):
        one = (
            order(name)
            if chance.random() < 0.5
            else example(("replace", "Action"), " the ", (name, "Oil"))
        )
        learner.learn(key, one, one.annotation.spans)
    assert found(learner, "replace the bal", [Span(8, 11, "New")]) == [("the", "New")]


def test_forgetting_a_passage_takes_back_what_only_it_taught():
    learner = taught(*map(order, NAMES[:10]), example("we saw, far off, some ", ("smoke", "Item")))
    assert found(learner, "we saw, far off, some smoke") == [("smoke", "Item")]
    learner.forget(10)
    assert ("smoke", "Item") not in found(learner, "we saw, far off, some smoke")
    learner.learn(0, example("replace the ", (NAMES[0], "Oil"), " today"))
    assert learner.digest(0) != digest(order(NAMES[0]))
    assert (learner.digest(10), set(learner.keys())) == (None, set(range(10)))


@pytest.mark.parametrize(
    ("mapping", "labels"),
    [
        ({"Item": "部件"}, ["Action", "部件"]),
        ({"Item": "Action", "Action": "Item"}, ["Item", "Action"]),
        ({"Item": "Action"}, ["Action", "Action"]),
        ({"Item": "Action/Item"}, ["Action", "Action/Item"]),
        ({"Action": None}, ["Item"]),
    ],
)
def test_renames_merges_and_deletions_show_at_once(mapping, labels):
    learner = taught(*map(order, NAMES[:6]))
    learner.rename(mapping)
    assert [label for _text, label in found(learner, order(NAMES[0]).text)] == labels


def test_a_bulk_counts_at_once_and_a_dump_suggests_the_same():
    learner = Learner()
    learner.load_many(enumerate(map(order, NAMES[:15])))
    assert found(learner, f"{NAMES[3]} is loud") == [(NAMES[3], "Item")]
    rest(learner)
    text, dump = "replace the zyx today", learner.dump()
    loaded = Learner.load(dump)
    assert ("zyx", "Item") in found(loaded, text)
    assert loaded.suggest(text) == learner.suggest(text)
    assert (loaded.digest(3), loaded.practise()) == (digest(order(NAMES[3])), False)
    loaded.forget(3)
    loaded.learn(20, order("fan"))
    assert loaded.suggest(text).reasons[0] == "labelled Action 15 of 15 times"
    for broken in (b"", b"\x90", dump[:-9]):
        with pytest.raises(ValueError, match=r"."):
            Learner.load(broken)


def test_awkward_texts_long_ones_and_hundreds_of_labels():
    texts = ["", " \n", "👩\u200d🔧换阀", "x" * 3000, "P-101A seal", "焊" * 70]
    odd = [example(text) for text in texts] + [example((t, "odd")) for t in texts if t]
    learner = taught(*odd, Example("bearing", Annotation(spans=(Span(3, 7, "odd"),))))
    learner.load_many(
        (100 + n, example("换", (chr(0x5000 + n), f"L{n}"), "。")) for n in range(300)
    )
    for _step in range(60):
        learner.practise()
    assert found(learner, "换" + chr(0x5000 + 250) + "。") == [(chr(0x5000 + 250), "L250")]
    learner.learn(999, example(*[("泵", "L1"), "漏油。"] * 700))
    for _step in range(60):
        learner.practise()
    assert found(learner, "泵漏油。" * 600) == [("泵", "L1")] * 600
    for text in (*texts, "a\ud800b"):
        spans = learner.suggest(text).spans
        Annotation(spans=spans).check(len(text))
        assert not any(a.start < b.start < a.end < b.end for a, b in combinations(spans, 2))
    assert np.isfinite(learner.doubt(texts)).all()
    assert Learner.load(learner.dump()).digest(3) == digest(odd[3])


class Knowing:
    """An encoder that knows, as no spelling tells, which names are parts."""

    base, width = "knowing", 64
    parts = frozenset(random.Random(0).sample(NAMES, 50))

    def has(self, _text):
        return True

    def prepare(self, _texts):
        pass

    def vectors(self, text):
        known = [[unit in self.parts] * self.width for unit in Units([text]).spellings()]
        return np.array(known, np.float16)


def test_an_encoder_tells_apart_what_the_text_cannot():
    examples = [example("see ", (n, "Part" if n in Knowing.parts else "Oil")) for n in NAMES]
    learner = taught(*examples[::5], encoder=Knowing())
    loaded = Learner.load(learner.dump(), Knowing())
    for one in examples[1::5]:
        assert [s.key for s in loaded.suggest(one.text).spans] == [one.annotation.spans[0].key]
    with pytest.raises(ValueError, match="another encoder"):
        Learner.load(learner.dump())
