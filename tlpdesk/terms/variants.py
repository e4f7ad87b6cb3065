"""Proposes the variants of a term: what else the corpus writes for it, and what only looks so."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from tlpdesk.terms.contrasts import contrast
from tlpdesk.terms.definitions import definitions
from tlpdesk.terms.grammar import is_content, is_participle_of, joined, singulars
from tlpdesk.terms.proposals import CONTRASTS, Option, Reason
from tlpdesk.terms.standins import StandIns, is_inflection, stem
from tlpdesk.terms.wording import Wording
from tlpdesk.text.characters import HAN
from tlpdesk.vectors.words import Matrix, WordVectors, unit

# Read off the lists for work orders and abstracts: few words below these are worth a look.
_SYNONYM_COSINE = 0.72
_SAME_VERB_COSINE = 0.45
_SURE_VECTOR_USES = 5
_MOST_SYNONYMS = 3
_MOST_SPELLINGS = 200


class Variants:
    """Every text given to it, and by it, is folded."""

    def __init__(self, wording: Wording, vectors: WordVectors | None) -> None:
        self._wording, self._vectors = wording, vectors
        self._standins = StandIns(wording, vectors)
        self._standins.consider(self._standins.usual_targets())
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for word in self._standins.words:
            for key in dict.fromkeys(map(stem, (word, *singulars(word)))):
                self._by_stem[key].append(word)
        self._defined: dict[str, list[Option]] = defaultdict(list)
        self._named: list[str] = []
        for term, other, evidence, sure in definitions(wording):
            self._named += [term] * sure
            for one, two in ((term, other), (other, term)):
                self._defined[one].append(Option(two, Reason.DEFINED, 1, sure, evidence=evidence))
        words = [word for word in wording.words if is_content(word)]
        self._chinese = [w for w in (*words, *wording.phrases) if len(w) > 1 and HAN.search(w)]
        self._codes = [word for word in wording.words if _is_code(word)]
        self._common = [word for word in words if wording.count(word) >= _SURE_VECTOR_USES]
        self._common_vectors = vectors.rows(self._common) if vectors else None
        self._gather()

    def consider(self, terms: Iterable[str]) -> None:
        """Let words stand for these too, however rare they are in the corpus."""
        texts = [part for term in terms for part in (term, *term.split())]
        if self._standins.consider(dict.fromkeys(texts)):
            self._gather()

    def _gather(self) -> None:
        self._meanings = self._standins.meanings()
        self._standing_for: dict[str, list[Option]] = defaultdict(list)
        for word, sure in self._meanings.items():
            self._standing_for[sure.target].append(Option(word, sure.reason, sure.chance, True))
        for word, readings in self._standins.readings.items():
            for chance, target, reason in readings.values():
                self._standing_for[target].append(Option(word, reason, chance, False))
        for word, forms in self._standins.respaced.items():
            for form in sorted(forms):
                self._standing_for[word].append(Option(form, Reason.SPACING, 1, True))
                self._standing_for[form].append(Option(word, Reason.SPACING, 1, True))
        self._known: dict[str, list[Option]] = {}

    def heads(self) -> list[str]:
        """The words and phrases that something else surely stands for."""
        targets = [reading.target for reading in self._meanings.values()]
        plurals = (word for word in self._standins.words if word not in self._meanings)
        bases = [base for word in plurals for base in singulars(word) if self._wording.count(base)]
        bases = list(filter(is_content, bases))
        found = map(self.plain, (*self._standins.respaced, *targets, *self._named, *bases))
        return list(dict.fromkeys(found))

    def plain(self, text: str) -> str:
        """Spelt out, and in the singular if the corpus has that."""
        start, space, head = self.spelt_out(text).rpartition(" ")
        forms = (start + space + word for word in singulars(head))
        return self.spelt_out(next(filter(self._occurs, forms), start + space + head))

    def spelt_out(self, text: str) -> str:
        """With each short form and slip put right: "hyd cyl" gives "hydraulic cylinder"."""
        words = text.split(" ")
        return " ".join(self._meanings[w].target if w in self._meanings else w for w in words)

    def of(self, term: str) -> list[Option]:
        """The ticked ones come first. A text has only its strongest reason."""
        if term not in self._known:
            best: dict[str, Option] = {}
            for option in sorted(self._options(term), key=_strength):
                best.setdefault(option.text, option)
            self._known[term] = [option for option in best.values() if option.text != term]
        return self._known[term]

    def _options(self, term: str) -> Iterator[Option]:
        yield from self._defined.get(term, ())
        if HAN.search(term):
            yield from self._chinese_lookalikes(term)
        else:
            yield from self._respellings(term)
        if _is_code(term):
            yield from self._code_lookalikes(term)
        yield from self._synonyms(term)

    def _respellings(self, term: str) -> Iterator[Option]:
        """Each way in which the corpus writes the term, a word or a run of words at a time."""
        words = self.spelt_out(term).split()
        reached: list[list[Option]] = [[] for _word in range(len(words) + 1)]
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                for piece in self._forms(" ".join(words[start:end]), last=end == len(words)):
                    longer = [_followed_by(o, piece) for o in reached[start]] if start else [piece]
                    reached[end] += (o for o in longer if self._occurs(o.text))
            reached[start + 1] = sorted(reached[start + 1], key=_strength)[:_MOST_SPELLINGS]
        return iter(reached[-1])

    def _forms(self, text: str, *, last: bool) -> Iterator[Option]:
        if " " not in text:
            yield Option(text, Reason.ABBREVIATION, 1, True)
        yield from self._standing_for.get(text, ())
        for word in self._by_stem.get(stem(text), ()) if last else ():
            if word != text and is_inflection(word, text):
                sure = text in singulars(word) or word in singulars(text)
                sure = sure or (
                    self._cosine(word, text) > _SAME_VERB_COSINE and self._is_verb_form(word, text)
                )
                yield Option(word, Reason.INFLECTION, 0.9 if sure else 0.3, sure)
                yield from self._standing_for.get(word, ()) if sure else ()

    def _is_verb_form(self, word: str, base: str) -> bool:
        """Whether it is "leaking" to "leak". A "bearing", of which there are several, is not. And
        in prose "welding" is a process, where "weld" is a joint."""
        wording = self._wording
        is_thing = wording.count(word + "s") or wording.count(base + "ings")
        return is_participle_of(word, base) and not is_thing and not wording.is_prose

    def _occurs(self, text: str) -> bool:
        return self._wording.uses(text) > 0

    def _vector(self, text: str) -> Matrix:
        assert self._vectors
        return unit(self._vectors.rows(self._wording.cut(text)).sum(axis=0))

    def _cosine(self, one: str, other: str) -> float:
        return float(self._vector(one) @ self._vector(other)) if self._vectors else 0

    def _synonyms(self, term: str) -> Iterator[Option]:
        """Never ticked: by its use alone, a synonym cannot be told from a sibling."""
        words = self._wording.cut(term)
        if self._common_vectors is None:
            return
        for at, word in enumerate(words):
            if self._wording.count(word) < _SURE_VECTOR_USES:
                continue
            cosines = self._common_vectors @ self._vector(word)
            close = np.flatnonzero(cosines > _SYNONYM_COSINE)
            for row in close[np.argsort(-cosines[close])][: _MOST_SYNONYMS + 1]:
                other = self._common[row]
                text = joined((*words[:at], other, *words[at + 1 :]))
                if other != word and self._occurs(text):
                    reason = contrast(word, other) or Reason.SYNONYM
                    yield Option(text, reason, float(cosines[row]), False)

    def _chinese_lookalikes(self, term: str) -> Iterator[Option]:
        """One character is a whole word in Chinese, so these are never ticked."""
        slips = process.extract(term, self._chinese, scorer=OSA.distance, score_cutoff=1, limit=20)
        for text, _distance, _at in slips if len(term) > 2 else ():
            if len(text) == len(term) and (cosine := self._cosine(term, text)) > 0:
                is_rare = 5 * self._wording.uses(text) <= self._wording.uses(term)
                reason = Reason.MISSPELLING if is_rare else Reason.SIBLING
                yield Option(text, contrast(term, text) or reason, cosine, False)
        kept = process.extract(
            term, self._chinese, scorer=LCSseq.similarity, score_cutoff=2, limit=50
        )
        for text, shared, _at in kept:
            # A term's own beginning or end is its modifier or its broader term. And what starts
            # otherwise is a piece of a sibling, as 极气体 is of 熔化极气体保护电弧焊.
            is_short_form = shared == len(text) and text not in term and text[0] == term[0]
            if is_short_form and (cosine := self._cosine(term, text)) > _SAME_VERB_COSINE:
                yield Option(text, contrast(term, text) or Reason.ABBREVIATION, cosine, False)

    def _code_lookalikes(self, term: str) -> Iterator[Option]:
        """P101A is P-101A, but P-101B is another pump, and so is P1-01A."""
        near = process.extract(term, self._codes, scorer=OSA.distance, score_cutoff=2, limit=8)
        for text, _distance, _at in near:
            same = text.replace("-", "") == term.replace("-", "") and not contrast(text, term)
            yield Option(text, Reason.SPACING if same else Reason.SIBLING, 1 if same else 0.2, same)


def _is_code(word: str) -> bool:
    return word[0].isalpha() and any(map(str.isdigit, word))


def _strength(option: Option) -> tuple[bool, bool, float]:
    """A warning outranks any other reason that is not sure."""
    return not option.ticked, option.reason not in CONTRASTS, -option.score


def _followed_by(first: Option, second: Option) -> Option:
    """The more doubtful of the two gives the reason."""
    weaker = min(first, second, key=lambda o: (o.ticked, o.reason not in CONTRASTS, o.score))
    text = f"{first.text} {second.text}"
    return Option(text, weaker.reason, first.score * second.score, weaker.ticked)
