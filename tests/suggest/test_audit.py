"""The audit's findings, on corpora whose mistakes are known."""

import random
import re

import numpy as np
import pytest

from tlpdesk.corpus.annotation import Annotation, Example, Relation, Span, State
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.progress import silent
from tlpdesk.suggest import audit_folds
from tlpdesk.suggest.audit import audit
from tlpdesk.suggest.audit_chain import Judge, Piece
from tlpdesk.suggest.audit_fix import WORTH_A_LOOK, Fix
from tlpdesk.suggest.audit_strings import Strings
from tlpdesk.taggers.features import Terms
from tlpdesk.taggers.tagset import TagSet


def marked(line):
    """An example from "[Item oil [Item pump]] leaks"."""
    text, opened, spans = "", [], []
    for label, closing, plain in re.findall(r"\[(\w+) |(\])|([^][]+)", line):
        if label:
            opened.append((len(text), label))
        elif closing:
            start, label = opened.pop()
            spans.append(Span(start, len(text), label))
        text += plain
    return Example(text, Annotation(State.DONE, tuple(spans)))


def corpus(template, *choices, count=50):
    chance = random.Random(0)
    return [template.format(*map(chance.choice, choices)) for _ in range(count)]


def keys(annotation):
    return {span.key for span in annotation.spans}


def check(clean, mistakes):
    """Exactly the mistakes are worth a look, and each one's fix gives what was meant."""
    examples = list(map(marked, [*mistakes, *clean]))
    found = [s for s in audit(examples) if s.chance >= WORTH_A_LOOK]
    assert sorted(s.index for s in found) == list(range(len(mistakes)))
    found.sort(key=lambda s: s.index)
    for suspicion, example, meant in zip(found, examples, mistakes.values(), strict=False):
        assert keys(suspicion.fix.apply(example.annotation)) == keys(marked(meant).annotation)
    return found


def test_each_kind_of_mistake_in_chinese_gets_its_fix_and_a_reason():
    clean = corpus(
        "{}[Item {}]应进行[Quality {}]。",
        ["", "所有", "焊后", "现场的", "返修后"],
        ["焊缝", "管道接头", "坡口", "法兰", "母材"],
        ["射线检测", "外观检查", "超声检测"],
    )
    meant = "全部[Item 焊缝]应进行[Quality 射线检测]。"
    found = check(
        clean,
        {
            "全部焊缝应进行[Quality 射线检测]。": meant,
            "全部[Item 焊缝]应进行[Item 射线检测]。": meant,
            "全部[Item 焊缝]应进行[Quality 射线检]测。": meant,
            "全部[Item 焊缝]应[Item 进行][Quality 射线检测]。": meant,
            "全部[Item 焊缝]应进行[Quality 射线][Quality 检测]。": meant,
            meant[:-1] + "[Item 。]": meant,
        },
    )
    assert [s.fix.action for s in found] == [
        "add",
        "relabel",
        "resize",
        "delete",
        "resize",
        "delete",
    ]
    seen = sum("焊缝" in line for line in clean) + 5
    assert found[0].reasons[0] == f"“焊缝” is labelled Item {seen} of {seen} times elsewhere."
    assert "occurs 55 times elsewhere, and is never Item there" in found[3].reasons[0]


def test_a_span_is_not_shortened_just_because_a_part_of_it_is_common():
    clean = corpus("[Action {}] [Item {}] now", ["fix", "check"], ["engine", "oil pump", "fan hub"])
    clean += [f"[Action fix] [Item engine] {n}" for n in range(30)]
    clean += [f"[Action fix] [Item engine {part}] now" for part in ("oil", "mount", "cover", "fan")]
    lines = ["[Action fix] [Item engine bay] now", "[Action fix] [Item engine now]", *clean]
    found = {s.index: s for s in audit(list(map(marked, lines))) if s.chance >= WORTH_A_LOOK}
    assert list(found) == [1]
    count = sum("engine]" in line for line in clean)
    assert found[1].reasons[0] == f"“engine” is labelled Item {count} times elsewhere."


def test_nested_english_spans_are_judged_at_every_depth():
    clean = corpus(
        "[Action {}] the [Item {} [Item {}]] {}",
        ["replace", "inspect", "repair"],
        ["oil", "fuel", "main water"],
        ["pump", "hose", "filter", "valve"],
        ["today", "on site", "again", ""],
    )
    start = "[Action replace] the "
    meant = start + "[Item oil [Item pump]] "
    check(
        clean,
        {
            start + "oil [Item pump] 1": meant + "1",
            start + "[Item oil pump] a": meant + "a",
            start + "[Item oil [Action pump]] b": meant + "b",
            "[Action replac]e the [Item oil [Item pump]] c": meant + "c",
            "[Action replace ]the [Item oil [Item pump]] d": meant + "d",
        },
    )


def test_a_stray_overlap_and_a_mistake_deep_in_a_long_text_are_found():
    clean = corpus("[Action {}] [Item oil {}] now. ", ["fix", "check"], ["pump", "hose"], count=20)
    long = "".join(clean * 3)
    check(
        clean * 2,
        {
            "[Action fix] [Item oil [Action pump]] soon": "[Action fix] [Item oil pump] soon",
            long + "[Action fix] oil pump now.": long + "[Action fix] [Item oil pump] now.",
        },
    )


@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["pump", "hose"],
        ["[Item pump]"],
        ["[Item pump] leaks", "", " \n", "no label here"],
        ["[Item 🔧]换[Item 👩\u200d🔧]", "[Item a]", "[Fault b]\0"],
    ],
)
def test_too_little_to_learn_from_accuses_nothing(lines):
    assert all(s.chance < WORTH_A_LOOK for s in audit(list(map(marked, lines))))


def test_a_large_corpus_trains_two_bounded_models_that_never_see_what_they_judge(monkeypatch):
    taught = []

    class Watched(Judge):
        def __init__(self, pieces, *rest):
            taught.append({piece.text for piece in pieces})
            super().__init__(pieces, *rest)

        def edits(self, pieces, strings):
            assert taught[-1].isdisjoint(piece.text for piece in pieces)
            return super().edits(pieces, strings)

    monkeypatch.setattr(audit_folds, "Judge", Watched)
    monkeypatch.setattr(audit_folds, "_MOST_CHARACTERS", 500)
    check([f"fix [Item pump] {n}" for n in range(300)], {"fix pump 7": "fix [Item pump] 7"})
    assert [sum(map(len, texts)) < 520 for texts in taught] == [True, True]


def test_a_gain_is_the_log_ratio_of_the_whole_paths():
    examples = list(map(marked, corpus("{}[A {}][B {}]了", "请将", ["油泵", "阀"], ["漏油", "坏"])))
    pieces = [Piece(at, 0, e.text, sorted(keys(e.annotation))) for at, e in enumerate(examples)]
    tags = TagSet("AB")
    judge = Judge(pieces, tags, Terms(Lexicon()), 0, silent)
    odd = Piece(0, 0, "油泵漏油阀坏", [(0, 1, "A"), (2, 4, "A"), (4, 5, "B")])
    ((_pieces, units, emissions),) = judge._read([odd])

    def score(spans):
        path = tags.encode(units, [spans])
        moves = judge._crf.transitions[path[:-1], path[1:]]
        return emissions[np.arange(len(path)), path].sum() + moves.sum()

    given = Annotation(spans=tuple(Span(*key) for key in odd.spans))
    edits = list(judge.edits([pieces[0], odd], Strings({}, nests=False)))
    assert len({edit.fix.action for edit in edits if edit.piece is odd}) == 4
    for _piece, fix, gain in (edit for edit in edits if edit.piece is odd):
        expected = score(fix.apply(given).spans) - score(given.spans)
        assert gain == pytest.approx(expected, abs=1e-3)


def test_a_string_is_counted_elsewhere_whatever_its_case_and_never_inside_a_word():
    lines = ["[Item ring]", "[Item RING] ring", "bearing", "[Item o ring]", "[Fault ring]"]
    examples = list(map(marked, lines))
    copies = dict.fromkeys(examples, 1) | {examples[4]: 3}
    assert Strings(copies, nests=False).usage(examples[0], (0, 4, "Item")) == (1, 5)
    assert Strings(copies, nests=False).usage(examples[1], (5, 9, "Fault")) == (3, 5)
    assert Strings(copies, nests=False).usage(examples[3], (2, 6, "Item")) == (2, 6)
    assert Strings(copies, nests=True).usage(examples[0], (0, 4, "Item")) == (1, 6)


def test_a_fix_keeps_relations_negation_and_notes():
    oil, pump, leak = (
        Span(0, 3, "Item"),
        Span(4, 8, "Item"),
        Span(9, 13, "Item", None, True, True, "?"),
    )
    given = Annotation(State.DONE, (oil, pump, leak), (Relation(1, 2, "has"), Relation(0, 1, "of")))
    relabelled = Fix((leak.key,), (9, 13, "Fault")).apply(given)
    assert relabelled.spans[2] == Span(9, 13, "Fault", negated=True, note="?")
    assert relabelled.relations == given.relations
    assert Fix((oil.key, pump.key), (0, 8, "Item")).apply(given).relations == (
        Relation(0, 1, "has"),
    )
    assert Fix((oil.key,), None).apply(given).relations == (Relation(0, 1, "has"),)
