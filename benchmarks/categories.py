"""Scores the category classifier beside TF-IDF with logistic regression, on the same split.

    python benchmarks/categories.py ../shared [--on dev]

A fifth of the distinct texts are the test side. With --on dev that side is left out, and a fifth
of the rest is scored instead.
"""

import argparse
import csv
import json
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tlpdesk import Project
from tlpdesk.corpus.categories import value_of
from tlpdesk.text.words import plain_words


def corpora(shared):
    with (shared / "corpora/excavators/excavators-cleaned.csv").open(encoding="utf-8") as stream:
        rows = [(r["OriginalShorttext"], r["MajorSystem"]) for r in csv.DictReader(stream)]
    yield "excavators", [(t, m.split("_")[0]) for t, m in rows if m not in ("", "NA") and t.strip()]
    for name in ("csl", "titles"):
        file = next((shared / "corpora" / name).glob("*.jsonl"))
        lines = map(json.loads, file.read_text("utf-8").splitlines())
        yield name, [(line["text"], line["meta"]["subject"]) for line in lines]


def sides(rows, on):
    def fold(text):
        return zlib.crc32(" ".join(text.lower().split()).encode()) % 25

    held = range(5) if on == "test" else range(5, 9)
    train = [row for row in rows if fold(row[0]) >= held.stop]
    return train, [row for row in rows if fold(row[0]) in held]


def ours(train, test):
    with TemporaryDirectory() as folder, Project.create(Path(folder, "a.tlp")) as project:
        with Path(folder, "a.csv").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("text", "class"), *((t, "") for t, _c in test), *train])
        project.import_files(Path(folder, "a.csv"))
        project.categories.seed("class")
        project.categories.train()
        found = project.categories.predicted()
    return [value_of(next(iter(found[id_]))) for id_ in range(1, len(test) + 1)]


def stock(train, test, penalty):
    def words(text):
        return [text[start:end] for start, end in plain_words(text)]

    is_chinese = not train[0][0].isascii()
    vectorizer = TfidfVectorizer(
        **{"tokenizer": words, "token_pattern": None} if is_chinese else {}
    )
    model = make_pipeline(vectorizer, LogisticRegression(C=penalty, max_iter=1000))
    return model.fit(*zip(*train, strict=True)).predict([text for text, _class in test])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    given = parser.parse_args()
    methods = {
        "ours": ours,
        "stock": lambda *both: stock(*both, 1),
        "stock, C=10": lambda *both: stock(*both, 10),
    }
    for name, rows in corpora(given.shared):
        train, test = sides(rows, given.on)
        for title, method in methods.items():
            started = time.perf_counter()
            pairs = zip(method(train, test), test, strict=True)
            right = sum(guess.lower() == truth.lower() for guess, (_text, truth) in pairs)
            seconds = time.perf_counter() - started
            print(f"{name}, {len(test)} rows, {title}: {right / len(test):.1%} in {seconds:.1f} s")


if __name__ == "__main__":
    main()
