"""Candidates, variants and kinds, mined from small texts whose answers are plain."""

import random

import numpy as np
import pytest

from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.terms.contrasts import contrast
from tlpdesk.terms.definitions import definitions
from tlpdesk.terms.hierarchy import Hierarchy
from tlpdesk.terms.proposals import Reason
from tlpdesk.terms.statements import kinds
from tlpdesk.terms.study import Study
from tlpdesk.terms.wording import Wording
from tlpdesk.vectors.words import WordVectors


def study(*texts):
    return Study(range(len(texts)), texts)


@pytest.fixture(scope="module")
def orders():
    pick = random.Random(0).choice
    actions = ["replace", "repair", "inspect", "check", "remove", "install"]
    things = ["hydraulic cylinder"] * 4 + ["hyd cyl", "hydraulic cylinders", "grease line"]
    things += ["hydraulic cyl", "hyd cylinder"]
    things += ["inlet valve", "outlet valve", "lh track", "rh track", "r/h track", "fan belt"]
    things += ["fan bolt", "pump P-101A", "pump P-101B", "pump P101A", "ram", "ramp", "air filter"]
    places = ["on boom", "at bucket", "in cabin", "near engine", "under deck"]
    texts = [f"{pick(actions)} {pick(things)} {pick(places)}" for _order in range(400)]
    return study(*texts, "replace hydralic cyclinder on boom", "repair air filter")


def options(found, term):
    groups = found.variants(Lexicon((Term(term),)))
    return {o.text.lower(): o for group in groups if group.text == term for o in group.options}


def test_english_candidates_are_whole_noun_phrases_in_the_singular(orders):
    found = [candidate.text for candidate in orders.candidates(Lexicon())]
    assert {"hydraulic cylinder", "grease line", "inlet valve"} <= set(found)
    assert not [text for text in found if "on" in text.split() or text.endswith("cylinders")]
    settled = orders.candidates(Lexicon((Term("x", aliases=("Grease Line",)),)), {"inlet valve"})
    assert set(found) - {each.text for each in settled} == {"grease line", "inlet valve"}


def test_chinese_candidates_are_words_that_the_segmenter_cuts_apart():
    found = study(
        "采用钨极氩弧焊的接头应检验。",
        "对钨极氩弧焊的要求见下表。",
        "该钨极氩弧焊与其他方法不同。",
        "钨极氩弧焊，应有保护。",
        # A copied sentence is no second occurrence.
        *(f"第{n}号的车身严重共振的时候。" for n in range(5)),
    ).candidates(Lexicon())
    assert [(each.text, each.count) for each in found] == [("钨极氩弧焊", 4)]


def test_misspellings_abbreviations_and_plurals_are_ticked(orders):
    found = options(orders, "hydraulic cylinder")
    assert {text: option.reason for text, option in found.items() if option.ticked} == {
        **dict.fromkeys(["hyd cyl", "hydraulic cyl", "hyd cylinder"], Reason.ABBREVIATION),
        "hydralic cyclinder": Reason.MISSPELLING,
        "hydraulic cylinders": Reason.INFLECTION,
    }


@pytest.mark.parametrize(
    ("term", "ticked"),
    [
        ("inlet valve", set()),
        ("lh track", set()),
        ("rh track", {"r/h track"}),
        ("r/h track", {"rh track"}),
        ("fan belt", set()),
        ("ramp", set()),
        ("replace air", set()),
        ("P-101A", {"p101a"}),
    ],
)
def test_what_only_looks_alike_is_not_ticked(orders, term, ticked):
    assert {text for text, option in options(orders, term).items() if option.ticked} == ticked


def test_a_full_word_is_not_ticked_as_a_short_form():
    forms = ("the {} of the wing", "a {} in the flow", "this {} is thin")
    words = ("air", "airfoil", "sonic", "supersonic", "antisymmetric", "axisymmetric")
    found = study(*(form.format(word) for form in forms for word in words))
    assert [group.ticked for group in found.variants(Lexicon())] == []


def test_only_a_plain_statement_is_ticked():
    wording = Wording(
        ["信息（button）", "工序（iii）", "装置包括传感器、控制器。", "乙酸、甲酸等有机酸。"]
    )
    assert {(s.other, s.sure) for s in (*definitions(wording), *kinds(wording))} == {
        *(("button", False), ("传感器", False), ("控制器", False)),
        *(("乙酸", True), ("甲酸", True)),
    }


def ticks(groups):
    return {(text.lower(), group.text.lower()) for group in groups for text in group.ticked}


def test_a_rare_word_of_prose_is_not_taken_for_a_slip():
    pairs = [
        ("microporous", "macroporous"),
        ("phosphate", "phosphonate"),
        ("time-dependent", "time-independent"),
        ("F-doped", "Fe-doped"),
        ("POLYMER", "POLYMEX"),
        ("temperature", "temprature"),
    ]
    forms = [f"the {{}} of a {word}" for word in ("wing", "flow", "gas", "film", "rod", "salt")]
    texts = [form.format(common) for form in forms for common, _rare in pairs]
    found = study(*texts, *(forms[0].format(rare) for _common, rare in pairs))
    assert ticks(found.variants(Lexicon())) == {("temprature", "temperature")}


def test_a_short_form_with_two_readings_is_offered_but_not_ticked():
    def found(*words):
        forms = [f"repair {{}} {thing}" for thing in ("drive", "belt", "light", "door", "mount")]
        return options(study(*(f.format(w) for f in forms for w in words)), "alternator")["alt"]

    assert found("alt", "alternator").ticked
    assert not found("alt", "alternator", "altimeter").ticked


@pytest.mark.parametrize(
    ("texts", "sure"),
    [
        (["采用钨极惰性气体保护电弧焊（TIG）。"], {"tig"}),
        (
            ["试验压力（MPa）", "焊接工艺速度（cm/min）", "液压泵组件（LHS）", "液压泵总成（new）"],
            set(),
        ),
        (["the control valve (CV)", "a check valve (CV)", "a relief valve (RV)"], {"rv"}),
        (["analytical reagent (AR)", "heated in Ar"], set()),
        (["安全疏散时间（ASET）", "安全疏散时间（RSET）"], set()),
    ],
)
def test_a_unit_a_remark_or_an_ambiguous_short_form_is_no_sure_name(texts, sure):
    found = definitions(Wording(texts))
    assert found
    assert {each.other for each in found if each.sure} == sure


def test_codes_that_part_their_numbers_differently_are_not_ticked():
    found = options(study("fit A1-23", "fit A12-3", "fit A-1-23"), "A1-23")
    assert {text: option.ticked for text, option in found.items()} == {
        "a12-3": False,
        "a-1-23": True,
    }


def test_terms_that_the_user_keeps_apart_are_not_ticked(orders):
    pair = ("hyd cyl", "hydraulic cylinder")
    for terms, is_ticked in (
        ((Term(pair[0]), Term(pair[1], "Item")), True),
        ((Term(pair[0], "Action"), Term(pair[1], "Item")), False),
        ((Term(pair[0], broader=pair[1:]), Term(pair[1])), False),
    ):
        found = ticks(orders.variants(Lexicon(terms)))
        assert bool({pair, pair[::-1]} & found) == is_ticked


def test_half_of_a_word_is_not_ticked_as_its_short_form():
    forms = [f"{action} {{}} tube" for action in ("repair", "replace", "check", "fit", "remove")]
    for short, is_ticked in (("dip", True), ("dip stick", False)):
        found = study(*(form.format(word) for form in forms for word in (short, "dipstick")))
        assert options(found, "dipstick")["dip"].ticked == is_ticked


def test_a_piece_of_a_sibling_is_not_offered_as_a_chinese_short_form():
    found = study("手工电弧焊", "的手弧焊", "手弧焊。", "的工弧焊", "工弧焊。")
    words = found.wording.words
    found.vectors = WordVectors(words, np.ones((len(words), 2), np.float32))
    assert set(options(found, "手工电弧焊")) == {"手弧焊"}


def test_an_irregular_plural_is_ticked():
    found = study("fit bucket tooth", "fit bucket teeth")
    assert options(found, "bucket tooth")["bucket teeth"].ticked


def test_a_shared_head_ticks_only_a_kind_of_a_thing():
    terms = ["fuel hose", "blown hose", "air con", "dip stick", "节温器"]
    wording = Wording([*terms, "hose", "hose leak", "stick", "stick pin", "dipstick"])
    found = Hierarchy(wording, None).narrower(terms, {}, 0.2)
    options = [option for own in found.values() for option in own]
    assert [option.text for option in options if option.ticked] == ["fuel hose"]
    assert len(options) > 3


def test_ticked_kinds_never_close_a_loop():
    found = study("faults such as leaks and cracks", "leaks such as faults and drips")
    found.vectors = None
    pairs = ticks(found.hierarchy(Lexicon()))
    assert len(pairs & {("leaks", "faults"), ("faults", "leaks")}) == 1


def test_short_forms_are_offered_for_a_term_that_the_text_never_spells_out():
    found = options(study("pump brg hot", "fan brg noisy"), "bearing")
    assert [(text, option.ticked) for text, option in found.items()] == [("brg", False)]


def test_a_settled_term_does_not_come_back(orders):
    for group in orders.variants(Lexicon()):
        lexicon = Lexicon((Term(group.text, aliases=tuple(group.ticked)),))
        dismissed = {(group.text.lower(), o.text.lower()) for o in group.options}
        assert group.text not in [each.text for each in orders.variants(lexicon, dismissed)]


def test_a_spelling_is_ticked_for_one_term_only(orders):
    groups = orders.variants(Lexicon())
    texts = [text.lower() for group in groups for text in (group.text, *group.ticked)]
    assert len(texts) == len(set(texts)) > 4


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("lh", "r/h", Reason.OPPOSITE),
        ("inlet", "outlet", Reason.OPPOSITE),
        ("loader", "unloader", Reason.OPPOSITE),
        ("进油管", "回油管", Reason.OPPOSITE),
        ("m12", "m16", Reason.SIBLING),
        ("一级焊缝", "二级焊缝", Reason.SIBLING),
        ("quasi-steady", "quasi-unsteady", Reason.OPPOSITE),
        ("would", "wouldnt", Reason.OPPOSITE),
        ("sulfate", "sulfite", Reason.SIBLING),
        ("cylinder", "cyrinder", None),
    ],
)
def test_contrasts(one, other, expected):
    assert contrast(one, other) is contrast(other, one) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Test the pressure relief valve (PRV).", ("pressure relief valve", "prv")),
        ("采用钨极惰性气体保护电弧焊（TIG）。", ("钨极惰性气体保护电弧焊", "tig")),
        ("手工电弧焊，简称手弧焊。", ("手工电弧焊", "手弧焊")),
    ],
)
def test_other_names_that_the_text_states(text, expected):
    assert [found[:2] for found in definitions(Wording([text]))] == [expected]


@pytest.mark.parametrize(
    ("text", "wide", "narrow"),
    [
        ("Look for defects such as cracks and pores.", "defects", {"cracks", "pores"}),
        ("Grease, oil and other lubricants.", "lubricants", {"grease", "oil"}),
        ("缺陷包括裂纹、气孔和夹渣。", "缺陷", {"裂纹", "气孔", "夹渣"}),
        ("焊缝分为对接焊缝和角焊缝。", "焊缝", {"对接焊缝", "角焊缝"}),
    ],
)
def test_kinds_that_the_text_states(text, wide, narrow):
    assert {found[:2] for found in kinds(Wording([text]))} == {(wide, each) for each in narrow}


def test_unlike_pairs_are_filtered_out_and_shared_heads_proposed():
    wording = Wording(["defect such as crack and lunch", "weld defect"])
    matrix = np.array([[1, 0], [0.8, 0.6], [0, 1], [0.6, 0.8]], np.float32)
    vectors = WordVectors(["defect", "crack", "lunch", "weld"], matrix)
    found = Hierarchy(wording, vectors).narrower(["weld defect"], {}, 0.2)
    assert [(o.text, o.reason, round(o.score, 2)) for o in found["defect"]] == [
        ("crack", Reason.PATTERN, 0.8),
        ("weld defect", Reason.HEAD, 0.8),
    ]


def test_occurrences_and_coverage():
    finder = study("🔧 Oil pump, OIL PUMP", "bearing", "电焊机和焊机").finder
    lines = finder.occurrences(["oil pump", "ring"]).lines
    assert [(line.before, line.text) for line in lines] == [
        ("🔧 ", "Oil pump"),
        ("🔧 Oil pump, ", "OIL PUMP"),
    ]
    assert [line.text for line in finder.occurrences(["焊机", "电焊机"]).lines] == [
        "电焊机",
        "焊机",
    ]
    coverage = finder.coverage(["oil pump", "pump", "ring"], 3)
    assert (coverage.covered, coverage.letters, coverage.passages) == (14, 27, 1)


@pytest.mark.parametrize(
    "texts", [[], [""], ["…"], ["a"], ["泵"], ["of of of", "- / -", "(ab) 等"]]
)
def test_next_to_no_text_gives_no_proposals(texts):
    found, lexicon = study(*texts), Lexicon((Term("zz pump"), Term("-"), Term("焊")))
    assert found.candidates(lexicon) == found.variants(lexicon) == []
    assert [group.text for group in found.hierarchy(lexicon)] == ["pump"]
    assert found.finder.occurrences(["pump"]).count == 0
