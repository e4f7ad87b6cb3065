"""The table of formats that `export` writes. Whatever a format cannot carry is counted."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tlpdesk.corpus.record import Record
from tlpdesk.corpus.tags import TagScheme
from tlpdesk.errors import UserError
from tlpdesk.formats.conll import conll_lines
from tlpdesk.formats.jsonl import jsonl_line
from tlpdesk.formats.tools.brat_writing import brat_files
from tlpdesk.formats.tools.doccano import doccano_files, write_doccano
from tlpdesk.formats.tools.huggingface import hugging_face_files, write_hugging_face
from tlpdesk.formats.tools.labelstudio_writing import write_label_studio
from tlpdesk.formats.tools.losses import Loss
from tlpdesk.formats.tools.outgoing import tagged_passages
from tlpdesk.formats.tools.tables import write_csv, write_workbook
from tlpdesk.formats.tools.webanno_writing import webanno_files, write_webanno
from tlpdesk.formats.writer import Export, Unit, WriteOptions, Writer, Written
from tlpdesk.i18n import _

__all__ = ["WRITERS", "Unit", "WriteOptions", "Written", "find_writer"]

# Several formats use these, so they choose none.
_SHARED_SUFFIXES = (".zip", ".tsv")


def _write_jsonl(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    for record in records:
        out.write(jsonl_line(record, relations=export.options.relations))
        export.count(len(record.parts))


def _write_tags(
    scheme: TagScheme, records: Iterable[Record], out: BinaryIO, export: Export
) -> None:
    for record, part, tagged in tagged_passages(records, scheme, export):
        out.write(conll_lines(record.text_of(part), tagged))
        export.lost[Loss.SPACED] += sum(len(t.split()) > 1 and t[0] in "BS" for _at, t in tagged)


def _tags(scheme: TagScheme, *suffixes: str) -> Writer:
    about = _("The finished passages, one token and its tag on each line.")
    stream = partial(_write_tags, scheme)
    return Writer(scheme.value, scheme.name, about, suffixes, stream, tags=True)


WRITERS = {
    writer.name: writer
    for writer in (
        Writer(
            "jsonl",
            _("JSONL"),
            _(
                "Everything: text, metadata, words, spans, notes and how far each passage has "
                "come. It imports again without loss."
            ),
            (".jsonl", ".ndjson", ".json"),
            _write_jsonl,
            layers=True,
        ),
        Writer(
            "xlsx",
            _("Excel workbook"),
            _("A sheet of spans and a sheet of relations, each with its passage and metadata."),
            (".xlsx",),
            write_workbook,
            layers=True,
        ),
        Writer(
            "csv",
            _("CSV table"),
            _("A row for each span and each relation, with its passage and metadata."),
            (".csv",),
            write_csv,
            layers=True,
        ),
        _tags(TagScheme.BIO, ".bio", ".conll", ".iob2"),
        _tags(TagScheme.BIOES, ".bioes"),
        _tags(TagScheme.BMES, ".bmes"),
        Writer(
            "huggingface",
            _("Hugging Face"),
            _("The finished passages as tokens and BIO tags, a file for each side of the split."),
            (".jsonl", ".json"),
            write_hugging_face,
            hugging_face_files,
            tags=True,
            split=True,
        ),
        Writer(
            "brat",
            _("brat"),
            _("A folder with a .txt and an .ann file for each document, and annotation.conf."),
            files=brat_files,
        ),
        Writer(
            "doccano",
            _("doccano"),
            _("Spans and relations as JSONL. Every layer makes a zip, with a file for each."),
            (".jsonl", ".json"),
            write_doccano,
            doccano_files,
        ),
        Writer(
            "label-studio",
            _("Label Studio"),
            _("Tasks as JSON, and beside them the labelling config to paste into the project."),
            (".json",),
            write_label_studio,
            layers=True,
        ),
        Writer(
            "webanno",
            _("INCEpTION TSV 3"),
            _("A folder with a file for each document, for a basic span and relation project."),
            (".tsv",),
            write_webanno,
            webanno_files,
        ),
    )
}


def find_writer(path: Path, name: str | None) -> Writer:
    """The writer that the user named, or else the one for the path's suffix, or else JSONL."""
    suffix = f".{name.lower()}" if name else path.suffix.lower()
    for writer in WRITERS.values():
        is_named = re.sub(r"[\W_]", "", name or "").lower() == writer.name.replace("-", "")
        if is_named or (suffix in writer.suffixes and suffix not in _SHARED_SUFFIXES):
            return writer
    if name:
        message = _("“{name}” is not a format that can be written. Choose one of: {names}.")
    elif suffix in (*_SHARED_SUFFIXES, ".xls", ".ods", ".ann"):
        message = _("“{name}” does not say what to write. Choose a format (--format) of: {names}.")
    else:
        return WRITERS["jsonl"]
    raise UserError(message.format(name=name or suffix, names=", ".join(WRITERS)))
