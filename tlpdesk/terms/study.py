"""All the mining of one body of text. Each part is worked out when it is first asked for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Lexicon, Term
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.terms.candidates import ranked
from tlpdesk.terms.dictionary import Dictionary, main_spellings
from tlpdesk.terms.finder import Finder
from tlpdesk.terms.hierarchy import LEAST_SIMILARITY, Hierarchy
from tlpdesk.terms.proposals import CONTRASTS, Candidate, Group, Option, Reason
from tlpdesk.terms.variants import Variants
from tlpdesk.terms.wording import Wording
from tlpdesk.text.characters import fold
from tlpdesk.text.words import Cutter, plain_words
from tlpdesk.vectors.words import WordVectors

MOST_CANDIDATES = 2_000
# So many of the best candidates have their variants and kinds proposed before they are accepted.
_PROMISING = 300
# Below these, too many candidates are fragments for a shared head alone to tick them.
_TRUSTED = 150

Pairs = Collection[tuple[str, str]]


class Study:
    """`ids` name the passages whose `texts` these are. What was dismissed is given folded."""

    def __init__(
        self,
        ids: Sequence[int],
        texts: Sequence[str],
        cutter: Cutter = plain_words,
        progress: Progress = silent,
    ) -> None:
        self.progress = progress
        self.finder, self._texts, self._cutter = Finder(ids, texts), texts, cutter

    @cached_property
    def wording(self) -> Wording:
        self.progress(Update(None, _("Cutting the text into words")))
        return Wording(self._texts, self._cutter)

    @cached_property
    def vectors(self) -> WordVectors | None:
        return self.wording.train(self.progress)

    @cached_property
    def _candidates(self) -> dict[str, Candidate]:
        wording, finder = self.wording, self.finder
        self.progress(Update(None, _("Ranking the candidates")))
        best = ranked(wording)[:MOST_CANDIDATES]
        finder.prepare(text for text, _score in best)
        return {
            text: Candidate(finder.as_written(text), finder.count(text), round(score, 3))
            for text, score in best
            if finder.count(text)
        }

    @cached_property
    def _variants(self) -> Variants:
        vectors = self.vectors
        self.progress(Update(None, _("Comparing spellings")))
        return Variants(self.wording, vectors)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy(self.wording, self.vectors)

    def candidates(self, lexicon: Lexicon, dismissed: Collection[str] = ()) -> list[Candidate]:
        """The best first, less those that the dictionary or a word correction has settled."""
        settled = {*_main_of(lexicon), *(fold(rule.text) for rule in lexicon.rules), *dismissed}
        return [found for text, found in self._candidates.items() if text not in settled]

    def variants(self, lexicon: Lexicon, dismissed: Pairs = ()) -> list[Group]:
        """For the dictionary's terms, and then for other words and candidates that have a variant
        which is sure. `dismissed` holds terms with their variants."""
        variants, main = self._variants, _main_of(lexicon)
        terms = {fold(term.text): term for term in lexicon.terms}
        variants.consider(terms)
        promising = map(variants.plain, list(self._candidates)[:_PROMISING])
        found = {
            key: variants.of(key)
            + [o for a in term.aliases for o in variants.of(fold(a)) if o.ticked]
            for key, term in terms.items()
        }
        # What the dictionary's own terms are about to take in is not proposed a second time.
        taken = {o.text for options in found.values() for o in options if o.ticked} | set(main)
        for key in dict.fromkeys((*variants.heads(), *promising)):
            if key not in taken:
                found[key] = [option for option in variants.of(key) if option.text not in main]

        def is_open(key: str, text: str) -> bool:
            is_alias = main.get(text, text) != text
            return text != key and not is_alias and (key, text) not in dismissed

        # A spelling is ticked in one list only, and then heads none of its own.
        groups, placed, dictionary = [], set[str](), Dictionary(lexicon.terms)
        for group in self._groups(lexicon, found, is_open):
            free = {
                text
                for text in group.ticked
                if fold(text) not in placed and not _kept_apart(dictionary, group.text, text)
            }
            may_hold_one = any(option.reason not in CONTRASTS for option in group.options)
            if may_hold_one if group.is_term else free and fold(group.text) not in placed:
                groups.append(group.ticking(free))
                placed.update(map(fold, (group.text, *free)))
        return groups

    def hierarchy(
        self, lexicon: Lexicon, dismissed: Pairs = (), least: float = LEAST_SIMILARITY
    ) -> list[Group]:
        """Broader terms, each with its narrower ones. `dismissed` holds such pairs, and with ""
        for the broader term, the candidates that are no terms."""
        main = _main_of(lexicon)
        best = (t for t in list(self._candidates)[:_PROMISING] if ("", t) not in dismissed)
        promising = [t for t in map(self._variants.plain, best) if ("", t) not in dismissed]
        known = dict.fromkeys((*(fold(term.text) for term in lexicon.terms), *promising))
        stored = {(fold(wide), fold(term.text)) for term in lexicon.terms for wide in term.broader}

        def is_open(wide: str, narrow: str) -> bool:
            settled = (wide, narrow) in stored or (narrow, wide) in stored
            return not settled and (wide, narrow) not in dismissed

        doubtful = set(promising) - {*promising[:_TRUSTED], *main}
        # All the ticks can be confirmed together, so none may close a loop with the others.
        groups, planned = [], Dictionary(lexicon.terms)
        for group in self._groups(lexicon, self._hierarchy.narrower(known, main, least), is_open):
            sure = [
                o.text
                for o in group.options
                if o.ticked
                and not (o.reason is Reason.HEAD and fold(o.text) in doubtful)
                and not planned.is_under(group.text, o.text)
            ]
            for text in sure:
                term = planned.terms.get(fold(text), Term(text))
                planned.terms[fold(text)] = replace(term, broader=(*term.broader, group.text))
            groups.append(group.ticking(sure))
        return groups

    def _groups(
        self,
        lexicon: Lexicon,
        found: Mapping[str, list[Option]],
        is_open: Callable[[str, str], bool],
    ) -> list[Group]:
        """The dictionary's terms first, and then those whose ticked options occur most."""
        finder, names = self.finder, {fold(term.text): term.text for term in lexicon.terms}
        finder.prepare([*found, *(option.text for own in found.values() for option in own)])

        def name(key: str) -> str:
            return names.get(key) or finder.as_written(key)

        groups = []
        for key, own in found.items():
            options = {o.text: o for o in sorted(own, key=lambda o: o.ticked)}
            shown = [
                replace(o, text=name(text), count=finder.count(text), score=round(o.score, 2))
                for text, o in options.items()
                if is_open(key, text)
            ]
            if shown:
                shown.sort(key=lambda o: (not o.ticked, -o.count if o.ticked else -o.score, o.text))
                groups.append(Group(name(key), finder.count(key), tuple(shown), key in names))
        return sorted(groups, key=lambda group: (not group.is_term, -_worth(group), group.text))


def _kept_apart(dictionary: Dictionary, one: str, other: str) -> bool:
    """Whether the user has given the two different labels, or made one a kind of the other."""
    terms = (dictionary.terms.get(fold(text)) for text in (one, other))
    labels = {term.label for term in terms if term and term.label}
    return len(labels) > 1 or dictionary.is_under(one, other) or dictionary.is_under(other, one)


def _worth(group: Group) -> float:
    """Mere plurals are the least news."""
    ticked = (option for option in group.options if option.ticked)
    return sum(o.count**0.5 * (0.3 if o.reason is Reason.INFLECTION else 1) for o in ticked)


def _main_of(lexicon: Lexicon) -> dict[str, str]:
    return {key: fold(text) for key, text in main_spellings(lexicon.terms).items()}
