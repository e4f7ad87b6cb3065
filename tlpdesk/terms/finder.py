"""Where spellings occur in the passages: their counts, their lines, and how much they cover."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from tlpdesk.terms.proposals import Coverage, Occurrence, Occurrences
from tlpdesk.text.characters import HAN, fold
from tlpdesk.text.matching import Matcher

_CONTEXT = 80
_LINES = 300
_CASES_SEEN = 12


class Finder:
    """Each spelling is searched for once, and many of them in one pass."""

    def __init__(self, ids: Sequence[int], texts: Sequence[str]) -> None:
        self._ids, self._texts = np.array(ids, np.int64), texts
        self._whole = "\n".join(texts)
        self._starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        self._found: dict[str, NDArray[np.intp]] = {}
        self.as_written = cache(self._as_written)

    def prepare(self, spellings: Iterable[str]) -> None:
        if new := {key: key for key in map(fold, spellings) if key not in self._found}:
            places = defaultdict(list)
            for start, _end, key in Matcher(new).find_all(self._whole):
                places[key].append(start)
            self._found |= {key: np.array(places[key], np.intp) for key in new}

    def _places(self, spelling: str) -> NDArray[np.intp]:
        self.prepare([spelling])
        return self._found[fold(spelling)]

    def _rows(self, places: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.searchsorted(self._starts, places, side="right") - 1

    def count(self, spelling: str) -> int:
        return len(self._places(spelling))

    def _as_written(self, folded: str) -> str:
        """With the capitals that it always has, as in "TIG 焊". Those of a title or of a passage
        all in capitals say nothing."""
        if HAN.match(folded) and not regex.search("[a-z]", folded):
            return folded
        places = self._places(folded)[:_CASES_SEEN]
        forms = Counter(
            self._whole[start : start + len(folded)]
            for start, row in zip(places, self._rows(places), strict=True)
            if not self._texts[row].isupper() or HAN.search(self._texts[row])
        )
        if (
            folded in forms
            or (folded.isascii() and max(forms.values(), default=0) < 2)
            or not forms
        ):
            return folded
        words = forms.most_common(1)[0][0].split(" ")
        is_plain = (
            (word.istitle() and len(word) > 1) or (word.isupper() and len(word) > 4)
            for word in words
        )
        return " ".join(
            fold(word) if plain and word.isascii() else word
            for word, plain in zip(words, is_plain, strict=True)
        )

    def occurrences(self, spellings: Sequence[str]) -> Occurrences:
        """The lines are spread over all the passages, and show no wording twice."""
        self.prepare(spellings)
        found = {start: len(s) for s in sorted(spellings, key=len) for start in self._places(s)}
        places = np.array(sorted(found), np.intp)
        ends = places + np.array([found[start] for start in places], np.intp)
        # An alias within the term, as 焊机 is in 电焊机, is no occurrence of its own.
        whole = ends > np.maximum.accumulate(np.append(-1, ends))[:-1]
        places, lengths = places[whole], (ends - places)[whole]
        rows = self._rows(places)
        lines: dict[str, Occurrence] = {}
        for at in range(0, len(places), 1 + len(places) // _LINES):
            text, start = self._texts[rows[at]], places[at] - self._starts[rows[at]]
            end = start + lengths[at]
            pieces = text[max(start - _CONTEXT, 0) : start], text[start:end], text[end:][:_CONTEXT]
            lines.setdefault("\n".join(pieces), Occurrence(int(self._ids[rows[at]]), *pieces))
        return Occurrences(len(places), self._ids[np.unique(rows)].tolist(), list(lines.values()))

    @cached_property
    def _is_letter(self) -> NDArray[np.bool_]:
        codes = np.frombuffer(self._whole.encode("utf-32-le", "surrogatepass"), np.uint32)
        table = np.zeros(int(codes.max(initial=0)) + 1, np.bool_)
        table[[code for code in map(ord, set(self._whole)) if chr(code).isalpha()]] = True
        return table[codes]

    def coverage(self, spellings: Sequence[str], total: int) -> Coverage:
        self.prepare(spellings)
        covered = np.zeros(len(self._whole), np.bool_)
        hit = np.zeros(len(self._texts), np.bool_)
        for spelling in spellings:
            if len(places := self._places(spelling)):
                covered[places[:, None] + np.arange(len(spelling))] = True
                hit[self._rows(places)] = True
        letters = self._is_letter
        return Coverage(
            int((covered & letters).sum()), int(letters.sum()), int(hit.sum()), len(hit), total
        )
