"""The rule that routes a task, and the dictionaries as they are typed."""

import pytest

from tlpdesk.corpus.annotation import Span
from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.errors import UserError
from tlpdesk.reports.routing import Router
from tlpdesk.reports.routing_reading import Reader
from tlpdesk.reports.routing_values import Department, Rules, parse_entries, typed_entries

PLANT = (
    Department("Hydraulics", 2, {"hydraulic pump": 2, "pump": 1, "leak": 1, "o-ring": 2}),
    Department("Electrics", 2, {"no power": 3, "fuse": 2, "CT 1": 2, "U=0": 2}),
    Department("Quality", 1, {"探伤": 1, "未焊透": 1, "车间": 1, "性能": 1}),
)
TERMS = Lexicon((Term("hydraulic", aliases=("hyd",)), Term("超声检测", aliases=("超声探伤",))))


def route(text, *entities, several=True):
    reader = Reader(TERMS)
    return Router(Rules(PLANT, several), reader)(reader.read(text, entities))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ＰＵＭＰＳ  Leaking", ["Hydraulics"]),
        ("HYD PUMP", ["Hydraulics"]),
        ("hydraulic, pump", []),
        ("O RING", ["Hydraulics"]),
        ("u = 0", ["Electrics"]),
        ("the pump's leak", ["Hydraulics"]),
        ("re-fuse", []),
        ("ct1", ["Electrics"]),
        ("ct12 diffuser", []),
        ("pump pump pump", []),
        ("no power, pump leak", ["Electrics", "Hydraulics"]),
        ("pump checked, no leak", []),
        ("the pump must not leak", ["Hydraulics"]),
        ("焊缝不得有未焊透", ["Quality"]),
        ("no leak at first. pump leaks now", ["Hydraulics"]),
        ("do not replace fuse", []),
        ("做超声探伤", ["Quality"]),
        ("无需探伤", []),
        ("发现未焊透", ["Quality"]),
        ("列车间隔", []),
        ("", []),
    ],
)
def test_who_is_named(text, named):
    assert list(route(text).departments) == named


def test_a_word_is_found_inside_an_entity_and_denied_with_it():
    assert not route("高性能").departments
    assert route("高性能", Span(0, 3, "Technology")).departments == ("Quality",)
    assert not route("无需高性能", Span(2, 5, "Technology")).departments


def test_the_reasons_quote_the_task():
    assert route("🔧 Hyd pump, no leak").reasons == [
        "Hydraulics has 2 and needs 2: Hyd pump +2, leak (negated)"
    ]
    assert route("pump").verdict == "unassigned"
    assert route("pump").reasons == ["Hydraulics has 1 and needs 2: pump +1"]


def test_naming_only_the_strongest_breaks_no_tie_by_chance():
    assert route("no power, pump leak", several=False).departments == ("Electrics",)
    assert route("fuse, pump leak", several=False).departments == ("Hydraulics", "Electrics")


def test_entries_are_read_as_people_type_them():
    entries = parse_entries("设计、结构＝２，性能\r\n oil  seal = 3;ISO 5817\npump\t4\n\n1,500 rpm")
    assert entries == {
        "设计": 1,
        "结构": 2,
        "性能": 1,
        "oil seal": 3,
        "ISO 5817": 1,
        "pump": 4,
        "1,500 rpm": 1,
    }
    assert parse_entries(typed_entries(entries)) == entries
    for typed in ("leak = 0", "leak = 1.5", "leak =", "leak = -2", "leak = 5000"):
        with pytest.raises(UserError, match="“leak” a whole number"):
            parse_entries(typed)


def test_any_entry_survives_the_editor():
    entries = {"t=5": 1, "a = b": 2, "1,500": 1}
    assert parse_entries(typed_entries(entries)) == entries
