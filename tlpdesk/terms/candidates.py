"""Ranks the recurring phrases by how much they behave like terms.

A term stands by itself, between function words or marks, and is no fragment of a longer one. It is
a noun phrase, its words belong together, and it gathers in some documents rather than all.
"""

from collections.abc import Sequence
from math import exp, log, log1p

import numpy as np

from tlpdesk.terms.grammar import (
    BEFORE_A_NOUN,
    VAGUE,
    is_participle_of,
    joined,
    singulars,
    tag,
    word_set,
)
from tlpdesk.terms.wording import Numbers, Phrase, Wording
from tlpdesk.text.characters import HAN

# The weights in this file were set on Chinese abstracts, patents, fault reports and standards,
# and on English work orders, abstracts and titles.
_STRETCH = 400
_SETTING = 2
_LONGEST_CHINESE = 12
_ACTIONS = word_set("""
    change changeout c/o c/out repl rep clean rotate rebuild reset see
""")
_STATES = word_set("""
    blown broken worn bent burst burnt stuck torn loose faulty low high flat hot slow noisy dead bad
    unserviceable u/s left right lost missing
""")


def ranked(wording: Wording) -> list[tuple[str, float]]:
    """Each phrase that may be a term, with its score. The best come first, and a plural gives way
    to its singular."""
    judge = _Judge(wording)
    scores = {text: judge.score(text, phrase) for text, phrase in wording.phrases.items()}
    for text, phrase in wording.phrases.items():
        words = phrase.words
        head = words.index("of") - 1 if "of" in words else len(words) - 1
        for word in singulars(words[head]):
            if scores.get(singular := joined((*words[:head], word, *words[head + 1 :]))):
                scores[singular], scores[text] = max(scores[singular], scores[text]), 0
    return sorted((pair for pair in scores.items() if pair[1] > 0), key=lambda p: (-p[1], p[0]))


def is_clause(wording: Wording, words: Sequence[str]) -> bool:
    """Whether an English phrase says what was done or what is wrong, and names nothing."""
    first, last = words[0], words[-1]
    return (
        first in _ACTIONS or last in _STATES or last.endswith("ly") or _is_participle(wording, last)
    )


def is_state(word: str) -> bool:
    return word in _STATES - {"low", "high", "left", "right"}


def _is_participle(wording: Wording, word: str) -> bool:
    """A word such as "leaking" is one where "leak" is used as well. "bearing" is not."""
    count = wording.count
    if word.endswith("ed"):
        return len(word) > 4 and not word.endswith("eed")
    if not word.endswith("ing") or count(word + "s"):
        return False
    bases = (word[:-3], word[:-3] + "e", word[:-4])
    return 5 * sum(count(base) for base in bases if is_participle_of(word, base)) > count(word)


class _Judge:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        ids, size = wording.ids, len(wording.words)
        self._marks_noun = np.array([word in BEFORE_A_NOUN for word in wording.words])
        # For each word, how often it follows a sign of a noun, and how often it ends a run that
        # such a sign began. These tell a noun from a verb better than a general dictionary.
        content = wording.content[ids]
        firsts = np.flatnonzero(content[1:] & ~content[:-1]) + 1
        lasts = np.flatnonzero(content[:-1] & ~content[1:])
        marked = self._marks_noun[ids[firsts - 1]]
        self._opens = np.bincount(ids[firsts[marked]], minlength=size)
        self._begins = np.bincount(ids[firsts], minlength=size)
        self._heads = np.bincount(ids[lasts[marked & (lasts - firsts < 2)]], minlength=size)
        self._usually_marked = float(marked.mean()) if len(marked) else 0.0

    def score(self, text: str, phrase: Phrase) -> float:
        wording = self._wording
        before, after = self._neighbours(phrase)
        wholeness = min(self._freedom(before), self._freedom(after))
        opens, closes = ~wording.content[before], ~wording.content[after]
        if len(before) < 2 or not wholeness or not opens.any() or not closes.any():
            return 0
        alone = int((opens & closes).sum())
        if not HAN.search(text):
            evidence = alone + 0.2 * int(closes.sum())
            form = self._english(phrase) * 0.8 ** (len(phrase.words) - phrase.words.count("of") - 2)
            return float(log1p(evidence) * wholeness * self._cohesion(phrase) * form)
        if len(text) > _LONGEST_CHINESE:
            return 0
        marked = self._marks_noun[before]
        evidence = int((marked & closes).sum()) + 0.3 * int(marked.sum()) + 0.2 * alone
        form = self._chinese(phrase, float(marked.mean()))
        return log1p(evidence) * wholeness * self._cohesion(phrase) * form * self._bursts(phrase)

    def _neighbours(self, phrase: Phrase) -> tuple[Numbers, Numbers]:
        """The word before and after it, once for each different setting: a sentence that was
        copied from one report to the next says nothing new."""
        ids = self._wording.ids
        reach = np.arange(_SETTING)
        places = np.hstack([phrase.starts[:, None] - 1 - reach, phrase.ends[:, None] + reach])
        settings = np.unique(ids.take(places, mode="clip"), axis=0)
        return settings[:, 0], settings[:, _SETTING]

    def _freedom(self, neighbours: Numbers) -> float:
        """0 where one content word always stands on this side, and 1 where none usually does."""
        tied = neighbours[self._wording.content[neighbours]]
        if not len(tied):
            return 1
        commonest = int(np.unique(tied, return_counts=True)[1].max())
        return min(1, 1.6 * (1 - commonest / len(neighbours)))

    def _cohesion(self, phrase: Phrase) -> float:
        """From the mutual information at the phrase's weakest joint."""
        wording, words = self._wording, phrase.words
        by_chance = max(
            self._count(words[:at]) * self._count(words[at:]) for at in range(1, len(words))
        )
        information = log(len(phrase.starts) * len(wording.ids) / by_chance)
        return min(max(information / 5, 0.1), 1)

    def _count(self, words: tuple[str, ...]) -> int:
        wording = self._wording
        return wording.count(words[0]) if len(words) == 1 else len(wording.find(words).starts)

    def _bursts(self, phrase: Phrase) -> float:
        """Stock phrases are spread evenly through a corpus, and its subjects come in bursts."""
        count, stretches = len(phrase.starts), len(self._wording.ids) / _STRETCH + 1
        expected = stretches * (1 - exp(-count / stretches))
        found = len(np.unique(phrase.starts // _STRETCH))
        return min(0.5 + 0.7 * max(log(expected / found), 0), 1)

    def _english(self, phrase: Phrase) -> float:
        """Less for a phrase that describes a thing, as "oil leaking" and "blown hose" do."""
        first, last = phrase.words[0], phrase.words[-1]
        if min(len(first), len(last)) < 2 and len(phrase.words) == 2:
            return 0.4
        if is_clause(self._wording, phrase.words):
            return 0.3
        return 0.6 if is_state(first) or _is_participle(self._wording, first) else 1

    def _chinese(self, phrase: Phrase, marked: float) -> float:
        """Less for a clause (电压升高), a verb with its object (打开阀门) and everyday words."""
        import rjieba

        wording, words = self._wording, phrase.words
        first, last = wording.index[words[0]], wording.index[words[-1]]
        head = min(1, 5 * self._heads[last] / wording.counts[last])
        if words[-1] in VAGUE:
            form = 0.5
        elif tag(words[-1]).startswith("n") or not HAN.match(words[-1]):
            form = 0.8 + 0.2 * head
        elif tag(words[-1]).startswith(("a", "d", "f", "z", "i", "s")) and len(words[-1]) > 1:
            form = 0.2
        else:
            form = 0.2 + 0.6 * head
        if not tag(words[0]).startswith("n"):
            opening = max(marked, self._opens[first] / max(self._begins[first], 1))
            form *= 0.3 + 0.7 * min(1, opening / max(self._usually_marked, 0.01))
        # jieba's dictionary knows how common each word is in everyday text.
        rarest = min(rjieba.suggest_freq(word) if len(word) > 1 else 2000 for word in words)
        return float(form * min(1, 1.6 - 0.1 * log(max(rarest, 1))))
