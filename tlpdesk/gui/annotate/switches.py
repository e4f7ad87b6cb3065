"""The dialog that switches a project's suggestions, and their pretrained encoder, on and off."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, button, column, field, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.theme import XL, S
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.taggers import pretrained

_SAMPLED = 200


class SuggestionsDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, _("Suggestions"))
        self._desk, self._source = desk, desk.project.suggestions
        base, passages = self._source.base, desk.project.passages
        self.enabled = QCheckBox(_("Suggest labels and relations while annotating"))
        self.encodes = QCheckBox(_("Also read the text with a pretrained encoder"))
        self.base = field(_("The encoder's name or folder"))
        self.enabled.setChecked(self._source.enabled)
        self.encodes.setChecked(base is not None)
        sample = passages.get(passages.first() + passages.open_after(None, _SAMPLED))
        self.base.setText(base or pretrained.default_base(p.text for p in sample))
        self._cost = text(role="muted", wrap=True)
        self._cost.setMinimumHeight(40)
        unaided = _(
            "They learn from each passage as it is finished. Switch them off, for everyone in the "
            "project, to measure how well people agree unaided."
        )
        self._where = panel(row((self.base, 1), button(_("Folder…"), self._choose_folder)))
        self.confirm = self.lay_out(
            text(_("Suggestions"), "title"),
            self.enabled,
            row(XL, (text(unaided, "muted", wrap=True), 1), gap=0),
            S,
            self.encodes,
            row(XL, (column(self._where, self._cost), 1), gap=0),
            confirm=_("OK"),
        )
        self.setFixedWidth(560)
        for changed in (self.enabled.toggled, self.encodes.toggled, self.base.textChanged):
            changed.connect(self._explain)
        self.accepted.connect(self._apply)
        self._explain()

    def _wanted_base(self) -> str | None:
        return self.base.text().strip() or None if self.encodes.isChecked() else None

    def _explain(self) -> None:
        base, usable = self._wanted_base(), self.enabled.isChecked() and pretrained.is_installed()
        self.encodes.setEnabled(usable)
        self._where.setEnabled(usable and self.encodes.isChecked())
        words = _("It suggests better, above all for new words, and takes about 1 GB of memory.")
        fetches = bool(base and base != self._source.base and not pretrained.is_available(base))
        if not pretrained.is_installed():
            words = _(
                'It needs the “encoder” extra. In the tlpdesk folder, run: pip install ".[encoder]"'
            )
        elif fetches:
            words = _("It is not on this PC, and will be downloaded from huggingface.co.")
        self._cost.setText(words)
        self.confirm.setText(_("Download") if fetches else _("OK"))

    def _choose_folder(self) -> None:
        files.choose_folder(
            self, _("The encoder's folder"), Path.home(), lambda path: self.base.setText(str(path))
        )

    def _apply(self) -> None:
        desk, source, base = self._desk, self._source, self._wanted_base()
        if self.enabled.isChecked() != source.enabled:
            desk.write(partial(source.enable, self.enabled.isChecked()))
        if base and base != source.base:
            title = _("Preparing the encoder")
            desk.start("live base", title, tasks.use_live_base, base, done=desk.offer_undo)
        elif base != source.base:
            desk.write(partial(source.use_base, None))
