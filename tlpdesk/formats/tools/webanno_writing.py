"""Writes WebAnno TSV 3.3, in the layers of INCEpTION's basic span and relation project."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.record import Record, distribute
from tlpdesk.formats.conll import solid_tokens
from tlpdesk.formats.tools.losses import Loss
from tlpdesk.formats.tools.offsets import Offsets
from tlpdesk.formats.tools.outgoing import (
    FileNames,
    count_marks,
    documents,
    finished,
    trimmed,
    units,
)
from tlpdesk.formats.tools.webanno import ANNOTATION, CURATION, CURATOR, UNTOUCHED
from tlpdesk.formats.tools.webanno_rows import ESCAPES
from tlpdesk.formats.writer import Export, Files

_HEADER = """#FORMAT=WebAnno TSV 3.3
#T_SP=custom.Span|label
#T_RL=custom.Relation|label|BT_custom.Span

"""
_IN_TEXT = re.compile(r"[\\\x00-\x0a\x0c-\x1f]")
_IN_VALUE = re.compile(r"[\\\[\]|_;*\t\n\r]|->")
_LETTERS = {character: letter for letter, character in ESCAPES.items()}


def _escape(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\\" + _LETTERS.get(found[0], found[0]), text)


@dataclass
class _File:
    """Sentences, spans and offsets are numbered through the file."""

    export: Export
    sentences: int = 0
    spans: int = 0
    reached: int = 0

    def add(self, record: Record, *, named: bool = False) -> Iterator[str]:
        text, lost = record.text, self.export.lost
        whole = trimmed(text, finished(record, lost), lost)
        count_marks(whole, lost)
        lost[Loss.NOTHING] += whole.state is State.DONE and not whole.spans
        offsets = Offsets(text)
        shares = distribute(whole, [(part.start, part.end) for part in record.parts])
        sentences = []
        for part, share in zip(record.parts, shares, strict=True):
            own = record.text_of(part)
            pieces = units(own, part.annotation, self.export.options)
            if tokens := solid_tokens(own, pieces, share.spans):
                moved = [(start + part.start, end + part.start) for start, end in tokens]
                sentences.append((moved, share.shifted(part.start)))
        # Only spaces after a sentence can be written. Any other gap is read as line breaks.
        stops = [tokens[0][0] for tokens, _share in sentences] + [len(text)]
        is_exact = not text[: stops[0]].strip(" ")
        for (tokens, share), (start, stop) in zip(sentences, pairwise(stops), strict=True):
            gap = text[tokens[-1][1] : stop]
            rest = gap.lstrip(" ")
            is_exact &= not (rest.strip("\n") if stop < len(text) else rest)
            if named:
                yield f"\n#Sentence.id={_escape(_IN_TEXT, f'{record.id}#{start}')}"
            for line in text[start : stop - len(rest)].split("\n"):
                yield f"\n#Text={_escape(_IN_TEXT, line)}"
            yield "\n"
            yield from self._rows(offsets, tokens, share)
        lost[Loss.BETWEEN] += not is_exact
        self.reached += offsets.to_units(len(text)) + 1

    def _rows(
        self, offsets: Offsets, tokens: list[tuple[int, int]], annotation: Annotation
    ) -> Iterator[str]:
        self.sentences += 1
        starts = [start for start, _end in tokens]
        covers = [
            range(bisect_left(starts, span.start), bisect_left(starts, span.end))
            for span in annotation.spans
        ]
        stacks: dict[int, list[int]] = defaultdict(list)
        for index, cover in enumerate(covers):
            for at in cover:
                stacks[at].append(index)
        # Only a span that has several tokens, or shares one, has a number.
        numbers = []
        for cover in covers:
            needs = len(cover) > 1 or len(stacks[cover[0]]) > 1
            self.spans += needs
            numbers.append(self.spans if needs else 0)
        names = [
            _escape(_IN_VALUE, span.label) + (f"[{number}]" if number else "")
            for span, number in zip(annotation.spans, numbers, strict=True)
        ]
        links: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for link in annotation.relations:
            ends = numbers[link.head], numbers[link.tail]
            source = f"{self.sentences}-{covers[link.head][0] + 1}"
            source += f"[{ends[0]}_{ends[1]}]" if any(ends) else ""
            links[covers[link.tail][0]].append((_escape(_IN_VALUE, link.label), source))
        for at, (start, end) in enumerate(tokens):
            cells = (
                f"{self.sentences}-{at + 1}",
                "-".join(str(self.reached + offsets.to_units(edge)) for edge in (start, end)),
                _escape(_IN_TEXT, offsets.text[start:end]),
                "|".join(names[index] for index in stacks[at]) or "_",
                "|".join(label for label, _source in links[at]) or "_",
                "|".join(source for _label, source in links[at]) or "_",
            )
            yield "\t".join(cells) + "\t\n"


def write_webanno(records: Iterable[Record], out: BinaryIO, export: Export) -> None:
    """One file is one document, so thousands of short records are joined to be worked through."""
    out.write(_HEADER.encode())
    file = _File(export)
    for record, *_others in documents(records, export):
        export.lost[Loss.META] += bool(record.meta)
        out.write("".join(file.add(record, named=True)).encode())
    if export.written.documents > 1:
        export.lost[Loss.JOINED] = export.written.documents


def webanno_files(records: Iterable[Record], export: Export) -> Files:
    """With every layer, laid out as INCEpTION exports a project."""
    names, people = FileNames(export.lost), FileNames(export.lost)
    for layers in documents(records, export):
        name = names[str(layers[0].id)]
        export.lost[Loss.META] += bool(layers[0].meta)
        for record in layers:
            if not export.options.every_layer:
                path = name
            elif record.annotator:
                path = f"{ANNOTATION}/{name}/{people[record.annotator]}"
            elif any(part.annotation.state is State.DONE for part in record.parts):
                path = f"{CURATION}/{name}/{CURATOR}"
            else:
                path = f"{ANNOTATION}/{name}/{UNTOUCHED}"
            yield f"{path}.tsv", (_HEADER + "".join(_File(export).add(record))).encode()
