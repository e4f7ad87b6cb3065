"""Reads and writes the dictionary: one term a line, a table, or jieba's or Nestor's file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from tlpdesk.corpus.lexicon import Term
from tlpdesk.formats import nestor
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.sheets import csv_bytes, unguarded
from tlpdesk.formats.table import column_key, open_table
from tlpdesk.formats.workbook import is_table
from tlpdesk.i18n import _
from tlpdesk.text.characters import HAN

TERM_COLUMNS = ("term", "label", "aliases", "broader")
_TERM_NAMES = ("term", "terms", "word", "术语", "术语名称", "词语", "词条")
# A jieba dictionary follows a word with its frequency and perhaps its part of speech.
_JIEBA_ENTRY = regex.compile(r"(.+?)\s+\d+(?:\s+[a-z]{1,4})?|(.*\p{Han})\s+[a-z]{1,2}|(.+?)\s+nz")
_CODE = regex.compile(r"[A-Z/]{1,5} \d+")
_LISTED = regex.compile(r"(?:\\[\\|;；]|[^|;；\n])+")
_UNTICKED = ("", "no", "n", "false", "0", "否")


def split_list(cell: str) -> tuple[str, ...]:
    """At | or ; or a line break. A backslash before | or ; makes it part of the text."""
    texts = (regex.sub(r"\\([\\|;；])", r"\1", text).strip() for text in _LISTED.findall(cell))
    return tuple(filter(None, texts))


def join_list(texts: Iterable[str], between: str = "|") -> str:
    return between.join(regex.sub(r"[\\|;；]", r"\\\g<0>", text) for text in texts)


def read_terms(file: InputFile) -> list[Term]:
    terms = list(_from_table(file) if is_table(file) else _from_lines(file))
    if not terms:
        raise file.error(_("There are no terms in this file. Write one term on each line."))
    return terms


def _clean(text: str) -> str:
    """Fixed-width exports pad with NULs."""
    return text.replace("\0", "").strip()


def _from_lines(file: InputFile) -> Iterator[Term]:
    with file.open() as stream:
        lines = [
            line for line in map(_clean, stream) if line and not line.startswith(("# ", "```"))
        ]
    if lines and column_key(lines[0].split("\t")[0]) in _TERM_NAMES:
        del lines[0]
    entries = [None if _CODE.fullmatch(line) else _JIEBA_ENTRY.fullmatch(line) for line in lines]
    # "pump 2" may be a term, so a number is a frequency only where Chinese words have one too,
    # or where a line ends in jieba's tag for a name.
    words = [(entry[1] or entry[2] or entry[3]) if entry else "" for entry in entries]
    is_jieba = any(word and HAN.match(word[-1]) for word in words) or any(
        line.endswith(" nz") for line in lines
    )
    for line, word in zip(lines, words, strict=True):
        text, *rest = map(str.strip, line.split("\t"))
        if is_jieba and word:
            yield Term(word)
        else:
            yield Term(text, rest[0] if rest and regex.search(r"\p{L}", rest[0]) else None)


def _from_table(file: InputFile) -> Iterator[Term]:
    table = open_table(file, (*_TERM_NAMES, nestor.COLUMNS[0]))
    if all(table.find([name]) is not None for name in nestor.COLUMNS[:3]):
        yield from nestor.read_vocabulary(table)
        return
    term = table.find(_TERM_NAMES)
    if term is None:
        if len(table.columns) > 1:
            raise file.error(
                _("Name the column of terms “term”. The columns are: {names}.").format(
                    names=", ".join(table.columns)
                )
            )
        term = 0
        if table.header_line:
            yield Term(table.columns[0])
    others = (["label", "标签"], ["aliases", "alias", "别名"], ["broader", "上位词"])
    columns, ticked = [term, *map(table.find, others)], table.find(["ticked"])
    for _line, cells in table.rows():
        text, label, aliases, broader = (
            "" if at is None else unguarded(_clean(cells[at])) for at in columns
        )
        is_term = text and not text.startswith("```")
        if is_term and (ticked is None or column_key(cells[ticked]) not in _UNTICKED):
            yield Term(text, label or None, split_list(aliases), split_list(broader))


def _write_table(terms: Sequence[Term]) -> tuple[bytes, list[str]]:
    rows = ([t.text, t.label or "", join_list(t.aliases), join_list(t.broader)] for t in terms)
    return csv_bytes([TERM_COLUMNS, *rows]), []


def _write_jieba(terms: Sequence[Term]) -> tuple[bytes, list[str]]:
    """Given no frequency, jieba works out one that keeps the word whole. But without a tag it
    would take a term's last word for one, and it would take a last number for the frequency."""
    words = dict.fromkeys(text for term in terms for text in (term.text, *term.aliases))
    lines = (word + (" 1000 nz\n" if regex.search(r" \d+$", word) else " nz\n") for word in words)
    lost = any(term.label or term.aliases or term.broader for term in terms)
    notice = _("Aliases are words of their own there. Labels and broader terms are left out.")
    return "".join(lines).encode(), [notice] if lost else []


class ListWriter(NamedTuple):
    """`write` gives the file's content, and notices of what it cannot hold."""

    title: str
    suffix: str
    write: Callable[[Sequence[Term]], tuple[bytes, list[str]]]


LIST_WRITERS = {
    "csv": ListWriter(_("CSV"), ".csv", _write_table),
    "jieba": ListWriter(_("jieba user dictionary"), ".txt", _write_jieba),
    "nestor": ListWriter(_("Nestor vocabulary"), ".csv", nestor.write_vocabulary),
}
