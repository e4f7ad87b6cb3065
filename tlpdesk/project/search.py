"""`project.search`: finds passages, with an index that follows the project."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tlpdesk import userdata
from tlpdesk.formats.trec import Ranked
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.project.gate import Gate
from tlpdesk.project.search_filters import Filters
from tlpdesk.search.concordance import concordance
from tlpdesk.search.evaluation import Quality
from tlpdesk.search.request import Filter, Hits, Mask, Numbers, Request
from tlpdesk.search.texts import Texts
from tlpdesk.store import search
from tlpdesk.store.database import Connection, stamps

if TYPE_CHECKING:
    from tlpdesk.project.project import Project
    from tlpdesk.search.indexer import Indexer
    from tlpdesk.search.runs import Documents

ANYWHERE = Filter()
_DEFAULTS = Request("")
GLANCED = 20_000
_MOST_VALUES = 200


class Search:
    """A passage's id is its row in all that is held here. Set `index_file` to None, before the
    first search, to keep nothing on disk."""

    def __init__(self, project: "Project", gate: Gate) -> None:
        self._project, self._gate = project, gate
        name = blake2b(project.location.address.encode(errors="replace"), digest_size=12)
        self.index_file: Path | None = userdata.folder() / "search" / f"{name.hexdigest()}.npz"
        self._lock = threading.RLock()
        self._filters, self._texts = Filters(gate), Texts([""])
        self._version = -1
        # Each row's document and offset in it, and from those its place in the order of reading.
        self._homes: Numbers = np.zeros((2, 1), np.int64)
        self._places: Numbers = np.zeros(1, np.int64)
        self._indexer: Indexer | None = None

    def find(
        self, request: str | Request, where: Filter = ANYWHERE, progress: Progress = silent
    ) -> Hits:
        """A plain string is a ranked search with the defaults."""
        request = Request(request) if isinstance(request, str) else request
        request.check()
        with self._lock:
            live, allowed = self._masks(where, progress)
            if request.mode != "ranked":
                return concordance(self._texts, request, allowed, self._places, progress)
            # A concordance is ready sooner without the libraries that ranking needs.
            from tlpdesk.search.ranking import rank

            return rank(self._indexing().knowledge(live, progress), request, allowed, progress)

    def glance(self, request: Request, where: Filter = ANYWHERE) -> Hits:
        """The first hits of a concordance in the order of the documents, to show while `find` reads
        on. A project that takes no longer to search whole gives none."""
        request.check()
        with self._lock:
            _live, allowed = self._masks(where, silent)
            places = self._places[allowed]
            if len(places) <= 2 * GLANCED:
                return Hits()
            early = allowed & (self._places < np.partition(places, GLANCED)[GLANCED])
            return concordance(self._texts, request, early, self._places, silent)

    def values(self, column: str) -> list[str]:
        """The commonest values of a metadata column, in order."""
        with self._read(silent) as db:
            return self._filters.commonest(db, column, len(self._texts), _MOST_VALUES)

    def prepare(self) -> bool:
        """Do a little of what the next ranked search would have to. False when all is done."""
        with self._lock:
            live, _allowed = self._masks(ANYWHERE, silent)
            indexer = self._indexing()
            if more := indexer.step():
                return more
            indexer.knowledge(live, silent).prepare()
            return False

    def run(
        self,
        queries: Mapping[str, str],
        like: Request = _DEFAULTS,
        where: Filter = ANYWHERE,
        progress: Progress = silent,
    ) -> dict[str, Ranked]:
        """The best documents for each query, which is asked as `like` is."""
        with self._lock:
            return self._documents(where, progress).run(queries, like, progress)

    def measure(
        self,
        queries: Mapping[str, str],
        relevant: Mapping[str, Set[str]],
        like: Request = _DEFAULTS,
        where: Filter = ANYWHERE,
        progress: Progress = silent,
    ) -> dict[str, Quality]:
        """Each method's quality on the queries that have relevant documents."""
        with self._lock:
            return self._documents(where, progress).measure(queries, relevant, like, progress)

    @contextmanager
    def _read(self, progress: Progress) -> Iterator[Connection]:
        with self._lock, self._gate.database.read() as db:
            if stamps(db).version != self._version:
                self._take_new(db, progress)
                self._version = stamps(db).version
            yield db

    def _take_new(self, db: Connection, progress: Progress) -> None:
        strings: list[str] = []
        homes = [self._homes]
        for batch in search.texts_from(db, len(self._texts)):
            at = np.array(batch.pks) - len(self._texts) - len(strings)
            texts, home = np.full(at[-1] + 1, "", object), np.zeros((2, at[-1] + 1), np.int64)
            texts[at], home[:, at] = np.array(batch.texts, object), (batch.documents, batch.starts)
            strings += texts.tolist()
            homes.append(home)
            progress(Update(batch.fraction, _("Reading the passages")))
        if strings:
            self._texts.extend(strings)
            self._homes = np.hstack(homes)
            self._places = np.lexsort(self._homes[::-1]).argsort(kind="stable")

    def _masks(self, where: Filter, progress: Progress) -> tuple[Mask, Mask]:
        """The rows that the user can see, and those of them that pass the filter."""
        with self._read(progress) as db:
            live = self._filters.allowed(db, ANYWHERE, len(self._texts))
            if where == ANYWHERE:
                return live, live
            return live, live & self._filters.allowed(db, where, len(self._texts))

    def _indexing(self) -> "Indexer":
        self._indexer = self._indexer or self._new_indexer(self._texts, self.index_file)
        return self._cutting(self._indexer)

    @staticmethod
    def _new_indexer(texts: Texts, file: Path | None) -> "Indexer":
        from tlpdesk.search.indexer import Indexer

        return Indexer(texts, file)

    def _cutting(self, indexer: "Indexer") -> "Indexer":
        models = self._project.models
        segmenter = models.chosen(segments=True)
        lexicon = self._project.terms.lexicon()
        indexer.use(lexicon, models.base_cutter(), segmenter.id if segmenter else "")
        return indexer

    def _documents(self, where: Filter, progress: Progress) -> "Documents":
        """A document of several passages is searched whole, as its judges read it."""
        from tlpdesk.search.runs import Documents

        live, allowed = self._masks(where, progress)
        with self._gate.database.read() as db:
            names = search.document_ids(db)
        owners = self._homes[0]
        if np.bincount(owners[live]).max(initial=0) <= 1:
            ids = [names.get(owner, "") for owner in owners.tolist()]
            return Documents(self._indexing().knowledge(live, progress), ids, allowed)
        pieces: dict[int, list[str]] = defaultdict(list)
        for row in sorted(np.flatnonzero(live).tolist(), key=self._places.__getitem__):
            pieces[int(owners[row])].append(self._texts.strings[row])
        indexer = self._cutting(
            self._new_indexer(Texts(list(map("\n".join, pieces.values()))), None)
        )
        knowledge = indexer.knowledge(np.ones(len(pieces), np.bool_), progress)
        ids = [names[owner] for owner in pieces]
        return Documents(knowledge, ids, np.isin(list(pieces), owners[allowed]))
