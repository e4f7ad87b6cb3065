"""What the live learner sees in the text itself: features of units, and of whole spans.

Dumps hold weights by these features' hashes, so a change here needs a new version in `storing`.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from tlpdesk.suggest.sheet import singulars
from tlpdesk.suggest.weights import ABSENT, Rows, as_row, as_rows
from tlpdesk.taggers.arrays import Flags, Indexes, Keys
from tlpdesk.taggers.features import Context, Groups, affix_columns, as_keys, distances, word_shapes
from tlpdesk.taggers.keys import combine
from tlpdesk.taggers.units import Script, Units

_ROLL = np.uint64(0x9E3779B97F4A7C15)
_OPENING, _CLOSING = ([ord(mark) for mark in marks] for marks in ("([{《“「【", ")]}》”」】"))
# The places of some features among those of a span.
LENGTH, STRING, WORDS, AROUND, LEADING, TRAILING, LAST, FIRST = 0, 1, 2, 8, 9, 10, 13, 14


class Clues(NamedTuple):
    """Each has a row per unit. A span's feature `t` is made of `parts[first, 0, t]`, of
    `parts[unit, 1, t]` for each of its units where that is not 0, and of `parts[last, 2, t]`."""

    rows: Rows
    parts: Keys
    pauses: Flags


def describe(units: Units) -> Clues:
    context = Context(units)
    near = context.shifted
    words, classes = context.words()
    clauses = context.clauses()
    unit, shape = singulars(units), word_shapes(words)
    word = context.spelling(words)[words.of_unit]
    capital = units.codes[units.starts] != units.folded[units.starts]
    script = as_keys(
        4 * units.scripts
        + 2 * (capital & (units.scripts == Script.LETTER))
        + (context.touches & ~context.han & ~np.roll(context.han, 1))
    )
    script = np.where(units.scripts == Script.SYMBOL, unit, script)
    classes = np.where(context.han, classes, script)
    pauses = (units.scripts == Script.SYMBOL) & (clauses.before + clauses.after == 0)
    before, after = near(unit, -1), near(unit, 1)
    script_before, script_after = near(script, -1), near(script, 1)
    pair = combine(unit, after)
    role = combine(words.roles, classes)

    def outside(keys: Keys, groups: Groups, side: int) -> Keys:
        """The key of the unit just outside each unit's group."""
        return near(keys, side)[(groups.first if side < 0 else groups.last)[groups.of_unit]]

    word_before, word_after = outside(word, words, -1), outside(word, words, 1)
    class_before, class_after = outside(classes, words, -1), outside(classes, words, 1)
    head, tail = unit[clauses.first[clauses.of_unit]], unit[clauses.last[clauses.of_unit]]
    one = np.ones(len(units), np.uint64)
    opening = context.texts.first[context.texts.of_unit]
    clause = as_keys(np.minimum(clauses.of_unit - clauses.of_unit[opening], 3))
    pause_before, pause_after = outside(unit, clauses, -1), outside(unit, clauses, 1)
    columns = [
        *(one, unit, before, after, near(unit, -2), near(unit, 2)),
        *(pair, near(pair, -1), near(pair, -2), near(pair, 1)),
        *(script, combine(script_before, script, script_after)),
        *(shape, role, combine(near(role, -1), role), combine(role, near(role, 1))),
        *(combine(own, words.roles) for own in (word, word_before, word_after)),
        combine(class_before, role, class_after),
        *(head, tail, combine(tail, pause_after), combine(clause, pause_before, pause_after)),
        *(distances(clauses.before), distances(clauses.after)),
        *(distances(context.texts.before), distances(context.texts.after)),
    ]
    numbered = np.add.reduceat(units.scripts == Script.DIGIT, clauses.first) > 0
    digits = as_keys(numbered[clauses.of_unit])
    columns += [
        combine(digits, outside(digits, clauses, 1)),
        *(outside(word_after, words, 1), outside(word_before, words, -1)),
        *(combine(before, pair), combine(class_before, class_after, word)),
        *(combine(unit, script_after), combine(unit, script_before)),
    ]
    affixes = affix_columns(context)
    rows = np.full((len(units), len(columns) + len(affixes)), ABSENT, np.int32)
    rows[:, : len(columns)] = as_rows(combine(np.stack(columns, 1), _salts(len(columns))))
    for at, affix in enumerate(affixes, len(columns)):
        rows[affix.only, at] = as_rows(combine(affix.keys, at))

    none, opens = one - one, words.before == 0
    brackets = np.isin(context.initials, _OPENING + _CLOSING)
    changes = script != script_before
    # What the first unit gives, what each unit gives, and what the last gives.
    templates = [
        (none, one, none),
        (none, unit, none),
        (words.roles >> 1, as_keys(opens), words.roles & 1),
        (words.roles, classes * opens, words.roles),
        (none, unit * (units.scripts == Script.SYMBOL), none),
        (none, unit * brackets, none),
        (script, script * changes, none),
        (unit, none, unit),
        (before, none, after),
        (before, none, unit),
        (unit, none, after),
        (role, none, role),
        (near(role, -1), none, near(role, 1)),
        (none, one, unit),
        (unit, one, none),
        (script_before, one, script_after),
        (none, one, after),
        (words.roles >> 1, none, combine(word, words.roles)),
        (script_before, none, combine(unit, script_after)),
        (combine(script_before, unit), none, script_after),
        (script_before, unit * pauses, near(pair, -1)),
    ]
    parts = np.array(templates).transpose(2, 1, 0).copy()
    parts[:, 0] = combine(parts[:, 0], _salts(len(templates)), 1)
    return Clues(rows, parts, pauses)


def _salts(count: int) -> Keys:
    return np.arange(1, count + 1, dtype=np.uint64) * _ROLL


@njit(cache=True)
def fill_span_rows(parts: Keys, origins: Indexes, rows: Rows) -> None:
    """Writes the features of every span into the first columns of `rows`."""
    rolled = np.empty(parts.shape[2], np.uint64)
    for first in range(len(parts)):
        for feature in range(len(rolled)):
            rolled[feature] = parts[first, 0, feature]
        for cell in range(origins[first], origins[first + 1]):
            last = first + cell - origins[first]
            for feature in range(len(rolled)):
                if parts[last, 1, feature]:
                    key = (rolled[feature] + parts[last, 1, feature]) * _ROLL
                    rolled[feature] = key ^ (key >> np.uint64(29))
                rows[cell, feature] = as_row(rolled[feature] + parts[last, 2, feature])
