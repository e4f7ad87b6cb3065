"""The rule that routes a task: count the entries of each dictionary against its threshold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tlpdesk.corpus.annotation import Annotation, Range, Span
from tlpdesk.reports.routing_reading import Finder, Place, Reader, Reading
from tlpdesk.reports.routing_values import Clue, Count, Route, Rules
from tlpdesk.text.negation import propose_negation

# What is forbidden is still the task's subject: "不得有裂纹" is for those who look for cracks.
_BAN = re.compile(
    r"不得(?![不已])|不允?[许許]|不[应應准]|[严嚴]禁|禁止|防止|避免|\b(?:shall|must) not\b", re.I
)


class Router:
    """An entry counts once in a task. It does not count where it is negated, or where it is part
    of a longer entry of the same department."""

    def __init__(self, rules: Rules, reader: Reader) -> None:
        self._rules = rules
        # For each key, by the department's place: the entry as it is written, and its points.
        self._entries: dict[str, dict[int, tuple[str, int]]] = defaultdict(dict)
        for at, department in enumerate(rules.departments):
            for entry in sorted(department.entries.items(), key=lambda entry: entry[1]):
                self._entries[reader.key(entry[0])][at] = entry
        self._find = Finder(self._entries)

    def __call__(self, reading: Reading) -> Route:
        places = sorted(self._find(reading), key=lambda p: (p[0], -p[1], -len(p[2]), p[2]))
        denied = negated_places(reading, places)
        clues: dict[int, list[Clue]] = defaultdict(list)
        for start, end, key in places:
            for at, (entry, points) in self._entries[key].items():
                if not clues[at] or end > clues[at][-1].end:
                    clues[at].append(Clue(start, end, entry, points, (start, end) in denied))
        counts = [self._count(at, own) for at, own in sorted(clues.items())]
        counts.sort(key=lambda own: (own.threshold - own.points, -own.points))
        reached = [own for own in counts if own.points >= own.threshold]
        if not self._rules.several:
            reached = [own for own in reached if _strength(own) == _strength(reached[0])]
        named = tuple(own.department for own in reached)
        return Route(reading.text, named, tuple(counts), tuple(reading.entities))

    def _count(self, at: int, clues: list[Clue]) -> Count:
        department, once = self._rules.departments[at], tuple(_once(clues))
        points = sum(clue.points for clue in once if not clue.negated)
        return Count(department.name, points, department.threshold, once)


def _strength(count: Count) -> tuple[int, int]:
    return count.points - count.threshold, count.points


def _once(clues: Iterable[Clue]) -> Iterator[Clue]:
    seen = set()
    for clue in clues:
        if (clue.entry, clue.negated) not in seen:
            seen.add((clue.entry, clue.negated))
            yield clue


def negated_places(reading: Reading, places: Iterable[Place]) -> set[Range]:
    """A place shares the fate of the entity, or the longer place, that it lies in."""
    ranges = [(start, end) for start, end, _key in places]
    spans = [*reading.entities, *(Span(start, end, "") for start, end in ranges)]
    outer: list[Span] = []
    holder: dict[Range, int] = {}
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not outer or span.end > outer[-1].end:
            outer.append(span)
        holder[span.start, span.end] = len(outer) - 1
    text = _BAN.sub(lambda ban: " " * len(ban[0]), reading.text)
    judged = propose_negation(text, Annotation(spans=tuple(outer))).spans
    return {own for own in ranges if judged[holder[own]].negated}


def is_negating(words: str) -> bool:
    """Whether they deny what follows them. As an entry they would hide that they do."""
    after = Span(len(words) + 1, len(words) + 2, "")
    return propose_negation(f"{words} x", Annotation(spans=(after,))).spans[0].negated
