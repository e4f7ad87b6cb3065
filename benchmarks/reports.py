"""Times work orders from CSV to a tagged report, and scores pairing by nearness.

python benchmarks/reports.py speed [--rows N] [--corpora FOLDER]
python benchmarks/reports.py pairing [--side dev|test] [--corpora FOLDER]
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from tlpdesk import Project
from tlpdesk.project.source import Source
from tlpdesk.reports.guessing import guess_roles
from tlpdesk.reports.pairing import findings, roles_of
from tlpdesk.reports.values import Pick, Setup


def write_orders(path, texts, count):
    """Real texts, each made distinct by its order's number, so that every one has to be tagged."""
    chance = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as stream:
        out = csv.writer(stream)
        out.writerow(["id", "Date", "Asset", "text", "Cost"])
        for number in range(count):
            day = date(2015, 1, 1) + timedelta(number * 3650 // count)
            text, cost = f"{chance.choice(texts)} ({number})", chance.lognormvariate(6, 1.5)
            asset = f"EX-{chance.randrange(200)}"
            out.writerow([f"WO-{number}", f"{day:%d/%m/%Y}", asset, text, f"${cost:,.2f}"])


def command(*arguments):
    """The seconds that it takes, with the start of its process."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "tlpdesk", *map(str, arguments)], check=True)
    return time.perf_counter() - start


def timed(title, work):
    start = time.perf_counter()
    work()
    print(f"{title:44}{time.perf_counter() - start:8.2f} s", flush=True)


def speed(corpora, count):
    with (corpora / "excavators" / "excavators.csv").open(encoding="utf-8") as stream:
        texts = [row["OriginalShorttext"] for row in csv.DictReader(stream)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["TLPDESK_HOME"] = name
        model, orders, plant = folder / "crf.tlpmodel", folder / "orders.csv", folder / "plant.tlp"
        command("train", corpora / "maintie" / "train.jsonl", "--model", "crf", "--out", model)
        write_orders(orders, texts, count)
        seconds = command("import", plant, orders)
        seconds += command("report", plant, "--model", model, "--out", folder / "report.html")
        print(f"{f'{count:,} rows from CSV to a tagged report':44}{seconds:8.2f} s")
        with Project.open(plant) as project:
            reports = project.reports
            timed("open the report", reports.failures)
            timed("rank otherwise", lambda: reports.failures(Setup(rank="actions")))
            bar = reports.failures().whole.bars[0]
            timed("open a bar", lambda: reports.events(Pick(None, bar.item, bar.detail)))
            project.annotate(project.passages[1], [])
            timed("refresh after a correction", reports.failures)
            timed("the report as XLSX", lambda: reports.export(folder / "report.xlsx"))
            timed("the rows as CSV", lambda: reports.export_rows(folder / "rows.csv"))


def pairing(corpora, side):
    """The pairs that people's relations give are the truth, and both rules see people's spans."""
    for name in ("maintie", "faults"):
        samples = Source(corpora / name / f"{side}.jsonl").corpus().samples
        labels = sorted({span.label for own in samples for span in own.annotation.spans})
        roles = roles_of(guess_roles(Setup(), labels), labels)
        truth, near, every = set(), set(), set()
        for at, own in enumerate(s for s in samples if s.annotation.relations):
            spans, bare = own.annotation.spans, replace(own.annotation, relations=())
            truth |= {(at, *found) for found in findings(own.text, own.annotation, roles)}
            found = findings(own.text, bare, roles)
            near |= {(at, *pair) for pair in found}
            every |= {
                (at, roles.get(span.label), item, other)
                for rank, item, _other in found
                for other, span in enumerate(spans)
                if rank == "items"
            }
        for rank in sorted(set(roles.values()) - {"items"}):
            for rule, guessed in (("nearness", near), ("every pair", every)):
                wanted, given = ({p for p in own if p[1] == rank} for own in (truth, guessed))
                right = len(wanted & given)
                print(
                    f"{name:8}{rank:9}{rule:11} pairs {len(wanted):4}  P {right / len(given):.1%}"
                    f"  R {right / len(wanted):.1%}  F1 {2 * right / len([*wanted, *given]):.1%}"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "pairing"])
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--side", choices=["dev", "test"], default="test")
    beside = Path(__file__).resolve().parents[2] / "shared" / "corpora"
    parser.add_argument("--corpora", type=Path, default=beside)
    asked = parser.parse_args()
    if asked.what == "speed":
        speed(asked.corpora, asked.rows)
    else:
        pairing(asked.corpora, asked.side)
