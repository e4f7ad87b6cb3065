"""Guesses which labels and columns a failure report is about, from their names and contents."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from tlpdesk.reports.cells import Cell, Meanings, tidy
from tlpdesk.reports.dates import date_meanings
from tlpdesk.reports.numbers import number_meanings
from tlpdesk.reports.values import Setup

# In this order, since "故障部件" is an item and "故障处理" an action.
_ROLES = {
    "actions": r"\b(action|activit(y|ie)|solution|remed(y|ie)|repair|fix|work done|treatment)s?$"
    r"|措施|动作|处理|处置|维修(方法|方式|内容)?$|解决|操作",
    "items": r"\b(item|object|part|component|equipment|asset|device|machine|assembly|location)s?$"
    r"|[部零元器配组]件|部位|设备(名称)?$|装置|对象",
    "problems": r"\b(problem|state|fault|failure|defect|symptom|issue|damage|undesirable)"
    r"|故障(?!原因|代?码)|问题|缺陷|现象|失效|异常|症状",
}
# The patterns of each list are tried in turn.
_AMOUNTS = (
    r"(actual|total).*cost|cost.*(actual|total)|总费用|实际费用|合计",
    r"\bcosts?\b(?! cent| code| type)|费用|成本(?!中心)|金额|[工料修]费|kosten",
    r"amount|price|spend|expense|价",
    r"downtime|hours|\bhrs\b|duration|工时|时长|停机时间",
)
_DATES = (
    r"fail|malfunc|report|occur|creat|rais|open|故障|发生|报修",
    r"start|开始",
    r"date|time|日期|时间|datum",
)
_DATED = re.compile(r"date|\bday|\btime|\bon$|start|finish|creat|日期|(?<!停机)时间|datum")
_ASSETS = (
    r"^(asset|equipment|machine|vehicle|unit|tag)( (id|no|number|code|name|tag))?$"
    r"|^(设备|资产|机组|车辆)(编号|编码|号|名称)?$|位号|车牌",
    r"asset|equip|machine|vehicle|func.*loc|floc|设备|资产|机台|车型",
)
_SAMPLE = 200


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", tidy(spaced)))


def with_parents(labels: Iterable[str]) -> list[str]:
    """The labels, and the names above them in the hierarchy, each before those below it."""
    paths = (name.split("/") for name in labels)
    above = ("/".join(path[:end]) for path in paths for end in range(1, len(path) + 1))
    return list(dict.fromkeys(above))


def guess_roles(setup: Setup, labels: Sequence[str]) -> Setup:
    found: dict[str, list[str]] = {role: [] for role in _ROLES}
    for name in with_parents(labels):
        taken = (own for listed in found.values() for own in listed)
        if not any(name.startswith(f"{own}/") for own in taken):
            words = _words(name.rpartition("/")[2])
            for role in [role for role, like in _ROLES.items() if re.search(like, words)][:1]:
                found[role].append(name)
    # Schemes that follow ISO 15926 part what goes on ("leaking") from a state ("blown").
    if "state" in map(_words, found["problems"]):
        found["problems"] += [name for name in labels if _words(name) == "process"]
    chosen = {name for role in _ROLES for name in getattr(setup, role) or ()}
    guesses = {
        role: tuple(name for name in names if name not in chosen)
        for role, names in found.items()
        if getattr(setup, role) is None
    }
    return replace(setup, **guesses)


def _sample(cells: Sequence[Cell]) -> list[str]:
    filled = [cell for cell in cells if cell != ""]
    return [text for cell in filled[:: len(filled) // _SAMPLE + 1] if (text := tidy(cell))]


def _mostly(sample: Sequence[str], meanings: Callable[[Cell], Meanings]) -> bool:
    return 2 * sum(bool(meanings(cell[:80])) for cell in sample) > len(sample)


def kinds_of(columns: Mapping[str, Sequence[Cell]]) -> tuple[list[str], list[str]]:
    """The columns that hold numbers, and those that hold dates. Where it could be either, as with
    45356 and 20240305, the name decides."""
    numbers, dates = [], []
    for name, cells in columns.items():
        sample = _sample(cells)
        is_number, is_date = _mostly(sample, number_meanings), _mostly(sample, date_meanings)
        if is_date and (not is_number or _DATED.search(_words(name))):
            dates.append(name)
        elif is_number:
            numbers.append(name)
    return numbers, dates


def _first(names: Sequence[str], patterns: Sequence[str]) -> str:
    return next((name for like in patterns for name in names if re.search(like, _words(name))), "")


def guess_columns(
    setup: Setup, names: Sequence[str], numbers: Sequence[str], dates: Sequence[str]
) -> Setup:
    amount = _first(numbers, _AMOUNTS) if setup.amount is None else setup.amount
    date = _first(dates, (*_DATES, "")) if setup.date is None else setup.date
    others = [name for name in names if name != amount and name not in dates]
    asset = _first(others, _ASSETS) if setup.asset is None else setup.asset
    group = asset if setup.group is None else setup.group
    return replace(setup, amount=amount, date=date, asset=asset, group=group)
