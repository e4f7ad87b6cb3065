"""The small values that questions about representations take and give."""

import re
from typing import Literal

from msgspec import Struct

from tlpdesk.vectors.spec import Spec

By = Literal["target", "context"]
"""Words used alike ("target"), or words that occur with it ("context")."""
Matching = Literal["average", "sum", "wmd"]
"""How word vectors compare texts: their TF-IDF-weighted average, their plain sum, or Word Mover's
Distance. Bags of words and encoders have one vector for a text, which serves for the first two."""
MASK = "[MASK]"
_COMMA = re.compile("[,，;；、]")


def split_words(typed: str, *, phrases: bool = False) -> list[str]:
    """Commas part them. Without any, spaces do, unless `phrases` are expected."""
    parts = _COMMA.split(typed) if phrases or _COMMA.search(typed) else typed.split()
    return [part.strip() for part in parts if part.strip()]


class Neighbour(Struct, frozen=True):
    """`score` is a cosine, or for a blank a probability. `uses` counts the word in the project."""

    word: str
    score: float
    uses: int = 0


class Hit(Struct, frozen=True):
    """A passage, or a document with its first passage. `score` is a cosine or, for Word Mover's
    Distance, a distance."""

    passage: int
    document: str
    text: str
    score: float


class Subject(Struct, frozen=True):
    """One value of a metadata column. `passages` are those of its documents."""

    name: str
    score: float
    documents: int
    passages: list[int]


class Cost(Struct, frozen=True):
    """`seconds` is the time that it took to train, read or encode. `memory` is the bytes that it
    holds while in use, and `size` those that it takes on the disk."""

    seconds: float
    memory: int
    size: int
    words: int
    dimensions: int
    settings: str = ""


class Probe(Struct, frozen=True, omit_defaults=True):
    """A question that passes if one of `expected` is among the first `within` answers.

    `text` is a word ("word", "context"), three words parted by commas ("analogy": A is to B as C
    is to what?), a sentence with [MASK] ("blank"), or a sentence ("sentence"). A passage answers
    to a sentence if it contains the expected text or its document has that id.
    """

    text: str
    expected: tuple[str, ...] = ()
    kind: Literal["word", "context", "analogy", "blank", "sentence"] = "word"
    within: int = 10


class Verdict(Struct, frozen=True):
    """`rank` counts from 1. `passed` is None where the probe expects nothing, or the
    representation has no answer of that kind. `note` says why there was no answer."""

    probe: Probe
    passed: bool | None
    rank: int | None
    answers: list[str]
    note: str = ""


class Share(Struct, frozen=True):
    known: int
    total: int

    @property
    def fraction(self) -> float | None:
        return self.known / self.total if self.total else None


class Coverage(Struct, frozen=True):
    """How many of the different `words`, of their `uses` and of the `terms` have a vector of their
    own. The missing ones come with their uses, commonest first. `guessed` of the missing words
    still get a vector, from their spelling, their parts or their neighbours in the graph."""

    words: Share
    uses: Share
    terms: Share
    guessed: int
    missing_words: list[tuple[str, int]]
    missing_terms: list[tuple[str, int]]


class Correlation(Struct, frozen=True):
    """Spearman's, over the `pairs` whose words both have a vector. None if too few have."""

    spearman: float | None
    pairs: Share
    missing: list[str]


class Classification(Struct, frozen=True):
    """Cross-validated, from 0 to 1. `baseline` is the accuracy of always guessing the commonest
    value. `wrong` holds the first passage of each document that was guessed wrongly."""

    column: str
    accuracy: float
    macro_f1: float
    baseline: float
    documents: int
    classes: int
    wrong: list[int]


class Cluster(Struct, frozen=True):
    """Its documents and their passages, the most typical first."""

    number: int
    keywords: list[str]
    documents: list[str]
    passages: list[int]

    @property
    def name(self) -> str:
        return f"{self.number}: {', '.join(self.keywords[:3])}"


class Clustering(Struct, frozen=True):
    """Clusters are numbered from 1, largest first. `numbers` holds each document's, in the
    project's order. `blank` documents have no word with a vector, so their place means nothing.
    The last three scores compare the clusters with a `column`."""

    spec: Spec
    clusters: list[Cluster]
    numbers: list[int]
    blank: int
    silhouette: float | None
    column: str = ""
    homogeneity: float | None = None
    completeness: float | None = None
    v_measure: float | None = None
