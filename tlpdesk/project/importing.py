"""Brings files into a project: all of them or none, and nothing twice."""

import gc
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.annotation import EMPTY, Annotation, State
from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.corpus.people import Role, name_key
from tlpdesk.corpus.record import Record, refit
from tlpdesk.corpus.resolution import GOLD, contradicts, overlay
from tlpdesk.errors import UserError
from tlpdesk.formats import imported
from tlpdesk.formats.atomic import replacing
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.readers import read_records
from tlpdesk.i18n import _, ngettext
from tlpdesk.progress import Progress, Update
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Draft, Gate, Write
from tlpdesk.project.layouts import keep_layouts, layout_of
from tlpdesk.project.renewing import SUMMARY, Renewal, Renewing, differs
from tlpdesk.project.seeding import follow_columns
from tlpdesk.project.standing import find_person
from tlpdesk.reports.original import Layout
from tlpdesk.store import annotations, documents
from tlpdesk.store.codec import EMPTY_BODY
from tlpdesk.store.documents import Place

ALL_LAYERS = "all"
_IMPORT = "import"


@dataclass(frozen=True)
class Loaded:
    """A file that was read to its end, so that nothing in it can still be malformed."""

    file: InputFile
    records: list[Record]
    layouts: Sequence[Layout] = ()


@contextmanager
def _uncollected() -> Iterator[None]:
    """An import makes no cycles, and looking for them among its rows would take a third of it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_uncollected()
def load_files(files: Sequence[tuple[Path, ReadOptions]], progress: Progress) -> list[Loaded]:
    loaded = []
    for path, options in files:
        progress(Update(None, _("Reading {name}").format(name=path.name)))
        file = InputFile(path, options)
        for source, own in groupby(read_records(file), attrgetter("source")):
            member = InputFile(path / source, options, file.notices, path) if source else file
            records = list(own)
            layouts = () if source else layout_of(file, records[0].meta)
            loaded.append(Loaded(member, records, layouts))
            if source:
                progress(Update(None, _("Reading {name}").format(name=source)))
    return loaded


@_uncollected()
def import_loaded(
    gate: Gate,
    loaded: Sequence[Loaded],
    annotator: str | None,
    overwrite: bool,
    renewal: Renewal,
    progress: Progress,
) -> Change:
    if renewal.replaces and len(loaded) > 1:
        raise UserError(_("Only a file of one document can replace another."))
    # The files of one folder share their notices.
    given = {id(item.file.notices): item.file for item in loaded}.values()
    names = ", ".join((file.folder or file.path).name for file in given)
    title = _("Import {names}").format(names=names)
    with gate.write(title, decides=True) as write:
        work = _Import(write, annotator, overwrite, renewal)
        for item in loaded:
            progress(Update(None, _("Storing {name}").format(name=item.file.name)))
            work.add(item)
        work.finish()
        keep_layouts(write, [own for item in loaded for own in item.layouts])
        follow_columns(write)
        write.change.notices += (notice for file in given for notice in file.notices)
    # The import has succeeded by now, and settings that cannot be written do not undo that.
    with suppress(UserError), replacing(imported.list_file()) as out:
        place = gate.database.location
        # A project that had no files may be a new one in the place of an old.
        earlier = imported.imported_into(place) if work.earlier_files else []
        out.write(imported.listing(place, [*earlier, *(item.file.path for item in loaded)]))
    return write.change


def _clash(file: InputFile, record: Record) -> UserError:
    if is_row_hash(str(record.id)):
        message = _("Another of these files has this row with other text. Import them in turn.")
    else:
        message = _(
            "The id “{id}” is used twice, for different text. Give this one another id: "
            'rename a text file, or import a table with no id column (--id-column "").'
        )
    return file.error(message.format(id=record.id), record.line)


class _Import:
    def __init__(
        self, write: Write, annotator: str | None, overwrite: bool, renewal: Renewal
    ) -> None:
        self._write = write
        self._annotator = annotator
        self._overwrite = overwrite
        self._layers: dict[str | None, str] = {None: GOLD}
        self._incoming: dict[tuple[int, str], tuple[int, Annotation]] = {}
        self._predicted: dict[str, dict[int, tuple[int, Annotation]]] = defaultdict(dict)
        # Rows with no id: their labels so far, and the passages that another file's rows became.
        self._rows: dict[tuple[str, str], Annotation] = {}
        self._foreign: set[int] = set()
        self._new_passages: set[int] = set()
        self._carried: set[int] = set()
        self._counts: Counter[str] = Counter()
        self._renewing = Renewing(write, renewal, self._counts)
        self.earlier_files = documents.source_names(write.db)

    def add(self, item: Loaded) -> None:
        write, file = self._write, item.file
        records = (
            [self._told_apart(file, record) for record in item.records]
            if self._rows
            else item.records
        )
        firsts = _firsts(file, records)
        known = documents.find_documents(write.db, list(firsts))
        if ids := self._renewing.recognise(firsts, known):
            records = [replace(own, id=ids.get(str(own.id), own.id)) for own in records]
            firsts = _firsts(file, records)
            known = {key: stored for key, stored in known.items() if key not in ids}
            known |= documents.find_documents(write.db, list(ids.values()))
        for key, stored in known.items():
            if stored.source not in self.earlier_files and differs(firsts[key], stored.text):
                raise _clash(file, firsts[key])
        if self.earlier_files:
            unknown = [key for key in firsts if key not in known]
            self._counts["removed"] += len(
                documents.find_documents(write.db, unknown, removed=True)
            )
        if held := self._renewing.settle(file, firsts, known):
            records = [record for record in records if str(record.id) not in held]
        new = [record for key, record in firsts.items() if key not in known]
        first_pks: dict[str, int] = {}
        if new:
            pks = documents.add_documents(write.db, file.name, new)
            write.added_documents(document for document, _passage in pks)
            first_pks = {str(record.id): pk for record, (_doc, pk) in zip(new, pks, strict=True)}
            self._new_passages.update(range(pks[0][1], pks[-1][1] + len(new[-1].parts)))
        self._counts.update(documents=len(new), known=len(known))
        if carried := self._renewing.carry(firsts, first_pks):
            write.revise(carried, undoable=False)
            self._carried.update(draft.passage for draft in carried)
        for record in records:
            parts = record.parts
            if parts[0].annotation == EMPTY and (
                len(parts) == 1 or all(part.annotation == EMPTY for part in parts)
            ):
                continue
            key = str(record.id)
            places = known[key].places if key in known else _places(first_pks[key], firsts[key])
            for place, annotation in zip(places, _fit(file, record, places), strict=True):
                if annotation == EMPTY:
                    continue
                if record.model:
                    self._predicted[record.model][place.pk] = place.start, annotation
                    continue
                if is_row_hash(key):
                    self._rows[key, self._layer(record)] = annotation
                    if key in known and self.earlier_files.get(known[key].source) != file.name:
                        self._foreign.add(place.pk)
                entry = (place.start, annotation)
                if self._incoming.setdefault((place.pk, self._layer(record)), entry) != entry:
                    self._repeat(file, record, place, annotation)

    def _told_apart(self, file: InputFile, record: Record) -> Record:
        """With no ids, the same sentence labelled otherwise in another file is another document."""
        other = None if record.model else self._rows.get((str(record.id), self._layer(record)))
        if other and contradicts(other, record.parts[0].annotation):
            return replace(record, id=file.row_id(record.text, file.name))
        return record

    def _repeat(self, file: InputFile, record: Record, place: Place, new: Annotation) -> None:
        """Words may come on one line and spans on another, but two sets of spans are ambiguous."""
        key = place.pk, self._layer(record)
        old = self._incoming[key][1]
        if contradicts(old, new):
            raise file.error(
                _(
                    "“{text}” is labelled twice, differently, for the same annotator. Remove one, "
                    "or import them under two names (--as, or “annotator” in JSONL)."
                ).format(text=record.text[place.start : place.end][:40]),
                record.line,
            )
        self._incoming[key] = place.start, overlay(old, new)

    def _layer(self, record: Record) -> str:
        name = self._annotator or record.annotator
        if name not in self._layers and name is not None:
            if name_key(name) == ALL_LAYERS:
                raise UserError(_("“all” stands for every layer. Give the annotator another name."))
            if name_key(name) == GOLD:
                self._layers[name] = GOLD
            else:
                person = find_person(self._write.db, name)
                self._layers[name] = (person or self._write.add_person(name, Role.ANNOTATOR)).id
        return self._layers[name]

    def finish(self) -> None:
        write, counts, codec = self._write, self._counts, self._write.codec
        blank = self._new_passages - self._carried
        older = list({pk for pk, _layer in self._incoming} - blank)
        heads = annotations.heads(write.db, older)
        taken: list[tuple[int, str, str, Annotation, int]] = []
        for (pk, layer), (start, incoming) in self._incoming.items():
            # The mark knows the same annotation again, even after its labels were renamed here.
            origin = f"{_IMPORT}:{zlib.crc32(msgspec.json.encode(incoming)):x}"
            head = None if pk in blank else heads[pk].get(layer)
            current = codec.decode(head.body, start) if head else EMPTY
            merged = overlay(current, incoming) if head else incoming
            if head and head.body != EMPTY_BODY:
                if _substance(merged) == _substance(current) or (
                    head.origin == origin and not self._overwrite
                ):
                    continue
                if not _displaces(merged, current):
                    origin = head.origin
                elif self._overwrite or (
                    head.origin.startswith(_IMPORT) and pk not in self._foreign
                ):
                    counts["replaced"] += 1
                else:
                    counts["kept"] += 1
                    continue
            taken.append((pk, layer, origin, merged, start))
        guesses = [guess for own in self._predicted.values() for _start, guess in own.values()]
        write.add_labels_of([*(entry[3] for entry in taken), *guesses])
        encode = write.codec.encode
        drafts = [
            Draft(pk, layer, origin, encode(new, start)) for pk, layer, origin, new, start in taken
        ]
        changed = [draft for draft in drafts if draft.passage not in self._new_passages]
        counts["annotated"] = len(changed) - counts["replaced"]
        write.revise(
            [draft for draft in drafts if draft.passage in self._new_passages], undoable=False
        )
        write.revise(changed)
        for model, own in self._predicted.items():
            write.predict(model, {pk: encode(guess, start) for pk, (start, guess) in own.items()})
        counts["predicted"] = len(guesses)
        write.change.notices += self._summary()

    def _summary(self) -> list[str]:
        counts, passages = self._counts, len(self._new_passages)
        lines = [
            _("Imported {documents} with {passages}.").format(
                documents=ngettext("{n:,} document", "{n:,} documents", counts["documents"]).format(
                    n=counts["documents"]
                ),
                passages=ngettext("{n:,} passage", "{n:,} passages", passages).format(n=passages),
            )
        ]
        messages = {
            "known": _("Documents that were already in the project: {n:,}."),
            **SUMMARY,
            "annotated": _("Annotations added to them: {n:,}."),
            "replaced": _("Annotations replaced by the file's: {n:,}."),
            "kept": _(
                "Annotations that differ from the file's, and were kept because they were made in "
                "this project or came from another file: {n:,}. Import with “replace” to take the "
                "file's."
            ),
            "removed": _(
                "Documents that had been removed, and start afresh without their old labels: {n:,}."
            ),
            "predicted": _("Passages with a model's predictions, kept outside the corpus: {n:,}."),
        }
        return lines + [text.format(n=counts[key]) for key, text in messages.items() if counts[key]]


def _firsts(file: InputFile, records: Sequence[Record]) -> dict[str, Record]:
    """Each document's first record, with the metadata of all."""
    firsts: dict[str, Record] = {}
    for record in records:
        first = firsts.setdefault(str(record.id), record)
        if first is not record:
            if record.text != first.text:
                raise _clash(file, record)
            if record.meta:
                firsts[str(record.id)] = replace(first, meta=record.meta | first.meta)
    return firsts


def _places(first_pk: int, record: Record) -> list[Place]:
    return [Place(pk, part.start, part.end) for pk, part in enumerate(record.parts, first_pk)]


def _fit(file: InputFile, record: Record, places: Sequence[Place]) -> list[Annotation]:
    try:
        return refit(record.parts, [(place.start, place.end) for place in places])
    except UserError as error:
        advice = _("The document is split differently here. Join those passages first.")
        raise file.error(f"{error} {advice}", record.line) from error


def _substance(annotation: Annotation) -> tuple[object, ...]:
    return annotation.state, annotation.claims(), annotation.words, annotation.note


def _displaces(new: Annotation, old: Annotation) -> bool:
    return (
        (old.state is not State.TODO and (old.state, old.claims()) != (new.state, new.claims()))
        or old.words not in (None, new.words)
        or old.note not in ("", new.note)
    )
