"""All the passages' characters in one array, in which a string is found at the speed of memory."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from tlpdesk.search.request import Clue, Mask, Numbers
from tlpdesk.text.characters import fold

END = 0
_GAP, _LETTER, _OTHER = range(3)
_LETTERS = r"[[\p{L}\p{N}\p{M}]--\p{Han}]+"
_PIECE = regex.compile(r"\d+(?:[./]\d+)*|[[\p{L}\p{N}\p{M}]--[\p{Han}\d]]+|\p{Han}+", regex.V1)
# Pieces that would read as one if nothing lay between them: two numbers, or two spaced words.
_APART = regex.compile(r"\d.+\d|[\p{L}--\p{Han}].*\s.*[\p{L}--\p{Han}]", regex.V1 | regex.DOTALL)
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


def _pieces(text: str) -> tuple[list[str], list[bool]]:
    """The words, numbers and runs of Chinese, and whether each may touch the next."""
    found = list(_PIECE.finditer(text))
    joints = (text[one.end() - 1 : other.start() + 1] for one, other in pairwise(found))
    pieces = [piece[0] for piece in found] or [text.strip()]
    return pieces, [not _APART.fullmatch(joint) for joint in joints]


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
        self._commonness = np.append(np.bincount(sample), 0)

    def rows_at(self, positions: Numbers) -> Numbers:
        return np.searchsorted(self.starts, positions, side="right") - 1

    def at(self, positions: Numbers) -> Numbers:
        return self.codes.take(positions, mode="clip")

    def find(self, text: str) -> Numbers:
        """Where the text starts, also inside words."""
        wanted = _encode(fold(text))
        if not text or END in wanted or wanted.itemsize > self.codes.itemsize:
            return np.zeros(0, np.int64)
        rarest = int(self._how_common(wanted).argmin())
        starts = np.flatnonzero(self.codes[rarest:] == wanted[rarest])
        return starts[self._holding(starts, wanted)]

    def find_phrase(self, text: str) -> tuple[Numbers, Numbers]:
        """Where the text's words start and end, whole and in order, whatever spaces and
        punctuation lie between them. A code is found with its parts joined or apart."""
        pieces, touching = _pieces(fold(text))
        codes = list(map(_encode, pieces))
        rarest = int(
            np.argmin([self._how_common(own).min(initial=len(self.codes)) for own in codes])
        )
        starts = self.find(pieces[rarest])
        ends = starts + len(pieces[rarest])
        for at in range(rarest + 1, len(pieces)):
            kept, ends = self._across_gap(ends, 1, codes[at], may_touch=touching[at - 1])
            starts = starts[kept]
        for at in reversed(range(rarest)):
            kept, starts = self._across_gap(starts, -1, codes[at], may_touch=touching[at])
            ends = ends[kept]
        whole = self._is_edge(starts) & self._is_edge(ends)
        return starts[whole], ends[whole]

    def find_clue(self, clue: Clue) -> tuple[Numbers, Numbers]:
        """By its text. A part that starts with a letter must start a word: "ring" is no part of
        "bearing"."""
        if clue.by == "code":
            return self.find_phrase(clue.text)
        starts = self.find(clue.text)
        if clue.text[0].isalpha():
            starts = starts[self._is_edge(starts)]
        return starts, starts + len(clue.text)

    def _across_gap(
        self, edges: Numbers, step: int, wanted: Numbers, *, may_touch: bool
    ) -> tuple[Numbers, Numbers]:
        """Which edges have `wanted` next on that side, and where it takes them."""
        places = edges
        for _step in range(_WIDEST_GAP):
            if not (gaps := self._kind(places - (step < 0)) == _GAP).any():
                break
            places = places + step * gaps
        beyond = places + step * len(wanted)
        kept = self._holding(np.minimum(places, beyond), wanted)
        kept = kept[may_touch | (places[kept] != edges[kept])]
        return kept, beyond[kept]

    def _holding(self, places: Numbers, wanted: Numbers) -> Numbers:
        """Which of the places these codes start at."""
        kept = np.arange(len(places))
        # The rarest comes last, since `find` has already looked for it.
        for offset in np.roll(np.argsort(self._how_common(wanted), kind="stable"), -1):
            if not len(kept):
                break
            kept = kept[self.at(places[kept] + offset) == wanted[offset]]
        return kept

    def _how_common(self, codes: Numbers) -> Numbers:
        return self._commonness.take(codes, mode="clip")

    def _kind(self, positions: Numbers) -> Numbers:
        return _kinds().take(self.at(positions), mode="clip")

    def _is_edge(self, positions: Numbers) -> Mask:
        return np.asarray(
            (self._kind(positions - 1) != _LETTER) | (self._kind(positions) != _LETTER)
        )
