"""Proposes dictionaries and thresholds from labelled entities, where no department is recorded."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Example
from tlpdesk.reports.routing import Router, is_negating
from tlpdesk.reports.routing_reading import Reader, Reading, Spellings
from tlpdesk.reports.routing_values import Department, Rules

# The share of its uses that an entry must have under one label.
_LOYALTY = 0.6
_STRONG, _WEAK = 2, 1


def propose(
    passages: Sequence[Example], terms: Sequence[Example], labels: Sequence[str], reader: Reader
) -> Rules:
    """Each label starts a department. Its entries are the entities that mostly have that label,
    and the words that recur in them, which will catch entities never seen. Such a word
    counts for less."""
    examples = (*passages, *terms)
    readings = [reader.read(own.text, own.annotation.spans) for own in examples]
    spellings = Spellings()
    entities: dict[str, Counter[str]] = defaultdict(Counter)
    holders: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for example, reading in zip(examples, readings, strict=True):
        names = reading.names()
        for span in example.annotation.spans:
            entity = spellings.note(reading, span.start, span.end)
            entities[entity][span.label] += 1
            for start, end in names:
                if span.start <= start and start + 1 < end <= span.end:
                    holders[spellings.note(reading, start, end)].add((entity, span.label))
    entries: dict[str, dict[str, int]] = defaultdict(dict)
    for key, text in sorted(spellings.commonest().items(), key=lambda own: -len(holders[own[0]])):
        uses = entities.get(key) or Counter(label for _entity, label in holders[key])
        label, count = uses.most_common(1)[0]
        is_fit = any(map(str.isalpha, text)) and not is_negating(text)
        if is_fit and count >= _LOYALTY * uses.total() and (key in entities or count > 1):
            entries[label][text] = _STRONG if key in entities else _WEAK
    rules = Rules(tuple(Department(name, 1, entries[name]) for name in labels if entries[name]))
    leaders = [_leader(own, labels) for own in passages]
    return _with_thresholds(rules, readings[: len(passages)], leaders, reader)


def _leader(example: Example, labels: Sequence[str]) -> str | None:
    """The label that it has more of than any other."""
    uses = Counter(span.label for span in example.annotation.spans if span.label in labels)
    most = max(uses.values(), default=0)
    first = [label for label, count in uses.items() if count == most]
    return first[0] if len(first) == 1 else None


def _with_thresholds(
    rules: Rules, readings: Sequence[Reading], leaders: Sequence[str | None], reader: Reader
) -> Rules:
    """Each threshold best picks out the passages that its label leads."""
    router = Router(rules, reader)
    # For each department: passages by their points, and by whether its label leads in them.
    seen: dict[str, Counter[tuple[int, bool]]] = defaultdict(Counter)
    for reading, leader in zip(readings, leaders, strict=True):
        for count in router(reading).counts:
            seen[count.department][count.points, count.department == leader] += 1
    departments = (replace(own, threshold=_best_cut(seen[own.name])) for own in rules.departments)
    return Rules(tuple(departments))


def _best_cut(seen: Counter[tuple[int, bool]]) -> int:
    wanted = sum(count for (_points, leads), count in seen.items() if leads)

    def f1(cut: int) -> float:
        named = [(leads, count) for (points, leads), count in seen.items() if points >= cut]
        right = sum(count for leads, count in named if leads)
        return right and right / (wanted + sum(count for _leads, count in named))

    # One weak entry is never enough.
    return max(range(_STRONG, 4 * _STRONG), key=f1)
