"""The Reports screen. Each tab is built when it is first shown."""

from collections.abc import Mapping
from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from tlpdesk.gui.controls import column, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.i18n import _

# Each is a module of this package, with a class such as `FailuresTab`. A tab may have a `corner`,
# which stands beside the titles.
_TABS = {"failures": _("What fails"), "routing": _("Routing"), "categories": _("Categories")}


class ReportsScreen(QWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._shared = desk, shared
        self._made: dict[str, QWidget] = {}
        self.bar, self._pages = QTabBar(expanding=False, drawBase=False), QStackedWidget()
        self.bar.setAccessibleName(_("Reports"))
        self.bar.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for title in _TABS.values():
            self.bar.addTab(title)
        self.bar.currentChanged.connect(lambda at: self.tab(list(_TABS)[at]))
        self._corners: dict[str, QWidget] = {}
        self._top = row(text(_("Reports"), "title"), XL, self.bar, None)
        self.setLayout(column(self._top, (self._pages, 1), gap=M, margins=(XL, L, XL, M)))
        self.setFocusProxy(self.bar)

    def tab(self, name: str) -> QWidget:
        """Show it, and give it."""
        if name not in self._made:
            kind = getattr(import_module(f"{__package__}.{name}"), f"{name.title()}Tab")
            self._made[name] = kind(self._desk, self._shared)
            self._pages.addWidget(self._made[name])
            if corner := getattr(self._made[name], "corner", None):
                self._corners[name] = panel(row(corner))
                self._top.addWidget(self._corners[name])
        for own, corner in self._corners.items():
            corner.setVisible(own == name)
        self._pages.setCurrentWidget(self._made[name])
        self.bar.setCurrentIndex(list(_TABS).index(name))
        return self._made[name]

    def showEvent(self, event: QShowEvent) -> None:
        self.tab(list(_TABS)[self.bar.currentIndex()])
