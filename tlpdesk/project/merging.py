"""Takes the annotations of a bundle into a project. Doing so again, or in any order, is
harmless."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import groupby

from tlpdesk.corpus import lineage
from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.record import Part
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.project import carrying
from tlpdesk.project.boundaries import fit_with_words, recut
from tlpdesk.project.bundle import Bundle, Parcel
from tlpdesk.project.gate import Write
from tlpdesk.store import annotations, documents
from tlpdesk.store.annotations import Revision
from tlpdesk.store.codec import EMPTY_BODY, parse, to_json
from tlpdesk.store.database import new_id
from tlpdesk.store.documents import Place, Stored

# A passage's pk here, and a layer.
Key = tuple[int, str]


def overlapping(places: list[Place], start: int, end: int) -> list[Place]:
    first = bisect_right(places, start, key=lambda place: place.end)
    return places[first : bisect_left(places, end, key=lambda place: place.start)]


class Merge:
    """`into_pack` says that this is someone's own copy, where their own latest work stays on
    top. With `leads`, the bundle's editions and metadata replace this copy's."""

    def __init__(self, write: Write, bundle: Bundle, *, into_pack: bool, leads: bool) -> None:
        self._write, self._bundle, self._into_pack, self._leads = write, bundle, into_pack, leads
        # Older editions that have work here, each with the newest.
        self._editions: list[tuple[Stored, Stored]] = []
        self.counts: Counter[str] = Counter()
        # For each parcel: its document here, and the passage here of each of its parts.
        self.homes: list[tuple[Parcel, Stored, list[int]]] = []

    def run(self) -> None:
        self._find_homes()
        # The project is where rulings are made, so a pack's copies of them are never news to it.
        own_only = self._bundle.owner is not None and not self._into_pack
        incoming = {
            (pk, layer): own
            for parcel, _document, pks in self.homes
            for pk, layers in zip(pks, parcel.tips, strict=True)
            for layer, own in layers.items()
            if not (own_only and layer == GOLD)
        }
        for parcel, document, pks in self.homes:
            self._join_under(document, self._displaced(document, pks, parcel, incoming))
        moved = self._advance(incoming)
        for parcel, document, pks in self.homes:
            live = {place.pk for place in document.places}
            layers = {
                layer
                for pk, own in zip(pks, parcel.tips, strict=True)
                if pk not in live
                for layer in own
                if (pk, layer) in moved
            }
            for layer in sorted(layers):
                self._carry(parcel, document, pks, layer, moved)
        for old, new in self._editions:
            self.counts["carried"] += carrying.carry_late(self._write, old, new)

    def _displaced(
        self, document: Stored, pks: list[int], parcel: Parcel, incoming: dict[Key, list[Revision]]
    ) -> list[Annotation]:
        """The new work on passages that have been split or joined here."""
        live = {place.pk for place in document.places}
        gone = [
            (pk, layer)
            for pk, own in zip(pks, parcel.tips, strict=True)
            if pk not in live
            for layer in own
        ]
        if not gone:
            return []
        db = self._write.db
        tips = annotations.tips(db, [pk for pk, _layer in gone])
        had = annotations.with_ancestors(
            db, (tip for pk, layer in gone for tip in tips[pk].get(layer, ()))
        )
        return [
            parse(tip.body) for key in gone for tip in incoming.get(key, ()) if tip.id not in had
        ]

    def _find_homes(self) -> None:
        write, parcels = self._write, self._bundle.parcels
        ids = [str(parcel.record.id) for parcel in parcels]
        # Work on a document that was removed here is kept with it, in case it is restored.
        removed, live = (
            documents.find_documents(write.db, ids, removed=flag) for flag in (True, False)
        )
        known = removed | live
        superseded = self._supersede(live) if self._leads else {}
        for id_ in superseded:
            known.pop(id_, None)
        revised = carrying.stored_successors(write.db)
        new = [parcel for parcel in parcels if str(parcel.record.id) not in known]
        for source, group in groupby(new, key=lambda parcel: parcel.source):
            added = documents.add_documents(write.db, source, [parcel.record for parcel in group])
            write.added_documents(document for document, _passage in added)
        self.counts["documents"] = len(new)
        known |= documents.find_documents(write.db, [str(parcel.record.id) for parcel in new])
        for id_, parcel in zip(ids, parcels, strict=True):
            options = (known[id_], removed.get(id_, known[id_]))
            document = next((d for d in options if d.text == parcel.record.text), None)
            if document is None:
                raise UserError(
                    _(
                        "The document “{id}” has other text in the pack than here. Remove it here "
                        "first."
                    ).format(id=id_)
                )
            parts, pks = parcel.record.parts, [place.pk for place in document.places]
            if [(p.start, p.end) for p in parts] != [(p.start, p.end) for p in document.places]:
                pks = documents.places_for(write.db, document, parts)
            self.homes.append((parcel, document, pks))
            if id_ in superseded:
                self._editions.append((superseded[id_], document))
            elif document is removed.get(id_) and any(parcel.tips):
                heir = revised.get(id_, id_)
                newest = documents.find_documents(write.db, [heir]).values()
                self._editions += ((document, own) for own in newest)
                self.counts["revised" if newest else "removed"] += 1
        if self._leads:
            write.set_meta(
                {own.pk: to_json(parcel.record.meta) for parcel, own, _pks in self.homes}
            )

    def _supersede(self, live: dict[str, Stored]) -> dict[str, Stored]:
        """Remove the documents that the project has revised, and give them by their heirs' ids."""
        texts = {str(parcel.record.id): parcel.record.text for parcel in self._bundle.parcels}
        older = {id_: own for id_, own in live.items() if own.text != texts[id_]}
        renamed = carrying.successors(self._bundle.settings.get(carrying.SUCCESSORS))
        for id_, own in documents.find_documents(self._write.db, list(renamed)).items():
            if id_ not in texts and renamed[id_] in texts and renamed[id_] not in live:
                older[renamed[id_]] = own
        self._write.set_removed([own.pk for own in older.values()], True)
        return older

    def _advance(self, incoming: dict[Key, list[Revision]]) -> dict[Key, list[Revision]]:
        """Store the revisions that are new here, and give the tips that moved."""
        write, theirs = self._write, self._bundle.revisions
        before = annotations.tips(write.db, list({pk for pk, _layer in incoming}))
        known = annotations.with_ancestors(
            write.db, (tip for pk, layer in incoming for tip in before[pk].get(layer, ()))
        )
        known |= annotations.by_id(write.db, [id_ for id_ in theirs if id_ not in known])
        parents = {id_: revision.ancestors for id_, revision in (theirs | known).items()}
        pk, added, moves = annotations.last_revision(write.db), [], {}
        for (passage, layer), own in incoming.items():
            for id_ in (
                id_ for tip in own for id_ in (*lineage.ancestors(tip.id, parents), tip.id)
            ):
                if id_ not in known and id_ in theirs:
                    known[id_] = theirs[id_]._replace(pk=(pk := pk + 1), passage=passage)
                    added.append(known[id_])
            old = before[passage].get(layer, [])
            ids = lineage.newest((tip.id for tip in (*old, *own)), parents)
            new = self._ranked([known[id_] for id_ in ids], old, parents)
            if {tip.id for tip in new} != {tip.id for tip in old}:
                moves[passage, layer] = new
                self._count(layer, old, new)
        annotations.add_revisions(write.db, added)
        write.set_tips(moves)
        return moves

    def _ranked(
        self, tips: list[Revision], old: list[Revision], parents: lineage.Parents
    ) -> list[Revision]:
        """The head of a fork is the same whatever the order of merging."""

        def rank(tip: Revision) -> tuple[bool, bool, int, str]:
            in_hand = self._into_pack and tip.layer != GOLD and tip in old[:1]
            finished = parse(tip.body).state is State.DONE
            return in_hand, finished, len(lineage.ancestors(tip.id, parents)), tip.id

        return tips if len(tips) == 1 else sorted(tips, key=rank, reverse=True)

    def _count(self, layer: str, old: list[Revision], new: list[Revision]) -> None:
        was, now = parse(old[0].body if old else None), parse(new[0].body)
        self.counts[
            "rulings" if layer == GOLD else "finished" if now.state is State.DONE else "unfinished"
        ] += 1
        self.counts["words"] += now.words != was.words
        self.counts["notes"] += layer != GOLD and (now.note, now.question) != (
            was.note,
            was.question,
        )
        self.counts["forks"] += len(new) > max(1, len(old))
        self.counts["deleted"] += sum(
            span.label not in self._write.codec.names for span in now.spans
        )

    def _carry(
        self,
        parcel: Parcel,
        document: Stored,
        pks: list[int],
        layer: str,
        moved: dict[Key, list[Revision]],
    ) -> None:
        """Bring work on passages that have since been split or joined onto those of today."""
        write, heads = self._write, annotations.heads(self._write.db, pks)
        parts = [
            Part(part.start, part.end, self._annotation(heads[pk].get(layer), part.start))
            for pk, part in zip(pks, parcel.record.parts, strict=True)
        ]
        shares = fit_with_words(document.text, parts, [(p.start, p.end) for p in document.places])
        causes: dict[int, list[Revision]] = defaultdict(list)
        for pk, part in zip(pks, parts, strict=True):
            for place in overlapping(document.places, part.start, part.end):
                if place.pk != pk and (pk, layer) in moved:
                    causes[place.pk].append(heads[pk][layer])
        tips = annotations.tips(write.db, list(causes))
        pk, moves = annotations.last_revision(write.db), {}
        for place, share in zip(document.places, shares, strict=True):
            own, body = tips[place.pk].get(layer, []), to_json(share.shifted(place.start))
            if place.pk not in causes or body == (own[0].body if own else EMPTY_BODY):
                continue
            # A head that was itself only carried gives way. One that was edited is kept beside it.
            yields = not own or layer == GOLD or own[0].origin == "carried"
            if self._into_pack and not yields:
                continue
            cause, parent = causes[place.pk][0], own[0].id if own and yields else None
            origin = cause.origin if layer == GOLD else "carried"
            new = Revision(
                pk := pk + 1,
                new_id(),
                parent,
                "",
                place.pk,
                layer,
                cause.author,
                origin,
                cause.basis,
                body,
            )
            annotations.add_revisions(write.db, [new])
            moves[place.pk, layer] = [new, *own[1:]] if yields else [*own, new]
            self.counts["forks"] += not yields
        write.set_tips(moves)

    def _annotation(self, head: Revision | None, start: int) -> Annotation:
        return parse(head and head.body).shifted(-start)

    def _join_under(self, document: Stored, incoming: list[Annotation]) -> None:
        """No boundary may cut a span or a relation, so passages that would are joined again."""
        for annotation in incoming:
            spans = annotation.spans
            ends = [[span] for span in spans] + [
                [spans[r.head], spans[r.tail]] for r in annotation.relations
            ]
            for group in ends:
                start, end = min(span.start for span in group), max(span.end for span in group)
                old = overlapping(document.places, start, end)
                if old and not (old[0].start <= start and end <= old[0].end):
                    joined = old[0]._replace(
                        start=min(start, old[0].start), end=max(end, old[-1].end), settled=None
                    )
                    (pk,) = recut(self._write, document, old, [joined.part()])
                    at = document.places.index(old[0])
                    document.places[at : at + len(old)] = [joined._replace(pk=pk)]
                    self.counts["joined"] += 1
