"""The key sheet, on which any command can be given another key."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from tlpdesk.gui import commands
from tlpdesk.gui.commands import COMMANDS, key_name
from tlpdesk.gui.controls import Dialog, Item, button, column, literal, panel, row, scroller, text
from tlpdesk.gui.theme import XL, M, S
from tlpdesk.i18n import _

_COLUMNS = 3
_Key = Qt.Key
_MODIFIERS = (_Key.Key_Shift, _Key.Key_Control, _Key.Key_Alt, _Key.Key_Meta, _Key.Key_AltGr)


class KeySheet(Dialog):
    """It changes `chosen`, the user's own keys by command, and then calls `changed`."""

    def __init__(
        self, window: QWidget, chosen: dict[str, str], changed: Callable[[], object]
    ) -> None:
        super().__init__(window, _("Keys"))
        self._window, self._chosen, self._changed = window, chosen, changed
        self._asking = ""
        self.keys: dict[str, QPushButton] = {}
        columns: list[list[Item]] = [[] for _column in range(_COLUMNS)]
        for group, members in groupby(COMMANDS.values(), key=lambda command: command.group):
            shortest = min(columns, key=len)
            shortest.append(text(group, "section"))
            for own in members:
                self.keys[own.id] = key = button("", partial(self._ask, own.id), role="key")
                key.setAccessibleName(own.title)
                key.setAutoDefault(False)
                shortest.append(row(text(own.title), None, key))
            shortest.append(M)
        sheet = scroller(_("Keys"))
        lists = ((column(*items, None, gap=3), 1) for items in columns)
        sheet.setWidget(panel(row(*lists, gap=XL, margins=(0, 0, S, 0))))
        about = _(
            "A label's own key labels the selection. With the mouse: drag to select, with Ctrl by "
            "character; right-click for the labels; drag a selected span's ends to resize it; drag "
            "from one span to another to link them."
        )
        self.status = text(role="muted", wrap=True)
        self.reset = button(_("Restore the usual keys"), self._reset)
        extra: list[Item] = [self.reset, (self.status, 8)]
        self.lay_out(text(about, "muted", wrap=True), (sheet, 1), extra=extra).setFocus()
        self.resize(1100, 660)
        self._show()

    def _show(self, said: str = "") -> None:
        for id_, key in self.keys.items():
            key.setText("…" if id_ == self._asking else literal(key_name(id_)))
        self.status.setText(said or _("Click a key to change it."))
        self.reset.setEnabled(bool(self._chosen))

    def _ask(self, id_: str) -> None:
        self._asking = id_
        self.grabKeyboard()
        words = _("Press the new key for “{command}”, or Esc to leave it.")
        self._show(words.format(command=COMMANDS[id_].title))

    def _reset(self) -> None:
        self._chosen.clear()
        self._apply()

    def _apply(self) -> None:
        commands.use_keys(self._window, self._chosen)
        self._changed()
        self._show()

    def done(self, result: int) -> None:
        self.releaseKeyboard()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._asking:
            super().keyPressEvent(event)
        elif event.key() not in _MODIFIERS:
            id_, self._asking = self._asking, ""
            self.releaseKeyboard()
            key = QKeySequence(event.keyCombination()).toString()
            if event.key() == _Key.Key_Escape or not key:
                self._show()
            elif refusal := commands.refusal(id_, key):
                self._show(refusal)
            else:
                self._chosen[id_] = key
                self._apply()
