"""Proposes broader and narrower terms, from what the text states and from shared heads."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from tlpdesk.terms.candidates import is_clause, is_state
from tlpdesk.terms.grammar import VAGUE, is_content, is_noun, joined
from tlpdesk.terms.proposals import Option, Reason
from tlpdesk.terms.similarity import similarity
from tlpdesk.terms.statements import Statement, kinds
from tlpdesk.terms.wording import Wording
from tlpdesk.vectors.words import WordVectors

# Read off the pairs from Chinese and English abstracts. Unrelated words have a cosine near 0.
LEAST_SIMILARITY = 0.2
_SURE_SIMILARITY = 0.4
_OWN_LIFE = 1.5


class Hierarchy:
    """Every text given to it, and by it, is folded."""

    def __init__(self, wording: Wording, vectors: WordVectors | None) -> None:
        self._wording, self._vectors = wording, vectors
        self._stated = sorted(kinds(wording), key=lambda statement: not statement.sure)
        self._likeness: dict[tuple[str, str], float] = {}

    def narrower(
        self, terms: Collection[str], main: Mapping[str, str], least: float
    ) -> dict[str, list[Option]]:
        """By broader term. `main` gives the term of each alias, and pairs less alike than `least`
        are left out. Where the text is too small for vectors, none is."""
        found: dict[str, dict[str, Option]] = defaultdict(dict)
        for wide, narrow, quote, is_plain in (*self._stated, *self._shared_heads(terms)):
            like = self._like(wide, narrow)
            wide, narrow = main.get(wide, wide), main.get(narrow, narrow)
            if like >= least and wide != narrow and wide not in VAGUE:
                sure = is_plain and like >= _SURE_SIMILARITY
                reason = Reason.PATTERN if quote else Reason.HEAD
                found[wide].setdefault(narrow, Option(narrow, reason, like, sure, evidence=quote))
        return {wide: list(options.values()) for wide, options in found.items()}

    def _like(self, one: str, other: str) -> float:
        if (one, other) not in self._likeness:
            cut, vectors = self._wording.cut, self._vectors
            like = similarity(vectors, cut(one), cut(other)) if vectors else _SURE_SIMILARITY
            self._likeness[one, other] = like
        return self._likeness[one, other]

    def _shared_heads(self, terms: Collection[str]) -> Iterator[Statement]:
        """A term goes under the longest other term that ends it, or else under its last word."""
        heads = {}
        for term in terms:
            endings = list(_endings(self._wording.cut(term)))
            known = next((ending for ending in endings if ending in terms), None)
            if head := known or next((e for e in endings[::-1] if len(e) > 1), None):
                heads[term] = head
        kinds_of = Counter(heads.values())
        for term, head in heads.items():
            words = self._wording.cut(term)
            is_name = not is_clause(self._wording, words) and not is_state(words[0])
            # "dip stick" is one word, and no stick.
            is_name = is_name and not (" " in term and self._wording.count(term.replace(" ", "")))
            # "air con" is no "con", nor 节温器 a 温器: a head must have a life of its own.
            is_used = self._wording.uses(head) > _OWN_LIFE * self._wording.uses(term)
            is_thing = head in terms or kinds_of[head] > 1 or (is_used and is_noun(words[-1]))
            yield Statement(head, term, "", is_name and is_thing)


def _endings(words: list[str]) -> Iterable[str]:
    """Longest first. The head of "angle of attack" is its beginning."""
    if "of" in words[1:]:
        words = ["", *words[: words.index("of", 1)]]
    return (joined(tuple(words[at:])) for at in range(1, len(words)) if is_content(words[at]))
