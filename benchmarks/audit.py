"""Plants mistakes in a corpus, and measures how many the top of the audit holds.

python benchmarks/audit.py ../shared accuracy [--corpus resume/train] [--seeds 0 1 2]
python benchmarks/audit.py ../shared speed [--passages 100000]
"""

import argparse
import json
import random
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from models import ours, report

from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.progress import silent
from tlpdesk.project.source import Source
from tlpdesk.suggest.audit_fix import WORTH_A_LOOK
from tlpdesk.taggers.chain import Posterior
from tlpdesk.taggers.crf import span_columns
from tlpdesk.taggers.features import Terms
from tlpdesk.taggers.learning import learn
from tlpdesk.taggers.tagset import TagSet
from tlpdesk.taggers.units import Units

SPOILT, TOP, FOLDS = 0.05, 0.10, 5
USUAL = ("delete", "relabel", "shorten")
OTHERS = ("lengthen", "invent")


def spoilt(text, spans, labels, how, chance):
    """The spans with one mistake of that kind, or None where the span drawn allows none."""
    at = chance.randrange(len(spans))
    start, end, label = (spans[at][key] for key in ("start", "end", "label"))
    rest = spans[:at] + spans[at + 1 :]
    if how == "delete":
        return rest
    tokens = [match.span() for match in re.finditer(r"[A-Za-z0-9]+|\S", text)]
    inside = [token for token in tokens if start <= token[0] and token[1] <= end]
    free = [t for t in tokens if all(t[1] <= s["start"] or s["end"] <= t[0] for s in spans)]
    if how == "relabel":
        options = [(start, end, other) for other in labels if other != label]
    elif how == "shorten":
        # By a word where it has several, and otherwise by a character.
        cuts = (inside[1][0], inside[-2][1]) if len(inside) > 1 else (start + 1, end - 1)
        options = [(cuts[0], end, label), (start, cuts[1], label)] * (end - start > 1)
    elif how == "lengthen":
        options = [(a, end, label) for a, b in free if b <= start and not text[b:start].strip()]
        options += [(start, b, label) for a, b in free if end <= a and not text[end:a].strip()]
    else:
        rest, words = spans, [token for token in free if text[token[0]].isalnum()]
        # Two Han characters are about a word.
        pairs = [(a, d) for (a, b), (c, d) in pairwise(words) if b == c]
        options = [(a, b, label) for a, b in pairs or words]
    options = [key for key in options if key not in keys(spans)]
    new = options and dict(zip(("start", "end", "label"), chance.choice(options), strict=True))
    return [*rest, new] if new else None


def plant(lines, seed, kinds=USUAL, share=SPOILT):
    """Put one mistake into that share of the lines, and give each one's former spans by id."""
    chance, truth = random.Random(seed), {}
    labels = sorted({span["label"] for line in lines for span in line["spans"]})
    labelled = [line for line in lines if line["spans"]]
    while len(truth) < round(share * len(lines)):
        line = chance.choice(labelled)
        if line["id"] not in truth:
            spans = spoilt(line["text"], line["spans"], labels, chance.choice(kinds), chance)
            if spans is not None:
                truth[line["id"]], line["spans"] = line["spans"], spans
                line.pop("relations", None)
    return truth


def read(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    return path


def keys(spans):
    return {(span["start"], span["end"], span["label"]) for span in spans}


def by_marginals(examples):
    """Places of the examples, by the lowest marginal probability that the same CRF, in as many
    folds, gives to one of their tags."""
    tags, terms = TagSet.of_examples(examples), Terms(Lexicon())

    def encoded(places):
        own = [examples[at] for at in places]
        units = Units.of_examples(own)
        gold = tags.encode(units, (example.annotation.spans for example in own))
        return span_columns(units, terms, tags, None), gold, units.bounds

    order, lowest = np.random.default_rng(0).permutation(len(examples)), np.zeros(len(examples))
    for judged in np.array_split(order, FOLDS):
        crf = learn(tags, *encoded(np.setdiff1d(order, judged)), 0, silent)
        columns, gold, bounds = encoded(judged)
        posterior = Posterior(crf.chain, crf.emissions(columns, len(gold)), bounds)
        # The gradient at a given tag is its marginal, less one.
        lowest[judged] = np.minimum.reduceat(posterior.surprise(gold)[1].min(1), bounds[:-1])
    return np.argsort(lowest)


def accuracy(shared, corpus, seeds, kinds, folder):
    totals, out = Counter(), folder / "out.jsonl"
    for seed in seeds:
        lines = read(shared / "corpora" / f"{corpus}.jsonl")
        truth, top = plant(lines, seed, kinds), round(TOP * len(lines))
        ours("audit", spoilt_file := write(folder / "in.jsonl", lines), "--out", out)
        ranked = read(out)
        caught = [own for own in ranked[:top] if own["id"] in truth]
        queued = [own for own in ranked if own["chance"] >= WORTH_A_LOOK]
        given, restored = {line["id"]: keys(line["spans"]) for line in lines}, 0
        for line in caught:
            for fix in line["findings"][:1]:
                fixed = given[line["id"]] - keys(fix["remove"]) | keys(fix["add"])
                restored += fixed == keys(truth[line["id"]])
        plain = by_marginals(Source(spoilt_file).corpus().samples)[:top]
        counts = {
            "planted": len(truth),
            "caught": len(caught),
            "caught_by_marginals": sum(lines[at]["id"] in truth for at in plain),
            "first_fix_restores": restored,
            "queued": len(queued),
            "queued_and_planted": sum(own["id"] in truth for own in queued),
        }
        totals.update(counts)
        report(corpus=corpus, seed=seed, **counts)
    shares = {name: round(100 * count / totals["planted"], 1) for name, count in totals.items()}
    report(corpus=corpus, per_100_planted=shares)


def speed(shared, passages, folder):
    """Each passage is two résumé sentences drawn at random, so that hardly any is a copy."""
    lines, chance, made = read(shared / "corpora/resume/train.jsonl"), random.Random(0), []
    for number in range(passages):
        one, other = chance.sample(lines, 2)
        by = len(one["text"])
        moved = [s | {"start": s["start"] + by, "end": s["end"] + by} for s in other["spans"]]
        made.append(
            {"id": number, "text": one["text"] + other["text"], "spans": one["spans"] + moved}
        )
    seconds, memory = ours("audit", write(folder / "in.jsonl", made), "--out", folder / "out.jsonl")
    characters = sum(len(line["text"]) for line in made)
    report(passages=passages, characters=characters, seconds=seconds, megabytes=memory)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("shared", type=Path)
    parser.add_argument("job", choices=["accuracy", "speed"])
    parser.add_argument("--corpus", default="resume/train")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--kinds", nargs="+", choices=USUAL + OTHERS, default=USUAL)
    parser.add_argument("--passages", type=int, default=100_000)
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        if given.job == "accuracy":
            accuracy(given.shared, given.corpus, given.seeds, given.kinds, Path(name))
        else:
            speed(given.shared, given.passages, Path(name))


if __name__ == "__main__":
    main()
