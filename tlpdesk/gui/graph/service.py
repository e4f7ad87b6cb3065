"""What the Graph screen runs in child processes. It imports no Qt."""

from pathlib import Path
from typing import Any

from tlpdesk.graph import layout
from tlpdesk.graph.values import Evidence, Fact, Filter, Pattern
from tlpdesk.jobs.tasks import Handle
from tlpdesk.location import Place
from tlpdesk.progress import Progress
from tlpdesk.project.change import Change
from tlpdesk.project.project import Project


class Served:
    """Has every method of the project's graph."""

    arrange = staticmethod(layout.arrange)

    def __init__(self, location: Place, user: str, progress: Progress) -> None:
        self._graph = Project.open(location, user=user).graph
        self._graph.progress = progress

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)

    def detail(self, fact: Fact, where: Filter, limit: int) -> tuple[Fact | None, list[Evidence]]:
        return self._graph.current(fact, where), self._graph.evidence(fact, where, limit)


def export(
    handle: Handle, path: Path, format: str, where: Filter, pattern: Pattern, progress: Progress
) -> str:
    with handle.open() as project:
        project.graph.progress = progress
        return project.graph.export(path, format, where, pattern=pattern)


def import_triples(handle: Handle, path: Path, progress: Progress) -> Change:
    with handle.open() as project:
        return project.graph.import_triples(path)
