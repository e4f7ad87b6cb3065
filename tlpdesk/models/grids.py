"""The tables of the Models screen as plain values, which the report and the CSV files share."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import PureWindowsPath
from string import ascii_uppercase

from tlpdesk.corpus.annotation import Example
from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.scheme import Label
from tlpdesk.corpus.scores import Score, percent, total
from tlpdesk.corpus.tags import OUTSIDE
from tlpdesk.i18n import _, pgettext
from tlpdesk.models import analysis
from tlpdesk.models.robustness import CHANGES
from tlpdesk.models.run import WORDS, Details, Outcome, Run
from tlpdesk.models.split import PASSAGES, Side, split_counts
from tlpdesk.taggers.registry import KINDS

_NONE = "–"
SCORE_COLUMNS = (_("Precision"), _("Recall"), _("F1"), _("Support"))
# The two ways of scoring relations, by whether gold's spans are given.
RELATION_TITLES = {False: _("Relations, end to end"), True: _("Relations, given the gold spans")}


def score_cells(score: Score) -> list[str]:
    return [*map(percent, (score.precision, score.recall, score.f1)), f"{score.support:,}"]


def _duration(seconds: float) -> str:
    if seconds < 120:
        return _("{n:.1f} s").format(n=seconds)
    return _("{n:.0f} min").format(n=seconds / 60)


def runs_grid(runs: Sequence[Run]) -> Grid[Outcome]:
    relating = any(run.relations for run in runs)
    picking = any(run.picked for run in runs)
    grid = Grid[Outcome](
        _("Runs"),
        [
            *(_("Run"), _("F1"), _("95% interval"), _("Precision"), _("Recall")),
            *([_("Relations F1")] if relating else []),
            *(_("Trained on"), _("Tested on")),
            *([_("Picked")] if picking else []),
            *(_("Time"), _("Characters/s"), _("Size"), _("Checks")),
        ],
    )
    sets = list(dict.fromkeys(run.test_set for run in runs if run.scores))
    for run in runs:
        # Runs with the same letter were scored on the same passages and labels.
        letter = (
            f" ({ascii_uppercase[sets.index(run.test_set) % 26]})"
            if run.scores and len(sets) > 1
            else ""
        )
        precision, recall, f1, _support = score_cells(run.score)
        grid.add(
            [
                run.title,
                _("{f1} (words)").format(f1=f1) if run.segments and run.scores else f1,
                " – ".join(map(percent, run.interval)) if run.interval else _NONE,
                precision,
                recall,
                *([percent(total(run.relations.values()).f1)] if relating else []),
                (_("{n:,}, then all") if run.refitted else "{n:,}").format(n=run.trained_on),
                f"{run.tested_on:,}{letter}",
                *([f"{run.picked:,}"] if picking else []),
                _duration(run.seconds),
                f"{float(f'{run.speed:.2g}'):,.0f}",
                _("{n:,.1f} MB").format(n=max(0.1, run.size / 1e6)),
                f"{run.checks.part} / {run.checks.whole}" if run.checks.whole else _NONE,
            ]
        )
    return grid


def settings_grid(runs: Sequence[Run]) -> Grid[Outcome]:
    names = (_("Run"), _("Model"), _("Trained"), _("Starts from"), _("Seed"), _("Batch size"))
    grid = Grid[Outcome](
        _("Settings"), [*names, _("Learning rate"), _("Most epochs"), _("Epochs run")], words=4
    )
    for run in runs:
        own, automatic = run.settings, _("automatic") if KINDS[run.kind].neural else _NONE
        chosen = (
            str(value or automatic) for value in (own.batch_size, own.learning_rate, own.epochs)
        )
        grid.add(
            [
                run.title,
                run.name,
                run.created[:10],
                # A Windows path takes either slash, and the run may be from any PC.
                own.base or PureWindowsPath(own.vectors or _NONE).name,
                str(own.seed),
                *chosen,
                str(len(run.losses) or _NONE),
            ]
        )
    return grid


def rivals(run: Run, runs: Sequence[Run]) -> list[Run]:
    """The newest run of each other kind that was scored on the very same passages."""
    same = (other for other in runs if other.test_set == run.test_set and other.kind != run.kind)
    return list({other.kind: other for other in sorted(same, key=lambda r: r.number)}.values())


def labels_grid(run: Run, details: Details, others: Sequence[Run]) -> Grid[Outcome]:
    grid = _scores_grid(_("Scores by label"), _("Label"), others)
    if run.baseline:
        grid.add([run.title, *score_cells(run.scores[WORDS])])
        grid.add([_("Plain jieba"), *score_cells(run.baseline)])
    elif run.scores:
        scores = [own.scores for own in (run, *others)]
        _add_scores(grid, _("All labels"), scores, details.outcomes, analysis.with_label)
    return grid


def relations_grid(
    run: Run, details: Details, others: Sequence[Run], *, given_spans: bool
) -> Grid[Outcome]:
    grid = _scores_grid(RELATION_TITLES[given_spans], _("Relation"), others)
    if run.relations:
        scores = [own.relation_scores(given_spans=given_spans) for own in (run, *others)]
        outcomes = analysis.on_relations(details.outcomes, given_spans=given_spans)
        _add_scores(grid, _("All relations"), scores, outcomes, analysis.with_type)
    return grid


def _scores_grid(title: str, first: str, others: Sequence[Run]) -> Grid[Outcome]:
    theirs = (_("F1 of {run}").format(run=other.title) for other in others)
    return Grid(title, [first, *SCORE_COLUMNS, *theirs])


def _add_scores(
    grid: Grid[Outcome],
    everything: str,
    scores: Sequence[Mapping[str, Score]],
    outcomes: list[Outcome],
    having: Callable[[Sequence[Outcome], str], list[Outcome]],
) -> None:
    """`scores` has the run's own, and then those of the runs beside it."""
    own, *others = scores
    overall = [percent(total(other.values()).f1) for other in others]
    grid.add([everything, *score_cells(total(own.values())), *overall], outcomes)
    for label, score in sorted(own.items(), key=lambda item: -item[1].support):
        theirs = [percent(other.get(label, Score()).f1) for other in others]
        grid.add([label, *score_cells(score), *theirs], having(outcomes, label))
    # The other runs' columns have evidence of their own, which is not at hand here.
    for at in range(len(grid.rows)):
        grid.evidence |= {(at, column): [] for column in range(5, len(grid.header))}


def confusion_grid(details: Details) -> Grid[Outcome]:
    cells = analysis.confusion(details.outcomes)
    tags = sorted(
        {tag for pair in cells for tag in pair}, key=lambda t: (t == OUTSIDE, t[2:], t[0])
    )
    grid = Grid[Outcome](_("Confusion"), [_("Gold ↓  Predicted →"), *map(_short, tags)])
    for row, gold in enumerate(tags):
        grid.add(
            [
                _short(gold),
                *(f"{len(cells[gold, t]):,}" if (gold, t) in cells else "" for t in tags),
            ]
        )
        for column, predicted in enumerate(tags, 1):
            if found := cells.get((gold, predicted)):
                grid.evidence[row, column] = list({o.passage: o for o in found}.values())
    return grid


def confusions_grid(details: Details) -> Grid[Outcome]:
    """The matrix's mistakes as a list, which stays readable with hundreds of labels."""
    grid = Grid[Outcome](_("Most confused"), [_("Gold → predicted"), _("Tokens")])
    for pair, found in sorted(
        analysis.confusion(details.outcomes).items(), key=lambda item: -len(item[1])
    ):
        if pair[0] != pair[1]:
            grid.add(
                [" → ".join(map(_short, pair)), f"{len(found):,}"],
                list({o.passage: o for o in found}.values()),
            )
    return grid


def _short(tag: str) -> str:
    return tag[:2] + Label(tag[2:]).leaf


def meta_columns(details: Details) -> list[str]:
    return list({name: None for outcome in details.outcomes for name in outcome.meta})


def breakdown_grid(details: Details, column: str | None) -> Grid[Outcome]:
    """By a metadata column or, with None, by whether a span's text was seen in training."""
    if column is None:
        grid = Grid[Outcome](_("Seen and unseen spans"), [_("Spans"), *SCORE_COLUMNS])
        slices = {
            _("Seen in training"): analysis.by_novelty(details, seen=True),
            _("Not seen in training"): analysis.by_novelty(details, seen=False),
        }
    else:
        grid = Grid[Outcome](
            _("Scores by {column}").format(column=column), [column, *SCORE_COLUMNS]
        )
        slices = analysis.by_column(details.outcomes, column)
    for name, (score, outcomes) in slices.items():
        grid.add([name or _("(blank)"), *score_cells(score)], outcomes)
    return grid


def robustness_grid(run: Run) -> Grid[Outcome]:
    grid = Grid[Outcome](
        _("Harmless changes"), [_("Change"), _("Predictions kept, %"), _("Out of")]
    )
    for name, share in run.robustness.items():
        grid.add([CHANGES[name][0], percent(share.fraction), f"{share.whole:,}"])
    return grid


def checks_grid(details: Details, pinned: Mapping[int, str]) -> Grid[Outcome]:
    """`pinned` has the text of each passage that is pinned now."""
    grid = Grid[Outcome](_("Pinned checks"), [_("Passage"), _("Result")], words=2)
    for check in details.checks:
        grid.add([check.text, _("✓ Passed") if check.right else _("✗ Failed")], [check])
    for id_ in pinned.keys() - {check.passage for check in details.checks}:
        grid.add([pinned[id_], _("Pinned since")])
    return grid


def split_grid(sides: Mapping[Side, Sequence[Example]]) -> Grid[Outcome]:
    counts = split_counts(sides)
    totals = sum(counts.values(), Counter[str]())
    grid = Grid[Outcome](
        _("The split today"),
        [
            _("Label"),
            pgettext("side of the split", "Training"),
            _("Validation"),
            _("Test"),
            _("All"),
        ],
    )
    for label in sorted(totals, key=lambda label: (label != PASSAGES, -totals[label])):
        numbers = [*(counts[side][label] for side in Side), totals[label]]
        grid.add([label or _("Passages"), *(f"{n:,}" for n in numbers)])
    return grid
