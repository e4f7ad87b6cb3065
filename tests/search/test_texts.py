import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlpdesk import UserError
from tlpdesk.progress import silent
from tlpdesk.search import patterns
from tlpdesk.search.concordance import concordance
from tlpdesk.search.literals import needed_texts
from tlpdesk.search.request import Request
from tlpdesk.search.texts import Texts
from tlpdesk.text.characters import fold


def listed(strings, text, mode, **options):
    rows = np.arange(len(strings))
    hits = concordance(Texts(strings), Request(text, mode, **options), rows >= 0, rows, silent)
    columns = (own.tolist() for own in (hits.passages, hits.starts, hits.ends))
    return list(zip(*columns, strict=True))


def matches(strings, text, mode):
    return [strings[row][start:end] for row, start, end in listed(strings, text, mode)]


ALPHABET = "abA 焊缝Ａ🔧"


@given(
    st.lists(st.text(ALPHABET, max_size=8), max_size=5), st.text(ALPHABET, min_size=1, max_size=3)
)
def test_an_exact_search_finds_what_a_plain_scan_does(strings, text):
    assert listed(strings, text, "exact") == [
        (row, at, at + len(text))
        for row, string in enumerate(strings)
        for at in range(len(string))
        if fold(string).startswith(fold(text), at)
    ]


CODES = [
    "P-101A leaks",
    "p101a",
    "更换Ｐ－１０１Ａ密封",
    "P 101 A",
    "XP-101A",
    "P-101AB",
    "P-10-1A",
]


@pytest.mark.parametrize("typed", ["P-101A", "p101a", "P 101 A"])
def test_a_code_is_found_however_it_is_punctuated(typed):
    assert matches(CODES, typed, "phrase") == ["P-101A", "p101a", "Ｐ－１０１Ａ", "P 101 A"]


@pytest.mark.parametrize(
    ("strings", "typed", "found"),
    [
        (
            ["oil - leak", "oil leaks", "boil leak", "oilleak", "oil", "leak"],
            "oil leak",
            ["oil - leak"],
        ),
        (["LH", "l/h", "L.H.", "lhs"], "L/H", ["LH", "l/h", "L.H"]),
        (["1.5 mm", "1/5 mm", "15 mm", "1.5mm"], "1.5 mm", ["1.5 mm", "1.5mm"]),
        (["GB/T3375-1994", "GB/T 33751994"], "gb/t 3375-1994", ["GB/T3375-1994"]),
        (["🔧更换油泵", "油，泵"], "油泵", ["油泵"]),
        (["a ?? b"], "??", ["??"]),
        (["pump seal"], "pump 泵", []),
    ],
)
def test_a_phrase_is_whole_words_within_one_passage(strings, typed, found):
    assert matches(strings, typed, "phrase") == found


def test_a_concordance_sorts_by_either_side_or_by_the_match():
    strings = ["b leaky z", "c LEAKS x", "a leak y"]

    def rows(order, **options):
        return [row for row, *_ in listed(strings, r"leak\w*", "regex", order=order, **options)]

    assert (rows("left"), rows("match"), rows("right")) == ([2, 0, 1], [2, 1, 0], [1, 2, 0])
    assert rows("document", descending=True) == [2, 1, 0]


@pytest.mark.parametrize(
    "pattern",
    [
        r"ab?c",
        r"ab*",
        r"^ab{0,1}c",
        r"\bab|c",
        r"a b+",
        r"ab(c|b)",
        r"x[(]|ac|[)]",
        r"x\(|ac",
        r"x*",
        "c$",
    ],
)
def test_skipping_passages_loses_no_match_of_an_expression(pattern):
    strings = ["ac", "ABC", "a bb", "xabbc", ""]
    expected = [m[0] for s in strings for m in re.finditer(pattern, s, re.IGNORECASE) if m[0]]
    assert matches(strings, pattern, "regex") == expected


PIECES = [*"abAB焊 .|()?*+^$", "(?:", "(?!", "{0}", "{2}", "{,1}", r"\b", r"\.", r"\x61", "[a|)]"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join))
def test_every_match_holds_a_text_that_its_expression_needs(pattern):
    try:
        compiled = patterns.compile_pattern(pattern)
    except UserError:
        return
    needed = needed_texts(pattern) or [""]
    for match in compiled.finditer("aabBa.b 焊a)bbb|焊焊 ab"):
        assert any(fold(text) in fold(match[0]) for text in needed)


@pytest.mark.parametrize(
    ("pattern", "needed"),
    [
        (r"\w+ (hose|pipe)s?\b", ("hose", "pipe")),
        (r"[A-Z]+-\d+", ("-",)),
        (r"\d+\.5 ?mm|(?:泄|渗)漏油", (".5", "漏油")),
        (r"leak|\d+", ()),
        (r"(leak){e<=1}", ()),
    ],
)
def test_the_plain_text_of_an_expression_is_found_anywhere_in_it(pattern, needed):
    assert needed_texts(pattern) == needed


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (r"(a|aa)+$", "took too long"),
        (r"((a{999}){999}){999}", "too large"),
        ("(a", "not a regular expression"),
    ],
)
def test_a_runaway_or_broken_expression_is_refused(pattern, message, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS_A_PASSAGE", 0.05)
    with pytest.raises(UserError, match=message):
        matches(["a" * 80 + "!"], pattern, "regex")
