"""Times the knowledge graph on a million triples, beside a plain networkx graph of the same.

python benchmarks/graph.py [--triples N] [--keep FILE] [--no-baseline]
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from tlpdesk import Project

PARTS = ["pump", "valve", "hose", "seal", "motor", "gearbox", "液压泵", "发动机", "轴承", "密封圈"]
FAULTS = ["leak", "crack", "noise", "wear", "漏油", "异响", "磨损", "松动"]
PER_PASSAGE, REPEATS = 4, 15


def passages(triples):
    """Each has four faults of one item. A few items are hubs, and most are rare."""
    random = np.random.default_rng(0)
    count = triples // PER_PASSAGE
    items = (count * 0.8 * random.random(count) ** 3).astype(int)
    faults = (count * 0.4 * random.random((count, PER_PASSAGE)) ** 2).astype(int)
    for number, (item, own) in enumerate(zip(items.tolist(), faults.tolist(), strict=True)):
        names = [name(PARTS, item), *(name(FAULTS, fault) for fault in own)]
        spans, at = [], 0
        for index, words in enumerate(names):
            label = "Problem" if index else "Item"
            spans.append({"start": at, "end": at + len(words), "label": label})
            at += len(words) + 2
        links = [{"head": 0, "tail": n, "label": "has problem"} for n in range(1, len(names))]
        yield {"id": number, "text": ", ".join(names), "spans": spans, "relations": links}


def name(words, number):
    return f"{words[number % len(words)]} {number}"


def build(path, triples):
    lines, batch = passages(triples), path.with_suffix(".jsonl")
    with Project.create(path, scheme="maintenance") as project:
        while some := list(islice(lines, 50_000)):
            batch.write_bytes(msgspec.json.Encoder().encode_lines(some))
            project.import_files(batch)
    batch.unlink()


def timed(work, repeats=1):
    """The median and the slowest, in milliseconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times), max(times)


def report(title, work, repeats=REPEATS):
    print("{:44}{:10,.1f} ms   slowest {:,.1f}".format(title, *timed(work, repeats)), flush=True)


def queries(path):
    with Project.open(path) as project:
        graph, hub, rare = project.graph, name(PARTS, 0), name(PARTS, 1001)
        report("load", graph.summary, 1)
        print(graph.summary().facts, "facts,", graph.node(hub).facts, "of them at the hub")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"peak memory so far {peak / 1024:,.0f} MB")
        strongest = graph.expand(hub).facts[0]
        graph.ask("warm up 发动机")
        graph.paths(hub, rare)
        report("search, one letter", lambda: graph.search("p"))
        report("search, a name", lambda: graph.search("VALVE 1001"))
        report("search, a typo", lambda: graph.search("gaerbox 1005"))
        report("search, like no name", lambda: graph.search("液押崩 1006"))
        report("expand the hub", lambda: graph.expand(hub))
        report("expand a rare node", lambda: graph.expand(rare))
        report("evidence", lambda: graph.evidence(strongest))
        report("a question", lambda: graph.ask(f"what faults does {hub} have"))
        report("a question, by passages", lambda: graph.ask(f"why does {hub} fail"))
        report("table, filtered", lambda: graph.facts("valve", "has problem", "leak"))
        report("paths", lambda: graph.paths(rare, name(PARTS, 2002)))
        passage = project.passages[1]
        project.annotate(passage, passage.annotation.spans[:-1])
        report("catch up with an edit", graph.summary, 1)
        project.undo()


def baseline(triples):
    import networkx as nx

    graph, hub = nx.MultiDiGraph(), name(PARTS, 0)
    lines = [(line["id"], line["text"].split(", ")) for line in passages(triples)]

    def load():
        for number, (head, *tails) in lines:
            for tail in tails:
                graph.add_edge(head, tail, relation="has problem", passage=number)

    def search(typed):
        return sorted((n for n in graph if typed in n.lower()), key=graph.degree, reverse=True)[:10]

    report("networkx: load, from memory", load, 1)
    report("networkx: search, one letter", lambda: search("p"), 3)
    report("networkx: search, a name", lambda: search("valve 1001"), 3)
    report("networkx: expand the hub", lambda: sorted(graph[hub].items(), key=lambda e: -len(e[1])))


def window(path):
    """The longest that the window's own thread is kept from its events."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from tlpdesk.gui import theme
    from tlpdesk.gui.window import Window

    app = QApplication([])
    theme.apply_theme("light")
    shown = Window()
    shown.resize(1366, 740)
    shown.show()
    shown.preferences.name = "benchmark"
    shown.open_project(path)
    screen = shown.workspace.show_screen("graph")

    def step(title, act):
        start, longest = time.perf_counter(), timed(act)[0]
        while screen.service.busy:
            longest = max(longest, timed(app.processEvents)[0])
            time.sleep(0.002)
        longest = max(longest, timed(app.processEvents)[0])
        took = 1000 * (time.perf_counter() - start)
        print(f"window: {title:36}{took:10,.1f} ms   longest stall {longest:,.1f}")

    step("load and draw the overview", screen.refresh)
    step("draw the hub", lambda: screen.search.entered.emit(name(PARTS, 0)))
    step("expand it", screen.commands["graph_expand"].trigger)
    step("show evidence", lambda: screen.canvas.chosen.emit(screen.canvas.drawing.arrows[0].fact))
    step("fill the table", screen.table.click)
    shown.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="build the project here, or reuse it")
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TLPDESK_HOME"] = folder
        path = options.keep or Path(folder, "graph.tlp")
        if not path.exists():
            print("Building the project", file=sys.stderr)
            builder = multiprocessing.get_context("spawn").Process(
                target=build, args=(path, options.triples)
            )
            builder.start()
            builder.join()
        queries(path)
        window(path)
        if not options.no_baseline:
            baseline(options.triples)


if __name__ == "__main__":
    main()
