"""Edits the scheme. Each change reaches the whole corpus at once, and is one undo step."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from tlpdesk.corpus.scheme import LABEL_KEYS, Kind, Label
from tlpdesk.errors import UserError
from tlpdesk.formats.atomic import refuse_overwriting
from tlpdesk.formats.inputs import InputFile, ReadOptions
from tlpdesk.formats.schemes import read_scheme, scheme_rows
from tlpdesk.formats.sheets import write_table
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate, Write
from tlpdesk.store import passages
from tlpdesk.store.codec import Codec, stored_ends
from tlpdesk.store.rows import Row

STARTERS = {"welding": _("Welding"), "maintenance": _("Maintenance")}


def starter_scheme(name: str) -> list[Label]:
    if name not in STARTERS:
        raise UserError(
            _("There is no starter called “{name}”. Choose one of: {names}.").format(
                name=name, names=", ".join(STARTERS)
            )
        )
    file = resources.files("tlpdesk.resources") / "schemes" / f"{name}.json"
    return msgspec.json.decode(file.read_bytes(), type=list[Label])


class Labels:
    """Iterate it to read the span labels, in order. `kind` turns a method to relation types."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def __iter__(self) -> Iterator[Label]:
        return iter(self.of_kind(Kind.SPAN))

    def of_kind(self, kind: Kind) -> list[Label]:
        with self._gate.database.read() as db:
            return [label for label in self._gate.codec(db).labels if label.kind is kind]

    def examples(self, name: str, count: int = 8) -> list[str]:
        """What this label has been given to most often of late."""
        with self._gate.database.read() as db:
            ids = [id_ for id_, found in self._gate.codec(db).names.items() if found == name]
            texts = Counter(passages.mention_texts(db, self._gate.standing(db).view, ids, 200))
        return [text for text, _n in texts.most_common(count)]

    def uses(self, kind: Literal[Kind.RELATION, Kind.CATEGORY]) -> dict[str, int]:
        """How many relations have each type, or passages each category. The tally has spans."""
        with self._gate.database.read() as db:
            view, codec = self._gate.standing(db).view, self._gate.codec(db)
            part = "relations" if kind is Kind.RELATION else "categories"
            found = (codec.decode(body, 0) for body in passages.bodies_with(db, view, part))
            if kind is Kind.RELATION:
                return Counter(link.label for own in found for link in own.relations)
            return Counter(name for own in found for name in own.categories)

    def add(self, label: Label | str) -> Change:
        label = Label(label) if isinstance(label, str) else label
        with self._gate.write(
            _("Add {name} to the scheme").format(name=label.name.strip()), decides=True
        ) as write:
            name = _free_name(write.codec, label.name, label.kind)
            key, colour = _checked_key(label.key), label.colour and _checked_colour(label.colour)
            _release_key(write, key)
            for end in (*label.heads, *label.tails):
                _row(write.codec, end)
            write.add_labels([replace(label, name=name, colour=colour, key=key)])
        return write.change

    def add_scheme(self, labels: Iterable[Label] | str) -> Change:
        """Add a starter scheme, or a list of labels. Those already here stay as they are."""
        with self._gate.write(_("Add a scheme"), decides=True) as write:
            write.add_labels(starter_scheme(labels) if isinstance(labels, str) else labels)
        return write.change

    def import_file(self, path: str | PathLike[str], *, encoding: str | None = None) -> Change:
        """Add the labels of a table, of doccano's JSON or of brat's annotation.conf."""
        file = InputFile(Path(path), ReadOptions(encoding=encoding))
        labels = read_scheme(file)
        with self._gate.write(_("Add a scheme"), decides=True) as write:
            spans = {
                label.name for label in (*labels, *write.codec.labels) if label.kind is Kind.SPAN
            }
            for label in labels:
                if unknown := [end for end in (*label.heads, *label.tails) if end not in spans]:
                    message = _("The relation {name} links “{end}”, which is no label. Add it.")
                    raise file.error(message.format(name=label.name, end=unknown[0]))
            added = write.add_labels(labels)
            said = _("Added to the scheme: {n:,}. Already there, and left as they are: {known:,}.")
            write.change.notices += said.format(n=added, known=len(labels) - added), *file.notices
        return write.change

    def export(self, path: str | PathLike[str]) -> None:
        """Write the whole scheme as a table that `import_file` reads."""
        refuse_overwriting(Path(path), self._gate.database.location.files)
        with self._gate.database.read() as db:
            write_table(Path(path), _("Scheme"), scheme_rows(self._gate.codec(db).labels))

    def update(
        self,
        label: str,
        *,
        name: str | None = None,
        colour: str | None = None,
        key: str | None = None,
        guideline: str | None = None,
        ends: tuple[Sequence[str], Sequence[str]] | None = None,
        kind: Kind = Kind.SPAN,
    ) -> Change:
        """Change what is given. A new name carries the labels below along, and a key is taken from
        the label that had it. `ends` are the labels that a relation type allows as heads and
        tails."""
        with self._gate.write(_("Edit {name}").format(name=label), decides=True) as write:
            row = dict(_row(write.codec, label, kind))
            if name is not None and name.strip() != label:
                row["name"] = _free_name(write.codec, name, kind)
                write.change.title = _("Rename {old} to {new}").format(old=label, new=row["name"])
                below = [
                    r
                    for r in write.codec.rows.values()
                    if not r["removed"] and r["kind"] == kind and r["name"].startswith(f"{label}/")
                ]
                moved = {
                    r["id"]: r | {"name": row["name"] + r["name"].removeprefix(label)}
                    for r in below
                }
                for child in moved.values():
                    _free_name(write.codec, child["name"], kind)
                write.put("labels", moved)
            if colour is not None:
                row["colour"] = _checked_colour(colour)
            if key is not None and _checked_key(key) != row["key"]:
                row["key"] = _checked_key(key)
                _release_key(write, row["key"])
            if guideline is not None:
                row["guideline"] = guideline
            if ends is not None:
                for end in (*ends[0], *ends[1]):
                    _row(write.codec, end)
                row["ends"] = stored_ends(*ends, write.codec.ids)
            write.put("labels", {row["id"]: row})
        return write.change

    def merge(self, label: str, into: str, *, kind: Kind = Kind.SPAN) -> Change:
        with self._gate.write(
            _("Merge {old} into {new}").format(old=label, new=into), decides=True
        ) as write:
            row, successor = _row(write.codec, label, kind), _row(write.codec, into, kind)
            if row is successor:
                raise UserError(_("Choose another label to merge {name} into.").format(name=label))
            write.put("labels", {row["id"]: row | {"removed": True, "successor": successor["id"]}})
        return write.change

    def delete(self, label: str, *, kind: Kind = Kind.SPAN) -> Change:
        """Its spans, and their relations, go with it."""
        with self._gate.write(
            _("Delete {name} from the scheme").format(name=label), decides=True
        ) as write:
            row = _row(write.codec, label, kind)
            write.put("labels", {row["id"]: row | {"removed": True}})
        return write.change


def unknown_label(codec: Codec, name: str, kind: Kind = Kind.SPAN) -> UserError:
    names = [label.name for label in codec.labels if label.kind is kind]
    return UserError(
        _("The scheme has no label “{name}”. Add it first, or use one of: {names}.").format(
            name=name, names=", ".join(names[:20]) or "–"
        )
    )


def _row(codec: Codec, name: str, kind: Kind = Kind.SPAN) -> Row:
    if (kind, name) not in codec.ids:
        raise unknown_label(codec, name, kind)
    return codec.rows[codec.ids[kind, name]]


def _free_name(codec: Codec, name: str, kind: Kind) -> str:
    name = " ".join(name.split())
    if not name:
        raise UserError(_("Give the label a name."))
    if (kind, name) in codec.ids:
        raise UserError(
            _(
                "There is already a label called {name}. Merge the two, or choose another name."
            ).format(name=name)
        )
    return name


def _checked_key(key: str) -> str:
    if key and key.upper() not in tuple(LABEL_KEYS):
        raise UserError(
            _("“{key}” cannot be a label's key. Choose one of: {keys}.").format(
                key=key, keys=" ".join(LABEL_KEYS)
            )
        )
    return key.upper()


def _checked_colour(colour: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        raise UserError(_("Write the colour “{colour}” as #rrggbb.").format(colour=colour))
    return colour.lower()


def _release_key(write: Write, key: str) -> None:
    holders = [r for r in write.codec.rows.values() if key and r["key"] == key and not r["removed"]]
    write.put("labels", {row["id"]: row | {"key": ""} for row in holders})
