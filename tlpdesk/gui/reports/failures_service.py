"""What the What fails tab runs in child processes. It imports no Qt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.jobs.tasks import Handle, train_and_use
from tlpdesk.location import Place
from tlpdesk.progress import Progress, stage
from tlpdesk.project.project import Project
from tlpdesk.reports.values import Failures, Offer, Setup

_FIRST_BARS, _ALL_BARS, _GROUPS = 10, 200, 59


class Served:
    """Has every method of the project's reports."""

    def __init__(self, location: Place, user: str, progress: Progress) -> None:
        self._project = Project.open(location, user=user)
        self._reports = self._project.reports
        self._reports.progress = progress

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reports, name)

    def all_as_before(self, paths: Sequence[Path]) -> list[ReadOptions]:
        return list(map(self._reports.as_before, paths))

    def view(
        self, changed: Setup | None, keep: bool, only: Sequence[str] | None, find: str
    ) -> tuple[Setup, Failures, Offer]:
        """The first bars of many groups, or many bars of `only` those."""
        reports = self._reports
        if changed and keep:
            reports.remember(changed)
        setup = reports.fitted(changed or reports.kept())
        if only is None and reports.failures(setup, top=1, groups=()).groups:
            made = reports.failures(setup, top=_FIRST_BARS, groups=_GROUPS, find=find)
        else:
            made = reports.failures(setup, top=_ALL_BARS, groups=only or (), find=find)
        return setup, made, reports.offer(setup)


def tag(handle: Handle, train: bool, progress: Progress) -> str:
    """Tag what the model in use has not seen. With `train`, first make that a new CRF."""
    if train:
        train_and_use(handle, "crf", None, stage(progress, 0, 0.5))
    with handle.open() as project:
        project.reports.progress = stage(progress, 0.5 * train, 1)
        return str(project.reports.tag_new())


def export(handle: Handle, path: Path, setup: Setup, rows: bool, progress: Progress) -> str:
    with handle.open() as project:
        reports = project.reports
        reports.progress = progress
        return (reports.export_rows if rows else reports.export)(path, setup)
