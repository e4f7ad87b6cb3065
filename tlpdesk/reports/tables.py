"""A failure report as sheets, and the original table with what was found in each row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tlpdesk.formats.sheets import Cell, Rows
from tlpdesk.i18n import _
from tlpdesk.reports import wording
from tlpdesk.reports.dates import as_date
from tlpdesk.reports.failures import Figures
from tlpdesk.reports.original import Original
from tlpdesk.reports.values import MONTH, RANKS, Failures, Month, pair_name

_JOINT = "; "


def report_sheets(
    parts: Sequence[tuple[Failures, wording.Gaps]], trends: dict[str | None, list[Month]]
) -> dict[str, Rows]:
    """`parts` has a report of each rank, and `trends` the months of each group."""
    first = parts[0][0]
    setup = first.setup
    grouped = _("Month") if setup.group == MONTH else setup.group or ""
    about = [*(wording.coverage(report) for report, _gaps in parts)]
    about += [*wording.statements(first)[1:], *wording.method(setup)]
    sheets: dict[str, Rows] = {_("About"): [[line] for line in (_("What fails"), *about)]}
    for report, gaps in parts:
        name, header = RANKS[report.setup.rank or "items"], wording.header(report.setup)
        sheets[name] = [header, *wording.table(report.setup, report.whole, gaps)]
        if report.rankings:
            sheets[_("{what} by {group}").format(what=name, group=grouped)] = [
                [grouped, *header],
                *(
                    [wording.value_name(ranking.group or ""), *cells]
                    for ranking in report.rankings
                    for cells in wording.table(report.setup, ranking, gaps)
                ),
            ]
    width = 3 if setup.amount else 2
    heads = (_("Month"), _("Rows"), setup.amount)[:width]
    lines: dict[str | None, list[Sequence[Cell]]] = {
        group: [(month.name, month.rows, month.amount)[:width] for month in months]
        for group, months in trends.items()
    }
    if whole := lines.pop(None, None):
        sheets[_("Months")] = [heads, *whole]
    if lines:
        each = (
            [wording.value_name(group or ""), *cells]
            for group, own in lines.items()
            for cells in own
        )
        sheets[_("{what} by {group}").format(what=_("Months"), group=grouped)] = [
            [grouped, *heads],
            *each,
        ]
    return sheets


def _joined(count: int, found: Iterable[tuple[int, str]]) -> list[str]:
    names: dict[int, dict[str, None]] = defaultdict(dict)
    for row, name in found:
        names[row][name] = None
    return [_JOINT.join(names.get(row, ())) for row in range(count)]


def tagged_rows(
    figures: Figures, table: Original, labels: Sequence[str]
) -> Iterator[Sequence[Cell]]:
    """The rows that pass the filters, under a header."""
    ledger, setup, count, add = figures.ledger, figures.setup, len(figures.ledger.rows), table.add
    for label in labels:
        own = ledger.mentions[ledger.mentions["label"] == label]
        add(label, _joined(count, zip(own["row"].tolist(), own["name"].tolist(), strict=True)))
    for name, held in ledger.sets.items():
        add(name, ledger.cells[name])
        if any(sure is not None for sure in held.confidences):
            add(_("{name} confidence").format(name=name), held.confidences)
    for rank, chosen in (("problems", setup.problems), ("actions", setup.actions)):
        if chosen:
            own = ledger.findings[ledger.findings["rank"] == rank]
            names = map(pair_name, own["item"].tolist(), own["detail"].tolist())
            title = RANKS["problems" if rank == "problems" else "actions"]
            add(title, _joined(count, zip(own["row"].tolist(), names, strict=True)))
    if setup.amount:
        amounts = [None if np.isnan(own) else own for own in figures.amounts.values.tolist()]
        add(_("{name} as read").format(name=setup.amount), amounts)
    if setup.date:
        days = ["" if np.isnan(own) else str(as_date(own)) for own in figures.days.values.tolist()]
        add(_("{name} as read").format(name=setup.date), days)
    states = [ledger.rows["predicted"], ledger.rows["untagged"]]
    add(_("Labelled by"), np.select(states, [_("model"), ""], _("people")).tolist())
    return table.rows(figures.rows.index)
