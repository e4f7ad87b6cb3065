"""Numbers as people write them: "1,234.50", "1.234,50", "¥1200", "(300)", "1.2万"."""

import math
import re
from collections.abc import Iterable

from tlpdesk.reports.cells import Cell, Meanings, tidy

_CURRENCY = (
    r"[a-z]{0,3}\$|[¥€£₹₩₽]|人民币|[美欧日]?元|港[币元]|块|kr\.?|zł"
    r"|usd|aud|cad|nzd|sgd|hkd|eur|gbp|chf|cny|rmb|jpy|inr|zar|sek|nok|dkk|pln|brl"
)
_MEASURE = r"h(?:ou)?rs?|h|min(?:ute)?s?|days?|小时|工时|分钟|天|次|个|件|台"
_POWERS = {None: 0, "k": 3, "千": 3, "万": 4, "萬": 4, "百万": 6, "千万": 7, "亿": 8}
_NUMBER = re.compile(
    rf"""(?P<lead>[-−–+(]?)\ ?(?P<before>{_CURRENCY})?\ ?(?P<inner>[-−–(]?)\ ?
    (?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?)(?:e(?P<power>[-+]?\d{{1,2}}))?(?:,-)?
    \ ?(?P<scale>百万|千万|[千万萬亿]|k(?!r))?\ ?(?P<after>{_CURRENCY}|{_MEASURE})?
    \ ?(?P<trail>[-)]?)\ ?(?P<last>{_CURRENCY})?(?:整|(?<=[a-z])\.)?""",
    re.VERBOSE | re.ASCII,
)
# A spreadsheet's accounting format shows zero as a dash after the currency.
_NOUGHT = re.compile(rf"(?:{_CURRENCY}) ?-|- ?(?:{_CURRENCY})")
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
_HOURS_AND_MINUTES = re.compile(
    r"(\d{1,6}) ?(?:h|hrs?|小时) ?([0-5]?\d) ?(?:m|mins?|分钟?)?", re.ASCII
)
# A style is named by its decimal mark. Indian figures are grouped in twos before the last three.
_STYLES = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}'’ ]\d{{2,3}})*[{other}'’ ]\d{{3}})(?:[{mark}](\d*))?"
    )
    for mark, other in (".,", ",.")
}
_GROUPING = re.compile(r"\D")
_SAME_UNIT = {
    "¥": re.compile("元|块|人民币|rmb|cny|jpy|日元"),
    "$": re.compile(r".*\$|[a-z]{2}d|美元|港."),
    "€": re.compile("eur|欧元"),
    "£": re.compile("gbp"),
    "h": re.compile("h.*|.时"),
    "min": re.compile("min.*|分钟"),
    "days": re.compile("day|天"),
}


def number_meanings(cell: Cell) -> Meanings:
    """A duration such as "1:30" or "1h 30m" is in hours."""
    if not isinstance(cell, str):
        return dict.fromkeys(_STYLES, float(cell)) if math.isfinite(cell) else {}
    if not (found := _NUMBER.fullmatch(cell)):
        if clock := _CLOCK.fullmatch(cell) or _HOURS_AND_MINUTES.fullmatch(cell):
            hours = sum(int(part or 0) / 60**at for at, part in enumerate(clock.groups()))
            return dict.fromkeys(_STYLES, hours)
        return dict.fromkeys(_STYLES, 0.0) if _NOUGHT.fullmatch(cell) else {}
    signs = found["lead"].strip("+") + found["inner"] + found["trail"]
    if signs not in ("", "-", "−", "–", "()"):
        return {}
    power = int(found["power"] or 0) + _POWERS[found["scale"]]
    return {
        mark: float(f"{'-' * bool(signs)}0{_GROUPING.sub('', read[1])}.{read[2] or 0}e{power}")
        for mark, style in _STYLES.items()
        if (read := style.fullmatch(found["digits"]))
    }


def units(cells: Iterable[Cell]) -> list[str]:
    """The currencies and measures that the cells name, each under one of its signs."""
    named = set()
    for cell in set(cells):
        if isinstance(cell, str) and cell.strip("0123456789.,- "):
            found = _NUMBER.fullmatch(tidy(cell)[:80])
            named.add(found and (found["before"] or found["after"] or found["last"]))
    return sorted(
        {
            next((sign for sign, same in _SAME_UNIT.items() if same.fullmatch(unit)), unit)
            for unit in filter(None, named)
        }
    )


def shown(value: float | None) -> str:
    """Cents matter only in a small figure."""
    if value is None:
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0:,.2f}".rstrip("0").rstrip(".")
