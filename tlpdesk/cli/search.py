"""The command `search`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.i18n import _

_WHERE = re.compile(r"(.+?)\s*((?:!=|[<>=~]).*)", re.DOTALL)
_LISTED = 20
_SOURCES = _(
    "Expand from these only: aliases, spellings, hierarchy, vectors, feedback, topics, similar."
)


def _condition(text: str) -> tuple[str, str]:
    if parts := _WHERE.fullmatch(text):
        return parts[1], parts[2]
    raise UserError(
        _("--where {text} is no condition. Write Asset=A or Cost>500.").format(text=text)
    )


def search(
    source: options.SourcePath,
    reading: ReadOptions,
    query: Annotated[str | None, Argument(metavar="[QUERY]", show_default=False)] = None,
    queries: Annotated[
        Path | None, Option(metavar="FILE", help=_("TREC topics, JSONL, CSV, or one a line."))
    ] = None,
    qrels: Annotated[
        Path | None, Option(metavar="FILE", help=_("Judgements, on which to score each method."))
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=_("The TREC run, or a query's hits as CSV."))
    ] = None,
    mode: Annotated[
        Literal["ranked", "exact", "phrase", "regex"], Option(help=_("How to match."))
    ] = "ranked",
    model: Annotated[Literal["bm25", "lm"], Option(help=_("How to rank."))] = "bm25",
    no_expand: Annotated[
        bool, Option("--no-expand", help=_("Use only the query's words."))
    ] = False,
    expand: Annotated[str | None, Option(metavar="A,B", help=_SOURCES)] = None,
    without: Annotated[
        list[str] | None, Option(metavar="WORD", help=_("Leave out this added word."))
    ] = None,
    threshold: Annotated[
        float | None, Option(help=_("The least cosine of a word that the vectors add."))
    ] = None,
    sort: Annotated[
        Literal["document", "left", "match", "right"], Option(help=_("A concordance's order."))
    ] = "document",
    label: Annotated[str, Option(help=_("Only passages with this label."))] = "",
    annotator: Annotated[str, Option(help=_("Only passages that this person worked on."))] = "",
    state: Annotated[
        Literal["todo", "draft", "done", "skipped", "disputed"] | None,
        Option(help=_("Only passages in this state.")),
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help=_("Also with != < <= > >= or ~."))
    ] = None,
    limit: Annotated[
        int | None, Option(min=0, help=_("How many hits: 20 on screen, and 0 for all."))
    ] = None,
    json: options.Json = False,
) -> None:
    import msgspec

    from tlpdesk.corpus.annotation import State
    from tlpdesk.formats.atomic import check_writable, refuse_overwriting, replacing
    from tlpdesk.formats.trec import read_judgements, read_queries, write_run
    from tlpdesk.project.source import Source
    from tlpdesk.search import listing
    from tlpdesk.search.evaluation import quality_grid
    from tlpdesk.search.request import DEFAULT_SOURCES, THRESHOLD, Filter, Request

    if (query is None) == (queries is None):
        raise UserError(_("Give either a QUERY, or a file of them with --queries."))
    if qrels and not queries:
        raise UserError(_("--qrels needs the queries that were judged. Give them with --queries."))
    sources = DEFAULT_SOURCES if expand is None else tuple(expand.replace(",", " ").split())
    request = Request(
        "?" if query is None else query,
        mode,
        model,
        () if no_expand else sources,
        tuple(without or ()),
        THRESHOLD if threshold is None else threshold,
        sort,
    )
    request.check()
    wanted = Filter(label, state and State(state), annotator, tuple(map(_condition, where or ())))
    found = Source(source, reading)
    if out:
        refuse_overwriting(out, [*found.location.files, *filter(None, (queries, qrels))])
        check_writable(out)
    asked = read_queries(InputFile(queries, notices=found.notices)) if queries else {}
    relevant = read_judgements(InputFile(qrels)) if qrels else {}
    with found.project() as project:
        if not found.is_project:
            project.search.index_file = None
        with progress_bar(_("Searching")) as progress:
            if not queries:
                hits = project.search.find(request, wanted, progress)
            elif qrels:
                measured = project.search.measure(asked, relevant, request, wanted, progress)
            writes_run = queries and (out or not qrels)
            run = project.search.run(asked, request, wanted, progress) if writes_run else None
        say(*found.notices)
        if run is not None:
            with replacing(out or Path("-")) as stream:
                write_run(run, stream)
        if qrels and json:
            print(msgspec.json.encode(measured).decode())
        elif qrels:
            grid = quality_grid(measured)
            print_table(grid.header, grid.rows)
        if queries:
            return
        most = (None if out else _LISTED) if limit is None else limit or None
        lines = listing.lines(hits, project.passages.get, most)
        if out or json:
            with replacing(out or Path("-")) as stream:
                as_json = json or (out and out.suffix.lower() == ".jsonl")
                stream.write((listing.jsonl if as_json else listing.sheet)(lines))
        else:
            sys.stdout.writelines(map(listing.plain, lines))
        say(*listing.remarks(hits))
        if most and len(hits) > most:
            say(_("The first {n:,} are shown. --limit 0 shows all.").format(n=most))
