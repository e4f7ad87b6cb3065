"""The Map tab: one or two pictures of the same points, which share a selection."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QImage

from tlpdesk.gui import files, theme
from tlpdesk.gui.controls import column, field, labelled, panel, row, set_options, text
from tlpdesk.gui.explore.canvas import Canvas, Marks
from tlpdesk.gui.explore.legend import Legend
from tlpdesk.gui.explore.selection import Selection
from tlpdesk.gui.explore.session import Done, Session, Tab, png, wide_choice
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _, pgettext
from tlpdesk.project.explore_map import Colouring, Picture
from tlpdesk.project.explore_points import Topic
from tlpdesk.vectors.spec import Spec

_KINDS = {
    "words": pgettext("vocabulary", "Words"),
    "terms": _("Terms"),
    "entities": _("Entities"),
    "documents": _("Documents"),
    "passages": _("Passages"),
    "occurrences": _("One word's uses"),
}
_COLUMN = "column:"


class MapTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._topic = Topic()
        self._specs: list[Spec] = []
        # Counts the drawings, so that an answer about an older one is dropped.
        self._drawing = 0
        self._wants_clusters = False
        self.kind, self.word = wide_choice(_("Show"), 12, _KINDS), field(_("Word"))
        self.first, self.second = wide_choice(_("By"), 16), wide_choice(_("Beside"), 16)
        self.colour = wide_choice(_("Colour"), 14)
        self.method = wide_choice(_("Layout"), 6, {"tsne": "t-SNE", "pca": "PCA"})
        self._word = panel(labelled(self.word))
        self.canvases = Canvas(_("Map")), Canvas(_("Second map"))
        self.legend, self.message = Legend(), text(role="warning", wrap=True)
        self.selection = Selection(session, self.canvases, self._export)
        others = map(labelled, (self.first, self.second, self.colour, self.method))
        self.setLayout(
            column(
                row(labelled(self.kind), self._word, *others, None),
                self.message,
                (row(*((canvas, 1) for canvas in self.canvases), self.legend), 1),
                self.selection,
                margins=(0, M, 0, 0),
            )
        )
        for part in (self._word, self.message, self.canvases[1]):
            part.hide()
        for box in (self.kind, self.first, self.second, self.method):
            box.activated.connect(self._draw)
        self.word.returnPressed.connect(self._draw)
        self.colour.activated.connect(self._ask_colours)
        self.selection.wants_passages.connect(partial(self._ask, "listed", "passages"))
        for signal in (self.legend.itemClicked, self.legend.itemActivated):
            signal.connect(lambda item: self.selection.pick_group(self.legend.row(item)))

    def basis(self) -> object:
        return self.session.saved.version, self.session.clustering

    def choose_clusters(self) -> None:
        """Show the Subjects tab's clusters when this one is next in sight."""
        self._wants_clusters, self.shown = True, None

    def refresh(self) -> None:
        survey, clustering, specs = (
            self.session.survey,
            self.session.clustering,
            self.session.saved.specs,
        )
        before = self._chosen()
        # Counts of words make a poor map, so the last representation added is the first choice.
        first = next((spec for spec in before[:1] if spec in specs), specs[-1])
        colour = self.colour.currentData() or ("label" if survey.labelled else "cluster")
        if self._wants_clusters and clustering and clustering.spec in specs:
            self.kind.setCurrentIndex(self.kind.findData("documents"))
            first, colour = clustering.spec, "subjects"
        self._specs, self._wants_clusters = specs, False
        titles = [(spec.title, at) for at, spec in enumerate(specs)]
        second = next((specs.index(spec) for spec in before[1:] if spec in specs), -1)
        set_options(self.first, titles, specs.index(first))
        set_options(self.second, [(_("Nothing"), -1), *titles], second)
        colours = [(_("Cluster"), "cluster"), (_("Label"), "label")]
        colours += [(_("Subjects' clusters"), "subjects")] if clustering else []
        set_options(self.colour, colours + [(c, _COLUMN + c) for c in survey.columns], colour)
        self.word.setText(self.word.text() or "".join(survey.words[:1]))
        self._draw()

    def _chosen(self) -> list[Spec]:
        rows = (box.currentData() for box in (self.first, self.second) if box.count())
        return [self._specs[at] for at in rows if at >= 0]

    def _ask(self, key: object, method: str, given: tuple[object, ...], done: Done) -> None:
        drawing = self._drawing

        def if_current(then: Done, answer: Any) -> None:
            if drawing == self._drawing:
                then(answer)

        self.session.vectors.call(
            (self, key),
            "atlas",
            *(method, self._topic, *given),
            done=partial(if_current, done),
            failed=partial(if_current, self._say),
        )

    def _say(self, words: str) -> None:
        self.message.setText(words[:600])
        self.message.setVisible(bool(words))

    def _draw(self) -> None:
        kind = self.kind.currentData()
        topic = Topic(kind, self.word.text().strip() if kind == "occurrences" else "")
        self._drawing += 1
        self._word.setVisible(kind == "occurrences")
        self.canvases[1].setVisible(len(self._chosen()) > 1)
        self._say("")
        if topic != self._topic:
            self._topic = topic
            self._take_names([])
        self._ask("names", "names", (), self._lay_out)

    def _take_names(self, names: list[str]) -> None:
        accent = QColor(theme.colours().accent).rgba()
        self.legend.clear()
        marks = Marks(names, colours=np.full(len(names), accent, np.uint32))
        self.selection.start(marks, self._topic.kind in ("words", "terms", "entities"))

    def _lay_out(self, names: list[str]) -> None:
        if names != self.selection.marks.names:
            self._take_names(names)
        for canvas, spec in zip(self.canvases, self._chosen(), strict=False):
            if canvas.title != spec.title:
                canvas.clear()
            canvas.title = spec.title
            self._ask_picture(canvas, spec)
        self._ask_colours()

    def _ask_picture(self, canvas: Canvas, spec: Spec) -> None:
        def show(picture: Picture) -> None:
            canvas.note = picture.note
            if picture.fraction < 1:
                canvas.note += " " + _("Refining: {share:.0%}").format(share=picture.fraction)
                self._ask_picture(canvas, spec)
            canvas.show_places(picture.places)

        self._ask(canvas, self.method.currentData(), (spec,), show)

    def _ask_colours(self) -> None:
        by = self.colour.currentData()
        method, given = {
            "label": ("by_label", ()),
            "cluster": ("by_cluster", (self._chosen()[0],)),
            "subjects": ("by_clustering", (self.session.clustering,)),
        }.get(by, ("by_column", (by.removeprefix(_COLUMN),)))

        def show(colouring: Colouring) -> None:
            marks = self.selection.marks
            if len(colouring.group_of) == len(marks.names):
                labels = self.session.desk.labels if by == "label" else {}
                marks.colours = self.legend.present(colouring, labels)
                marks.groups, marks.group_of = colouring.groups, colouring.group_of
                self.selection.redraw()

        self._ask("colours", method, given, show)

    def image(self) -> QImage:
        return self.legend.beside([own.grab() for own in self.canvases if not own.isHidden()])

    def pictures(self) -> dict[str, bytes]:
        title = _("Map: {kind}").format(
            kind=f"{self.kind.currentText()} {self._topic.word}".strip()
        )
        return {title: png(self.image())} if len(self.canvases[0].places) else {}

    def _export(self) -> None:
        desk = self.session.desk

        def write(path: Path) -> None:
            given = path, self.session.saved.specs, png(self.image())
            self.session.vectors.call(path, "write_picture", *given, done=desk.say)

        files.choose_target(
            self, _("Export the map"), desk.project.location.beside("-map.png"), write
        )
