"""Reads word pairs that people scored for similarity: two words and a number on each line."""

import csv
import math
from itertools import islice
from statistics import mode
from typing import NamedTuple

from tlpdesk.formats.inputs import InputFile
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


def read_pairs(file: InputFile) -> list[Pair]:
    """The score is the first number after the words, so columns before and between may differ."""
    with file.open() as stream:
        lines = list(islice(filter(_has_content, enumerate(stream, 1)), MOST_PAIRS + 1))
    if len(lines) > MOST_PAIRS:
        raise file.error(_("There are more than {n:,} pairs. Use fewer.").format(n=MOST_PAIRS))
    # A title such as "Our pairs 2024" can pass for a pair, so most lines decide, and then the last.
    layouts = [_layout(line) for _number, line in lines[: 2 * _TITLE_LINES]]
    layout = mode([*filter(None, reversed(layouts))] or [None])
    pairs = []
    for number, line in lines[layouts.index(layout) :] if layout else ():
        if not (layout and (pair := _pair(_cells(line, layout[0]), *layout[1:]))):
            raise file.error(
                _("There should be two words and a score here, such as “pump,motor,6.5”."), number
            )
        pairs.append(pair)
    if not pairs:
        raise file.error(
            _("There are no word pairs here. Write two words and a score on each line.")
        )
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


def _layout(line: str) -> tuple[str, int, int] | None:
    """If the line is a pair: its delimiter, and the columns of its first word and its score."""
    for delimiter in _DELIMITERS:
        cells = _cells(line, delimiter)
        words = [at for at, cell in enumerate(cells) if cell and _number(cell) is None]
        scores = [at for at, cell in enumerate(cells) if _number(cell) is not None]
        # With spaces between them, only three cells tell a pair from a title with a year in it.
        is_pair = words[1:2] and words[1] == words[0] + 1 and (delimiter != " " or len(words) == 2)
        if is_pair and (after := [at for at in scores if at > words[1]]):
            return delimiter, words[0], after[0]
    return None


def _pair(cells: list[str], first: int, last: int) -> Pair | None:
    score = _number(cells[last]) if len(cells) > last else None
    if score is None or not (cells[first] and cells[first + 1]):
        return None
    return Pair(cells[first], cells[first + 1], score)
