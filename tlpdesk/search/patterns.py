"""Runs a user's regular expression over many passages, and stops one that runs away."""

import time
from math import prod

import numpy as np
import regex

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update
from tlpdesk.search.literals import needed_texts
from tlpdesk.search.request import Mask, Numbers
from tlpdesk.search.texts import Texts

LONGEST_PATTERN = 2000
SECONDS_A_PASSAGE = 1.0
# The whole search gets this long, and longer on more text. A sound expression needs a tenth.
_SECONDS, _SECONDS_A_CHARACTER = 2.0, 1e-6
_BLOCK = 20_000
# The library writes out every repeat as it compiles, which no timeout stops.
_MOST_REPEATS = 100_000
_REPEAT = regex.compile(r"(\)?)[\s?*+]*\{\s*(\d[\d\s]*)")


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    repeats = [(group, int("".join(n.split())[:12])) for group, n in _REPEAT.findall(pattern)]
    inner = max((count for group, count in repeats if not group), default=1)
    size = prod(max(count, 1) for count in (inner, *(n for group, n in repeats if group)))
    if len(pattern) > LONGEST_PATTERN or size > _MOST_REPEATS:
        raise UserError(_("The expression is too large. Shorten it, or repeat less in it."))
    try:
        return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise UserError(
            _(
                "That is not a regular expression: {reason}. Put \\ before a sign that is meant "
                "literally, or use an exact search."
            ).format(reason=error)
        ) from None


def _candidates(texts: Texts, pattern: str, allowed: Mask) -> Numbers:
    """Where every match must hold one of a few texts, only passages with one are tried."""
    if needed := needed_texts(pattern):
        holding = np.zeros_like(allowed)
        for text in needed:
            holding[texts.rows_at(texts.find(text))] = True
        allowed = allowed & holding
    return np.flatnonzero(allowed)


def find_pattern(
    texts: Texts, pattern: str, allowed: Mask, most: int, progress: Progress
) -> tuple[Numbers, Numbers]:
    """Where the matches start and end. It gives up looking once it has more than `most`."""
    matches = compile_pattern(pattern).finditer
    rows = _candidates(texts, pattern, allowed)
    seconds = _SECONDS + _SECONDS_A_CHARACTER * len(texts.codes)
    earliest, deadline = time.monotonic() + seconds, time.process_time() + seconds
    found: list[int] = []
    try:
        for first in range(0, len(rows), _BLOCK):
            block = rows[first : first + _BLOCK]
            for row, base in zip(block.tolist(), texts.starts[block].tolist(), strict=True):
                for match in matches(texts.strings[row], timeout=SECONDS_A_PASSAGE):
                    start, end = match.span()
                    if start < end:
                        found += base + start, base + end
                if len(found) > 2 * most:
                    break
                # CPU time, which a busy machine does not run up, is slow to read.
                if time.monotonic() > earliest and time.process_time() > deadline:
                    raise TimeoutError
            if len(found) > 2 * most:
                break
            progress(Update((first + len(block)) / len(rows), _("Searching")))
    except (TimeoutError, MemoryError):
        raise UserError(
            _(
                "The expression took too long and was stopped. Repeats inside repeats, as in "
                "(a+)+, are the usual cause."
            )
        ) from None
    starts, ends = np.array(found, np.int64).reshape(-1, 2).T
    return starts, ends
