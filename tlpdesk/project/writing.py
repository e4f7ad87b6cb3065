"""Writes a project's documents to files."""

from pathlib import Path
from typing import TYPE_CHECKING

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.people import name_key
from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.writers import WRITERS, Unit, WriteOptions, Written, find_writer
from tlpdesk.i18n import _
from tlpdesk.models.advice import disputed_notice
from tlpdesk.project.exporting import passage_record
from tlpdesk.project.importing import ALL_LAYERS

if TYPE_CHECKING:
    from tlpdesk.project.project import Project


def export(
    project: "Project", target: Path, format: str | None, layer: str | None, by: Unit | str
) -> Written:
    refuse_overwriting(target, project.location.files)
    writer = find_writer(target, format)
    if by not in tuple(Unit):
        raise UserError(_("Tags go by “word” or by “character”, not by “{by}”.").format(by=by))
    if writer.tags and name_key(layer or "") == ALL_LAYERS:
        raise UserError(_("Tags hold one layer at a time. Choose one, or export JSONL."))
    options = WriteOptions(
        project.segmenter(), Unit(by), bool(project.labels.of_kind(Kind.RELATION))
    )
    with replacing(target) as out:
        written = writer.write(project.records(layer), out, options)
    if layer is None and (disputed := project.passages.tally().of(State.DISPUTED)):
        written.notices.append(disputed_notice(disputed))
    return written


def export_split(project: "Project", folder: Path) -> list[str]:
    options = WriteOptions(project.segmenter())
    notices: list[str] = []
    for side, samples in project.models.split().items():
        passages = project.passages.get([sample.passage for sample in samples])
        records = list(map(passage_record, passages, samples))
        for name in ("jsonl", "bio") if records else ():
            with replacing(Path(folder, f"{side}.{name}")) as out:
                written = WRITERS[name].write(records, out, options)
            notices += (f"{side}.{name}: {notice}" for notice in written.notices)
    return notices
