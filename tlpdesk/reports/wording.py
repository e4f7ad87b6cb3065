"""A failure report in words and tables, which the window, the shell and the files share."""

from collections.abc import Iterator, Mapping

from tlpdesk.formats.sheets import Cell
from tlpdesk.i18n import _, ngettext
from tlpdesk.reports.numbers import shown
from tlpdesk.reports.values import BLANK, MONTH, RANKS, Bar, Events, Failures, Month, Ranking, Setup

Gaps = Mapping[tuple[str | None, str, str], float]

_COVERED = {
    "items": _("{covered:,} of {rows:,} rows name an item"),
    "problems": _("{covered:,} of {rows:,} rows name an item with a problem"),
    "actions": _("{covered:,} of {rows:,} rows name an item with an action"),
}
_DETAILS = {"items": [], "problems": [_("Problem")], "actions": [_("Action")]}


def is_counted(setup: Setup) -> bool:
    return setup.by_count or not setup.amount


def size(setup: Setup, of: Bar | Month) -> float:
    """What it is ranked by."""
    return of.rows if is_counted(setup) else of.amount or 0


def title(setup: Setup) -> str:
    words = _("{what} by count") if is_counted(setup) else _("{what} by {amount}")
    return words.format(what=RANKS[setup.rank or "items"], amount=setup.amount)


def value_name(value: str) -> str:
    return _("(blank)") if value == BLANK else value


def group_title(setup: Setup, group: str | None) -> str:
    if group is None:
        return _("All rows")
    name = value_name(group)
    return name if setup.group == MONTH else f"{setup.group} {name}"


def totals(setup: Setup, of: Ranking | Events | Bar | Month) -> str:
    rows = ngettext("{n:,} row", "{n:,} rows", of.rows).format(n=of.rows)
    return f"{rows}, {setup.amount} {shown(of.amount)}" if setup.amount else rows


def coverage(report: Failures) -> str:
    own, setup = report.coverage, report.setup
    words = _COVERED[setup.rank or "items"].format(covered=own.covered, rows=own.rows)
    if own.share is not None:
        words += _(" ({share:.0%} of {amount})").format(share=own.share, amount=setup.amount)
    rest = ngettext(
        "{n:,} of them rests on predictions.", "{n:,} of them rest on predictions.", own.predicted
    )
    return _("{first}. {second}").format(first=words, second=rest.format(n=own.predicted))


def untagged(report: Failures) -> str:
    count = report.coverage.untagged
    words = ngettext(
        "{n:,} row is neither finished nor tagged.",
        "{n:,} rows are neither finished nor tagged.",
        count,
    )
    return words.format(n=count) if count else ""


def basis(setup: Setup) -> str:
    """The labels, the columns and the filters."""
    parts = {
        _("Item"): ", ".join(setup.items or ()),
        _("Problem"): ", ".join(setup.problems or ()),
        _("Action"): ", ".join(setup.actions or ()),
        _("Sum"): setup.amount,
        _("Date"): setup.date,
        _("Asset"): setup.asset,
    }
    return "  ·  ".join(f"{role} = {name}" for role, name in parts.items() if name)


def filters(setup: Setup) -> str:
    parts = [f"{name} = {value_name(value)}" for name, value in setup.where.items()]
    parts += [_("from {month}").format(month=setup.since)] * bool(setup.since)
    parts += [_("up to {month}").format(month=setup.until)] * bool(setup.until)
    parts += [_("no predictions")] * (not setup.predictions)
    return _("Filters: {filters}.").format(filters=", ".join(parts)) if parts else ""


def statements(report: Failures) -> list[str]:
    """What a reader must know before trusting the figures."""
    lines = [coverage(report), untagged(report), filters(report.setup)]
    return [*filter(None, lines), *(note.text for note in report.notes)]


def method(setup: Setup) -> list[str]:
    return [
        basis(setup),
        _(
            "A row counts once in each bar that it belongs to, in full. The running share and the "
            "totals count each row once, so they can be less than the sum of the bars. Negated "
            "mentions are left out. In the days between events, an asset's rows of one day are "
            "one event."
        ),
    ]


def gap(events: Events) -> str:
    if events.gap is None:
        return _("Too few dated events for a mean time between them.")
    return ngettext(
        "Mean time between events: {days} days ({n:,} interval).",
        "Mean time between events: {days} days ({n:,} intervals).",
        events.gaps,
    ).format(days=days(events.gap), n=events.gaps)


def days(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def header(setup: Setup) -> list[str]:
    names = [_("Item"), *_DETAILS[setup.rank or "items"], _("Rows")]
    names += [setup.amount] if setup.amount else []
    return [*names, _("Predicted rows"), _("Running %"), *[_("Days between")] * bool(setup.date)]


def table(setup: Setup, ranking: Ranking, gaps: Gaps) -> Iterator[list[Cell]]:
    for bar in ranking.bars:
        between = gaps.get((ranking.group, bar.item, bar.detail))
        yield [
            bar.item,
            *[bar.detail] * (setup.rank != "items"),
            bar.rows,
            *[bar.amount] * bool(setup.amount),
            bar.predicted,
            None if bar.reach is None else round(100 * bar.reach, 1),
            *[between and round(between, 1)] * bool(setup.date),
        ]


def printed(cell: Cell) -> str:
    return cell if isinstance(cell, str) else shown(cell)
