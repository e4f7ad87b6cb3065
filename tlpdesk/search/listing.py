"""Hits in words: a summary, and lines for the shell, a spreadsheet or a script."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from tlpdesk.corpus.passage import Passage
from tlpdesk.formats.sheets import csv_bytes
from tlpdesk.i18n import _, ngettext
from tlpdesk.search.request import SOURCES, Hits

_PAGE = 2000
_CONTEXT, _SHOWN_CONTEXT, _SHOWN_TEXT = 200, 40, 300
# A terminal would obey control characters.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Line(NamedTuple):
    """A ranked hit has a score, and a concordance's has a match."""

    passage: Passage
    score: float | None
    match: tuple[int, int] | None

    def around(self, context: int) -> tuple[str, str, str]:
        text = self.passage.text
        start, end = self.match or (0, 0)
        return text[max(0, start - context) : start], text[start:end], text[end : end + context]


def flat(text: str) -> str:
    """On one line, and of the same length."""
    return _UNPRINTABLE.sub(" ", text)


def lines(
    hits: Hits, fetch: Callable[[Sequence[int]], list[Passage]], most: int | None = None
) -> Iterator[Line]:
    ids = hits.passages[:most].tolist()
    for first in range(0, len(ids), _PAGE):
        page = ids[first : first + _PAGE]
        found = {passage.id: passage for passage in fetch(page)}
        for at, id_ in enumerate(page, first):
            if id_ in found and hits.is_concordance:
                yield Line(found[id_], None, (int(hits.starts[at]), int(hits.ends[at])))
            elif id_ in found:
                yield Line(found[id_], round(float(hits.scores[at]), 4), None)


def summary(hits: Hits) -> str:
    count = len(hits)
    if not count:
        return _("Nothing was found.")
    if hits.is_concordance:
        passages = int(np.count_nonzero(np.bincount(hits.passages)))
        matches = ngettext("{n:,} match", "{n:,} matches", count).format(n=count)
        words = ngettext("{matches} in {n:,} passage.", "{matches} in {n:,} passages.", passages)
        return words.format(matches=matches, n=passages)
    if not hits.holding:
        return ngettext("{n:,} passage.", "{n:,} passages, best first.", count).format(n=count)
    held, more = hits.holding, count - hits.holding
    words = ngettext("{n:,} passage holds the query.", "{n:,} passages hold the query.", held)
    related = ngettext("{n:,} related one follows.", "{n:,} related ones follow.", more)
    return " ".join([words.format(n=held), *[related.format(n=more)] * bool(more)])


def remarks(hits: Hits) -> list[str]:
    added = (
        (title, ", ".join(clue.text for clue in hits.clues if clue.source == source))
        for source, (title, _about) in SOURCES.items()
    )
    told = (_("Added ({source}): {words}").format(source=t, words=w) for t, w in added if w)
    return [flat(text) for text in (summary(hits), hits.notice, *told) if text]


def plain(line: Line) -> str:
    from rich.cells import cell_len

    if line.match is None:
        text = line.passage.text
        shown = text[:_SHOWN_TEXT] + "…" * (len(text) > _SHOWN_TEXT)
    else:
        left, match, right = map(flat, line.around(_SHOWN_CONTEXT))
        while cell_len(left) > _SHOWN_CONTEXT:
            left = left[1:]
        shown = f"{' ' * (_SHOWN_CONTEXT - cell_len(left))}{left}[{match[:_SHOWN_TEXT]}]{right}"
    return f"{flat(line.passage.document)}\t{flat(shown)}\n"


def jsonl(found: Iterable[Line]) -> bytes:
    """`start` and `end` are the passage's offsets in its document, and `match` is in `text`."""
    return msgspec.json.Encoder().encode_lines(
        {"id": p.document, "start": p.start, "end": p.end, "text": p.text, "meta": p.meta}
        | ({"match": match} if match else {"score": score})
        for p, score, match in found
    )


def sheet(found: Iterable[Line]) -> bytes:
    listed = list(found)
    columns = list({name: None for line in listed for name in line.passage.meta})
    header = [_("Score"), _("Passage")]
    if listed and listed[0].match:
        header = [_("Before"), _("Match"), _("After")]
    rows = (
        [
            line.passage.document,
            *(line.around(_CONTEXT) if line.match else (str(line.score), line.passage.text)),
            *("" if v is None else str(v) for v in map(line.passage.meta.get, columns)),
        ]
        for line in listed
    )
    return csv_bytes([[_("Document"), *header, *columns], *rows])
