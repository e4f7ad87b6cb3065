"""Says in plain words what a comparison of representations shows, and what to try next."""

from collections.abc import Iterator, Sequence
from math import sqrt

from tlpdesk.i18n import _
from tlpdesk.project.explore_report import Scores
from tlpdesk.vectors.spec import TRAINED

_EXAMPLES = 6
# Skip-gram's neighbours are noise on the welding sample's 3,000 words, and useful on 24,000.
_FEW_WORDS = 10_000


def findings(scores: Sequence[Scores]) -> list[str]:
    built = [own for own in scores if own.cost]
    trained = [own for own in built if own.spec.kind in (*TRAINED, "lsa")]
    general = [own for own in built if own.spec.source]
    return [*map(_own, trained[-1:]), *map(_general, general[-2:]), *_verdict(built)]


def advice(scores: Sequence[Scores], has_categories: bool) -> list[str]:
    """The findings, the first fault, and the next step in the window."""
    faults = [f"{own.spec.title}: {own.notes[0]}" for own in scores if own.notes]
    lines = [*faults[:1], *findings(scores)]
    if not any(map(_is_general, scores)):
        lines.append(
            _(
                "Would general-purpose vectors understand your jargon? Press “Add a "
                "representation”, and choose BERT or a pretrained vector file."
            )
        )
    if any(own.classification for own in scores):
        return lines
    if has_categories:
        return [*lines, _("To see which does the best work, choose a column to predict, below.")]
    return [*lines, _("To judge them, try your own words under Nearest, and keep a Checklist.")]


def _is_general(own: Scores) -> bool:
    return any(part.source for part in own.spec.walk())


def _own(own: Scores) -> str:
    assert own.cost
    words = _("Your own vectors ({name}) took {seconds:,.1f} s to train and need {size:,.1f} MB.")
    if own.coverage and own.coverage.uses.total < _FEW_WORDS:
        words += " " + _("With so little text, many of their neighbours are chance.")
    else:
        words += " " + _("They cover {share:.0%} of the running text.")
    return words.format(
        name=own.spec.title,
        seconds=max(own.cost.seconds, 0.1),
        size=max(own.cost.memory / 1e6, 0.1),
        share=own.coverage.uses.fraction if own.coverage else 0,
    )


def _general(own: Scores) -> str:
    assert own.cost
    words = _("{name} needs {size:,.0f} MB, and knows {share:.0%} of the running text as words.")
    lacked = own.coverage.missing_words[:_EXAMPLES] if own.coverage else []
    if lacked and own.spec.kind == "encoder":
        words += " " + _("It has to piece together others, such as {missing}.")
    elif lacked:
        words += " " + _("It lacks {missing}.")
    return words.format(
        name=own.spec.title,
        size=max(own.cost.memory / 1e6, 1),
        share=own.coverage.uses.fraction if own.coverage else 0,
        missing=", ".join(word for word, _uses in lacked),
    )


def _verdict(scores: Sequence[Scores]) -> Iterator[str]:
    """The best meets the best of the other sort, general-purpose or the user's own, since that is
    the choice to be made. A lead of less than two standard errors of the accuracy is no lead."""
    tested = [(own.classification, own) for own in scores if own.classification]
    tested.sort(key=lambda found: -found[0].accuracy)
    if len(tested) < 2:
        return
    (best, winner), *rest = tested
    second, loser = min(rest, key=lambda found: _is_general(found[1]) == _is_general(winner))
    doubt = 2 * sqrt(best.accuracy * (1 - best.accuracy) / best.documents)
    is_clear = best.accuracy - second.accuracy > doubt
    if best.accuracy - best.baseline <= doubt:
        words = _("None predicts “{column}” clearly better than guessing its commonest value.")
        yield words.format(column=best.column)
        return
    if is_clear:
        words = _("{name} predicts “{column}” best: {best:.1%}, against {second:.1%} for {other}.")
    else:
        words = _(
            "{name} ({best:.1%}) and {other} ({second:.1%}) predict “{column}” about equally well."
        )
    if _is_general(winner) != _is_general(loser):
        pays = _("For this, pretraining pays.")
        words += " " + (pays if is_clear and _is_general(winner) else _("Your own text is enough."))
    yield words.format(
        name=winner.spec.title,
        other=loser.spec.title,
        column=best.column,
        best=best.accuracy,
        second=second.accuracy,
    )
