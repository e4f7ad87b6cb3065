"""A preprocessing recipe, and the tokenizer that follows it. The stored text never changes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from itertools import chain
from typing import Literal, NamedTuple

import regex
from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Range
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.text.characters import HAN, fold
from tlpdesk.text.matching import Matcher
from tlpdesk.text.words import Cutter, Segmenter, plain_words
from tlpdesk.vectors.replacements import Replacement as Replacement
from tlpdesk.vectors.replacements import Rewriter


class Recipe(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The steps run in the order of the fields.

    `punctuation`: "separate" drops it between words and keeps codes such as P-101A whole, "keep"
    makes each mark a word, and "delete" splits on white space and then deletes it (L/H gives lh).
    `digits`: "codes" drops a number that stands alone, and "delete" deletes every digit.
    """

    replacements: tuple[Replacement, ...] = ()
    aliases: bool = True
    half_width: bool = True
    lower_case: bool = True
    punctuation: Literal["separate", "keep", "delete"] = "separate"
    digits: Literal["keep", "codes", "delete"] = "keep"
    stop_words: tuple[str, ...] = ()
    forms: Literal["words", "stems", "lemmas"] = "words"


def _stop_list(language: str) -> list[str]:
    file = resources.files("tlpdesk.resources") / "stopwords" / f"{language}.txt"
    return file.read_text(encoding="utf-8").split()


# Negations, directions and states (not, off, empty, 不得) carry a work order's meaning, so they
# are not listed.
STOP_WORDS = (*_stop_list("en"), *_stop_list("zh"))

STATS = Recipe(aliases=False, punctuation="delete", digits="delete")
"""What `tlpdesk stats` counts with."""
CODES = Recipe(digits="codes", stop_words=STOP_WORDS)
"""For vectors and clustering."""
SEARCH = replace(CODES, digits="keep", forms="stems")
READY_MADE = {"plain": STATS, "codes": CODES, "stems": SEARCH}


class Token(NamedTuple):
    """`text` as the recipe leaves it, and where it came from in the text as it was given."""

    text: str
    start: int
    end: int


_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")
_WIDE = regex.compile(r"[\uff01-\uff5e]+")
_DIGITS = regex.compile(r"\p{N}+")
_MARKS = regex.compile(r"[^\p{L}\p{N}\p{M}\s]+")
_LETTER = regex.compile(r"\p{L}")
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
# Parts that a general dictionary takes for forms of a verb: a bearing is not "bear".
_THING = regex.compile(
    "(bear|bush|cas|cladd|coat|coupl|duct|fitt|grat|hous|lagg|lin|mount|"
    "pack|pip|rail|tub|wind|wir)ing",
    regex.IGNORECASE,
)
# Memory stays bounded on a stream of unique serial numbers.
_REMEMBERED = 500_000


class _Memo(dict[str, tuple[str, ...]]):
    def __init__(self, work: Callable[[str], tuple[str, ...]]) -> None:
        self._work = work

    def __missing__(self, key: str) -> tuple[str, ...]:
        if len(self) >= _REMEMBERED:
            self.clear()
        self[key] = value = self._work(key)
        return value


class Tokenizer:
    """Call it on a text for its tokens. `cutter` is the project's segmenter, which knows the same
    `lexicon`. A term of several words is one token, with its spaces."""

    def __init__(
        self, recipe: Recipe = CODES, cutter: Cutter | None = None, lexicon: Lexicon | None = None
    ) -> None:
        lexicon = lexicon or Lexicon()
        self.recipe = recipe
        self._cutter = cutter or Segmenter(lexicon)
        self._rewriter = Rewriter(recipe.replacements, ignore_case=recipe.lower_case)
        terms = lexicon.terms
        spellings = [text for term in terms for text in (term.text, *term.aliases)]
        self._terms = Matcher(dict.fromkeys([*spellings, *(r.text for r in lexicon.rules)]))
        self._main = {fold(alias): term.text for term in terms for alias in term.aliases}
        self._stop = {fold(word) for word in recipe.stop_words}
        self._form = _former(recipe.forms)
        self._of_word = _Memo(self._clean)
        self._of_chunk = _Memo(self._clean_chunk)
        self._forms = _Memo(lambda word: (" ".join(map(self._form, word.split())),))
        self._seen: Counter[str] = Counter()

    def __call__(self, text: str) -> list[str]:
        text = self._rewriter(text)
        if self._is_plain(text):
            found = map(self._of_chunk.__getitem__, text.split())
        else:
            found = map(self._of_word.__getitem__, [text[a:b] for a, b in self._cut(text)])
        return self._inflect(list(chain.from_iterable(found)))

    def spans(self, text: str) -> list[Token]:
        """The same tokens, each with its offsets in `text`."""
        text, origins = self._rewriter.traced(text)
        kept = [
            (word, *((origins[a][0], origins[b - 1][1]) if origins else (a, b)))
            for a, b in self._cut(text)
            for word in self._of_word[text[a:b]]
        ]
        tokens = self._inflect([word for word, _start, _end in kept])
        return [Token(token, a, b) for token, (_word, a, b) in zip(tokens, kept, strict=True)]

    def as_written(self, text: str) -> list[str]:
        """The words before any step: English split on white space, Chinese as the project cuts."""
        if text.isascii() or not HAN.search(text):
            return text.split()
        return [text[a:b] for a, b in _glued(text, self._cutter(text))]

    def real_words(self) -> dict[str, str]:
        """For each stem given so far, the word that it most often came from. Stems are for
        matching: show people `real_words().get(token, token)`."""
        return {self._forms[word][0]: word for word, _n in reversed(self._seen.most_common())}

    def _inflect(self, words: list[str]) -> list[str]:
        if self.recipe.forms == "words":
            return words
        if self.recipe.forms == "stems":
            self._seen.update(words)
        return list(chain.from_iterable(map(self._forms.__getitem__, words)))

    def _is_plain(self, text: str) -> bool:
        """Whether white space bounds every word, so that each chunk need be cut only once."""
        if not text.isascii() and HAN.search(text):
            return False
        ignores_terms = self.recipe.punctuation == "delete" and not self.recipe.aliases
        return ignores_terms or not self._terms.find_all(text)

    def _cut(self, text: str) -> Sequence[Range]:
        plain = self._is_plain(text)
        if self.recipe.punctuation != "delete":
            return plain_words(text) if plain else self._cutter(text)
        if plain:
            return [match.span() for match in _CHUNK.finditer(text)]
        return list(_glued(text, self._cutter(text)))

    def _clean_chunk(self, chunk: str) -> tuple[str, ...]:
        return tuple(word for a, b in self._cut(chunk) for word in self._of_word[chunk[a:b]])

    def _clean(self, word: str) -> tuple[str, ...]:
        """The word after every step but the last, or nothing if it is dropped."""
        recipe = self.recipe
        if recipe.aliases:
            word = self._main.get(fold(word), word)
        if recipe.half_width:
            word = _WIDE.sub(lambda m: "".join(chr(ord(c) - 0xFEE0) for c in m[0]), word)
        if recipe.lower_case:
            word = word.lower()
        if recipe.punctuation == "delete":
            word = _MARKS.sub("", word)
        if recipe.digits == "delete":
            word = _DIGITS.sub("", word)
        word = " ".join(word.split())
        is_number = recipe.digits == "codes" and _DIGITS.search(word) and not _LETTER.search(word)
        is_mark = recipe.punctuation != "keep" and not _LETTER_OR_DIGIT.search(word)
        return () if not word or is_number or is_mark or fold(word) in self._stop else (word,)


def _glued(text: str, words: Sequence[Range]) -> Iterator[Range]:
    """Chinese words as they are, and the rest joined wherever no white space parts it."""
    run: Range | None = None
    for start, end in words:
        # Chinese punctuation stands where English would have a space as well.
        apart = HAN.search(text, start, end) or text[start] in "，。、；：！？"
        if run and (apart or run[1] != start):
            yield run
            run = None
        if apart:
            yield start, end
        else:
            run = (run[0] if run else start, end)
    if run:
        yield run


def _former(forms: str) -> Callable[[str], str]:
    """What reduces one English word. Codes and Chinese words stay as they are."""
    if forms == "words":
        return str
    if forms == "stems":
        import Stemmer

        reduce = Stemmer.Stemmer("english", 0).stemWord
    else:
        from simplemma import lemmatize

        def reduce(word: str) -> str:
            if _THING.fullmatch(word):
                return word
            lemma: str = lemmatize(word, "en")
            return lemma.lower() if word.islower() else lemma

    return lambda word: reduce(word) if word.isascii() and word.isalpha() else word
