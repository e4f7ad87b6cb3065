"""Ranks a corpus's likely mistakes, from cross-validated models and from strings that are labelled
differently elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import asinh, exp, log
from typing import NamedTuple

from tlpdesk.corpus.annotation import Annotation, Example, Span, SpanKey
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.i18n import _, ngettext
from tlpdesk.progress import Progress, Update, silent, stage
from tlpdesk.suggest import audit_form
from tlpdesk.suggest.audit_chain import Edit
from tlpdesk.suggest.audit_fix import WORTH_A_LOOK, Action, Fix, Suspicion, quoted
from tlpdesk.suggest.audit_folds import Layers, cross_validated_edits
from tlpdesk.suggest.audit_strings import Strings

# The terms of a fix's log odds. Fitted by logistic regression to five kinds of planted mistake, in
# the résumé validation set and the work order, fire code, fault and news corpora.
_BY_ACTION = {Action.ADD: -7.4, Action.DELETE: -8.2, Action.RELABEL: -6.8, Action.RESIZE: -6.7}
_MODEL_WEIGHT = 2.5
# Beyond this gain, each further unit counts for less.
_GAIN_SCALE = 4
_NEW_STRING_WEIGHT = 1.0
_OLD_STRING_WEIGHT = -0.65
# Many a right span holds a shorter string that is right elsewhere, such as "engine" in "engine
# bay". Tuned on the same mistakes.
_SHORTENED_STRING_WEIGHT = 0.5
# A model that disputes many spans is heard less, as on a small corpus. The fit had no corpus on
# which it disputed a smaller share than this.
_DISPUTE_WEIGHT = -1.4
_FEWEST_DISPUTED = 0.1
# Set by judgement: the cost of joining spans, and the share of spans that are slips of the hand.
_JOINING = -2.5
_SLIPS = 0.005

_STRONG_GAIN = 8
_NO_TERMS = Lexicon()


class _Lead(NamedTuple):
    """`cause` is the model's gain, or else what is odd about a span's form."""

    odds: float
    fix: Fix
    cause: float | str


def audit(
    examples: Sequence[Example],
    lexicon: Lexicon = _NO_TERMS,
    progress: Progress = silent,
    *,
    seed: int = 0,
) -> list[Suspicion]:
    """Most suspect first. Each example has its likeliest fix, if any is conceivable, and any
    others that are worth a look. No two of an example's fixes touch the same text."""
    progress(Update(0))
    bare = list(map(_bare, examples))
    copies = Counter(bare)
    distinct = list(copies)
    if not any(example.annotation.spans for example in distinct):
        return []
    layers = Layers(distinct)
    strings = Strings(copies, nests=layers.nests)
    report = stage(lambda update: progress(Update(update.fraction)), 0.05, 0.95)
    edits = list(cross_validated_edits(distinct, layers, strings, lexicon, seed, report))
    leads: dict[Example, list[_Lead]] = defaultdict(list)
    for owner, lead in (*_of_edits(edits, layers.spans), *_of_forms(distinct, layers)):
        example, fix = distinct[owner], lead.fix
        odds = _OLD_STRING_WEIGHT * sum(strings.usage(example, old).support for old in fix.old)
        support = strings.usage(example, fix.new).support if fix.new else 0
        discounted = fix.shortens and support > 0
        odds += support * (_SHORTENED_STRING_WEIGHT if discounted else _NEW_STRING_WEIGHT)
        leads[example].append(lead._replace(odds=lead.odds + odds))
    found = {
        example: [(lead, tuple(_reasons(example, lead, strings))) for lead in _apart(own)]
        for example, own in leads.items()
    }
    suspicions = [
        Suspicion(index, lead.fix, _chance(lead.odds), reasons)
        for index, example in enumerate(bare)
        for lead, reasons in found.get(example, ())
    ]
    return sorted(suspicions, key=lambda suspicion: -suspicion.chance)


def _bare(example: Example) -> Example:
    """Only what is audited, so that equal work compares equal."""
    keys = sorted({span.key for span in example.annotation.spans})
    return Example(example.text, Annotation(spans=tuple(Span(*key) for key in keys)))


def _chance(odds: float) -> float:
    return 1 / (1 + exp(min(-odds, 50)))


def _of_edits(edits: Sequence[Edit], spans: int) -> Iterator[tuple[int, _Lead]]:
    disputed = {(edit.piece.owner, edit.fix.spans[0][0]) for edit in edits if edit.gain > 0}
    hearing = _DISPUTE_WEIGHT * log(max(len(disputed) / spans, _FEWEST_DISPUTED))
    for piece, fix, gain in edits:
        odds = hearing + _BY_ACTION[fix.action] + _JOINING * (len(fix.old) > 1)
        yield piece.owner, _Lead(odds + _MODEL_WEIGHT * asinh(gain / _GAIN_SCALE), fix, gain)


def _of_forms(examples: Sequence[Example], layers: Layers) -> Iterator[tuple[int, _Lead]]:
    """The rarer a form is among the other spans, the likelier that it is a slip."""
    forms = {
        _("It starts or ends inside a word, or on a space."): audit_form.ragged(examples),
        _("It overlaps another span, which is rare in this corpus."): audit_form.overlapping(
            () if layers.nests else examples
        ),
    }
    for cause, found in forms.items():
        fixes = list(found)
        for owner, fix in fixes:
            others = max(len(fixes) - 1, _SLIPS * layers.spans / 4) / layers.spans
            yield owner, _Lead(log(_SLIPS / others), fix, cause)


def _apart(leads: list[_Lead]) -> list[_Lead]:
    kept: list[_Lead] = []
    taken: set[int] = set()
    for lead in sorted(leads, key=lambda lead: -lead.odds):
        if kept and _chance(lead.odds) < WORTH_A_LOOK:
            break
        if taken.isdisjoint(reach := range(*lead.fix.reach)):
            taken.update(reach)
            kept.append(lead)
    return kept


def _reasons(example: Example, lead: _Lead, strings: Strings) -> Iterator[str]:
    fix, cause, doubted = lead.fix, lead.cause, lead.fix.old

    def about(words: str, span: SpanKey, **counts: int) -> str:
        return words.format(text=quoted(example.text, span), label=span[2], **counts)

    if fix.new and (usage := strings.usage(example, fix.new)).labelled:
        words = ngettext(
            "{text} is labelled {label} {k:,} of {n:,} time elsewhere.",
            "{text} is labelled {label} {k:,} of {n:,} times elsewhere.",
            usage.seen,
        )
        if fix.shortens:  # The count may leave out where it is part of a span, as it is here.
            words = ngettext(
                "{text} is labelled {label} {k:,} time elsewhere.",
                "{text} is labelled {label} {k:,} times elsewhere.",
                usage.labelled,
            )
        yield about(words, fix.new, k=usage.labelled, n=usage.seen)
        if fix.action is Action.RELABEL and usage.labelled == usage.seen:
            doubted = ()  # That says it all about the old label too.
    for old in doubted:
        if (usage := strings.usage(example, old)).support < 0:
            words = (
                _("{text} is labelled {label} only {k:,} of {n:,} times elsewhere.")
                if usage.labelled
                else ngettext(
                    "{text} occurs {n:,} time elsewhere, and is not {label} there.",
                    "{text} occurs {n:,} times elsewhere, and is never {label} there.",
                    usage.seen,
                )
            )
            yield about(words, old, k=usage.labelled, n=usage.seen)
    if isinstance(cause, str):
        yield cause
    elif cause > _STRONG_GAIN:
        yield _("A model that learnt from the other passages is confident of this fix.")
    elif cause > 0:
        yield _("A model that learnt from the other passages prefers this fix.")
    else:
        yield _("A model that learnt from the other passages is undecided.")
