import math
import random

import numpy as np
import pytest

from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.progress import silent
from tlpdesk.search.evaluation import Quality, quality
from tlpdesk.search.indexer import Indexer
from tlpdesk.search.ranking import rank
from tlpdesk.search.request import Request
from tlpdesk.search.texts import Texts
from tlpdesk.search.words import Analyser
from tlpdesk.text.words import plain_words


def searcher(strings, *terms):
    indexer, live = Indexer(Texts(strings), None), np.ones(len(strings), np.bool_)
    indexer.use(Lexicon(terms), plain_words, "")
    knowledge = indexer.knowledge(live, silent)
    return lambda text, fill=False, **own: rank(knowledge, Request(text, **own), live, fill=fill)


def matching(strings, text, *terms, **options):
    hits = searcher(strings, *terms)(text, **options)
    return [strings[row] for row in hits.passages[: hits.holding]]


def added(hits, source):
    return [clue.text for clue in hits.clues if clue.source == source]


def test_both_rankers_give_the_scores_of_their_formulas():
    find = searcher(["pump seal", "pump hose valve motor", "door", "door"])
    query = "pump alpha beta gamma"
    idf = math.log(1 + 2.5 / 2.5)
    bm25 = [idf * 2.2 / (1 + 1.2 * (0.3 + 0.7 * length / 2)) for length in (2, 4)]
    smoothed = [math.log(1 + (0.3 / length) / (0.7 * 2 / 8)) for length in (2, 4)]
    for model, (first, second) in (("bm25", bm25), ("lm", smoothed)):
        hits = find(query, model=model, expand=())
        assert hits.passages.tolist() == [0, 1]
        # Scores are shares of the best, with a bonus for being at or near the top.
        expected = [share + 0.6 * share**16 for share in (1, second / first)]
        assert hits.scores.tolist() == pytest.approx(expected)


def test_a_short_query_lists_its_matches_before_anything_related():
    strings = ["oil oil oil", "leaking engine oil", "oil leak at the long boom hose", "door"]
    hits = searcher(strings)("oil leak")
    assert (hits.passages.tolist(), hits.holding, hits.ids(related=False)) == ([2, 1, 0], 2, [2, 1])


@pytest.mark.parametrize(
    ("strings", "text", "rows"),
    [
        (["油泵漏油", "更换阀门", "泵"], "泵", {0, 2}),
        (["不锈钢焊缝", "焊接裂缝", "对接焊缝金属"], "焊缝", {0, 2}),
        (["其中", "阀门"], "中", {0}),
        (
            ["seal of P101A", "P-101A seal", "P-101B seal", "P 101 A, new seal"],
            "P-101A seal",
            {0, 1, 3},
        ),
        (["P-101A", "P-101B", "P-201A"], "P-101", {0, 1}),
        (["按 GB/T 3375-1994 焊接", "3375 rpm", "焊接"], "3375 焊接", {0}),
        (["Ni-based alloy", "graphene-TiO2 based", "nickel"], "base", {0, 1}),
        (["bearing", "spring"], "ring", set()),
        (["O RING", "o-ring", "ring"], "oring", {0, 1}),
    ],
)
def test_short_words_and_codes_are_found(strings, text, rows):
    assert set(matching(strings, text)) == {strings[row] for row in rows}


def test_spellings_add_slips_and_abbreviations_but_no_other_word():
    common = ["hydraulic bolt", "boom cylinder leak", "inlet pinion", "LH door"] * 4
    rare = ["hydralic", "hyd", "belt", "boom cyl leak", "outlet", "RH", "L/H", "bucket pin"]
    find = searcher(common + rare)
    expected = {
        "hydraulic": ["hyd", "hydralic"],
        "hydrualic": ["hydraulic", "hyd", "hydralic"],
        "cylinder": ["cyl"],
        "cyl": ["cylinder"],
        "lh": ["l/h"],
        **{word: [] for word in ("bolt", "belt", "inlet", "pinion", "pin")},
    }
    assert {word: added(find(word), "spellings") for word in expected} == expected
    assert find("hydrualic 9999").notice == "No passage has “9999”."


def test_an_alias_matches_until_its_chip_is_removed():
    strings = ["TIG 打底", "钨极氩弧焊工艺", "埋弧焊"]
    term = Term("钨极氩弧焊", aliases=("TIG", "GTAW"))
    assert matching(strings, "tig", term) == strings[:2]
    assert added(searcher(strings, term)("tig"), "aliases") == ["钨极氩弧焊"]
    assert matching(strings, "tig", term, without=("钨极氩弧焊",)) == strings[:1]


def test_a_clear_best_passage_is_not_buried_by_a_crowd():
    crowd = [f"swept wing flutter tunnel test {n}" for n in range(12)]
    others = [f"door {word}" for word in ("bent", "stuck", "loose") * 8]
    hits = searcher(["wing creep rivet", *crowd, *others])("swept wing creep flutter")
    assert hits.passages[0] == 0


def test_a_removed_word_does_not_come_back_in_another_form():
    find = searcher(["pump seal leak", "pump seal leaks badly", "seal worn", "door", "door"])
    hits = find("pump seal leaking overnight", without=("leaking",))
    assert ("leak",) not in [clue.words for clue in hits.clues]


def test_the_top_results_lead_to_passages_without_the_query():
    find = searcher(["turbo boost low", "turbo boost hose", "boost gauge", "door", "door"])
    assert find("turbo", expand=()).passages.tolist() == [0, 1]
    assert (added(find("turbo"), "feedback"), find("turbo").ids()[2:]) == (["boost"], [2])
    assert len(find("turbo", without=("boost",))) == 2


def test_a_run_is_filled_up_with_the_rest():
    find = searcher(["door", "turbo", "seat"])
    hits = find("turbo", fill=True)
    assert (find("turbo").ids(), hits.ids()) == ([1], [1, 0, 2])
    assert hits.scores[0] > 0 >= hits.scores[1]


def test_a_paragraph_is_cut_down_to_its_telling_words():
    words = [f"{a}{b}x" for a in "bcdfghjklm" for b in "aeiouy"]
    find = searcher([" ".join(words), "pump", "pump", "pump"])
    own = added(find(f"The pump and {' '.join(words)}", expand=()), "query")
    assert len(own) == 48
    assert not {"the", "pump"} & set(own)


def test_vectors_choose_relatives_and_neighbours():
    chance, fluids = random.Random(0), ["oil", "coolant", "grease", "fuel", "water", "diesel"]
    lamps = ["beacon", "headlight", "lamp", "globe"]
    frames = {"top up {} tank level": fluids, "blown {} wiring switch fuse": lamps}
    strings = [f.format(chance.choice(own)) for _ in range(150) for f, own in frames.items()]
    strings += [f"{chance.choice(lamps)} blown wiring filler{n % 40}" for n in range(80)]
    find = searcher(strings, *(Term(word, broader=("oil",)) for word in (*lamps, *fluids[1:])))
    assert set(added(find("oil", expand=("hierarchy",)), "hierarchy")) == set(fluids[1:])
    near = find("oil", expand=("vectors",)).clues[1:]
    assert near
    assert all(0.2 * 0.72 <= clue.weight <= 0.2 for clue in near)
    assert not {clue.text for clue in near} & set(lamps)
    assert added(find("oil", expand=("vectors",), threshold=1), "vectors") == []
    assert "too little text" in searcher(["oil"])("oil", expand=("vectors",)).notice


def test_highlights_fall_on_the_words_in_any_spelling():
    text = "🔧 P101A leaks, 油泵 hyd"
    hits = searcher([text, *["hydraulic"] * 3])(query := "P-101A leak 泵 hydraulic")
    marks = Analyser(plain_words).marks(text, query, hits.clues)
    assert [text[a:b] for (a, b), own in marks.items() if own] == ["P101A", "leaks", "泵", "hyd"]


def test_the_measures_can_be_worked_out_on_paper():
    found = quality({"1": ["x", "a", "y"], "2": ["b"]}, {"1": {"a", "c"}, "2": {"b"}})
    pres = 1 - ((2 + 102) / 2 - 1.5) / 100
    assert found == Quality((0.25 + 1) / 2, 0.75, (pres + 1) / 2)
