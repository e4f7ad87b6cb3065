"""The words that search knows a text by, and where in a passage a search's clues lie."""

from collections.abc import Iterable, Iterator

import regex
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Range
from tlpdesk.search.request import RESPELLING, Clue, Words
from tlpdesk.search.texts import Texts
from tlpdesk.text.characters import HAN
from tlpdesk.text.words import Cutter
from tlpdesk.vectors.recipe import SEARCH, Token, Tokenizer

# Aliases are added to the query instead, so that they can be removed and the index stays valid.
RECIPE = replace(SEARCH, aliases=False)
# Han characters are indexed beside their words, under a sign that no word can hold.
CHARACTER = " "
_JOINT = regex.compile(r"[-/_]|(?<=[a-z]{2})(?=\d)|(?<=\d)(?=[a-z]{2})")
_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")


class Analyser:
    """No word holds white space, and only Chinese is cut on the project's terms. So each chunk of
    text can be remembered, and a new term changes only the Chinese passages that hold it."""

    def __init__(self, cutter: Cutter) -> None:
        self._tokenizer = Tokenizer(RECIPE, cutter)

    def __call__(self, text: str) -> Words:
        return tuple(word for chunk in text.split() for word in self.of_chunk(chunk))

    def of_chunk(self, chunk: str) -> list[str]:
        return [chunk] if chunk.isascii() and chunk.isdigit() else self._tokenizer(chunk)

    def parts(self, word: str) -> list[str]:
        """What else a word counts as: its Han characters, or the pieces of "ni-based", and of a
        code or a formula such as "shd24"."""
        if word.isascii() and (word.isalpha() or word.isdigit()):
            return []
        pieces = _JOINT.split(word)
        long = (piece for piece in pieces if len(pieces) > 1 and len(piece) > 1)
        return [*(CHARACTER + han for han in HAN.findall(word)), *self(" ".join(long))]

    def tokens(self, text: str) -> Iterator[Token]:
        for chunk in _CHUNK.finditer(text):
            for word, start, end in self._tokenizer.spans(chunk[0]):
                yield Token(word, chunk.start() + start, chunk.start() + end)

    def marks(self, text: str, query: str, clues: Iterable[Clue]) -> dict[Range, bool]:
        """What to highlight, in order, and whether each is the query in some spelling."""
        tokens, texts = list(self.tokens(text)), Texts([text])
        words = [token.text for token in tokens]
        found = [(a - 1, b - 1, True) for a, b in zip(*texts.find_phrase(query), strict=True)]
        for clue in clues:
            size, own = len(clue.words), clue.source in ("query", *RESPELLING)
            found += (
                (tokens[at].start, tokens[at + size - 1].end, own)
                for at, word in enumerate(words)
                if word == clue.words[0] and tuple(words[at : at + size]) == clue.words
            )
            if clue.by != "words" or (own and HAN.search(clue.text)):
                found += ((a - 1, b - 1, own) for a, b in zip(*texts.find_clue(clue), strict=True))
        marks: dict[Range, bool] = {}
        reached = 0
        for start, end, own in sorted(found, key=lambda mark: (mark[0], not mark[2], -mark[1])):
            if end > reached:
                marks[int(max(start, reached)), int(end)] = own
                reached = end
        return marks
