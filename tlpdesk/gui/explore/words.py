"""The Words tab: the recipe with its live preview, and the counts that it gives."""

from functools import partial

from PySide6.QtCore import QTimer

from tlpdesk.gui.controls import Line, column, field, row, text
from tlpdesk.gui.explore.cloud import Cloud
from tlpdesk.gui.explore.frequencies import Frequencies
from tlpdesk.gui.explore.recipe import RecipeForm
from tlpdesk.gui.explore.session import Session, Tab, png, wide_choice
from tlpdesk.gui.tables import Table
from tlpdesk.gui.theme import L, M
from tlpdesk.i18n import _
from tlpdesk.project.explore_words import Counted
from tlpdesk.vectors.recipe import Recipe
from tlpdesk.vectors.statistics import LISTS, Phrase

_TYPING_MS = 300


class WordsTab(Tab):
    needs_survey = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._saved: Recipe | None = None
        self._counted: tuple[Recipe, Counted] | None = None
        self.form, self.example = RecipeForm(), field(_("A text to try the recipe on"))
        self.preview, self.fault = Line(colour="accent"), text(role="warning", wrap=True)
        self.summary, self.phrases = Table(_("Counts")), Table(_("Words and phrases"))
        for table in (self.summary, self.phrases):
            table.verticalHeader().setDefaultSectionSize(26)
            table.setMinimumWidth(240)
            table.setMaximumWidth(380)
        self.listing = wide_choice(_("List"), 16, LISTS)
        self.plot, self.cloud = Frequencies(), Cloud()
        self.plot.setFixedHeight(170)
        trying = row((self.example, 1), text("→", "muted"), (self.preview, 1))
        left = column(self.summary, self.listing, (self.phrases, 1))
        counts = row((left, 4), (column(self.plot, (self.cloud, 1)), 5), gap=L)
        right = column(trying, self.fault, (counts, 1))
        self.setLayout(row(self.form, (right, 1), gap=L, margins=(0, M, 0, 0)))
        self.fault.hide()
        self.form.save.setEnabled(False)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._count)
        self.form.edited.connect(self._follow_edit)
        self.form.save.clicked.connect(self._save)
        self.example.textChanged.connect(self._try)
        self.listing.activated.connect(self._list)
        self.phrases.opened.connect(self._open)
        self.cloud.opened.connect(self._open)

    def refresh(self) -> None:
        if self._saved != (saved := self.session.saved.recipe):
            self._saved = saved
            self.form.present(saved)
        self._try()
        self._count()

    def _follow_edit(self) -> None:
        """A recipe can be saved once it has been through the whole text."""
        self.form.save.setEnabled(False)
        self._try()
        self._pause.start()

    def _refuse(self, reason: str) -> None:
        self.fault.setText(reason[:600])
        self.fault.show()
        self.preview.set_text("")

    def _try(self) -> None:
        def show(tokens: list[str]) -> None:
            self.preview.set_text("  ·  ".join(tokens))

        given = self.form.recipe, self.example.text()
        self.session.words.call("preview", "preview", *given, done=show, failed=self._refuse)

    def _count(self) -> None:
        recipe = self.form.recipe
        show = partial(self._present, recipe)
        self.session.words.call("count", "count", recipe, done=show, failed=self._refuse)

    def _present(self, recipe: Recipe, counted: Counted) -> None:
        if not (self._counted or self.example.text()):
            self.example.setText(counted.example)
            self.example.setCursorPosition(0)
        self._counted = recipe, counted
        self.fault.hide()
        self.form.save.setEnabled(self._saved != recipe == self.form.recipe)
        self.summary.fill(counted.summary.header, counted.summary.rows, least=80)
        self.summary.fit_rows(len(counted.summary.rows))
        self.plot.present(counted.before, counted.after)
        self._list()

    def _listed(self) -> list[Phrase]:
        return self._counted[1].lists[self.listing.currentData()] if self._counted else []

    def _list(self) -> None:
        phrases = self._listed()
        header = ["", _("Weight") if self.listing.currentData() == "keywords" else _("Uses")]
        self.phrases.fill(header, [[own.text, own.figure] for own in phrases], least=80)
        self.cloud.present([(own.text, own.weight) for own in phrases])

    def _open(self, at: int) -> None:
        if self._counted:
            phrase = self._listed()[at]
            show = partial(self.session.list_passages, phrase.text)
            self.session.words.call("listed", "passages_with", self._counted[0], phrase, done=show)

    def _save(self) -> None:
        save = partial(self.session.desk.project.explore.set_recipe, self.form.recipe)
        self.session.save(save, _("Saved the recipe. Vectors and clusters now follow it."))

    def pictures(self) -> dict[str, bytes]:
        drawn = {
            self.listing.currentText(): self.cloud.grab(),
            self.plot.accessibleName(): self.plot.grab(),
        }
        return {title: png(own.toImage()) for title, own in drawn.items() if self._counted}
