"""The Subjects tab: each representation's clusters of documents, scored in one table."""

from functools import partial
from math import isqrt

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox

from tlpdesk.gui.controls import Line, ask_text, button, column, row, text
from tlpdesk.gui.explore.session import Session, Tab, offer_columns, wide_choice
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _, pgettext
from tlpdesk.project.explore_report import clusters_grid
from tlpdesk.vectors.results import Cluster, Clustering
from tlpdesk.vectors.spec import SUBJECTS, Spec
from tlpdesk.vectors.subjects import MOST_CLUSTERS

_SCORES = {
    "silhouette": _("Silhouette"),
    "homogeneity": _("Homogeneity"),
    "completeness": _("Completeness"),
    "v_measure": _("V-measure"),
}


class SubjectsTab(Tab):
    """`mapped` asks for the chosen clusters on the map."""

    mapped = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # A clustering, or why there is none.
        self.found: dict[Spec, Clustering | str] = {}
        self._clustered: object = None
        self.count = QSpinBox(minimum=0, maximum=MOST_CLUSTERS)
        self.count.setAccessibleName(_("Clusters"))
        self.count.setFixedWidth(80)
        self.column = wide_choice(_("The column that holds the true subjects"), 16)
        self.run = button(pgettext("verb", "Cluster"), self._cluster, icon="train")
        self.scores, self.clusters = Table(_("Scores")), Table(_("Clusters"))
        self.scores.verticalHeader().setDefaultSectionSize(26)
        self.clusters.verticalHeader().setDefaultSectionSize(28)
        self.about, self.note = Line(), Line()
        tip = _("Put each document's cluster in a column of the metadata")
        self.save = button(_("Save as metadata…"), self._save, tip=tip)
        tip = _("Work through the selected cluster, the most typical documents first")
        self.annotate = button(_("Annotate the cluster"), self._visit, icon="annotate", tip=tip)
        self.show_map = button(_("Show on the map"), self.mapped.emit, icon="explore")
        self.setLayout(
            column(
                row(
                    *(text(_("Clusters"), "muted"), self.count, M),
                    *(text(_("Score against"), "muted"), self.column, self.run, M, (self.about, 1)),
                ),
                self.scores,
                (self.clusters, 1),
                row(self.annotate, self.save, self.show_map, M, (self.note, 1)),
                margins=(0, M, 0, 0),
            )
        )
        self.count.lineEdit().returnPressed.connect(self._cluster)
        self.column.activated.connect(self._take_column)
        self.scores.selectionModel().currentRowChanged.connect(self._show_clusters)
        self.clusters.opened.connect(self._list_passages)
        self._present()

    def refresh(self) -> None:
        survey, specs = self.session.survey, self.session.saved.specs
        offer_columns(self.column, survey.categories)
        self.count.setValue(self.count.value() or min(isqrt(survey.documents // 2) + 1, 12))
        self.count.setRange(1, min(survey.documents, MOST_CLUSTERS))
        # Labelling, or saving these very clusters, is no reason to cluster again.
        if (survey.digest, specs) != self._clustered or "" in self.found.values():
            self._cluster()

    def _take_column(self) -> None:
        if values := self.session.survey.categories.get(self.column.currentData()):
            self.count.setValue(values)
        self._cluster()

    def _cluster(self) -> None:
        session = self.session
        self.count.interpretText()
        self._clustered = session.survey.digest, session.saved.specs
        self.found = dict.fromkeys(session.saved.specs, "")
        self._present()
        for spec in self.found:
            given, take = (self.count.value(), self.column.currentData()), partial(self._take, spec)
            session.ask((self, spec), "cluster", spec, *given, done=take, failed=take)

    def _take(self, spec: Spec, found: Clustering | str) -> None:
        if spec in self.found:
            self.found[spec] = found
            self._present()

    def _present(self) -> None:
        names = list(_SCORES)[: None if self.column.currentData() else 1]
        made = [own for own in self.found.values() if isinstance(own, Clustering)]
        # A silhouette says little across representations, so without subjects the default leads.
        best = max(made, key=lambda own: (own.v_measure or 0, own.spec == SUBJECTS), default=None)
        rows: list[list[str | Cell]] = []
        for spec, own in self.found.items():
            values = (getattr(own, name, None) for name in names)
            cells = ["…" if not own else "–" if v is None else f"{v:.3f}" for v in values]
            rows.append(
                [spec.title, *cells[:-1], Cell(cells[-1], bold=own is best and len(names) > 1)]
            )
        self.scores.fill([_("Representation"), *map(_SCORES.__getitem__, names)], rows, wide=None)
        self.scores.fit_rows(5)
        self.scores.selectRow(list(self.found).index(best.spec) if best else 0)
        self._show_clusters()
        self.about.set_text(
            _("A V-measure of 1 means that the clusters are exactly the column's subjects.")
            if len(names) > 1
            else _("A silhouette near 1 means distinct clusters, not true ones.")
        )

    def _show_clusters(self) -> None:
        index = self.scores.currentIndex()
        own = list(self.found.values())[index.row()] if index.isValid() else ""
        self.session.clustering = chosen = own if isinstance(own, Clustering) else None
        for action in (self.annotate, self.save, self.show_map):
            action.setEnabled(chosen is not None)
        if isinstance(own, str):
            self.clusters.fill([""], [[Cell(own, colour="muted")]] if own else [], least=80)
            self.note.set_text("")
            return
        grid = clusters_grid(own)
        self.clusters.fill(grid.header, grid.rows, words=grid.words, wide=1, least=120)
        self.clusters.selectRow(0)
        blank = _("Placed by chance, having no word with a vector: {n:,}.")
        self.note.set_text(blank.format(n=own.blank) if own.blank else "")

    def _chosen(self) -> Cluster | None:
        clustering = self.session.clustering
        return clustering.clusters[self.clusters.currentIndex().row()] if clustering else None

    def _list_passages(self) -> None:
        if cluster := self._chosen():
            self.session.list_passages(cluster.name, cluster.passages)

    def _visit(self) -> None:
        if (cluster := self._chosen()) and cluster.passages:
            self.session.desk.visit.emit(cluster.passages[0], cluster.passages)

    def _save(self) -> None:
        session = self.session

        def save(clustering: Clustering, name: str) -> None:
            work = partial(session.desk.project.explore.save_clusters, clustering, name)
            session.save(work, _("Saved the clusters as the column {name}.").format(name=name))

        if session.clustering:
            about = _("Name the column. One that has this name already is overwritten.")
            ask_text(
                self, _("Save the clusters"), about, "cluster", partial(save, session.clustering)
            )
