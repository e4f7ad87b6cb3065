"""The table of formats that `import` reads, and how a file's format is recognised."""

from collections.abc import Callable, Iterator
from importlib import import_module

from tlpdesk.corpus.record import Record
from tlpdesk.formats.conll import looks_like_conll, read_conll
from tlpdesk.formats.conversions import conversion
from tlpdesk.formats.folder import read_folder
from tlpdesk.formats.inputs import MAX_PASSAGE, InputFile
from tlpdesk.formats.jsonl import read_jsonl
from tlpdesk.formats.limits import is_too_deep, open_zip, too_deep
from tlpdesk.formats.prose import read_lines, read_markdown, read_segmented, read_text
from tlpdesk.formats.reader import Reader
from tlpdesk.formats.rows import read_rows
from tlpdesk.formats.signatures import Signature, signature
from tlpdesk.formats.table import looks_like_table
from tlpdesk.formats.tools.bundles import names_in
from tlpdesk.formats.tools.readers import TOOL_READERS
from tlpdesk.formats.workbook import WORKBOOK_SUFFIXES
from tlpdesk.i18n import _

# These say nothing of how the text inside is laid out.
PLAIN_SUFFIXES = ("", ".txt", ".text", ".utf8")
_OFFICE_SUFFIXES = (".docx", ".pdf", ".html", ".htm", ".csv", *WORKBOOK_SUFFIXES)


def _late(module: str, function: str) -> Callable[[InputFile], Iterator[Record]]:
    """A reader whose library loads on first use."""
    return lambda file: getattr(import_module(f"{__package__}.documents.{module}"), function)(file)


def _read_folder(folder: InputFile) -> Iterator[Record]:
    return read_folder(folder, read_records)


READERS = {
    reader.name: reader
    for reader in (
        Reader("text", _("Text, split into sentences"), PLAIN_SUFFIXES[1:], read_text),
        Reader("markdown", _("Markdown"), (".md", ".markdown"), read_markdown),
        Reader("lines", _("Text, one document a line"), (), read_lines),
        Reader("segmented", _("Text with spaces between its words"), (".seg",), read_segmented),
        Reader("docx", "Word", (".docx", ".docm"), _late("word", "read_word"), binary=True),
        Reader("pdf", _("PDF"), (".pdf",), _late("pdf", "read_pdf"), binary=True),
        Reader("html", _("HTML"), (".html", ".htm", ".xhtml"), _late("web", "read_html")),
        Reader("csv", _("Table (CSV)"), (".csv", ".tsv", ".tab"), read_rows),
        Reader("spreadsheet", _("Spreadsheet"), WORKBOOK_SUFFIXES, read_rows, binary=True),
        Reader("folder", _("Folder of files"), (), _read_folder, binary=True),
        Reader("jsonl", _("JSONL"), (".jsonl", ".ndjson", ".json"), read_jsonl),
        Reader(
            "conll",
            _("CoNLL (BIO, IOB1, BIOES, BMES)"),
            (".conll", ".bio", ".iob", ".iob1", ".iob2", ".bioes", ".bmes"),
            read_conll,
        ),
        *TOOL_READERS,
    )
}


def _by_suffix(suffix: str) -> Reader | None:
    return next((reader for reader in READERS.values() if suffix in reader.suffixes), None)


def _by_content(file: InputFile, kind: Signature) -> str | None:
    """Files are often misnamed: a ".doc" that is HTML or DOCX, or an ".xls" that is text."""
    suffix = file.path.suffix.lower()
    if file.path.is_dir():
        return "folder"
    if kind == "zip":
        with open_zip(file) as archive:
            names = archive.namelist()
        if any(name.startswith("word/") for name in names):
            return "docx"
        if suffix == ".ods" or any(name.startswith("xl/") for name in names):
            return "spreadsheet"
    if suffix in WORKBOOK_SUFFIXES and kind != "pdf":
        return "spreadsheet" if kind else "csv"
    if kind == "markup" and file.options.text_column and suffix in (".html", ".htm"):
        return "spreadsheet"
    if kind == "markup" and suffix in ("", ".doc"):
        return "html"
    return "pdf" if kind == "pdf" else None


def _is_mixed(folder: InputFile) -> bool:
    """Whether it has documents that a reader of .ann files would pass over."""
    suffixes = {name.suffix.lower() for name in names_in(folder)}
    return ".ann" in suffixes and not suffixes.isdisjoint(_OFFICE_SUFFIXES)


def find_reader(file: InputFile) -> Reader:
    """The reader that the user named, as a format or a suffix, or else the one for this file."""
    if asked := file.options.format:
        if reader := READERS.get(asked.lower()) or _by_suffix(f".{asked.lower()}"):
            is_of_files = file.path.is_dir() and reader not in TOOL_READERS
            return READERS["folder"] if is_of_files else reader
        message = _("“{name}” is not a format that can be read. Choose one of: {names}.")
        raise file.error(message.format(name=asked, names=", ".join(READERS)))
    if file.path.is_dir() and not file.folder and _is_mixed(file):
        return READERS["folder"]
    if reader := next((r for r in TOOL_READERS if r.recognises and r.recognises(file)), None):
        return reader
    kind, suffix = signature(file), file.path.suffix.lower()
    if name := _by_content(file, kind):
        return READERS[name]
    if refusal := conversion(file, kind):
        raise refusal
    reader = _by_suffix(suffix) if suffix else READERS["text"]
    if reader in (None, READERS["text"]) and looks_like_conll(file):
        return READERS["conll"]
    if reader is READERS["text"] and looks_like_table(file):
        return READERS["csv"]
    if reader is None:
        message = _("“{name}” files are not recognised. If it holds text, choose its format.")
        raise file.error(message.format(name=suffix))
    return reader


def read_records(file: InputFile) -> Iterator[Record]:
    """The file's documents, one at a time. A file with none is refused."""
    record, reader = None, find_reader(file)
    may_nest = reader.read is not read_rows and reader.name != "folder"
    for record in reader.read(file):
        if len(record.text) > MAX_PASSAGE and any(
            part.end - part.start > MAX_PASSAGE for part in record.parts
        ):
            raise file.error(
                _("A passage is longer than {limit:,} characters. Break it into lines.").format(
                    limit=MAX_PASSAGE
                ),
                record.line,
            )
        if may_nest and record.meta and is_too_deep(record.meta):
            raise too_deep(file, record.line)
        yield record
    if record is None:
        raise file.error(_("There is no text in this file."))
