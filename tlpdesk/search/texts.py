"""All the passages' characters in one array, in which a string is found at the speed of memory."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex

from tlpdesk.search.request import Numbers
from tlpdesk.text.characters import fold

END = 0
_GAP, _LETTER, _OTHER = range(3)
_LETTERS = r"[[\p{L}\p{N}\p{M}]--\p{Han}]+"
_PIECE = regex.compile(_LETTERS + r"|\p{Han}+", regex.V1)
_LAST_KNOWN = 0xFFFF
_WIDEST_GAP = 12
_SAMPLED_CHARACTERS = 100_000


@cache
def _kinds() -> Numbers:
    """What each code point is to a phrase. Those past the table count as its last."""
    kinds = np.full(_LAST_KNOWN + 1, _GAP, np.int8)
    everything = "".join(map(chr, range(_LAST_KNOWN)))
    for pattern, kind in ((_LETTERS, _LETTER), (r"\p{Han}+", _OTHER)):
        for match in regex.finditer(pattern, everything, regex.V1):
            kinds[match.start() : match.end()] = kind
    kinds[[END, _LAST_KNOWN]] = _OTHER
    return kinds


def _encode(folded: str) -> Numbers:
    """In the narrowest type that holds it, since a scan takes as long as there are bytes."""
    if folded.isascii():
        return np.frombuffer(folded.encode(), np.uint8)
    wide = np.frombuffer(folded.encode("utf-32-le", "surrogatepass"), np.uint32)
    return wide.astype(np.min_scalar_type(int(wide.max())))


class Texts:
    """A row is a place in `strings`, and a position is one in `codes`. That holds each text with
    its case and width folded, and END on both sides of it."""

    def __init__(self, strings: Sequence[str] = ()) -> None:
        self.strings: list[str] = []
        self.codes: Numbers = np.array([END], np.uint8)
        self.starts: Numbers = np.ones(1, np.int64)
        self.extend(strings)

    def __len__(self) -> int:
        return len(self.strings)

    def extend(self, strings: Sequence[str]) -> None:
        self.strings += strings
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        self.starts = np.append(self.starts, self.starts[-1] + np.cumsum(lengths + 1))
        self.codes = np.append(self.codes, _encode(chr(END).join([*map(fold, strings), ""])))
        sample = self.codes[:: 1 + len(self.codes) // _SAMPLED_CHARACTERS]
        self._commonness = np.bincount(sample)

    def rows_at(self, positions: Numbers) -> Numbers:
        return np.searchsorted(self.starts, positions, side="right") - 1

    def at(self, positions: Numbers) -> Numbers:
        return self.codes.take(positions, mode="clip")

    def find(self, text: str) -> Numbers:
        """Where the text starts, also inside words."""
        wanted = _encode(fold(text))
        if END in wanted or wanted.itemsize > self.codes.itemsize:
            return np.zeros(0, np.int64)
        rarest = int(self._commonness.take(wanted, mode="clip").argmin())
        starts = np.flatnonzero(self.codes[rarest:] == wanted[rarest])
        return self._continuing(starts, wanted)

    def find_phrase(self, text: str) -> tuple[Numbers, Numbers]:
        """Where the text's words start and end, whole and in order, whatever spaces and
        punctuation lie between them."""
        pieces = _PIECE.findall(fold(text)) or [text.strip()]
        starts = places = self.find(pieces[0])
        for number, piece in enumerate(pieces):
            if number:
                for _step in range(_WIDEST_GAP):
                    if not (gaps := self._kind(places) == _GAP).any():
                        break
                    places = places + gaps
                going = np.isin(places, self._continuing(places, _encode(piece)))
                starts, places = starts[going], places[going]
            ends = places + len(piece)
            whole = self._is_edge(places) & self._is_edge(ends)
            starts, places = starts[whole], ends[whole]
            if not len(starts):
                break
        return starts, places

    def _continuing(self, places: Numbers, wanted: Numbers) -> Numbers:
        for offset, code in enumerate(wanted):
            if not len(places):
                break
            places = places[self.at(places + offset) == code]
        return places

    def _kind(self, positions: Numbers) -> Numbers:
        return _kinds().take(self.at(positions), mode="clip")

    def _is_edge(self, positions: Numbers) -> np.ndarray:
        return np.asarray(
            (self._kind(positions - 1) != _LETTER) | (self._kind(positions) != _LETTER)
        )
