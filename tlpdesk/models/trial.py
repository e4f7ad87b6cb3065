"""Trains a model on the split and measures it."""

import hashlib
import random
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, cycle, islice
from statistics import fmean
from typing import Any

from msgspec import field

from tlpdesk.corpus.annotation import EMPTY, Annotation, Example
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.scheme import Label
from tlpdesk.corpus.scores import (
    Score,
    relation_keys,
    relation_scores,
    span_scores,
    total,
    word_score,
)
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.models.advice import SCORED_FROM, picked_among
from tlpdesk.models.analysis import bootstrap_interval
from tlpdesk.models.robustness import survival
from tlpdesk.models.run import WORDS, CurvePoint, Details, Outcome, Run, Share
from tlpdesk.models.split import Side, split_key
from tlpdesk.progress import Progress, Update, silent, stage
from tlpdesk.taggers.base import Settings, TrainingData
from tlpdesk.taggers.model import Model, train
from tlpdesk.taggers.registry import Kind
from tlpdesk.text.characters import fold
from tlpdesk.text.words import Segmenter

_CURVE_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
# Each point of the curve is the mean over this many orders of the passages.
_CURVE_ORDERS = 2
_MEASURED_SECONDS = 0.08


class Sample(Example, frozen=True):
    """An example that knows which passage it is."""

    passage: int = 0
    meta: dict[str, Any] = field(default_factory=dict)


Sides = Mapping[Side, Sequence[Sample]]


def scores_of(kind: Kind, pairs: Sequence[tuple[Annotation, Annotation]]) -> dict[str, Score]:
    return {WORDS: word_score(pairs)} if kind.segments else span_scores(pairs)


def predict(model: Model, examples: Sequence[Example]) -> list[tuple[Annotation, Annotation]]:
    """Each example's gold annotation, with the model's."""
    found = model.tag([example.text for example in examples])
    return [(example.annotation, guess) for example, guess in zip(examples, found, strict=True)]


def outcomes_of(model: Model, samples: Sequence[Sample]) -> list[Outcome]:
    related = model.relate(samples) if model.relation_types else [EMPTY] * len(samples)
    return [
        Outcome(sample.passage, sample.text, sample.meta, *pair, own)
        for sample, pair, own in zip(samples, predict(model, samples), related, strict=True)
    ]


def relation_scores_of(
    model: Model, outcomes: Sequence[Outcome]
) -> tuple[dict[str, Score], dict[str, Score]]:
    """End to end, and given gold's spans. There are none unless both sides have relations."""
    if not (model.relation_types and any(outcome.gold.relations for outcome in outcomes)):
        return {}, {}
    return (
        relation_scores((outcome.gold, outcome.predicted) for outcome in outcomes),
        relation_scores((outcome.gold, outcome.related) for outcome in outcomes),
    )


def try_model(
    kind: Kind,
    sides: Sides,
    pinned: Sequence[Sample],
    lexicon: Lexicon,
    settings: Settings,
    progress: Progress,
    *,
    label_ids: dict[str, str],
    relation_ids: dict[str, str],
    scheme: Sequence[Label] = (),
    refit: bool = False,
) -> tuple[Model, Run, Details]:
    """The run still lacks what only the project knows: its id, and the size of its file."""
    # A check says nothing about a model that has learnt it.
    held = {split_key(sample.text) for sample in pinned}
    everything = [s for s in chain(*sides.values()) if not held or split_key(s.text) not in held]
    sides = {
        **sides,
        Side.TRAIN: [s for s in sides[Side.TRAIN] if not held or split_key(s.text) not in held],
    }
    if len(everything) < SCORED_FROM:
        sides, refit = {Side.TRAIN: everything, Side.DEV: [], Side.TEST: []}, False
    losses: list[float] = []
    first = stage(progress, 0, 0.45 if refit else 0.95)

    def watch(update: Update) -> None:
        losses.extend([] if update.loss is None else [update.loss])
        first(update)

    data = TrainingData(sides[Side.TRAIN], sides[Side.DEV], lexicon, scheme)
    kind.tagger().prepare(data, settings, progress)
    began = time.perf_counter()
    model = train(kind.name, data, settings, watch)
    seconds = time.perf_counter() - began
    test = sides[Side.TEST]
    outcomes = outcomes_of(model, test)
    relations, given_spans = relation_scores_of(model, outcomes)
    pairs = [(outcome.gold, outcome.predicted) for outcome in outcomes]
    validation = total(scores_of(kind, predict(model, sides[Side.DEV])).values()).f1
    robustness = {} if kind.segments else survival(model.tag, outcomes)
    speed = _speed(model, [sample.text for sample in everything])
    if refit:
        again = stage(progress, 0.5, 1)
        data = TrainingData(everything, (), lexicon, scheme)
        model = train(kind.name, data, settings, lambda update: again(Update(update.fraction)))
    checks = [] if kind.segments else outcomes_of(model, pinned)
    run = Run(
        id="",
        kind=kind.name,
        name=model.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=settings,
        label_ids=label_ids,
        relation_ids=relation_ids,
        trained_on=len(sides[Side.TRAIN]),
        tested_on=len(test),
        picked=picked_among(test).part,
        test_set=_fingerprint(kind, test, label_ids, relation_ids),
        refitted=refit,
        scores=scores_of(kind, pairs) if test else {},
        relations=relations,
        given_spans=given_spans,
        interval=bootstrap_interval([total(scores_of(kind, [pair]).values()) for pair in pairs]),
        baseline=_jieba_score(test, lexicon) if kind.segments and test else None,
        seconds=seconds,
        speed=speed,
        size=0,
        losses=losses,
        validation=validation,
        robustness=robustness,
        checks=Share(sum(check.right for check in checks), len(checks)),
    )
    tested = {
        fold(o.text[s.start : s.end]) for o in outcomes for s in o.gold.spans + o.predicted.spans
    }
    learnt = {fold(e.text[s.start : s.end]) for e in sides[Side.TRAIN] for s in e.annotation.spans}
    learnt.update(fold(text) for term in lexicon.terms for text in (term.text, *term.aliases))
    return model, run, Details(outcomes, checks, frozenset(tested & learnt))


def _speed(model: Model, texts: Sequence[str]) -> float:
    """Characters a second, over batches that grow until one takes long enough to measure."""
    count = 16
    while True:
        batch = list(islice(cycle(texts), count))
        began = time.perf_counter()
        model.tag(batch)
        if (seconds := time.perf_counter() - began) > _MEASURED_SECONDS:
            return sum(map(len, batch)) / seconds
        count *= 3


def _fingerprint(
    kind: Kind,
    test: Sequence[Sample],
    label_ids: Mapping[str, str],
    relation_ids: Mapping[str, str],
) -> str:
    def answer(gold: Annotation) -> object:
        spans = sorted((s.start, s.end, label_ids.get(s.label, "")) for s in gold.spans)
        links = sorted((a[:2], b[:2], relation_ids.get(t, "")) for a, b, t in relation_keys(gold))
        return gold.words if kind.segments else (spans, links)

    content = sorted(repr((sample.text, answer(sample.annotation))) for sample in test)
    return hashlib.blake2b("".join(content).encode(), digest_size=8).hexdigest()


def _jieba_score(test: Sequence[Sample], lexicon: Lexicon) -> Score:
    cut = Segmenter(lexicon)
    return word_score((e.annotation, Annotation(words=tuple(cut(e.text)))) for e in test)


def learning_curve(sides: Sides, lexicon: Lexicon, progress: Progress = silent) -> list[CurvePoint]:
    """The CRF's F1 on the validation side as it gets more of the training side. The test side is
    left alone, since what to do next is decided on this."""
    if sum(map(len, sides.values())) < SCORED_FROM or not any(
        s.annotation.spans for s in sides[Side.DEV]
    ):
        raise UserError(
            _("A learning curve needs at least {n} different finished passages.").format(
                n=SCORED_FROM
            )
        )
    passages = sides[Side.TRAIN]
    orders = [random.Random(n).sample(passages, len(passages)) for n in range(_CURVE_ORDERS)]
    sizes = sorted({max(3, round(share * len(passages))) for share in _CURVE_SHARES})
    points = []
    for index, size in enumerate(sizes):
        progress(Update(sum(sizes[:index]) / sum(sizes)))
        subsets = orders[:1] if size == len(passages) else [order[:size] for order in orders]
        f1 = fmean(_dev_f1(subset, sides[Side.DEV], lexicon) for subset in subsets)
        points.append(CurvePoint(size, f1, picked_among(sides[Side.DEV])))
    return points


def _dev_f1(examples: Sequence[Sample], dev: Sequence[Sample], lexicon: Lexicon) -> float:
    if not any(example.annotation.spans for example in examples):
        return 0.0
    # The curve is of the spans alone.
    plain = [Example(e.text, Annotation(spans=e.annotation.spans)) for e in examples]
    model = train("crf", TrainingData(plain, (), lexicon))
    return total(span_scores(predict(model, dev)).values()).f1 or 0.0
