"""The files of routing: tasks to route, where they went, and the dictionaries as a table."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from tlpdesk.corpus.record import Record
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.readers import PLAIN_SUFFIXES, READERS
from tlpdesk.formats.sheets import Cell, Rows, unguarded, write_table
from tlpdesk.formats.table import column_key, open_table
from tlpdesk.i18n import _
from tlpdesk.project.source import Source
from tlpdesk.reports.original import Layout, Original, columns_of
from tlpdesk.reports.routing_values import Department, Route, Rules, parse_points, split_entries

_COLUMNS = "department", "entry", "points", "threshold"


def read_tasks(path: Path, options: ReadOptions, notices: list[str]) -> Iterator[Record]:
    if not options.format and path.is_file() and path.suffix.lower() in PLAIN_SUFFIXES:
        options = replace(options, format="lines")
    return Source(path, options, notices).texts()


def names_file(typed: str) -> bool:
    """Whether this is a file of tasks, if perhaps a mistyped one, rather than a task."""
    suffixes = tuple(own for reader in READERS.values() for own in reader.suffixes if own)
    return os.path.isfile(typed) or (typed.lower().endswith(suffixes) and " " not in typed)  # noqa: PTH113


def task_record(text: str) -> Record:
    return Record(1, text, ())


def as_object(task: Record, route: Route) -> dict[str, Any]:
    entities = [{"start": s.start, "end": s.end, "label": s.label} for s in route.entities]
    return {"id": task.id, **msgspec.structs.asdict(route), "entities": entities, "meta": task.meta}


@dataclass(frozen=True)
class Routed:
    """`routes` run parallel to `tasks`. `sources` are files that the result must not replace."""

    tasks: list[Record]
    routes: list[Route]
    notices: Sequence[str] = ()
    sources: Sequence[Path] = ()
    layouts: Sequence[Layout] = ()

    def __str__(self) -> str:
        return " ".join([summary(self.routes), *self.notices])

    def write(self, path: Path) -> None:
        """The suffix chooses XLSX, JSONL or CSV."""
        refuse_overwriting(path, self.sources)
        if path.suffix.lower() not in (".jsonl", ".json"):
            write_table(path, _("Routing"), self._table())
            return
        with replacing(path) as out:
            for task, route in zip(self.tasks, self.routes, strict=True):
                out.write(msgspec.json.encode(as_object(task, route)) + b"\n")

    def _table(self) -> Rows:
        documents = [(str(task.id), task.text) for task in self.tasks]
        table = Original(self.layouts, documents, columns_of([task.meta for task in self.tasks]))
        table.add(_("Routed to"), [route.verdict for route in self.routes])
        table.add(_("Words that decided"), ["; ".join(route.reasons) for route in self.routes])
        return table.rows()


def summary(routes: list[Route]) -> str:
    sizes = Counter(min(len(route.departments), 2) for route in routes)
    words = _(
        "Tasks: {n:,}. To one department: {one:,}, to several: {more:,}, unassigned: {none:,}."
    )
    return words.format(n=len(routes), one=sizes[1], more=sizes[2], none=sizes[0])


def write_dictionaries(rules: Rules, path: Path) -> None:
    rows: list[tuple[Cell, ...]] = [_COLUMNS]
    for own in rules.departments:
        entries = own.entries.items() or [("", None)]
        rows += (
            (own.name, entry, points, None if at else own.threshold)
            for at, (entry, points) in enumerate(entries)
        )
    write_table(path, _("Dictionaries"), rows)


def read_dictionaries(path: Path) -> tuple[tuple[Department, ...], list[str]]:
    """A blank department is the one above, and blank points or thresholds are 1."""
    file = InputFile(path, ReadOptions())
    table = open_table(file, _COLUMNS, certain=True)
    places = [*map(table.index, _COLUMNS[:2]), *(table.find([name]) for name in _COLUMNS[2:])]
    names: dict[str, str] = {}
    entries: dict[str, dict[str, int]] = {}
    thresholds: dict[str, int] = {}
    name = ""
    for line, cells in table.rows():
        given, entry, points, needed = ("" if at is None else cells[at].strip() for at in places)
        try:
            if not (name := names.setdefault(column_key(given), given) or name):
                raise UserError(_("Give each department a name of its own."))
            own = entries.setdefault(name, {})
            for text in split_entries(unguarded(entry)):
                own[" ".join(text.split())] = parse_points(points or "1", text)
            if needed and thresholds.setdefault(name, n := parse_points(needed, name)) != n:
                raise UserError(_("“{name}” has two thresholds. Keep one.").format(name=name))
        except UserError as error:
            raise file.error(error, line) from error
    if not entries:
        raise file.error(_("The file is empty."))
    if empty := [name for name, own in entries.items() if not own]:
        file.notice(_("Departments with no entries: {names}.").format(names=", ".join(empty)))
    found = (Department(name, thresholds.get(name, 1), own) for name, own in entries.items())
    return tuple(found), file.notices
