"""Scores rankings against relevance judgements: MAP, recall and PRES."""

from collections.abc import Mapping, Sequence, Set
from statistics import fmean

from msgspec import Struct
from msgspec.structs import astuple

from tlpdesk.corpus.grid import Grid
from tlpdesk.i18n import _
from tlpdesk.search.request import DEFAULT_SOURCES, MODELS, SOURCES, Model

RUN_DEPTH = 1000
# How far down a searcher is taken to read, for recall and PRES.
READ_DEPTH = 100


class Quality(Struct, frozen=True):
    map: float
    recall: float
    pres: float


class Method(Struct, frozen=True):
    title: str
    model: Model
    expand: tuple[str, ...]


METHODS = (
    Method(MODELS["bm25"], "bm25", ()),
    Method(MODELS["lm"], "lm", ()),
    *(
        Method(f"{MODELS['bm25']} + {title}", "bm25", (source,))
        for source, (title, _about) in SOURCES.items()
    ),
    *(
        Method(_("{model} + default expansion").format(model=MODELS[model]), model, DEFAULT_SOURCES)
        for model in ("lm", "bm25")
    ),
)


def _of_query(ranked: Sequence[str], relevant: Set[str]) -> Quality:
    """PRES supposes that what was not read would have come as late as it could, straight after."""
    ranks = [rank for rank, id_ in enumerate(ranked[:RUN_DEPTH], 1) if id_ in relevant]
    read, count = [rank for rank in ranks if rank <= READ_DEPTH], len(relevant)
    unread = range(READ_DEPTH + len(read) + 1, READ_DEPTH + count + 1)
    delay = (sum(read) + sum(unread)) / count - (count + 1) / 2
    precisions = (found / rank for found, rank in enumerate(ranks, 1))
    return Quality(sum(precisions) / count, len(read) / count, 1 - delay / READ_DEPTH)


def quality(run: Mapping[str, Sequence[str]], relevant: Mapping[str, Set[str]]) -> Quality:
    """The means over the judged queries."""
    each = [_of_query(run.get(query, ()), wanted) for query, wanted in relevant.items()]
    return Quality(*map(fmean, zip(*map(astuple, each), strict=True)))


def quality_grid(found: Mapping[str, Quality]) -> Grid[None]:
    header = (_("Method"), _("MAP"), _("Recall at 100"), _("PRES at 100"))
    rows = [[title, *(f"{value:.3f}" for value in astuple(own))] for title, own in found.items()]
    return Grid(_("Search methods"), header, rows)
