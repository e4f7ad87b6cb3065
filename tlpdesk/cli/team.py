"""The commands `assign`, `pack`, `merge`, `copy`, `agree` and `adjudicate`."""

import json
from typing import Annotated, Literal

from typer import Argument, Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _


def _share(typed: str) -> float:
    """A fifth is 20%, 20 or 0.2. A bare 1 is everything."""
    try:
        number = float(typed.strip().removesuffix("%"))
    except ValueError:
        raise UserError(_("Write the overlap as a percentage, such as 20%.")) from None
    return number / 100 if "%" in typed or number > 1 else number


def assign(
    project: options.ProjectPath,
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help=_("Annotators. New names are added."))
    ] = None,
    overlap: Annotated[str, Option(help=_("How much goes to two people."))] = "100%",
    limit: Annotated[
        int | None, Option(min=1, help=_("Share out only this many passages."))
    ] = None,
    file: Annotated[
        str | None, Option(metavar="NAME", help=_("Only this imported file's."))
    ] = None,
    giver: Annotated[
        str | None, Option("--from", metavar="NAME", help=_("Reassign what this person has left."))
    ] = None,
    deciders: Annotated[
        list[str] | None,
        Option("--decision-maker", metavar="NAME", help=_("Add a decision-maker.")),
    ] = None,
) -> None:
    from tlpdesk.project.project import Project
    from tlpdesk.project.team import progress_grid

    with Project.open(project) as opened:
        for name in deciders or ():
            say(opened.team.add(name, "decision-maker"))
        if giver:
            say(opened.team.reassign(giver, names or []))
        elif names:
            say(opened.team.assign(names, overlap=_share(overlap), limit=limit, source=file))
        grid = progress_grid(opened.team.progress())
    print_table(grid.header, grid.rows)


def pack(
    project: options.ProjectPath,
    arguments: Annotated[list[str], Argument(metavar="NAME OUT", help=_("With --read-only: OUT."))],
    read_only: Annotated[
        bool, Option("--read-only", help=_("Write the corpus as a copy that cannot be changed."))
    ] = False,
) -> None:
    from tlpdesk.project.project import Project

    if len(arguments) != (1 if read_only else 2):
        raise UserError(_("Give an annotator's name and then a file, or --read-only and a file."))
    with Project.open(project) as opened, progress_bar(_("Packing")):
        packs = opened.packs
        change = packs.read_only_copy(*arguments) if read_only else packs.pack(*arguments)
    say(change)


def merge(
    project: options.ProjectPath,
    packs: Annotated[list[str], Argument(metavar="PACK...")],
    preview: Annotated[bool, Option("--preview", help=_("Only say what would change."))] = False,
) -> None:
    from tlpdesk.project.project import Project

    with Project.open(project) as opened, progress_bar(_("Merging")):
        change = opened.packs.merge(*options.expanded(packs), preview=preview)
    say(change, *([_("This was a preview. Nothing was changed.")] if preview else []))


def copy(
    project: options.ProjectPath,
    target: Annotated[str, Argument(metavar="TARGET", help=_("A new file, or an empty database."))],
) -> None:
    from tlpdesk.location import Location
    from tlpdesk.project.project import Project

    with Project.open(project) as opened, progress_bar(_("Copying")):
        opened.copy_to(target)
    say(_("Copied the project to {path}.").format(path=Location.of(target)))


def agree(
    source: options.SourcePath,
    reading: ReadOptions,
    as_json: options.Json = False,
) -> None:
    from tlpdesk.project.source import Source

    found = Source(source, reading)
    with progress_bar(_("Measuring agreement")), found.project() as project:
        result = project.review.agreement()
    say(*found.notices)
    if not result.passages:
        say(_("No passage has been finished by two annotators, so their agreement is undefined."))
    if as_json:
        print(json.dumps(result.as_dict(), indent=2))
        return
    for grid in (grid for grid in result.grids() if grid.rows):
        print(f"\n{grid.title}\n")
        print_table(grid.header, grid.rows)


def adjudicate(
    project: options.ProjectPath,
    auto: Annotated[Literal["unanimous", "majority", "weighted"], Option(help=_("How to vote."))],
) -> None:
    from tlpdesk.project.project import Project

    with Project.open(project) as opened, progress_bar(_("Adjudicating")) as progress:
        change = opened.review.adjudicate(auto, progress)
    say(change)
