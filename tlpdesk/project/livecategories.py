"""Keeps a classifier for each set of categories trained on the latest passages, in a thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from tlpdesk.project.categories import Categories

if TYPE_CHECKING:
    from tlpdesk.reports.classifier import Classifier

_LATEST = 3000
_STALE_SHARE = 0.03
# A wrong suggestion costs two keys, and a right one saves one.
_LEAST_CONFIDENCE = 0.6

_Trained = list[tuple["Classifier", Callable[[Sequence[str]], Any]]]


class LiveCategories:
    def __init__(self, source: Categories) -> None:
        self._source = source
        self._pool = ThreadPoolExecutor(1)
        self._training: Future[tuple[_Trained, int]] | None = None
        self._models: _Trained = []
        self._sets: object = None
        self._taught = self._changes = 0

    def keep_up(self, changes: int) -> None:
        """Only a first model, or one for a changed scheme, is waited for."""
        self._changes += changes
        if is_new := (sets := self._source.sets()) != self._sets:
            self._sets, self._models, self._training = sets, [], None
        is_stale = is_new or self._changes > _STALE_SHARE * self._taught
        if sets and is_stale and not self._training:
            self._training, self._changes = self._pool.submit(self._train), 0
        if self._training and (self._training.done() or not self._models):
            training, self._training = self._training, None
            self._models, self._taught = training.result()

    def _train(self) -> tuple[_Trained, int]:
        from tlpdesk.reports.classifier import Classifier, wording_vectors

        trained: _Trained = []
        labelled = self._source.labelled(_LATEST).values()
        for own in labelled:
            texts = [passage.text for passage, _categories in own]
            if (model := Classifier([categories for _passage, categories in own])).has_choice:
                embed = wording_vectors(texts)
                model.fit(embed(texts))
                trained.append((model, embed))
        return trained, max(map(len, labelled), default=0)

    def suggest(self, text: str) -> tuple[str, ...]:
        return tuple(
            name
            for model, embed in self._models
            for name, sure in model.predict(embed([text]))[0].items()
            if sure >= _LEAST_CONFIDENCE
        )

    def close(self) -> None:
        self._pool.shutdown()
