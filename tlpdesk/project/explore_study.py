"""`Study`: every question that can be put to the representations of one corpus."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import check_writable, refuse_overwriting
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.pairs import read_pairs
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.project.explore_encoders import Encoders
from tlpdesk.project.explore_page import write_page
from tlpdesk.project.explore_report import Comparison, Scores
from tlpdesk.vectors import measures, nearest, subjects
from tlpdesk.vectors.cache import Cache
from tlpdesk.vectors.files import write_vectors
from tlpdesk.vectors.representations import Representation
from tlpdesk.vectors.results import (
    By,
    Classification,
    Clustering,
    Correlation,
    Cost,
    Coverage,
    Hit,
    Matching,
    Neighbour,
    Probe,
    Subject,
    Verdict,
)
from tlpdesk.vectors.rows import Rows, dense, evenly
from tlpdesk.vectors.spec import STARTERS, SUBJECTS, Spec, parse_spec
from tlpdesk.vectors.texts import Texts
from tlpdesk.vectors.training import is_enough
from tlpdesk.vectors.words import Matrix, WordVectors, unit
from tlpdesk.vectors.workshop import Workshop

File = str | PathLike[str]
Named = Spec | str
"""A `Spec`, or what `parse_spec` reads, such as "skipgram" or "tfidf+glove.txt"."""

_TASTED, _NEIGHBOURS = 6, 4


class Occurrences(NamedTuple):
    """A row of `matrix` for each of `places`: a passage's id, and the word's start and end in it.
    They are a random sample if there are fewer than the `total`."""

    places: list[tuple[int, int, int]]
    matrix: Matrix
    total: int


def as_spec(spec: Named) -> Spec:
    return parse_spec(spec) if isinstance(spec, str) else spec


class Study(ABC):
    """Each question builds the representation if it has to, and reports that to `progress`, which
    may be replaced at any time. A question that a kind of representation cannot answer raises
    `NotOffered`, which is a `UserError`. Use it from one thread at a time."""

    def __init__(self, name: str, inputs: Sequence[Path], cache: Cache) -> None:
        self.progress: Progress = silent
        self._name, self._inputs, self._cache = name, inputs, cache
        self._encoders = Encoders()
        self._workshop: Workshop | None = None
        self._tested: dict[Spec, tuple[object, Classification]] = {}

    @abstractmethod
    def texts(self) -> Texts:
        """The passages and documents in the recipe's words. It is the same object until they
        change. It is large, so it stays in the process that asked."""

    def links(self) -> list[tuple[str, str]]:
        """The pairs of spellings that retrofitting pulls together."""
        return []

    def representations(self) -> list[Spec]:
        """Those that stand side by side."""
        return list(STARTERS)

    def probes(self) -> list[Probe]:
        return []

    @abstractmethod
    def given_ids(self) -> list[str | int]:
        """The documents' ids in order, each a number if it came in as one."""

    def for_subjects(self) -> Spec:
        """What to cluster by: LSA, or TF-IDF where the text is too small for that."""
        texts = self.texts()
        return SUBJECTS if is_enough(int(texts.uses.sum()), texts.shared_words) else Spec("tfidf")

    def _get(self, spec: Named) -> Representation:
        texts = self.texts()
        if self._workshop is None or self._workshop.texts is not texts:
            self._tested.clear()
            self._workshop = Workshop(
                texts, self._cache, self._encoders, self.links, lambda news: self.progress(news)
            )
        return self._workshop.get(as_spec(spec))

    def downloads(self, spec: Named) -> list[str]:
        """The models in it that are not on this PC. Ask the user before `download`."""
        bases = dict.fromkeys(p.source for p in as_spec(spec).walk() if p.kind == "encoder")
        return list(filter(self._encoders.needs_download, bases))

    def download(self, spec: Named) -> None:
        """Fetch its `downloads` from huggingface.co. Nothing else here uses the network."""
        for base in self.downloads(spec):
            self._encoders.fetch(base, self.progress)

    def build(self, spec: Named) -> Cost:
        """Train, read or encode it unless that has been done, and give what it cost then."""
        return self._get(spec).cost()

    def nearest_words(
        self, spec: Named, word: str, count: int = 10, by: By = "target"
    ) -> list[Neighbour]:
        return nearest.nearest_words(self._get(spec), word, count, by)

    def analogy(self, spec: Named, a: str, b: str, c: str, count: int = 10) -> list[Neighbour]:
        """`a` is to `b` as `c` is to what?"""
        return nearest.analogy(self._get(spec), [a, b, c], count)

    def fill_blank(self, spec: Named, sentence: str, count: int = 10) -> list[Neighbour]:
        """A BERT model's words for the [MASK] in the sentence."""
        return nearest.fill_blank(self._get(spec), sentence, count)

    def nearest_passages(
        self, spec: Named, sentence: str, count: int = 10, how: Matching = "average"
    ) -> list[Hit]:
        return nearest.nearest_passages(self._get(spec), sentence, count, how)

    def check(self, spec: Named, probes: Iterable[Probe]) -> list[Verdict]:
        own = self._get(spec)
        return [nearest.check(own, probe) for probe in probes]

    def coverage(self, spec: Named) -> Coverage:
        return measures.coverage(self._get(spec))

    def correlation(self, spec: Named, pairs: File) -> Correlation:
        """With people's scores in a file that has two words and a number on each line."""
        scored = read_pairs(InputFile(Path(pairs)))
        return measures.correlation(self._get(spec), scored)

    def classify(self, spec: Named, column: str) -> Classification:
        """It is slow, so it is repeated only if the vectors or the column have changed."""
        basis = column, self.texts().classes(column), (own := self._get(spec))
        if (key := as_spec(spec)) not in self._tested or self._tested[key][0] != basis:
            self.progress(Update(None, _("Predicting with {name}").format(name=own.title)))
            self._tested[key] = basis, measures.classification(own, column)
        return self._tested[key][1]

    def cluster(self, spec: Named, count: int, column: str = "", seed: int = 0) -> Clustering:
        """k-means on the documents. `column` holds their true subjects, and only scores it."""
        subjects.check_count(self.texts(), count)
        if column:
            self.texts().column(column)
        own = self._get(spec)
        self.progress(Update(None, _("Clustering by {name}").format(name=own.title)))
        return subjects.cluster(own, as_spec(spec), count, column, seed)

    def compare(
        self,
        specs: Iterable[Named] | None = None,
        column: str = "",
        clusters: int | None = None,
        pairs: File | None = None,
        seed: int = 0,
    ) -> Comparison:
        """Measure the saved representations, or these: cost, coverage and the saved probes, and
        classification and clustering if given a `column`, and correlation if given `pairs`.

        Without a number of `clusters`, there are as many as the column has values. A fault of one
        representation becomes a note, so that it does not cost the others their results.
        """
        texts = self.texts()
        if pairs:
            read_pairs(InputFile(Path(pairs)))
        values = len(set(texts.classes(column)) - {""}) if column else 0
        if clusters is None and 1 < values <= measures.MOST_CLASSES:
            clusters = values
        if clusters is not None:
            subjects.check_count(texts, clusters)
        commonest = [Probe(word, within=_NEIGHBOURS) for word in texts.commonest(_TASTED)]
        chosen = self.representations() if specs is None else map(as_spec, specs)
        found = [Scores(spec, []) for spec in dict.fromkeys(chosen)]
        for own in found:
            attempt = own.attempt
            own.cost = attempt(self.build)
            if own.cost:
                own.coverage = attempt(self.coverage)
                own.verdicts = attempt(self.check, self.probes()) or ()
                own.neighbours = attempt(self.check, commonest) or ()
                own.correlation = attempt(self.correlation, pairs) if pairs else None
                own.classification = attempt(self.classify, column) if column else None
                own.clustering = attempt(self.cluster, clusters, column, seed) if clusters else None
        return Comparison(found, Path(pairs) if pairs else None)

    def write_report(
        self, path: File, comparison: Comparison, pictures: Mapping[str, bytes] | None = None
    ) -> None:
        """One web page that needs no other file. `pictures` are PNG files by title."""
        self.check_target(Path(path), (own.spec for own in comparison.scores), comparison.pairs)
        write_page(Path(path), self._name, comparison, pictures or {})

    def find_documents(
        self, spec: Named, words: Mapping[str, float] | str, count: int = 20
    ) -> list[Hit]:
        """The documents on the subject of a few weighted words, such as "pump:2, leak"."""
        weights = subjects.parse_weights(words) if isinstance(words, str) else words
        return subjects.find_documents(self._get(spec), weights, count)

    def related(self, spec: Named, document: str, count: int = 10) -> list[Hit]:
        """The documents most like the one with this id."""
        return subjects.related(self._get(spec), document, count)

    def nearest_subjects(
        self, spec: Named, document: str, column: str, count: int = 10
    ) -> list[Subject]:
        """The values of a column, subjects or people, whose documents are most like this one."""
        return subjects.nearest_subjects(self._get(spec), document, column, count)

    def keywords(self, document: str, count: int = 10) -> list[Neighbour]:
        """A document's words with the highest posIdfRank."""
        return subjects.keywords(self.texts(), document, count)

    def columns(self) -> list[str]:
        """The names in the documents' metadata."""
        return self.texts().columns()

    def passages_with(self, word: str) -> list[int]:
        """The ids of the passages that use the word, as the recipe sees it."""
        texts = self.texts()
        return [texts.pieces[row].id for row in texts.rows_with(texts.key(word))]

    # The matrices are dense, with rows of length one, or of zeros where there is no vector. A bag
    # of words is reduced to at most 100 dimensions, which differ from call to call.

    def word_matrix(self, spec: Named, words: Sequence[str]) -> Matrix:
        """A phrase with no vector of its own, such as an entity, gets the mean of its words'."""
        return unit(dense(nearest.phrase_rows(self._get(spec), words)))

    def passage_matrix(self, spec: Named) -> Matrix:
        """A row for each of `texts().pieces`."""
        return unit(dense(self._get(spec).passages()))

    def document_matrix(self, spec: Named) -> Matrix:
        """A row for each of `texts().document_ids`."""
        return unit(dense(self._get(spec).documents))

    def occurrences(self, spec: Named, word: str, most: int = 2000) -> Occurrences:
        """One word wherever it is used, to show its senses: an encoder's vector for it there, or
        else the average of the words around it. Every `spec` gives the same places."""
        own, texts = self._get(spec), self.texts()
        key = texts.key(word)
        if not (rows := texts.rows_with(key)):
            raise UserError(
                _(
                    "The text does not use “{word}”, or the recipe drops it. Choose another word."
                ).format(word=word)
            )
        places = [
            (piece, tokens, at)
            for piece in (texts.pieces[rows[row]] for row in evenly(len(rows), most))
            for tokens in [texts.spans(piece.text)]
            for at, token in enumerate(tokens)
            if token.text == key
        ]
        places = [places[at] for at in evenly(len(places), most)]
        matrix = own.in_context([(piece.text, tokens, at) for piece, tokens, at in places])
        where = [(piece.id, tokens[at].start, tokens[at].end) for piece, tokens, at in places]
        return Occurrences(where, unit(dense(matrix)), texts.uses_of(key))

    def passage_rows(self, spec: Named) -> Rows:
        """As `passage_matrix`, but a bag of words keeps all its columns."""
        return self._get(spec).passages()

    def word_vectors(self, spec: Named) -> WordVectors:
        return self._get(spec).table()

    def export(self, spec: Named, path: File) -> int:
        """Write the word vectors in word2vec's format, binary if the name ends in .bin, and give
        how many there are."""
        self.check_target(Path(path), [as_spec(spec)])
        vectors = self.word_vectors(spec)
        write_vectors(vectors, Path(path))
        return len(vectors.words)

    def check_target(self, path: Path, specs: Iterable[Spec], other: Path | None = None) -> None:
        """Refuse to write over the corpus, a representation's file or the `other` input."""
        sources = [Path(part.source) for spec in specs for part in spec.walk() if part.source]
        inside = [path for source in sources if source.is_dir() for path in source.rglob("*")]
        refuse_overwriting(path, [*self._inputs, *sources, *inside, *filter(None, [other])])
        check_writable(path)
