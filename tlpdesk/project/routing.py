"""`project.routing`: the departments' dictionaries, and the tasks that they route."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import json
from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, Span
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.scheme import Kind
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.models.split import split_key
from tlpdesk.progress import Progress, Update, silent, stage
from tlpdesk.project import routing_files
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate, Write
from tlpdesk.project.labels import unknown_label
from tlpdesk.project.layouts import kept_layouts, layout_of
from tlpdesk.project.routing_entities import Recogniser
from tlpdesk.project.seeding import column_values, find_column
from tlpdesk.project.source import Source
from tlpdesk.reports.routing import Router
from tlpdesk.reports.routing_proposing import propose
from tlpdesk.reports.routing_values import MOST_DEPARTMENTS, Department, Route, Rules
from tlpdesk.reports.topics import USUAL_TOPICS, TopicModel, Topics
from tlpdesk.store import rows
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import Connection

if TYPE_CHECKING:
    from tlpdesk.project.project import Project

T = TypeVar("T")
File = str | PathLike[str]

RULES, EXAMPLES = "routing", "routing examples"
MOST_TEXTS, MOST_CHARACTERS, LEAST_TEXTS, LONGEST_TASK = 20_000, 2_000_000, 10, 100_000
_TOPIC_PASSAGES, _BATCH = 5000, 1000


def _stored(db: Connection) -> Rules:
    return json.decode(rows.get_setting(db, RULES) or "{}", type=Rules)


def _store(write: Write, rules: Rules) -> None:
    rules.check()
    write.set(RULES, to_json(rules))


def _sample(items: Sequence[T], texts: Sequence[str], most: int) -> list[T]:
    """It is the same every time."""
    share = MOST_CHARACTERS / max(1, sum(map(len, texts)))
    count = min(len(items), most, max(LEAST_TEXTS, int(share * len(items))))
    return [items[at] for at in sorted(random.Random(0).sample(range(len(items)), count))]


class Routing:
    """Anyone may route. Only a decision-maker changes the rules, and each change can be undone."""

    def __init__(self, project: "Project", gate: Gate) -> None:
        self._project, self._gate = project, gate
        self._recogniser: Recogniser | None = None
        self._router: tuple[Recogniser, Rules, Router] | None = None

    def rules(self) -> Rules:
        with self._gate.database.read() as db:
            return _stored(db)

    def set_rules(self, rules: Rules) -> Change:
        with self._gate.write(_("Replace the dictionaries"), decides=True) as write:
            _store(write, rules)
            said = _("Departments: {n:,}. Entries: {entries:,}.")
            entries = sum(len(own.entries) for own in rules.departments)
            write.change.notices.append(said.format(n=len(rules.departments), entries=entries))
        return write.change

    def edit(self, name: str | None, department: Department | None) -> Change:
        """Put `department` in the place of the one called `name`. With no name it is added, and
        None removes it. The score is dropped, since it was that of other rules."""
        title = _("Edit the department {name}") if department else _("Remove the department {name}")
        named = department.name if department else name
        with self._gate.write(title.format(name=named), decides=True) as write:
            old = _stored(write.db)
            if name is not None and name not in (own.name for own in old.departments):
                raise UserError(_("There is no department called “{name}”.").format(name=name))
            kept = [department if own.name == name else own for own in old.departments]
            new = tuple(filter(None, [*kept, department] if name is None else kept))
            if new != old.departments:
                _store(write, Rules(new, old.several))
        return write.change

    def set_several(self, several: bool) -> Change:
        with self._gate.write(_("Change how tasks are routed"), decides=True) as write:
            if (old := _stored(write.db)).several != several:
                _store(write, replace(old, several=several, trial=None))
        return write.change

    def examples(self) -> list[str]:
        """Tasks to try the rules on."""
        with self._gate.database.read() as db:
            return json.decode(rows.get_setting(db, EXAMPLES) or "[]", type=list[str])

    def set_examples(self, tasks: Iterable[str]) -> Change:
        with self._gate.write(_("Keep the example tasks"), decides=True) as write:
            write.set(EXAMPLES, to_json(list(tasks)))
        return write.change

    def columns(self) -> list[str]:
        return self._project.categories.columns()

    def learn(self, column: str, progress: Progress = silent) -> Rules:
        """Rules, not yet saved, from the documents that have a department in this column."""
        from tlpdesk.reports.routing_learning import Case, learn

        self._project.standing().require_deciding()
        column = find_column(self.columns(), column)
        progress(Update(0, _("Reading the documents")))
        known = self._answers(column)
        known = _sample(known, [text for text, _answers in known], MOST_TEXTS)
        recogniser = self._recognising()
        readings = recogniser.read([text[:LONGEST_TASK] for text, _answers in known])
        cases = [Case(reading, own[1]) for reading, own in zip(readings, known, strict=True)]
        return learn(cases, recogniser.reader, column, stage(progress, 0.2, 1))

    def _answers(self, column: str) -> list[tuple[str, Counter[frozenset[str]]]]:
        """Each distinct text, with its rows counted by their departments."""
        cells = [(own.text, own.meta.get(column)) for own in self._project.records()]
        parted = zip(cells, column_values(cell for _text, cell in cells), strict=True)
        filled = [(text, values) for (text, _cell), values in parted if values]
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for value, count in Counter(value for _text, own in filled for value in own).items():
            spellings[column_key(value)][value] = count
        if not 2 <= len(spellings) <= MOST_DEPARTMENTS:
            message = _(
                "“{name}” has {n:,} different values. Choose a column with from 2 to {most}."
            )
            raise UserError(message.format(name=column, n=len(spellings), most=MOST_DEPARTMENTS))
        names = {text: own.most_common(1)[0][0] for own in spellings.values() for text in own}
        known: dict[str, tuple[str, Counter[frozenset[str]]]] = {}
        for text, values in filled:
            answers = known.setdefault(split_key(text), (text, Counter()))[1]
            answers[frozenset(names[value] for value in values)] += 1
        if len(known) < LEAST_TEXTS:
            message = _("Fill in “{name}” for at least {least} different texts. It has {n}.")
            raise UserError(message.format(name=column, least=LEAST_TEXTS, n=len(known)))
        return list(known.values())

    def propose(self, labels: Sequence[str] | None = None) -> Rules:
        """Rules, not yet saved, with a department for each of these labels, or for every one."""
        scheme = [label.name for label in self._project.labels.of_kind(Kind.SPAN)]
        if unknown := [name for name in labels or () if name not in scheme]:
            with self._gate.database.read() as db:
                raise unknown_label(self._gate.codec(db), unknown[0], Kind.SPAN)
        terms = [
            Example(term.text, Annotation(spans=(Span(0, len(term.text), term.label),)))
            for term in self._project.terms
            if term.label
        ]
        recogniser = self._recognising()
        wanted = scheme if labels is None else list(dict.fromkeys(labels))
        rules = propose(recogniser.finished, terms, wanted, recogniser.reader)
        if not rules.departments:
            raise UserError(
                _(
                    "There is nothing to propose dictionaries from. Label some passages or terms, "
                    "or learn from a column that names the departments."
                )
            )
        return rules

    def route(self, text: str) -> Route:
        return next(self.route_all([text]))

    def route_all(self, texts: Iterable[str]) -> Iterator[Route]:
        rules, recogniser = self.rules(), self._recognising()
        if not rules.departments:
            raise UserError(_("There are no departments yet. Learn, propose or add some first."))
        if not self._router or self._router[:2] != (recogniser, rules):
            self._router = recogniser, rules, Router(rules, recogniser.reader)
        router, waiting = self._router[2], iter(texts)
        while batch := list(islice(waiting, _BATCH)):
            if max(map(len, batch)) > LONGEST_TASK:
                message = _("A task has more than {n:,} characters. Give one task a line or a row.")
                raise UserError(message.format(n=LONGEST_TASK))
            yield from map(router, recogniser.read(batch))

    def route_file(
        self,
        path: File | None,
        options: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> routing_files.Routed:
        """Each row of a table, or line of a text file. With no path, the project's documents."""
        notices: list[str] = []
        records: list[Record] = list(
            routing_files.read_tasks(Path(path), options or ReadOptions(), notices)
            if path
            else self._project.records()
        )
        texts, routes = list(dict.fromkeys(record.text for record in records)), {}
        for at, route in enumerate(self.route_all(texts)):
            if at % _BATCH == 0:
                progress(Update(at / len(texts), _("Routing")))
            routes[route.text] = route
        sources = [*self._project.location.files, *([Path(path)] if path else [])]
        layouts = [] if path else kept_layouts(self._gate)
        if path and records and not Source(Path(path), ReadOptions()).is_project:
            layouts = layout_of(InputFile(Path(path), options or ReadOptions()), records[0].meta)
        routed = [routes[own.text] for own in records]
        return routing_files.Routed(records, routed, notices, sources, layouts)

    def import_rules(self, path: File) -> Change:
        """A table with the columns department and entry, and perhaps points and threshold."""
        departments, notices = routing_files.read_dictionaries(Path(path))
        change = self.set_rules(Rules(departments, self.rules().several))
        change.notices += notices
        return change

    def export_rules(self, path: File) -> None:
        refuse_overwriting(Path(path), self._project.location.files)
        routing_files.write_dictionaries(self.rules(), Path(path))

    def topics(self, count: int = USUAL_TOPICS) -> Topics:
        ids = list(self._project.passages.ids())
        found = self._project.passages.get(_sample(ids, (), _TOPIC_PASSAGES))
        found = _sample(found, [passage.text for passage in found], _TOPIC_PASSAGES)
        readings = self._recognising().read([passage.text for passage in found])
        model = TopicModel(readings, count, [passage.document for passage in found])
        return model.topics([passage.id for passage in found], readings)

    def _recognising(self) -> Recogniser:
        if not self._recogniser or self._recogniser.version != self._project.version:
            self._recogniser = Recogniser(self._project, self._recogniser)
        return self._recogniser
