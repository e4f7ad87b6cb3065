"""Starts the application. An unexpected error is logged, and the window stays up."""

import logging
import os
import signal
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtWidgets import QApplication

from tlpdesk import userdata
from tlpdesk.errors import UserError
from tlpdesk.gui.language import translate_qt
from tlpdesk.gui.threads import explain
from tlpdesk.gui.window import Window
from tlpdesk.i18n import _
from tlpdesk.location import Location


def _start_log() -> None:
    with suppress(OSError):
        userdata.folder().mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(userdata.folder() / "tlpdesk.log", "a", 1_000_000, 1, "utf-8")
        logging.basicConfig(handlers=[file], format="%(asctime)s %(name)s %(message)s")


def run(project: str | None) -> int:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise UserError(
            _("There is no display for the window. “tlpdesk --help” lists the commands.")
        )
    location = Location.of(project) if project else None
    _start_log()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = QApplication(["tlpdesk"])
    translate_qt(app)
    window = Window()

    def report(_kind: type, error: BaseException, _trace: TracebackType | None) -> None:
        window.fail(explain(error))

    sys.excepthook = report
    window.show()
    if location:
        window.open_project(location)
    return app.exec()
