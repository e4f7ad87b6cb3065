"""The encoder: a pretrained transformer, fine-tuned to score every run of units as a span."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import msgspec
import numpy as np
import torch
from torch import Tensor

from tlpdesk.corpus.annotation import Annotation, Example
from tlpdesk.progress import Progress, Update
from tlpdesk.taggers.arrays import Indexes, Keys
from tlpdesk.taggers.backbone import Backbone
from tlpdesk.taggers.base import Settings, Tagger, TrainingData
from tlpdesk.taggers.fitting import (
    FineTuning,
    Plan,
    Task,
    best_device,
    by_length,
    fit,
    hold_out,
    seeded,
    warm_up,
)
from tlpdesk.taggers.memory import SpanMemory
from tlpdesk.taggers.pairs import Spans, relation_types
from tlpdesk.taggers.pretrained import default_base, require_installed
from tlpdesk.taggers.relating import Relater
from tlpdesk.taggers.spanhead import choose, most_overlap
from tlpdesk.taggers.tagset import Runs, TagSet
from tlpdesk.taggers.units import Units
from tlpdesk.taggers.weights import dump_weights, load_weights
from tlpdesk.text.characters import fold

# Before the imports that need the extra, so that its absence is explained.
require_installed()

from tlpdesk.taggers import hub  # noqa: E402
from tlpdesk.taggers.encodernet import (  # noqa: E402
    WIDEST_SPAN,
    WINDOW_TOKENS,
    Network,
    Reading,
    Shape,
    in_batch,
    summed_loss,
)
from tlpdesk.taggers.pairing import PairLessons, opinion, runs_of  # noqa: E402
from tlpdesk.taggers.windows import Window, Windower, tokenizable  # noqa: E402

_TOKENS_AT_ONCE = 1024

# Tuned on the validation sets of maintie and resume. BERT's top layers are given over to guessing
# masked words, so they are left out unless all are to be fine-tuned.
_KEPT_SHARE = 5 / 6
_PLAN = Plan(epochs=8, batch_size=16, learning_rate=1e-4)
_FEWEST_STEPS = 400
_HEAD_LEARNING_RATE = 2e-3
_THRESHOLD = 0.45
_SHORT_RUN = 4
_FAR_RUNS_SHARE = 0.1
# How much the pairs count beside the spans, in what the pretrained layers learn.
_PAIRS_WEIGHT = 0.5


class _Effort(NamedTuple):
    """For a corpus of up to `units`: how many heads vote, and how many layers are fine-tuned in
    what share of the epochs."""

    units: float
    heads: int
    layers: int
    share: float


# A small corpus needs the most from the pretrained layers, and a large one could not get through
# them on a CPU. The first row was tuned on maintie, and the last on resume.
_EFFORTS = (
    _Effort(15_000, heads=4, layers=12, share=3 / 4),
    _Effort(50_000, heads=2, layers=4, share=1 / 3),
    _Effort(math.inf, heads=1, layers=2, share=1 / 4),
)


class EncoderTagger(Tagger):
    def __init__(
        self, shape: Shape, windower: Windower, memory: SpanMemory, network: Network
    ) -> None:
        self._shape = shape
        self._windower = windower
        self._memory = memory
        self._network = network

    @classmethod
    def prepare(cls, data: TrainingData, settings: Settings, progress: Progress) -> None:
        warm_up()
        if settings.base:
            hub.find(settings.base, settings.download, progress)

    @classmethod
    def train(cls, data: TrainingData, settings: Settings, progress: Progress) -> Self:
        examples, dev = hold_out(data, settings.seed)
        units, tags = Units.of_examples(examples), TagSet.of_examples(examples)
        gold = _gold(units, examples, tags)
        effort = next(effort for effort in _EFFORTS if len(units) <= effort.units)
        base = settings.base or default_base(units.texts)
        folder = hub.find(base, settings.download, progress)
        progress(Update(0.0))
        with seeded(settings.seed):
            pretrained = hub.open_pretrained(folder, base)
            layers = len(Backbone(pretrained.model).layers)
            depth = min(layers, max(effort.layers, round(_KEPT_SHARE * layers)))
            shape = Shape(
                tags.labels,
                depth,
                effort.heads,
                min(WINDOW_TOKENS, pretrained.longest),
                min(WIDEST_SPAN, int((gold.last - gold.first).max(initial=0)) + 1),
                most_overlap(examples),
                _gains_by_folding(pretrained, units.texts),
                relation_types(data.train),
            )
            tagger = cls(
                shape,
                Windower(pretrained.tokenizer, shape.window, shape.widest, shape.folds),
                SpanMemory.empty(_keys(units, gold.first, gold.last), len(tags.labels)),
                Network(Backbone(pretrained.model, depth), shape).to(best_device()),
            )
            lessons = PairLessons(examples, units, shape) if shape.relations else None
            tagger._fit(tagger._task(units, gold, lessons, dev), effort, settings, progress)
        return tagger

    def _fit(self, task: Task, effort: _Effort, settings: Settings, progress: Progress) -> None:
        """The heads learn alone at first, which is cheap. Then the top layers join in."""
        plan = _PLAN.for_corpus(len(task.lengths), _FEWEST_STEPS).overridden(settings)
        network = self._network
        with network.backbone.tuning(effort.layers) as tuned:
            cost = 1 + _size(tuned) / _size(p for p in network.parameters() if p.requires_grad)
            tuning = FineTuning(tuned, plan.learning_rate, effort.share, cost)
            fit(network, task, replace(plan, learning_rate=_HEAD_LEARNING_RATE), progress, tuning)

    def _task(
        self, units: Units, gold: Runs, lessons: PairLessons | None, dev: Sequence[Example]
    ) -> Task:
        windows = self._windower(units)

        def lesson(window: Window) -> tuple[Indexes, Keys, Indexes]:
            runs, keys = self._runs(units, window)
            return runs, keys, _classes(window, runs, gold)

        for window in windows:
            self._memory.learn(*lesson(window)[1:])

        def loss(rows: list[int]) -> Tensor:
            batch, parts = [windows[row] for row in rows], []
            for window in batch:
                runs, keys, classes = lesson(window)
                known = self._memory.recall(keys, classes)
                taught = _worth_teaching(runs, classes, known)
                parts.append((runs[taught], known[taught], classes[taught]))
            asked, hints, answers = zip(*parts, strict=True)
            reading = self._network(batch)
            scores = self._network.score_runs(reading, in_batch(asked), np.concatenate(hints))
            lost = summed_loss(scores, np.concatenate(answers))
            if lessons:
                lost = lost + _PAIRS_WEIGHT * lessons.loss(self._network, reading, batch)
            return lost

        lengths = [len(window.tokens) for window in windows]
        return Task(lengths, _TOKENS_AT_ONCE, loss, dev, self.tag)

    def _runs(self, units: Units, window: Window) -> tuple[Indexes, Keys]:
        """The runs that the window answers for, and the keys of their strings."""
        count = window.stop - window.start
        first, extra = np.indices((count, min(count, self._shape.widest))).reshape(2, -1)
        last = first + extra
        middle = first + last + 2 * window.start
        own = (last < count) & (window.core.start <= middle) & (middle < window.core.stop)
        runs = np.stack([first[own], last[own]], 1)
        return runs, _keys(units, *(runs.T + window.start))

    def tag(self, texts: Sequence[str]) -> list[Annotation]:
        return self._tag(texts, describing=False)[0]

    def tag_and_relate(self, texts: Sequence[str], relater: Relater) -> list[Annotation]:
        tagged, described = self._tag(texts, describing=True)
        examples = list(map(Example, texts, tagged))
        own = None if described is None else opinion(self._network, self._shape, described)
        return relater.relate(examples, doubting=True, opinion=own)

    @torch.no_grad()
    def relate(self, examples: Sequence[Example], relater: Relater) -> list[Annotation]:
        units, spans = Units.of_examples(examples), Spans(examples)
        runs = runs_of(spans, units)[np.argsort(spans.given)]
        order = np.argsort(runs.sum(1), kind="stable")
        middles = runs.sum(1)[order]
        parts, rows = [], []
        for batch, reading in self._read(units):
            own = [
                order[slice(*np.searchsorted(middles, (w.core.start, w.core.stop)))] for w in batch
            ]
            # A given span may be wider than its window.
            asked = [
                runs[at].clip(w.start, w.stop - 1) - w.start
                for at, w in zip(own, batch, strict=True)
            ]
            parts.append(self._network.describe(reading, in_batch(asked)))
            rows += own
        if not parts:
            return relater.relate(examples)
        described = parts[0].new_zeros((len(spans), *parts[0].shape[1:]))
        described[torch.from_numpy(np.concatenate(rows))] = torch.cat(parts)
        return relater.relate(examples, opinion=opinion(self._network, self._shape, described))

    def _read(self, units: Units) -> Iterator[tuple[list[Window], Reading]]:
        windows = self._windower(units)
        lengths = [len(window.tokens) for window in windows]
        for rows in by_length(range(len(windows)), lengths, _TOKENS_AT_ONCE):
            batch = [windows[row] for row in rows]
            yield batch, self._network(batch)

    @torch.no_grad()
    def _tag(
        self, texts: Sequence[str], describing: bool
    ) -> tuple[list[Annotation], Tensor | None]:
        """The spans and, if `describing`, what the pair heads need of each, from one reading."""
        units = Units(texts)
        found, chances, described = [np.zeros((0, 3), np.intp)], [np.zeros(0, np.float32)], []
        for batch, reading in self._read(units):
            own, keys = zip(*(self._runs(units, window) for window in batch), strict=True)
            runs, known = in_batch(own), self._memory.recall(np.concatenate(keys))
            best = self._network.score_runs(reading, runs, known).softmax(1).mean(2)[:, 1:].max(1)
            chance, labels = best.values.cpu().numpy(), best.indices.cpu().numpy()
            likely = chance > _THRESHOLD
            origins = np.array([window.start for window in batch])[runs[likely, :1]]
            found.append(np.column_stack([runs[likely, 1:] + origins, labels[likely]]))
            chances.append(chance[likely])
            if describing:
                described.append(self._network.describe(reading, runs[likely]))
        spans, chance = np.concatenate(found), np.concatenate(chances)
        kept = choose(Runs(*spans.T), chance, self._shape.overlap)
        tagged = TagSet(self._shape.labels).annotations(units, Runs(*spans[kept].T), chance[kept])
        return tagged, torch.cat(described)[torch.from_numpy(kept)] if described else None

    def dump(self) -> dict[str, bytes]:
        return {
            "encoder.json": msgspec.json.encode(self._shape),
            "config.json": hub.dump_config(self._network.backbone.model),
            "tokenizer.json": self._windower.tokenizer.to_str().encode(),
            "memory.safetensors": self._memory.dump(),
            "weights.safetensors": dump_weights(self._network),
        }

    @classmethod
    def load(cls, members: Mapping[str, bytes]) -> Self:
        shape = msgspec.json.decode(members["encoder.json"], type=Shape)
        tokenizer = hub.read_tokenizer(members["tokenizer.json"])
        return cls(
            shape,
            Windower(tokenizer, shape.window, shape.widest, shape.folds),
            SpanMemory.load(members["memory.safetensors"], len(shape.labels)),
            load_weights(
                members["weights.safetensors"],
                lambda: Network(Backbone(hub.build(members["config.json"]), shape.depth), shape),
            ),
        )


def _size(parameters: Iterable[Tensor]) -> int:
    return sum(parameter.numel() for parameter in parameters)


def _gains_by_folding(pretrained: hub.Pretrained, texts: Sequence[str]) -> bool:
    """Some vocabularies, Chinese BERT's among them, have no capitals and do not lower them."""

    def unknown(texts: Sequence[str]) -> int:
        encodings = pretrained.tokenizer.encode_batch(tokenizable(texts))
        return sum(token == pretrained.unknown for encoding in encodings for token in encoding.ids)

    return unknown([fold(text) for text in texts]) < unknown(texts)


def _keys(units: Units, first: Indexes, last: Indexes) -> Keys:
    return units.substrings(units.starts[first], units.ends[last])


def _gold(units: Units, examples: Sequence[Example], tags: TagSet) -> Runs:
    """Every span that holds a unit, in order of the first."""
    first, last = units.locate(((s.start, s.end) for s in e.annotation.spans) for e in examples)
    labels = [tags.labels.index(s.label) for e in examples for s in e.annotation.spans]
    spans = np.unique(np.column_stack([first, last, labels])[first <= last], axis=0)
    return Runs(*np.ascontiguousarray(spans.T))


def _classes(window: Window, runs: Indexes, gold: Runs) -> Indexes:
    inside = slice(*np.searchsorted(gold.first, (window.start, window.stop)))
    first, last = gold.first[inside] - window.start, gold.last[inside] - window.start
    count = window.stop - window.start
    table = np.zeros((count, count + 1), np.intp)
    table[first, np.minimum(last, count)] = gold.labels[inside] + 1
    return table[runs[:, 0], runs[:, 1]]


def _worth_teaching(runs: Indexes, classes: Indexes, known: Indexes) -> Indexes:
    """Most runs are long, share no edge with any span, and teach little. A sample of them does."""
    spans = runs[classes > 0]
    near = np.isin(runs[:, 0], spans[:, 0]) | np.isin(runs[:, 1], spans[:, 1])
    short = runs[:, 1] - runs[:, 0] < _SHORT_RUN
    sampled = torch.rand(len(runs)).numpy() < _FAR_RUNS_SHARE
    return np.flatnonzero(near | short | sampled | (known[:, 0] > 0))
