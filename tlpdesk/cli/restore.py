"""The command `restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tlpdesk.cli.console import say
from tlpdesk.errors import UserError
from tlpdesk.i18n import _


def restore(
    project: Annotated[
        str | None,
        Argument(
            metavar="[PROJECT]",
            help=_("Where the project is or was, or a backup's file. Without it, all are listed."),
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=_("A new file. By default, NAME-restored.tlp."))
    ] = None,
    number: Annotated[
        int, Option("--backup", min=1, metavar="N", help=_("Which of the list. 1 is the newest."))
    ] = 1,
    listing: Annotated[bool, Option("--list", help=_("Only list the backups."))] = False,
) -> None:
    from tlpdesk.formats.atomic import unused_path
    from tlpdesk.project import backups

    if project and project.endswith(".tlp.gz"):
        out = out or unused_path(Path(Path(project).stem))
        backups.restore(Path(project), out)
        say(_("Wrote {path}.").format(path=out))
        return
    found = backups.backups_of(project)
    if not found:
        raise UserError(
            _(
                "{path} has no backups on this PC. “tlpdesk restore” lists those of all projects."
            ).format(path=project)
            if project
            else _("There are no backups on this PC. The window makes them as you work.")
        )
    if listing or not project:
        for place in dict.fromkeys(backup.project for backup in found):
            print(place)
            for at, backup in enumerate(backups.backups_of(place), 1):
                when, why, size = backups.describe(backup)
                print(f"{at:4}  {when}  {size:>10}  {why}".rstrip())
        return
    if number > len(found):
        raise UserError(_("Choose a backup from 1 to {n}. --list shows them.").format(n=len(found)))
    backup = found[number - 1]
    out = out or backups.proposed_path(backup)
    backups.restore(backup, out)
    words = _("Restored the backup of {when} as {path}.")
    say(words.format(when=backups.describe(backup)[0], path=out))
