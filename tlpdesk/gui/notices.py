"""What the user must hear about a project's file as it is opened and closed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tlpdesk import userdata
from tlpdesk.errors import StorageError, UserError
from tlpdesk.formats.atomic import unused_path
from tlpdesk.gui import files
from tlpdesk.gui.controls import ask
from tlpdesk.gui.desk import Desk
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.location import Location


def give_notices(owner: QWidget, desk: Desk, open_project: Callable[[Location], object]) -> None:
    project, notices = desk.project, list(desk.project.notices)
    if project.read_only:
        words = _("{path} cannot be written where it is, so it is open for reading only.")
        copy = partial(_work_on_copy, owner, desk, open_project)
        desk.say(words.format(path=project.location), _("Work on a copy…"), copy)
        return
    if desk.is_second:
        words = _(
            "{name} is open in another window too. Both save to it, and each shows the other's "
            "changes."
        )
        notices.append(words.format(name=project.location.name))
    if notices:
        desk.say("\n".join(notices))


def _work_on_copy(owner: QWidget, desk: Desk, open_project: Callable[[Location], object]) -> None:
    def copy(target: Path) -> None:
        place = Location.of(target)
        desk.start("copy", _("Copying"), tasks.copy, place, done=lambda _said: open_project(place))

    proposed = userdata.projects_folder() / Path(desk.project.location.address).name
    files.choose_target(owner, _("Work on a copy"), unused_path(proposed), copy, replaces=False)


def complete_file(owner: QWidget, desk: Desk, close: Callable[[], object]) -> None:
    """Close, but ask first where the project's file alone would not hold everything."""
    try:
        desk.project.checkpoint()
    except StorageError as error:
        ask(owner, _("Saved in two files"), str(error), _("Close anyway"), close)
        return
    except UserError:  # A damaged project has been reported, and must still close.
        pass
    close()
