"""The dictionary as CSV, as a jieba user dictionary and as a Nestor vocabulary."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlpdesk.corpus.lexicon import Term
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.wordlist import LIST_WRITERS, join_list, read_terms, split_list

TERMS = [
    Term("ball valve", "Item/Valve", ("b/v", "a|b; c\\"), ("valve",)),
    Term("-ve lead", aliases=("=neg",)),
    Term("EN 15085", "Standard"),
    Term("007", "Action"),
]


@given(st.lists(st.text("a|;；\\ 焊", min_size=1).map(str.strip).filter(bool)))
def test_a_list_in_a_cell_comes_back(texts):
    assert split_list(join_list(texts)) == split_list(join_list(texts, "; ")) == tuple(texts)


def test_csv_loses_nothing_and_holds_no_formula(write):
    content, notices = LIST_WRITERS["csv"].write(TERMS)
    assert (read_terms(InputFile(write("a.csv", content))), notices) == (TERMS, [])
    assert b"'-ve lead,,'=neg," in content


def test_jieba_would_read_each_spelling_whole(write):
    content, notices = LIST_WRITERS["jieba"].write(TERMS)
    spellings = [text for term in TERMS for text in (term.text, *term.aliases)]
    # A word, perhaps a frequency, and perhaps a tag.
    entries = [re.fullmatch(r"(.+?)( \d+)?( [a-z]+)?", x) for x in content.decode().splitlines()]
    assert [entry[1] for entry in entries] == spellings
    assert read_terms(InputFile(write("a.txt", content))) == list(map(Term, spellings))
    assert "Labels and broader terms are left out" in notices[0]


def test_nestor_gets_a_row_for_each_spelling_and_what_is_lost_is_counted():
    terms = [Term("Ball valve", "Item/Valve", ("BV",), ("valve",)), *TERMS[2:]]
    content, notices = LIST_WRITERS["nestor"].write(terms)
    assert content.decode("utf-8-sig").splitlines() == [
        "tokens,NE,alias,notes,score",
        "ball valve,I,ball_valve,,",
        "bv,I,ball_valve,,",
        "en 15085,U,en_15085,,",
        "007,S,007,,",
    ]
    assert [notice[-2:] for notice in notices] == ["1.", "1."]


def test_in_nestor_the_alias_is_the_term(write):
    rows = "rh,I,right_hand,,0.2\nleak,p,,,\nseat,U,seat,,\nnew,,,,\noil leak,PI,oil leak,,\n"
    file = InputFile(write("a.csv", "tokens,NE,alias,notes,score\n" + rows))
    assert read_terms(file) == [
        Term("right hand", "Item", ("rh",)),
        Term("leak", "Problem"),
        Term("seat"),
    ]
    assert file.notices[0].endswith(": 2.")
    with pytest.raises(UserError, match="line 2: “Q” is not one of Nestor's types"):
        read_terms(InputFile(write("b.csv", "tokens,NE,alias\nrh,Q,\n")))


def test_nestors_own_vocabulary(shared):
    path = shared / "formats/nestor_vocab/vocab-excavators2018sexton-1g.csv"
    assert {Term("right hand", "Item", ("rh",)), Term("replace", "Action")} <= set(
        read_terms(InputFile(path))
    )


def test_only_the_ticked_rows_of_a_sheet_of_proposals_are_read(write):
    sheet = "term,alias,ticked\nrh,r/h,yes\nrh,lh,no\nrh,rhs,X\nrh,l/h,\nrh,lhs,FALSE\n"
    assert [term.aliases for term in read_terms(InputFile(write("a.csv", sheet)))] == [
        ("r/h",),
        ("rhs",),
    ]
