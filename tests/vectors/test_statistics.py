import pytest

from tlpdesk.vectors.recipe import CODES, SEARCH, STATS, Tokenizer
from tlpdesk.vectors.statistics import Statistics, Summary

TEXTS = ["Pump leak.", "pump LEAK at pump 2", "12", "the pump"]


def count(texts, tokenize):
    return Statistics(([text] for text in texts), tokenize)


def test_a_summary_can_be_worked_out_on_paper():
    found = count(TEXTS, Tokenizer(STATS))
    assert found.before.summary() == Summary(4, 8, 6, 2.5, pytest.approx(3**0.5))
    # pump 4, leak 2, at 1, the 1: three words reach 80% of 8 uses.
    assert found.after.summary() == Summary(4, 4, 3, 2.0, pytest.approx((8 / 3) ** 0.5))
    assert found.grid().rows[1] == ["Vocabulary", "8", "4"]


def test_nothing_and_one_document_have_figures_too():
    assert count([], Tokenizer()).after.summary() == Summary(0, 0, 0, 0, 0)
    alone = count(["pump"], Tokenizer())
    assert alone.after.summary() == Summary(1, 1, 1, 1, 0)
    assert [phrase.text for phrase in alone.keywords(5)] == ["pump"]


def test_ngrams_stay_within_a_document_and_show_real_words():
    found = count(["bearings worn", "bearings worn", "bearing hot"], Tokenizer(SEARCH))
    pairs = [(phrase.text, phrase.weight) for phrase in found.ngrams(2, 9)]
    assert pairs == [("bearings worn", 2), ("bearings hot", 1)]
    assert found.ngrams(3, 9) == []
    assert found.rows_with(found.ngrams(2, 1)[0]) == [0, 1]


def test_keywords_pass_over_what_every_document_says():
    texts = [f"the job {part}" for part in ("seal", "seal", "hose", "valve", "boom", "cab")]
    words = [phrase.text for phrase in count(texts, Tokenizer(STATS)).keywords(9)]
    assert words[0] == "seal"
    assert words[-1] == "job"


def test_chinese_is_counted_in_words():
    found = count(["更换液压泵的密封。"], Tokenizer(CODES))
    assert list(found.before.words) == ["更换", "液压泵", "的", "密封", "。"]
    assert list(found.after.words) == ["更换", "液压泵", "密封"]
