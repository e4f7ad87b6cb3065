"""Scores routing beside LDA topics, and beside TF-IDF with logistic regression, on the same split.

    python benchmarks/routing.py ../shared [--on dev] [--corpus NAME]

The split is that of categories.py. A task is right only if its department alone is named. For LDA,
a task goes to the commonest department of its leading topic, and the best number of topics counts.
"""

import argparse
import csv
import time
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from categories import corpora, sides, stock

from tlpdesk import Project
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.reports.routing_reading import Reader
from tlpdesk.reports.topics import TopicModel


def ours(train, test):
    with TemporaryDirectory() as folder, Project.create(Path(folder, "a.tlp")) as project:
        with Path(folder, "a.csv").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("text", "department"), *train])
        project.import_files(Path(folder, "a.csv"))
        routing = project.routing
        print(" ", routing.set_rules(routing.learn("department")), routing.rules().trial)
        return [route.departments for route in routing.route_all(text for text, _ in test)]


def by_topics(train, test, count):
    seen, unseen = ([Reader(Lexicon()).read(text) for text, _ in side] for side in (train, test))
    model, takers = TopicModel(seen, count, range(len(seen))), defaultdict(Counter)
    for reading, (_text, department) in zip(seen, train, strict=True):
        if topic := model.leading(reading):
            takers[topic[0]][department] += 1
    best = {topic: (own.most_common(1)[0][0],) for topic, own in takers.items()}
    return [best.get(topic and topic[0], ()) for topic in map(model.leading, unseen)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    parser.add_argument("--corpus", choices=("excavators", "csl", "titles"))
    given = parser.parse_args()
    methods = {
        "ours": ours,
        "stock": lambda *both: [(own,) for own in stock(*both, 1)],
        "stock, C=10": lambda *both: [(own,) for own in stock(*both, 10)],
        **{f"LDA, {n} topics": lambda *both, n=n: by_topics(*both, n) for n in (10, 25, 50)},
    }
    for name, rows in corpora(given.shared):
        if given.corpus not in (None, name):
            continue
        train, test = sides(rows, given.on)
        for title, method in methods.items():
            started = time.perf_counter()
            named = method(train, test)
            seconds = time.perf_counter() - started
            right = sum(own == (truth,) for own, (_text, truth) in zip(named, test, strict=True))
            sizes = Counter(min(len(own), 2) for own in named)
            print(
                f"{name}, {len(test)} rows, {title}: {right / len(test):.1%} right, "
                f"{sizes[0] / len(test):.1%} unassigned, {sizes[2] / len(test):.1%} to several, "
                f"in {seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
