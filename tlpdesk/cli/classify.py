"""The command `classify`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _


def classify(
    source: options.SourcePath,
    reading: ReadOptions,
    column: Annotated[
        str | None, Option(help=_("Take the categories from this partly filled column."))
    ] = None,
    name: Annotated[
        str | None, Option("--set", help=_("The set of categories, if there are several."))
    ] = None,
    representation: Annotated[
        str | None, Option(help=_("Such as skipgram, a vector file or a model's folder."))
    ] = None,
    out: Annotated[
        Path | None, Option(help=_("Write each passage's category, as CSV, XLSX or JSONL."))
    ] = None,
    as_json: options.Json = False,
) -> None:
    import msgspec

    from tlpdesk.formats.atomic import check_writable, refuse_overwriting
    from tlpdesk.project.seeding import set_name
    from tlpdesk.project.source import Source
    from tlpdesk.reports.classification import category_grid

    found = Source(source, reading)
    if out:
        refuse_overwriting(out, found.location.files)
        check_writable(out)
    with progress_bar(_("Classifying")) as progress, found.project() as project:
        categories = project.categories
        if column:
            found.notices.append(str(categories.seed(column)))
        result = categories.train(set_name(column) if column else name, representation, progress)
        grid = category_grid(categories.holders(result.set), result)
        if out:
            categories.export(out, result.set)
    say(*found.notices, result, _("Blanks filled in: {n:,}.").format(n=result.filled))
    if as_json:
        fields = "set", "representation", "labelled", "filled", "accuracy", "baseline"
        summary = {own: getattr(result, own) for own in fields}
        summary["categories"] = {own: score.as_dict() for own, score in result.scores.items()}
        print(msgspec.json.encode(summary).decode())
    elif str(out) != "-":
        print_table(grid.header, grid.rows)
