"""The key sheet and the About box."""

from importlib.metadata import version
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from tlpdesk import userdata
from tlpdesk.gui.commands import COMMANDS, key_name
from tlpdesk.gui.controls import Dialog, Item, column, panel, row, text
from tlpdesk.gui.theme import XL, M, S
from tlpdesk.i18n import _

_COLUMNS = 3


def show_keys(parent: QWidget) -> None:
    keyed = [command for command in COMMANDS.values() if command.keys]
    columns: list[list[Item]] = [[] for _column in range(_COLUMNS)]
    for group, members in groupby(keyed, key=lambda command: command.group):
        shortest = min(columns, key=len)
        shortest.append(text(group, "section"))
        shortest += (row(text(c.title), None, text(key_name(c.id), "key")) for c in members)
        shortest.append(M)
    sheet = QScrollArea(widgetResizable=True)
    sheet.setWidget(
        panel(
            row(
                *((column(*items, None, gap=3), 1) for items in columns),
                gap=XL,
                margins=(0, 0, S, 0),
            )
        )
    )
    dialog = Dialog(parent, _("Keys"))
    about = _(
        "A label's own key labels the selection. With the mouse: drag to select, with Ctrl by "
        "character; right-click for the labels; drag a selected span's ends to resize it; drag "
        "from one span to another to link them."
    )
    dialog.lay_out(text(about, "muted", wrap=True), (sheet, 1))
    dialog.resize(1040, 660)
    dialog.open()


def show_about(parent: QWidget) -> None:
    dialog = Dialog(parent, _("About tlpdesk"))
    where = text(
        _("Settings, models and the log are in {folder}").format(folder=userdata.folder()),
        "muted",
        wrap=True,
    )
    where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    dialog.lay_out(text(f"tlpdesk {version('tlpdesk')}", "title"), where)
    dialog.setFixedWidth(440)
    dialog.open()
