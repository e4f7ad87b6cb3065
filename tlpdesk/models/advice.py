"""Plain warnings before training, and the answer to "would more labelling help?"."""

from collections import Counter
from collections.abc import Sequence

from tlpdesk.corpus.annotation import Example
from tlpdesk.corpus.tags import flatten
from tlpdesk.i18n import _, ngettext
from tlpdesk.models.run import CurvePoint, Run, Share
from tlpdesk.taggers.registry import Kind

# Below this many passages none is spared for a test.
SCORED_FROM = 30
_FEW_PASSAGES = 200
_RARE_SPANS = 10
_NAMED = 6
# A gain in F1, for doubling the corpus, that is worth the work.
_WORTHWHILE = 0.01


def disputed_notice(count: int) -> str:
    return ngettext(
        "{n:,} passage is disputed, so its labels are left out.",
        "{n:,} passages are disputed, so their labels are left out.",
        count,
    ).format(n=count)


def picked_among(examples: Sequence[Example]) -> Share:
    return Share(sum(example.annotation.picked for example in examples), len(examples))


def picked_notice(picked: Share) -> str:
    """To go with every score. It is empty where no passage was picked."""
    words = ngettext(
        "{n:,} of the {count:,} passages was picked as “most useful first”. Such passages are "
        "harder than most, so scores tend to be too low.",
        "{n:,} of the {count:,} passages were picked as “most useful first”. Such passages are "
        "harder than most, so scores tend to be too low.",
        picked.part,
    )
    return words.format(n=picked.part, count=picked.whole) if picked.part else ""


def run_notice(run: Run) -> str:
    notice = picked_notice(Share(run.picked, run.tested_on))
    return notice and _("Test side: {notice}").format(notice=notice)


def warnings(
    examples: Sequence[Example], disputed: int, kinds: Sequence[Kind], *, scored: bool = True
) -> list[str]:
    found = []
    if scored and len(examples) < SCORED_FROM:
        found.append(
            _(
                "Too few passages are finished to score a model: {n:,} of the {needed} needed."
            ).format(n=len(examples), needed=SCORED_FROM)
        )
    elif len(examples) < _FEW_PASSAGES:
        found.append(
            ngettext(
                "With only {n:,} finished passage, models will be weak and their scores rough.",
                "With only {n:,} finished passages, models will be weak and their scores rough.",
                len(examples),
            ).format(n=len(examples))
        )
    counts = Counter(span.label for example in examples for span in example.annotation.spans)
    if rare := [f"{name} ({n})" for name, n in counts.most_common()[::-1] if n < _RARE_SPANS]:
        names = ", ".join(rare[:_NAMED])
        if len(rare) > _NAMED:
            names = _("{names} and {n:,} more").format(names=names, n=len(rare) - _NAMED)
        found.append(_("These labels are too rare to learn well: {names}.").format(names=names))
    nested = counts.total() - sum(len(flatten(e.annotation.spans)) for e in examples)
    taggers = (kind for kind in kinds if not kind.segments)
    flat = [kind.title for kind in taggers if not kind.learns_nested(nested, counts.total())]
    if nested and flat:
        found.append(
            _("Nested or overlapping spans, which {models} cannot learn: {n:,}.").format(
                models=", ".join(flat), n=nested
            )
        )
    if scored and (picked := picked_notice(picked_among(examples))):
        found.append(picked)
    if disputed:
        found.append(disputed_notice(disputed))
    return found


def curve_verdict(points: Sequence[CurvePoint]) -> str:
    """Judged on the last doubling of the training set."""
    last = points[-1]
    half = min(points[:-1], key=lambda point: abs(point.passages - last.passages / 2))
    gain = last.f1 - half.f1
    fact = _("Going from {half:,} to {all:,} passages changed F1 by {gain:+.1f} points.").format(
        half=half.passages, all=last.passages, gain=100 * gain
    )
    verdict = (
        _("Yes, more labelling should help. {fact}")
        if gain >= _WORTHWHILE
        else _("Probably little. {fact} Mend inconsistent labels, or try the encoder.")
    )
    return f"{verdict.format(fact=fact)} {picked_notice(last.picked)}".strip()
