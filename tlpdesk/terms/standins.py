"""Works out what each English word stands for, from its spelling and its use together.

Spelling gives the possible readings of "cyl": cylinder, cycle, "coolant leak". A logistic model
then weighs each by the shape of the shortening, the two words' vectors and their neighbours.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import exp, log, log1p
from typing import NamedTuple

import numpy as np
import Stemmer
from rapidfuzz.distance import OSA
from scipy import sparse

from tlpdesk.terms.contrasts import are_two_words, contrast
from tlpdesk.terms.doubts import is_doubtful
from tlpdesk.terms.grammar import is_content, is_english, singulars
from tlpdesk.terms.proposals import CONTRASTS, Reason
from tlpdesk.terms.spelling import Shape, Speller, squashed
from tlpdesk.terms.wording import Numbers, Wording
from tlpdesk.text.characters import HAN
from tlpdesk.vectors.words import WordVectors, unit

_MOST_WORDS = 30_000
_MOST_TARGETS = 3_000
_LONGEST_WORD = 30
# Fitted on the training side of the MaintNorm work orders, by `benchmarks/terms.py --fit`.
_WEIGHTS = {
    "base": -9.18,
    "beginning": 0.55,
    "initials": 1.68,
    "known and a beginning": 1.77,
    "known word's length": -0.79,
    "known word's uses": -0.11,
    "neighbours": 2.01,
    "pieces": -0.19,
    "respaced": -0.47,
    "respaced and rarer": 0.36,
    "same ending": 0.84,
    "same initial": 2.49,
    "share kept": 0.61,
    "skeleton": -1.08,
    "skeleton's vowels": 0.39,
    "slash": -1.3,
    "slip": -3.71,
    "slip's length": 2.46,
    "slip's uses": -0.61,
    "target is a phrase": -1.25,
    "target is inflected": -2.23,
    "target is known": 2.58,
    "target's uses": 0.67,
    "two letters": -1.74,
    "two_slips": -5.96,
    "vectors": 2.21,
    "word inflects": -0.54,
    "word is known": -0.91,
}
_SURE = 0.35
_PREFIXES = ("re", "pre", "de", "un", "sub", "anti")
_LONGEST_LISTED_SHORT_FORM = 4
_PROSE_PENALTY = 2
# A reading is sure only if its odds are this many times the next one's: "acc" is "accident" in
# one work order, and "accessory" in another.
_LEAD = 3
_UNSEEN_FACTOR = 20
_RESPACED = 0.6
_POSSIBLE = 0.08
_REASONS = {
    Shape.SLIP: Reason.MISSPELLING,
    Shape.TWO_SLIPS: Reason.MISSPELLING,
    Shape.RESPACED: Reason.SPACING,
}

stem = lru_cache(1 << 17)(Stemmer.Stemmer("english", 0).stemWord)


class Reading(NamedTuple):
    chance: float
    target: str
    reason: Reason


class StandIns:
    """`readings` holds, for each word, the words and phrases that it may stand for. `respaced`
    holds its rarer forms that differ only in spaces and marks."""

    def __init__(self, wording: Wording, vectors: WordVectors | None) -> None:
        self._wording, self._vectors = wording, vectors
        by_count = (wording.words[id_] for id_ in np.argsort(-wording.counts, kind="stable"))
        self.words = list(filter(_is_spelt, by_count))[:_MOST_WORDS]
        self._speller = Speller([w for w in self.words if is_content(w) and w not in _PREFIXES])
        self.readings: dict[str, dict[str, Reading]] = defaultdict(dict)
        self.respaced: dict[str, set[str]] = defaultdict(set)
        self._targets: set[str] = set()
        ids, size = wording.ids, len(wording.words)
        # A neighbour that goes with everything says little.
        self._telling = np.tile(1 / np.log(wording.counts + 2.0), 2)
        sides = np.concatenate([ids[1:], ids[:-1]]), np.concatenate([ids[:-1], ids[1:] + size])
        seen = sparse.csr_array((np.ones(len(sides[0])), sides), shape=(size, 2 * size))
        weighted = seen.sqrt() * self._telling
        lengths = np.sqrt(weighted.power(2).sum(axis=1))
        self._neighbours = sparse.csr_array(weighted / np.maximum(lengths, 1e-9)[:, None])

    def usual_targets(self) -> list[str]:
        """The commonest words and phrases. A word that is used once must be in the dictionary."""
        wording = self._wording
        words = [w for w in self.words if len(w) > 2 and (wording.count(w) > 1 or is_english(w))]
        phrases = [text for text, p in wording.phrases.items() if len(p.words) < 5]
        return words[:_MOST_TARGETS] + [t for t in phrases if not HAN.search(t)][:_MOST_TARGETS]

    def consider(self, targets: Iterable[str]) -> bool:
        """Add the readings that lead to these folded texts, and say whether any is new."""
        new = [text for text in targets if text not in self._targets and not HAN.search(text)]
        self._targets.update(new)
        changed = False
        for target, word, shape, clues in self.clues(new):
            odds = sum(_WEIGHTS[name] * value for name, value in clues.items())
            odds -= _PROSE_PENALTY * (self._wording.is_prose and shape not in _REASONS)
            chance = 1 / (1 + exp(-odds))
            if shape is Shape.RESPACED and not any(map(_is_short_word, (word, target))):
                # The same letters are the same term, and the rarer form stands for the commoner.
                if (clues["respaced and rarer"], target) < (0, word):
                    self.respaced[word].add(target)
                    changed = True
                    continue
                chance = max(chance, _RESPACED)
            elif shape not in _REASONS and clues["word is known"]:
                # A full word is left to the user: "part" is seldom "particular".
                is_full = clues["word inflects"] or len(word) > _LONGEST_LISTED_SHORT_FORM
                chance = min(chance, _SURE) if is_full else chance
            if chance > _SURE and is_doubtful(self._wording, word, target, shape, chance):
                chance = _SURE
            if not clues["target's uses"] and shape not in _REASONS:
                # The text never spells this term out, so its short forms can only be offered.
                chance = max(chance, min(chance * _UNSEEN_FACTOR, _SURE))
            known = self.readings[word].get(target)
            if chance > max(_POSSIBLE, known.chance if known else 0):
                reason = _REASONS.get(shape, Reason.ABBREVIATION)
                if _is_another_word(word, target, shape):
                    reason = Reason.SIBLING
                self.readings[word][target] = Reading(
                    chance, target, contrast(word, target) or reason
                )
                changed = True
        return changed

    def meanings(self) -> dict[str, Reading]:
        """The words that surely stand for something else, each with the end of its chain: "hyd"
        may be nearest to "hydr", which stands for "hydraulic"."""
        best = {}
        for word, readings in self.readings.items():
            alike = (r for r in readings.values() if r.reason not in CONTRASTS)
            if (reading := max(alike, default=None)) and reading.chance > _SURE:
                best[word] = reading

        def end(word: str, target: str) -> str:
            passed = {word}
            while target in best and target not in passed:
                passed.add(target)
                target = best[target].target
            parts = (best[part].target if part in best else part for part in target.split())
            return "" if target in passed else " ".join(parts)

        ends = {}
        for word, reading in best.items():
            target = end(word, reading.target)
            close = (r for r in self.readings[word].values() if _is_rival(word, r, reading))
            rivals = {end(word, rival.target) for rival in close} - {""}
            is_clear = reading.reason is Reason.SPACING or all(
                _agree(word, target, rival) for rival in rivals
            )
            if target and is_clear and not contrast(word, target):
                ends[word] = reading._replace(target=target)
        return ends

    def clues(self, targets: list[str]) -> Iterator[tuple[str, str, Shape, dict[str, float]]]:
        """The model's inputs for each target, and each word that spelling lets stand for it."""
        wording = self._wording
        matched = defaultdict(list)
        for target, word, shape in self._speller.matches(targets):
            if shape is Shape.RESPACED or not is_inflection(word, target):
                matched[target].append((word, shape))
        for target, pairs in matched.items():
            phrase, words = wording.find(wording.cut(target)), [word for word, _shape in pairs]
            rows = self._neighbours[[wording.index[word] for word in words]]
            beside = rows @ self._around(phrase.starts, phrase.ends)
            cosines: np.ndarray = np.zeros(len(words))
            if self._vectors:
                own = unit(self._vectors.rows(phrase.words).sum(axis=0))
                cosines = self._vectors.rows(words) @ own
            for (word, shape), near, cosine in zip(pairs, beside, cosines, strict=True):
                clues = _clues(wording, word, target, len(phrase.starts), shape)
                yield target, word, shape, clues | {"neighbours": near**0.5, "vectors": cosine}

    def _around(self, starts: Numbers, ends: Numbers) -> np.ndarray:
        ids, size = self._wording.ids, len(self._wording.words)
        seen = np.bincount(np.append(ids[starts - 1], ids[ends] + size), minlength=2 * size)
        weighted = np.sqrt(seen) * self._telling
        return np.asarray(weighted / max(np.linalg.norm(weighted), 1e-9))


def is_inflection(word: str, other: str) -> bool:
    """A stemmer also joins "replac" to "replace", which is a slip, so the word must be real."""
    if other in singulars(word) or word in singulars(other):
        return is_english(word) or not is_english(other) or len(word) > len(other)
    return stem(word) == stem(other) and is_english(word) and is_english(other)


def _is_rival(word: str, other: Reading, best: Reading) -> bool:
    if other.reason is best.reason is Reason.MISSPELLING and (
        OSA.distance(word, other.target) > OSA.distance(word, best.target)
    ):
        return False
    return _LEAD * other.chance * (1 - best.chance) > best.chance * (1 - other.chance)


def _agree(word: str, one: str, other: str) -> bool:
    """Whether two readings of a word come to the same, as "air con" and "air conditioner" do."""
    short, long = sorted(map(squashed, (one, other)), key=len)
    return stem(short) == stem(long) or (long.startswith(short) and len(word) < len(short) - 1)


def _is_short_word(text: str) -> bool:
    """Such as "us", which is not "u/s"."""
    return len(text) < 4 and is_english(text)


def _is_another_word(word: str, target: str, shape: Shape) -> bool:
    """Whether a word of the dictionary had better be taken as it stands. "temp" may be
    "temperature", but "ram" is no "ramp", and "repair" is no "replace air"."""
    if shape is Shape.PIECES:
        return is_english(word)
    for prefix in _PREFIXES:
        if word.startswith(prefix) and not target.startswith(prefix) and len(word) > 8:
            return is_english(word.removeprefix(prefix)) or are_two_words(word, target)
    saves_enough = shape not in _REASONS and len(target) - len(word) > 3
    return are_two_words(word, target) and not saves_enough


def _is_spelt(word: str) -> bool:
    return len(word) <= _LONGEST_WORD and squashed(word).isalpha() and not HAN.search(word)


def _clues(wording: Wording, word: str, target: str, uses: int, shape: Shape) -> dict[str, float]:
    letters, count = squashed(word), wording.count(word)
    is_known = is_english(word)
    is_slip = shape in (Shape.SLIP, Shape.TWO_SLIPS)
    return {
        "base": 1,
        shape.name.lower(): 1,
        "word is known": is_known,
        # The dictionary lists "cyl" and "temp" too, but only a full word takes endings.
        "word inflects": is_known and any(is_english(word + e) for e in ("ed", "d", "ing", "ly")),
        "known word's uses": is_known * log(count),
        "known word's length": is_known * log(len(word)),
        "respaced and rarer": (shape is Shape.RESPACED) * log(max(uses, 0.5) / count),
        "known and a beginning": is_known and shape is Shape.BEGINNING,
        "target is known": all(map(is_english, target.replace("-", " ").split())),
        "target is a phrase": " " in target,
        "target's uses": log1p(uses),
        "slip's uses": is_slip * log(count),
        "slip's length": is_slip * log(len(word)),
        "same initial": word[0] == target[0],
        "two letters": len(letters) == 2 and "/" not in word,
        "slash": "/" in word,
        "share kept": min(len(letters) / len(squashed(target)), 1),
        "skeleton's vowels": (shape is Shape.SKELETON) * sum(c in "aeiou" for c in letters[1:]),
        "same ending": word[-1] == target[-1],
        "target is inflected": bool(singulars(target) or target.endswith("ed"))
        and word[-1] != target[-1],
    }
