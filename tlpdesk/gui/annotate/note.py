"""The note beneath the passage in hand. It shows only while it has text or is being typed."""

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QLineEdit

from tlpdesk.gui.annotate.stage import Stage
from tlpdesk.gui.passage.editor import PassageEditor
from tlpdesk.i18n import _

_PAUSE_MS = 700


class NoteKeeper(QObject):
    def __init__(self, field: QLineEdit, editor: PassageEditor, stage: Stage) -> None:
        super().__init__(stage)
        self._field, self._editor, self._stage = field, editor, stage
        self._hand, self._desk = editor.hand, editor.hand.desk
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._store)
        field.editingFinished.connect(self.save)
        field.textEdited.connect(self._typed)
        field.returnPressed.connect(editor.setFocus)
        self._hand.changed.connect(self._show)

    def edit(self) -> None:
        self._set_visible(True)
        self._field.setFocus()

    def save(self) -> None:
        """Call it before the passage changes, since a click on a button leaves the focus here."""
        self._store()
        if self._field.hasFocus():
            self._editor.setFocus()
        if not self._field.text().strip():
            self._set_visible(False)

    def _show(self) -> None:
        if not self._field.hasFocus():
            self._field.setText(note := self._hand.annotation.note)
            self._set_visible(bool(note))

    def _set_visible(self, visible: bool) -> None:
        if self._field.isHidden() == visible:
            self._field.setVisible(visible)
            self._stage.arrange()

    def _typed(self) -> None:
        self._desk.set_typing(True)
        self._timer.start()

    def _store(self) -> None:
        if self._desk.typing:
            noted = replace(self._hand.annotation, note=self._field.text().strip())
            self._hand.save(noted, _("Edit a note"))
            self._desk.set_typing(False)
