"""Judged collections for benchmarks/search.py, each made from a public corpus."""

import json
import random
import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.trec import read_judgements
from tlpdesk.vectors.recipe import STOP_WORDS

QUERIES = 150


class Judged(NamedTuple):
    documents: dict
    queries: dict
    relevant: dict


def lines(shared, name):
    return list(map(json.loads, (shared / "corpora" / name).read_text("utf-8").splitlines()))


def texts(records):
    return {record["id"]: record["text"] for record in records}


def cranfield(shared, cut=0.0):
    """`cut` is the share of the documents that keep only their title."""
    documents, chance = texts(lines(shared, "cranfield/documents.jsonl")), random.Random(0)
    for id_, text in documents.items():
        if chance.random() < cut:
            documents[id_] = text.split(" . ")[0]
    relevant = read_judgements(InputFile(shared / "corpora/cranfield/qrels.txt"))
    return Judged(documents, texts(lines(shared, "cranfield/queries.jsonl")), relevant)


def by_subject(records, size):
    """Documents are set aside as queries, and those of the same subject are relevant."""
    chosen = random.Random(0).sample(records, QUERIES + size)
    asked, kept, subjects = chosen[:QUERIES], chosen[QUERIES:], defaultdict(set)
    for record in kept:
        subjects[record["meta"]["subject"]].add(record["id"])
    relevant = {r["id"]: found for r in asked if (found := subjects[r["meta"]["subject"]])}
    return Judged(texts(kept), texts(r for r in asked if r["id"] in relevant), relevant)


def known_titles(records):
    """A searcher recalls three words of a title, and one of another title on its subject."""
    chance, queries = random.Random(0), {}
    words = {r["id"]: [w for w in r["text"].split() if w not in STOP_WORDS] for r in records}
    records = [record for record in records if len(words[record["id"]]) >= 3]
    for record in chance.sample(records, QUERIES):
        other = chance.choice([r for r in records if r.get("meta") == record.get("meta")])
        recalled = [*chance.sample(words[record["id"]], 3), chance.choice(words[other["id"]])]
        queries[record["id"]] = " ".join(recalled)
    return Judged(texts(records), queries, {id_: {id_} for id_ in queries})


def known_texts(documents, end):
    """A text's first clause is taken out of it, and is the query for the rest."""
    parts = {id_: re.split(end, text, maxsplit=1) for id_, text in documents.items()}
    parts = {id_: own for id_, own in parts.items() if len(own) == 2 and min(map(len, own)) > 10}
    asked = random.Random(0).sample(sorted(parts), QUERIES)
    rest = {id_: own[1] for id_, own in parts.items()}
    return Judged(rest, {id_: parts[id_][0] for id_ in asked}, {id_: {id_} for id_ in asked})


def procedures(shared):
    """Each file starts with its DOI, which is left out, and then the paper's title."""
    files = sorted((shared / "corpora/materials").glob("*.txt"))
    return known_texts(
        {f.stem: f.read_text("utf-8").partition("\n")[2].strip() for f in files}, "\n"
    )


def work_orders(shared, side):
    """The documents are raw. A query is two words that follow each other in at least five normal
    forms, and an order is relevant if its normal form has both, singular or plural."""
    blocks = (shared / f"corpora/maintnorm/{side}.norm").read_text("utf-8").strip().split("\n\n")
    documents, normal = {}, {}
    for number, block in enumerate(blocks):
        raw, forms = zip(*(line.partition("\t")[::2] for line in block.splitlines()), strict=True)
        documents[str(number)], normal[str(number)] = " ".join(raw), " ".join(forms).lower().split()
    pairs = Counter(pair for words in normal.values() for pair in dict.fromkeys(pairwise(words)))
    usable = [
        pair
        for pair, count in pairs.items()
        if count >= 5 and all(word.isalpha() and word not in STOP_WORDS for word in pair)
    ]
    asked = random.Random(0).sample(usable, min(QUERIES, len(usable)))
    held = {id_: {word.removesuffix("s") for word in words} for id_, words in normal.items()}
    relevant = {
        "-".join(pair): {id_ for id_ in held if held[id_] >= {w.removesuffix("s") for w in pair}}
        for pair in asked
    }
    return Judged(documents, {"-".join(pair): " ".join(pair) for pair in asked}, relevant)


# Settings were chosen on these, and of Cranfield on the odd queries only.
TUNED = {
    "cranfield": cranfield,
    "cranfield-half-titles": lambda shared: cranfield(shared, 0.5),
    "cranfield-titles": lambda shared: cranfield(shared, 1),
    "cranfield-titles-known": lambda shared: known_titles(
        [{"id": id_, "text": text} for id_, text in cranfield(shared, 1).documents.items()]
    ),
    "csl-subject": lambda shared: by_subject(lines(shared, "csl/abstracts.jsonl"), 1850),
    "csl-known": lambda shared: known_texts(
        texts(lines(shared, "csl/abstracts.jsonl")), "[,，。；;]"
    ),
    "materials-known": procedures,
    "orders-train": lambda shared: work_orders(shared, "train"),
}
UNTOUCHED = {
    "orders-test": lambda shared: work_orders(shared, "test"),
    "titles-subject": lambda shared: by_subject(lines(shared, "titles/titles.jsonl"), 1400),
    "titles-known": lambda shared: known_titles(lines(shared, "titles/titles.jsonl")),
    "faults-known": lambda shared: known_texts(
        texts(lines(shared, "faults/train.jsonl")), "[。；]"
    ),
    "patents-known": lambda shared: known_texts(texts(lines(shared, "patents/train.jsonl")), "，"),
}
