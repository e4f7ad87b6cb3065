"""Dates as people write them: 2024年3月5日, 05/03/24, 5-Mar-24, Excel's 45356, with any time."""

import re
from datetime import date, timedelta
from functools import lru_cache

from tlpdesk.reports.cells import Cell, Meanings

# A style is the order of day, month and year. A date's value is its day, counted from this one.
STYLES = ("dmy", "mdy", "ymd")
_EPOCH = date(1970, 1, 1)
_EXCEL_EPOCH = 25569
# Outside these lie the placeholders of other systems, such as 1900-01-01 and 9999-12-31.
_YEARS = range(1950, 2100)
# Five digits from 1970 to 2064. A cost or an order number often looks the same.
_SERIAL = re.compile(r"(2[6-9]|[3-5]\d)\d{3}(?:[.,]\d+)?")

_MONTHS = {
    name[:size]: number
    for number, name in enumerate(
        (
            *("january", "february", "march", "april", "may", "june", "july", "august"),
            *("september", "october", "november", "december"),
        ),
        1,
    )
    for size in (3, 4, 9)
}
_TIME = re.compile(
    r"(?:[ t,]+|(?<=[日号]))(?:at |[上下中]午 ?|凌晨|晚上)?"
    r"\d{1,2}(?:[:时点]|\.\d\d\.\d\d$| ?[ap]m$).*"
)
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?:星期|周)[一二三四五六日天]")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b(?: of)?")
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?\d{4,6}z?)?")
_PARTS = re.compile(
    r"(\d{1,4}|[a-z]+)[-/., 年]*(?<!\d(?=\d))(\d{1,4}|[a-z]+)"
    r"(?:[-/., 月]*(?<!\d(?=\d))(\d{1,4})[日号.]?|月份?)?"
)
_NUMERALS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_TENS = re.compile(r"(\d?)十(\d?)")


def as_date(day: float) -> date:
    return _EPOCH + timedelta(day)


def _day(year: str, month: str, day: str) -> float | None:
    if len(year) not in (2, 4) or not (year + day).isdecimal() or len(day) > 2:
        return None
    number = int(year)
    if len(year) == 2:
        # Work is done or planned by next year, which rules out reading "31/03/24" as 2031.
        number += 2000 if number <= date.today().year % 100 + 1 else 1900
    try:
        found = date(number, _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
    return (found - _EPOCH).days if number in _YEARS else None


def date_meanings(cell: Cell) -> Meanings:
    """The day is the one written, whatever the time zone. A month alone is its first day."""
    return _meanings(_TIME.sub("", str(cell)))


@lru_cache(1 << 15)
def _meanings(text: str) -> Meanings:
    if _SERIAL.fullmatch(text):
        return dict.fromkeys(STYLES, int(text[:5]) - _EXCEL_EPOCH)
    text = _ORDINAL.sub("", _WEEKDAY.sub("", text)).strip(" ,.()").translate(_NUMERALS)
    text = _TENS.sub(lambda tens: (tens[1] or "1") + (tens[2] or "0"), text)
    if not (found := _PACKED.fullmatch(text) or _PARTS.fullmatch(text)):
        return {}
    first, second, third = found.groups()
    year_first = "年" in text or (len(first) == 4 and first.isdecimal())
    if third is None:
        # "3/12" and "Mar 12" lack a year, and "2024.5" is a number.
        whole = year_first or len(second) == 4
        year, month = (first, second) if year_first else (second, first)
        plain = _day(year, month, "1") if whole and "." not in text and "," not in text else None
    elif year_first:
        plain = _day(first, second, third)
    elif first in _MONTHS:
        plain = _day(third, first, second)
    elif second in _MONTHS:
        plain = _day(third, second, first)
    else:
        orders = (third, second, first), (third, first, second), (first, second, third)
        days = zip(STYLES, (_day(*order) for order in orders), strict=True)
        return {style: day for style, day in days if day is not None}
    return {} if plain is None else dict.fromkeys(STYLES, plain)
