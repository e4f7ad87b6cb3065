"""Writes a project's documents to files."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.people import name_key
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replace_files
from tlpdesk.formats.imported import imported_into
from tlpdesk.formats.writers import WRITERS, Unit, WriteOptions, Written, find_writer
from tlpdesk.i18n import _
from tlpdesk.models.advice import disputed_notice
from tlpdesk.models.split import Side, extend_split, split_key
from tlpdesk.models.trial import Sample
from tlpdesk.project.exporting import passage_record
from tlpdesk.project.importing import ALL_LAYERS

if TYPE_CHECKING:
    from tlpdesk.project.project import Project


def export(
    project: "Project",
    target: Path,
    format: str | None,
    layer: str | None = None,
    by: Unit | str = Unit.WORD,
    rewrite: Callable[[Record], Record] = lambda record: record,
) -> Written:
    """Each record passes through `rewrite` once."""
    refuse_overwriting(target, project.location.files or imported_into(project.location))
    writer = find_writer(target, format)
    if by not in tuple(Unit):
        raise UserError(_("Tags go by “word” or by “character”, not by “{by}”.").format(by=by))
    records: Iterable[Record]
    if writer.split:
        originals = list(project.records(layer))
        records = list(map(rewrite, originals))
        side_of = _sides(project, originals, records)
    else:
        records, side_of = map(rewrite, project.records(layer)), None
    options = WriteOptions(
        project.segmenter(),
        Unit(by),
        bool(project.labels.of_kind(Kind.RELATION)),
        [label for kind in Kind for label in project.labels.of_kind(kind)],
        name_key(layer or "") == ALL_LAYERS,
        side_of,
    )
    written = writer.save(records, target, options)
    if layer is None and (disputed := project.passages.tally().of(State.DISPUTED)):
        written.notices.append(disputed_notice(disputed))
    return written


def _sides(
    project: "Project", originals: list[Record], rewritten: list[Record]
) -> Callable[[str], str]:
    """The project's split, extended to what the layer has finished outside the corpus. A passage
    that was rewritten stays on the side of its original."""
    split = project.models.split(keep=project.standing().decides)
    placed = {split_key(sample.text): side for side in split for sample in split[side]}
    own = [
        Sample(record.text_of(part), part.annotation, meta=record.meta)
        for record in originals
        for part in record.parts
        if part.annotation.state is State.DONE
    ]
    placed |= extend_split(own, placed)
    sides = {
        split_key(new.text_of(new_part)): side
        for old, new in zip(originals, rewritten, strict=True)
        for part, new_part in zip(old.parts, new.parts, strict=True)
        if (side := placed.get(split_key(old.text_of(part))))
    }
    return lambda text: sides.get(split_key(text), Side.TRAIN)


def export_split(project: "Project", folder: Path) -> list[str]:
    options = WriteOptions(project.segmenter())
    notices: list[str] = []

    def files() -> Iterator[tuple[str, bytes]]:
        for side, samples in project.models.split().items():
            passages = project.passages.get([sample.passage for sample in samples])
            records = list(map(passage_record, passages, samples))
            for name in ("jsonl", "bio") if records else ():
                written = WRITERS[name].write(records, out := BytesIO(), options)
                notices.extend(f"{side}.{name}: {notice}" for notice in written.notices)
                yield f"{side}.{name}", out.getvalue()

    replace_files(folder, files())
    return notices
