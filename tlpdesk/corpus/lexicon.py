"""What a project knows about its own words: terms, and corrections that apply everywhere."""

from itertools import pairwise

from msgspec import Struct


class Term(Struct, frozen=True, omit_defaults=True):
    text: str
    label: str | None = None
    aliases: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()


class WordRule(Struct, frozen=True):
    """Wherever `text` occurs it starts and ends a word, and is cut only at the offsets `cuts`."""

    text: str
    cuts: tuple[int, ...] = ()

    @property
    def pieces(self) -> list[str]:
        edges = (0, *self.cuts, len(self.text))
        return [self.text[start:end].strip() for start, end in pairwise(edges)]


class Lexicon(Struct, frozen=True, omit_defaults=True):
    terms: tuple[Term, ...] = ()
    rules: tuple[WordRule, ...] = ()
