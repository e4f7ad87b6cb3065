"""What the chosen model, or else a stored prediction, says of a passage: the learner's evidence."""

from functools import lru_cache

from tlpdesk.corpus.annotation import EMPTY, Annotation, Example, Range
from tlpdesk.corpus.passage import Passage
from tlpdesk.errors import StorageError, UserError
from tlpdesk.models.run import Run
from tlpdesk.project.project import Project
from tlpdesk.taggers.model import Model


class Witness:
    """A model repeats what it has learnt. So that annotators work blind, it tells them nothing of a
    passage whose labels, which can only be someone else's, it has seen."""

    def __init__(self, project: Project, notices: list[str]) -> None:
        self._project, self._notices = project, notices
        self._run: Run | None = None
        self._model: Model | None = None
        self._learnt: dict[str, list[Range]] = {}
        self._tag = lru_cache(256)(self._tag_afresh)

    def follow(self) -> None:
        """Take up the model that is chosen now."""
        models = self._project.models
        run = models.chosen()
        if (run and run.id) != (self._run and self._run.id):
            try:
                self._model = models.load(run) if run else None
                self._learnt = models.learnt(run) if run else {}
            except StorageError:
                raise
            except UserError as error:
                self._model = None
                self._notices.append(str(error))
            self._run = run
            self._tag.cache_clear()

    def _tag_afresh(self, text: str) -> Annotation:
        return self._model.tag([text])[0] if self._model else EMPTY

    def has_seen(self, passage: Passage) -> bool:
        places = self._learnt.get(passage.document, ())
        return any(start < passage.end and passage.start < end for start, end in places)

    def _is_barred(self, passage: Passage) -> bool:
        return self.has_seen(passage) and not self._project.standing().decides

    def of(self, passage: Passage) -> Annotation:
        project = self._project
        if self._run and self._model:
            rename = project.models.renamer(self._run)
            return EMPTY if self._is_barred(passage) else rename(self._tag(passage.text))
        stored = project.passages.predictions(passage)
        if stored and not project.standing().decides:
            for run in project.models:
                stored.pop(run.name, None)
        return next((found for found in stored.values() if found.spans), EMPTY)

    def relate(self, passage: Passage, annotation: Annotation) -> Annotation | None:
        """The model's relations between these spans, if it knows any."""
        if not (self._run and self._model and self._model.relation_types) or self._is_barred(
            passage
        ):
            return None
        related = self._model.relate([Example(passage.text, annotation)])[0]
        return self._project.models.renamer(self._run)(related)
