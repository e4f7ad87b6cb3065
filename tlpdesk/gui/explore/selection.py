"""The bar under the map: search, lasso and zoom, and what can be done with the selected points."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tlpdesk.corpus.lexicon import Term
from tlpdesk.gui.controls import Dialog, Line, button, field, labelled, row, text
from tlpdesk.gui.explore.canvas import Canvas, Marks
from tlpdesk.gui.explore.painting import Indices
from tlpdesk.gui.explore.session import Session, wide_choice
from tlpdesk.gui.theme import XS, S
from tlpdesk.i18n import _, ngettext
from tlpdesk.text.characters import fold

_NAMED = 40


class Selection(QWidget):
    """`wants_passages` gives the arguments of that question, and what to call with its answer."""

    wants_passages = Signal(object, object)

    def __init__(
        self, session: Session, canvases: Sequence[Canvas], export: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session, self._canvases = session, canvases
        self.marks, self._are_words = Marks(), False
        self._folded: list[str] = []
        self.search, self.status = field(_("Find on the map"), search=True), Line()
        self.search.setFixedWidth(180)
        self.lasso = button(_("Lasso"), role="flat", tip=_("Draw round points (Shift and drag)"))
        self.lasso.setCheckable(True)
        self.terms = button(_("Make terms…"), self._make_terms, icon="terms")
        self.export = button("", export, icon="export", tip=_("Export the picture as PNG"))
        views = (
            button(title, partial(self._on_each, action), role="flat", tip=tip)
            for title, action, tip in (
                ("＋", partial(Canvas.zoom, factor=0.7), _("Zoom in (+, or the wheel)")),
                ("－", partial(Canvas.zoom, factor=1 / 0.7), _("Zoom out (-, or the wheel)")),
                (_("Fit"), Canvas.fit, _("Show everything (0)")),
            )
        )
        results = (self.status, 1), self.terms, self.export
        self.setLayout(row(self.search, XS, self.lasso, *views, S, *results, gap=XS))
        for canvas in canvases:
            canvas.picked.connect(self.pick)
            self.lasso.toggled.connect(canvas.set_lassoing)
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(lambda: self.pick(self.marks.found))
        self.redraw()

    def _on_each(self, action: Callable[[Canvas], object]) -> None:
        for canvas in self._canvases:
            action(canvas)

    def start(self, marks: Marks, are_words: bool) -> None:
        """Take new points, which have no places yet."""
        self._session.unlisted.emit()
        self.marks, self._are_words, self._folded = marks, are_words, []
        for canvas in self._canvases:
            canvas.marks = marks
            canvas.clear()
        self._find()

    def redraw(self) -> None:
        marks = self.marks
        self._on_each(Canvas.redraw)
        self.terms.setVisible(self._are_words and bool(len(marks.selected)))
        if len(marks.selected):
            words = _("Selected: {selected:,} of {n:,}")
        elif self.search.text().strip():
            words = _("Found: {found:,}. Enter selects them.")
        else:
            words = _("Points: {n:,}. Click one, or hold Shift and draw round several.")
        counts = {"selected": len(marks.selected), "found": len(marks.found), "n": len(marks.names)}
        self.status.set_text(words.format(**counts) if marks.names else "")

    def _find(self) -> None:
        wanted = fold(self.search.text().strip())
        if wanted and not self._folded:
            self._folded = list(map(fold, self.marks.names))
        found = [at for at, name in enumerate(self._folded) if wanted in name] if wanted else []
        self.marks.found = np.array(found, np.intp)
        if found:
            best = next((at for at in found if self._folded[at] == wanted), found[0])
            self._on_each(lambda canvas: canvas.bring_into_view(best))
        self.redraw()

    def pick_group(self, group: int) -> None:
        self.pick(np.flatnonzero(self.marks.group_of == group), title=self.marks.groups[group])

    def pick(self, points: Indices, adding: bool = False, title: str = "") -> None:
        """Adding points that are all selected already takes them out."""
        marks = self.marks
        if adding:
            again = np.isin(points, marks.selected).all()
            points = (np.setdiff1d if again else np.union1d)(marks.selected, points)
        marks.selected = points
        self.redraw()

        def show(found: tuple[list[int], dict[int, tuple[int, int]]]) -> None:
            if marks.selected is points:
                named = ", ".join(self._names()) if self._are_words else _("Selected on the map")
                self._session.list_passages(title or named, *found)

        if len(points):
            self.wants_passages.emit((points.tolist(),), show)
        else:
            self._session.unlisted.emit()

    def _names(self, most: int | None = _NAMED) -> list[str]:
        return [self.marks.names[at] for at in self.marks.selected[:most]]

    def _make_terms(self) -> None:
        desk, names = self._session.desk, self._names(None)
        title = ngettext("Make {n:,} term", "Make {n:,} terms", len(names)).format(n=len(names))
        dialog, labels = Dialog(self, title), {name: name for name in desk.labels}
        label = wide_choice(_("Label"), 20, {"": _("No label"), **labels})
        shown = ", ".join(self._names())[:600] + ("…" if len(names) > _NAMED else "")
        dialog.lay_out(text(title, "title"), text(shown, wrap=True), labelled(label), confirm=title)
        dialog.setFixedWidth(480)

        def add() -> None:
            terms = [Term(name, label.currentData() or None) for name in names]
            words = _("Terms made: {n:,}.").format(n=len(terms))
            self._session.save(partial(desk.project.terms.add, *terms), words)

        dialog.accepted.connect(add)
        dialog.open()
