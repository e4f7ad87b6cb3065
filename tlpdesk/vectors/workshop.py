"""Builds the representation that a `Spec` names, once, for one corpus."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from msgspec.structs import asdict, replace

from tlpdesk.errors import UserError, file_errors
from tlpdesk.i18n import _
from tlpdesk.progress import Progress
from tlpdesk.vectors.cache import Cache
from tlpdesk.vectors.encoded import Encoded, Encoder
from tlpdesk.vectors.filed import Filed, read_for
from tlpdesk.vectors.lsa import lsa_settings, lsa_vectors
from tlpdesk.vectors.representations import Concatenation, Counts, Representation, Table
from tlpdesk.vectors.retrofit import retrofit
from tlpdesk.vectors.spec import Spec
from tlpdesk.vectors.texts import Texts, wording
from tlpdesk.vectors.training import Method, fitted, train_vectors
from tlpdesk.vectors.words import WordVectors


class Encoders(Protocol):
    """Finds and opens pretrained models, which takes libraries that this package may not use."""

    def folder(self, base: str) -> Path: ...
    def open(self, base: str) -> Encoder: ...


@dataclass
class Workshop:
    """`links` gives the pairs of spellings that the project's graph and terms join."""

    texts: Texts
    cache: Cache
    encoders: Encoders
    links: Callable[[], Iterable[tuple[str, str]]]
    progress: Progress
    _built: dict[Spec, tuple[object, Representation]] = field(default_factory=dict)

    def get(self, spec: Spec) -> Representation:
        """It is built again if a file, a model or the graph that it draws on has changed."""
        if not self.texts.words:
            raise UserError(
                _("There are no words to work on. Import documents, or let the recipe keep more.")
            )
        stamp = [self._stamp(part) for part in spec.walk()]
        if spec not in self._built or self._built[spec][0] != stamp:
            self._built[spec] = stamp, self._build(spec)
        return self._built[spec][1]

    def _stamp(self, spec: Spec) -> object:
        if spec.kind == "retrofit":
            return self.links()
        if not spec.source:
            return None
        with file_errors(spec.source):
            paths = [Path(spec.source)]
            if spec.kind == "encoder":
                paths = sorted(self.encoders.folder(spec.source).glob("*.*"))
            return [(str(p.absolute()), p.stat().st_size, p.stat().st_mtime_ns) for p in paths]

    def _build(self, spec: Spec) -> Representation:
        texts, title, started = self.texts, spec.title, time.perf_counter()
        match spec.kind:
            case "bag" | "tfidf":
                counts = Counts(texts, title, "counts" if spec.kind == "bag" else "tfidf")
                counts.seconds = time.perf_counter() - started
                return counts
            case "concat":
                return Concatenation(texts, title, list(map(self.get, spec.parts)))
            case "retrofit":
                return self._retrofitted(spec)
            case "encoder":
                opener = lambda: self.encoders.open(spec.source)  # noqa: E731
                return Encoded(texts, title, opener, self._stamp(spec), self.cache, self.progress)
            case "file":
                path, key = Path(spec.source), (texts.digest, self._stamp(spec))
                vectors, cost = self.cache.get(key, lambda: read_for(texts, path, self.progress))
                cost = replace(cost, size=path.stat().st_size)
                return Filed(texts, title, (vectors, cost), path, self.progress)
        return self._trained(spec)

    def _trained(self, spec: Spec) -> Table:
        texts = self.texts
        if spec.kind == "lsa":
            settings = lsa_settings(spec.settings, len(texts.passages))
        else:
            settings = fitted(spec.settings, int(texts.uses.sum()), len(texts.passages))

        def train() -> WordVectors:
            if spec.kind == "lsa":
                return lsa_vectors(texts, settings)
            sentences, method = texts.passages.tokens(), cast(Method, spec.kind)
            return train_vectors(sentences, method, **asdict(settings), progress=self.progress)

        library = "sklearn.utils.extmath" if spec.kind == "lsa" else "gensim.models"
        key = texts.digest, spec.kind, settings
        vectors, cost = self.cache.get(key, train, lambda: import_module(library))
        return Table(texts, spec.title, vectors, replace(cost, settings=str(settings)))

    def _retrofitted(self, spec: Spec) -> Table:
        base = self.get(spec.parts[0])
        table = base.table()

        def word(spelling: str) -> str:
            """A phrase that is not one word here is stood for by its head, which comes last."""
            whole = wording(spelling)
            return whole if whole in table.index else [whole, *self.texts.tokens(spelling)][-1]

        spellings = list(self.links())
        words = {spelling: word(spelling) for spelling in set().union(*spellings)}
        links = {(words[a], words[b]) for a, b in spellings if words[a] != words[b]}
        if not any(a in table.index or b in table.index for a, b in links):
            raise UserError(
                _(
                    "There is nothing to retrofit to. Link spans with relations, or give terms "
                    "broader terms or aliases."
                )
            )
        vectors, own = Cache().get(None, lambda: retrofit(table, links))
        seconds = base.cost().seconds + own.seconds
        settings = _("{n:,} links").format(n=len(links))
        return Table(
            self.texts, spec.title, vectors, replace(own, seconds=seconds, settings=settings)
        )
