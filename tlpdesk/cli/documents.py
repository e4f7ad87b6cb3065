"""The commands `import` and `export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tlpdesk.cli import options
from tlpdesk.cli.console import progress_bar, say
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _


def import_files(
    project: options.ProjectPath,
    reading: ReadOptions,
    files: Annotated[list[Path] | None, Argument(metavar="FILE...")] = None,
    annotator: Annotated[
        str | None, Option("--as", metavar="NAME", help=_("Whose annotations these are."))
    ] = None,
    scheme: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help=_("Add a scheme: welding, maintenance, or a file.")),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help=_("Overwrite annotations that were made in the project."))
    ] = False,
    changed: options.Changed = None,
    replaces: Annotated[
        str | None, Option(metavar="ID", help=_("The document that this one revises."))
    ] = None,
) -> None:
    from tlpdesk.errors import UserError
    from tlpdesk.project.importing import load_files
    from tlpdesk.project.project import Project
    from tlpdesk.project.renewing import Renewal

    if not files and not scheme:
        raise UserError(_("Name the files to import."))
    said = []
    with progress_bar(_("Importing")) as progress:
        loaded = load_files(
            [(Path(file), reading) for file in options.expanded(files or ())], progress
        )
        opened, is_new = Project.open_or_create(project)
        try:
            with opened:
                if scheme and Path(scheme).suffix:
                    said.append(opened.labels.import_file(scheme))
                elif scheme:
                    opened.labels.add_scheme(scheme)
                if loaded:
                    renewal = Renewal(changed, replaces)
                    said.append(opened.import_loaded(loaded, annotator, replace, progress, renewal))
        except UserError:
            for file in opened.location.files if is_new else ():
                file.unlink()
            raise
    say(*said)


def export(
    source: options.SourcePath,
    out: Annotated[Path, Argument(metavar="OUT")],
    reading: ReadOptions,
    format: Annotated[
        str | None,
        Option(help=_("Such as jsonl, bio, brat or xlsx. Normally OUT's suffix decides.")),
    ] = None,
    layer: Annotated[
        str | None, Option(metavar="NAME|all", help=_("gold, an annotator, a model, or all."))
    ] = None,
    by: Annotated[Literal["word", "character"], Option(help=_("What each tag is for."))] = "word",
) -> None:
    from tlpdesk.formats.atomic import refuse_overwriting
    from tlpdesk.project.source import Source

    found = Source(source, reading)
    refuse_overwriting(out, found.location.files)
    with progress_bar(_("Exporting")), found.project() as project:
        written = project.export(out, format=format, layer=layer, by=by)
    say(*found.notices, written)
