"""A condition on a metadata value, such as "A", "> 500" or ">= 2010-06"."""

import operator
import re
from collections.abc import Callable

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

_CONDITION = re.compile(r"(<=|>=|!=|[<>=~])?(.*)", re.DOTALL)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_AMOUNT = re.compile(r"([-+]?)[$€£¥￥]? ?((?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?)(?<=\d) ?[$€£元%]?")
_DATE = re.compile(r"(\d{4})(?:[-/年]\s*(\d{1,2})|\.(\d{1,2})(?=\.))(?:[-/.月]\s*(\d{1,2}))?(?!\d)")
_YEAR = re.compile(r"(\d{4})年?")
# A day and a month in either order, or a comma that may be a decimal point.
_AMBIGUOUS = re.compile(r"\d{1,2}([-/.])\d{1,2}\1\d{2,4}(?: .*)?|-?[\d.]*\d,\d{1,2}")


def meets(condition: str) -> Callable[[str], bool]:
    """Numbers compare by size, and with numbers only. A date compares as finely as it is given, so
    "<= 2010" takes in the whole of that year."""
    parts = _CONDITION.fullmatch(fold(condition).strip())
    assert parts
    sign, wanted = parts[1] or "=", parts[2].strip()
    if sign == "~":
        return lambda value: wanted in fold(value)
    if sign not in _COMPARISONS:
        return lambda value: (fold(value).strip() == wanted) == (sign == "=")
    compare, amount, year = _COMPARISONS[sign], _amount(wanted), _YEAR.fullmatch(wanted)
    date = (int(year[1]),) if year else _date(wanted)

    def test(value: str) -> bool:
        value = fold(value).strip()
        if amount is not None and (own := _amount(value)) is not None:
            return bool(compare(own, amount))
        if date or amount is not None:
            return bool(date and (day := _date(value)) and compare(day[: len(date)], date))
        return bool(value and compare(value, wanted))

    return test


def _amount(text: str) -> float | None:
    found = _AMOUNT.fullmatch(_unambiguous(text))
    return float(found[1] + found[2].replace(",", "")) if found else None


def _date(text: str) -> tuple[int, ...] | None:
    found = _DATE.match(_unambiguous(text))
    return tuple(map(int, filter(None, found.groups()))) if found else None


def _unambiguous(text: str) -> str:
    if _AMBIGUOUS.fullmatch(text):
        raise UserError(
            _(
                "“{value}” can be read in two ways, so it cannot be compared. Dates must be "
                "written as 2010-06-30 and numbers as 1234.5. Or use ~ to match a part of it."
            ).format(value=text)
        )
    return text
