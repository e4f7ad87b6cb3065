"""Makes this release's fixtures: a project that uses every table, a pack and a model file.

    python tests/store/releases/make.py

Run it again whenever a format changes before the release. After the release, its folder is never
touched again: every later tlpdesk must open what is in it, and find what expected.json says.
"""

import gzip
import json
import os
import shutil
from importlib.metadata import version
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from tlpdesk import Annotation, Label, Project, Span, State, Term
from tlpdesk.corpus.lexicon import WordRule
from tlpdesk.corpus.scheme import Kind
from tlpdesk.taggers.model import load

ITEMS = ("pump", "seal", "belt", "hose", "valve", "液压泵")
PROBLEMS = ("leak", "worn", "loose", "noisy", "漏油")
PROBES = ["the hose worn", "the 液压泵 漏油"]


def contents(project):
    """What its people made, in forms that are documented."""
    with TemporaryDirectory() as folder:
        project.export(path := Path(folder, "all.jsonl"), layer="all")
        lines = list(map(json.loads, path.read_text("utf-8").splitlines()))
    found = {
        "lines": lines,
        "scheme": [project.labels.of_kind(kind) for kind in Kind],
        "terms": list(project.terms),
        "words": [project.words(passage) for passage in project.passages if "焊" in passage.text],
        "people": list(project.team),
        "left": [own.left for own in project.team.progress()] if project.standing().decides else [],
        "queue": project.review.queue() if project.standing().decides else [],
        "runs": [
            [run.kind, run.score.f1, tags(project.models.load(run))] for run in project.models
        ],
        "facts": sorted(
            [fact.head.name, fact.relation, fact.tail.name, fact.status]
            for fact in project.graph.facts(limit=None).facts
        ),
        "undo": project.next_step(),
    }
    return json.loads(msgspec.json.encode(found))


def tags(model):
    return [
        [[list(span.key) for span in own.spans], [[r.head, r.tail, r.label] for r in own.relations]]
        for own in model.tag(PROBES)
    ]


def order(item, problem):
    text, end = f"the {item} {problem}", 4 + len(item)
    spans = [
        {"start": 4, "end": end, "label": "Item"},
        {"start": end + 1, "end": len(text), "label": "Problem"},
    ]
    links = [{"head": 0, "tail": 1, "label": "has problem"}]
    return {"text": text, "spans": spans, "relations": links}


def orders():
    for n, pair in enumerate(product(ITEMS, PROBLEMS)):
        yield order(*pair) | {"id": n, "meta": {"Asset": "AB"[n % 2], "Cost": 10 * n}}
    for text in ("🔧 the belt noisy", "the seal leak again", "焊缝表面不得有裂纹", "gear hot"):
        yield {"text": text}
    yield order("fan", "bent") | {"model": "another model"}


def passage_of(project, text):
    return next(passage for passage in project.passages if passage.text == text)


def fill(project, folder):
    (folder / "orders.jsonl").write_text("\n".join(map(json.dumps, orders())))
    (folder / "parts.csv").write_text("head,relation,tail\nseal,part of,pump\n")
    project.import_files(folder / "orders.jsonl")
    project.labels.add(Label("Urgent", kind=Kind.CATEGORY))
    project.labels.add("Part")
    project.split_passage(passage_of(project, "gear hot"), 5)
    marked = Span(0, 4, "Part", negated=True, note="which?")
    gear = passage_of(project, "gear")
    project.annotate(gear, Annotation(State.DRAFT, (marked,), categories=("Urgent",), note="ask"))
    project.labels.merge("Part", "Item")
    project.terms.add(Term("ball valve", "Item", ("bv",)))
    project.terms.cut_everywhere(WordRule("焊缝表面", ()))
    project.mining.dismiss("the pump")
    project.graph.reject(project.graph.facts("fan").facts[0])
    run = project.models.train("crf")
    project.models.choose(run)
    project.models.tag_project(run)
    project.models.save(run, folder / "model.tlpmodel")
    graph = project.graph
    graph.import_triples(folder / "parts.csv")
    graph.rename(graph.node("hose"), "hose line")


def share_out(project, folder):
    """One passage is edited in two copies of a pack, and one has a question that is answered.
    Then the pack gets work that the project has yet to see."""
    project.team.assign(["ann"])
    project.packs.pack("ann", pack := folder / "pack.tlp")
    for path, end in ((shutil.copy(pack, folder / "twin.tlp"), 5), (pack, 10)):
        with Project.open(path) as own:
            first, second, *_rest = own.passages
            own.annotate(first, [Span(2, end, "Item")])
            if path == pack:
                own.annotate(second, Annotation(question="Is “again” a problem?"))
        project.packs.merge(path)
    asked = passage_of(project, second.text)
    project.review.answer(project.review.dossier(asked.id), "No.")
    project.packs.pack("ann", pack)
    with Project.open(pack) as own:
        own.annotate(list(own.passages)[2], [Span(0, 2, "Item")])
        return contents(own)


def main():
    home = Path(__file__).with_name(version("tlpdesk"))
    home.mkdir(exist_ok=True)
    with TemporaryDirectory() as name:
        os.environ["TLPDESK_HOME"], folder = name, Path(name)
        with Project.create(folder / "project.tlp", scheme="maintenance", user="lead") as project:
            fill(project, folder)
            expected = {"pack": share_out(project, folder), "project": contents(project)}
        expected["model"] = tags(load(folder / "model.tlpmodel"))
        shutil.copyfile(folder / "model.tlpmodel", home / "model.tlpmodel")
        for own in ("project.tlp", "pack.tlp"):
            (home / f"{own}.gz").write_bytes(gzip.compress((folder / own).read_bytes(), mtime=0))
    (home / "expected.json").write_bytes(msgspec.json.encode(expected) + b"\n")


if __name__ == "__main__":
    main()
