"""The command `terms`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _

if TYPE_CHECKING:
    from tlpdesk.project.project import Project
    from tlpdesk.terms.listing import Listing
    from tlpdesk.terms.proposals import Group

Show = Literal["candidates", "variants", "hierarchy", "dictionary", "dismissed", "occurrences"]
_LISTED = 30


def terms(
    source: options.SourcePath,
    reading: ReadOptions,
    show: Annotated[Show | None, Option(help=_("What to list: normally candidates."))] = None,
    term: Annotated[
        str | None, Option(metavar="TEXT", help=_("The one term to show or to edit."))
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the list as CSV or JSONL."))
    ] = None,
    limit: Annotated[
        int | None, Option(min=0, help=_("How many rows: 30 on screen, and 0 for all."))
    ] = None,
    json: options.Json = False,
    import_list: Annotated[
        Path | None,
        Option("--import", metavar="FILE", help=_("A word list, or CSV, jieba or Nestor terms.")),
    ] = None,
    accept: Annotated[
        list[str] | None, Option(metavar="TEXT", help=_("Add this to the dictionary."))
    ] = None,
    dismiss: Annotated[
        list[str] | None, Option(metavar="TEXT", help=_("Never propose this candidate again."))
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="TEXT", help=_("Take this out of the dictionary."))
    ] = None,
    label: Annotated[str | None, Option(help=_("The label for --accept or --term."))] = None,
    aliases: Annotated[
        str | None, Option(metavar="A;B", help=_("Set all the aliases of --term."))
    ] = None,
    broader: Annotated[
        str | None, Option(metavar="A;B", help=_("Set all the broader terms of --term."))
    ] = None,
    confirm: Annotated[
        Literal["variants", "hierarchy"] | None,
        Option(help=_("Accept what is ticked there, for --term or for all.")),
    ] = None,
    export: Annotated[Path | None, Option(metavar="FILE", help=_("Write the dictionary."))] = None,
    format: Annotated[
        Literal["csv", "jieba", "nestor"] | None, Option(help=_("The format of --export."))
    ] = None,
    export_corpus: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the corpus with aliases replaced."))
    ] = None,
) -> None:
    from tlpdesk.formats.atomic import check_writable, refuse_overwriting
    from tlpdesk.project.source import Source

    edits = aliases is not None or broader is not None or (label is not None and not accept)
    if (edits or show == "occurrences") and not term:
        raise UserError(_("Name the term with --term."))
    if format and not export:
        raise UserError(_("--format is for --export. Use --input-format for the SOURCE."))
    found = Source(source, reading)
    for target in filter(None, (out, export, export_corpus)):
        refuse_overwriting(target, [*found.location.files, *filter(None, [import_list])])
        check_writable(target)
    changes = import_list or accept or dismiss or remove or edits or confirm
    lists = show or out or json or not (changes or export or export_corpus)
    if changes and not (found.is_project or lists or export or export_corpus):
        raise UserError(
            _("A file keeps no dictionary. Add --export FILE, or import the text into a project.")
        )
    said: list[object] = []
    try:
        with found.project() as project, progress_bar(_("Mining")) as progress:
            mining = project.mining
            mining.progress = progress
            said += [project.terms.import_list(import_list)] if import_list else []
            said += [mining.accept(*accept, label=label)] if accept else []
            said += [mining.dismiss(*dismiss)] if dismiss else []
            said += [_remove(project, remove)] if remove else []
            said += [_edit(project, term, label, aliases, broader)] if edits and term else []
            said += [_confirm(project, confirm, term)] if confirm else []
            said += [project.terms.export_list(export, format)] if export else []
            said += [mining.export_corpus(export_corpus)] if export_corpus else []
            listing = _listing(project, show or _default(term), term) if lists else None
            coverage = mining.coverage() if lists else None
    finally:
        say(*found.notices, *said)
    if listing:
        _put(listing, out, limit, as_json=json)
        say(coverage)


def _default(term: str | None) -> Show:
    return "variants" if term else "candidates"


def _remove(project: "Project", texts: list[str]) -> object:
    from tlpdesk.text.characters import fold

    known = {fold(term.text) for term in project.terms}
    if missing := [text for text in texts if fold(text) not in known]:
        message = _("“{text}” is not a term. --show dictionary lists them.")
        raise UserError(message.format(text=missing[0]))
    return project.terms.remove(*texts)


def _edit(
    project: "Project", text: str, label: str | None, aliases: str | None, broader: str | None
) -> object:
    from tlpdesk.corpus.lexicon import Term
    from tlpdesk.formats.wordlist import split_list
    from tlpdesk.terms.dictionary import Dictionary

    old = Dictionary(project.terms).find(text)
    new = Term(
        old.text,
        old.label if label is None else label or None,
        old.aliases if aliases is None else split_list(aliases),
        old.broader if broader is None else split_list(broader),
    )
    return project.terms.edit(old.text, new)


def _groups(project: "Project", show: str, term: str | None) -> list["Group"]:
    if show == "variants":
        return project.mining.variants(term)
    return project.mining.hierarchy(term)


def _confirm(project: "Project", show: str, term: str | None) -> object:
    """Nobody has looked at what is not ticked, so it stays open."""
    from msgspec.structs import replace

    groups = [
        replace(group, options=tuple(option for option in group.options if option.ticked))
        for group in _groups(project, show, term)
        if group.ticked
    ]
    if not groups:
        return _("Nothing is ticked there.")
    mining = project.mining
    return (mining.confirm_variants if show == "variants" else mining.confirm_narrower)(*groups)


def _listing(project: "Project", show: Show, term: str | None) -> "Listing":
    from tlpdesk.terms import listing
    from tlpdesk.terms.dictionary import Dictionary

    mining = project.mining
    if show in ("variants", "hierarchy"):
        return listing.of_groups(_groups(project, show, term), narrower=show == "hierarchy")
    named = Dictionary(project.terms).find(term or "")
    if show == "occurrences":
        return listing.of_occurrences(mining.occurrences(named.text, *named.aliases))
    if show == "dictionary":
        return listing.of_terms(own for own in project.terms if not term or own == named)
    found = mining.candidates() if show == "candidates" else mining.dismissed()
    return listing.of_candidates(found, term or "")


def _put(listing: "Listing", out: Path | None, limit: int | None, *, as_json: bool) -> None:
    from tlpdesk.formats.atomic import replacing

    total = len(listing.rows)
    most = (None if out or as_json else _LISTED) if limit is None else limit or None
    listing = listing._replace(rows=listing.rows[:most])
    if out or as_json:
        as_json = as_json or bool(out and out.suffix.lower() in (".jsonl", ".json"))
        with replacing(out or Path("-")) as stream:
            stream.write(listing.jsonl() if as_json else listing.sheet())
    elif total:
        header, *rows = listing.padded()
        print_table(header, rows)
    if not total:
        say(_("There is nothing to list."))
    elif most and total > most:
        say(
            _("The first {n:,} of {total:,} are shown. --limit 0 shows all.").format(
                n=most, total=total
            )
        )
