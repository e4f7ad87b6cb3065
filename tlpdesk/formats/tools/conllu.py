"""Reads CoNLL-U: each sentence is a document, and its tokens are corrected words."""

import re
from collections.abc import Iterator

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.record import Part, Record
from tlpdesk.corpus.tags import OUTSIDE
from tlpdesk.formats.conll import find_tokens, tagged_spans
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.tools import bundles
from tlpdesk.formats.tools.losses import Loss, Losses
from tlpdesk.formats.tools.objects import given_id
from tlpdesk.i18n import _

_SUFFIXES = (".conllu", ".conll", ".txt", ".tsv")
_NUMBER = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_COLUMNS = 10
# Several treebanks keep named entities in the last column.
_ENTITY = re.compile(r"(?i)(?:^|\|)(?:ner?|name)=(O|[BIESLU]-[^|\s][^|]*)(?=\||$)")


def is_conllu(file: InputFile) -> bool:
    if file.path.suffix.lower() not in _SUFFIXES or not file.path.is_file():
        return False
    lines = bundles.opening(file, 2**13).split("\n")[:-1]
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    return bool(rows) and all(
        len(cells) == _COLUMNS and _NUMBER.fullmatch(cells[0]) and re.fullmatch(r"_|\d+", cells[6])
        for cells in rows
    )


def read_conllu(file: InputFile) -> Iterator[Record]:
    lost = Losses()
    comments: dict[str, str] = {}
    rows: list[list[str]] = []
    first = covered = 0
    with file.open() as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace():
                if rows:
                    yield _record(file, comments, rows, first)
                    comments, rows, covered = {}, [], 0
            elif line.startswith("#"):
                key, _equals, value = line[1:].partition("=")
                comments[key.strip()] = value.strip()
            else:
                cells = line.rstrip().split("\t")
                place = _NUMBER.fullmatch(cells[0].strip())
                if not (place and len(cells) == _COLUMNS and cells[1].strip()):
                    message = _("Expected a word's ten columns, with tabs, but it is “{line}”.")
                    raise file.error(message.format(line=line.strip()[:80]), number)
                lost[Loss.GRAMMAR] += any(cell != "_" for cell in cells[2:9])
                # "3-4" is one written word with two parts, and "3.1" a word that is not written.
                if place[2] != "." and int(place[1]) > covered:
                    first = first if rows else number
                    rows.append(cells)
                    covered = int(place[3] or 0)
    if rows:
        yield _record(file, comments, rows, first)
    lost.report(file)


def _record(file: InputFile, comments: dict[str, str], rows: list[list[str]], line: int) -> Record:
    tokens = [cells[1].strip() for cells in rows]
    text = comments.get("text", "")
    if not (words := find_tokens(text, tokens)):
        gaps = ("" if "SpaceAfter=No" in cells[9] else " " for cells in rows)
        text = "".join(token + gap for token, gap in zip(tokens, gaps, strict=True)).rstrip()
        words = find_tokens(text, tokens) or []
    tags = [_ENTITY.search(cells[9]) for cells in rows]
    spans = tagged_spans(words, [tag[1] if tag else OUTSIDE for tag in tags])
    annotation = Annotation(
        State.DONE if any(tags) else State.TODO, tuple(spans), words=tuple(words)
    )
    # Every file may number its sentences from 1.
    name = given_id(file, comments.get("sent_id"))
    name = file.row_id(text) if name is None or str(name).isdigit() else name
    return Record(name, text, (Part(0, len(text), annotation),), line=line)
