"""Recognises a project's entities and terms in any text."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Example, State
from tlpdesk.corpus.lexicon import Term
from tlpdesk.corpus.passage import Query
from tlpdesk.models.run import Run
from tlpdesk.project.project import Project
from tlpdesk.reports.routing_reading import Reader, Reading
from tlpdesk.taggers.model import Model
from tlpdesk.text.characters import fold
from tlpdesk.text.words import Segmenter

_MOST_FINISHED = 10_000


class Recogniser:
    """It knows the terms, whatever the user can see labelled, and what the chosen model finds. It
    holds for the project as it is now, and takes over the model of the one before."""

    def __init__(self, project: Project, earlier: "Recogniser | None") -> None:
        self.version, models = project.version, project.models
        ids = project.passages.ids(Query(state=State.DONE))[-_MOST_FINISHED:]
        self.finished = [Example(p.text, p.annotation) for p in project.passages.get(ids)]
        lexicon = project.terms.lexicon()
        lexicon = replace(lexicon, terms=(*self._labelled(lexicon.terms), *lexicon.terms))
        self.reader = Reader(lexicon, Segmenter(lexicon, models.base_cutter()))
        # A model repeats what it has learnt, which may be other annotators' labels.
        self._run: Run | None = None if project.standing().blind else models.chosen()
        self._model: Model | None = None
        if self._run:
            self._rename = models.renamer(self._run)
            same = earlier._model if earlier and earlier._run == self._run else None
            self._model = same or models.load(self._run)

    def _labelled(self, terms: Sequence[Term]) -> list[Term]:
        known = {fold(text) for term in terms for text in (term.text, *term.aliases)}
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for example in self.finished:
            for span in example.annotation.spans:
                uses[fold(example.text[span.start : span.end])][span.label] += 1
        return [
            Term(text, labels.most_common(1)[0][0])
            for text, labels in uses.items()
            if len(text) > 1 and text not in known
        ]

    def read(self, texts: Sequence[str]) -> list[Reading]:
        if not (self._model and texts):
            return list(map(self.reader.read, texts))
        found = map(self._rename, self._model.tag(texts))
        return [self.reader.read(text, own.spans) for text, own in zip(texts, found, strict=True)]
