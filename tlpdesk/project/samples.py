"""Makes a user's own copy of a sample project."""

from importlib import resources
from pathlib import Path

from tlpdesk import userdata
from tlpdesk.errors import file_errors
from tlpdesk.location import SUFFIX
from tlpdesk.project.labels import starter_scheme
from tlpdesk.project.project import Project

_FOLDER = resources.files("tlpdesk.sample_corpora")


def sample_project(name: str) -> Path:
    """The copy is made once, and keeps whatever the user does in it."""
    starter_scheme(name)
    path = userdata.projects_folder() / f"{name}-sample{SUFFIX}"
    if not path.exists():
        partial = path.with_suffix(".part")
        with file_errors(partial):
            partial.unlink(missing_ok=True)
        corpus = _FOLDER / f"{name}.jsonl"
        with resources.as_file(corpus) as file, Project.create(partial, scheme=name) as project:
            project.import_files(file)
            _add_routing(project, name)
            project.forget_history()
        partial.replace(path)
    return path


def _add_routing(project: Project, name: str) -> None:
    if (dictionaries := _FOLDER / f"{name}-dictionaries.txt").is_file():
        with resources.as_file(dictionaries) as file:
            project.routing.import_rules(file)
        tasks = (_FOLDER / f"{name}-tasks.txt").read_text(encoding="utf-8")
        project.routing.set_examples(tasks.splitlines())
