"""Proposals as tables for the shell. A sheet of them can be edited, and imported as terms."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from rich.cells import cell_len

from tlpdesk.corpus.lexicon import Term
from tlpdesk.formats.sheets import csv_bytes
from tlpdesk.formats.wordlist import TERM_COLUMNS, join_list
from tlpdesk.terms.proposals import Candidate, Group, Occurrences
from tlpdesk.text.characters import fold

Value = str | float | bool | tuple[str, ...]


class Listing(NamedTuple):
    header: Sequence[str]
    rows: list[Sequence[Value]]

    def cells(self) -> list[list[str]]:
        return [list(map(_cell, row)) for row in self.rows]

    def padded(self) -> list[list[str]]:
        """With the header, and with text filled out to its column's width, so that it stays on
        the left. What comes before a match is moved up to it instead."""
        columns = []
        for name, first, *cells in zip(self.header, self.rows[0], *self.cells(), strict=True):
            width = max(map(cell_len, (name, *cells))) * isinstance(first, str | tuple)
            gaps = [(cell, " " * (width - cell_len(cell))) for cell in (name, *cells)]
            columns.append(["".join(pair[::-1] if name == "before" else pair) for pair in gaps])
        return list(map(list, zip(*columns, strict=True)))

    def sheet(self) -> bytes:
        return csv_bytes([self.header, *self.cells()])

    def jsonl(self) -> bytes:
        lines = (dict(zip(self.header, row, strict=True)) for row in self.rows)
        return msgspec.json.Encoder().encode_lines(lines)


def _cell(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return join_list(value) if isinstance(value, tuple) else str(value).replace("\n", " ")


def of_candidates(candidates: Iterable[Candidate], holding: str) -> Listing:
    found = (each for each in candidates if fold(holding) in fold(each.text))
    return Listing(("term", "count", "score"), [(c.text, c.count, c.score) for c in found])


def of_groups(groups: Iterable[Group], *, narrower: bool) -> Listing:
    rows: list[Sequence[Value]] = []
    for group in groups:
        for o in group.options:
            pair = (o.text, group.text) if narrower else (group.text, o.text)
            rows.append((*pair, o.ticked, o.reason.value, o.count, o.score, o.evidence))
    other = "broader" if narrower else "alias"
    return Listing(("term", other, "ticked", "reason", "count", "score", "evidence"), rows)


def of_occurrences(found: Occurrences) -> Listing:
    lines = found.lines
    return Listing(("before", "match", "after"), [(o.before, o.text, o.after) for o in lines])


def of_terms(terms: Iterable[Term]) -> Listing:
    return Listing(TERM_COLUMNS, [(t.text, t.label or "", t.aliases, t.broader) for t in terms])
