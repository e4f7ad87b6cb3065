"""The form that edits a preprocessing recipe."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QPlainTextEdit

from tlpdesk.gui.controls import Dialog, button, column, labelled, menu_button, row, text
from tlpdesk.gui.explore.session import wide_choice
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _
from tlpdesk.vectors.recipe import CODES, SEARCH, STATS, STOP_WORDS, Recipe, Replacement

_ARROW = "=>"
_SWITCHES = {
    "lower_case": _("Lower case"),
    "half_width": _("Half width (Ａ１ as A1)"),
    "aliases": _("Aliases become their term"),
}
_CHOICES = {
    "digits": (
        _("Digits"),
        {"codes": _("Keep only in codes"), "keep": _("Keep"), "delete": _("Delete")},
    ),
    "punctuation": (
        _("Punctuation"),
        {"separate": _("Keep only in codes"), "keep": _("Keep"), "delete": _("Delete")},
    ),
    "forms": (
        _("English words"),
        {"words": _("As written"), "lemmas": _("Lemmas"), "stems": _("Stems")},
    ),
}
_STARTS = {
    _("Keep codes such as P-101A whole"): CODES,
    _("The same, with stems"): SEARCH,
    _("Plain counts: delete digits and punctuation"): STATS,
}


def _rule(line: str) -> Replacement:
    pattern, arrow, new = line.rpartition(_ARROW)
    return Replacement(pattern.strip(), new.strip()) if arrow else Replacement(line.strip())


class RecipeForm(QFrame):
    """`edited` says that `recipe` has changed."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(250)
        self.recipe = CODES
        self.switches = {name: QCheckBox(title) for name, title in _SWITCHES.items()}
        self.choices = {n: wide_choice(title, 8, own) for n, (title, own) in _CHOICES.items()}
        self.stop_words = button(_("Stop words"), self._edit_stop_words)
        self.rules = QPlainTextEdit(placeholderText=r"\bl/?h\b => left", tabChangesFocus=True)
        self.rules.setAccessibleName(_("Replacements, one a line"))
        self.rules.setToolTip(_("A regular expression, then =>, then what takes its place"))
        self.rules.setMinimumHeight(40)
        starts = {title: partial(self._start_from, recipe) for title, recipe in _STARTS.items()}
        self.save = button(_("Save"), role="primary", tip=_("Build all vectors by this recipe"))
        self.setLayout(
            column(
                *self.switches.values(),
                *map(labelled, self.choices.values()),
                self.stop_words,
                (labelled(self.rules), 1),
                row(menu_button(_("Start from"), "", starts), None, self.save),
                gap=6,
                margins=M,
            )
        )
        for switch in self.switches.values():
            switch.clicked.connect(self._read)
        for box in self.choices.values():
            box.activated.connect(self._read)
        self.rules.textChanged.connect(self._read)

    def present(self, recipe: Recipe) -> None:
        self.recipe = recipe
        for name, switch in self.switches.items():
            switch.setChecked(getattr(recipe, name))
        for name, box in self.choices.items():
            box.setCurrentIndex(box.findData(getattr(recipe, name)))
        self.stop_words.setText(_("Stop words: {n:,}…").format(n=len(recipe.stop_words)))
        if self._rules() != recipe.replacements:
            lines = (f"{rule.pattern} {_ARROW} {rule.text}" for rule in recipe.replacements)
            self.rules.blockSignals(True)
            self.rules.setPlainText("\n".join(lines))
            self.rules.blockSignals(False)

    def _rules(self) -> tuple[Replacement, ...]:
        return tuple(_rule(line) for line in self.rules.toPlainText().split("\n") if line.strip())

    def _change(self, recipe: Recipe) -> None:
        self.present(recipe)
        self.edited.emit()

    def _start_from(self, recipe: Recipe) -> None:
        self._change(replace(recipe, replacements=self.recipe.replacements))

    def _read(self) -> None:
        ticked = {name: switch.isChecked() for name, switch in self.switches.items()}
        chosen = {name: box.currentData() for name, box in self.choices.items()}
        self._change(replace(self.recipe, replacements=self._rules(), **ticked, **chosen))

    def _edit_stop_words(self) -> None:
        dialog = Dialog(self, _("Stop words"))
        box = QPlainTextEdit(" ".join(self.recipe.stop_words), tabChangesFocus=True)
        box.setAccessibleName(dialog.windowTitle())
        about = _("These words are dropped. Part them with spaces or new lines.")
        extra = (
            button(_("The built-in list"), lambda: box.setPlainText(" ".join(STOP_WORDS))),
            button(_("None"), box.clear),
        )
        title = text(dialog.windowTitle(), "title")
        dialog.lay_out(title, text(about, "muted"), box, confirm=_("OK"), extra=extra)
        dialog.resize(600, 480)

        def take() -> None:
            words = tuple(dict.fromkeys(box.toPlainText().split()))
            self._change(replace(self.recipe, stop_words=words))

        dialog.accepted.connect(take)
        dialog.open()
