"""Reads a project's documents back out, as the corpus or as one layer sees them."""

from collections.abc import Iterator

import msgspec

from tlpdesk.corpus.annotation import EMPTY, Annotation, Example, State
from tlpdesk.corpus.passage import Passage
from tlpdesk.corpus.people import name_key
from tlpdesk.corpus.record import Part, Record
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project.gate import Gate
from tlpdesk.project.importing import ALL_LAYERS
from tlpdesk.project.standing import people
from tlpdesk.store import annotations, documents, predictions
from tlpdesk.store.codec import Codec
from tlpdesk.store.database import Connection
from tlpdesk.store.documents import Stored

# A layer's key, and the `annotator` and `model` that its records carry.
_Layer = tuple[str, str | None, str | None]


def records(gate: Gate, layer: str | None) -> Iterator[Record]:
    """With no layer: the corpus, gold's unfinished work, and the text that has neither. An
    annotator among other people's work gets only their own layer."""
    with gate.database.read() as db:
        codec, standing = gate.codec(db), gate.standing(db)
        if standing.blind:
            if name_key(layer or standing.person.name) != name_key(standing.person.name):
                standing.require_deciding()
            layer = standing.person.name
        layers = None if layer is None else _find_layers(db, layer)
        for batch in documents.walk_documents(db):
            if layers is None:
                for document in batch:
                    yield _record(document, [_settled(codec, place) for place in document.places])
            else:
                yield from _layer_records(db, codec, batch, layers, every=len(layers) == 1)


def layer_names(db: Connection) -> list[str]:
    return [annotator or model or GOLD for _key, annotator, model in _all_layers(db)]


def _all_layers(db: Connection) -> list[_Layer]:
    used = annotations.layers_in_use(db)
    layers: list[_Layer] = [(GOLD, None, None)]
    layers += ((p.id, p.name, None) for p in people(db) if p.id in used or p.layer == p.id)
    return layers + [(model, None, model) for model in predictions.prediction_models(db)]


def _find_layers(db: Connection, name: str) -> list[_Layer]:
    layers = _all_layers(db)
    if name_key(name) == ALL_LAYERS:
        return layers
    for layer in layers:
        if name_key(layer[1] or layer[0]) == name_key(name):
            return [layer]
    raise UserError(
        _("There is no layer called “{name}”. Choose one of: {names}.").format(
            name=name, names=", ".join([ALL_LAYERS, *layer_names(db)])
        )
    )


def _settled(codec: Codec, place: documents.Place) -> Annotation:
    annotation = codec.decode(place.settled, place.start)
    if annotation.state is State.DISPUTED:
        return Annotation(words=annotation.words, note=annotation.note)
    return annotation


def _layer_records(
    db: Connection, codec: Codec, batch: list[Stored], layers: list[_Layer], *, every: bool
) -> Iterator[Record]:
    """With `every`, a document is given even where the layer has nothing on it."""
    pks = [place.pk for document in batch for place in document.places]
    heads, predicted = annotations.heads(db, pks), predictions.get_predictions(db, pks)
    by_key = {(key, bool(model)): (annotator, model) for key, annotator, model in layers}
    for document in batch:
        bodies: dict[tuple[str, bool], dict[int, str]] = {}
        for place in document.places:
            for key, head in heads[place.pk].items():
                bodies.setdefault((key, False), {})[place.pk] = head.body
            for key, body in predicted[place.pk].items():
                bodies.setdefault((key, True), {})[place.pk] = body
        given = False
        for layer, own in bodies.items():
            if layer in by_key:
                found = [codec.decode(own.get(place.pk), place.start) for place in document.places]
                if any(annotation != EMPTY for annotation in found):
                    yield _record(document, found, *by_key[layer])
                    given = True
        if not given:
            whose = layers[0][1:] if every else (None, None)
            yield _record(document, [EMPTY] * len(document.places), *whose)


def _record(
    document: Stored,
    found: list[Annotation],
    annotator: str | None = None,
    model: str | None = None,
) -> Record:
    parts = [place.part(own) for place, own in zip(document.places, found, strict=True)]
    meta = msgspec.json.decode(document.meta)
    return Record(document.id, document.text, tuple(parts), meta, annotator, model)


def passage_record(passage: Passage, example: Example) -> Record:
    """A passage as a document of its own. Its id says where in its document it starts."""
    name = f"{passage.document}#{passage.start}" if passage.start else passage.document
    return Record(
        name, example.text, (Part(0, len(example.text), example.annotation),), passage.meta
    )
