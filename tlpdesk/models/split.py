"""The 8:1:1 split. It balances labels, keeps duplicates together, and never moves a passage."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum

from tlpdesk.corpus.annotation import Example
from tlpdesk.text.characters import fold


class Side(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


SHARES = {Side.TRAIN: 0.8, Side.TEST: 0.1, Side.DEV: 0.1}
# Counted like a label, so that the passages themselves are shared 8:1:1 too.
PASSAGES = ""


def split_key(text: str) -> str:
    """Equal for texts that differ only in case, width or spacing."""
    return hashlib.blake2b("".join(fold(text).split()).encode(), digest_size=10).hexdigest()


def _contents(example: Example) -> Counter[str]:
    return Counter([PASSAGES, *(span.label for span in example.annotation.spans)])


def _given_sides(examples: Sequence[Example]) -> dict[str, Side]:
    """The split that came with the texts, in their metadata. One side alone is no split."""
    named = [(getattr(example, "meta", {}).get("split"), example.text) for example in examples]
    # Training comes last, so that a text on several sides is never scored on.
    given = {
        split_key(text): side for side in reversed(Side) for name, text in named if name == side
    }
    sides = set(given.values())
    return given if Side.TRAIN in sides and len(sides) > 1 else {}


def extend_split(examples: Sequence[Example], placed: Mapping[str, Side]) -> dict[str, Side]:
    """A side for each text that is not yet placed, by its key.

    Texts with the rarest labels go first, each to the side that is furthest short of its share of
    those labels. The choice never looks at the order of the examples.
    """
    new = {key: side for key, side in _given_sides(examples).items() if key not in placed}
    placed = {**placed, **new}
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        groups[split_key(example.text)].update(_contents(example))
    totals: Counter[str] = Counter()
    held: dict[Side, Counter[str]] = {side: Counter() for side in SHARES}
    for key, contents in groups.items():
        if key in placed:
            held[placed[key]].update(contents)
        totals.update(contents)
    seen = sum(held.values(), Counter[str]())
    waiting = [key for key in groups if key not in placed]
    for key in sorted(waiting, key=lambda key: (min(map(totals.__getitem__, groups[key])), key)):
        contents = groups[key]
        seen.update(contents)
        # Rare labels weigh more. Shortfall is judged on what has been placed so far, so that the
        # sides fill together and each gets a fair mix of long and short texts.
        shortfall = {
            side: sum(
                count / totals[label] ** 0.5 * (share * seen[label] - held[side][label] - count / 2)
                for label, count in contents.items()
            )
            for side, share in SHARES.items()
        }
        new[key] = side = max(shortfall, key=shortfall.__getitem__)
        held[side].update(contents)
    return new


def split_counts(sides: Mapping[Side, Sequence[Example]]) -> dict[Side, Counter[str]]:
    """Each side's spans by label, and its passages under PASSAGES."""
    counts: dict[Side, Counter[str]] = {side: Counter() for side in Side}
    for side, examples in sides.items():
        for example in examples:
            counts[side].update(_contents(example))
    return counts
