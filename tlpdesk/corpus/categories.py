"""Categories label a whole passage. Each is named for its set and value, as in Priority/High."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation

# The name under which the classifier's predictions are stored, for all sets together.
CLASSIFIER = "categories"


def set_of(name: str) -> str:
    """Those with no slash in their name make up the set whose name is empty."""
    head, slash, _value = name.partition("/")
    return head if slash else ""


def value_of(name: str) -> str:
    return name.partition("/")[2] or name


def by_set(names: Iterable[str]) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    for name in names:
        sets.setdefault(set_of(name), []).append(name)
    return sets


def toggled(annotation: Annotation, name: str) -> Annotation:
    own = annotation.categories
    kept = tuple(other for other in own if other != name)
    return replace(annotation, categories=kept if name in own else (*own, name))


def filled_in(own: Sequence[str], others: Iterable[str]) -> tuple[str, ...]:
    """Its own categories, and the others' in each set where it has none."""
    decided = set(map(set_of, own))
    return (*own, *(name for name in others if set_of(name) not in decided))
