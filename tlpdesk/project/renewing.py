"""What an import does about documents that the project already has in an older form."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os.path import commonprefix
from typing import Literal

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus import editions
from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.corpus.record import Record
from tlpdesk.errors import ChangedTextError, UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.project.gate import Draft, Write
from tlpdesk.store import annotations, documents, predictions, team
from tlpdesk.store.codec import parse, to_json
from tlpdesk.store.documents import Stored

Changed = Literal["keep", "replace"]

SUMMARY = {
    "updated": _("Documents whose metadata was brought up to date: {n:,}."),
    "held": _("Documents that keep their old text, though the file's differs: {n:,}."),
    "superseded": _("Documents replaced by their new text: {n:,}."),
    "carried": _("Their unchanged passages, which keep their annotations: {n:,}."),
    "reopened": _("Their new or changed passages, which are now to do: {n:,}."),
}
_EXAMPLES, _QUOTED = 3, 50


@dataclass(frozen=True)
class Renewal:
    """`changed` answers what to do where a known id has other text. `replaces` is the id of the
    document that the one being imported revises under another name."""

    changed: Changed | None = None
    replaces: str | None = None


class Renewing:
    def __init__(self, write: Write, renewal: Renewal, counts: Counter[str]) -> None:
        self._write, self._renewal, self._counts = write, renewal, counts
        # By the id of the document that takes the place of each.
        self._superseded: dict[str, Stored] = {}

    def recognise(self, records: list[Record], known: Mapping[str, Stored]) -> list[Record]:
        """Give the rows of a newer export that have no id, and a changed cell, their old one."""
        new = [r for r in records if r.meta and is_row_hash(str(r.id)) and r.id not in known]
        if not (new and known):
            return records
        older = documents.documents_from(self._write.db, {own.source for own in known.values()})
        gone = [
            Record(id_, text, (), msgspec.json.decode(meta))
            for id_, text, meta in older
            if id_ not in known and is_row_hash(id_)
        ]
        ids = editions.same_rows(gone, records, new)
        return [replace(r, id=ids[str(r.id)]) if r.id in ids else r for r in records]

    def settle(
        self, file: InputFile, firsts: dict[str, Record], known: dict[str, Stored]
    ) -> set[str]:
        """Bring `known` up to date with `firsts`, and give the ids to pass over. A document that
        is superseded leaves `known`, and its successor in `firsts` is cut as it was."""
        differing = {key: old for key, old in known.items() if old.text != firsts[key].text}
        self._update_meta({key: old for key, old in known.items() if key not in differing}, firsts)
        if self._renewal.replaces:
            differing |= self._revised(file, firsts, known)
        elif differing and not self._renewal.changed:
            raise _question(file, differing, firsts)
        elif self._renewal.changed == "keep":
            self._counts["held"] += len(differing)
            return set(differing)
        self._write.set_removed([old.pk for old in differing.values()], True)
        for key, old in differing.items():
            known.pop(key, None)
            ranges = [(place.start, place.end) for place in old.places]
            new = editions.with_boundaries(old.text, ranges, firsts[key])
            firsts[key] = replace(new, meta=_merged(old.meta, new.meta, adding=True))
        self._superseded = differing
        return set()

    def _revised(
        self, file: InputFile, firsts: Mapping[str, Record], known: Mapping[str, Stored]
    ) -> dict[str, Stored]:
        name = self._renewal.replaces or ""
        key, *others = firsts
        if others:
            raise file.error(_("Only a file of one document can replace another."))
        if not (old := documents.find_documents(self._write.db, [name]).get(name)):
            raise UserError(_("There is no document with the id “{id}”.").format(id=name))
        if key in known and key != name:
            raise file.error(_("It is in the project already. Remove it, and import it again."))
        return {} if key in known and old.text == firsts[key].text else {key: old}

    def _update_meta(self, known: Mapping[str, Stored], firsts: Mapping[str, Record]) -> None:
        metas = {}
        for key, old in known.items():
            if (new := firsts[key].meta) and to_json(new) != old.meta:
                # A row that is known by its cells alone is the same under other column names.
                merged = to_json(_merged(old.meta, new, adding=not is_row_hash(key)))
                if merged != old.meta:
                    metas[old.pk] = merged
        self._write.set_meta(metas)
        self._counts["updated"] += len(metas)

    def carry(self, firsts: Mapping[str, Record], first_pks: Mapping[str, int]) -> list[Draft]:
        """Move assignments and predictions to the passages that stay the same, and give every
        layer's work on them."""
        write, drafts = self._write, []
        for key, old in self._superseded.items():
            new, pks = firsts[key], [place.pk for place in old.places]
            heads, holders = annotations.heads(write.db, pks), team.assignees(write.db, pks)
            predicted = predictions.get_predictions(write.db, pks)
            ranges = [(place.start, place.end) for place in old.places]
            unchanged = 0
            guesses: dict[str, dict[int, str | None]] = {}
            shares = []
            for before, after in editions.kept_passages(old.text, ranges, new):
                place, part, pk = old.places[before], new.parts[after], first_pks[key] + after
                texts = old.text[place.start : place.end], new.text_of(part)
                moved = {
                    (layer, is_model): _moved(write, body, place.start, part.start, *texts)
                    for is_model, bodies in (
                        (False, {layer: head.body for layer, head in heads[place.pk].items()}),
                        (True, predicted[place.pk]),
                    )
                    for layer, body in bodies.items()
                }
                unchanged += all(own or is_model for (_layer, is_model), own in moved.items())
                shares += [(pk, person) for person in holders[place.pk]]
                for (layer, is_model), body in moved.items():
                    if body and is_model:
                        guesses.setdefault(layer, {})[pk] = body
                    elif body:
                        drafts.append(Draft(pk, layer, heads[place.pk][layer].origin, body))
            write.set_assigned(shares, True)
            for model, own in guesses.items():
                write.predict(model, own)
            self._counts.update(
                superseded=1, carried=unchanged, reopened=len(new.parts) - unchanged
            )
        self._superseded = {}
        return drafts


def _moved(write: Write, body: str, old: int, new: int, before: str, after: str) -> str | None:
    found = editions.renumbered(write.codec.forward(parse(body)).shifted(-old), before, after)
    return to_json(found.shifted(new)) if found else None


def _merged(stored: str, new: Mapping[str, object], *, adding: bool) -> dict[str, object]:
    """Columns that the file lacks stay, and one that it spells otherwise keeps its name."""
    merged: dict[str, object] = msgspec.json.decode(stored)
    for name, value in new.items():
        if name not in merged:
            name = next((own for own in merged if column_key(own) == column_key(name)), name)
        if adding or name in merged or merged.keys() <= new.keys():
            merged[name] = value
    return merged


def _question(
    file: InputFile, differing: Mapping[str, Stored], firsts: Mapping[str, Record]
) -> ChangedTextError:
    examples = []
    for key, old in list(differing.items())[:_EXAMPLES]:
        texts = [old.text, firsts[key].text]
        start = max(0, len(commonprefix(texts)) - _QUOTED // 2)  # noqa: RUF071
        before, after = (" ".join(text[start : start + _QUOTED].split()) for text in texts)
        examples.append(f"{_('A row') if is_row_hash(key) else key}: “{before}” → “{after}”")
    found = _("Documents that are in the project with different text: {n:,}.")
    remedy = _(
        "Take the new text (--changed replace) or keep the old (--changed keep). If these are "
        'other documents, rename the file, or import the table with no id column (--id-column "").'
    )
    finding = "\n".join([f"{file.name}: {found.format(n=len(differing))}", *examples])
    return ChangedTextError(finding, remedy)
