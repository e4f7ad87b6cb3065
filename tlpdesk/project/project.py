"""`Project`, the documented Python API."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import index
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from msgspec import json
from msgspec.structs import replace

from tlpdesk import userdata
from tlpdesk.corpus.annotation import Annotation, Range, Span, State
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.passage import Passage, Query
from tlpdesk.corpus.record import Record
from tlpdesk.errors import NoProjectError, UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.formats.writers import Unit, Written
from tlpdesk.i18n import _, ngettext
from tlpdesk.location import Location, Place
from tlpdesk.progress import Progress, silent
from tlpdesk.project import boundaries, exporting, importing, undo, writing
from tlpdesk.project.browsing import Passages, checked_row, passage_row
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Draft, Gate
from tlpdesk.project.labels import Labels, starter_scheme
from tlpdesk.project.models import Models
from tlpdesk.project.occurrences import Occurrences
from tlpdesk.project.packs import Packs
from tlpdesk.project.renewing import Changed, Renewal
from tlpdesk.project.review import Review
from tlpdesk.project.standing import Standing
from tlpdesk.project.suggestions import Suggestions
from tlpdesk.project.team import Team
from tlpdesk.project.terms import Terms
from tlpdesk.store import documents, passages, steps
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import LOCK_WAIT_SECONDS, Database, fresh_database, stamps
from tlpdesk.store.passages import CORPUS
from tlpdesk.store.rotation import Backup
from tlpdesk.text.words import Cutter, Segmenter

if TYPE_CHECKING:
    import pandas as pd

    from tlpdesk.project.audit import Audit
    from tlpdesk.project.categories import Categories
    from tlpdesk.project.explore import Explore
    from tlpdesk.project.graph import Graph
    from tlpdesk.project.mining import Mining
    from tlpdesk.project.reports import Reports
    from tlpdesk.project.routing import Routing
    from tlpdesk.project.search import Search

File = str | PathLike[str]


class Project:
    """One project, as one person works on it. Each write is on disk when its call returns, and is
    one undo step. Several threads may share a Project."""

    def __init__(self, database: Database, user: str | None) -> None:
        self.location = database.location
        # What the user should hear about how it was opened, and whether its file can be written.
        self.notices, self.read_only = database.notices, database.read_only
        self.user = user or userdata.user_name()
        self._gate = Gate(database, self.user)
        self.passages = Passages(self._gate)
        self.labels = Labels(self._gate)
        self.terms = Terms(self._gate)
        self.models = Models(self._gate, self.terms)
        self.team = Team(self._gate)
        self.review = Review(self._gate)
        self.packs = Packs(self._gate)
        self.suggestions = Suggestions(self._gate)
        self.occurrences = Occurrences(self._gate, self.segmenter)
        self._segmenter: tuple[Lexicon, Cutter, Segmenter] | None = None

    @classmethod
    def create(cls, path: Place, *, scheme: str | None = None, user: str | None = None) -> Self:
        """`scheme` names a starter: "welding" or "maintenance"."""
        labels = starter_scheme(scheme) if scheme else []
        project = cls(Database(Location.of(path), create=True), user)
        with project._gate.write(None) as write:
            write.add_labels(labels)
        return project

    @classmethod
    def open(
        cls, path: Place, *, user: str | None = None, lock_wait: float = LOCK_WAIT_SECONDS
    ) -> Self:
        """A write waits `lock_wait` seconds for another program's to end."""
        return cls(Database(Location.of(path), create=False, lock_wait=lock_wait), user)

    @classmethod
    def open_or_create(cls, path: Place) -> tuple[Self, bool]:
        """The project, and whether it is new."""
        try:
            return cls.open(path), False
        except NoProjectError:
            return cls.create(path), True

    def close(self) -> None:
        self._gate.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    # These load their libraries on first use.

    @cached_property
    def graph(self) -> "Graph":
        from tlpdesk.project.graph import Graph

        return Graph(self, self._gate)

    @cached_property
    def audit(self) -> "Audit":
        from tlpdesk.project.audit import Audit

        return Audit(self, self._gate)

    @cached_property
    def explore(self) -> "Explore":
        from tlpdesk.project.explore import Explore

        return Explore(self, self._gate)

    @cached_property
    def mining(self) -> "Mining":
        from tlpdesk.project.mining import Mining

        return Mining(self, self._gate)

    @cached_property
    def search(self) -> "Search":
        from tlpdesk.project.search import Search

        return Search(self, self._gate)

    @cached_property
    def reports(self) -> "Reports":
        from tlpdesk.project.reports import Reports

        return Reports(self, self._gate)

    @cached_property
    def routing(self) -> "Routing":
        from tlpdesk.project.routing import Routing

        return Routing(self, self._gate)

    @cached_property
    def categories(self) -> "Categories":
        from tlpdesk.project.categories import Categories

        return Categories(self, self._gate)

    @property
    def version(self) -> int:
        """A number that rises with every write, whoever makes it."""
        with self._gate.database.read() as db:
            return stamps(db).version

    def standing(self) -> Standing:
        """Who the user is here, and what they may do."""
        with self._gate.database.read() as db:
            return self._gate.standing(db)

    def copy_to(self, target: Place) -> None:
        """Copy the whole project, with its history, to a new file or an empty database."""
        self.standing().require_sight()
        with fresh_database(Location.of(target)) as database:
            database.copy_from(self._gate.database)

    def checkpoint(self) -> None:
        """Make the project file complete by itself, without closing it."""
        self._gate.database.checkpoint()

    def back_up(self, check_wanted: Callable[[], object] = lambda: None) -> Backup | None:
        """Add a backup to those in the user's folder, unless nothing has changed since one of
        them. `check_wanted` is called often, and raises to call it off."""
        if self.location.is_server:
            self.standing().require_sight()
        return self._gate.database.back_up(check_wanted)

    def import_files(
        self,
        *paths: File,
        format: str | None = None,
        encoding: str | None = None,
        text_column: str | Sequence[str] | None = None,
        id_column: str | None = None,
        sheet: str | None = None,
        offsets: Literal["code-points", "utf-16"] | None = None,
        annotator: str | None = None,
        replace: bool = False,
        changed: Changed | None = None,
        replaces: str | None = None,
    ) -> Change:
        """All or nothing. `replace` lets the files overwrite annotations that were made here.

        Where a known id has other text, it raises ChangedTextError unless `changed` says what to
        do. `replaces` is the id of the document that this file revises.
        """
        options = ReadOptions(format, encoding, text_column, id_column, False, sheet, offsets)
        loaded = importing.load_files([(Path(path), options) for path in paths], silent)
        return self.import_loaded(loaded, annotator, replace, renewal=Renewal(changed, replaces))

    def import_loaded(
        self,
        loaded: Sequence[importing.Loaded],
        annotator: str | None = None,
        replace: bool = False,
        progress: Progress = silent,
        renewal: Renewal | None = None,
    ) -> Change:
        how = renewal or Renewal()
        return importing.import_loaded(self._gate, loaded, annotator, replace, how, progress)

    def records(self, layer: str | None = None) -> Iterator[Record]:
        return exporting.records(self._gate, layer)

    def layers(self) -> list[str]:
        """Gold, the annotators, and the models that have predictions here."""
        with self._gate.database.read() as db:
            return exporting.layer_names(db)

    def export(
        self,
        path: File,
        *,
        format: str | None = None,
        layer: str | None = None,
        by: Unit | str = Unit.WORD,
    ) -> Written:
        return writing.export(self, Path(path), format, layer, by)

    def export_split(self, folder: File) -> list[str]:
        """Write each side of the split as JSONL and as BIO, and give what BIO left out."""
        return writing.export_split(self, Path(folder))

    def annotate(
        self, passage: Passage, annotation: Annotation | Iterable[Span], title: str = ""
    ) -> Change:
        """Save the user's work on a passage. Bare spans finish it, and replace those it had.

        Raises ConflictError if the passage was changed after it was read.
        """
        if not isinstance(annotation, Annotation):
            annotation = _with_spans(passage.annotation, tuple(annotation))
        with self._gate.write(title or _("Annotate a passage")) as write:
            row, current = checked_row(write, passage, annotation)
            if current != annotation:
                body = write.codec.encode(annotation, row.start)
                write.revise([Draft(row.pk, write.person.layer, "edit", body)])
        return write.change

    def segmenter(self) -> Segmenter:
        """Cuts any text into this project's words."""
        lexicon, base = self.terms.lexicon(), self.models.base_cutter()
        cached = self._segmenter
        if cached is None or cached[0] is not lexicon or cached[1] is not base:
            self._segmenter = cached = lexicon, base, Segmenter(lexicon, base)
        return cached[2]

    def words(self, passage: Passage) -> Sequence[Range]:
        """The words that someone corrected, or else those that the segmenter finds."""
        return passage.annotation.words or self.segmenter()(passage.text)

    def split_passage(self, passage: Passage, at: int) -> Change:
        with self._gate.write(_("Split a passage"), decides=True) as write:
            boundaries.split(write, passage_row(write.db, CORPUS, passage.id), at)
        return write.change

    def join_passage(self, passage: Passage) -> Change:
        """Join it to the next passage of its document."""
        with self._gate.write(_("Join two passages"), decides=True) as write:
            boundaries.join(write, passage_row(write.db, CORPUS, passage.id))
        return write.change

    def remove_documents(
        self, ids: Iterable[str] = (), *, of_passages: Sequence[int] = ()
    ) -> Change:
        with self._gate.write("", decides=True) as write:
            wanted = [ids] if isinstance(ids, str) else list(map(str, ids))
            named = documents.find_documents(write.db, wanted)
            if missing := [id_ for id_ in wanted if id_ not in named]:
                raise UserError(_("There is no document with the id “{id}”.").format(id=missing[0]))
            pks = documents.documents_of(write.db, of_passages) | {
                found.pk for found in named.values()
            }
            before = passages.tally(write.db, CORPUS, write.codec)
            count = write.set_removed(sorted(pks), True)
            after = passages.tally(write.db, CORPUS, write.codec)
            write.change.title = ngettext(
                "Remove {n:,} document", "Remove {n:,} documents", count
            ).format(n=count)
            words = ngettext(
                "Removed {n:,} whole document. Passages: {passages:,}, of them done: {done:,}.",
                "Removed {n:,} whole documents. Passages: {passages:,}, of them done: {done:,}.",
                count,
            )
            done = before.of(State.DONE) - after.of(State.DONE)
            write.change.notices.append(
                words.format(n=count, passages=before.passages - after.passages, done=done)
            )
        return write.change

    def set_meta(self, column: str, values: Mapping[str, object]) -> Change:
        """Set one column of the metadata, by document id."""
        with self._gate.write(
            _("Set the column {name}").format(name=column), decides=True
        ) as write:
            found = documents.find_documents(write.db, list(values))
            write.set_meta(
                {
                    stored.pk: to_json(json.decode(stored.meta) | {column: values[id_]})
                    for id_, stored in found.items()
                }
            )
        return write.change

    def undo(self) -> Change:
        return undo.take_step(self._gate, redo=False)

    def redo(self) -> Change:
        return undo.take_step(self._gate, redo=True)

    def forget_history(self) -> None:
        """Empty the user's undo history. Revisions are kept."""
        with self._gate.write(None) as write:
            steps.forget_steps(write.db, write.person.id)

    def next_step(self, *, redo: bool = False) -> str | None:
        """What undo, or redo, would act on."""
        return undo.next_title(self._gate, redo=redo)

    def passage_frame(self) -> "pd.DataFrame":
        """One row a passage, with a column for each name in the metadata."""
        from tlpdesk.project.frames import passage_frame

        return passage_frame(self.passages)

    def span_frame(self) -> "pd.DataFrame":
        """One row for each span of the finished passages, with offsets into its document."""
        from tlpdesk.project.frames import span_frame

        return span_frame(self.passages.find(Query(state=State.DONE)))


def _with_spans(old: Annotation, spans: tuple[Span, ...]) -> Annotation:
    """A span that stays keeps its relations."""
    # Offsets from a pandas frame are NumPy's integers.
    plain = (replace(span, start=index(span.start), end=index(span.end)) for span in spans)
    wanted = {span.key: span for span in plain}
    kept = old.map_spans(lambda _index, span: wanted.pop(span.key, None))
    return replace(kept, state=State.DONE, spans=(*kept.spans, *wanted.values()))
