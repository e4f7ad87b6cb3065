"""The commands `embed` and `cluster`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

from typer import Option

from tlpdesk.cli import options
from tlpdesk.cli.console import print_table, progress_bar, say
from tlpdesk.errors import UserError
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.i18n import _, ngettext

if TYPE_CHECKING:
    from tlpdesk.project.explore import Explore
    from tlpdesk.project.explore_study import Study
    from tlpdesk.vectors.spec import Spec

_NAMES = _(
    "bag, tfidf, lsa, skipgram, cbow, fasttext, a vector file, or a BERT model's folder or name. "
    "A+B concatenates, and retrofit:A retrofits."
)
_PASSAGE_SHOWN = 100

Column = Annotated[str, Option(metavar="NAME", help=_("The metadata that holds the subjects."))]
Seed = Annotated[int, Option(min=0, max=2**31 - 1)]
Trained = Annotated[
    int | None, Option(help=_("For trained vectors. Normally it follows the text."))
]


def embed(
    source: options.SourcePath,
    reading: ReadOptions,
    using: Annotated[
        list[str] | None, Option(metavar="NAME", help=_NAMES + " " + _("Repeat it to compare."))
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the word vectors: binary if named .bin."))
    ] = None,
    word: Annotated[str | None, Option(help=_("List this word's nearest words."))] = None,
    context: Annotated[
        bool, Option("--context", help=_("With --word: the words that it occurs with."))
    ] = False,
    analogy: Annotated[
        tuple[str, str, str] | None, Option(metavar="A B C", help=_("A is to B as C is to what?"))
    ] = None,
    blank: Annotated[
        str | None, Option(help=_("Have BERT fill in this sentence's [MASK]."))
    ] = None,
    sentence: Annotated[str | None, Option(help=_("List its nearest passages."))] = None,
    how: Annotated[
        Literal["average", "sum", "wmd"], Option(help=_("How --sentence uses word vectors."))
    ] = "average",
    find: Annotated[
        str | None, Option(metavar="WORDS", help=_("List documents about “pump:2, leak”."))
    ] = None,
    related: Annotated[
        str | None,
        Option(metavar="ID", help=_("List documents like this one or, with --column, subjects.")),
    ] = None,
    count: Annotated[int, Option(min=1, max=1000, help=_("How many to list."))] = 10,
    column: Column = "",
    clusters: Annotated[int | None, Option(metavar="K", help=_("Score so many clusters."))] = None,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help=_("Word pairs with people's scores."))
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the comparison as a web page."))
    ] = None,
    dimensions: Trained = None,
    window: Trained = None,
    negatives: Trained = None,
    epochs: Trained = None,
    min_count: Trained = None,
    seed: Seed = 0,
    as_json: options.Json = False,
) -> None:
    from tlpdesk.project.explore_advice import findings
    from tlpdesk.vectors.spec import Settings, parse_spec, titles

    questions: list[tuple[object, Callable[[Study, Spec], Sequence[Any]]]] = [
        (
            word,
            lambda s, r: s.nearest_words(r, word or "", count, "context" if context else "target"),
        ),
        (analogy, lambda s, r: s.analogy(r, *analogy, count) if analogy else []),
        (blank, lambda s, r: s.fill_blank(r, blank or "", count)),
        (sentence, lambda s, r: s.nearest_passages(r, sentence or "", count, how)),
        (find, lambda s, r: s.find_documents(r, find or "", count)),
        (
            related,
            lambda s, r: (
                s.nearest_subjects(r, related or "", column, count)
                if column
                else s.related(r, related or "", count)
            ),
        ),
    ]
    asked = [ask for given, ask in questions if given is not None]
    is_measured = bool(report or pairs or clusters is not None or (column and related is None))
    if len(asked) + is_measured > 1:
        raise UserError(_("Ask one question at a time, or compare the scores."))
    if (context and word is None) or (how != "average" and sentence is None):
        raise UserError(_("--context goes with --word, and --how with --sentence."))
    settings = Settings(dimensions, window, negatives, epochs, min_count, seed)
    names = using or (["skipgram"] if out or settings != Settings() else [])
    specs = list(dict.fromkeys(parse_spec(name, settings) for name in names))
    if out and len(specs) > 1:
        raise UserError(_("--out writes one representation. Give --using once."))
    with _studying(source, reading, specs) as study:
        specs = specs or study.representations()
        for target in filter(None, [out, report]):
            study.check_target(target, specs, pairs)
        if out:
            say(_("Wrote the vectors of {n:,} words.").format(n=study.export(specs[0], out)))
        answers = _answers(study, specs, asked[0]) if asked else None
        comparison = None
        if is_measured or not (asked or out):
            comparison = study.compare(specs, column, clusters, pairs, seed)
            if not any(own.cost for own in comparison.scores):
                notes = (note for own in comparison.scores for note in own.notes)
                raise UserError("\n".join(dict.fromkeys(notes)) or _("Name one with --using."))
            if report:
                study.write_report(report, comparison)
    if comparison:
        say(*(f"{own.spec.title}: {note}" for own in comparison.scores for note in own.notes))
    if as_json and comparison:
        _print_json(dict(zip(titles(specs), comparison.scores, strict=True)))
    elif as_json and answers:
        _print_json(answers)
    elif comparison:
        grid = comparison.overview()
        print_table(grid.header, grid.rows)
        say(*findings(comparison.scores))
    elif answers:
        _print_answers(answers)


def _answers(
    study: "Study", specs: Sequence["Spec"], ask: Callable[["Study", "Spec"], Sequence[Any]]
) -> dict[str, Sequence[Any]]:
    """One representation's having no answer is a message, unless none has one."""
    from tlpdesk.vectors.spec import titles

    answers, faults = {}, []
    for title, spec in zip(titles(specs), specs, strict=True):
        try:
            answers[title] = ask(study, spec)
        except UserError as error:
            faults.append(str(error))
    if not answers:
        raise UserError("\n".join(dict.fromkeys(faults)) or _("Name one with --using."))
    say(*dict.fromkeys(faults))
    return answers


def _print_answers(answers: dict[str, Sequence[Any]]) -> None:
    """Words stand side by side. Passages are too wide for that."""
    from tlpdesk.vectors.results import Hit, Neighbour

    if not any(isinstance(found, Hit) for own in answers.values() for found in own):
        columns = (
            [f"{a.word if isinstance(a, Neighbour) else a.name} {a.score:.2f}" for a in own]
            for own in answers.values()
        )
        rows = zip_longest(*columns, fillvalue="")
        print_table(["", *answers], [[str(n), *row] for n, row in enumerate(rows, 1)])
        return
    for title, hits in answers.items():
        print(title)
        for hit in hits:
            text = "".join(c if c.isprintable() else " " for c in hit.text[:_PASSAGE_SHOWN])
            print(f"  {hit.score:.3f}  {hit.document}  {text}")


def _print_json(value: object) -> None:
    import json

    from msgspec import to_builtins

    print(json.dumps(to_builtins(value), indent=2))


@contextmanager
def _studying(source: str, reading: ReadOptions, specs: Sequence["Spec"]) -> Iterator["Study"]:
    """Naming a model in the command is asking for it. One that a project names is not fetched."""
    from tlpdesk.project.explore_source import study_of
    from tlpdesk.project.source import Source

    found = Source(source, reading)
    with progress_bar(_("Reading")) as progress, study_of(found, specs) as study:
        study.progress = progress
        for spec in specs:
            study.download(spec)
        yield study
    say(*dict.fromkeys(found.notices))


def cluster(
    source: options.SourcePath,
    reading: ReadOptions,
    clusters: Annotated[int, Option(metavar="K", help=_("How many clusters to make."))],
    out: Annotated[Path, Option(metavar="FILE", help=_("The JSONL file to write."))],
    base: Annotated[
        str | None,
        Option(
            metavar="NAME", help=_("Add a pretrained model, by name or folder, or a vector file.")
        ),
    ] = None,
    using: Annotated[str | None, Option(metavar="NAME", help=_NAMES)] = None,
    column: Column = "",
    save: Annotated[
        str | None, Option(metavar="COLUMN", help=_("Also put them in the project's metadata."))
    ] = None,
    seed: Seed = 0,
    as_json: options.Json = False,
) -> None:
    from msgspec import json

    from tlpdesk.formats.atomic import replacing
    from tlpdesk.project.source import Source
    from tlpdesk.vectors.spec import Settings, Spec, parse_spec, pretrained_spec

    if save is not None and not Source(source).is_project:
        raise UserError(_("--save needs a project. Import the file into one first."))
    named = [parse_spec(using, Settings(seed=seed))] if using else []
    added = [pretrained_spec(base)] if base else []
    with _studying(source, reading, named + added) as study:
        study.check_target(out, named + added)
        parts = (*(named or [study.for_subjects()]), *added)
        spec = Spec("concat", parts=parts) if added else parts[0]
        found = study.cluster(spec, clusters, column, seed)
        numbered = zip(study.given_ids(), found.numbers, strict=True)
        lines = [{"id": id_, "cluster": number} for id_, number in numbered]
        if save is not None:
            cast("Explore", study).save_clusters(found, save)
        with replacing(out) as stream:
            stream.write(json.Encoder().encode_lines(lines))
    if as_json:
        _print_json(found)
    else:
        say(
            *(
                f"{c.number:4} {len(c.documents):8,}  {', '.join(c.keywords)}"
                for c in found.clusters
            )
        )
    made = len(found.clusters)
    done = ngettext("Made {n:,} cluster by {name}.", "Made {n:,} clusters by {name}.", made)
    say(done.format(n=made, name=spec.title))
    if found.blank:
        say(_("Documents with no known word, placed anywhere: {n:,}.").format(n=found.blank))
    if found.v_measure is not None:
        scores = _("Homogeneity {0:.3f}, completeness {1:.3f}, V-measure {2:.3f}.")
        say(scores.format(found.homogeneity, found.completeness, found.v_measure))
