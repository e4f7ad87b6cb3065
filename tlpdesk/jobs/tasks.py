"""The work that the window hands to a child process. Each opens the project for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from tlpdesk.errors import ChangedTextError, UserError
from tlpdesk.formats.atomic import refuse_overwriting
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.formats.writers import Unit
from tlpdesk.i18n import _
from tlpdesk.location import Location
from tlpdesk.models.grids import split_grid
from tlpdesk.models.report import Report
from tlpdesk.models.run import CurvePoint, Run, best_of
from tlpdesk.models.streaming import all_cores
from tlpdesk.progress import Progress, Update, stage
from tlpdesk.project.change import Change
from tlpdesk.project.importing import load_files
from tlpdesk.project.project import Project
from tlpdesk.project.renewing import Renewal
from tlpdesk.project.source import Source, tag_file
from tlpdesk.reports.classification import Classification
from tlpdesk.taggers.base import Settings
from tlpdesk.taggers.registry import KINDS
from tlpdesk.vectors.spec import Spec


@dataclass(frozen=True)
class Handle:
    """All that another process needs to open the same project as the same person."""

    location: Location
    user: str

    def open(self) -> Project:
        return Project.open(self.location, user=self.user)


def import_files(
    handle: Handle,
    files: Sequence[tuple[Path, ReadOptions]],
    annotator: str | None,
    overwrite: bool,
    renewal: Renewal,
    progress: Progress,
) -> Change | str:
    """Where the user must first be asked about changed text, give what was found."""
    loaded = load_files(files, progress)
    with handle.open() as project:
        try:
            return project.import_loaded(loaded, annotator, overwrite, progress, renewal)
        except ChangedTextError as error:
            return str(error.args[0])


def export(
    handle: Handle, path: Path, format: str, layer: str | None, by: Unit, progress: Progress
) -> str:
    with handle.open() as project:
        return str(project.export(path, format=format, layer=layer, by=by))


def train_and_use(
    handle: Handle, kind: str, extra: Source | None, progress: Progress
) -> tuple[Run, bool]:
    """Score a model, let it learn from every passage, and say whether it was put to work."""
    samples = extra.corpus(words=KINDS[kind].segments).samples if extra else []
    with handle.open() as project:
        run = project.models.train(kind, Settings(), progress, refit=True, extra=samples)
        return run, project.models.adopt(run)


def compare(
    handle: Handle, kinds: Sequence[str], settings: Settings, progress: Progress
) -> tuple[list[Run], list[str]]:
    """Train each kind in turn, and give the runs and the reasons for any refusals. Each update's
    message names its kind. Where no model suggests yet, the best will."""
    refusals, runs = [], []
    with handle.open() as project:
        for at, name in enumerate(kinds):
            kind = KINDS[name]
            title = _("{kind} ({n} of {count})").format(kind=kind.title, n=at + 1, count=len(kinds))
            report = stage(progress, 0, 1, title)
            report(Update(0))
            own = settings if kind.neural else Settings(seed=settings.seed)
            own = own if name == "encoder" else replace(own, base=None, download=False)
            try:
                runs.append(project.models.train(name, own, report))
            except UserError as error:
                refusals.append(_("{kind}: {reason}").format(kind=kind.title, reason=error))
        if runs and not project.models.chosen():
            project.models.choose(best_of(runs))
    return runs, refusals


def learning_curve(handle: Handle, progress: Progress) -> list[CurvePoint]:
    with handle.open() as project:
        return project.models.learning_curve(progress)


def tag_project(handle: Handle, run: Run, progress: Progress) -> Change:
    with handle.open() as project:
        return project.models.tag_project(run, progress, workers=all_cores())


def tag_outside(handle: Handle, run: Run, source: Source, out: Path, progress: Progress) -> str:
    with handle.open() as project:
        model, rename = project.models.file(run), project.models.renamer(run)
    return tag_file(model, source, out, progress, workers=all_cores(), rename=rename)


def write_report(
    handle: Handle, target: Path, pictures: dict[str, bytes], as_html: bool, progress: Progress
) -> str:
    refuse_overwriting(target, handle.location.files)
    with handle.open() as project:
        runs = [(run, project.models.details(run)) for run in project.models]
        split = split_grid(project.models.split())
    report = Report(_("Models of {name}").format(name=handle.location.name), runs, split, pictures)
    (report.write_html if as_html else report.write_files)(target)
    return _("Wrote {path}.").format(path=target)


def export_split(handle: Handle, folder: Path, progress: Progress) -> str:
    with handle.open() as project:
        notices = project.export_split(folder)
    return "\n".join([_("Wrote {path}.").format(path=folder), *notices])


def save_model(handle: Handle, path: Path, run: Run, progress: Progress) -> str:
    with handle.open() as project:
        project.models.save(run, path)
    return _("Wrote {path}.").format(path=path)


def pack(handle: Handle, target: Path, name: str | None, progress: Progress) -> Change:
    """With no name, the read-only copy."""
    with handle.open() as project:
        return project.packs.pack(name, target) if name else project.packs.read_only_copy(target)


def pack_all(handle: Handle, targets: dict[str, Path], progress: Progress) -> str:
    return "\n".join(str(pack(handle, target, name, progress)) for name, target in targets.items())


def merge(handle: Handle, paths: Sequence[Path], preview: bool, progress: Progress) -> Change:
    with handle.open() as project:
        return project.packs.merge(*paths, preview=preview)


def copy(handle: Handle, target: Location, progress: Progress) -> str:
    with handle.open() as project:
        project.copy_to(target)
    return _("Copied the project to {path}.").format(path=target)


def adjudicate(handle: Handle, method: str, progress: Progress) -> Change:
    with handle.open() as project:
        return project.review.adjudicate(method, progress)


def use_live_base(handle: Handle, base: str, progress: Progress) -> Change:
    """The encoder is fetched and tried first, so that the project never names a broken one."""
    from tlpdesk.suggest.encoding import Encoder

    Encoder(base, download=True, progress=progress)
    with handle.open() as project:
        return project.suggestions.use_base(base)


def suggester(location: Location, user: str, progress: Progress) -> object:
    """Made here, so that the window need not load the learner's libraries to name it."""
    from tlpdesk.project.suggester import Suggester

    return Suggester(location, user, progress)


def seed(handle: Handle, column: str, progress: Progress) -> Change:
    with handle.open() as project:
        return project.categories.seed(column)


def classify(
    handle: Handle, name: str, representation: Spec | None, progress: Progress
) -> Classification:
    with handle.open() as project:
        return project.categories.train(name, representation, progress)


def export_categories(handle: Handle, path: Path, name: str, progress: Progress) -> str:
    with handle.open() as project:
        project.categories.export(path, name)
    return _("Wrote {path}.").format(path=path)
