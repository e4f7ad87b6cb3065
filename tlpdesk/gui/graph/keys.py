"""The Graph screen's own commands."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from tlpdesk.i18n import _

KEYS = {
    "graph_search": (_("Search or ask"), "/"),
    "graph_back": (_("Go back"), "Alt+Left", "Backspace"),
    "graph_home": (_("Overview"), "Alt+Home"),
    "graph_expand": (_("Expand"), "E"),
    "graph_collapse": (_("Collapse"), "C"),
    "graph_pin": (_("Pin or unpin"), "P"),
    "graph_centre": (_("Start from here"), "S"),
    "graph_path": (_("Find paths to…"), "T"),
    "graph_rename": (_("Rename…"), "F2"),
    "graph_merge": (_("Merge into…"), "M"),
    "graph_split": (_("Split…"), "X"),
    "graph_confirm": (_("Confirm"), "Y"),
    "graph_reject": (_("Reject"), "N"),
    "graph_in": (_("Zoom in"), "+", "="),
    "graph_out": (_("Zoom out"), "-"),
    "graph_fit": (_("Fit the picture"), "0"),
}


def bind(owner: QWidget, handlers: Mapping[str, Callable[[], object]]) -> dict[str, QAction]:
    actions = {}
    for id_, handler in handlers.items():
        title, *keys = KEYS[id_]
        actions[id_] = action = QAction(title, owner, autoRepeat=False)
        action.setShortcuts(list(map(QKeySequence, keys)))
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.setToolTip(f"{title} ({keys[0]})")
        action.triggered.connect(lambda _checked=False, run=handler: run())
        owner.addAction(action)
    return actions
