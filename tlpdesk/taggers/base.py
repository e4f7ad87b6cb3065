"""The one interface that every model implements. Importing it loads no heavy library."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation, Example
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.scheme import Label
from tlpdesk.progress import Progress

if TYPE_CHECKING:
    from tlpdesk.taggers.relating import Relater


class TrainingData(Struct, frozen=True):
    """With no `dev`, a model that stops early holds out part of `train` itself. The relation
    types in `scheme` say which labels they allow at their ends."""

    train: Sequence[Example]
    dev: Sequence[Example] = ()
    lexicon: Lexicon = Lexicon()
    scheme: Sequence[Label] = ()


class Settings(Struct, frozen=True, omit_defaults=True):
    """None leaves the choice to the model. `base` is a pretrained model's name or folder, and
    `download` is the user's consent to fetch it. `vectors` is a word-vector file's path."""

    seed: int = 0
    batch_size: int | None = None
    learning_rate: float | None = None
    epochs: int | None = None
    base: str | None = None
    download: bool = False
    vectors: str | None = None


class Tagger(ABC):
    @classmethod
    def prepare(cls, data: TrainingData, settings: Settings, progress: Progress) -> None:
        """Do ahead what only a first training pays for, so that it is not timed as training."""
        return

    @classmethod
    @abstractmethod
    def train(cls, data: TrainingData, settings: Settings, progress: Progress) -> Self:
        """The same data and seed give the same model on the CPU."""

    @abstractmethod
    def tag(self, texts: Sequence[str]) -> list[Annotation]:
        """One prediction per text, whatever its length, and whatever else is in the batch.

        Spans are valid, in text order, and have a confidence. A segmenter fills in `words`.
        """

    def tag_and_relate(self, texts: Sequence[str], relater: "Relater") -> list[Annotation]:
        """As `tag`, with relations. A model with an opinion of its own on them overrides this."""
        return relater.relate(list(map(Example, texts, self.tag(texts))), doubting=True)

    def relate(self, examples: Sequence[Example], relater: "Relater") -> list[Annotation]:
        """The examples' own spans, with predicted relations."""
        return relater.relate(examples)

    @abstractmethod
    def dump(self) -> dict[str, bytes]:
        """The members of the model file, by name. Nothing is pickled."""

    @classmethod
    @abstractmethod
    def load(cls, members: Mapping[str, bytes]) -> Self:
        """The model that `dump` gave these members for."""
