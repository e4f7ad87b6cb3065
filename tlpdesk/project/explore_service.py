"""What the Explore screen keeps in its child processes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from tlpdesk.formats.atomic import replacing
from tlpdesk.i18n import _
from tlpdesk.location import Place
from tlpdesk.progress import Progress
from tlpdesk.project.explore_map import Atlas
from tlpdesk.project.explore_report import Scores
from tlpdesk.project.explore_words import WordCounter
from tlpdesk.project.project import Project
from tlpdesk.taggers import pretrained
from tlpdesk.vectors.measures import FOLDS, MOST_CLASSES
from tlpdesk.vectors.spec import Spec


class Survey(Struct, frozen=True):
    """`digest` changes with the words. `categories` are the columns that can score clusters,
    each with its number of values, and the `predictable` ones have enough documents to classify.
    `words`, `sentence` and `document` are examples to ask about, and `encoder` is a BERT model for
    the text's language."""

    digest: str
    documents: int
    uses: int
    columns: list[str]
    categories: dict[str, int]
    predictable: dict[str, int]
    labelled: bool
    words: list[str]
    sentence: str
    document: str
    encoder: str


def word_counter(place: Place, user: str, progress: Progress) -> WordCounter:
    """It has a process of its own, so that a recipe's preview never waits for training."""
    return WordCounter(Project.open(place, user=user), progress)


class ExploreService:
    def __init__(self, place: Place, user: str, progress: Progress) -> None:
        self._project = project = Project.open(place, user=user)
        self._explore, self._atlas = project.explore, Atlas(project)
        self._explore.progress = progress

    def explore(self, method: str, *arguments: object) -> object:
        return getattr(self._explore, method)(*arguments)

    def atlas(self, method: str, *arguments: object) -> object:
        return getattr(self._atlas, method)(*arguments)

    def survey(self) -> Survey:
        texts = self._explore.texts()
        documents, columns = len(texts.documents), texts.columns()
        values = {name: Counter(filter(None, texts.classes(name))) for name in columns}
        most = min(MOST_CLASSES, documents / 2)
        categories = {name: len(own) for name, own in values.items() if 1 < len(own) <= most}
        first = texts.pieces[:300]
        example = min(first, key=lambda piece: abs(len(piece.text) - 35), default=None)
        return Survey(
            texts.digest,
            documents,
            int(texts.uses.sum()),
            columns,
            categories,
            {
                name: n
                for name, n in categories.items()
                if values[name].most_common(2)[1][1] >= FOLDS
            },
            bool(self._project.passages.tally().labels),
            texts.commonest(3),
            " ".join(example.text[:120].split()) if example else "",
            example.document if example else "",
            pretrained.default_base(piece.text for piece in first),
        )

    def scores(self, spec: Spec, column: str, pairs: Path | None) -> Scores:
        """Without the clustering that `compare` adds for a column."""
        own = self._explore.compare([spec], pairs=pairs).scores[0]
        if column and own.cost:
            own.classification = own.attempt(self._explore.classify, column)
        return own

    def describe(self, document: str) -> str:
        """A document by its keywords and its first words."""
        texts = self._explore.texts()
        words = ", ".join(found.word for found in self._explore.keywords(document, 6))
        start = texts.pieces[texts.firsts[texts.document_row(document)]].text[:300]
        return _("Keywords: {words}.   “{text}”").format(words=words, text=" ".join(start.split()))

    def report(
        self,
        path: Path,
        specs: Sequence[Spec],
        column: str,
        clusters: int | None,
        pairs: Path | None,
        pictures: Mapping[str, bytes],
    ) -> str:
        self._explore.check_target(path, specs, pairs)
        comparison = self._explore.compare(specs, column, clusters, pairs)
        self._explore.write_report(path, comparison, pictures)
        return _("Wrote the report to {path}.").format(path=path)

    def write_picture(self, path: Path, specs: Sequence[Spec], png: bytes) -> str:
        self._explore.check_target(path, specs)
        with replacing(path) as out:
            out.write(png)
        return _("Wrote the picture to {path}.").format(path=path)
