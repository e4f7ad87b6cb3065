"""What the Search screen runs in other processes."""

from pathlib import Path

from tlpdesk.corpus.grid import Grid
from tlpdesk.formats.atomic import refuse_overwriting, replacing
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.trec import read_judgements, read_queries
from tlpdesk.i18n import ngettext
from tlpdesk.jobs.tasks import Handle
from tlpdesk.location import Place
from tlpdesk.progress import Progress
from tlpdesk.project.project import Project
from tlpdesk.search import listing
from tlpdesk.search.evaluation import quality_grid
from tlpdesk.search.request import Filter, Hits, Request


class Searcher:
    """It indexes while nobody asks, so a concordance never waits for the index."""

    def __init__(self, location: Place, user: str, progress: Progress) -> None:
        self._search, self._progress = Project.open(location, user=user).search, progress

    def idle(self) -> bool:
        return self._search.prepare()

    def wake(self) -> None:
        """Any call is followed by `idle`, which catches up with the project."""

    def find(self, request: Request, where: Filter) -> Hits:
        return self._search.find(request, where, self._progress)

    def glance(self, request: Request, where: Filter) -> Hits:
        return self._search.glance(request, where)

    def values(self, column: str) -> list[str]:
        return self._search.values(column)


def measure(
    handle: Handle, queries: Path, judgements: Path, threshold: float, progress: Progress
) -> Grid[None]:
    asked, relevant = read_queries(InputFile(queries)), read_judgements(InputFile(judgements))
    like = Request("", threshold=threshold)
    with handle.open() as project:
        return quality_grid(project.search.measure(asked, relevant, like, progress=progress))


def export_hits(handle: Handle, hits: Hits, path: Path, _progress: Progress) -> str:
    with handle.open() as project:
        refuse_overwriting(path, project.location.files)
        with replacing(path) as out:
            out.write(listing.sheet(listing.lines(hits, project.passages.get)))
    words = ngettext("Wrote {n:,} hit to {name}.", "Wrote {n:,} hits to {name}.", len(hits))
    return words.format(n=len(hits), name=path.name)
