"""The commands `train`, `tag` and `evaluate`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Option, confirm

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.corpus.scores import Score, total
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _, ngettext


def train(
    source: options.SourcePath,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="MODEL", help=_("The model file to write."))],
    model: Annotated[
        str,
        Option(metavar="KIND", help=_("hmm, crf, bilstm, bilstm-crf, encoder or segmenter.")),
    ] = "crf",
    dev: Annotated[
        str | None, Option(metavar="SOURCE", help=_("The passages to stop early on."))
    ] = None,
    base: Annotated[
        str | None, Option(metavar="NAME", help=_("A pretrained encoder, by name or folder."))
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help=_("Word vectors for a BiLSTM to start from."))
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**31 - 1)] = 0,
    batch_size: Annotated[int | None, Option(min=1, help=_("For neural models."))] = None,
    learning_rate: Annotated[
        float | None, Option(min=1e-8, max=1, help=_("For neural models."))
    ] = None,
    epochs: Annotated[int | None, Option(min=1, help=_("The most to run."))] = None,
    download: Annotated[
        bool, Option("--download", help=_("Fetch the default encoder without asking."))
    ] = False,
    part: options.Part = None,
) -> None:
    from tlpdesk.formats.atomic import check_writable, refuse_overwriting
    from tlpdesk.location import Location
    from tlpdesk.models.advice import warnings
    from tlpdesk.models.split import Side
    from tlpdesk.project.source import Source
    from tlpdesk.taggers import model as models
    from tlpdesk.taggers.base import Settings, TrainingData
    from tlpdesk.taggers.registry import find_kind

    kind = find_kind(model)
    inputs = [*Location.of(source).files, *Location.of(dev or source).files]
    refuse_overwriting(out, [*inputs, vectors] if vectors else inputs)
    check_writable(out)
    if (
        (base and kind.name != "encoder")
        or (vectors and not kind.takes_vectors)
        or (not kind.neural and (batch_size or learning_rate or epochs))
    ):
        say(
            _(
                "Some of these options are for other kinds of model, and {kind} ignores them."
            ).format(kind=kind.name)
        )
    found = Source(source, reading)
    corpus = found.corpus(words=kind.segments, side=Side(part) if part else None)
    held_out = []
    if dev:
        held_out = Source(dev, found.options, found.notices).corpus(words=kind.segments).samples
        if not held_out:
            raise UserError(
                _("{path} has no finished passage to validate on.").format(path=Location.of(dev))
            )
    elif part == "train":
        held_out = found.corpus(words=kind.segments, side=Side.DEV).samples
    say(*dict.fromkeys(found.notices))
    if corpus.samples and not kind.segments:
        say(*warnings(corpus.samples, corpus.disputed, [kind], scored=False))
    # Naming a model is asking for it. The default one is fetched only with consent.
    download = download or base is not None
    if kind.name == "encoder" and not download:
        download = _consent_to_default([sample.text for sample in corpus.samples])
    file = str(vectors) if vectors else None
    settings = Settings(seed, batch_size, learning_rate, epochs, base, download, file)
    with progress_bar(_("Training")) as progress:
        data = TrainingData(corpus.samples, held_out, corpus.lexicon, corpus.relation_types)
        trained = models.train(kind.name, data, settings, progress)
        trained.save(out)
    count = len(corpus.samples)
    done = ngettext("Trained {name} on {n:,} passage.", "Trained {name} on {n:,} passages.", count)
    say(done.format(name=trained.name, n=count))


def _consent_to_default(texts: list[str]) -> bool:
    from tlpdesk.taggers import pretrained

    pretrained.require_installed()
    name = pretrained.default_base(texts)
    if pretrained.is_available(name):
        return False
    question = _("The encoder starts from {name}, which is not on this PC.").format(name=name)
    if sys.stdin.isatty() and confirm(
        f"{question} " + _("Download it from huggingface.co?"), err=True
    ):
        return True
    remedy = _("Pass --download to fetch it from huggingface.co, or --base with a folder.")
    raise UserError(f"{question} {remedy}")


def tag(
    model: options.ModelPath,
    source: options.SourcePath,
    reading: ReadOptions,
    out: Annotated[Path, Option(metavar="FILE", help=_("The JSONL file to write."))],
    keep_spans: Annotated[
        bool, Option("--keep-spans", help=_("Predict only relations, between the input's spans."))
    ] = False,
) -> None:
    from tlpdesk.models.streaming import all_cores
    from tlpdesk.project.source import Source, tag_file

    found = Source(source, reading)
    with progress_bar(_("Tagging")) as progress:
        summary = tag_file(model, found, out, progress, workers=all_cores(), keep_spans=keep_spans)
    say(summary)


def evaluate(
    model: options.ModelPath,
    source: options.SourcePath,
    reading: ReadOptions,
    as_json: options.Json = False,
    part: options.Part = None,
) -> None:
    from tlpdesk.models.advice import disputed_notice, picked_among, picked_notice
    from tlpdesk.models.grids import RELATION_TITLES
    from tlpdesk.models.split import Side
    from tlpdesk.models.trial import outcomes_of, relation_scores_of, scores_of
    from tlpdesk.project.source import Source
    from tlpdesk.taggers.model import load

    loaded = load(model)
    found = Source(source, reading)
    corpus = found.corpus(words=loaded.kind.segments, side=Side(part) if part else None)
    say(*found.notices, *([disputed_notice(corpus.disputed)] if corpus.disputed else []))
    if not corpus.samples:
        raise UserError(
            _("{path} has no finished passage to score on.").format(path=found.location)
        )
    outcomes = outcomes_of(loaded, corpus.samples)
    scores = scores_of(loaded.kind, [(outcome.gold, outcome.predicted) for outcome in outcomes])
    relations, given_spans = relation_scores_of(loaded, outcomes)
    unknown = [label for label in scores if label not in loaded.labels]
    unknown += [name for name in relations if name not in loaded.relation_types]
    if unknown and not loaded.kind.segments:
        say(
            _("The model never learnt these labels: {names}.").format(names=", ".join(unknown[:12]))
        )
    if not loaded.relation_types and any(own.annotation.relations for own in corpus.samples):
        say(_("The model knows no relations, so those here are not scored."))
    if (picked := picked_among(corpus.samples)).part:
        say(picked_notice(picked))
    if as_json:
        counts = {"passages": len(outcomes), "picked": picked.part}
        result = {"model": loaded.name, **counts, **_as_dict(scores, "labels")}
        if relations:
            given = {"given_spans": _as_dict(given_spans, "types")}
            result["relations"] = _as_dict(relations, "types") | given
        print(json.dumps(result, indent=2))
        return
    _print_scores(_("Label"), scores)
    for title, own in zip(RELATION_TITLES.values(), (relations, given_spans), strict=True):
        if own:
            print()
            _print_scores(title, own)


def _as_dict(scores: Mapping[str, Score], name: str) -> dict[str, object]:
    each = {label: score.as_dict() for label, score in scores.items()}
    return {**total(scores.values()).as_dict(), name: each}


def _print_scores(title: str, scores: Mapping[str, Score]) -> None:
    from tlpdesk.models.grids import SCORE_COLUMNS, score_cells

    named = [*scores.items(), (_("All"), total(scores.values()))]
    print_table([title, *SCORE_COLUMNS], [[name, *score_cells(score)] for name, score in named])
