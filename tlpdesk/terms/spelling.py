"""Finds the words whose spelling lets them stand for another word or phrase."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto

import numpy as np
from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import cdist

_MARKS = re.compile(r"[-/' ]")
_BATCH = 256


class Shape(Enum):
    SLIP = auto()  # hydralic
    TWO_SLIPS = auto()  # maintainence
    BEGINNING = auto()  # hyd
    SKELETON = auto()  # brg
    INITIALS = auto()  # l/h, prv
    PIECES = auto()  # w/shop, aircon
    RESPACED = auto()  # greaseline


def squashed(text: str) -> str:
    return _MARKS.sub("", text)


class Speller:
    """Holds the words that may be variants."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = [word for word in words if len(word) > 2]
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._by_initial[word[0]].append(word)

    def matches(self, targets: Sequence[str]) -> Iterator[tuple[str, str, Shape]]:
        """Each target with a word that may stand for it. A pair may fit several shapes."""
        single = [target for target in targets if " " not in target]
        for start in range(0, len(single) if self._words else 0, _BATCH):
            batch = single[start : start + _BATCH]
            edits = cdist(batch, self._words, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8)
            for row, column in np.argwhere((edits > 0) & (edits < 3)).tolist():
                target, word = batch[row], self._words[column]
                if edits[row, column] == 1:
                    yield target, word, Shape.SLIP
                elif min(len(word), len(target)) > 4:
                    yield target, word, Shape.TWO_SLIPS
        for initial, words in self._by_initial.items():
            if own := [target for target in targets if target[0] == initial]:
                yield from _shortenings(own, words)


def _shortenings(targets: list[str], words: list[str]) -> Iterator[tuple[str, str, Shape]]:
    letters = list(map(squashed, words))
    lengths = np.array(list(map(len, letters)))
    shared = cdist(list(map(squashed, targets)), letters, scorer=LCSseq.similarity, dtype=np.int16)
    for row, column in np.argwhere((shared == lengths) & (lengths > 1)).tolist():
        target, word = targets[row], words[column]
        if word != target and (shape := _shape(target, word, letters[column])):
            yield target, word, shape


def _shape(target: str, word: str, letters: str) -> Shape | None:
    """`letters` are the word's, and all occur in the target in the same order."""
    if letters == squashed(target):
        return Shape.RESPACED
    parts = target.replace("-", " ").split()
    if len(parts) > 1:
        if letters == "".join(part[0] for part in parts if part != "of"):
            return Shape.INITIALS
        return Shape.PIECES if _begins_each(letters, parts) else None
    if "/" in word:
        return Shape.PIECES if target.endswith(word.partition("/")[2]) else Shape.SKELETON
    return Shape.BEGINNING if target.startswith(word) else Shape.SKELETON


def _begins_each(letters: str, parts: Sequence[str]) -> bool:
    """Whether the letters are a beginning of each part in turn."""
    if not parts:
        return not letters
    return any(
        parts[0].startswith(letters[:cut]) and _begins_each(letters[cut:], parts[1:])
        for cut in range(1, min(len(letters), len(parts[0])) + 1)
    )
