"""Finds in one passage which item has which problem, and which action is done to it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tlpdesk.corpus.annotation import Annotation, Span
from tlpdesk.corpus.scheme import is_under
from tlpdesk.reports.values import Rank, Setup

# A rank, and the indexes of the item's span and of the problem's or action's. An item alone has -1.
Finding = tuple[Rank, int, int]

_SENTENCE = re.compile(r"[;；。!！?？\r\n]|\.\s+(?=[A-Z][a-z])")
_CLAUSE = re.compile(r"[,，:：、&+]|\.\s|\s-+\s|\b(?:and|but|then|also)\b|[但并且]", re.IGNORECASE)
_LIST = re.compile(r"\s*(?:[,，、/&+和与及]|以及|,?\s*and)\s*(?:the\s+)?", re.IGNORECASE)
_PLACE = re.compile(r"\s+(?:on|in|at|from|to|under|inside)\b", re.IGNORECASE)
_SOUGHT = re.compile(
    r"(?:\b(?:check|chk|inspect|insp|test|look|monitor|examine)\w*\b[^.,;]*\b(?:for|if|whether)"
    r"(?:\s+(?:any|possible|signs\s+of|oil|air))*|是否(?:有|存在)?|有无|有没有)\s*$",
    re.IGNORECASE,
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9/'-]+")
_HAN = re.compile(r"[一-鿿]")
# Distances are in words, of which a Han character is half. The figures were checked on the
# validation sides of the faults and MaintIE corpora.
_FURTHEST, _PER_CLAUSE, _WRONG_SIDE = 12, 4, 1.5
_REACH = 160


def roles_of(setup: Setup, labels: Iterable[str]) -> dict[str, Rank]:
    """Where a label and one above it are both chosen, its own role holds."""
    chosen: dict[Rank, Sequence[str] | None]
    chosen = {"items": setup.items, "problems": setup.problems, "actions": setup.actions}
    given = sorted((len(name), name, rank) for rank in chosen for name in chosen[rank] or ())
    return {label: rank for label in labels for _size, name, rank in given if is_under(label, name)}


def findings(text: str, annotation: Annotation, roles: Mapping[str, Rank]) -> list[Finding]:
    """A passage with any relation is read by its relations, and any other by what stands nearest.
    A span inside another of its role is part of that one, and what is negated is left out."""
    spans = annotation.spans
    outer = _outermost(spans, roles)
    role = {at: roles[spans[at].label] for at, own in outer.items() if at == own}
    items = [at for at, own in role.items() if own == "items"]
    found: list[Finding] = [("items", at, -1) for at in items if not spans[at].negated]
    if items and len(items) < len(role):
        pairs = (
            _linked(annotation, outer, role) if annotation.relations else _near(text, spans, role)
        )
        found += (
            (role[other], item, other)
            for item, other in dict.fromkeys(pairs)
            if not (spans[item].negated or spans[other].negated)
        )
    return found


def _outermost(spans: Sequence[Span], roles: Mapping[str, Rank]) -> dict[int, int]:
    """For each span with a role, in the order of the text, the widest of that role around it."""
    outer: dict[int, int] = {}
    widest: dict[Rank, int] = {}
    for _start, end, at in sorted([(s.start, -s.end, at) for at, s in enumerate(spans)]):
        if role := roles.get(spans[at].label):
            if role not in widest or spans[widest[role]].end < -end:
                widest[role] = at
            outer[at] = widest[role]
    return outer


def _linked(
    annotation: Annotation, outer: Mapping[int, int], role: Mapping[int, Rank]
) -> Iterator[tuple[int, int]]:
    """With no link to an item, one step further will do: from "leak" over "oil" to "engine", or
    from "repair" over "crack" to "boom"."""
    links: dict[int, list[int]] = defaultdict(list)
    for link in annotation.relations:
        if not link.negated:
            head, tail = outer.get(link.head, link.head), outer.get(link.tail, link.tail)
            links[head].append(tail)
            links[tail].append(head)
    for other in (at for at, own in role.items() if own != "items"):
        reached = links[other]
        if not any(role.get(at) == "items" for at in reached):
            passable = (None, "problems") if role[other] == "actions" else (None,)
            steps = (at for at in reached if role.get(at) in passable)
            reached = [far for at in steps if not annotation.spans[at].negated for far in links[at]]
        yield from ((at, other) for at in reached if role.get(at) == "items")


def _near(text: str, spans: Sequence[Span], role: Mapping[int, Rank]) -> Iterator[tuple[int, int]]:
    """A problem normally follows its item, and an action goes before it."""
    items = [at for at, own in role.items() if own == "items"]
    starts = [spans[at].start for at in items]
    for other in (at for at, own in role.items() if own != "items"):
        span, is_problem = spans[other], role[other] == "problems"
        if is_problem and _SOUGHT.search(text, max(0, span.start - _REACH), span.start):
            continue
        after, options = bisect_left(starts, span.start), []
        for place, step in ((after - 1, -1), (after, 1)):
            if 0 <= place < len(items):
                gap = _gap(text, span, spans[items[place]])
                distance = _distance(gap)
                if step == 1 and _PLACE.match(gap):
                    distance -= 1 + (_WRONG_SIDE + 0.5) * is_problem
                options.append((distance + _WRONG_SIDE * (is_problem == (step == 1)), place, step))
        distance, place, step = min(options)
        if distance <= _FURTHEST:
            yield from ((at, other) for at in _run(text, spans, items, place, step))


def _gap(text: str, one: Span, other: Span) -> str:
    start = min(one.end, other.end)
    return text[start : min(max(one.start, other.start), start + _REACH)]


def _distance(gap: str) -> float:
    if not gap.strip():
        return 0
    if _SENTENCE.search(gap) or len(gap) == _REACH:
        return float("inf")
    words = len(_ASCII_WORD.findall(gap)) + len(_HAN.findall(gap)) / 2
    return words + _PER_CLAUSE * len(_CLAUSE.findall(gap))


def _run(text: str, spans: Sequence[Span], items: Sequence[int], at: int, step: int) -> list[int]:
    """The item, and those listed with it on its far side ("replace pins and bushes"). The one that
    is meant is the last of "pump seal", and the first of "line on boom"."""
    found, sure = [items[at]], 1
    while 0 <= at + step < len(items):
        gap = _gap(text, spans[items[at]], spans[items[at + step]])
        at += step
        if gap.strip() in ("", "的") if step == 1 else _PLACE.match(gap) and _distance(gap) <= 3:
            found[-1] = items[at]
        elif _LIST.fullmatch(gap):
            found.append(items[at])
            # Commas also part clauses, so they make a list only with a conjunction at its end.
            if gap.strip() not in ",，" or (step == -1 and sure > 1):
                sure = len(found)
        else:
            break
    return found[:sure]
