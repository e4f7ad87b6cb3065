from itertools import product

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.errors import UserError
from tlpdesk.vectors import replacements
from tlpdesk.vectors.recipe import CODES, SEARCH, STATS, STOP_WORDS, Recipe, Replacement, Tokenizer

LEXICON = Lexicon((Term("ball valve", aliases=("b/v",)), Term("液压泵", aliases=("油压泵",))))


@pytest.mark.parametrize(
    ("recipe", "text", "tokens"),
    [
        (STATS, "L/H BUCKET won't OPEN, 2 x P-101A.", "lh bucket wont open x pa"),
        (STATS, "更换Ｏ型圈，L/H 3个。", "更换 o 型 圈 lh 个"),
        (
            CODES,
            "Replace the seal on P-101A, 2 bolts not tight",
            "replace seal p-101a bolts not tight",
        ),
        (CODES, "泵Ｐ１０１的密封不得漏油", "泵 p101 密封 不得 漏油"),
        (SEARCH, "2 leaking pumps P-101s", "2 leak pump p-101s"),
        (Recipe(forms="lemmas"), "Bearing bearings teeth leaking", "bearing bearing tooth leak"),
        (Recipe(lower_case=False, punctuation="keep"), "Pump, OK", "Pump , OK"),
        (Recipe(half_width=False), "ＡＢ", "ａｂ"),
        (Recipe(digits="delete"), "no2 3/4", "no"),
    ],
)
def test_each_step(recipe, text, tokens):
    assert Tokenizer(recipe)(text) == tokens.split()


def test_aliases_become_their_term_and_terms_stay_whole():
    tokenize = Tokenizer(CODES, lexicon=LEXICON)
    assert tokenize("B/V and ball valve, 更换油压泵") == [
        "ball valve",
        "ball valve",
        "更换",
        "液压泵",
    ]
    assert Tokenizer(Recipe(aliases=False), lexicon=LEXICON)("b/v") == ["b/v"]
    assert Tokenizer(STATS, lexicon=LEXICON)("ball valve") == ["ball", "valve"]


def test_a_stem_is_shown_as_its_commonest_word():
    tokenize = Tokenizer(SEARCH)
    assert tokenize("bearings bearing bearing bear") == ["bear"] * 4
    assert tokenize.real_words() == {"bear": "bearing"}


def test_offsets_survive_replacements():
    rules = (Replacement(r"\bl/h\b", "left hand"), Replacement(r"(\d+)mm", r"\1"))
    text = "🔧 L/H hose 25mm worn"
    found = [(t.text, text[t.start : t.end]) for t in Tokenizer(Recipe(rules)).spans(text)]
    assert found == [
        ("left", "L/H"),
        ("hand", "L/H"),
        ("hose", "hose"),
        ("25", "25mm"),
        ("worn", "worn"),
    ]


_RULES = (Replacement("a+", "ball "), Replacement("^|$", "x"))
_TOKENIZERS = [
    Tokenizer(Recipe(rules, punctuation=marks, forms="stems"), lexicon=LEXICON)
    for rules, marks in product(((), _RULES), ("separate", "keep", "delete"))
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"a1-/., \n\x1c\u0301油，İ🔧", "b/v", "valve", "油压泵"])))
def test_tokens_are_the_same_with_offsets(pieces):
    text = "".join(pieces)
    for tokenize in _TOKENIZERS:
        spans = tokenize.spans(text)
        assert [token.text for token in spans] == tokenize(text)
        assert all(0 <= token.start <= token.end <= len(text) for token in spans)


@pytest.mark.parametrize("rule", [("(", ""), ("a", r"\2"), ("a", "\\"), ("", "x")])
def test_a_faulty_rule_is_refused_before_any_text(rule):
    with pytest.raises(UserError, match="Correct the rule"):
        Tokenizer(Recipe((Replacement(*rule),)))


def test_a_rule_can_neither_hang_nor_fill_the_memory(monkeypatch):
    monkeypatch.setattr(replacements, "TIMEOUT", 0.02)
    with pytest.raises(UserError, match="takes too long"):
        Tokenizer(Recipe((Replacement("(a|aa)+$"),)))("a" * 60 + "b")
    with pytest.raises(UserError, match="far longer"):
        Tokenizer(Recipe((Replacement("a", "aaaa"),) * 30))("a")


def test_stop_words_spare_what_a_work_order_means():
    assert not {"not", "no", "fire", "empty", "off", "down", "without", "不", "无", "未"} & {
        *STOP_WORDS
    }


def test_a_recipe_is_stored_as_json():
    recipe = Recipe((Replacement("a", "b"),), forms="stems", stop_words=("的",))
    assert msgspec.json.decode(msgspec.json.encode(recipe), type=Recipe) == recipe
