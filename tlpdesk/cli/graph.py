"""The command `graph`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _

if TYPE_CHECKING:
    from tlpdesk.graph.values import Answer

_CHOICES = 20


def graph(
    source: options.SourcePath,
    reading: ReadOptions,
    find: Annotated[str, Option(metavar="TEXT", help=_("A name, or a short question."))] = "",
    out: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the facts, or those found, to a file."))
    ] = None,
    as_json: options.Json = False,
    format: Annotated[
        Literal["csv", "graphml", "turtle", "neo4j"] | None,
        Option(help=_("Normally the suffix of --out decides.")),
    ] = None,
    path_to: Annotated[
        str, Option(metavar="NAME", help=_("Find paths from the node of --find to this one."))
    ] = "",
    head: Annotated[str, Option(help=_("List the facts whose head holds these words."))] = "",
    tail: Annotated[str, Option(help=_("List the facts whose tail holds these words."))] = "",
    relation: Annotated[list[str] | None, Option(help=_("Only this relation type."))] = None,
    label: Annotated[list[str] | None, Option(help=_("Only facts with this label."))] = None,
    status: Annotated[
        Literal["any", "confirmed", "unconfirmed", "rejected"], Option(help=_("Only such facts."))
    ] = "any",
    confidence: Annotated[
        float, Option(min=0, max=1, help=_("The least confidence of an unconfirmed fact."))
    ] = 0,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help=_("Only documents with this value."))
    ] = None,
    limit: Annotated[int, Option(min=0, help=_("The most facts to print. 0 prints all."))] = 50,
    triples: Annotated[
        Path | None, Option("--import", metavar="FILE", help=_("First add a CSV file's triples."))
    ] = None,
) -> None:
    import msgspec

    from tlpdesk.corpus.people import name_key
    from tlpdesk.graph.picture import Focus
    from tlpdesk.graph.values import Filter
    from tlpdesk.project.source import Source

    if path_to and not find:
        raise UserError(_("Name the node where the paths start with --find."))
    if (find and (head or tail)) or (out and path_to):
        raise UserError(_("Use --head and --tail without --find, and --out without --path-to."))
    meta = tuple((pair.partition("=")[0], pair.partition("=")[2]) for pair in where or ())
    wanted = Filter(status, confidence, tuple(label or ()), tuple(relation or ()), meta)
    found = Source(source, reading)
    with progress_bar(_("Reading the graph")) as progress, found.project() as project:
        own, most = project.graph, limit or None
        own.progress = progress
        say(*found.notices, *([own.import_triples(triples, reading.encoding)] if triples else []))
        summary = own.summary(wanted)
        columns = [name for names in project.passages.sources().values() for name in names]
        _check(wanted.relations, summary.relations, "--relation")
        parents = {name[:at] for name in summary.labels for at, c in enumerate(name) if c == "/"}
        _check(wanted.labels, (*summary.labels, *sorted(parents)), "--label")
        _check(tuple(column for column, _value in meta), tuple(dict.fromkeys(columns)), "--where")
        for column, value in meta:
            if name_key(value) not in map(name_key, own.values(column, None)):
                _check((value,), tuple(own.values(column, _CHOICES)), f"--where {column}")
        if out:
            inputs = [*found.location.files, *filter(None, [triples])]
            say(own.export(out, format, wanted, find, (head, "", tail), inputs))
        if path_to:
            ends = tuple(own.node(name, wanted).key for name in (find, path_to))
            answer = own.picture(Focus(nodes=ends), wanted).answer
        elif find:
            answer = own.ask(find, wanted, most)
        else:
            answer = own.facts(head, "", tail, wanted, most)
    if as_json:
        whole = {"graph": summary} | msgspec.structs.asdict(answer)
        print(msgspec.json.format(msgspec.json.encode(whole).decode()))
    elif not out:
        words = _("Nodes: {s.nodes:,}. Facts: {s.facts:,}, of them unconfirmed: {s.unconfirmed:,}.")
        say(words.format(s=summary))
        if not summary.facts:
            say(_("Facts come from relations. Label some, or tag with a model of them."))
        _print(answer)
    elif answer.message:
        say(answer.message)


def _check(given: tuple[str, ...], known: tuple[str, ...], option: str) -> None:
    for name in (name for name in given if name not in known):
        words = _("There is no “{name}” for {option}. The choices are: {names}.")
        raise UserError(words.format(name=name, option=option, names=", ".join(known) or "-"))


def _print(answer: "Answer") -> None:
    from tlpdesk.graph import wording

    for line in filter(None, (wording.reading(answer), answer.message)):
        print(line)
    for heading, facts in wording.grouped(answer):
        print(f"\n{heading}")
        for name, fact in facts:
            print(f"  {name}  ({wording.support(fact)})")
            if fact.example:
                words = f"{wording.quoted(fact.example, 60)}  [{fact.example.source}]"
                print("      " + words.lstrip())
    if answer.total > len(answer.facts):
        say(
            _("Shown: {n:,} of {total:,}. See --limit.").format(
                n=len(answer.facts), total=answer.total
            )
        )
    if answer.near and not answer.answered:
        print(_("Similar names: {names}").format(names=", ".join(n.name for n in answer.near)))
