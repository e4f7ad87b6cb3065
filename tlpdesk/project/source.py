"""A command's SOURCE: a project, or any file that `import` reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.lexicon import Lexicon
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.resolution import GOLD, contradicts, overlay, resolve
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import is_project_file, refuse_overwriting, replacing
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.readers import PLAIN_SUFFIXES, read_records
from tlpdesk.formats.writers import WriteOptions, find_writer
from tlpdesk.i18n import _, ngettext
from tlpdesk.location import Location, Place
from tlpdesk.models.renaming import Rename
from tlpdesk.models.split import Side, extend_split, split_key
from tlpdesk.models.streaming import tag_records
from tlpdesk.models.trial import Sample
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.text.words import plain_words

if TYPE_CHECKING:
    from tlpdesk.project.project import Project


@dataclass(frozen=True)
class Corpus:
    samples: list[Sample]
    lexicon: Lexicon
    disputed: int
    relation_types: Sequence[Label] = ()


@dataclass(frozen=True)
class Source:
    """A file is read directly, without the store's libraries, wherever that is enough."""

    place: Place
    options: ReadOptions = field(default_factory=ReadOptions)
    notices: list[str] = field(default_factory=list)

    @property
    def location(self) -> Location:
        return Location.of(self.place)

    @property
    def path(self) -> Path:
        """A file as the user named it."""
        return Path(str(self.place))

    @property
    def is_project(self) -> bool:
        return self.location.is_server or is_project_file(self.path)

    @contextmanager
    def project(self) -> Iterator["Project"]:
        """The project itself, or a passing one that holds the file."""
        from tlpdesk.project.importing import load_files
        from tlpdesk.project.project import Project

        if self.is_project:
            with Project.open(self.place) as project:
                yield project
            return
        loaded = load_files([(self.path, self.options)], silent)
        self.notices.extend(loaded[0].file.notices)
        with TemporaryDirectory() as folder, Project.create(Path(folder, "source.tlp")) as project:
            project.import_loaded(loaded)
            yield project

    def texts(self, *, annotated: bool = False) -> Iterator[Record]:
        """Each document once. Only with `annotated` is it sure to have its annotations: those of
        a project's corpus, or of a file's first line for it."""
        if self.is_project:
            with self.project() as project:
                yield from project.records()
            return
        # Remembering every id would make memory grow with the file.
        layered: set[str] = set()
        last: object = None
        passed = 0
        file = InputFile(self.path, replace(self.options, text_only=not annotated), self.notices)
        for record in read_records(file):
            if (record.id, record.text) != last and not (layered and str(record.id) in layered):
                yield record
            else:
                passed += 1
            last = record.id, record.text
            if record.annotator or record.model:
                layered.add(str(record.id))
        if annotated and passed:
            self.notices.append(
                _(
                    "Lines left out because an earlier line has the same document: {n:,}. Export "
                    "one layer to choose whose spans are kept."
                ).format(n=passed)
            )

    def corpus(self, *, words: bool = False, side: Side | None = None) -> Corpus:
        """The finished passages or, with `words`, those with corrected words."""
        if self.is_project:
            with self.project() as project:
                models = project.models
                samples = models.split(words=words)[side] if side else models.samples(words=words)
                disputed = project.passages.tally().of(State.DISPUTED)
                types = project.labels.of_kind(Kind.RELATION)
                return Corpus(samples, project.terms.lexicon(), disputed, types)
        settled = self._settled(words)
        if words:
            samples = [sample for sample in settled if sample.annotation.words]
        else:
            samples = [sample for sample in settled if sample.annotation.state is State.DONE]
        if side:
            sides = extend_split(samples, {})
            samples = [sample for sample in samples if sides[split_key(sample.text)] is side]
        disputed = sum(sample.annotation.state is State.DISPUTED for sample in settled)
        return Corpus(samples, Lexicon(), disputed)

    def _settled(self, words: bool) -> list[Sample]:
        options = self.options
        if words and not options.format and self.path.suffix.lower() in PLAIN_SUFFIXES:
            options = replace(options, format="segmented")
        layers: dict[tuple[str, int, str], dict[str, Annotation]] = defaultdict(dict)
        predicted = 0
        for record in read_records(InputFile(self.path, options, self.notices)):
            predicted += bool(record.model)
            for part in () if record.model else record.parts:
                own = layers[str(record.id), part.start, record.text_of(part)]
                layer = record.annotator or GOLD
                if layer in own and contradicts(own[layer], part.annotation):
                    message = _("{path}, line {line}: The id “{id}” is repeated with other labels.")
                    raise UserError(message.format(path=self.path, line=record.line, id=record.id))
                own[layer] = (
                    overlay(own[layer], part.annotation) if layer in own else part.annotation
                )
        if predicted:
            self.notices.append(
                _("Lines left out because a model labelled them: {n:,}.").format(n=predicted)
            )
        return [Sample(text, resolve(own)) for (_id, _start, text), own in layers.items()]


def tag_file(
    model: Path,
    source: Source,
    out: Path,
    progress: Progress = silent,
    *,
    workers: int = 1,
    rename: Rename | None = None,
    keep_spans: bool = False,
) -> str:
    """Write the model's predictions as JSONL, or as tags if `out` is named so. Give a summary.

    With `keep_spans` only relations are predicted, between the source's own spans.
    """
    refuse_overwriting(out, [model, *source.location.files])

    def tagged() -> Iterator[Record]:
        records = source.texts(annotated=keep_spans)
        found = tag_records(model, records, workers, rename, keep_spans=keep_spans)
        lacks_spans = keep_spans
        for number, record in enumerate(found):
            lacks_spans = lacks_spans and not any(part.annotation.spans for part in record.parts)
            if number % 5000 == 0:
                progress(Update(None, _("Tagged {n:,} documents").format(n=number)))
            yield record
        if lacks_spans:
            raise UserError(
                _(
                    "{path} has no spans to keep. Leave out --keep-spans, and the model finds them."
                ).format(path=source.location)
            )

    with replacing(out) as stream:
        written = find_writer(out, None).write(tagged(), stream, WriteOptions(plain_words))
    count = written.documents
    summary = ngettext("Tagged {n:,} document.", "Tagged {n:,} documents.", count)
    return "\n".join([summary.format(n=count), *source.notices, *written.notices])
