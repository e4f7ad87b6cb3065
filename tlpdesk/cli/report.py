"""The command `report`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _

if TYPE_CHECKING:
    from tlpdesk.project.reports import Reports
    from tlpdesk.reports.values import Events, Failures, Setup

_MONTH = re.compile(r"(\d{4})[-/.](0?[1-9]|1[0-2])")


def _option(metavar: str, words: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=words)


def report(
    source: options.SourcePath,
    reading: ReadOptions,
    newer: Annotated[
        list[Path] | None, _option("FILE", _("First import this newer export."), "--import")
    ] = None,
    changed: options.Changed = None,
    model: Annotated[
        Path | None, _option("MODEL", _("Tag with this file, not the project's model."))
    ] = None,
    out: Annotated[Path | None, _option("FILE", _("Write the report: .xlsx or .html."))] = None,
    rows: Annotated[
        Path | None, _option("FILE", _("Write the table with its labels: .csv or .xlsx."))
    ] = None,
    rank: Annotated[
        Literal["problems", "actions", "items"] | None,
        Option(help=_("Items with their problems, with their actions, or alone.")),
    ] = None,
    amount: Annotated[
        str | None, _option("COLUMN", _('The numbers to add up. "" for none.'), "--sum")
    ] = None,
    count: Annotated[bool, Option("--count", help=_("Rank by rows, not by the sum."))] = False,
    group: Annotated[
        str | None, _option("COLUMN|month", _('Rank within each value. "" for none.'), "--by")
    ] = None,
    top: Annotated[int, Option(min=0, help=_("How many to print of each. 0 prints all."))] = 10,
    history: Annotated[
        str, _option("ITEM", _("Print this item's trend and mean time between events."))
    ] = "",
    where: Annotated[
        list[str] | None, _option("COLUMN=VALUE", _('Only these rows. "" for all.'))
    ] = None,
    since: Annotated[str | None, _option("YYYY-MM", _("The first month."))] = None,
    until: Annotated[str | None, _option("YYYY-MM", _("The last month."))] = None,
    item: Annotated[list[str] | None, _option("LABEL", _("A label that means an item."))] = None,
    problem: Annotated[list[str] | None, _option("LABEL", _("One that means a problem."))] = None,
    action: Annotated[list[str] | None, _option("LABEL", _("One that means an action."))] = None,
    date: Annotated[str | None, _option("COLUMN", _('The dates. "" for none.'))] = None,
    asset: Annotated[str | None, _option("COLUMN", _('The assets. "" for none.'))] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help=_("How to read 05/03/24."))
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, Option(help=_("The decimal mark, for cells such as 1.234."))
    ] = None,
    predictions: Annotated[
        bool | None, Option(help=_("Whether to tag what is new, and count what models found."))
    ] = None,
    remember: Annotated[
        bool, Option("--remember", help=_("Keep these settings in the project."))
    ] = False,
    as_json: options.Json = False,
) -> None:
    import msgspec
    from msgspec.structs import replace

    from tlpdesk.formats.atomic import check_writable, refuse_overwriting
    from tlpdesk.project.importing import load_files
    from tlpdesk.project.renewing import Renewal
    from tlpdesk.project.source import Source
    from tlpdesk.reports import wording
    from tlpdesk.reports.values import Pick

    found = Source(source, reading)
    if (newer or remember) and not found.is_project:
        raise UserError(_("--import and --remember need a project. Make one with `import`."))
    for target in filter(None, (out, rows)):
        refuse_overwriting(target, [*found.location.files, *(newer or ())])
        check_writable(target)
    labels = {"items": item, "problems": problem, "actions": action}
    given: dict[str, Any] = {
        **{role: tuple(filter(None, names)) for role, names in labels.items() if names},
        "rank": rank,
        "predictions": predictions,
        "date": date,
        "asset": asset,
        "group": group,
        "since": _month(since),
        "until": _month(until),
        "amount": amount,
        "by_count": count or (False if amount else None),
    }
    given = {name: value for name, value in given.items() if value is not None}
    with progress_bar(_("Reporting")) as progress, found.project() as project:
        own, standing = project.reports, project.standing()
        own.progress = progress
        say(*found.notices)
        if newer:
            loaded = load_files([(file, own.as_before(file, reading)) for file in newer], progress)
            say(project.import_loaded(loaded, progress=progress, renewal=Renewal(changed)))
        wants = own.kept().predictions if predictions is None else predictions
        if model or (wants and standing.decides and project.models.chosen()):
            say(own.tag_new(model))
        setup = _setup(own, given, where, date_order, decimal)
        made = own.failures(setup, top=top)
        _check(own, setup, made)
        if remember:
            own.remember(setup)
        say(wording.basis(made.setup), *wording.statements(made))
        if out:
            say(own.export(out, setup))
        if rows:
            say(own.export_rows(rows, setup))
        events = own.events(Pick(item=history), replace(setup, rank="items")) if history else None
    if events and not events.rows:
        raise UserError(_("No row names the item “{name}”.").format(name=history))
    if as_json:
        print(msgspec.json.encode(events or made).decode())
    elif events:
        _print_history(made.setup, events)
    elif not (out or rows):
        _print(made)


def _month(typed: str | None) -> str | None:
    if not typed:
        return typed
    if not (found := _MONTH.fullmatch(typed.strip())):
        raise UserError(_("“{typed}” is no month. Write it as 2024-03.").format(typed=typed))
    return f"{found[1]}-{found[2]:0>2}"


def _setup(
    own: "Reports",
    given: dict[str, Any],
    where: list[str] | None,
    date_order: str | None,
    decimal: str | None,
) -> "Setup":
    """The remembered settings, with those of the command line over them."""
    from msgspec.structs import replace

    from tlpdesk.formats.table import column_key
    from tlpdesk.reports.values import MONTH

    kept = own.setup()
    known = {"month": MONTH} | {column_key(name): name for name in own.offer(kept).columns}

    def column(typed: str) -> str:
        return typed if typed in known.values() else known.get(column_key(typed), typed)

    given |= {
        key: column(given[key]) for key in given.keys() & {"amount", "date", "asset", "group"}
    }
    if where:
        if any(pair and "=" not in pair for pair in where):
            raise UserError(_("Write --where as COLUMN=VALUE."))
        pairs = (pair.partition("=") for pair in where if pair)
        given["where"] = {column(name): value for name, _equals, value in pairs}
    setup = replace(kept, **given)
    if date_order or decimal:
        guessed = own.failures(setup, top=1, groups=[]).setup
        answers = (guessed.date, date_order), (guessed.amount, decimal)
        setup = replace(setup, styles=setup.styles | {k: v for k, v in answers if k and v})
    return setup


def _check(own: "Reports", setup: "Setup", made: "Failures") -> None:
    if not made.setup.items and (labels := own.offer(setup).labels):
        message = _("Say which label means an item (--item). The labels are: {names}.")
        raise UserError(message.format(names=", ".join(labels)))
    for name, value in setup.where.items() if not made.coverage.rows else ():
        if value not in (values := own.values(name, setup)):
            message = _("No row has “{value}” under {name}. Its commonest values are: {values}.")
            raise UserError(message.format(value=value, name=name, values=", ".join(values[:12])))
    if made.coverage.untagged == made.coverage.rows > 0 and not made.coverage.covered:
        raise UserError(
            _("No row is labelled or tagged. Label a few and train a model, or give one (--model).")
        )
    own.require_answers(setup)


def _print(made: "Failures") -> None:
    from tlpdesk.reports import wording
    from tlpdesk.reports.numbers import shown

    setup = made.setup
    for ranking in (made.whole, *made.rankings):
        print(f"\n{wording.group_title(setup, ranking.group)}: {wording.totals(setup, ranking)}")
        sums = [setup.amount] if setup.amount else []
        lines = [
            [
                bar.name,
                f"{bar.rows:,}",
                *(shown(bar.amount) for _name in sums),
                f"{bar.predicted:,}",
                "–" if bar.reach is None else f"{bar.reach:.1%}",
            ]
            for bar in ranking.bars
        ]
        if lines:
            header = [wording.title(setup), _("Rows"), *sums, _("Predicted"), _("Running")]
            print_table(header, lines)


def _print_history(setup: "Setup", events: "Events") -> None:
    from tlpdesk.reports import wording
    from tlpdesk.reports.numbers import shown

    print(f"{wording.totals(setup, events)}. {wording.gap(events)}")
    sums = [setup.amount] if setup.amount else []
    lines = [
        [month.name, f"{month.rows:,}", *(shown(month.amount) for _name in sums)]
        for month in events.trend
        if month.rows
    ]
    if lines:
        print_table([_("Month"), _("Rows"), *sums], lines)
