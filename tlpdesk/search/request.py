"""What a search asks for, and what it finds."""

from typing import Any, Literal, get_args

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from tlpdesk.corpus.annotation import State
from tlpdesk.errors import UserError
from tlpdesk.i18n import _

Numbers = NDArray[np.integer[Any]]
Scores = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Words = tuple[str, ...]

Mode = Literal["ranked", "exact", "phrase", "regex"]
Model = Literal["bm25", "lm"]
Order = Literal["document", "left", "match", "right"]

MODELS = {"bm25": _("BM25"), "lm": _("Language model")}
# Each source of expansion, with its title and what it does.
SOURCES = {
    "aliases": (_("Aliases"), _("The other spellings of the project's terms.")),
    "spellings": (_("Spellings"), _("Likely misspellings and abbreviations of the query's words.")),
    "hierarchy": (_("Hierarchy"), _("The most similar of a term's narrower and broader terms.")),
    "vectors": (_("Word vectors"), _("Words that are used in the same way as the query's.")),
    "feedback": (_("Top results"), _("The most telling words of the best passages.")),
    "topics": (_("Topics"), _("Passages on the query's topic rise, whatever their words.")),
    "similar": (_("Similar passages"), _("Passages that resemble other good ones rise.")),
}
# Those that raised PRES without lowering MAP: see docs/search.md.
DEFAULT_SOURCES = ("aliases", "spellings", "feedback", "topics", "similar")
# What these add says the same as the query, so a passage that has it holds the query.
RESPELLING = ("aliases", "spellings")
LONGEST_QUERY = 20_000
# A query of up to this many words is what an engineer types to look something up.
SHORT_QUERY = 3
THRESHOLD = 0.72


class Request(Struct, frozen=True):
    """`model`, `expand`, `without` and `threshold` are for ranked search, and `order` for the
    other modes. `without` holds the texts of clues to leave out, and `threshold` is the least
    cosine of a word that the vectors add."""

    text: str
    mode: Mode = "ranked"
    model: Model = "bm25"
    expand: tuple[str, ...] = DEFAULT_SOURCES
    without: tuple[str, ...] = ()
    threshold: float = THRESHOLD
    order: Order = "document"
    descending: bool = False

    def check(self) -> None:
        if not self.text.strip():
            raise UserError(_("The query is empty. Type something to look for."))
        if len(self.text) > LONGEST_QUERY:
            raise UserError(
                _("The query has {n:,} characters. Shorten it to {most:,}.").format(
                    n=len(self.text), most=LONGEST_QUERY
                )
            )
        if not 0 < self.threshold <= 1:
            raise UserError(
                _("The threshold is {value}. Choose one above 0 and up to 1.").format(
                    value=self.threshold
                )
            )
        for value, known in (
            (self.mode, get_args(Mode)),
            (self.model, tuple(MODELS)),
            (self.order, get_args(Order)),
            *((source, tuple(SOURCES)) for source in self.expand),
        ):
            if value not in known:
                raise UserError(
                    _("“{value}” is unknown here. Choose from: {names}.").format(
                        value=value, names=", ".join(known)
                    )
                )


class Filter(Struct, frozen=True):
    """With an `annotator`, the label and the state are those of that person's work. Each of `meta`
    is a column and the value it must have, which may start with <, <=, >, >=, != or ~ (holds)."""

    label: str = ""
    state: State | None = None
    annotator: str = ""
    meta: tuple[tuple[str, str], ...] = ()


class Clue(Struct, frozen=True):
    """A word or phrase that a ranked search looks for. `words` are as the index holds them, and
    `source` is "query" or one of SOURCES. `origin` is the query's words that it stands in for.

    `by` says how it is found: by its `words`, or by its `text`, either as a code with any
    punctuation (P-101A, P101A) or as a part of a longer word.
    """

    text: str
    words: Words
    weight: float
    source: str
    origin: Words = ()
    by: Literal["words", "code", "part"] = "words"


def _none() -> Numbers:
    return np.zeros(0, np.int32)


class Hits(Struct, frozen=True, eq=False):
    """`passages` are ids. A concordance has one for each match, with its `starts` and `ends`.

    A ranking has each once, best first, with its `scores`. For a short query, the first `holding`
    match all of it, and the others are related to it. For any other, `holding` is zero.
    """

    passages: Numbers = field(default_factory=_none)
    starts: Numbers = field(default_factory=_none)
    ends: Numbers = field(default_factory=_none)
    scores: Scores = field(default_factory=lambda: np.zeros(0, np.float32))
    holding: int = 0
    clues: tuple[Clue, ...] = ()
    notice: str = ""

    def __len__(self) -> int:
        return len(self.passages)

    @property
    def is_concordance(self) -> bool:
        return len(self.starts) > 0

    @property
    def distinct(self) -> int:
        """How many passages there are."""
        return int(np.count_nonzero(np.bincount(self.passages)))

    def is_related(self, at: int) -> bool:
        """Whether this hit only follows those that match."""
        return 0 < self.holding <= at

    def ids(self, *, related: bool = True) -> list[int]:
        """Each passage once, in the order of the hits."""
        end = None if related else self.holding or None
        return list(dict.fromkeys(self.passages[:end].tolist()))
