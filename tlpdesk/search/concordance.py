"""Every match of an exact text, a phrase or a regular expression, sorted by its context."""

import numpy as np

from tlpdesk.i18n import _
from tlpdesk.progress import Progress
from tlpdesk.search.patterns import find_pattern
from tlpdesk.search.request import Hits, Mask, Numbers, Order, Request
from tlpdesk.search.texts import END, Texts

MOST_MATCHES = 1_000_000
_SORTED_CHARACTERS = 16


def concordance(
    texts: Texts, request: Request, allowed: Mask, places: Numbers, progress: Progress
) -> Hits:
    """`places` gives each row's place in the order of the documents."""
    if request.mode == "regex":
        starts, ends = find_pattern(texts, request.text, allowed, MOST_MATCHES, progress)
    elif request.mode == "phrase":
        starts, ends = texts.find_phrase(request.text)
    else:
        starts = texts.find(request.text)
        ends = starts + len(request.text)
    rows = texts.rows_at(starts)
    kept = np.flatnonzero(allowed[rows])
    notice = ""
    if len(kept) > MOST_MATCHES:
        kept = kept[:MOST_MATCHES]
        notice = _("Only the first {n:,} matches are listed.").format(n=MOST_MATCHES)
    kept = kept[np.argsort(places[rows[kept]], kind="stable")]
    if request.order != "document":
        kept = kept[_by_context(texts, starts[kept], ends[kept], request.order)]
    if request.descending:
        kept = kept[::-1]
    base = texts.starts[rows[kept]]
    columns = (rows[kept], starts[kept] - base, ends[kept] - base)
    passages, starts, ends = (column.astype(np.int32) for column in columns)
    return Hits(passages, starts, ends, notice=notice)


def _by_context(texts: Texts, starts: Numbers, ends: Numbers, order: Order) -> Numbers:
    """What lies to the left is read outwards from the match, so that like neighbours meet."""
    first, step = {"left": (starts - 1, -1), "match": (starts, 1), "right": (ends, 1)}[order]
    going = np.ones(len(starts), np.bool_)
    bits = 8 * texts.codes.itemsize
    # Packed into whole numbers, the characters sort several times faster than as strings.
    keys = np.zeros((_SORTED_CHARACTERS * bits // 64, len(starts)), np.uint64)
    for offset in range(_SORTED_CHARACTERS):
        positions = first + step * offset
        codes = texts.at(positions)
        going &= positions < ends if order == "match" else codes != END
        key = keys[offset * bits // 64]
        key <<= np.uint64(bits)
        key |= (codes * going).astype(np.uint64)
    return np.lexsort(keys[::-1])
