"""The command `audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import progress_bar, say
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _


def audit(
    source: options.SourcePath,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="FILE", help=_("The JSONL file to write."))],
    seed: Annotated[int, Option(help=_("Decides the folds of the cross-validation."))] = 0,
) -> None:
    import msgspec

    from tlpdesk.corpus.annotation import State
    from tlpdesk.formats.atomic import refuse_overwriting, replacing
    from tlpdesk.models.advice import disputed_notice
    from tlpdesk.project.source import Source
    from tlpdesk.suggest.audit_fix import WORTH_A_LOOK

    found = Source(source, reading)
    refuse_overwriting(out, found.location.files)
    with (
        progress_bar(_("Auditing")) as progress,
        found.project() as project,
        replacing(out) as stream,
    ):
        lines = project.audit.ranking(progress, seed=seed)
        stream.write(msgspec.json.Encoder().encode_lines(lines))
        disputed = project.passages.tally().of(State.DISPUTED)
    say(*found.notices, *([disputed_notice(disputed)] if disputed else []))
    suspect = sum(line["chance"] >= WORTH_A_LOOK for line in lines)
    words = (
        _("Documents ranked: {n:,}. Worth a look: the first {suspect:,}.")
        if suspect
        else _("Documents ranked: {n:,}. None stands out. The audit finds little in a few dozen.")
    )
    say(words.format(n=len(lines), suspect=suspect))
