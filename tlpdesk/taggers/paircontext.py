"""What a first guess at the other relations around a pair says about it, as rows of keys.

A span seldom has two heads of one type, and relations seldom close a triangle. A classifier that
sees one pair at a time cannot know that. Model files hold weights per key, so a change to the
features needs a new format version.
"""

import numpy as np
from scipy.sparse import csr_array

from tlpdesk.taggers.arrays import Floats, Indexes, Keys
from tlpdesk.taggers.features import as_keys
from tlpdesk.taggers.keys import combine
from tlpdesk.taggers.pairfeatures import family_keys
from tlpdesk.taggers.pairs import Pairs

# Chances that fall between the same two of these count as equal.
_GRADES = (0.1, 0.3, 0.5, 0.7, 0.9)


def _reversed(classes: Indexes) -> Indexes:
    """The classes as the right span sees them."""
    return np.where(classes > 0, ((classes - 1) ^ 1) + 1, 0)


def _marks(classes: Indexes, salt: int) -> Keys:
    """Keys for classes, which still tell sets apart when they are added up."""
    return combine(as_keys(classes), salt, salt, salt)


def context(pairs: Pairs, chances: Floats) -> Keys:
    """A row per feature, and a column per pair. `chances` are by pair and class."""
    families = family_keys(pairs.spans)
    guess, best = chances.argmax(1), chances[:, 1:].argmax(1) + 1
    chance = chances[:, 1:].max(1)
    # Each guessed relation twice, as either end sees it.
    linked = guess > 0
    sources = np.append(pairs.left[linked], pairs.right[linked])
    targets = np.append(pairs.right[linked], pairs.left[linked])
    classes = np.append(guess[linked], _reversed(guess[linked]))
    count, width = len(pairs.spans), chances.shape[1]
    counts = np.bincount(sources * width + classes, minlength=count * width).reshape(count, width)
    surest = np.zeros((count, width), np.float32)
    np.maximum.at(surest, (sources, classes), np.tile(chance[linked], 2))
    marks = _marks(np.arange(width), 1)
    kinds = (counts > 0) @ marks

    def others(spans: Indexes, own: Indexes) -> tuple[Keys, Keys]:
        """The classes of the span's other relations, and whether one of them is of this pair's
        best class, and likelier."""
        rivals = counts[spans, own] - linked > 0
        rest = kinds[spans] - marks[own] * (linked & ~rivals)
        return rest, as_keys(rivals) + (surest[spans, own] > chance)

    left_kinds, left_rival = others(pairs.left, best)
    right_kinds, right_rival = others(pairs.right, _reversed(best))
    out, back = (
        csr_array((_marks(classes, salt), (sources, targets)), (count, count)) for salt in (2, 3)
    )
    # The ways from one span of the pair to the other through a third.
    detours = (out @ back.T)[pairs.left, pairs.right]
    kind, grade = as_keys(best), as_keys(np.digitize(chance, _GRADES))
    ends = combine(families[pairs.left], families[pairs.right])
    features = (
        combine(kind, grade),
        combine(ends, detours),
        combine(kind, detours),
        combine(ends, left_kinds),
        combine(ends, right_kinds),
        combine(ends, as_keys(left_kinds == 0), as_keys(right_kinds == 0)),
        combine(kind, left_rival),
        combine(kind, right_rival),
        combine(kind, left_rival, right_rival),
        combine(kind, left_rival, detours),
        combine(kind, grade, left_rival, right_rival),
    )
    return np.stack([combine(keys, number) for number, keys in enumerate(features)])
