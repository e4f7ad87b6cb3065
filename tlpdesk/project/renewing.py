"""What an import does about documents that the project already has in an older form."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus import editions
from tlpdesk.corpus.annotation import EMPTY
from tlpdesk.corpus.passage import is_row_hash
from tlpdesk.corpus.record import Record
from tlpdesk.errors import ChangedTextError, UserError
from tlpdesk.formats.inputs import InputFile
from tlpdesk.formats.table import column_key
from tlpdesk.i18n import _
from tlpdesk.project import carrying
from tlpdesk.project.gate import Draft, Write
from tlpdesk.store import annotations, documents, predictions, team
from tlpdesk.store.codec import to_json
from tlpdesk.store.documents import Stored

if TYPE_CHECKING:
    from tlpdesk.project.same_rows import KnownRows, Pair, Twins

Changed = Literal["keep", "replace", "add"]

SUMMARY = {
    "updated": _("Documents whose metadata was brought up to date: {n:,}."),
    "held": _("Documents that stay as they were, though the file's differ: {n:,}."),
    "alike": _("Rows added as new, though an older one has their text and date: {n:,}."),
    "numbered": _("Documents whose id was taken, and has a number after it here: {n:,}."),
    "superseded": _("Documents replaced by their new text: {n:,}."),
    "carried": _("Their unchanged passages, which keep their annotations: {n:,}."),
    "reopened": _("Their new or changed passages, which are now to do: {n:,}."),
}
_EXAMPLES, _QUOTED, _LISTED = 3, 50, 20


@dataclass(frozen=True)
class Renewal:
    """`changed` answers what to do where a document has other text, or a row may be a changed one.
    `replaces` is the id of the document that the one being imported revises under another name."""

    changed: Changed | None = None
    replaces: str | None = None


class Renewing:
    def __init__(self, write: Write, renewal: Renewal, counts: Counter[str]) -> None:
        self._write, self._renewal, self._counts = write, renewal, counts
        # By the id of the document that takes the place of each.
        self._superseded: dict[str, Stored] = {}
        self._rows: KnownRows | None = None
        self._last_indexed = 0
        # The file's rows that may be changed ones, by the older one's id.
        self._doubtful: dict[str, Pair] = {}

    def recognise(
        self, firsts: Mapping[str, Record], known: Mapping[str, Stored]
    ) -> dict[str, str]:
        """The ids that documents have in the project, where they are not the file's."""
        self._doubtful = {}
        is_adding = self._renewal.changed == "add"
        ids = self._numbered(firsts, known) if is_adding else {}
        if twins := self._twins(firsts, known):
            self._counts["alike"] += len(twins.alike)
            self._doubtful = (
                {} if is_adding else {old[0]: (old, new) for old, new in twins.doubtful}
            )
            ids |= {new[0]: old[0] for old, new in (*twins.same, *self._doubtful.values())}
        return ids

    def _numbered(
        self, firsts: Mapping[str, Record], known: Mapping[str, Stored]
    ) -> dict[str, str]:
        """Other ids for documents whose own are taken: the same ones each time they come."""
        ids: dict[str, str] = {}
        taken, number = (
            {key: old for key, old in known.items() if differs(firsts[key], old.text)},
            2,
        )
        while taken:
            ids |= {key: f"{key} ({number})" for key in taken}
            there = documents.find_documents(self._write.db, [ids[key] for key in taken])
            taken = {
                key: old
                for key in taken
                if (old := there.get(ids[key])) and differs(firsts[key], old.text)
            }
            number += 1
        self._counts["numbered"] += len(ids)
        return ids

    def _twins(self, firsts: Mapping[str, Record], known: Mapping[str, Stored]) -> "Twins | None":
        db = self._write.db
        rows = [(key, own.text, own.meta) for key, own in firsts.items() if _is_row(key, own)]
        present = sum(key in known for key, _text, _meta in rows)
        # Either file may hold all of the other, and then there is nothing to pair.
        if present == len(rows) or (not self._rows and present == documents.count_rows(db)):
            return None
        from tlpdesk.project.same_rows import KnownRows

        self._rows = self._rows or KnownRows()
        for source, older in documents.table_rows(db, self._last_indexed).items():
            self._last_indexed = source
            self._rows.add_file(older)
        return self._rows.twins(rows, known)

    def settle(
        self, file: InputFile, firsts: dict[str, Record], known: dict[str, Stored]
    ) -> set[str]:
        """Bring `known` up to date with `firsts`, and give the ids to pass over. A document that
        is superseded leaves `known`, and its successor in `firsts` is cut as it was."""
        differing = {key: old for key, old in known.items() if differs(firsts[key], old.text)}
        changed, asked = self._renewal.changed, differing.keys() | self._doubtful.keys()
        if asked and not (changed or self._renewal.replaces):
            pairs: dict[str, Pair] = {
                key: ((key, old.text, {}), (key, firsts[key].text, {}))
                for key, old in differing.items()
            }
            raise _question(file, list((pairs | self._doubtful).values()))
        passed = asked if changed == "keep" else differing.keys()
        self._update_meta({key: old for key, old in known.items() if key not in passed}, firsts)
        if self._renewal.replaces:
            differing |= self._revised(file, firsts, known)
        elif changed == "keep":
            self._counts["held"] += len(asked)
            return asked
        self._write.set_removed([old.pk for old in differing.values()], True)
        for key, old in differing.items():
            known.pop(key, None)
            if key != str(old.id):
                carrying.note_successor(self._write, str(old.id), key)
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
            message = _("There is no document with the id “{id}”. Choose one of: {names}.")
            names = documents.named_as_files(self._write.db)[:_LISTED]
            raise UserError(message.format(id=name, names=", ".join(names) or "–"))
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
                    (layer, is_model): carrying.moved(write, body, place.start, part.start, *texts)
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


def _is_row(key: str, record: Record) -> bool:
    """Whether it came from a table, with more than its text to know it by."""
    first = record.parts[0]
    return bool(record.meta if is_row_hash(key) else first.row) and first.annotation == EMPTY


def differs(record: Record, text: str) -> bool:
    """A row's spacing counts only where it brings offsets."""
    if record.text == text:
        return False
    first = record.parts[0]
    return not (first.row and first.annotation == EMPTY and record.text.split() == text.split())


def _merged(stored: str, new: Mapping[str, object], *, adding: bool) -> dict[str, object]:
    """Columns that the file lacks stay, and one that it spells otherwise keeps its name."""
    merged: dict[str, object] = msgspec.json.decode(stored)
    for name, value in new.items():
        if name not in merged:
            name = next((own for own in merged if column_key(own) == column_key(name)), name)
        if adding or name in merged or merged.keys() <= new.keys():
            merged[name] = value
    return merged


def _question(file: InputFile, pairs: Sequence["Pair"]) -> ChangedTextError:
    found = _("Documents that seem to be in the project with different text or cells: {n:,}.")
    remedy = _(
        "Take the new (--changed replace) or keep the old (--changed keep). If these are other "
        "documents, import them with --changed add."
    )
    lines = [f"{file.name}: {found.format(n=len(pairs))}", *map(_example, pairs[:_EXAMPLES])]
    return ChangedTextError("\n".join(lines), remedy)


def _example(pair: "Pair") -> str:
    (key, old_text, old_meta), (_key, new_text, new_meta) = pair
    texts = [old_text, new_text]
    start = max(0, len(commonprefix(texts)) - _QUOTED // 2)  # noqa: RUF071
    before, after = (" ".join(text[start : start + _QUOTED].split()) for text in texts)
    name = _("A row") if is_row_hash(key) else key
    if old_text != new_text:
        return f"{name}: “{before}” → “{after}”"
    cells = [
        f"{column} “{old_meta.get(column, '')!s:.{_QUOTED}}” → “{value!s:.{_QUOTED}}”"
        for column, value in new_meta.items()
        if old_meta.get(column) != value
    ]
    return f"“{old_text[:_QUOTED].strip()}”: {', '.join(cells[:_EXAMPLES])}"
