"""The command `replay`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _
from tlpdesk.progress import Update


def replay(
    source: options.SourcePath,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="FILE", help=_("The JSONL file to write."))],
    base: Annotated[
        str | None, Option(metavar="NAME", help=_("A pretrained encoder, by name or folder."))
    ] = None,
) -> None:
    from tlpdesk.corpus.annotation import State
    from tlpdesk.corpus.record import Record
    from tlpdesk.formats.atomic import check_writable, refuse_overwriting, replacing
    from tlpdesk.formats.writers import WriteOptions, find_writer
    from tlpdesk.project.source import Source
    from tlpdesk.suggest.encoding import Encoder
    from tlpdesk.suggest.learner import Learner
    from tlpdesk.suggest.replaying import Replay
    from tlpdesk.text.words import plain_words

    found = Source(source, reading)
    refuse_overwriting(out, found.location.files)
    check_writable(out)
    writer = find_writer(out, None)
    with progress_bar(_("Replaying")) as progress:
        # A fault in the last line should not wait for all the learning before it.
        records = list(found.texts(annotated=True))
        states = {part.annotation.state for r in records if not r.model for part in r.parts}
        if State.DONE not in states:
            message = _("{path} has no finished passage to learn from. Replay needs labelled text.")
            raise UserError(message.format(path=found.location))
        # Naming a model is asking for it.
        learner = Learner(Encoder(base, True, progress) if base else None)
        if found.is_project:
            with found.project() as project:
                learner.set_lexicon(project.terms.lexicon())

        def reported() -> Iterator[Record]:
            for number, record in enumerate(records):
                progress(Update(number / len(records), _("Replaying")))
                yield record

        walk = Replay(learner)
        with replacing(out) as stream:
            written = writer.write(walk(reported()), stream, WriteOptions(plain_words))
    summary = _(
        "Spans labelled: {labelled:,}. Suggested: {suggested:,}, and {right:,} of those exactly "
        "right."
    ).format(labelled=walk.labelled, suggested=walk.suggested, right=walk.right)
    say(summary, *found.notices, *written.notices)
