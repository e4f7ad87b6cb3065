"""The About box."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tlpdesk import userdata
from tlpdesk.gui.controls import Dialog, text
from tlpdesk.i18n import _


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
