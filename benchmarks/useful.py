"""How much reading "most useful first" saves over random order, for the same F1.

python benchmarks/useful.py ../shared accuracy [--corpora maintie resume] [--on dev] [--seeds 5]
python benchmarks/useful.py ../shared speed [--passages 10000 1000000]

The target is the F1 of `crf` trained on a random half of the training passages. The chooser and
the live learner then walk the training set, and `crf` is trained on what they have chosen each time
that the characters read reach a share of that half's. F1s are averaged over the seeds, and the
share that reaches the target is interpolated between those checkpoints. The learner and the
chooser get no idle time, which in the window they have while the annotator reads.
"""

import argparse
import json
import random
import time
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from models import report

from tlpdesk import Project
from tlpdesk.corpus.scores import span_scores, total
from tlpdesk.models.trial import predict
from tlpdesk.project.source import Source
from tlpdesk.project.suggester import Suggester
from tlpdesk.suggest.learner import Learner
from tlpdesk.suggest.useful import Chooser
from tlpdesk.taggers.base import Settings, TrainingData
from tlpdesk.taggers.model import train

CHECKPOINTS = (0.35, 0.5, 0.65)
# How many passages the window asks for, and how many are finished in the timing.
AHEAD, TURNS = 8, 101


def f1(taught, scored, seed):
    model = train("crf", TrainingData(taught), Settings(seed=seed))
    return round(100 * total(span_scores(predict(model, scored)).values()).f1, 2)


def walk(pool, seed, limits):
    """The passages chosen so far, each time that one more would pass a limit on characters. As in
    the window, the next passage is chosen before the one in hand is finished."""
    learner = Learner()
    chooser, chosen, read = Chooser(learner, seed), [], 0
    chooser.offer({key: example.text for key, example in enumerate(pool)})
    (key,) = chooser.best(1)
    for limit in limits:
        while read + len((example := pool[key]).text) <= limit:
            chooser.refresh()
            following = next(other for other in chooser.best(AHEAD) if other != key)
            read += len(example.text)
            chosen.append(example)
            learner.learn(key, example)
            chooser.discard(key)
            chooser.seen(example.text)
            key = following
        yield chosen


def share_needed(curve, target):
    """None if no checkpoint reaches the target, and the first if that already does."""
    points = list(zip(CHECKPOINTS, curve, strict=True))
    if curve[0] >= target:
        return CHECKPOINTS[0]
    for (before, low), (after, high) in pairwise(points):
        if high >= target:
            return before + (after - before) * (target - low) / (high - low)
    return None


def accuracy(folder, side, seeds):
    pool, scored = (Source(folder / f"{name}.jsonl").corpus().samples for name in ("train", side))
    targets, curves = [], []
    for seed in range(seeds):
        half = random.Random(seed).sample(pool, len(pool) // 2)
        targets.append(f1(half, scored, seed))
        limits = [share * sum(len(example.text) for example in half) for share in CHECKPOINTS]
        curves.append([f1(chosen, scored, seed) for chosen in walk(pool, seed, limits)])
        report(corpus=folder.name, seed=seed, random_half_f1=targets[-1], f1=curves[-1])
    target, curve = fmean(targets), list(map(fmean, zip(*curves, strict=True)))
    needed = share_needed(curve, target)
    report(
        corpus=folder.name,
        random_half_f1=round(target, 2),
        f1_by_share_read=dict(zip(CHECKPOINTS, (round(own, 2) for own in curve), strict=True)),
        percent_less_read=needed and round(100 * (1 - needed)),
    )


def speed(shared, sizes, folder):
    """Each passage is two résumé sentences drawn at random, and is finished with their spans."""
    pool, chance = Source(shared / "corpora/resume/train.jsonl").corpus().samples, random.Random(0)
    for size in sizes:
        pairs = [chance.sample(pool, 2) for _each in range(size)]
        lines = (json.dumps({"text": one.text + other.text}) + "\n" for one, other in pairs)
        (folder / "in.jsonl").write_text("".join(lines), "utf-8")
        with Project.create(folder / f"{size}.tlp", user="lead") as project:
            project.import_files(folder / "in.jsonl")
            for label in sorted({s.label for own in pool for s in own.annotation.spans}):
                project.labels.add(label)
            suggester, waits = Suggester(project.location, "lead"), []
            for _turn in range(TURNS + 1):
                suggester.suggest([1])  # The learning is not the queue's cost.
                began = time.perf_counter()
                id_ = suggester.useful(AHEAD)[0]
                waits.append(1000 * (time.perf_counter() - began))
                one, other = pairs[id_ - 1]
                spans = one.annotation.spans + other.annotation.shifted(len(one.text)).spans
                project.annotate(project.passages[id_], spans)
            suggester.close()
        first, *later = (round(wait, 1) for wait in waits)
        report(passages=size, first_ms=first, median_ms=median(later), slowest_ms=max(later))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("shared", type=Path)
    parser.add_argument("job", choices=["accuracy", "speed"])
    parser.add_argument("--corpora", nargs="+", default=["maintie", "resume"])
    parser.add_argument("--on", choices=["dev", "test"], default="test")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--passages", type=int, nargs="+", default=[10_000, 1_000_000])
    given = parser.parse_args()
    if given.job == "accuracy":
        for name in given.corpora:
            accuracy(given.shared / "corpora" / name, given.on, given.seeds)
    else:
        with TemporaryDirectory() as name:
            speed(given.shared, given.passages, Path(name))


if __name__ == "__main__":
    main()
