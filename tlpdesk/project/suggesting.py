"""Proposes spans for passages from the chosen model. It runs in a process of its own."""

from collections.abc import Sequence
from contextlib import suppress

from tlpdesk.corpus.annotation import Range, Span
from tlpdesk.corpus.passage import Passage
from tlpdesk.errors import StorageError
from tlpdesk.location import Place
from tlpdesk.project.project import Project
from tlpdesk.taggers.model import Model

Suggested = dict[int, tuple[Span, ...]]


class Suggester:
    """A model repeats what it has learnt. So that annotators work blind, they get no suggestions
    on a passage whose labels, which can only be someone else's, the model has seen."""

    def __init__(self, location: Place, user: str, progress: object = None) -> None:
        self._project = Project.open(location, user=user)
        self._loaded: tuple[str, Model, dict[str, list[Range]]] | None = None

    def __call__(self, ids: Sequence[int]) -> Suggested:
        """Nothing at all is answered while a server is away, so that it is asked again later."""
        with suppress(StorageError):
            return dict.fromkeys(ids, ()) | self._suggest(self._project.passages.get(ids))
        return {}

    def _suggest(self, passages: list[Passage]) -> Suggested:
        models, decides = self._project.models, self._project.standing().decides
        run = models.chosen()
        if run is None:
            return self._imported(passages, set() if decides else {run.name for run in models})
        if self._loaded is None or self._loaded[0] != run.id:
            self._loaded = run.id, models.load(run), models.learnt(run)
        _id, model, learnt = self._loaded
        if not decides:
            passages = [
                p
                for p in passages
                if not any(a < p.end and p.start < b for a, b in learnt.get(p.document, ()))
            ]
        rename, found = models.renamer(run), model.tag([passage.text for passage in passages])
        return {p.id: rename(guess).spans for p, guess in zip(passages, found, strict=True)}

    def _imported(self, passages: list[Passage], barred: set[str]) -> Suggested:
        """With no model chosen, stored predictions serve."""
        stored = ((p.id, self._project.passages.predictions(p).items()) for p in passages)
        return {
            id_: next(
                (found.spans for model, found in own if found.spans and model not in barred), ()
            )
            for id_, own in stored
        }

    def close(self) -> None:
        self._project.close()
