"""Edits a dictionary so that it stays sound: a spelling has one term, and no term lies above
itself."""

from collections.abc import Iterable

from msgspec.structs import replace

from tlpdesk.corpus.lexicon import Term
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.text.characters import fold


def tidy(term: Term) -> Term:
    """With single spaces, and without blanks, repeats or itself among its aliases and broader
    terms."""
    seen = {""}

    def new(texts: Iterable[str]) -> tuple[str, ...]:
        kept = []
        for text in (" ".join(text.split()) for text in texts):
            if fold(text) not in seen:
                seen.add(fold(text))
                kept.append(text)
        return tuple(kept)

    return Term("".join(new([term.text])), term.label, new(term.aliases), new(term.broader))


def main_spellings(terms: Iterable[Term]) -> dict[str, str]:
    """Each term and alias, folded, with its term. A term outranks another's alias, and an alias
    that two terms claim stands for neither."""
    own, claimed = {}, dict[str, str]()
    for term in terms:
        own[fold(term.text)] = term.text
        for alias in term.aliases:
            is_shared = claimed.get(fold(alias), term.text) != term.text
            claimed[fold(alias)] = alias if is_shared else term.text
    return claimed | own


class Dictionary:
    """`terms` holds them by their folded text."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = {fold(term.text): term for term in terms}

    def find(self, text: str) -> Term:
        """The term with this text or alias, or else a new one that is not yet in."""
        text = tidy(Term(text)).text
        key = fold(text)
        owners = (term for term in self.terms.values() if key in map(fold, term.aliases))
        return self.terms.get(key) or next(owners, Term(text))

    def put(self, term: Term, old: str = "") -> list[str]:
        """In place of `old`. A term that becomes its alias is merged into it, and an alias of
        another term moves to it. Gives the texts of those that were merged."""
        term = tidy(term)
        if not term.text:
            raise UserError(_("A term cannot be empty. Type its text."))
        former = self.terms.pop(fold(old), None)
        if former and fold(term.text) in map(fold, former.aliases):  # The two change places.
            term = tidy(replace(term, aliases=(former.text, *term.aliases)))
        keys = map(fold, (term.text, *term.aliases))
        merged = [self.terms.pop(key) for key in keys if key in self.terms]
        for other in merged:
            aliases, broader = term.aliases + other.aliases, term.broader + other.broader
            term = tidy(Term(term.text, term.label or other.label, aliases, broader))
        spellings = set(map(fold, (term.text, *term.aliases)))
        names = {*spellings, fold(old)}
        for key, other in self.terms.items():
            if not names.isdisjoint(map(fold, other.aliases + other.broader)):
                aliases = tuple(alias for alias in other.aliases if fold(alias) not in spellings)
                broader = tuple(term.text if fold(b) in names else b for b in other.broader)
                self.terms[key] = tidy(Term(other.text, other.label, aliases, broader))
        above = [self.find(text) for text in term.broader if fold(text) not in names]
        for wide in above:
            self.refuse_loop(term.text, wide.text)
            self.terms.setdefault(fold(wide.text), wide)
        self.terms[fold(term.text)] = tidy(replace(term, broader=tuple(w.text for w in above)))
        return [other.text for other in merged if fold(other.text) != fold(term.text)]

    def remove(self, texts: Iterable[str]) -> None:
        """Their narrower terms stay, and no longer name them."""
        gone = set(map(fold, texts))
        self.terms = {
            key: replace(term, broader=tuple(b for b in term.broader if fold(b) not in gone))
            for key, term in self.terms.items()
            if key not in gone
        }

    def is_under(self, narrow: str, wide: str) -> bool:
        """At any depth."""
        reached, waiting = set[str](), [fold(narrow)]
        while waiting:
            if (key := waiting.pop()) not in reached:
                reached.add(key)
                waiting += map(fold, self.terms[key].broader) if key in self.terms else ()
        return fold(wide) in reached

    def refuse_loop(self, term: str, wide: str) -> None:
        if self.is_under(wide, term):
            message = _("“{wide}” is already a kind of “{term}”, so it cannot also be broader.")
            raise UserError(message.format(wide=wide, term=term))
