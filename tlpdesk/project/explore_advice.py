"""Says in plain words what a comparison of representations shows, and what to try next."""

from collections.abc import Iterator, Sequence
from math import sqrt

from tlpdesk.i18n import _
from tlpdesk.project.explore_report import Scores
from tlpdesk.vectors.spec import TRAINED

_EXAMPLES = 6


def advice(scores: Sequence[Scores], has_categories: bool) -> list[str]:
    trained = [own for own in scores if own.spec.kind in (*TRAINED, "lsa")]
    general = [own for own in scores if own.spec.source]
    built = [own for own in trained if own.cost][-1:] or trained[-1:]
    lines = [*map(_own, built), *map(_general, general[-2:])]
    if not general:
        lines.append(
            _(
                "Would general-purpose vectors understand your jargon? Press “Add a "
                "representation”, and choose BERT or a pretrained vector file."
            )
        )
    if verdict := list(_verdict(scores)):
        return lines + verdict
    if has_categories:
        return [*lines, _("To see which does the best work, choose a column to predict, below.")]
    return [*lines, _("To judge them, try your own words under Nearest, and keep a Checklist.")]


def _own(own: Scores) -> str:
    if not (own.cost and own.coverage):
        return f"{own.spec.title}: {' '.join(own.notes)}"
    return _(
        "Your own vectors ({name}) took {seconds:,.1f} s to train and need {size:,.1f} MB. They "
        "cover {share:.0%} of the running text."
    ).format(
        name=own.spec.title,
        seconds=own.cost.seconds,
        size=own.cost.memory / 1e6,
        share=own.coverage.uses.fraction or 0,
    )


def _general(own: Scores) -> str:
    if not (own.cost and own.coverage):
        return f"{own.spec.title}: {' '.join(own.notes)}"
    words = _("{name} needs {size:,.0f} MB, and knows {share:.0%} of the running text as words.")
    missing = ", ".join(word for word, _uses in own.coverage.missing_words[:_EXAMPLES])
    if missing and own.spec.kind == "encoder":
        words += " " + _("It has to piece together others, such as {missing}.")
    elif missing:
        words += " " + _("It lacks {missing}.")
    return words.format(
        name=own.spec.title,
        size=own.cost.memory / 1e6,
        share=own.coverage.uses.fraction or 0,
        missing=missing,
    )


def _verdict(scores: Sequence[Scores]) -> Iterator[str]:
    """A lead of less than two standard errors of the accuracy is no lead."""
    tested = [(own.classification, own.spec.title) for own in scores if own.classification]
    tested.sort(key=lambda found: -found[0].accuracy)
    if len(tested) < 2:
        return
    (best, name), (second, other) = tested[:2]
    doubt = 2 * sqrt(best.accuracy * (1 - best.accuracy) / best.documents)
    if best.accuracy - best.baseline <= doubt:
        words = _("None predicts “{column}” clearly better than guessing its commonest value.")
    elif best.accuracy - second.accuracy <= doubt:
        words = _(
            "{name} ({best:.1%}) and {other} ({second:.1%}) predict “{column}” about equally well."
        )
    else:
        words = _("{name} predicts “{column}” best: {best:.1%}, against {second:.1%} for {other}.")
    yield words.format(
        name=name, other=other, column=best.column, best=best.accuracy, second=second.accuracy
    )
