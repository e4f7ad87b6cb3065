"""The BiLSTM and the BiLSTM-CRF: one network, trained tag by tag or on whole sequences."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, ClassVar, Self

import msgspec
import numpy as np
import torch
from msgspec import Meta, Struct
from torch import Tensor, nn

from tlpdesk.corpus.annotation import Annotation
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.progress import Progress, Update, stage
from tlpdesk.taggers.arrays import Indexes, Keys, StoredArrays, dump_arrays
from tlpdesk.taggers.base import Settings, Tagger, TrainingData
from tlpdesk.taggers.chain import Chain
from tlpdesk.taggers.clues import ABSENT, clues
from tlpdesk.taggers.crflayer import CrfLayer
from tlpdesk.taggers.features import Terms
from tlpdesk.taggers.fitting import (
    Plan,
    Task,
    best_device,
    by_length,
    fit,
    hold_out,
    seeded,
    warm_up,
)
from tlpdesk.taggers.keys import Vocabulary
from tlpdesk.taggers.layers import BiLstm, Dropout, length_mask, padded
from tlpdesk.taggers.pieces import short_examples, tag_in_pieces
from tlpdesk.taggers.tagset import TagSet
from tlpdesk.taggers.units import Units
from tlpdesk.taggers.weights import dump_weights, load_weights
from tlpdesk.taggers.wordtable import MOST_DIMENSIONS, read_table, word_keys

_UNITS_AT_ONCE = 4096

# Tuned on the validation set of resume, and checked on those of maintie and firecode.
_EMBEDDING_SIZE = 96
_LSTM_SIZE = 96
_EMBEDDING_SPREAD = 0.1
_DROPOUT = 0.5
_CLUE_DROPOUT = 0.3
_FEWEST_SIGHTINGS = 2
_PLAN = Plan(epochs=8, batch_size=32, learning_rate=8e-3)
_FEWEST_STEPS = 900

_NO_WORDS = Vocabulary(np.zeros(0, np.uint64))


class _WordReader(nn.Module):
    """The vectors stay as they came, so that words which training never saw remain comparable
    with those that it did. What is learnt is how to read them."""

    def __init__(self, words: int, dimensions: int) -> None:
        super().__init__()
        self.table = nn.Embedding(words + 1, dimensions).requires_grad_(False)
        self.dropout = Dropout(_CLUE_DROPOUT)
        self.mix = nn.Linear(2 * dimensions, _EMBEDDING_SIZE, bias=False)

    def forward(self, numbers: Tensor) -> Tensor:
        vectors: Tensor = self.mix(self.dropout(self.table(numbers).flatten(-2)))
        return vectors


class _Network(nn.Module):
    """Scores each tag by itself. The best valid sequence is found only when tagging."""

    def __init__(self, known: int, tags: TagSet, words: _WordReader | None) -> None:
        super().__init__()
        self.tags = tags
        self.words = words
        # The last row stands for the clues that are not known, and is never used.
        self.embedding = nn.EmbeddingBag(known + 1, _EMBEDDING_SIZE, mode="sum")
        nn.init.normal_(self.embedding.weight, std=_EMBEDDING_SPREAD)
        self.clue_dropout = Dropout(_CLUE_DROPOUT)
        self.dropout = Dropout(_DROPOUT)
        self.lstm = BiLstm(_EMBEDDING_SIZE, _LSTM_SIZE)
        self.output = nn.Linear(2 * _LSTM_SIZE, len(tags))

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def forward(self, rows: Sequence[Indexes]) -> tuple[Tensor, Tensor]:
        """The scores of each unit's tags, padded, and the mask of what is not padding. A unit has
        the numbers of its clues and then, with word vectors, its two rows in their table."""
        numbers = padded(rows, self.device)
        read: Tensor | float = 0.0
        if self.words:
            numbers, read = numbers[..., :-2], self.words(numbers[..., -2:])
        lengths = torch.tensor([len(row) for row in rows], device=self.device)
        weights = self.clue_dropout((numbers < self.embedding.num_embeddings - 1).float())
        vectors = self.embedding(numbers.flatten(0, 1), per_sample_weights=weights.flatten(0, 1))
        states = self.lstm(self.dropout(vectors.unflatten(0, numbers.shape[:2]) + read), lengths)
        return self.output(self.dropout(states)), length_mask(lengths)

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        losses = nn.functional.cross_entropy(scores.flatten(0, 1), tags.flatten(), reduction="none")
        return (losses * mask.flatten()).sum()

    def chain(self) -> Chain:
        return Chain(self.tags)


class _CrfNetwork(_Network):
    def __init__(self, known: int, tags: TagSet, words: _WordReader | None) -> None:
        super().__init__(known, tags, words)
        self.crf = CrfLayer(tags)

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        likelihood: Tensor = self.crf(scores, tags, mask)
        return -likelihood

    def chain(self) -> Chain:
        return self.crf.chain()


class _Description(Struct, frozen=True, omit_defaults=True):
    """`dimensions` are those of the word vectors, if there are any."""

    labels: tuple[str, ...]
    lexicon: Lexicon
    dimensions: Annotated[int, Meta(ge=0, le=MOST_DIMENSIONS)] = 0


class BilstmTagger(Tagger):
    _architecture: ClassVar[type[_Network]] = _Network

    def __init__(
        self, terms: Terms, known: Vocabulary, words: Vocabulary, network: _Network
    ) -> None:
        self._terms = terms
        self._known = known
        self._words = words
        self._network = network

    @classmethod
    def prepare(cls, data: TrainingData, settings: Settings, progress: Progress) -> None:
        warm_up()

    @classmethod
    def train(cls, data: TrainingData, settings: Settings, progress: Progress) -> Self:
        progress(Update(0.0))
        whole, dev = hold_out(data, settings.seed)
        examples = list(short_examples(whole))
        units, tags = Units.of_examples(examples), TagSet.of_examples(examples)
        gold = tags.encode(units, (e.annotation.spans for e in examples))
        terms = Terms(data.lexicon)
        keys = clues(units, terms)
        known = _worth_knowing(keys)
        words, table = _NO_WORDS, None
        if settings.vectors:
            words, table = read_table(Path(settings.vectors), units, stage(progress, 0, 0))
        numbers = _number(units, keys, known, words)
        own, lengths = _texts(units)
        plan = _PLAN.for_corpus(len(own), _FEWEST_STEPS).overridden(settings)

        def loss(rows: list[int]) -> Tensor:
            scores, mask = network([numbers[own[row]] for row in rows])
            wanted = padded([gold[own[row]] for row in rows], network.device)
            return network.loss(scores, wanted, mask)

        with seeded(settings.seed):
            reader = None
            if table is not None:
                reader = _WordReader(len(words), table.shape[1])
                reader.table.weight.data = torch.from_numpy(table)
            network = cls._architecture(len(known), tags, reader).to(best_device())
            tagger = cls(terms, known, words, network)
            fit(network, Task(lengths, _UNITS_AT_ONCE, loss, dev, tagger.tag), plan, progress)
        return tagger

    def tag(self, texts: Sequence[str]) -> list[Annotation]:
        return tag_in_pieces(texts, len(self._network.tags), self._tag_short)

    @torch.no_grad()
    def _tag_short(self, texts: Sequence[str]) -> list[Annotation]:
        units = Units(texts)
        numbers = _number(units, clues(units, self._terms), self._known, self._words)
        own, lengths = _texts(units)
        emissions = np.empty((len(units), len(self._network.tags)), np.float32)
        for rows in by_length(range(len(own)), lengths, _UNITS_AT_ONCE):
            scores = self._network([numbers[own[row]] for row in rows])[0].cpu().numpy()
            for row, found in zip(rows, scores, strict=True):
                emissions[own[row]] = found[: lengths[row]]
        return self._network.chain().annotate(units, emissions)

    def dump(self) -> dict[str, bytes]:
        reader = self._network.words
        dimensions = reader.table.embedding_dim if reader else 0
        description = _Description(self._network.tags.labels, self._terms.lexicon, dimensions)
        return {
            "bilstm.json": msgspec.json.encode(description),
            "clues.safetensors": dump_arrays({"keys": self._known.keys, "words": self._words.keys}),
            "weights.safetensors": dump_weights(self._network),
        }

    @classmethod
    def load(cls, members: Mapping[str, bytes]) -> Self:
        description = msgspec.json.decode(members["bilstm.json"], type=_Description)
        stored = StoredArrays(members["clues.safetensors"])
        known, words = (Vocabulary(stored.get(name, np.uint64, None)) for name in ("keys", "words"))

        def build() -> _Network:
            reader = _WordReader(len(words), description.dimensions) if words else None
            return cls._architecture(len(known), TagSet(description.labels), reader)

        network = load_weights(members["weights.safetensors"], build)
        return cls(Terms(description.lexicon), known, words, network)


class BilstmCrfTagger(BilstmTagger):
    _architecture = _CrfNetwork


def _worth_knowing(keys: Keys) -> Vocabulary:
    """Every unit, and the other clues that recur."""
    distinct, counts = np.unique(keys[keys != ABSENT], return_counts=True)
    return Vocabulary(np.append(distinct[counts >= _FEWEST_SIGHTINGS], keys[:, 0]))


def _number(units: Units, keys: Keys, known: Vocabulary, words: Vocabulary) -> Indexes:
    numbers = known.find(keys.ravel()).reshape(keys.shape)
    if not words:
        return numbers
    return np.hstack([numbers, words.find(word_keys(units).ravel()).reshape(-1, 2)])


def _texts(units: Units) -> tuple[list[slice], list[int]]:
    """The units of each text that has any, and how many they are."""
    own = [slice(start, stop) for start, stop in pairwise(units.bounds.tolist()) if start < stop]
    return own, [part.stop - part.start for part in own]
