"""Reads word pairs that people scored for similarity: two words and a number on each line."""

import csv
import math
from itertools import islice
from statistics import mode
from typing import NamedTuple

from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.workbook import open_lines
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold

MOST_PAIRS = 100_000
_DELIMITERS = "\t;,|， "
# Titles and a header may stand above the pairs.
_TITLE_LINES = 20


class Pair(NamedTuple):
    first: str
    second: str
    score: float


class _Layout(NamedTuple):
    """What parts the cells, and the columns that hold a pair."""

    delimiter: str
    first: int
    second: int
    score: int


def read_pairs(file: InputFile) -> list[Pair]:
    """The score is the first number after the words, so columns before and between may differ."""
    with open_lines(file) as stream:
        lines = list(islice(filter(_has_content, enumerate(stream, 1)), MOST_PAIRS + 1))
    if len(lines) > MOST_PAIRS:
        raise file.error(_("There are more than {n:,} pairs. Use fewer.").format(n=MOST_PAIRS))
    # A title such as "Our pairs 2024" can pass for a pair, so most lines decide, and then the last.
    layouts = [_layout(line) for _number, line in lines[: 2 * _TITLE_LINES]]
    layout = mode([*filter(None, reversed(layouts))] or [None])
    if layout is None:
        raise file.error(
            _("There are no word pairs here. Write two words and then a score on each line.")
        )
    pairs, is_headed = [], False
    for number, line in lines:
        cells = _cells(line, layout.delimiter)
        words = [cells[layout.first], cells[layout.second]] if len(cells) > layout.score else [""]
        if all(words) and (score := _number(cells[layout.score])) is not None:
            pairs.append(Pair(words[0], words[1], score))
        elif pairs or (all(words) and is_headed):
            raise file.error(
                _("There should be two words and a score here, such as “pump,motor,6.5”."), number
            )
        else:
            # Between spaces, any title looks like a header.
            is_headed |= all(words) and layout.delimiter != " "
    return pairs


def _has_content(numbered: tuple[int, str]) -> bool:
    line = numbered[1].strip(_DELIMITERS + '"\n\u3000\xa0')
    return bool(line) and not line.startswith(("# ", "```"))


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    try:
        return [
            c.strip() for c in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
    except csv.Error:
        return []


def _number(cell: str) -> float | None:
    try:
        value = float(fold(cell).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _layout(line: str) -> _Layout | None:
    for delimiter in _DELIMITERS:
        cells = _cells(line, delimiter)
        words = [at for at, cell in enumerate(cells) if cell and _number(cell) is None]
        scores = [at for at, cell in enumerate(cells) if _number(cell) is not None]
        # With spaces between them, only three cells tell a pair from a title with a year in it.
        is_pair = len(words) == 2 if delimiter == " " else len(words) >= 2
        if is_pair and (after := [at for at in scores if at > words[1]]):
            return _Layout(delimiter, words[0], words[1], after[0])
    return None
