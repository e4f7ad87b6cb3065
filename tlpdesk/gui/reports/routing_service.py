"""What the Routing tab runs in child processes. It imports no Qt."""

from pathlib import Path

from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.jobs.tasks import Handle
from tlpdesk.location import Place
from tlpdesk.progress import Progress
from tlpdesk.project.change import Change
from tlpdesk.project.project import Project
from tlpdesk.reports.routing_values import Route
from tlpdesk.reports.topics import Topics


class Served:
    def __init__(self, location: Place, user: str, progress: Progress) -> None:
        self._routing = Project.open(location, user=user).routing

    def route(self, tasks: list[str]) -> list[Route]:
        return list(self._routing.route_all(tasks))


def learn(handle: Handle, column: str, progress: Progress) -> Change:
    with handle.open() as project:
        return project.routing.set_rules(project.routing.learn(column, progress))


def propose(handle: Handle, labels: list[str], progress: Progress) -> Change:
    with handle.open() as project:
        return project.routing.set_rules(project.routing.propose(labels))


def route_file(
    handle: Handle, path: Path | None, options: ReadOptions | None, out: Path, progress: Progress
) -> str:
    with handle.open() as project:
        routed = project.routing.route_file(path, options, progress)
    routed.write(out)
    return str(routed)


def topics(handle: Handle, count: int, progress: Progress) -> Topics:
    with handle.open() as project:
        return project.routing.topics(count)
