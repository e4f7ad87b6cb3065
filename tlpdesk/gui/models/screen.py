"""The Models screen: train, compare, choose, and put a model to work."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.grid import Grid
from tlpdesk.gui.commands import command_button
from tlpdesk.gui.controls import (
    Line,
    ask,
    button,
    column,
    empty_state,
    menu_button,
    panel,
    row,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.models.evidence import Evidence
from tlpdesk.gui.models.options import Options
from tlpdesk.gui.models.outputs import Outputs
from tlpdesk.gui.models.results import NO_DETAILS, Results
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import XL, L, M
from tlpdesk.i18n import _, ngettext
from tlpdesk.jobs import tasks
from tlpdesk.models import advice, grids
from tlpdesk.models.run import Details, Outcome, Run, best_of
from tlpdesk.models.split import Side
from tlpdesk.models.trial import Sample
from tlpdesk.progress import Update
from tlpdesk.taggers.base import Settings

_COMPARE = "compare"
_RUNS_IN_SIGHT = 5
_RUN_HEIGHT = 26


class ModelsScreen(QStackedWidget):
    def __init__(self, desk: Desk, shared: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._models = desk, desk.project.models
        self.runs: list[Run] = []
        self._in_use: set[str] = set()
        self._texts: list[str] = []
        self._finished = self._compared_on = 0
        self._live: tuple[str, list[float]] = "", []
        self.options, self.results, self.table = Options(), Results(desk), Table(_("Runs"))
        self.table.verticalHeader().setDefaultSectionSize(_RUN_HEIGHT)
        self.outputs = Outputs(self, desk, self.results.curves.pictures)
        self._summary, self.warnings = Line(), text(role="warning", wrap=True)
        self.train = button(_("Train all and compare"), self._compare, icon="train", role="primary")
        self.use = button("", self._toggle_use)
        self._overview = self._lay_out()
        self.evidence = Evidence(desk, lambda: self.setCurrentWidget(self._overview))
        self._empty = empty_state(
            "models",
            _("Models learn from finished passages"),
            _("Label a few passages and finish them with Enter. Then train here, and compare."),
            button(_("Learn words from a segmented file…"), self._segment_from_file),
            command_button(shared, "annotate", _("Annotate"), icon="annotate", role="primary"),
        )
        for page in (self._overview, self.evidence, self._empty):
            self.addWidget(page)
        self.setFocusProxy(self.table)
        self.table.selectionModel().currentRowChanged.connect(self._show_run)
        self.results.asked.connect(self._show_evidence)
        for box in self.options.kinds.values():
            box.toggled.connect(self._survey)
        desk.changed.connect(self.refresh)
        desk.jobs.changed.connect(self._enable)
        desk.jobs.progressed.connect(self._show_live)
        if not list(self._models):
            self._list_runs()
            self._show_run()

    def _lay_out(self) -> QWidget:
        outputs = self.outputs
        self.fold = button(_("Options"), icon="settings")
        self.fold.setCheckable(True)
        self.fold.toggled.connect(self.options.setVisible)
        self.fold.toggled.connect(self._warn)
        segmenter = menu_button(
            _("Segmenter"),
            "words",
            {
                _("Learn from the corrected words"): partial(self._desk.train, "segmenter"),
                _("Learn from a segmented file too…"): self._segment_from_file,
            },
        )
        export = menu_button(
            _("Export"),
            "export",
            {
                _("Report as HTML…"): outputs.report,
                _("Tables as CSV, and plots as PNG…"): outputs.tables,
                _("The selected run's predictions…"): self._with_run(outputs.predictions),
                _("The split, as JSONL and BIO…"): outputs.split,
            },
        )
        self.tag = button(_("Tag the project"), self._with_run(self._tag_project), icon="tags")
        self._for_run = panel(
            row(
                self.use,
                self.tag,
                button(_("Tag a file…"), self._with_run(outputs.tag_file)),
                button(_("Save the model…"), self._with_run(outputs.model)),
                None,
                button(_("Delete"), self._with_run(self._delete), icon="remove", role="flat"),
            )
        )
        title = row(
            text(_("Models"), "title"),
            L,
            (self._summary, 1),
            export,
            segmenter,
            self.fold,
            self.train,
        )
        parts = (title, self.options, self.warnings, self.table, self._for_run, self.results.notice)
        page = panel(column(*parts, (self.results, 1), gap=M, margins=(XL, L, XL, M)))
        self.options.hide()
        self.warnings.hide()
        self.results.notice.hide()
        return page

    def selected(self) -> Run | None:
        index = self.table.currentIndex()
        return self.runs[index.row()] if index.isValid() else None

    def _with_run(self, action: Callable[[Run], object]) -> Callable[[], object]:
        return lambda: (run := self.selected()) and action(run)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        runs, before = list(self._models), self.selected()
        in_use = {run.id for words in (False, True) if (run := self._models.chosen(segments=words))}
        if (runs, in_use) != (self.runs, self._in_use):
            keeps = before in runs and runs[0] == self.runs[0]
            if runs and not self.runs and _COMPARE not in self._desk.jobs.running:
                self.results.setCurrentIndex(0)
            self.runs, self._in_use = runs, in_use
            self._list_runs()
            self.table.selectRow(runs.index(before) if before and keeps else 0)
            self._show_run()
        self.results.curves.show_learning(self._models.last_curve())
        self._survey()

    def _list_runs(self) -> None:
        grid, runs = grids.runs_grid(self.runs), self.runs
        rows: list[list[str | Cell]] = []
        for run, cells in zip(runs, grid.rows, strict=True):
            peers = [other for other in runs if other.test_set == run.test_set and other.scores]
            best = len(peers) > 1 and run.score.f1 == max(other.score.f1 or 0 for other in peers)
            name = Cell(
                cells[0], tip=f"{run.name}\n{run.created}\n{run.settings.base or ''}".strip()
            )
            use = Cell(_("● In use") if run.id in self._in_use else "", colour="accent")
            rows.append([name, use, Cell(cells[1], bold=best), *cells[2:]])
        self.table.fill([grid.header[0], "", *grid.header[1:]], rows, words=2, wide=1)
        self.table.fit_rows(_RUNS_IN_SIGHT)
        self.table.setVisible(bool(runs))
        self._for_run.setVisible(bool(runs))
        self.setFocusProxy(self.table if runs else self.results)
        if not runs:
            self.results.setCurrentIndex(self.results.count() - 1)

    def _survey(self) -> None:
        """Count the corpus, and say what would hold the chosen models back."""
        models, passages, kinds = self._models, self._desk.project.passages, self.options.chosen()

        def survey() -> tuple[list[Sample], Grid[Outcome], list[str], bool]:
            sides = models.split(keep=False)
            samples = [sample for side in Side for sample in sides[side]]
            warnings = advice.warnings(samples, passages.tally().of(State.DISPUTED), kinds)
            return (
                samples,
                grids.split_grid(sides),
                warnings,
                bool(samples or models.samples(words=True)),
            )

        def show(found: tuple[list[Sample], Grid[Outcome], list[str], bool]) -> None:
            samples, split, warnings, has_work = found
            self._texts = [sample.text for sample in samples[:2000]]
            count = ngettext("{n:,} finished passage", "{n:,} finished passages", len(samples))
            self._summary.set_text(count.format(n=len(samples)))
            self.results.split.present(split)
            self.warnings.setText("\n".join(warnings))
            self._finished = len(samples)
            self._warn()
            if self.currentWidget() is not self.evidence:
                self.setCurrentWidget(self._overview if has_work or self.runs else self._empty)
            self._enable()

        self._desk.read(self, survey, show)

    def _warn(self) -> None:
        """Warnings are for before training. Afterwards the results need the room."""
        fresh = self._finished != self._compared_on or self.fold.isChecked()
        self.warnings.setVisible(bool(self.warnings.text()) and fresh)

    def _enable(self) -> None:
        idle = _COMPARE not in self._desk.jobs.running
        self.train.setEnabled(idle and bool(self._texts and self.options.chosen()))

    def _show_run(self) -> None:
        run, models = self.selected(), self._models
        if run is None:
            self._desk.reader.forget(self.results)
            self.results.present(None, [], NO_DETAILS)
            self.results.curves.show_losses("", [])
            return
        words, used = run.segments, run.id in self._in_use
        titles = (
            (_("Use it for words"), _("Go back to jieba"))
            if words
            else (_("Use it for suggestions"), _("Stop suggesting"))
        )
        self.use.setText(titles[used])
        self.tag.setEnabled(not words)
        if _COMPARE not in self._desk.jobs.running:
            self.results.curves.show_losses(run.title, run.losses)

        def show(details: Details) -> None:
            self.results.present(run, self.runs, details)

        self._desk.read(self.results, partial(models.details, run), show)

    def _compare(self) -> None:
        def done(outcome: tuple[list[Run], list[str]]) -> None:
            runs, refusals = outcome
            listed = [run.id for run in self.runs]
            if runs and best_of(runs).id in listed:
                self.table.selectRow(listed.index(best_of(runs).id))
            self._show_run()
            if self.results.currentWidget() is self.results.curves:
                self.results.setCurrentIndex(0)
            if refusals:
                self._desk.fail("\n".join(refusals))
            elif runs:
                best, chosen = best_of(runs), self._desk.chosen
                words = _(
                    "Training has ended. {best} did best on the validation side, and {chosen} "
                    "suggests."
                )
                words = words.format(best=best.title, chosen=(chosen or best).title)
                self._desk.say(f"{words} {advice.run_notice(best)}".strip())

        def start(kinds: list[str], settings: Settings) -> None:
            self._live = "", []
            self._compared_on = self._finished
            self.fold.setChecked(False)
            self._warn()
            self.results.setCurrentWidget(self.results.curves)
            self._desk.start(_COMPARE, _("Training"), tasks.compare, kinds, settings, done=done)

        self.options.confirm(self._texts, start)

    def _show_live(self, slot: str, update: Update) -> None:
        if slot == _COMPARE and update.loss is not None:
            name, losses = self._live
            self._live = update.message, [*(losses if name == update.message else []), update.loss]
            self.results.curves.show_losses(*self._live, update.score)

    def _segment_from_file(self) -> None:
        train = partial(self._desk.train, "segmenter")
        self.outputs.read_file(_("Learn words from a file"), _("Train"), train, "segmented")

    def _toggle_use(self) -> None:
        if (run := self.selected()) and run.id in self._in_use:
            self._desk.write(partial(self._models.choose_none, segments=run.segments))
        elif run:
            self._desk.write(partial(self._models.choose, run))

    def _tag_project(self, run: Run) -> None:
        desk = self._desk

        def done(summary: object) -> None:
            desk.say(summary, _("Export the predictions…"), partial(self.outputs.predictions, run))

        desk.start("tag", _("Tagging"), tasks.tag_project, run, done=done)

    def _delete(self, run: Run) -> None:
        question = _("Deleting {run} frees its model file, so it cannot be undone.").format(
            run=run.title
        )
        delete = partial(self._desk.write, partial(self._models.delete, run))
        ask(self, _("Delete a run"), question, _("Delete"), delete)

    def _show_evidence(self, title: str, outcomes: Sequence[Outcome], name: str) -> None:
        if run := self.selected():
            self.setCurrentWidget(self.evidence)
            names = run.relations | run.given_spans if outcomes[0].on_relations else run.scores
            self.evidence.present(title, run.title, outcomes, name if name in names else "")
