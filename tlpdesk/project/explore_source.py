"""Studies a command's SOURCE. A file is read directly, without a project or a cache."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tlpdesk.corpus.record import Part
from tlpdesk.project.explore_study import Study
from tlpdesk.project.source import Source
from tlpdesk.vectors.cache import Cache
from tlpdesk.vectors.recipe import Tokenizer
from tlpdesk.vectors.spec import Spec
from tlpdesk.vectors.texts import Piece, Texts


class FileStudy(Study):
    """In the default recipe. A passage's id is its number in the file."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.path.name, [source.path], Cache())
        self._source = source
        self._texts: Texts | None = None
        self._ids: dict[str, str | int] = {}

    def texts(self) -> Texts:
        if self._texts is None:
            pieces: list[Piece] = []
            for record in self._source.texts():
                name = str(record.id)
                name += f" #{len(pieces)}" if name in self._ids else ""
                self._ids[name] = record.id
                for part in record.parts or [Part(0, 0)]:
                    pieces.append(Piece(len(pieces), name, record.text_of(part), record.meta))
            self._texts = Texts(pieces, Tokenizer(), progress=self.progress)
        return self._texts

    def given_ids(self) -> list[str | int]:
        return [self._ids[name] for name in self.texts().document_ids]


@contextmanager
def study_of(source: Source, specs: Sequence[Spec]) -> Iterator[Study]:
    """Retrofitting needs the graph of the file's relations, which only a project has."""
    if source.is_project or any(p.kind == "retrofit" for spec in specs for p in spec.walk()):
        with source.project() as project:
            yield project.explore
    else:
        yield FileStudy(source)
