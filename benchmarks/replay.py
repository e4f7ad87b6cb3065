"""The corrections that the live learner leaves, and its time per passage beside the stock recipe.

python benchmarks/replay.py ../shared accuracy [CORPUS...] [--base] [--stock] [--part test]
python benchmarks/replay.py ../shared speed [--sizes 200 20000] [--lines 500]
"""

import argparse
import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from models import compare, ours, report, timed

from tlpdesk.corpus.annotation import Example
from tlpdesk.project.source import Source
from tlpdesk.suggest.learner import Learner
from tlpdesk.taggers.pretrained import default_base

CORPORA = ["maintie", "resume", "firecode"]
TIMED_PASSAGES = 100


def head(given, name, folder):
    path, whole = folder / "gold.jsonl", given.shared / "corpora" / name / f"{given.part}.jsonl"
    path.write_bytes(b"".join(whole.read_bytes().splitlines(True)[: given.lines]))
    return path


def scores(shared, gold, out):
    scorer = [sys.executable, shared / "score.py"]
    return {
        measure: float(subprocess.check_output([*scorer, measure, gold, out]))
        for measure in ("effort", "precision")
    }


def accuracy(given, folder):
    out = folder / "out.jsonl"
    for name in given.corpora or CORPORA:
        gold = head(given, name, folder)
        texts = [record.text for record in Source(gold).texts()]
        base = default_base(texts) if given.base else None
        ours("replay", gold, "--out", out, *(["--base", base] if base else []))
        report(corpus=name, lines=len(texts), base=base, **scores(given.shared, gold, out))
        for recipe in ("replay-match", "replay-crf") if given.stock else ():
            timed(given.shared / "stock.py", recipe, gold, out)
            report(corpus=name, stock=recipe, **scores(given.shared, gold, out))


def milliseconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return round(1000 * (time.perf_counter() - began), 1)


def steps(examples, size):
    """Times the same last passages after `size` earlier ones, which repeat with a number added."""
    earlier, later = examples[:-TIMED_PASSAGES], examples[-TIMED_PASSAGES:]
    numbered = enumerate(islice(cycle(earlier), size))
    items = [(key, Example(f"{one.text} {key}", one.annotation)) for key, one in numbered]
    learner = Learner()
    loading = milliseconds(learner.load_many, items)
    for _step in range(size // 10):
        learner.practise()

    def step(at):
        learner.learn(size + at, later[at - 1])
        learner.suggest(later[at].text)

    taken = sorted(milliseconds(step, at) for at in range(TIMED_PASSAGES))
    return {
        "median_ms": round(statistics.median(taken), 1),
        "p95_ms": taken[len(taken) * 95 // 100],
        "load_many_ms": loading,
        "dump_ms": milliseconds(learner.dump),
        "load_ms": milliseconds(Learner.load, learner.dump()),
        "doubt_1000_ms": milliseconds(learner.doubt, [e.text for e in islice(cycle(later), 1000)]),
    }


def speed(given, folder):
    out = folder / "out.jsonl"
    for name in given.corpora or CORPORA:
        examples = Source(given.shared / "corpora" / name / "train.jsonl").corpus().samples
        steps(examples, 20)  # The first use compiles or loads the inner loops.
        for size in given.sizes:
            report(corpus=name, passages=size, **steps(examples, size))
        gold = head(given, name, folder)
        stock = timed(given.shared / "stock.py", "replay-crf", gold, out)
        compare(
            f"{name}: replay, beside a CRF retrained every 50",
            ours("replay", gold, "--out", out),
            stock,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--base", action="store_true")
    parser.add_argument("--stock", action="store_true")
    parser.add_argument("--part", choices=["train", "dev", "test"], default="train")
    parser.add_argument("--lines", type=int, default=500)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 20_000])
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        (accuracy if given.what == "accuracy" else speed)(given, Path(folder))


if __name__ == "__main__":
    main()
