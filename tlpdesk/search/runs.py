"""Ranks whole documents for a set of queries, and compares the methods on judged ones."""

from collections.abc import Mapping, Set

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.errors import UserError
from tlpdesk.formats.trec import Ranked, query_key, trec_id
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, stage
from tlpdesk.search.evaluation import METHODS, RUN_DEPTH, Quality, quality
from tlpdesk.search.knowledge import Knowledge
from tlpdesk.search.ranking import rank
from tlpdesk.search.request import LONGEST_QUERY, Mask, Request


class Documents(Struct, frozen=True, eq=False):
    """Each row of `knowledge` is one document, and `ids` names it."""

    knowledge: Knowledge
    ids: list[str]
    allowed: Mask

    def run(
        self, queries: Mapping[str, str], like: Request, progress: Progress
    ) -> dict[str, Ranked]:
        if like.mode != "ranked":
            raise UserError(
                _("A run is ranked, so its mode cannot be {mode}.").format(mode=like.mode)
            )
        run = {}
        for id_, text in queries.items():
            # A query may be a whole document, whose start then stands for it.
            request = replace(like, text=text[:LONGEST_QUERY])
            request.check()
            hits = rank(self.knowledge, request, self.allowed, fill=True)
            rows, scores = hits.passages[:RUN_DEPTH].tolist(), hits.scores[:RUN_DEPTH].tolist()
            run[id_] = list(zip(map(self.ids.__getitem__, rows), scores, strict=True))
            progress(Update(len(run) / len(queries), _("Searching")))
        return run

    def measure(
        self,
        queries: Mapping[str, str],
        relevant: Mapping[str, Set[str]],
        like: Request,
        progress: Progress,
    ) -> dict[str, Quality]:
        keyed = {query_key(id_): found for id_, found in relevant.items() if found}
        judged = {id_: keyed[query_key(id_)] for id_ in queries if query_key(id_) in keyed}
        if not judged:
            raise UserError(_("No query has a relevant document. Check that the query ids match."))
        named = replace(self, ids=list(map(trec_id, self.ids)))
        if set(named.ids).isdisjoint(set().union(*judged.values())):
            raise UserError(_("No relevant document is here. Check that the document ids match."))
        asked, found = {id_: queries[id_] for id_ in judged}, {}
        for number, method in enumerate(METHODS):
            part = stage(progress, number / len(METHODS), (number + 1) / len(METHODS), method.title)
            run = named.run(asked, replace(like, model=method.model, expand=method.expand), part)
            ids = {query: [id_ for id_, _score in ranked] for query, ranked in run.items()}
            found[method.title] = quality(ids, judged)
        return found
