"""Adding a representation: the dialog, the question before a download, and the first build."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from tlpdesk.errors import UserError
from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, ask, button, column, field, labelled, panel, row, text
from tlpdesk.gui.explore.session import Session, wide_choice
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.taggers import pretrained
from tlpdesk.vectors.spec import (
    LIMITS,
    SETTING_TITLES,
    TITLES,
    TRAINED,
    Kind,
    Settings,
    Spec,
    pretrained_spec,
)

_ABOUT: dict[Kind, str] = {
    "encoder": _(
        "General-purpose: it has read a great deal of everyday text, but none of yours. It is "
        "downloaded once, or read from a folder."
    ),
    "file": _(
        "General-purpose word vectors that you have as a file: word2vec, GloVe, fastText or "
        "ConceptNet Numberbatch, as text or binary. A file of several GB is fine."
    ),
    "skipgram": _("word2vec, trained on your text. It learns a word from the words around it."),
    "cbow": _("word2vec, trained on your text. Quicker than skip-gram, but weaker on rare words."),
    "fasttext": _(
        "Trained on your text and on the words' spelling, so that it also knows misspellings and "
        "abbreviations."
    ),
    "lsa": _("Made from your text in seconds. Words are alike if they occur in like passages."),
    "tfidf": _(
        "Matches the very same words, and gives rare ones more weight. It needs no training."
    ),
    "bag": _("Counts the very same words, all with equal weight. It is the simplest baseline."),
    "retrofit": _(
        "Pulls each word's vector towards its neighbours in the project's graph and its aliases, "
        "while keeping it near the original."
    ),
    "concat": _("Joins two or more representations, each with an equal say."),
}
_SENTENCE_MODELS = {pretrained.ENGLISH: "sentence-transformers/all-MiniLM-L6-v2"}
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class AddDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, then: Callable[[Spec], object]) -> None:
        super().__init__(parent, _("Add a representation"))
        self._specs, self._then = session.saved.specs, then
        self.kinds, self.parts = QListWidget(), QListWidget()
        self.kinds.setAccessibleName(_("Kind"))
        for kind in _ABOUT:
            QListWidgetItem(TITLES[kind], self.kinds).setSizeHint(QSize(0, 30))
        self.kinds.setFixedSize(210, 306)
        self.parts.setAccessibleName(_("Representations to join"))
        for spec in self._specs:
            item = QListWidgetItem(spec.title, self.parts)
            item.setCheckState(Qt.CheckState.Unchecked)
            item.setSizeHint(QSize(0, 30))
        titles = {at: spec.title for at, spec in enumerate(self._specs)}
        self.base = wide_choice(_("Vectors to start from"), 20, titles)
        self.base.setCurrentIndex(len(titles) - 1)
        self.spins = {name: QSpinBox(maximum=most) for name, most in LIMITS.items()}
        for name, spin in self.spins.items():
            spin.setAccessibleName(SETTING_TITLES[name])
            spin.setSpecialValueText(_("Auto"))
            spin.setFixedWidth(80)
        self._settings = {name: panel(labelled(spin)) for name, spin in self.spins.items()}
        self.file, self.model = field(_("Vector file")), field(_("A model's name or folder"))
        bert = session.survey.encoder
        sentences = _SENTENCE_MODELS.get(bert, _MULTILINGUAL)
        self.model.setText(sentences)
        offers = (
            button(title, partial(self.model.setText, name), role="link")
            for title, name in (
                (_("Sentence-BERT: small, and best for similar texts"), sentences),
                (_("BERT: larger, and can fill in a blank"), bert),
            )
        )
        choose_file = partial(files.choose_file, self, _("Vector file"), Path.home(), "")
        choose_folder = partial(files.choose_folder, self, _("A model's folder"), Path.home())
        self._pages = {
            "encoder": panel(
                column(
                    _browsable(self.model, _("Folder…"), choose_folder),
                    *(row(offer, None) for offer in offers),
                )
            ),
            "file": _browsable(self.file, _("Choose…"), choose_file),
            "retrofit": panel(labelled(self.base)),
            "concat": panel(labelled(self.parts)),
        }
        self._about, self.fault = text(wrap=True), text(role="error", wrap=True)
        settings = row(*self._settings.values(), None)
        right = column(self._about, *self._pages.values(), settings, None, self.fault, gap=M)
        self.confirm = self.lay_out(
            text(self.windowTitle(), "title"), row(self.kinds, (right, 1), gap=L), confirm=_("Add")
        )
        self.setFixedWidth(720)
        self.kinds.currentRowChanged.connect(self._show_kind)
        self.kinds.setCurrentRow(0)

    @property
    def _kind(self) -> Kind:
        return list(_ABOUT)[self.kinds.currentRow()]

    def _offered(self) -> list[str]:
        lsa = ["dimensions", "min_count"] if self._kind == "lsa" else []
        return list(LIMITS) if self._kind in TRAINED else lsa

    def _show_kind(self) -> None:
        self._about.setText(_ABOUT[self._kind])
        self.fault.clear()
        for name, part in (self._pages | self._settings).items():
            part.setVisible(name == self._kind or name in self._offered())

    def _spec(self) -> Spec:
        kind, specs = self._kind, self._specs
        if kind in ("file", "encoder"):
            source = (self.file if kind == "file" else self.model).text().strip().strip('"')
            return pretrained_spec(source, kind)
        if kind == "retrofit":
            return Spec(kind, parts=tuple(specs[self.base.currentIndex() :][:1]))
        if kind == "concat":
            states = (self.parts.item(at).checkState() for at in range(len(specs)))
            ticked = zip(specs, states, strict=True)
            return Spec(kind, parts=tuple(s for s, on in ticked if on is Qt.CheckState.Checked))
        chosen = {name: value for name in self._offered() if (value := self.spins[name].value())}
        return Spec(kind, settings=Settings(**chosen))

    def accept(self) -> None:
        try:
            spec = self._spec()
        except UserError as error:
            self.fault.setText(str(error))
            return
        super().accept()
        self._then(spec)


def _browsable(
    line: QLineEdit, title: str, choose: Callable[[Callable[[Path], object]], object]
) -> QWidget:
    browse = button(title, lambda: choose(lambda path: line.setText(str(path))))
    return panel(row((labelled(line), 1), column(None, browse)))


def add_representation(parent: QWidget, session: Session) -> None:
    """It joins the project's list only once it has been built, so a faulty file never does."""
    explore = session.desk.project.explore

    def save(spec: Spec) -> None:
        session.save(
            lambda: explore.set_representations([*explore.representations(), spec]),
            _("Added {name}.").format(name=spec.title),
        )

    def build(spec: Spec) -> None:
        session.ask(spec, "build", spec, done=lambda _cost: save(spec))

    def fetch(spec: Spec, missing: list[str]) -> None:
        if not missing:
            build(spec)
            return
        question = _(
            "{names} is not on this PC. It can be downloaded once from huggingface.co, and is "
            "usually 100 to 500 MB. None of your text is sent."
        ).format(names=", ".join(missing))
        download = partial(session.ask, spec, "download", spec, done=lambda _none: build(spec))
        ask(parent, _("Download the model?"), question, _("Download"), download)

    def chosen(spec: Spec) -> None:
        session.ask(spec, "downloads", spec, done=partial(fetch, spec))

    AddDialog(parent, session, chosen).open()
