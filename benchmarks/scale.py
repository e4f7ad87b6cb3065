"""Times each feature through the window, the command and the API, at several sizes. For Linux.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/scale.py ../shared [--peers FOLDER]

A project holds MaintIE's 860 labelled work orders, and then the given number of others.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from desk import seconds

from tlpdesk import Project

PEERS_ROWS = 100_000


def write_orders(shared, rows, path):
    """The raw side of MaintNorm, each text with a number of its own."""
    blocks = (shared / "corpora/maintnorm/train.norm").read_text("utf-8").strip().split("\n\n")
    texts = [" ".join(line.split("\t")[0] for line in block.split("\n")) for block in blocks]
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["text", "Asset", "Date", "Cost"])
        for n in range(rows):
            date = f"{2015 + n % 9}-{1 + n % 12:02}-{1 + n % 28:02}"
            writer.writerow([f"{texts[n % len(texts)]} {n}", f"EX{n % 20}", date, n % 997])


def by_api(shared, path, table):
    with Project.create(path, user="benchmark") as project:
        project.import_files(shared / "corpora/maintie/train.jsonl")
        found = {"import": seconds(project.import_files, table)}
        found["export"] = seconds(project.export, path.with_suffix(".jsonl"))
        found["train"] = seconds(project.models.train)
        project.models.choose(run := next(iter(project.models)))
        project.models.save(run, path.with_suffix(".tlpmodel"))
        found["tag"] = seconds(project.models.tag_project, run)
    return found


def by_command(path):
    out = path.with_name("out.jsonl")
    commands = {
        "help": ["--help"],
        "export": ["export", path, out],
        "search": ["search", path, "oil leak"],
        "graph": ["graph", path, "--find", "pump"],
        "terms": ["terms", path],
        "stats": ["stats", path],
        "report": ["report", path],
        "audit": ["audit", path, "--out", out],
    }

    def run(arguments):
        command = [sys.executable, "-m", "tlpdesk", *arguments]
        subprocess.run(command, check=True, capture_output=True)

    return {name: seconds(run, arguments) for name, arguments in commands.items()}


def by_window(path):
    """In a process of its own, so that its start and its memory are the window's alone."""
    command = [sys.executable, Path(__file__).with_name("scale_window.py"), path, str(time.time())]
    return json.loads(subprocess.check_output(command))


def show(rows, way, found):
    figures = {name: round(value, 2) for name, value in found.items()}
    print(json.dumps({"rows": rows, way: figures}), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, PEERS_ROWS, 1_000_000])
    parser.add_argument("--peers", help="where the peers are installed")
    given = parser.parse_args()
    for rows in given.rows:
        with TemporaryDirectory() as folder:
            os.environ |= {"TLPDESK_HOME": folder, "TLPDESK_USER": "benchmark"}
            path, table = Path(folder, "plant.tlp"), Path(folder, "orders.csv")
            write_orders(given.shared, rows, table)
            show(rows, "api", by_api(given.shared, path, table))
            show(rows, "window", by_window(path))
            show(rows, "command", by_command(path))
        for peer in ("label-studio", "doccano") if given.peers and rows == PEERS_ROWS else ():
            command = [sys.executable, given.shared / "peers.py", peer, given.peers]
            subprocess.run([*command, "--rows", str(rows)], check=True)


if __name__ == "__main__":
    main()
