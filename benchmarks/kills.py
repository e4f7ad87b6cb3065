"""Kills a process at random moments of its work, and checks what is left.

    python benchmarks/kills.py [--kills 200] [--passages 3000] [--seed 0]

Each kind of work is a fixed list of steps: opening, some writes, closing. A run that is left alone
shows what the project holds after each step, and how long each takes. Then a forked child does the
same on a fresh copy, acknowledges each step through a pipe, and gets SIGKILL at a random moment.
The project must open, pass SQLite's checks, hold exactly what it held after the last acknowledged
step or the next, and take another edit. A child that ends before its kill does not count.

A kill stops the process and not the machine, so this says nothing about power cuts. POSIX only.
"""

import argparse
import json
import logging
import os
import random
import shutil
import signal
import sqlite3
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tlpdesk import Project, Span
from tlpdesk.project.backups import backups_of, restore
from tlpdesk.store import versions

NEXT_RELEASE = Path(__file__).parents[1] / "tests" / "store" / "next_release"
ITEMS, FAULTS = ("pump", "seal", "belt", "hose"), ("leak", "worn", "loose")
NAME = "plant.tlp"

Work = Callable[[Project, Path], Iterator[object]]


def labelling(project: Project, _inputs: Path) -> Iterator[object]:
    for at, passage in enumerate(project.passages.get(project.passages.open_after(None, 9))):
        yield project.annotate(passage, [Span(0, 4, "Item")])
        if at % 4 == 3:
            yield project.undo()


def importing(project: Project, inputs: Path) -> Iterator[object]:
    yield project.import_files(inputs / "more.jsonl")
    yield project.import_files(inputs / "revised.jsonl", changed="replace")


def merging(project: Project, inputs: Path) -> Iterator[object]:
    yield project.packs.merge(inputs / "ann.tlp", inputs / "bo.tlp")
    yield project.undo()


def bulk_edits(project: Project, _inputs: Path) -> Iterator[object]:
    yield project.occurrences.label(
        project.occurrences.find("leak", "Problem").occurrences, "Problem"
    )
    yield project.labels.merge("Problem", "Item")
    yield project.remove_documents(of_passages=project.passages.ids()[::2])
    yield project.undo()


def migration(_project: Project, _inputs: Path) -> Iterator[object]:
    """Opening does it."""
    yield from ()


KINDS: dict[str, Work] = {
    "labelling": labelling,
    "import": importing,
    "merge": merging,
    "bulk edits": bulk_edits,
    "migration": migration,
}


def release_for(work: Work) -> AbstractContextManager[object]:
    if work is not migration:
        return nullcontext()
    folders = [*versions.FOLDERS, str(NEXT_RELEASE)]
    return patch.multiple(versions, CURRENT=versions.CURRENT + 1, FOLDERS=folders)


def prepare(inputs: Path, count: int) -> None:
    def write(name: str, numbers: range, ending: str = "") -> Path:
        lines = (
            {"id": f"wo-{n}", "text": f"{ITEMS[n % 4]} {FAULTS[n % 3]} at line {n}{ending}"}
            | ({"spans": [{"start": 0, "end": 4, "label": "Item"}]} if n % 2 else {})
            for n in numbers
        )
        (inputs / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        return inputs / name

    write("more.jsonl", range(count, 2 * count))
    write("revised.jsonl", range(0, count, 10), " again")
    with Project.create(inputs / NAME, scheme="maintenance", user="lead") as project:
        project.import_files(write("first.jsonl", range(count)))
        project.team.assign(["ann", "bo"], limit=count // 4)
        for name in ("ann", "bo"):
            project.packs.pack(name, inputs / f"{name}.tlp")
            with Project.open(inputs / f"{name}.tlp") as pack:
                pack.occurrences.label(pack.occurrences.find("line", "Item").occurrences, "Item")


def steps(work: Work, path: Path, inputs: Path) -> Iterator[object]:
    with Project.open(path, user="lead") as project:
        yield "opened"
        yield from work(project, inputs)
    yield "closed"


def stored(path: Path) -> object:
    """The schema and the number of rows in each table. They are read from a copy, so that the
    product is the first to touch what a kill has left."""
    with TemporaryDirectory() as folder:
        for file in path.parent.glob(f"{path.name}*"):
            shutil.copy(file, folder)
        with closing(sqlite3.connect(Path(folder, path.name))) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            counts = {t: db.execute(f"SELECT count(*) FROM {t}").fetchone() for (t,) in tables}
            return counts, db.execute("SELECT * FROM alembic_version").fetchall()


def seen(project: Project) -> object:
    """All that its people see."""
    history = project.next_step(), project.next_step(redo=True)
    return list(project.records("all")), list(project.labels), project.passages.tally(), history


def state(path: Path) -> object:
    before_opening = stored(path)
    with Project.open(path, user="lead") as project:
        return before_opening, seen(project)


def fresh_copy(inputs: Path) -> Path:
    run = inputs / "run"
    shutil.rmtree(run, ignore_errors=True)
    run.mkdir()
    os.environ["TLPDESK_HOME"] = str(run / "home")
    return Path(shutil.copy(inputs / NAME, run))


def run_child(
    work: Work, path: Path, inputs: Path, moment: tuple[int, float] | None
) -> tuple[list[float], bool]:
    """Kill it so long after so many steps. Give the times of its start and of each step's
    acknowledgement, and whether it was killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, b"%f\n" % time.monotonic())
            for _step in steps(work, path, inputs):
                os.write(writing, b"%f\n" % time.monotonic())
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        heard = []
        if moment:
            heard = [pipe.readline() for _line in range(moment[0] + 1)]
            time.sleep(moment[1])
            os.kill(child, signal.SIGKILL)
        heard += pipe.readlines()
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ending in (0, -signal.SIGKILL), "The work itself failed."
    return list(map(float, heard)), ending != 0


def try_kills(work: Work, inputs: Path, kills: int, chance: random.Random) -> Counter[str]:
    path = fresh_copy(inputs)
    original = stored(path)
    # This also warms the parent up, so that a child spends its time on the work.
    states = [state(path) for _step in steps(work, path, inputs)]
    states.insert(0, (original, states[0][1]))
    assert states[0] != states[-1], "The work changes nothing."
    times = run_child(work, fresh_copy(inputs), inputs, None)[0]
    lengths = [end - start for start, end in pairwise(times)]
    counts: Counter[str] = Counter()
    while counts["kills"] < kills:
        (step,) = chance.choices(range(len(lengths)), lengths)
        path = fresh_copy(inputs)
        heard, killed = run_child(work, path, inputs, (step, chance.uniform(0, lengths[step])))
        acknowledged = len(heard) - 1
        if killed and acknowledged < len(lengths):
            counts["kills"] += 1
            try:
                counts[outcome(work, path, states[acknowledged], states[acknowledged + 1])] += 1
            except Exception:
                traceback.print_exc()
                counts["failed"] += 1
    return counts


def outcome(work: Work, path: Path, before: tuple, after: tuple) -> str:
    found = state(path)
    assert found in (before, after), "An edit is lost, or a step is half done."
    with Project.open(path, user="lead") as project:
        assert project.labels.add("Afterwards")
    assert bool(backups_of(path)) == (work is migration)
    for at, backup in enumerate(backups_of(path)):
        restore(backup, restored := path.with_name(f"restored-{at}.tlp"))
        assert state(restored)[1] == before[1], "A backup is not whole."
    return "as acknowledged" if found == before else "with the next step"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--passages", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # Each upgrade would say that it was made.
    chance, total = random.Random(options.seed), Counter[str]()
    columns = ("kills", "as acknowledged", "with the next step", "failed")
    print("work", *columns, sep=" | ")
    with TemporaryDirectory() as folder:
        os.environ["TLPDESK_HOME"] = folder
        prepare(Path(folder), options.passages)
        for name, work in KINDS.items():
            with release_for(work):
                counts = try_kills(work, Path(folder), options.kills // len(KINDS), chance)
            print(name, *(counts[column] for column in columns), sep=" | ", flush=True)
            total += counts
    print("all", *(total[column] for column in columns), sep=" | ")
    return bool(total["failed"])


if __name__ == "__main__":
    raise SystemExit(main())
