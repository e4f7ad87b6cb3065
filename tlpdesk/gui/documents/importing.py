"""The import dialog, and the question that it asks where text has changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from tlpdesk.formats.preview import Preview
from tlpdesk.gui.controls import Dialog, button, choice, field, set_options, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.documents.reading import ReadingDialog
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.project.change import Change
from tlpdesk.project.renewing import Changed, Renewal


class ImportDialog(ReadingDialog):
    """`then` is called once the files are in."""

    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        paths: list[Path],
        then: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(parent, desk, _("Import"), _("Import"), paths)
        self._annotator = field(_("Annotator's name, if not the corpus"))
        self._annotator.setFixedWidth(260)
        self._replace = QCheckBox(_("Replace labels made in this project"))
        layout = self.for_annotations.layout()
        assert layout is not None
        layout.addWidget(self._annotator)
        layout.addWidget(self._replace)
        self.revises = choice(_("The document that this one revises"))
        self.revises.setMinimumWidth(320)
        self.revises.hide()
        self.extras.addWidget(self.revises)
        self.previewed.connect(self._offer_editions)
        self.accepted.connect(partial(self._start, parent, then))

    def _offer_editions(self, found: Preview) -> None:
        is_one_text = len(self.paths) == 1 and found.is_one_document and not found.annotated
        names = self._desk.project.passages.whole_files() if is_one_text else []
        editions = [(_("Replaces {name}").format(name=name), name) for name in names]
        set_options(self.revises, [(_("A new document"), None), *editions])
        self.revises.setVisible(bool(names))

    def _start(self, parent: QWidget, then: Callable[[], object] | None) -> None:
        desk, slot = self._desk, f"import {self.paths}"
        arguments = self.files(), self._annotator.text().strip() or None, self._replace.isChecked()

        def start(renewal: Renewal) -> None:
            def ended(outcome: Change | str) -> None:
                if isinstance(outcome, str):
                    _ask(parent, outcome, lambda changed: start(replace(renewal, changed=changed)))
                    return
                desk.offer_undo(outcome)
                if then:
                    then()

            desk.start(slot, _("Importing"), tasks.import_files, *arguments, renewal, done=ended)

        start(Renewal(replaces=self.revises.currentData()))


def _ask(parent: QWidget, finding: str, answer: Callable[[Changed], object]) -> None:
    def say(changed: Changed) -> None:
        dialog.reject()
        answer(changed)

    dialog = Dialog(parent, _("Some documents have changed"))
    advice = _(
        "If you take the new, unchanged sentences keep their annotations, and changed ones return "
        "to the queue. If these are other documents that only look alike, keep both."
    )
    dialog.lay_out(
        text(dialog.windowTitle(), "title"),
        text(finding, wrap=True),
        text(advice, "muted", wrap=True),
        confirm=_("Take the new"),
        extra=[
            button(_("Keep the old"), lambda: say("keep")),
            button(_("Keep both"), lambda: say("add")),
        ],
    )
    dialog.setFixedWidth(680)
    dialog.accepted.connect(lambda: answer("replace"))
    dialog.open()
