"""What the Review screen says about a passage, in words."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from tlpdesk.corpus.annotation import EMPTY, Annotation, State
from tlpdesk.corpus.resolution import Attention
from tlpdesk.gui.passage.arcs import link_sentence
from tlpdesk.i18n import _
from tlpdesk.project.dossier import Decision, Dossier
from tlpdesk.review import disputes
from tlpdesk.review.disputes import Difference, Kind

REASONS: dict[str, str] = {
    Kind.LABEL: _("Label"),
    Kind.BOUNDARY: _("Boundary"),
    Kind.MISSING: _("Missing span"),
    Kind.NEGATION: _("Negation"),
    Kind.RELATION: _("Relation"),
    Kind.CATEGORY: _("Category"),
    Kind.WORDS: _("Words"),
    Attention.DISPUTED: _("Unsettled"),
    Attention.QUESTION: _("Question"),
    Attention.CHANGED: _("Changed since ruling"),
}
METHODS = {
    "unanimous": _("unanimous vote"),
    "majority": _("majority vote"),
    "weighted": _("weighted vote"),
}
_MOST_LINES = 8


def grouped(versions: Mapping[str, Annotation]) -> list[tuple[list[str], Annotation]]:
    """People who did the same are one version."""
    groups: dict[object, tuple[list[str], Annotation]] = {}
    for name, version in versions.items():
        groups.setdefault((version.claims(), version.words), ([], version))[0].append(name)
    return list(groups.values())


def difference_lines(text: str, names: Sequence[str], versions: Sequence[Annotation]) -> list[str]:
    lines = [
        "      ".join(
            [REASONS[found.kind], *(f"{n}: {o or '–'}" for n, o in zip(names, said, strict=True))]
        )
        for found in disputes.differences(versions)
        for said in _sides(text, found, versions)
    ]
    more = _("Further differences: {n:,}").format(n=len(lines) - _MOST_LINES)
    return lines[:_MOST_LINES] + [more] * (len(lines) > _MOST_LINES)


def _sides(text: str, found: Difference, versions: Sequence[Annotation]) -> list[list[str]]:
    """What each version says, for each line. Relations take a line for each pair of spans."""
    if found.kind is Kind.RELATION:
        pairs = {link.ends for own in disputes.disputed_links(versions) for link in own}
        each = disputes.unshared_links(versions)
        return [
            [", ".join(link_sentence(text, k) for k in own if k.ends == pair) for own in each]
            for pair in sorted(pairs, key=sorted)
        ]
    if found.kind is Kind.WORDS:
        return [[" | ".join(text[s.start : s.end] for s in own) for own in found.options]]
    if found.end:
        return [[", ".join(disputes.labelled(text, s) for s in own) for own in found.options]]
    return [[", ".join(version.categories) for version in versions]]


def decision_line(decision: Decision) -> str:
    if decision.origin == "auto":
        words = _("Settled by {method}, run by {name}.")
    else:
        words = _("Imported by {name}.") if decision.origin == "import" else _("Ruled by {name}.")
    line = words.format(name=decision.by, method=METHODS.get(decision.method))
    note = decision.annotation.note
    return f"{line} " + _("Reason: {reason}").format(reason=note) if note else line


def story(dossier: Dossier, *, named: bool) -> list[str]:
    """The questions, the annotators' notes, and who or what has decided, newest first."""

    def who(name: str) -> str:
        return name if named else _("An annotator")

    lines = []
    for name, question in dossier.questions.items():
        lines.append(_("{name} asks: {text}").format(name=who(name), text=question))
        if name in dossier.answers:
            lines.append(
                _("Answer: {text}").format(text=dossier.answers[name] or _("see the ruling"))
            )
    lines += (
        _("{name} notes: {text}").format(name=who(n), text=v.note)
        for n, v in dossier.versions.items()
        if v.note
    )
    # What was undone, back to nothing, is no part of the story.
    standing = takewhile(lambda decision: decision.annotation != EMPTY, dossier.history)
    earlier = [d for d in list(standing)[1:] if d.annotation.state is State.DONE]
    lines += [decision_line(dossier.ruling)] if dossier.ruling else []
    return lines + [
        _("Before: {line}").format(line=line)
        for line in dict.fromkeys(map(decision_line, earlier[:3]))
    ]
