"""What the window says about itself: the status bar, and the message that comes over it."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QProgressBar, QWidget

from tlpdesk.gui.commands import key_name
from tlpdesk.gui.controls import Dialog, Line, button, literal, meter, panel, row, text
from tlpdesk.gui.desk import Desk, Message
from tlpdesk.gui.theme import SIDEBAR, XS, L, M, S
from tlpdesk.i18n import _
from tlpdesk.progress import Update

_SHOWN_MS = 5000
_MS_PER_CHARACTER = 50
_MOST_LINES, _MOST_CHARACTERS = 8, 900
_WIDEST_TOAST = 720
_ABOVE_BOTTOM = 104
# The status bar, and the margin that every screen leaves above it.
_TALLEST_ON_BAR = 32 + M


class Toast(QFrame):
    """Nothing moves when it comes. Brief news lies on the status bar, where it covers no work.
    The rest floats above, and a failure stays until it is dismissed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "toast")
        self.message = Message("")
        self._text = text(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.offer = button("", self._act, role="link")
        dismiss = button("", self.hide, icon="close", role="flat", tip=_("Dismiss"))
        self.more = button(_("Show all"), self._show_all, role="link")
        self._row = row((self._text, 1), self.more, self.offer, dismiss)
        self.setLayout(self._row)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, message: Message) -> None:
        self.message = message
        words = "\n".join(message.text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES])
        self.more.setVisible(words != message.text)
        self._text.setText(words if words == message.text else words + " …")
        self.offer.setText(literal(message.offer))
        self.offer.setVisible(bool(message.offer))
        self.setProperty("failed", message.failed)
        self.style().polish(self)
        self._timer.stop()
        if not message.failed:
            self._timer.start(
                _SHOWN_MS * (1 + bool(message.offer)) + _MS_PER_CHARACTER * len(words)
            )
        self.place()
        self.show()
        self.raise_()

    def retire(self) -> None:
        if not self.message.failed:
            self.hide()

    def withdraw_offer(self) -> None:
        """Once something else is saved, "Undo" would no longer mean what the message says."""
        if self.message.offer == _("Undo") or self.message.fleeting:
            self.hide()

    def make_way(self) -> None:
        if self.isVisible():
            self.place()

    def place(self) -> None:
        parent = self.parentWidget()
        assert parent is not None
        lines = self._text.text().split("\n")
        widest = max(map(self._text.fontMetrics().horizontalAdvance, lines))
        links = (self.more, self.offer)
        offered = sum(link.sizeHint().width() + S for link in links if not link.isHidden())
        wanted = widest + offered + 80
        bar = parent.findChild(StatusBar)
        if bar and bar.isVisible() and bar.room() > 0 and not self.message.failed:
            width = min(wanted, bar.room())
            if (height := self._height(width, 0)) <= _TALLEST_ON_BAR:
                self.setGeometry(SIDEBAR + S, parent.height() - height, width, height)
                return
        width = min(wanted, _WIDEST_TOAST, parent.width() - 2 * L)
        height = self._height(width, S)
        self.setGeometry(
            (parent.width() - width) // 2, parent.height() - height - _ABOVE_BOTTOM, width, height
        )

    def _height(self, width: int, margin: int) -> int:
        self._row.setContentsMargins(L, margin, S, margin)
        return self.heightForWidth(width)

    def _show_all(self) -> None:
        dialog, notes = Dialog(self.window(), _("Notices")), QPlainTextEdit(readOnly=True)
        notes.setAccessibleName(_("Notices"))
        notes.setPlainText(self.message.text)
        dialog.lay_out((notes, 1))
        dialog.resize(_WIDEST_TOAST, 460)
        dialog.open()

    def _act(self) -> None:
        self.hide()
        if self.message.action:
            self.message.action()


class StatusBar(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "status")
        self.setFixedHeight(32)
        self._desk = desk
        self.saving = Line()
        self.hint = text(role="muted")
        self._jobs = row(gap=L)
        self._meters: dict[str, tuple[QWidget, Line, QProgressBar]] = {}
        self._keys = keys = text(_("{key} all keys").format(key=key_name("keys")), "muted")
        standing = desk.standing
        reader = _("Only looking") if standing.only_looks else _("Read-only copy")
        who = text(reader if standing.read_only else standing.person.name[:40], "muted")
        self.setLayout(
            row(who, (self.saving, 1), self._jobs, self.hint, keys, gap=L, margins=(M, 0, M, 0))
        )
        desk.saving_changed.connect(self._show_saving)
        desk.jobs.changed.connect(self._list_jobs)
        desk.jobs.progressed.connect(self._show_progress)
        self._show_saving()

    def room(self) -> int:
        """How wide a message may be, and leave in sight each job and any failure to save."""
        if self._desk.stalled:
            return 0
        jobs = sum(own.sizeHint().width() + L for own, *_parts in self._meters.values())
        return self.width() - SIDEBAR - 2 * S - (jobs and jobs + self._keys.width() + M)

    def _show_saving(self) -> None:
        desk = self._desk
        self.saving.colour = "danger" if desk.stalled else "muted"
        if desk.stalled:
            self.saving.set_text(
                _("Not saved yet, still trying. {reason}").format(reason=desk.stalled)
            )
        else:
            self.saving.set_text(_("Saving…") if desk.waiting or desk.typing else _("✓ Saved"))

    def _list_jobs(self) -> None:
        running = self._desk.jobs.running
        for slot in self._meters.keys() - running.keys():
            gone = self._meters.pop(slot)[0]
            gone.hide()
            gone.deleteLater()
        for slot, job in running.items():
            if slot not in self._meters:
                title, bar = Line(colour="text"), meter(100)
                title.alignment = Qt.AlignmentFlag.AlignRight
                title.setFixedWidth(250)
                cancel = button(_("Cancel"), partial(self._desk.jobs.cancel, slot), role="link")
                self._meters[slot] = panel(row(title, bar, cancel, gap=XS)), title, bar
                self._jobs.addWidget(self._meters[slot][0])
            self._show_progress(slot, job.update)
        self.hint.setVisible(not running)

    def _show_progress(self, slot: str, update: Update) -> None:
        _panel, title, bar = self._meters[slot]
        name = self._desk.jobs.running[slot].title
        if update.fraction is None:
            title.set_text(update.message or name)
            bar.setRange(0, 0)
        else:
            stage = "" if update.message in name else f" · {update.message}"
            title.set_text(f"{name}{stage} {update.fraction:.0%}")
            bar.setRange(0, 100)
            bar.setValue(int(100 * update.fraction))
