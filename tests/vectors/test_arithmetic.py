"""Retrofitting, keyword ranks, Word Mover's Distance and training's settings, on paper examples."""

import numpy as np
import pytest

from tlpdesk.errors import UserError
from tlpdesk.vectors.keyrank import keyword_ranks
from tlpdesk.vectors.movers import distance
from tlpdesk.vectors.retrofit import retrofit
from tlpdesk.vectors.spec import Settings, Spec, parse_spec, titles
from tlpdesk.vectors.subjects import parse_weights
from tlpdesk.vectors.training import fitted
from tlpdesk.vectors.words import WordVectors


def test_linked_words_meet_a_third_of_the_way_and_others_stay():
    vectors = WordVectors(["a", "b", "c"], np.eye(3, dtype=np.float32))
    found = retrofit(vectors, [("a", "b"), ("new", "c"), ("lost", "too")])
    expected = np.array([[2, 1, 0], [1, 2, 0], [0, 0, 3], [0, 0, 3]]) / 3
    assert (found.words, found.guessed) == (["a", "b", "c", "new"], {"new"})
    assert found.matrix == pytest.approx(expected, abs=0.01)


def ranks(ids, idf, starts=None):
    starts = np.array(starts or [0, len(ids)])
    return keyword_ranks(np.array(ids), starts, np.array(idf, np.float32)).toarray()


def test_a_keyword_is_early_rare_and_well_connected():
    early, late = ranks([0, 1], [1, 1])[0]
    assert early > late
    early, rare = ranks([0, 1], [1, 3])[0]
    assert rare > early
    assert ranks([0, 1, 2, 3, 4], [1] * 5)[0].argmax() in (1, 2)


def test_texts_are_ranked_apart_from_each_other():
    idf = [1, 2, 3]
    together = ranks([0, 1, 2, 1, 0], idf, [0, 2, 2, 5])
    alone = np.vstack([ranks([0, 1], idf), np.zeros(3), ranks([2, 1, 0], idf)])
    assert together == pytest.approx(alone)
    assert together.sum(axis=1) == pytest.approx([1, 0, 1])


def test_words_move_the_cheapest_way():
    costs = np.array([[0.0, 1.0], [0.5, 4.0]])
    assert distance(costs, np.ones(2), np.ones(2)) == pytest.approx(0.75)
    assert distance(costs, np.ones(2), np.array([3.0, 1.0])) == pytest.approx(0.5)


def test_settings_follow_the_corpus_unless_given():
    orders, abstracts = fitted(Settings(), 20_000, 5000), fitted(Settings(), 5_000_000, 50_000)
    assert orders == Settings(dimensions=50, window=4, negatives=5, epochs=50, min_count=2)
    assert abstracts == Settings(dimensions=100, window=10, negatives=5, epochs=5, min_count=5)
    assert fitted(Settings(window=2), 20_000, 5000).window == 2
    with pytest.raises(UserError, match="from 2 to 1000"):
        Settings(dimensions=1)


def test_names_of_representations(write):
    file = write("a+b.txt", "pump 1 0\n")
    assert parse_spec(str(file)) == Spec("file", str(file))
    assert parse_spec("owner/model").kind == "encoder"
    both = parse_spec("TFIDF + retrofit:cbow", Settings(window=3))
    assert both.title == "TF-IDF + CBOW (window 3), retrofitted"
    twins = [Spec("file", "a/v.txt"), Spec("bag"), Spec("file", "b/v.txt")]
    assert titles(twins) == ["v.txt (1)", "Bag of words", "v.txt (2)"]
    with pytest.raises(UserError, match="Choose one of bag, tfidf"):
        parse_spec("skipgrm")


@pytest.mark.parametrize(
    "typed", ["泵:2, leak, oil:-.5", "泵： 2 leak oil = -0.5", "泵:2；leak、oil:-0.5,"]
)
def test_weighted_words_as_people_type_them(typed):
    assert parse_weights(typed) == {"泵": 2, "leak": 1, "oil": -0.5}
