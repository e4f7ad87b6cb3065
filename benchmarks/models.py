"""Scores each model with the reference scorer, and times it beside the stock recipe.

python benchmarks/models.py ../shared accuracy [KIND...]
python benchmarks/models.py ../shared speed [KIND...]
python benchmarks/models.py ../shared relations [KIND...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

# A kind, a corpus, how many of its training lines to use (None for all), and the seeds.
ACCURACY = [
    ("hmm", "resume", None, [0]),
    *(("crf", corpus, None, [0]) for corpus in ("resume", "maintie", "firecode", "faults")),
    ("segmenter", "patents", None, [0]),
    ("segmenter", "gsd", None, [0]),
    ("segmenter", "patents", 50, [0]),
    ("bilstm", "resume", None, [0]),
    ("bilstm-crf", "resume", None, [0]),
    ("encoder", "maintie", None, [0, 1, 2]),
    ("encoder", "resume", None, [0]),
]
RELATIONS = [("crf", "maintie", [0]), ("crf", "faults", [0]), ("encoder", "maintie", [0, 1, 2])]
TAGGED_CHARACTERS = 5_000_000
TAGGED_ORDERS = 200_000


def timed(*command):
    """Seconds for a whole Python command, and the peak memory of its largest process in MB."""
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, *map(str, command)], **quiet)
    _pid, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        raise RuntimeError(f"failed: {command}")
    return round(time.perf_counter() - began, 2), usage.ru_maxrss // 1024


def ours(*arguments):
    return timed("-m", "tlpdesk", *arguments)


def score(shared, measure, corpus, predicted):
    command = [sys.executable, shared / "score.py", measure, corpus / "test.jsonl", predicted]
    return float(subprocess.check_output(command))


def accuracy(shared, kinds, folder):
    model, out = folder / "model", folder / "out.jsonl"
    for kind, name, lines, seeds in ACCURACY:
        if kinds and kind not in kinds:
            continue
        corpus, train, scores = shared / "corpora" / name, folder / "train.jsonl", []
        train.write_bytes(b"".join((corpus / "train.jsonl").read_bytes().splitlines(True)[:lines]))
        for seed in seeds:
            ours("train", train, "--model", kind, "--seed", seed, "--download", "--out", model)
            ours("tag", model, corpus / "test.jsonl", "--out", out)
            measure = "words" if kind == "segmenter" else "spans"
            scores.append(score(shared, measure, corpus, out))
        report(
            kind=kind, corpus=name, lines=lines, f1=round(statistics.fmean(scores), 2), seeds=scores
        )


def relations(shared, kinds, folder):
    model, out = folder / "model", folder / "out.jsonl"
    for kind, name, seeds in RELATIONS:
        if kinds and kind not in kinds:
            continue
        corpus, scores = shared / "corpora" / name, []
        sides = corpus / "train.jsonl", "--dev", corpus / "dev.jsonl"
        for seed in seeds:
            ours("train", *sides, "--model", kind, "--seed", seed, "--download", "--out", model)
            ours("tag", model, corpus / "test.jsonl", "--out", out)
            own = [score(shared, measure, corpus, out) for measure in ("spans", "relations")]
            ours("tag", model, corpus / "test.jsonl", "--out", out, "--keep-spans")
            scores.append([*own, score(shared, "relations", corpus, out)])
        means = (round(statistics.fmean(own), 2) for own in zip(*scores, strict=True))
        figures = dict(zip(("spans", "end_to_end", "keep_spans"), means, strict=True))
        report(kind=kind, corpus=name, **figures, seeds=scores)
    if not kinds or "crf" in kinds:
        relating_speed(shared / "corpora/maintie/train.jsonl", folder)


def relating_speed(corpus, folder):
    """Tagging work orders with a CRF that knows relations, and with one that does not."""
    model, train, texts = folder / "model", folder / "train.jsonl", folder / "texts.txt"
    lines = list(map(json.loads, corpus.read_text("utf-8").splitlines()))
    orders = zip(range(TAGGED_ORDERS), cycle(lines))
    texts.write_text("".join(f"{line['text']} {n}\n" for n, line in orders), "utf-8")
    for job, change in (("with relations", {}), ("without relations", {"relations": []})):
        train.write_text("".join(json.dumps(line | change) + "\n" for line in lines), "utf-8")
        ours("train", train, "--out", model)
        seconds, memory = ours(
            "tag", model, texts, "--format", "lines", "--out", folder / "out.jsonl"
        )
        report(job=f"crf tag, {TAGGED_ORDERS:,} work orders, {job}", seconds=seconds, mb=memory)


def write_texts(shared, path, characters):
    """The résumé sentences over and over, each numbered so that no two are equal."""
    with (shared / "corpora/resume/train.jsonl").open(encoding="utf-8") as stream:
        texts = [json.loads(line)["text"] for line in stream]
    with path.open("w", encoding="utf-8") as out:
        for number, text in enumerate(cycle(texts)):
            line = {"id": number, "text": f"{text}{number}"}
            out.write(json.dumps(line, ensure_ascii=False) + "\n")
            if (characters := characters - len(line["text"])) <= 0:
                return


def speed(shared, kinds, folder):
    stock, resume = shared / "stock.py", shared / "corpora/resume"
    train, model, out = resume / "train.jsonl", folder / "model", folder / "out.jsonl"
    if not kinds or "crf" in kinds:
        compare(
            "crf train",
            ours("train", train, "--out", model),
            timed(stock, "crf-train", train, folder / "stock"),
        )
        write_texts(shared, texts := folder / "texts.jsonl", TAGGED_CHARACTERS)
        compare(
            "crf tag",
            ours("tag", model, texts, "--out", out),
            timed(stock, "crf-tag", folder / "stock", texts, out),
        )
        write_texts(shared, texts, 10 * TAGGED_CHARACTERS)
        seconds, memory = ours("tag", model, texts, "--out", out)
        report(job="crf tag, ten times the input", seconds=seconds, mb=memory)
    if not kinds or "bilstm-crf" in kinds:
        # The stock command also tags, so it is given a single line.
        write_texts(shared, one := folder / "one.jsonl", 1)
        mine = ours("train", train, "--model", "bilstm-crf", "--out", model)
        compare("bilstm-crf train", mine, timed(stock, "bilstm-crf", train, one, out))


def compare(job, mine, stock):
    report(
        job=job,
        seconds=mine[0],
        mb=mine[1],
        stock_seconds=stock[0],
        stock_mb=stock[1],
        times_faster=round(stock[0] / mine[0], 1),
    )


def report(**figures):
    print(json.dumps(figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    measures = {"accuracy": accuracy, "speed": speed, "relations": relations}
    parser.add_argument("what", choices=measures)
    parser.add_argument("kinds", nargs="*")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        measures[arguments.what](arguments.shared, arguments.kinds, Path(folder))


if __name__ == "__main__":
    main()
