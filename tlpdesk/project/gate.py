"""The one write gate: it opens the transaction, stores the way back, and says what changed."""

import builtins
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct

from tlpdesk.corpus.annotation import Annotation
from tlpdesk.corpus.people import Person, Role, name_key
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.corpus.scheme import LABEL_KEYS, Kind, Label, free_colours, labels_used
from tlpdesk.project.change import Change
from tlpdesk.project.standing import Standing, people, standing_of
from tlpdesk.store import annotations, documents, journal, predictions, rows, settling, steps, team
from tlpdesk.store.annotations import Revision, Tips
from tlpdesk.store.codec import Codec, stored_ends, to_json
from tlpdesk.store.database import Connection, Database, new_id, stamps
from tlpdesk.store.rows import Row
from tlpdesk.store.team import Assignment


class Draft(NamedTuple):
    """A revision to add after its layer's head. Gold's `basis` is worked out unless it is given."""

    passage: int
    layer: str
    origin: str
    body: str
    basis: str | None = None


class RowEffect(Struct, array_like=True):
    table: str
    key: str
    before: Row | None
    after: Row | None


class PredictionEffect(Struct, array_like=True):
    model: str
    before: dict[int, str | None]


class MetaEffect(Struct, array_like=True):
    document: int
    before: str
    after: str


class TipsEffect(Struct, array_like=True):
    """A layer's tips on a passage, as revision pks."""

    passage: int
    layer: str
    before: list[int]
    after: list[int]


class Effects(Struct, omit_defaults=True):
    """All that one step did. `mark` is the last revision at its end, which tells what other
    people have done since."""

    mark: int = 0
    rows: list[RowEffect] = []
    revisions: list[int] = []
    tips: list[TipsEffect] = []
    assigned: list[Assignment] = []
    unassigned: list[Assignment] = []
    shown: list[int] = []
    removed: list[int] = []
    swaps: list[tuple[list[int], list[int]]] = []
    predictions: list[PredictionEffect] = []
    meta: list[MetaEffect] = []


class Gate:
    def __init__(self, database: Database, user: str) -> None:
        self.database = database
        self.user = user
        self._codec: tuple[str, Codec] | None = None
        self._standing: tuple[str, Standing] | None = None

    def codec(self, db: Connection) -> Codec:
        stamp = stamps(db).scheme
        cached = self._codec
        if cached is None or cached[0] != stamp:
            self._codec = cached = stamp, Codec(rows.all_rows(db, "labels"))
        return cached[1]

    def standing(self, db: Connection) -> Standing:
        stamp = stamps(db).team
        cached = self._standing
        if cached is None or cached[0] != stamp:
            self._standing = cached = (
                stamp,
                standing_of(db, self.user, cached[1].person.id if cached else ""),
            )
        return cached[1]

    @contextmanager
    def write(
        self, title: str | None, *, decides: bool = False, keep: bool = True
    ) -> Iterator["Write"]:
        """One transaction and, unless `title` is None, one undo step. With `decides` it is for
        decision-makers only. Without `keep` it is rolled back, to show what it would change."""
        with self.database.write(keep=keep) as db:
            standing = self.standing(db)
            if decides or standing.read_only:
                standing.require_deciding()
            write = Write(self, db, title or "", standing)
            yield write
            if title is not None and write.effects != Effects():
                steps.add_step(db, write.person.id, write.change.title, write.sealed())
            write.change.version = stamps(db).version
            journal.note_touched(db, write.change.version, write.touched | write.change.passages)


class Write:
    """Each method changes the store, notes how to reverse that, and adds to the summary."""

    def __init__(self, gate: Gate, db: Connection, title: str, standing: Standing) -> None:
        self.gate = gate
        self.db = db
        self.change = Change(title)
        self.effects = Effects()
        # Passages that came, went, or changed in anything but their annotations.
        self.touched: builtins.set[int] = set()
        self.person = standing.person
        if not self.person.id:
            # Joining is not undone, since steps and revisions name their author.
            self.person = self.add_person(self.person.name, self.person.role)
            self.effects, self.change = Effects(), Change(title)

    @property
    def codec(self) -> Codec:
        return self.gate.codec(self.db)

    def sealed(self) -> str:
        self.effects.mark = annotations.last_revision(self.db)
        return to_json(self.effects)

    def add_person(self, name: str, role: Role) -> Person:
        """Someone whose adding was undone is the same person again, since packs may be out."""
        former = (p.id for p in people(self.db, former=True) if name_key(p.name) == name_key(name))
        person = Person(next(former, new_id()), " ".join(name.split()), role)
        self.put_person(person)
        return person

    def put_person(self, person: Person, *, removed: bool = False) -> None:
        row = {"id": person.id, "name": person.name, "role": person.role.value, "removed": removed}
        self.put("people", {person.id: row})

    def set(self, name: str, value: str | None) -> None:
        self.put("settings", {name: None if value is None else {"name": name, "value": value}})

    def put(self, table: str, wanted: Mapping[str, Row | None]) -> int:
        """Write or delete rows of a keyed table, and give how many differed."""
        existing = rows.get_rows(self.db, table, list(wanted))
        changed = {key: row for key, row in wanted.items() if existing.get(key) != row}
        rows.put_rows(self.db, table, changed, existing)
        for key, row in changed.items():
            before = existing.get(key)
            if before is None and row and "removed" in row:
                before = row | {"removed": True}
            self.effects.rows.append(RowEffect(table, key, before, row))
        if changed:
            self.change.tables.add(table)
        if (table == "answers" and changed) or (
            table == "labels"
            and any(
                row and key in existing and row["removed"] != existing[key]["removed"]
                for key, row in changed.items()
            )
        ):
            settling.resettle_shared(self.db, self.codec)
        return len(changed)

    def add_labels(self, labels: Iterable[Label]) -> int:
        """Add those that the scheme lacks. One with no colour or key gets a free one."""
        codec = self.codec
        new = {(label.kind, label.name): label for label in labels}
        colours = free_colours(label.colour for label in codec.labels if label.kind is Kind.SPAN)
        taken = {label.key for label in codec.labels}
        asked = {label.key for label in new.values()}
        free = [key for key in LABEL_KEYS if key not in taken | asked]
        keys = {Kind.SPAN: filter(str.isdigit, free), Kind.CATEGORY: filter(str.isalpha, free)}
        ids = {identity: new_id() for identity in new} | codec.ids
        added: dict[str, Row] = {}
        for label in (label for identity, label in new.items() if identity not in codec.ids):
            is_span = label.kind is Kind.SPAN
            key = "" if label.key in taken else label.key
            taken.add(key)
            id_ = ids[label.kind, label.name]
            added[id_] = {
                "id": id_,
                "kind": label.kind.value,
                "name": label.name,
                "colour": label.colour or (next(colours) if is_span else ""),
                "key": key or next(keys.get(label.kind, iter(())), ""),
                "guideline": label.guideline,
                "position": len(codec.rows) + len(added),
                "removed": False,
                "successor": None,
                "ends": stored_ends(label.heads, label.tails, ids),
            }
        return self.put("labels", added)

    def add_labels_of(self, used: Iterable[Annotation]) -> int:
        """Add the labels that these annotations use. The commonest come first, and get the keys."""
        counts = Counter(label for annotation in used for label in labels_used(annotation))
        return self.add_labels(Label(name, kind=kind) for (kind, name), _n in counts.most_common())

    def revise(self, drafts: Sequence[Draft], *, undoable: bool = True) -> None:
        """Revisions on passages that this same step adds need no undoing of their own."""
        before = annotations.tips(self.db, list({draft.passage for draft in drafts}))
        bodies: dict[int, dict[str, str]] = defaultdict(dict)
        for pk, layers in before.items():
            bodies[pk] = {layer: own[0].body for layer, own in layers.items()}
        for draft in drafts:
            bodies[draft.passage][draft.layer] = draft.body
        moves, added = {}, []
        for pk, draft in enumerate(drafts, annotations.last_revision(self.db) + 1):
            passage, layer, origin, body, basis = draft
            own = before[passage].get(layer, [])
            # A ruling is the review that a fork in gold was kept for.
            closed, forks = (own[1:], []) if (layer, origin) == (GOLD, "ruling") else ([], own[1:])
            if basis is None:
                basis = settling.basis_of(bodies[passage]) if layer == GOLD else ""
            lineage = (new_id(), own[0].id if own else None, " ".join(tip.id for tip in closed))
            added.append(
                Revision(pk, *lineage, passage, layer, self.person.id, origin, basis, body)
            )
            moves[passage, layer] = [added[-1], *forks]
        annotations.add_revisions(self.db, added)
        self._move(before, moves)
        if undoable:
            self.effects.revisions += (revision.pk for revision in added)

    def set_tips(self, moves: Mapping[tuple[int, str], list[Revision]]) -> None:
        """Make stored revisions the newest, as a merge does. Undo moves the tips back and adds no
        revision, so that the same pack can be merged again."""
        before = annotations.tips(self.db, list({passage for passage, _layer in moves}))
        for (passage, layer), new in moves.items():
            pks = ([tip.pk for tip in tips] for tips in (before[passage].get(layer, []), new))
            self.effects.tips.append(TipsEffect(passage, layer, *pks))
        self._move(before, moves)

    def _move(self, before: Tips, moves: Mapping[tuple[int, str], list[Revision]]) -> None:
        after: Tips = {}
        for (passage, layer), new in moves.items():
            after.setdefault(passage, dict(before[passage]))[layer] = new
        moved = ((pk, layer, before[pk].get(layer, []), new) for (pk, layer), new in moves.items())
        annotations.move_tips(self.db, moved)
        settling.settle(self.db, self.codec, before, after)
        self.change.passages.update(after)

    def set_assigned(self, pairs: Sequence[Assignment], assigned: bool) -> int:
        changed = team.set_assigned(self.db, pairs, assigned)
        (self.effects.assigned if assigned else self.effects.unassigned).extend(changed)
        if changed:
            self.change.tables.add("assignments")
            self.touched.update(passage for passage, _person in changed)
        return len(changed)

    def predict(self, model: str, bodies: dict[int, str | None]) -> None:
        if before := predictions.put_predictions(self.db, model, bodies):
            self.effects.predictions.append(PredictionEffect(model, before))
            self.change.tables.add("predictions")
            self.touched.update(before)

    def added_documents(self, pks: Iterable[int]) -> None:
        added = list(pks)
        self.effects.shown += added
        self.change.tables.add("documents")
        if added:
            self.touched.update(documents.passages_between(self.db, added[0], added[-1]))

    def set_meta(self, metas: Mapping[int, str]) -> None:
        """Replace the metadata of documents, by their pks."""
        if before := documents.replace_meta(self.db, metas):
            self.effects.meta += (MetaEffect(pk, old, metas[pk]) for pk, old in before.items())
            self.change.tables.add("documents")
            self.touched.update(documents.passages_of(self.db, list(before)))

    def set_removed(self, pks: Sequence[int], removed: bool) -> int:
        changed = documents.set_removed(self.db, pks, removed)
        (self.effects.removed if removed else self.effects.shown).extend(changed)
        if changed:
            self.change.tables.add("documents")
            self.touched.update(documents.passages_of(self.db, changed))
        return len(changed)

    def swap(self, old: list[int], new: list[int]) -> None:
        documents.swap_passages(self.db, old, new)
        self.effects.swaps.append((old, new))
        self.change.passages.update(new)
        self.touched.update(old)
        self.change.tables.add("documents")
