"""Numbers and dates as people write them, and the columns that have to be asked about."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlpdesk.reports.cells import read_column
from tlpdesk.reports.dates import as_date, date_meanings
from tlpdesk.reports.numbers import number_meanings, units


def numbers(*cells, **options):
    values = read_column(cells, number_meanings, **options).values
    return [None if np.isnan(value) else value for value in values]


def dates(*cells, **options):
    values = read_column(cells, date_meanings, **options).values
    return [None if np.isnan(value) else str(as_date(value)) for value in values]


NUMBERS = {
    1234.5: ["1,234.50", "1.234,50", "1 234,5", "1'234.50", "1\u00a0234,50 €", "A$1,234.5", 1234.5],
    1200: [
        "¥1200",
        "￥１２００",
        "1200元",
        "1.2k",
        "USD 1200",
        "1.2E+03",
        "1200,-",
        "'1200",
        "+1200",
    ],
    -300: ["(300)", "-300", "300-", "−300", "-$300", "$-300", "($300.00)", "$ (300)", "（300）"],
    12000: ["1.2万", "1.2万元", "12000."],
    1234567: ["1,234,567", "1.234.567", "12,34,567"],
    0.125: ["0.125", "0,125", ".125"],
    1.5: ["1:30", "1.5 h", "1,5小时", "1:30:00"],
    0: ["0", "0.00", "$ -"],
}
MARCH_FIFTH = [
    *(
        "2024-03-05",
        "2024/3/5",
        "2024.03.05",
        "2024年3月5日",
        "2024年03月05号 14时30分",
        "24年3月5日",
    ),
    *(
        "二〇二四年三月五日",
        "2024/3/5 下午 2:30",
        "2024-03-05T23:30:00-08:00",
        "２０２４－０３－０５",
    ),
    *("5 March 2024", "05-MAR-24", "Mar 5, 2024 2:30 PM", "Tuesday, March 5th, 2024", "05MAR2024"),
    *("20240305", "20240305143000", "45356", "45356.6", 45356, "2024年3月5日 星期二", 20240305),
]


@pytest.mark.parametrize("value", NUMBERS)
def test_a_number_reads_alike_however_it_is_written(value):
    assert {cell: numbers(cell)[0] for cell in NUMBERS[value]} == dict.fromkeys(
        NUMBERS[value], value
    )


def test_a_date_reads_alike_however_it_is_written():
    assert {cell: dates(cell)[0] for cell in MARCH_FIFTH} == dict.fromkeys(
        MARCH_FIFTH, "2024-03-05"
    )
    assert dates("二〇二四年十二月二十一日", "2024年3月", "Mar 2024") == [
        *("2024-12-21", "2024-03-01", "2024-03-01")
    ]


def test_what_cannot_be_read_is_told_from_a_blank_and_is_never_zero():
    bad = ["PM01", "tbd", "#N/A", "100-200", "1,2,3", "(300", "5%", "inf", "2024-03-05", "9" * 500]
    read = read_column([*bad, "", " ", "N/A", "-"], number_meanings)
    assert np.isnan(read.values).all()
    assert read.unreadable.tolist() == [True] * len(bad) + [False] * 4
    bad = ["2024-02-30", "1900-01-01", "9999-12-31", "00/00/0000", "14:30", "3/12", "1234", "soon"]
    assert read_column(bad, date_meanings).unreadable.all()


def test_other_cells_settle_a_style_and_otherwise_it_is_asked():
    assert numbers("1.234", "12.5") == [1.234, 12.5]
    assert numbers("1.234", "12,5") == [1234, 12.5]
    assert numbers("1.234", "700") == [None, 700]
    assert numbers("1.234", "700", answer=",") == [1234, 700]
    assert numbers("1.234", "12,5", "12.5") == [None, 12.5, 12.5]
    assert numbers(1.234, 700) == [1.234, 700]
    assert dates("05/03/2024", "13/03/2024") == ["2024-03-05", "2024-03-13"]
    assert dates("05/03/2024", "03/13/2024") == ["2024-05-03", "2024-03-13"]
    assert dates("05/03/2024", "04/04/2024") == [None, "2024-04-04"]
    assert dates("05/03/24", "13/03/99") == ["2024-03-05", "1999-03-13"]
    read = read_column(["05/03/24"], date_meanings)
    assert (read.example, read.doubt.tolist()) == ("05/03/24", [True])
    assert {style: str(as_date(day)) for style, day in read.choices.items()} == {
        "dmy": "2024-03-05",
        "mdy": "2024-05-03",
        "ymd": "2005-03-24",
    }


def test_each_export_may_have_its_own_style():
    cells = "05/03/2024", "13/03/2024", "04/05/2024", "04/13/2024", "01/06/2024"
    assert dates(*cells, files=[1, 1, 2, 2, 3]) == [
        *("2024-03-05", "2024-03-13", "2024-04-05", "2024-04-13", None)
    ]
    assert dates(*cells, files=[1, 1, 2, 2, 3], answer="dmy")[2::2] == ["2024-04-05", "2024-06-01"]


def test_mixed_units_are_noticed():
    assert units(["¥5", "6元", "7", "RMB 8"]) == ["¥"]
    assert units(["$5", "6 EUR"]) == ["$", "€"]


@given(st.dates(date(1970, 1, 1), date(2025, 12, 31)), st.integers(-(10**11), 10**11))
def test_what_is_written_in_a_style_reads_back_in_it(day, cents):
    for style, form in {"dmy": "%d.%m.%y", "mdy": "%m/%d/%Y %H:%M", "ymd": "%y-%m-%d"}.items():
        assert dates(day.strftime(form), answer=style) == [str(day)]
    written = f"{cents / 100:,.2f}"
    assert numbers(written) == numbers(written.translate({44: 46, 46: 44})) == [cents / 100]


@given(st.text("0123456789.,-/:() e万年月日十²٣mar$", max_size=14))
def test_no_cell_breaks_the_readers(cell):
    for meanings in (number_meanings, date_meanings):
        read = read_column([cell], meanings)
        assert not (read.unreadable[0] and np.isfinite(read.values[0]))


@pytest.mark.parametrize(
    ("cell", "value"), [("500元整", 500), ("2.5 hrs.", 2.5), ("1h 30m", 1.5), ("2小时15分", 2.25)]
)
def test_round_sums_and_durations_in_words(cell, value):
    assert read_column([cell], number_meanings).values.tolist() == [value]
