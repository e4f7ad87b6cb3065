"""Teamwork by file: one person's share goes out as a pack, and comes back by a merge."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

import msgspec

from tlpdesk.corpus.lexicon import Term
from tlpdesk.corpus.people import Person, Role, name_key
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.location import Location, Place
from tlpdesk.project.bundle import (
    GIVEN,
    ISSUED,
    Bundle,
    corpus_bundle,
    fingerprint,
    share_bundle,
    whole_bundle,
)
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Effects, Gate, Write
from tlpdesk.project.merging import Merge, overlapping
from tlpdesk.project.standing import OWNER, READ_ONLY, named_person, people
from tlpdesk.project.terms import add_terms
from tlpdesk.store import passages, rows, team
from tlpdesk.store.codec import to_json
from tlpdesk.store.database import Database, fresh_database, restamp, stamps
from tlpdesk.store.rows import Row


class Packs:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def pack(self, name: str, path: Place) -> Change:
        """Write one annotator's share as a project file. If that is already their copy, it is
        refreshed, and keeps their unsent edits."""
        target = Location.of(path)
        with self._gate.database.read() as db:
            self._gate.standing(db).require_deciding()
            person = named_person(db, name)
            if person.role is not Role.ANNOTATOR or not (
                self._gate.standing(db).shared_out or passages.annotators_rows(db, person.id)
            ):
                raise UserError(
                    _("{name} has no passages. Share some out first.").format(name=person.name)
                )
            bundle = share_bundle(db, person)
        if target.is_server or not Path(target.address).exists():
            change = self._write_new(target, bundle, person, OWNER, person.id)
        else:
            with closing(Database(target, create=False)) as database:
                with database.read() as db:
                    # Straight from the project it is the newest, even from one restored from a
                    # backup.
                    bundle.issued = max(bundle.issued, int(rows.get_setting(db, ISSUED) or 0))
                    if rows.get_setting(db, OWNER) != person.id:
                        refusal = _("{path} is not {name}'s pack. Choose another name.")
                        raise UserError(refusal.format(path=target, name=person.name))
                change = _absorb(Gate(database, person.name), [(target, bundle)], keep=True)
        count = sum(sum(parcel.assigned) for parcel in bundle.parcels)
        change.notices = [
            _("Packed {name}'s {n:,} passages in {path}.").format(
                name=person.name, n=count, path=target
            )
        ]
        return change

    def read_only_copy(self, path: Place) -> Change:
        """Write the documents, the corpus, the graph and the model as a project that cannot be
        changed."""
        with self._gate.write(None, decides=True) as write:
            bundle = corpus_bundle(write.db, write.person)
        change = self._write_new(Location.of(path), bundle, write.person, READ_ONLY, "yes")
        change.notices = [_("Wrote {path}.").format(path=Location.of(path))]
        return change

    def _write_new(
        self, target: Location, bundle: Bundle, person: Person, setting: str, value: str
    ) -> Change:
        with fresh_database(target) as database:
            with database.write() as db:
                restamp(db, "id", bundle.project)
                rows.put_rows(db, "people", {row["id"]: row for row in bundle.people}, {})
            with Gate(database, person.name).write(None) as write:
                _take(write, bundle, into_pack=True)
                write.set(setting, value)
        return write.change

    def belongs(self, path: Place) -> bool:
        """Whether this is a pack that the user could merge here."""
        location = Location.of(path)
        with closing(Database(location, create=False)) as database, database.read() as db:
            family, owner = stamps(db).id, rows.get_setting(db, OWNER)
        with self._gate.database.read() as db:
            standing, related = self._gate.standing(db), stamps(db).id == family
        welcome = owner and (standing.decides or (standing.is_pack and owner == standing.person.id))
        return bool(related and welcome and location != self._gate.database.location)

    def merge(self, *paths: Place, preview: bool = False) -> Change:
        """Take in the work of packs, or a newer pack into one's own copy, as one undo step. With
        `preview` it only says what would change."""
        bundles = []
        for location in map(Location.of, paths):
            with closing(Database(location, create=False)) as database, database.read() as db:
                if rows.get_setting(db, READ_ONLY):
                    raise UserError(
                        _("{path} is a read-only copy, with no work to merge.").format(
                            path=location
                        )
                    )
                bundles.append((location, whole_bundle(db)))
        return _absorb(self._gate, bundles, keep=not preview)


def _absorb(gate: Gate, bundles: list[tuple[Location, Bundle]], *, keep: bool) -> Change:
    title = _("Merge {names}").format(
        names=", ".join(location.name for location, _bundle in bundles)
    )
    with gate.write(title, keep=keep) as write:
        standing = gate.standing(write.db)
        if not standing.is_pack:
            standing.require_deciding()
        for location, bundle in bundles:
            if bundle.project != stamps(write.db).id:
                raise UserError(
                    _(
                        "{path} was not made from this project. Export its labels, and import "
                        "those."
                    ).format(path=location)
                )
            if standing.is_pack and bundle.owner != standing.person.id:
                refusal = _("{path} is not a pack for {name}, whose copy this is.")
                raise UserError(refusal.format(path=location, name=standing.person.name))
            lines = _take(write, bundle, into_pack=standing.is_pack)
            names = {person.id: person.name for person in people(write.db, former=True)}
            heading = f"{location.name} ({names[bundle.owner]})" if bundle.owner else location.name
            write.change.notices += (
                [f"{heading}:", *lines]
                if lines
                else [_("{pack}: nothing new.").format(pack=heading)]
            )
    return write.change


def _take(write: Write, bundle: Bundle, *, into_pack: bool) -> list[str]:
    """Give a line for each kind of thing that changed."""
    waiting = set(passages.attention_of(write.db))
    # Only the project decides on the scheme, the shares and the model, and never by an older pack.
    leads = into_pack and bundle.issued >= int(rows.get_setting(write.db, ISSUED) or 0)
    _take_people(write, bundle, leads)
    scheme = _take_labels(write, bundle, leads)
    merge = Merge(write, bundle, into_pack=into_pack, leads=leads)
    merge.run()
    counts = merge.counts
    counts["scheme"] = scheme
    counts["terms"] = _take_own_terms(write, bundle)
    if leads:
        counts["terms"] += _take_given_terms(write, bundle)
        counts["assigned"], counts["unassigned"] = _take_share(write, bundle, merge)
        _take_models(write, bundle)
        write.set(ISSUED, str(bundle.issued))
    if leads or bundle.owner is None:
        counts["answers"] = write.put("answers", {row["key"]: row for row in bundle.answers})
    counts["graph"] = _take_graph(write, bundle, merge)
    if not into_pack:
        counts["review"] = len(passages.attention_of(write.db).keys() - waiting)
    messages = {
        "assigned": _("New passages to do: {n:,}"),
        "unassigned": _("Passages that are no longer yours to do: {n:,}"),
        "finished": _("Finished passages, new or changed: {n:,}"),
        "unfinished": _("Unfinished passages, new or changed: {n:,}"),
        "words": _("Passages with corrected words: {n:,}"),
        "notes": _("Notes and questions: {n:,}"),
        "carried": _("Annotations carried onto a newer edition of their document: {n:,}"),
        "rulings": _("Rulings: {n:,}"),
        "answers": _("Answers to questions: {n:,}"),
        "terms": _("Terms and word corrections: {n:,}"),
        "graph": _("Changes to the graph: {n:,}"),
        "scheme": _("Labels added or changed: {n:,}"),
        "review": _("Passages that now need review: {n:,}"),
        "forks": _("Passages edited in two copies, with both versions kept: {n:,}"),
        "joined": _("Passages joined again, because a span crosses their boundary: {n:,}"),
        "deleted": _("Spans whose label has been deleted here, kept out of sight: {n:,}"),
    }
    if counts["finished"] or counts["unfinished"]:
        messages["removed"] = _("Documents removed here, whose work is kept out of sight: {n:,}")
        messages["revised"] = _("Documents revised here, whose changed passages lose it: {n:,}")
    lines = [text.format(n=counts[key]) for key, text in messages.items() if counts[key]]
    if into_pack and not leads:
        lines.append(_("It is older than this copy, whose share, scheme and model therefore stay."))
    return ["  " + line for line in lines]


def _take_people(write: Write, bundle: Bundle, leads: bool) -> None:
    ours = {row["id"]: row for row in rows.all_rows(write.db, "people")}
    taken = {name_key(row["name"]) for row in ours.values() if not row["removed"]}
    wanted: dict[str, Row] = {}
    for row in bundle.people:
        if leads:
            wanted[row["id"]] = row
        elif row["id"] not in ours or (row["id"] == bundle.owner and ours[row["id"]]["removed"]):
            clash = name_key(row["name"]) in taken
            wanted[row["id"]] = row | {"name": f"{row['name']} ({row['id'][:4]})"} if clash else row
    # A pack's owner stays an annotator there, or their work would stop going to their own layer.
    if bundle.owner in wanted and leads:
        wanted[bundle.owner] = wanted[bundle.owner] | {"role": Role.ANNOTATOR.value}
    write.put("people", wanted)


def _take_labels(write: Write, bundle: Bundle, leads: bool) -> int:
    ours, ids = write.codec.rows, write.codec.ids
    if leads:
        changed = {row["id"]: row for row in bundle.labels if ours.get(row["id"]) != row}
        # Names may have passed from one label to another, so they are all let go first.
        renamed = (
            ours[id_]
            for id_, row in changed.items()
            if ours.get(id_, row)["name"] != row["name"] or (id_ in ours and row["removed"])
        )
        write.put("labels", {row["id"]: row | {"removed": True} for row in renamed})
        return write.put("labels", changed)
    new = {}
    for row in (row for row in bundle.labels if row["id"] not in ours):
        twin = None if row["removed"] else ids.get((row["kind"], row["name"]))
        new[row["id"]] = row | ({"removed": True, "successor": twin} if twin else {"key": ""})
    return write.put("labels", new)


def _take_own_terms(write: Write, bundle: Bundle) -> int:
    """What the copy's owner added. Each is taken once, so that one removed here stays removed."""
    setting = f"merged {bundle.owner}"
    seen = set(msgspec.json.decode(rows.get_setting(write.db, setting) or "[]"))
    passed = seen | bundle.given
    new = {
        table: [row for row in own if fingerprint(table, row) not in passed]
        for table, own in bundle.lexicon.items()
    }
    if not any(new.values()):
        return 0
    write.set(
        setting,
        to_json(sorted(seen | {fingerprint(t, row) for t, own in new.items() for row in own})),
    )
    names, known = (
        write.codec.names,
        rows.get_rows(write.db, "terms", [row["key"] for row in new["terms"]]),
    )
    terms = [
        Term(
            row["text"],
            None if known.get(row["key"], {}).get("label") else names.get(row["label"]),
            tuple(msgspec.json.decode(row["aliases"])),
            tuple(msgspec.json.decode(row["broader"])),
        )
        for row in new["terms"]
    ]
    ruled = rows.get_rows(write.db, "word_rules", [row["key"] for row in new["word_rules"]])
    rules = {row["key"]: row for row in new["word_rules"] if row["key"] not in ruled}
    return add_terms(write, terms) + write.put("word_rules", rules)


def _take_given_terms(write: Write, bundle: Bundle) -> int:
    """The project's own. Those that it has dropped go, and the owner's unsent ones stay."""
    given = set(msgspec.json.decode(rows.get_setting(write.db, GIVEN) or "[]"))
    count = 0
    for table, theirs in bundle.lexicon.items():
        ours = {row["key"]: fingerprint(table, row) for row in rows.all_rows(write.db, table)}
        wanted: dict[str, Row | None] = {key: None for key, mark in ours.items() if mark in given}
        for row in theirs:
            mark = fingerprint(table, row)
            if mark in bundle.given and (row["key"] in wanted or mark not in given):
                wanted[row["key"]] = row
        count += write.put(table, wanted)
    write.set(GIVEN, to_json(sorted(bundle.given)))
    return count


def _take_share(write: Write, bundle: Bundle, merge: Merge) -> tuple[int, int]:
    if bundle.owner is None:
        return 0, 0
    wanted = {
        place.pk
        for parcel, document, _pks in merge.homes
        for part, assigned in zip(parcel.record.parts, parcel.assigned, strict=True)
        if assigned
        for place in overlapping(document.places, part.start, part.end) or document.places[:1]
    }
    # What the owner has begun stays in sight, even if it was given to someone else meanwhile.
    begun = {row.pk for row in passages.annotators_rows(write.db, bundle.owner)}
    gone = set(team.share_of(write.db, bundle.owner)) - wanted - begun
    return (
        write.set_assigned([(pk, bundle.owner) for pk in sorted(wanted)], True),
        write.set_assigned([(pk, bundle.owner) for pk in gone], False),
    )


def _take_graph(write: Write, bundle: Bundle, merge: Merge) -> int:
    """Where both copies have decided about the same thing, this one's decision stays."""
    bodies: dict[str, dict[int, str | None]] = defaultdict(dict)
    for parcel, _document, pks in merge.homes:
        for at, (model, body) in parcel.predicted.items():
            bodies[model][pks[at]] = body
    for model, own in bodies.items():
        write.predict(model, own)
    count = 0
    for table, theirs in bundle.graph.items():
        ours = rows.get_rows(write.db, table, [row["key"] for row in theirs])
        count += write.put(table, {row["key"]: row for row in theirs if row["key"] not in ours})
    return count


def _take_models(write: Write, bundle: Bundle) -> None:
    """As anywhere, the choice of a model is no part of an undo step."""
    effects, write.effects = write.effects, Effects()
    for setting, (run, files) in bundle.models.items():
        write.put("runs", {run["id"]: run})
        if (previous := rows.get_setting(write.db, setting)) != run["id"]:
            if previous:
                rows.put_run_file(write.db, previous, "model", None)
            for name, content in files.items():
                rows.put_run_file(write.db, run["id"], name, content)
            write.set(setting, run["id"])
    for name, value in bundle.settings.items():
        write.set(name, value)
    write.effects = effects
