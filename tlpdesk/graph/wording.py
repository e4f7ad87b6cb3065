"""Answers in words, as the window and the command both give them."""

from collections import defaultdict

from tlpdesk.graph.context import excerpt
from tlpdesk.graph.values import Answer, Evidence, Fact
from tlpdesk.i18n import _, ngettext

_HANDFUL = 5
_STATUSES = {
    "confirmed": _("confirmed"),
    "unconfirmed": _("unconfirmed"),
    "rejected": _("rejected"),
}


def reading(answer: Answer) -> str:
    parts = (_("“{words}” as {meaning}").format(words=w, meaning=m) for w, m in answer.reading)
    return _("Read {parts}.").format(parts="; ".join(parts)) if answer.reading else ""


def percent(confidence: float) -> str:
    """Rounded down, since a model is never quite sure."""
    return f"{min(99, int(round(confidence * 100, 2)))}%"


def standing(fact: Fact) -> str:
    sure = (
        ""
        if fact.status == "confirmed" or fact.confidence is None
        else " " + percent(fact.confidence)
    )
    return _STATUSES[fact.status] + sure


def support(fact: Fact) -> str:
    places = ngettext("{n:,} source", "{n:,} sources", fact.count).format(n=fact.count)
    if fact.within:
        names = " + ".join(group[0].name for group in fact.within)
        places = _("{sources} about {names}").format(sources=places, names=names)
    return f"{places}, {standing(fact)}"


def quoted(evidence: Evidence, margin: int) -> str:
    return " ".join(excerpt(evidence, margin).text.split())


def grouped(answer: Answer) -> list[tuple[str, list[tuple[str, Fact]]]]:
    """The facts under a heading for each relation and direction, each with what the heading leaves
    out. Those about the subjects come first, and those that only link the others last."""
    subjects = {node.key for node in answer.subjects}
    groups: dict[tuple[int, str], list[tuple[str, Fact]]] = defaultdict(list)
    for at, fact in enumerate(answer.facts):
        head, tail, late = fact.head, fact.tail, 2 * (at in answer.links)
        if head.key in subjects:
            groups[late, f"{head.name} → {fact.verb} → …"].append((tail.name, fact))
        elif tail.key in subjects:
            groups[late, f"… → {fact.verb} → {tail.name}"].append((head.name, fact))
        else:
            groups[late + 1, f"… → {fact.verb} → …"].append((f"{head.name} → {tail.name}", fact))
    order = sorted(groups, key=lambda key: (key[0], -sum(f.count for _name, f in groups[key])))
    # A handful is read as a list, "CT 1" before "CT 2". Of many, the strongest matter.
    for own in (own for own in groups.values() if len(own) <= _HANDFUL):
        own.sort(key=lambda pair: pair[0].casefold())
    return [(key[1], groups[key]) for key in order]
