"""The table of formats that `import` reads, and how a file's format is recognised."""

from collections.abc import Iterator

from tlpdesk.corpus.record import Record
from tlpdesk.formats.brat import read_brat
from tlpdesk.formats.conll import looks_like_conll, read_conll
from tlpdesk.formats.inputs import MAX_PASSAGE, InputFile
from tlpdesk.formats.jsonl import read_jsonl
from tlpdesk.formats.prose import read_lines, read_markdown, read_segmented, read_text
from tlpdesk.formats.reader import Reader
from tlpdesk.formats.rows import read_rows
from tlpdesk.formats.tools.readers import TOOL_READERS
from tlpdesk.i18n import _

# These say nothing of how the text inside is laid out.
PLAIN_SUFFIXES = ("", ".txt", ".text", ".utf8")


READERS = {
    reader.name: reader
    for reader in (
        Reader("text", _("Text, split into sentences"), PLAIN_SUFFIXES[1:], read_text),
        Reader("markdown", _("Markdown"), (".md", ".markdown"), read_markdown),
        Reader("lines", _("Text, one document a line"), (), read_lines),
        Reader("segmented", _("Text with spaces between its words"), (".seg",), read_segmented),
        Reader("csv", _("Table (CSV)"), (".csv", ".tsv"), read_rows),
        Reader("brat", _("brat"), (".ann",), read_brat),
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


def find_reader(file: InputFile) -> Reader:
    """The reader that the user named, as a format or a suffix, or else the one for this file."""
    asked = file.options.format
    suffix = f".{asked.lower()}" if asked else file.path.suffix.lower()
    reader = next((r for r in READERS.values() if suffix in r.suffixes), None)
    if asked:
        reader = READERS.get(asked.lower(), reader)
    elif known := next((r for r in TOOL_READERS if r.recognises and r.recognises(file)), None):
        reader = known
    elif file.path.is_dir():
        reader = READERS["brat"]
    elif reader in (None, READERS["text"]) and looks_like_conll(file):
        reader = READERS["conll"]
    elif not suffix:
        reader = READERS["text"]
    if reader is None:
        raise file.error(
            _(
                "“{name}” is not a format that can be read. Choose one (--format) of: {names}."
            ).format(name=asked or suffix, names=", ".join(READERS))
        )
    return reader


def read_records(file: InputFile) -> Iterator[Record]:
    """The file's documents, one at a time. A file with none is refused."""
    record = None
    for record in find_reader(file).read(file):
        if len(record.text) > MAX_PASSAGE and any(
            part.end - part.start > MAX_PASSAGE for part in record.parts
        ):
            raise file.error(
                _("A passage is longer than {limit:,} characters. Break it into lines.").format(
                    limit=MAX_PASSAGE
                ),
                record.line,
            )
        yield record
    if record is None:
        raise file.error(_("There is no text in this file."))
