"""Scores ranked search beside stemmed bm25s, and times a search's first page beside doccano.

python benchmarks/search.py ../shared quality [COLLECTION...]   the defaults, and bm25s
python benchmarks/search.py ../shared sources [COLLECTION...]   each ranker and source of expansion
xvfb-run -s "-screen 0 1366x768x24" python benchmarks/search.py ../shared speed [--peers FOLDER]
xvfb-run -s "-screen 0 1366x768x24" python benchmarks/search.py ../shared speed --rows 1000000

`sources` first mines each collection's terms and accepts what is pre-ticked, so that aliases and
the hierarchy have something to add. `quality` has no dictionary.
"""

import argparse
import json
import os
import runpy
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import bm25s
import rjieba
import Stemmer
from models import report
from search_collections import TUNED, UNTOUCHED

from tlpdesk import Project
from tlpdesk.formats.trec import write_run
from tlpdesk.search.evaluation import METHODS, RUN_DEPTH
from tlpdesk.search.request import Request
from tlpdesk.text.characters import HAN

COLLECTIONS = TUNED | UNTOUCHED
ACCEPTED = 300


def by_bm25s(judged):
    """With its defaults, its stop words and Snowball stems. Chinese is cut by jieba first."""

    def tokens(texts):
        cut = [" ".join(rjieba.cut(text)) if HAN.search(text) else text for text in texts]
        pattern = r"\w\w+|[\u4e00-\u9fff]"
        options = {"stopwords": "en", "return_ids": False, "show_progress": False}
        return bm25s.tokenize(
            cut, token_pattern=pattern, stemmer=Stemmer.Stemmer("english"), **options
        )

    ids, engine = list(judged.documents), bm25s.BM25()
    engine.index(tokens(judged.documents.values()), show_progress=False)
    depth = min(RUN_DEPTH, len(ids))
    found = engine.retrieve(tokens(judged.queries.values()), k=depth, show_progress=False)
    return {
        query: [(ids[row], score) for row, score in zip(rows, scores, strict=True)]
        for query, rows, scores in zip(judged.queries, *found, strict=True)
    }


@contextmanager
def project_of(judged):
    with TemporaryDirectory() as folder, Project.create(Path(folder, "judged.tlp")) as project:
        lines = (json.dumps({"id": id_, "text": text}) for id_, text in judged.documents.items())
        (file := Path(folder, "documents.jsonl")).write_text("\n".join(lines), "utf-8")
        project.import_files(file)
        yield project


def scored(shared, run, relevant):
    """By the reference scorer. Numbered queries are also scored as the odd and the even."""
    ranking, parts = runpy.run_path(str(shared / "score.py"))["ranking"], {"all": list(relevant)}
    if all(map(str.isdigit, relevant)):
        for name, rest in (("odd", 1), ("even", 0)):
            parts[name] = [query for query in relevant if int(query) % 2 == rest]
    with TemporaryDirectory() as folder:
        qrels, ranked, found = Path(folder, "qrels"), Path(folder, "run"), {}
        with ranked.open("wb") as out:
            write_run(run, out)
        for name, queries in parts.items():
            lines = (f"{query} 0 {id_} 1\n" for query in queries for id_ in relevant[query])
            qrels.write_text("".join(lines), "utf-8")
            found[name] = ranking(qrels, ranked)
    return found


def quality(shared, name):
    judged = COLLECTIONS[name](shared)
    with project_of(judged) as project:
        runs = {"tlpdesk": project.search.run(judged.queries), "bm25s": by_bm25s(judged)}
    for method, run in runs.items():
        report(collection=name, method=method, **scored(shared, run, judged.relevant))


def sources(shared, name):
    judged = COLLECTIONS[name](shared)
    with project_of(judged) as project:
        mining = project.mining
        mining.accept(*(candidate.text for candidate in mining.candidates()[:ACCEPTED]))
        mining.confirm_variants(*mining.variants())
        mining.confirm_narrower(*mining.hierarchy())
        for method in METHODS:
            like = Request("", model=method.model, expand=method.expand)
            run = project.search.run(judged.queries, like)
            report(collection=name, method=method.title, **scored(shared, run, judged.relevant))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("what", choices=["quality", "sources", "speed"])
    parser.add_argument("collections", nargs="*", help=", ".join(COLLECTIONS))
    parser.add_argument("--peers", help="where the peers are installed; omit to skip doccano")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["TLPDESK_HOME"] = folder
        if arguments.what == "speed":
            from search_speed import speed

            speed(arguments.shared, arguments.rows, arguments.peers, Path(folder))
            return
        measure = quality if arguments.what == "quality" else sources
        for name in arguments.collections or COLLECTIONS:
            measure(arguments.shared, name)


if __name__ == "__main__":
    main()
