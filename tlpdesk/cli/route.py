"""The command `route`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tlpdesk.cli import options
from tlpdesk.cli.console import progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _


def route(
    source: options.SourcePath,
    reading: ReadOptions,
    task: Annotated[
        str | None,
        Argument(metavar="TEXT", help=_("A task, or a file of them. Without it, SOURCE's own.")),
    ] = None,
    column: Annotated[
        str | None, Option(help=_("First learn the dictionaries from this column of SOURCE."))
    ] = None,
    label: Annotated[
        list[str] | None,
        Option(help=_("First propose a department from this label's entities. Repeat it.")),
    ] = None,
    dictionaries: Annotated[
        Path | None, Option(help=_("First take the dictionaries from this table."))
    ] = None,
    export: Annotated[
        Path | None, Option(help=_("Write the dictionaries, as CSV or XLSX."))
    ] = None,
    out: Annotated[
        Path | None, Option(help=_("Write each task's departments, as CSV, XLSX or JSONL."))
    ] = None,
    as_json: options.Json = False,
) -> None:
    import msgspec

    from tlpdesk.formats.atomic import check_writable, refuse_overwriting
    from tlpdesk.project.routing_files import Routed, as_object, names_file, task_record
    from tlpdesk.project.source import Source

    if sum(map(bool, (column, label, dictionaries))) > 1:
        raise UserError(_("Choose one of --column, --label and --dictionaries."))
    found, file = Source(source, reading), Path(task) if task and names_file(task) else None
    for target in filter(None, (out, export)):
        refuse_overwriting(target, [*found.location.files, *filter(None, (file, dictionaries))])
        check_writable(target)
    with progress_bar(_("Routing")) as progress, found.project() as project:
        routing = project.routing
        say(*found.notices)
        if dictionaries:
            say(routing.import_rules(dictionaries))
        elif column or label:
            rules = routing.learn(column, progress) if column else routing.propose(label)
            say(routing.set_rules(rules), *filter(None, [rules.trial]))
        elif not routing.rules().departments:
            words = _("There are no dictionaries yet. Give --column, --label or --dictionaries.")
            raise UserError(words)
        if export:
            routing.export_rules(export)
        if task is None and not (out or as_json) and (column or label or dictionaries or export):
            return
        if task is None or file:
            routed = routing.route_file(file, reading, progress)
            say(routed)
        else:
            routed = Routed([task_record(task)], [routing.route(task)])
    if out:
        routed.write(out)
        return
    for record, own in zip(routed.tasks, routed.routes, strict=True):
        if as_json:
            print(msgspec.json.encode(as_object(record, own)).decode())
        elif task is None or file:
            print(own.verdict, " ".join(own.text.split()), "; ".join(own.reasons), sep="\t")
        else:
            print(own.verdict, *own.reasons, sep="\n  ")
