"""Which labels and columns mean what, and which spans make a pair."""

import re

import pytest

from tlpdesk.corpus.annotation import Annotation, Relation, Span, State
from tlpdesk.reports.guessing import guess_columns, guess_roles, kinds_of
from tlpdesk.reports.pairing import findings
from tlpdesk.reports.values import Setup

ROLES = {"I": "items", "P": "problems", "A": "actions"}


def pairs(marked, *links, extra=()):
    """ "[I pump]" is an item, and "[P! leak]" a negated problem."""
    text, spans = "", []
    for label, negated, words, plain in re.findall(r"\[(\w)(!?) (.*?)\]|([^[]+)", marked):
        if label:
            spans.append(Span(len(text), len(text + words), label, negated=bool(negated)))
        text += words + plain
    spans += extra
    names = [*(text[span.start : span.end] for span in spans), ""]
    found = findings(text, Annotation(State.DONE, tuple(spans), links), ROLES)
    return [f"{names[item]} {names[other]}" for rank, item, other in found if rank != "items"]


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("[I hose] [P blown] [I pump] [P noisy]", ["hose blown", "pump noisy"]),
        ("[P blown] [I hose] on [I boom]", ["hose blown"]),
        ("[I line] at end of [I boom] [P cracked]", ["line cracked"]),
        ("[I loader] [P leak] on [I ram]", ["ram leak"]),
        ("[A replace] [I pump] [I seal]", ["seal replace"]),
        ("[A fit] [I pins], [I shims] & [I bushes]", ["pins fit", "shims fit", "bushes fit"]),
        ("[A replace] [I hose], [I pump] [P noisy]", ["hose replace", "pump noisy"]),
        ("[I pins] and [I bushes] [P worn]", ["bushes worn", "pins worn"]),
        ("[I pump] ok; [P leak] somewhere", []),
        ("[A check] [I hose] for [P leaks]", ["hose check"]),
        ("no [P! leak] on [I pump]", []),
        ("[I 油泵][P 漏油]，[A 更换][I 密封圈]", ["油泵 漏油", "密封圈 更换"]),
        ("检查[I 油泵]是否[P 漏油]", []),
    ],
)
def test_with_no_relations_the_nearest_item_is_meant(marked, wanted):
    assert pairs(marked) == wanted


def test_relations_overrule_nearness():
    marked = "[I pump] by the [I tank] [P leaking] and [P noisy]"
    assert pairs(marked, Relation(0, 2, "r")) == ["pump leaking"]
    assert pairs(marked, Relation(2, 0, "r"), Relation(0, 3, "r", negated=True)) == ["pump leaking"]
    links = Relation(0, 3, "r"), Relation(2, 1, "r"), Relation(2, 3, "r")
    assert pairs("[A fix] [I engine] [S oil] [P leak]", *links) == ["engine leak"]
    links = Relation(0, 1, "r"), Relation(2, 1, "r")
    assert pairs("[A weld] [P crack] in [I boom]", *links) == ["boom weld", "boom crack"]


def test_a_nested_item_is_part_of_the_outer_one():
    marked, inner = "[I fuel pump] [P worn]", [Span(5, 9, "I")]
    assert pairs(marked, extra=inner) == ["fuel pump worn"]
    links = Relation(0, 1, "r"), Relation(2, 1, "r"), Relation(0, 2, "is a")
    assert pairs(marked, *links, extra=inner) == ["fuel pump worn"]


@pytest.mark.parametrize(
    ("labels", "wanted"),
    [
        ("Item Problem Action Service", ["Item", "Problem", "Action"]),
        ("PhysicalObject Activity State Process", ["PhysicalObject", "State Process", "Activity"]),
        ("PhysicalObject/Holding State/UndesirableState", ["PhysicalObject", "State", ""]),
        ("部件单元 故障状态 性能表征 检测工具", ["部件单元", "故障状态", ""]),
        ("故障部件 故障现象 故障原因 故障处理", ["故障部件", "故障现象", "故障处理"]),
        ("Standard Technology Design Department Process", ["", "", ""]),
    ],
)
def test_labels_are_guessed_from_their_names(labels, wanted):
    setup = guess_roles(Setup(), labels.split())
    assert [" ".join(own) for own in (setup.items, setup.problems, setup.actions)] == wanted


def test_columns_are_guessed_from_names_and_cells():
    columns = {
        "Order": ["40001", "40002"],
        "Cost Centre": ["4100", "4200"],
        "FinishDate": ["45356", "45357"],
        "Reported": ["5 Mar 2024", ""],
        "Equipment description": ["pump", "fan"],
        "Asset No": ["1", "2"],
        "ActualCost": ["45356", "n/a"],
    }
    numbers, dates = kinds_of(columns)
    assert dates == ["FinishDate", "Reported"]
    setup = guess_columns(Setup(), list(columns), numbers, dates)
    assert (setup.amount, setup.date, setup.group) == ("ActualCost", "Reported", "Asset No")
    assert guess_columns(Setup(amount=""), list(columns), numbers, dates).amount == ""
