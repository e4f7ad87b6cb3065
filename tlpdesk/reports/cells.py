"""Reads a column whose cells can be written in several styles, without guessing between them."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Cell = str | int | float
Mask = NDArray[np.bool_]
# What a cell means in each style in which it means anything.
Meanings = Mapping[str, float]

_BLANKS = frozenset(["", "-", "--", "—", "–", "/", "n/a", "na", "nan", "nat", "null", "none", "无"])
_LONGEST = 80


@dataclass(frozen=True)
class Reading:
    """`values` is NaN where a cell is blank, `unreadable` or in `doubt`. `example` is a cell that
    needs an answer, and `choices` what it could mean."""

    values: NDArray[np.float64]
    unreadable: Mask
    doubt: Mask
    example: str
    choices: Meanings


def tidy(cell: Cell) -> str:
    """Empty for a cell that stands for nothing."""
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).lower().split()).lstrip("'")
    return "" if text in _BLANKS else text


def _shared_styles(cells: Iterable[Meanings]) -> set[str]:
    kinds = {frozenset(meanings) for meanings in cells if meanings}
    return set(frozenset.intersection(*kinds)) if kinds else set()


def _agreed(meanings: Meanings, styles: Iterable[str]) -> float | None:
    found = {meanings[style] for style in styles if style in meanings}
    return found.pop() if len(found) == 1 else None


def read_column(
    cells: Sequence[Cell],
    meanings_of: Callable[[Cell], Meanings],
    answer: str = "",
    files: Sequence[int] | None = None,
) -> Reading:
    """A cell with two meanings takes the style that the other cells of its file allow, or else the
    user's `answer`, or else the style that the whole column allows. `files` numbers each cell's."""
    codes, found = pd.factorize(np.array(cells, dtype=object))
    distinct = found.tolist()
    tidied = list(map(tidy, distinct))
    meant = [
        meanings_of(text if isinstance(cell, str) else cell) if 0 < len(text) <= _LONGEST else {}
        for cell, text in zip(distinct, tidied, strict=True)
    ]
    known = np.array([bool(meanings) for meanings in meant], bool)
    values = np.array([_agreed(meanings, meanings) for meanings in meant], float)[codes]
    open_, everywhere = np.isnan(values) & known[codes], _shared_styles(meant)
    origins = np.zeros(len(codes), int) if files is None else np.asarray(files)
    example, choices = "", dict[str, float]()
    for origin in np.unique(origins[open_]):
        own = origins == origin
        styles = _shared_styles(meant[code] for code in np.unique(codes[own]).tolist())
        settled = np.full(len(distinct), np.nan)
        for code in np.unique(codes[own & open_]).tolist():
            tried = [_agreed(meant[code], allowed) for allowed in (styles, [answer], everywhere)]
            settled[code] = next((value for value in tried if value is not None), np.nan)
            left = {s: value for s, value in meant[code].items() if s in styles or not styles}
            if tried[0] is None is tried[2] and _variety(left) > _variety(choices):
                example, choices = str(distinct[code]).strip(), left
        values[own & open_] = settled[codes[own & open_]]
    filled = np.array(list(map(bool, tidied)), bool)
    doubt = open_ & np.isnan(values)
    return Reading(values, (filled & ~known)[codes], doubt, example, choices)


def _variety(meanings: Meanings) -> int:
    return len(set(meanings.values()))
