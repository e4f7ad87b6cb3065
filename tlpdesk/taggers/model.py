"""A trained model of any kind: train it, save it, load it. Importing loads no heavy library."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Example, negated_by_ends
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import replacing
from tlpdesk.i18n import _
from tlpdesk.progress import Progress, Update, silent
from tlpdesk.taggers import archive
from tlpdesk.taggers.base import Settings, Tagger, TrainingData
from tlpdesk.taggers.registry import KINDS, Kind, find_kind
from tlpdesk.text.negation import propose_negation

if TYPE_CHECKING:
    from tlpdesk.taggers.relating import Relater

_DEFAULTS = Settings()
_NAME_DIGITS = 8


class Model:
    def __init__(
        self,
        kind: Kind,
        tagger: Tagger,
        labels: tuple[str, ...],
        manifest: archive.Manifest | None = None,
        relater: "Relater | None" = None,
    ) -> None:
        self.kind = kind
        self.labels = labels
        self.relation_types = relater.types if relater else ()
        self._tagger = tagger
        self._relater = relater
        self._manifest = manifest

    @property
    def name(self) -> str:
        """Such as "crf-3fa91c02". It follows from the weights, so it survives renaming the file."""
        manifest = self._manifest or self._dump()[0]
        return _name(manifest)

    def tag(self, texts: Sequence[str]) -> list[Annotation]:
        """Finished annotations with spans, and with relations if the model knows any. From a
        segmenter, unfinished ones with words."""
        if not texts:
            return []
        if self._relater:
            tagged = self._tagger.tag_and_relate(texts, self._relater)
        else:
            tagged = self._tagger.tag(texts)
        return list(map(propose_negation, texts, tagged))

    def relate(self, examples: Sequence[Example]) -> list[Annotation]:
        """Each example's annotation, with predicted relations in place of its own. The spans
        stay as they are, negated or not."""
        relater = self.require_relations()
        related = self._tagger.relate(examples, relater) if examples else []
        return [_negate_relations(e.text, own) for e, own in zip(examples, related, strict=True)]

    def require_relations(self) -> "Relater":
        if not self._relater:
            raise UserError(
                _(
                    "The model {name} knows no relations, as its corpus had none. Train it again "
                    "on passages in which relations are drawn."
                ).format(name=self.name)
            )
        return self._relater

    def to_bytes(self) -> bytes:
        out = BytesIO()
        self._write(out)
        return out.getvalue()

    def save(self, path: Path) -> None:
        with replacing(path) as out:
            self._write(out)

    def _write(self, out: BinaryIO) -> None:
        archive.write(out, *self._dump())

    def _dump(self) -> tuple[archive.Manifest, dict[str, bytes]]:
        members = self._tagger.dump() | (self._relater.dump() if self._relater else {})
        self._manifest = archive.describe(self.kind.name, self.labels, members, self.relation_types)
        return self._manifest, members


def _negate_relations(text: str, annotation: Annotation) -> Annotation:
    """Cues negate relations, and so does a negated end."""
    if not annotation.relations:
        return annotation
    spans = annotation.spans
    relations = (
        replace(r, negated=True) if negated_by_ends(spans[r.head], spans[r.tail]) else r
        for r in propose_negation(text, annotation).relations
    )
    return replace(annotation, relations=tuple(relations))


def _relater() -> "type[Relater]":
    from tlpdesk.taggers.relating import Relater

    return Relater


def train(
    kind: str, data: TrainingData, settings: Settings = _DEFAULTS, progress: Progress = silent
) -> Model:
    """A tagger is given only the examples that it can learn from, and always at least one."""
    found = find_kind(kind)
    examples, dev = _usable(found, data.train), _usable(found, data.dev)
    labels = () if found.segments else _labels(examples)
    if found.segments and not examples:
        raise UserError(
            _(
                "There is nothing to learn from: no passage has corrected words. Correct the "
                "words of a few passages, or train on a segmented file."
            )
        )
    lengths = [end - start for e in examples for start, end in e.annotation.words or ()]
    if found.segments and len(lengths) < 1.2 * len(examples) and sum(lengths) > 8 * len(lengths):
        raise UserError(_("This text is not segmented. Put a space between its words."))
    if not found.segments and not labels:
        raise UserError(
            _(
                "There is nothing to learn from: no finished passage has a labelled span. Label "
                "and finish a few passages first."
            )
        )
    tagger = found.tagger().train(replace(data, train=examples, dev=dev), settings, progress)
    relates = not found.segments and any(e.annotation.relations for e in examples)
    relater = _relater().train(examples, settings.seed, data.scheme) if relates else None
    progress(Update(1))
    return Model(found, tagger, labels, relater=relater)


def _usable(kind: Kind, examples: Sequence[Example]) -> list[Example]:
    return [e for e in examples if e.text.strip() and (e.annotation.words or not kind.segments)]


def _labels(examples: Sequence[Example]) -> tuple[str, ...]:
    spans = ((e.text, span) for e in examples for span in e.annotation.spans)
    return tuple(sorted({s.label for text, s in spans if text[s.start : s.end].strip()}))


def load(source: Path | bytes) -> Model:
    """A tagger's `load` refuses members that make no sense by raising ValueError or KeyError."""
    with archive.reading(source) as reader:
        manifest, kind = reader.manifest, _kind(reader.manifest, source)
        members = reader.members()
        relater = _relater().load(members) if manifest.relations else None
        return Model(kind, kind.tagger().load(members), manifest.labels, manifest, relater)


def identify(path: Path) -> tuple[Kind, str]:
    """A model's kind and name, without the cost of loading it."""
    with archive.reading(path) as reader:
        return _kind(reader.manifest, path), _name(reader.manifest)


def _kind(manifest: archive.Manifest, source: Path | bytes) -> Kind:
    if manifest.kind not in KINDS:
        name = source if isinstance(source, Path) else _("The model")
        raise UserError(_("{name} is of a kind that needs a newer tlpdesk.").format(name=name))
    return KINDS[manifest.kind]


def _name(manifest: archive.Manifest) -> str:
    return f"{manifest.kind}-{manifest.fingerprint[:_NAME_DIGITS]}"
