"""The corpus with its aliases replaced."""

from hypothesis import given
from hypothesis import strategies as st

from tlpdesk.corpus.annotation import Annotation, Span
from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.corpus.record import Part, Record
from tlpdesk.terms.replacing import Replacer
from tlpdesk.text.words import Segmenter

TERMS = (
    Term("hydraulic cylinder", aliases=("hyd cyl", "ram")),
    Term("bearing", aliases=("brg",)),
    Term("air conditioner", aliases=("air con unit",)),
    Term("电焊机", aliases=("焊机",)),
    Term("alloy", aliases=("合金",)),
    Term("planned maintenance", aliases=("pm",)),
    Term("project manager", aliases=("PM",)),
)


def replaced(text, *ranges, words=None):
    replacer = Replacer(TERMS, Segmenter(Lexicon(TERMS)))
    annotation = Annotation(spans=tuple(Span(*each, "x") for each in ranges), words=words)
    record = replacer(Record(1, text, (Part(0, len(text), annotation),)))
    new = record.parts[0].annotation
    new.check(len(record.text))
    found = [(span.start, span.end) for span in new.spans] + list(new.words or ())
    return record.text, [record.text[start:end] for start, end in found], replacer.kept


def test_only_whole_and_unambiguous_aliases_are_replaced():
    assert replaced("Brg in frame, pm")[0] == "Bearing in frame, pm"
    assert replaced("FIX BRG")[0] == "FIX BEARING"
    assert replaced("电焊机和焊机用铝合金")[0] == "电焊机和电焊机用铝合金"


def test_a_span_inside_an_alias_follows_its_word_or_keeps_the_alias():
    assert replaced("🔧 hyd cyl leak", (2, 9), (6, 9), (10, 14)) == (
        "🔧 hydraulic cylinder leak",
        ["hydraulic cylinder", "cylinder", "leak"],
        0,
    )
    assert replaced("air con unit brg", (8, 12)) == ("air con unit bearing", ["unit"], 1)


def test_corrected_words_follow():
    assert replaced("hyd cyl ok", words=((0, 3), (4, 7), (8, 10)))[1] == [
        "hydraulic cylinder",
        "ok",
    ]


@given(
    st.lists(st.lists(st.sampled_from(["brg", "ram", "oil", "焊机", "🔧"]), min_size=1), max_size=4)
)
def test_every_span_of_every_passage_stays_on_its_word(passages):
    text, parts = "", []
    for words in passages:
        starts = [len(" ".join([*words[:at], ""])) for at in range(len(words))]
        spans = tuple(Span(at, at + len(w), w) for at, w in zip(starts, words, strict=True))
        parts.append(Part(len(text), len(text) + spans[-1].end, Annotation(spans=spans)))
        text += " ".join(words) + "\r\n"
    record = Replacer(TERMS, Segmenter(Lexicon(TERMS)))(Record(1, text, tuple(parts)))
    main = {"brg": "bearing", "ram": "hydraulic cylinder", "焊机": "电焊机"}
    for part, words in zip(record.parts, passages, strict=True):
        expected, own = [main.get(word, word) for word in words], record.text_of(part)
        assert own == " ".join(expected)
        assert [own[span.start : span.end] for span in part.annotation.spans] == expected
