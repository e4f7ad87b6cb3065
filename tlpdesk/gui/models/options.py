"""The training options, which fold away, and the question before a download."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame, QSpinBox, QWidget

from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, button, column, field, labelled, row, text
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.taggers import pretrained
from tlpdesk.taggers.base import Settings
from tlpdesk.taggers.registry import KINDS, Kind


class Options(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.kinds = {k.name: QCheckBox(k.title) for k in KINDS.values() if not k.segments}
        for box in self.kinds.values():
            box.setChecked(True)
        self.batch_size, self.epochs, self.seed = QSpinBox(), QSpinBox(), QSpinBox()
        self.rate = QDoubleSpinBox(decimals=5, singleStep=0.0005, maximum=1)
        for spin, name in (
            (self.batch_size, _("Batch size")),
            (self.rate, _("Learning rate")),
            (self.epochs, _("Most epochs")),
            (self.seed, _("Seed")),
        ):
            spin.setAccessibleName(name)
            spin.setFixedWidth(116)
            spin.setSpecialValueText("" if spin is self.seed else _("Automatic"))
        for whole in (self.batch_size, self.epochs, self.seed):
            whole.setMaximum(9999)
        self.base = field(_("Pretrained encoder"))
        self.base.setPlaceholderText(_("Chosen by language, or a name or a folder"))
        browse = button(_("Folder…"), self._choose_base)
        self.vectors = field(_("Word vectors for the BiLSTMs"))
        self.vectors.setPlaceholderText(_("None, or a file such as Explore exports"))
        choose = button(_("File…"), self._choose_vectors)
        note = _("Batch size, learning rate and epochs are for the neural models.")
        if not pretrained.is_installed():
            self.kinds["encoder"].setChecked(False)
            for part in (self.kinds["encoder"], self.base, browse):
                part.setEnabled(False)
            note = _("The encoder needs the “encoder” extra, which is not installed.")
        numbers = map(labelled, (self.batch_size, self.rate, self.epochs, self.seed))
        self.setLayout(
            column(
                row(*self.kinds.values(), None, text(note, "muted"), gap=L),
                row(
                    *numbers,
                    (labelled(self.base), 1),
                    column(None, browse),
                    (labelled(self.vectors), 1),
                    column(None, choose),
                ),
                margins=M,
            )
        )

    def chosen(self) -> list[Kind]:
        return [KINDS[name] for name, box in self.kinds.items() if box.isChecked()]

    def settings(self) -> Settings:
        return Settings(
            self.seed.value(),
            self.batch_size.value() or None,
            self.rate.value() or None,
            self.epochs.value() or None,
            self.base.text().strip() or None,
            # Windows puts quotes around a path that is copied.
            vectors=self.vectors.text().strip().strip('"') or None,
        )

    def _choose_base(self) -> None:
        title = _("The folder of a pretrained encoder")
        files.choose_folder(self, title, Path.home(), lambda path: self.base.setText(str(path)))

    def _choose_vectors(self) -> None:
        title = _("A file of word vectors")
        files.choose_file(self, title, Path.home(), "", lambda p: self.vectors.setText(str(p)))

    def confirm(self, texts: Sequence[str], then: Callable[[list[str], Settings], object]) -> None:
        """Give `then` the kinds and their settings, once any download has been agreed to."""
        kinds, settings = [kind.name for kind in self.chosen()], self.settings()
        base = settings.base or pretrained.default_base(texts)
        if "encoder" not in kinds or pretrained.is_available(base) or not pretrained.is_name(base):
            then(kinds, replace(settings, base=base))
            return
        dialog = _DownloadDialog(
            self, base, lambda: then([k for k in kinds if k != "encoder"], settings)
        )
        dialog.without.clicked.connect(lambda: self.kinds["encoder"].setChecked(False))
        dialog.accepted.connect(lambda: then(kinds, replace(settings, base=base, download=True)))
        dialog.open()


class _DownloadDialog(Dialog):
    def __init__(self, parent: QWidget, base: str, without: Callable[[], object]) -> None:
        super().__init__(parent, _("Download the encoder?"))
        question = _(
            "The encoder starts from the pretrained model {name}, which is not on this PC. It can "
            "be downloaded once from huggingface.co, and is usually several hundred MB. None of "
            "your text is sent."
        )
        self.without = button(_("Train the others"), self.reject)
        self.without.clicked.connect(lambda: without())
        self.lay_out(
            text(question.format(name=base), wrap=True), confirm=_("Download"), extra=[self.without]
        )
        self.setFixedWidth(480)
