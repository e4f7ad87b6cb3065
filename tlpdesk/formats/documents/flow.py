"""Makes one document, cut into passages, from paragraphs and table rows in reading order."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tlpdesk.corpus.record import Part, Record
from tlpdesk.formats.inputs import InputFile
from tlpdesk.text.sentences import is_finished, split_sentences

# A longer row belongs to a table that only lays out prose, and is read as paragraphs.
LONGEST_ROW = 400
_LONGEST_HEADING = 200
_CLAUSE_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2}){1,4}")
_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\ufeff"))


class Block(NamedTuple):
    """A paragraph, a heading or a row. `turns` has the offset at which each of its pages starts,
    with the page's number."""

    text: str
    is_heading: bool = False
    is_row: bool = False
    turns: tuple[tuple[int, int], ...] = ()


def tidy(text: str) -> str:
    return " ".join(text.translate(_INVISIBLE).split())


def is_repeatable(cell: Sequence[Block]) -> bool:
    """Whether a cell that spans several rows is short enough to be said again in each."""
    return sum(len(block.text) for block in cell) <= LONGEST_ROW // 4


def row_blocks(cells: Sequence[Sequence[Block]]) -> list[Block]:
    """A table's row is one passage, with bars between its cells."""
    texts = [" ".join(block.text for block in cell) for cell in cells]
    inner = [block for cell in cells for block in cell]
    if (
        sum(map(bool, texts)) < 2
        or sum(map(len, texts)) > LONGEST_ROW
        or any(block.is_row for block in inner)
    ):
        return inner
    return [Block(" | ".join(texts).strip(), is_row=True)]


def as_records(file: InputFile, blocks: Sequence[Block]) -> Iterator[Record]:
    """Each block is a line of the text."""
    parts: list[Part] = []
    heading, at, blocks = "", 0, _with_titles(blocks)
    for block in blocks:
        is_heading = block.is_heading and len(block.text) <= _LONGEST_HEADING
        heading = block.text if is_heading else heading
        whole = is_heading or block.is_row
        for piece in [Part(0, len(block.text))] if whole else split_sentences(block.text):
            turn = bisect_right(block.turns, piece.start, key=lambda turn: turn[0])
            page = block.turns[turn - 1][1] if turn else 0
            parts.append(Part(at + piece.start, at + piece.end, heading=heading, page=page))
        at += len(block.text) + 1
    if parts:
        yield Record(file.name, "\n".join(block.text for block in blocks), tuple(parts))


def _with_titles(blocks: Sequence[Block]) -> list[Block]:
    """Standards put the number of a defined term on one line, and the term on the next."""
    joined: list[Block] = []
    for block in blocks:
        if joined and _CLAUSE_NUMBER.fullmatch(joined[-1].text) and not block.is_row:
            number = joined.pop()
            shift = len(number.text) + 1
            turns = (*number.turns, *((start + shift, page) for start, page in block.turns))
            is_heading = (number.is_heading or block.is_heading) and not is_finished(block.text)
            block = Block(f"{number.text} {block.text}", is_heading, turns=turns)
        joined.append(block)
    return joined


def report(file: InputFile, counts: Counter[str], messages: Mapping[str, str]) -> None:
    for kind, message in messages.items():
        if counts[kind]:
            file.notice(message.format(n=counts[kind]))
