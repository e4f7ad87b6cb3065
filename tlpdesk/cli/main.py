"""The table of commands, and the one place where their errors are shown."""

import atexit
import gc
import io
import multiprocessing
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from tlpdesk.cli import (
    audit,
    classify,
    documents,
    explore,
    graph,
    models,
    replay,
    report,
    restore,
    route,
    search,
    stats,
    team,
    terms,
)
from tlpdesk.cli.console import say
from tlpdesk.cli.reading import with_reading
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.location import without_password


def open_window(project: Annotated[str | None, Argument(metavar="[PROJECT]")] = None) -> None:
    from tlpdesk.gui.app import run

    raise SystemExit(run(project))


def demo(sample: Annotated[Literal["welding", "maintenance"], Argument()] = "welding") -> None:
    from tlpdesk.project.samples import sample_project

    open_window(str(sample_project(sample)))


# Each command's name, function, summary and example.
COMMANDS: list[tuple[str, Callable[..., None], str, str]] = [
    ("open", open_window, _("Open the window. The word “open” may be left out."), "plant.tlp"),
    ("demo", demo, _("Open a copy of a sample project."), "maintenance"),
    (
        "import",
        documents.import_files,
        _("Add files to a project, all or nothing."),
        "plant.tlp orders.csv --text-column Description",
    ),
    (
        "export",
        documents.export,
        _("Write the corpus and the unlabelled text, or one layer."),
        "plant.tlp corpus.bio --by character",
    ),
    ("train", models.train, _("Train a model."), "plant.tlp --model crf --out plant.tlpmodel"),
    (
        "tag",
        models.tag,
        _("Run a model over text."),
        "plant.tlpmodel orders.csv --out tagged.jsonl",
    ),
    (
        "evaluate",
        models.evaluate,
        _("Score a model on labelled text."),
        "plant.tlpmodel test.jsonl --json",
    ),
    (
        "assign",
        team.assign,
        _("Share passages out, or show everyone's progress."),
        "plant.tlp ann bo --overlap 20%",
    ),
    (
        "pack",
        team.pack,
        _("Write one annotator's share as a project file."),
        "plant.tlp ann ann.tlp",
    ),
    (
        "merge",
        team.merge,
        _("Take packs back, or a newer pack into your own copy."),
        "plant.tlp ann.tlp bo.tlp",
    ),
    (
        "copy",
        team.copy,
        _("Copy a whole project, to a file or a server."),
        "plant.tlp postgresql://lead@server/plant",
    ),
    (
        "restore",
        restore.restore,
        _("List a project's backups, or restore one as a new file."),
        "plant.tlp --backup 2 --out yesterday.tlp",
    ),
    ("agree", team.agree, _("Measure how well the annotators agree."), "plant.tlp --json"),
    ("adjudicate", team.adjudicate, _("Settle passages by vote."), "plant.tlp --auto weighted"),
    (
        "replay",
        replay.replay,
        _("Write what would have been suggested for each labelled passage."),
        "train.jsonl --out suggested.jsonl",
    ),
    (
        "audit",
        audit.audit,
        _("Rank the corpus's likely mistakes."),
        "plant.tlp --out suspects.jsonl",
    ),
    ("graph", graph.graph, _("Query or export the knowledge graph."), "plant.tlp --find 检查等级"),
    (
        "terms",
        terms.terms,
        _("Mine terms, their variants and their hierarchy."),
        "orders.csv --out candidates.csv",
    ),
    ("search", search.search, _("Find passages."), 'plant.tlp "hydraulic leak"'),
    ("stats", stats.stats, _("Count words, before and after preprocessing."), "orders.csv --json"),
    (
        "embed",
        explore.embed,
        _("Train, query and compare word vectors."),
        "plant.tlp --out vectors.txt",
    ),
    (
        "cluster",
        explore.cluster,
        _("Group documents by subject."),
        "abstracts.jsonl --clusters 12 --out clusters.jsonl",
    ),
    (
        "route",
        route.route,
        _("Name the departments that should take each task."),
        'plant.tlp "焊缝探伤"',
    ),
    (
        "classify",
        classify.classify,
        _("Learn categories, and fill in the blanks."),
        "orders.csv --column Priority --out filled.jsonl",
    ),
    (
        "report",
        report.report,
        _("Rank what fails, how often and at what cost."),
        "plant.tlp --sum Cost --by Asset --out failures.xlsx",
    ),
]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tlpdesk {version('tlpdesk')}")
        raise SystemExit(0)


def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help=_("Print the version."))
    ] = False,
) -> None:
    """Options that come before any command."""


def _application() -> Typer:
    app = Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help=_("Turn technical text into labelled corpora and models, offline."))(_root)
    for name, function, summary, example in COMMANDS:
        epilog = "\b\n" + _("Example: {line}").format(line=f"tlpdesk {name} {example}")
        app.command(name, help=summary, epilog=epilog)(with_reading(function))
    return app


def main(arguments: list[str] | None = None) -> None:
    multiprocessing.freeze_support()
    atexit.register(gc.freeze)  # Looking for cycles as the process ends only costs time.
    # Our matrix products are small, and idle BLAS threads would take cores from other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Threads that spin while they wait slow torch to a crawl once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get the code page, which may have no Chinese.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    arguments = list(map(without_password, sys.argv[1:] if arguments is None else arguments))
    names = {command[0] for command in COMMANDS}
    if not arguments or (
        arguments[0] not in names
        and (
            arguments[0].lower().endswith(".tlp")
            or "://" in arguments[0]
            or Path(arguments[0]).is_file()
        )
    ):
        arguments = ["open", *arguments]
    try:
        _application()(arguments, prog_name="tlpdesk")
    except UserError as error:
        say(error)
        raise SystemExit(1) from None
