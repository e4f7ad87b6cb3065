"""What the Terms screen runs in other processes. It imports no Qt."""

from pathlib import Path

from tlpdesk.jobs.tasks import Handle
from tlpdesk.location import Place
from tlpdesk.progress import Progress
from tlpdesk.project.mining import Mining
from tlpdesk.project.project import Project


def mining(location: Place, user: str, progress: Progress) -> Mining:
    made = Project.open(location, user=user).mining
    made.progress = progress
    return made


def export_corpus(handle: Handle, path: Path, _progress: Progress) -> str:
    with handle.open() as project:
        return f"{path.name}: {project.mining.export_corpus(path)}"
