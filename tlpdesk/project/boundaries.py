"""Splits and joins passages, keeping every layer's work."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range
from tlpdesk.corpus.record import Part, refit
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project.gate import Draft, Write
from tlpdesk.store import annotations, documents, predictions, team
from tlpdesk.store.codec import EMPTY_BODY, parse, to_json
from tlpdesk.store.documents import Place, Stored
from tlpdesk.store.passages import PassageRow
from tlpdesk.text.characters import trim
from tlpdesk.text.words import plain_words


def split(write: Write, row: PassageRow, at: int) -> None:
    document, index = _locate(write, row)
    cut = row.start + max(0, min(at, len(row.text)))
    halves = [trim(document.text, row.start, cut), trim(document.text, cut, row.end)]
    if any(start == end for start, end in halves):
        raise UserError(_("Select the word that the second passage should start with."))
    place = document.places[index]
    recut(write, document, [place], [replace(place.part(), start=a, end=b) for a, b in halves])


def join(write: Write, row: PassageRow) -> None:
    document, index = _locate(write, row)
    places = document.places[index : index + 2]
    if len(places) < 2:
        raise UserError(_("This is the last passage of its document: there is none to join."))
    holders = team.assignees(write.db, [place.pk for place in places])
    if holders[places[0].pk] != holders[places[1].pk]:
        raise UserError(
            _("These two passages are assigned to different people, so they stay apart.")
        )
    recut(write, document, places, [replace(places[0].part(), end=places[1].end)])


def _locate(write: Write, row: PassageRow) -> tuple[Stored, int]:
    document = documents.find_documents(write.db, [row.document])[row.document]
    return document, [place.pk for place in document.places].index(row.pk)


def recut(write: Write, document: Stored, old: list[Place], new: list[Part]) -> list[int]:
    """Replace these passages with others, and give their pks."""
    old_pks = [place.pk for place in old]
    pks = documents.places_for(write.db, document, new)
    heads = annotations.heads(write.db, old_pks + pks)
    predicted = predictions.get_predictions(write.db, old_pks)

    def carried(bodies: list[str | None]) -> dict[int, str]:
        pieces = [
            Part(place.start, place.end, write.codec.forward(parse(body)).shifted(-place.start))
            for place, body in zip(old, bodies, strict=True)
        ]
        try:
            shares = fit_with_words(document.text, pieces, [(p.start, p.end) for p in new])
        except UserError as error:
            raise UserError(_("That would cut a span or a relation. Split elsewhere.")) from error
        return {
            pk: to_json(share.shifted(p.start))
            for pk, p, share in zip(pks, new, shares, strict=True)
        }

    drafts = []
    for layer in {layer for own in heads.values() for layer in own}:
        olds = [heads[pk].get(layer) for pk in old_pks]
        origins = {head.origin for head in olds if head}
        # Gold keeps saying who or what decided, as long as that is one thing.
        origin = origins.pop() if layer == GOLD and len(origins) == 1 else "carried"
        for pk, body in carried([head and head.body for head in olds]).items():
            if body != (head.body if (head := heads[pk].get(layer)) else EMPTY_BODY):
                drafts.append(Draft(pk, layer, origin, body))
    write.revise(drafts)
    for model in {model for pk in old_pks for model in predicted[pk]}:
        # A prediction that the new boundary cuts is dropped, since the model can make it again.
        with suppress(UserError):
            write.predict(model, dict(carried([predicted[pk].get(model) for pk in old_pks])))
    people = set().union(*team.assignees(write.db, old_pks).values())
    write.set_assigned([(pk, person) for pk in pks for person in people], True)
    write.swap(old_pks, pks)
    return pks


def fit_with_words(text: str, parts: Sequence[Part], ranges: Sequence[Range]) -> list[Annotation]:
    """As `refit`, but a correction of words survives being joined to words that nobody corrected,
    which become jieba's."""
    starts = [start for start, _end in ranges]
    homes = [bisect_right(starts, part.start) for part in parts]
    corrected = {home for home, part in zip(homes, parts, strict=True) if part.annotation.words}
    filled = [
        replace(
            part,
            annotation=replace(
                part.annotation, words=tuple(plain_words(text[part.start : part.end]))
            ),
        )
        if home in corrected and not part.annotation.words
        else part
        for home, part in zip(homes, parts, strict=True)
    ]
    return refit(filled, ranges)
