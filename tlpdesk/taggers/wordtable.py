"""Word vectors from a file, as a table that a BiLSTM looks its units and their words up in."""

from pathlib import Path

import numpy as np

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress
from tlpdesk.taggers.arrays import Floats, Indexes, Keys
from tlpdesk.taggers.features import Context
from tlpdesk.taggers.keys import Substrings, Vocabulary
from tlpdesk.taggers.units import Units
from tlpdesk.vectors.files import read_vectors
from tlpdesk.vectors.words import unit

# The file's commonest words are kept besides those of training, since it is on new words that
# vectors help most. With these limits a model stays small enough to travel in its project.
_COMMONEST = 40_000
MOST_DIMENSIONS = 96


def word_keys(units: Units) -> Keys:
    """A row per unit: its own key, and that of the word that it lies in."""
    context, each = Context(units), np.arange(len(units))
    words = context.words()[0]
    own = Substrings(units.keys)(each, each + 1)
    return np.stack([own, context.spelling(words)[words.of_unit]], 1)


def read_table(path: Path, units: Units, progress: Progress) -> tuple[Vocabulary, Floats]:
    """The words by key, and a vector for each, with a last row of zeros for any other word."""
    spellings, words = units.spellings(), Context(units).words()[0]
    ranges = zip(words.first.tolist(), words.last.tolist(), strict=True)
    wanted = {*spellings, *("".join(spellings[first : last + 1]) for first, last in ranges)}
    vectors = read_vectors(path, wanted, first=_COMMONEST, progress=progress)
    if not any(map(str.isalpha, wanted.intersection(vectors.words))):
        raise UserError(
            _(
                "{path} has no vector for any word of the corpus. Choose vectors for its language."
            ).format(path=path)
        )
    spelt = Units(vectors.words)
    bounds: Indexes = spelt.bounds
    # Of the words that differ only in case, width or digits, the earliest is the commonest.
    keys, rows = np.unique(Substrings(spelt.keys)(bounds[:-1], bounds[1:]), return_index=True)
    return Vocabulary(keys), np.pad(_narrowed(vectors.matrix[rows]), ((0, 1), (0, 0)))


def _narrowed(matrix: Floats) -> Floats:
    """Rows of length one along the main axes, so that any file's numbers are on one scale."""
    centred = unit(matrix) - unit(matrix).mean(0)
    if centred.shape[1] > MOST_DIMENSIONS:
        # The axes come from a sample, since a file may have thousands of dimensions.
        sample = centred[:: 1 + len(centred) // 4000]
        centred = centred @ np.linalg.svd(sample, full_matrices=False)[2][:MOST_DIMENSIONS].T
    return unit(centred)
