"""Hits in words: a summary, and lines for the shell, a spreadsheet or a script."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from tlpdesk.corpus.passage import Passage
from tlpdesk.formats.sheets import csv_bytes
from tlpdesk.i18n import _, ngettext, pgettext
from tlpdesk.search.request import SOURCES, Hits

_PAGE = 2000
_CONTEXT, _SHOWN_CONTEXT, _SHOWN_TEXT = 200, 40, 300
# A terminal would obey control characters.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Line(msgspec.Struct, frozen=True):
    """A ranked hit has a score and may be only related. A concordance's has a match."""

    passage: Passage
    score: float | None
    match: tuple[int, int] | None
    related: bool = False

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
                yield Line(found[id_], round(float(hits.scores[at]), 4), None, hits.is_related(at))


def summary(hits: Hits) -> str:
    count = len(hits)
    if not count:
        return _("Nothing was found.")
    if hits.is_concordance:
        passages = hits.distinct
        matches = ngettext("{n:,} match", "{n:,} matches", count).format(n=count)
        words = ngettext("{matches} in {n:,} passage.", "{matches} in {n:,} passages.", passages)
        return words.format(matches=matches, n=passages)
    if not hits.holding:
        return ngettext("{n:,} passage.", "{n:,} passages, best first.", count).format(n=count)
    held, more = hits.holding, count - hits.holding
    words = ngettext("{n:,} passage matches.", "{n:,} passages match.", held)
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
    """The place comes last, so that a concordance's matches stand in one column."""
    from rich.cells import cell_len, set_cell_size

    if line.match is None:
        text = line.passage.text
        shown = "~ " * line.related + text[:_SHOWN_TEXT] + "…" * (len(text) > _SHOWN_TEXT)
    else:
        left, match, right = map(flat, line.around(_SHOWN_CONTEXT))
        while cell_len(left) > _SHOWN_CONTEXT:
            left = left[1:]
        padding = " " * (_SHOWN_CONTEXT - cell_len(left))
        shown = f"{padding}{left}[{match[:_SHOWN_TEXT]}]{set_cell_size(right, _SHOWN_CONTEXT)}"
    padding = " " * (_SHOWN_CONTEXT - cell_len(shown))
    return f"{flat(shown)}{padding}\t{flat(line.passage.whereabouts)}\n"


def jsonl(found: Iterable[Line]) -> bytes:
    """`start` and `end` are the passage's offsets in its document, and `match` is in `text`."""
    return msgspec.json.Encoder().encode_lines(map(_fields, found))


def _fields(line: Line) -> dict[str, object]:
    p = line.passage
    own = {"match": line.match} if line.match else {"score": line.score, "related": line.related}
    return {"id": p.document, "start": p.start, "end": p.end, "text": p.text, "meta": p.meta, **own}


def sheet(found: Iterable[Line]) -> bytes:
    listed = list(found)
    columns = list({name: None for line in listed for name in line.passage.meta})
    header = [_("Passage"), _("Score"), _("Only related")]
    if listed and listed[0].match:
        header = [pgettext("a match", "Before"), _("Match"), pgettext("a match", "After")]
    rows = (_cells(line, columns) for line in listed)
    return csv_bytes([[_("Document"), _("Place"), *header, *columns], *rows])


def _cells(line: Line, columns: Sequence[str]) -> list[str]:
    passage = line.passage
    ranked = passage.text, str(line.score), _("yes") * line.related
    return [
        passage.document,
        passage.whereabouts,
        *(line.around(_CONTEXT) if line.match else ranked),
        *("" if value is None else str(value) for value in map(passage.meta.get, columns)),
    ]
