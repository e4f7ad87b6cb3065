"""What fails: a project's items, problems and actions, ranked by count and by cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.formats.sheets import Rows, csv_bytes, write_xlsx
from tlpdesk.i18n import _, pgettext
from tlpdesk.progress import Progress, silent
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate
from tlpdesk.project.layouts import kept_layouts, recalled
from tlpdesk.project.reports_loading import Loaded
from tlpdesk.project.reports_names import Merging, proposals
from tlpdesk.project.reports_setup import keep_setup, kept_setup
from tlpdesk.project.reports_tagging import tag_new
from tlpdesk.reports.failures import Figures
from tlpdesk.reports.guessing import guess_roles, with_parents
from tlpdesk.reports.ledger import Ledger
from tlpdesk.reports.original import Original
from tlpdesk.reports.page import page
from tlpdesk.reports.tables import report_sheets, tagged_rows
from tlpdesk.reports.values import BLANK, RANKS, Events, Failures, Offer, Pick, Setup
from tlpdesk.reports.wording import Gaps
from tlpdesk.store import passages, reports
from tlpdesk.store.database import Connection
from tlpdesk.taggers.model import identify

if TYPE_CHECKING:
    from tlpdesk.project.project import Project

File = str | PathLike[str]

_EVERYTHING = Pick()
_PAGE_BARS, _PAGE_GROUPS = 15, 60
# A column with more values than this is no use to group or filter by in a list.
_MOST_VALUES = 2000


class Reports:
    """A method that is given no `setup` uses the one that the project remembers."""

    def __init__(self, project: "Project", gate: Gate) -> None:
        self._project, self._gate = project, gate
        self._loaded, self._lock = Loaded(gate), RLock()
        self._last: tuple[Setup, Figures] | None = None
        self.progress: Progress = silent

    def kept(self) -> Setup:
        """As it was remembered, less the labels that are gone. No row is read."""
        return kept_setup(self._gate)

    def setup(self) -> Setup:
        """Also less the columns that are gone, which are guessed afresh."""
        return self.fitted(self.kept())

    def fitted(self, setup: Setup) -> Setup:
        """Less the columns that the project does not have."""
        with self._ledger(setup) as (_db, _guessed, ledger):
            return ledger.fitted(setup)

    def remember(self, setup: Setup) -> Change:
        return keep_setup(self._gate, setup)

    def _labels(self, db: Connection) -> list[str]:
        return [name for kind, name in self._gate.codec(db).ids if kind is Kind.SPAN]

    @contextmanager
    def _ledger(self, setup: Setup) -> Iterator[tuple[Connection, Setup, Ledger]]:
        lexicon = self._project.terms.lexicon()
        with self._lock, self._gate.database.read() as db:
            labels = self._labels(db)
            for name in (*(setup.items or ()), *(setup.problems or ()), *(setup.actions or ())):
                if name not in with_parents(labels):
                    message = _("There is no label called “{name}”. The labels are: {names}.")
                    raise UserError(message.format(name=name, names=", ".join(labels) or "–"))
            setup = guess_roles(setup, labels)
            yield db, setup, self._loaded.ledger(db, setup, lexicon, self.progress)

    @contextmanager
    def _figures(self, given: Setup | None) -> Iterator[tuple[Connection, Figures]]:
        with self._ledger(given or self.setup()) as (db, setup, ledger):
            if not self._last or self._last[0] != setup or self._last[1].ledger is not ledger:
                self._last = setup, Figures(ledger, setup)
            yield db, self._last[1]

    def failures(
        self,
        setup: Setup | None = None,
        *,
        top: int = 10,
        groups: Sequence[str] | int = 0,
        find: str = "",
    ) -> Failures:
        """The `top` bars of the whole, and of each group: the first so many, or those named. 0 is
        no limit. `find` lists only the bars with these words. Cells that wait for the answer to
        one of its `questions` are in no figure."""
        with self._figures(setup) as (_db, figures):
            return figures.report(top, groups, find)

    def events(
        self, pick: Pick = _EVERYTHING, setup: Setup | None = None, *, most: int = 500
    ) -> Events:
        """The rows behind a bar, their trend, and the mean time between them. The pick's names
        may be in any spelling that the project knows."""
        with self._figures(setup) as (db, figures):
            view = self._gate.standing(db).view

            def texts(pks: Sequence[int]) -> list[str]:
                return [row.text for row in passages.get_passages(db, view, pks)]

            item = self._loaded.name_of(pick.item)
            detail = self._loaded.detail_of(pick.detail, figures.setup.rank or "items")
            return figures.events(replace(pick, item=item, detail=detail), most, texts)

    def worth_labelling(self, setup: Setup | None = None, count: int = 100) -> list[int]:
        """The ids of the passages whose labels would do the report most good."""
        with self._figures(setup) as (_db, figures):
            return figures.worth_labelling(count)

    def require_answers(self, setup: Setup | None = None) -> None:
        """Refuse to go on while a date or a number can be read in two ways."""
        with self._figures(setup) as (_db, figures):
            figures.require_answers()

    def offer(self, setup: Setup | None = None) -> Offer:
        """What a setup can be made of."""
        with self._figures(setup) as (db, figures):
            ledger = figures.ledger
            months = sorted(set(ledger.months(figures.setup)) - {BLANK})
            labels, alike = with_parents(self._labels(db)), proposals(ledger)
            return Offer(
                labels, list(ledger.cells), *ledger.kinds, months, *alike, len(ledger.findings) > 0
            )

    def values(self, column: str, setup: Setup | None = None) -> list[str]:
        """A column's commonest values."""
        with self._figures(setup) as (_db, figures):
            counts = Counter(figures.ledger.choices(column))
            return [value for value, _count in counts.most_common(_MOST_VALUES)]

    def names(self, setup: Setup | None = None) -> tuple[list[str], list[str]]:
        """The commonest items, and the commonest problems or actions."""
        with self._figures(setup) as (_db, figures):
            found = figures.ledger.findings["item"], figures.findings["detail"]
        items, details = (own.astype(object).value_counts().index[:_MOST_VALUES] for own in found)
        return list(items), list(details)

    def merge(self, groups: Sequence[Sequence[str]], setup: Setup | None = None) -> Change:
        """Make one name of each group's, here and in the graph. Each keeps its first."""
        with self._figures(setup):
            keys = self._loaded.keys
            named = [list(dict.fromkeys(map(self._loaded.name_of, group))) for group in groups]
        if unknown := [name for group in named for name in group if name not in keys]:
            raise UserError(_("Nothing in the report is called “{name}”.").format(name=unknown[0]))
        if not (merged := [[(name, keys[name]) for name in own] for own in named if len(own) > 1]):
            raise UserError(_("Choose two different names to merge."))
        return Merging(self._gate).merge_names(merged)

    def as_before(self, path: File, options: ReadOptions | None = None) -> ReadOptions:
        """How to read a newer export: with the columns and the sheet of the earlier ones."""
        return recalled(kept_layouts(self._gate), Path(path), options or ReadOptions())

    def tag_new(self, model: File | None = None) -> Change:
        """Tag the unfinished passages that the chosen model, or the one in this file, has not. The
        file's predictions then count first, for as long as this project is open. Each set of
        categories that was trained is filled in too."""
        change = self._tag(model)
        if self._project.standing().decides:
            change.notices += self._project.categories.fill_new(self.progress)
        return change

    def _tag(self, model: File | None) -> Change:
        if model:
            kind, name = identify(Path(model))
            if kind.segments:
                raise UserError(_("That model cuts words, and finds no items. Give a tagger."))
            self._loaded.preferred = name
            return tag_new(self._gate, Path(model), name, lambda own: own, self.progress)
        models = self._project.models
        if not (run := models.chosen()):
            raise UserError(
                _("No model is in use. Label a few rows and train one, or give a file (--model).")
            )
        return tag_new(self._gate, models.file(run), run.name, models.renamer(run), self.progress)

    def export(self, path: File, setup: Setup | None = None) -> str:
        """The report of every rank, as XLSX or as HTML by the name's suffix."""
        target = self._target(path, (".xlsx", ".html", ".htm"))
        as_page = target.suffix.lower() != ".xlsx"
        top, groups = (_PAGE_BARS, _PAGE_GROUPS) if as_page else (0, 0)
        with self._figures(setup) as (_db, first):
            first.require_answers()
            parts: list[tuple[Failures, Gaps]] = []
            for rank in dict.fromkeys((first.setup.rank, *RANKS)):
                figures = Figures(first.ledger, replace(first.setup, rank=rank))
                if not parts or len(figures.findings):
                    gaps = figures.gaps(grouped=False) | figures.gaps(grouped=True)
                    parts.append((figures.report(top, groups), gaps))
            trends = first.trends(grouped=not as_page)
        if as_page:
            with replacing(target) as out:
                out.write(page(self._project.location.name, parts, trends[None]))
            return _("Wrote {path}.").format(path=target)
        return _write_sheets(target, report_sheets(parts, trends))

    def export_rows(self, path: File, setup: Setup | None = None) -> str:
        """The original table, with a column for each label and each set of categories."""
        target, layouts = self._target(path, (".csv", ".xlsx")), kept_layouts(self._gate)
        with self._figures(setup) as (db, figures):
            figures.require_answers()
            texts = reports.texts_of(db, figures.ledger.rows["document"].tolist())
            original = Original(layouts, texts, figures.ledger.columns)
            table = tagged_rows(figures, original, self._labels(db))
        return _write_sheets(target, {pgettext("sheet", "Rows"): table})

    def _target(self, path: File, suffixes: Sequence[str]) -> Path:
        target = Path(path)
        refuse_overwriting(target, self._project.location.files)
        if target.suffix.lower() not in suffixes:
            message = _("The name “{name}” must end in {one} or {other}.")
            raise UserError(message.format(name=target.name, one=suffixes[0], other=suffixes[1]))
        return target


def _write_sheets(target: Path, sheets: dict[str, Rows]) -> str:
    words = _("Wrote {path}.").format(path=target)
    with replacing(target) as out:
        if target.suffix.lower() == ".csv":
            out.write(csv_bytes(*sheets.values()))
        elif cut := write_xlsx(out, sheets):
            words += " " + _("Cells too long for Excel, which were cut: {n:,}.").format(n=cut)
    return words
