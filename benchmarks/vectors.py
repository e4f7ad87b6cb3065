"""Scores every representation by clustering `csl` and `titles` against their subjects.

python benchmarks/vectors.py ../shared [csl|titles]... [--using NAME]... [--seeds N] [--sample N]
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tlpdesk.project.explore_source import FileStudy
from tlpdesk.project.source import Source
from tlpdesk.vectors.spec import OWN, parse_spec

CORPORA = {"csl": ("abstracts.jsonl", 67), "titles": ("titles.jsonl", 7)}
CONCATENATIONS = ("lsa+tfidf", "lsa+skipgram", "lsa+fasttext")


def study_without_subjects(lines, folder):
    """The study's file holds only the text, so that nothing in it can read the subjects."""
    path = Path(folder, "text.jsonl")
    path.write_text("".join(json.dumps({"text": line["text"]}) + "\n" for line in lines))
    return FileStudy(Source(str(path)))


def measure(shared, corpus, names, seeds, sample):
    from sklearn.metrics import v_measure_score

    file, clusters = CORPORA[corpus]
    lines = list(map(json.loads, (shared / "corpora" / corpus / file).read_bytes().splitlines()))
    lines = [lines[at] for at in sorted(np.random.default_rng(0).permutation(len(lines))[:sample])]
    subjects = [line["meta"]["subject"] for line in lines]
    print(f"{corpus}: {len(lines):,} documents, {clusters} clusters")
    with TemporaryDirectory() as folder:
        study = study_without_subjects(lines, folder)
        for name in names:
            spec = parse_spec(name)
            study.download(spec)
            found = [study.cluster(spec, clusters, seed=seed) for seed in range(seeds)]
            scores = (f"{v_measure_score(subjects, own.numbers):.4f}" for own in found)
            print(f"  {spec.title:32} V-measure", *scores, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("corpora", nargs="*", default=list(CORPORA))
    parser.add_argument("--using", action="append", help="as in tlpdesk embed")
    parser.add_argument("--seeds", type=int, default=1, help="of k-means")
    parser.add_argument("--sample", type=int, help="so many documents, drawn at random")
    given = parser.parse_args()
    for name in given.corpora:
        using = given.using or (*OWN, *CONCATENATIONS)
        measure(given.shared, name, using, given.seeds, given.sample)
