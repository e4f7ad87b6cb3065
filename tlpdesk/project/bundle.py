"""What travels between copies of a project, read out as a value with no local keys."""

from dataclasses import dataclass, field

import msgspec

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.people import Person
from tlpdesk.corpus.record import Record
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.project import suggestions
from tlpdesk.project.carrying import SUCCESSORS
from tlpdesk.project.graph_models import ranked_models
from tlpdesk.project.models import role_setting
from tlpdesk.project.standing import OWNER
from tlpdesk.store import annotations, documents, graph, passages, rows, team
from tlpdesk.store.annotations import Revision
from tlpdesk.store.codec import parse
from tlpdesk.store.database import Connection, new_id, stamps
from tlpdesk.store.documents import Stored
from tlpdesk.store.rows import Row

LEXICON_TABLES = ("terms", "word_rules")
# In a pack: the project's version when it was made, and the terms and corrections that came with
# it.
ISSUED, GIVEN = "issued", "given"
# The settings that the project decides for its packs.
SHARED_SETTINGS = (suggestions.SWITCH, suggestions.BASE, "routing", "routing examples", SUCCESSORS)


@dataclass
class Parcel:
    """A document. `tips` and `assigned` run parallel to the record's parts."""

    source: str
    record: Record
    tips: list[dict[str, list[Revision]]]
    assigned: list[bool]
    # By the index of its part: a model's name, and what it predicted.
    predicted: dict[int, tuple[str, str]] = field(default_factory=dict)


@dataclass
class Bundle:
    """`owner` is whose pack this is or is to be. `issued` orders the packs of one project."""

    project: str
    owner: str | None
    issued: int
    people: list[Row]
    labels: list[Row]
    lexicon: dict[str, list[Row]]
    given: set[str]
    answers: list[Row]
    parcels: list[Parcel] = field(default_factory=list)
    revisions: dict[str, Revision] = field(default_factory=dict)
    # For each setting that chooses a model: its run's row and files.
    models: dict[str, tuple[Row, dict[str, bytes]]] = field(default_factory=dict)
    settings: dict[str, str | None] = field(default_factory=dict)
    # The rows of the graph's tables, which no annotator's pack carries.
    graph: dict[str, list[Row]] = field(default_factory=dict)


def fingerprint(table: str, row: Row) -> str:
    return "\x1f".join([table, *(str(row[name]) for name in sorted(row))])


def _start(db: Connection, owner: str | None) -> Bundle:
    lexicon = {table: rows.all_rows(db, table) for table in LEXICON_TABLES}
    issued, given = rows.get_setting(db, ISSUED), rows.get_setting(db, GIVEN)
    bundle = Bundle(
        stamps(db).id,
        owner,
        int(issued or stamps(db).version),
        rows.all_rows(db, "people"),
        rows.all_rows(db, "labels"),
        lexicon,
        set(msgspec.json.decode(given)) if given else set(),
        [row for row in rows.all_rows(db, "answers") if owner in (None, row["person"])],
    )
    bundle.settings = {name: rows.get_setting(db, name) for name in SHARED_SETTINGS}
    if owner is None:
        bundle.graph = {table: rows.all_rows(db, table) for table in graph.TABLES}
    for setting in map(role_setting, (False, True)):
        if id_ := rows.get_setting(db, setting):
            # A run's details stay behind: they hold other people's labels.
            files = {name: rows.get_run_file(db, id_, name) for name in ("model", "learnt")}
            if files["model"]:
                found = {name: content for name, content in files.items() if content}
                bundle.models[setting] = rows.get_rows(db, "runs", [id_])[id_], found
    return bundle


def _finished(layers: dict[str, list[Revision]], owner: str | None) -> bool:
    return owner in layers and parse(layers[owner][0].body).state is State.DONE


def _fill(db: Connection, bundle: Bundle, stored: list[Stored]) -> None:
    """With an owner, only their own work, and gold where they have finished."""
    owner, sources = bundle.owner, documents.source_names(db)
    pks = [place.pk for document in stored for place in document.places]
    tips, holders = annotations.tips(db, pks), team.assignees(db, pks)

    def visible(pk: int) -> dict[str, list[Revision]]:
        layers = tips[pk]
        if owner is None or not layers:
            return layers
        wanted = (owner, GOLD) if _finished(layers, owner) else (owner,)
        return {layer: own for layer, own in layers.items() if layer in wanted}

    for document in stored:
        places = document.places
        parts = tuple(place.part() for place in places)
        record = Record(document.id, document.text, parts, msgspec.json.decode(document.meta))
        own = [visible(place.pk) for place in places]
        assigned = [
            owner in holders[place.pk] or _finished(layers, owner)
            for place, layers in zip(places, own, strict=True)
        ]
        bundle.parcels.append(Parcel(sources[document.source], record, own, assigned))
    newest = (
        tip
        for parcel in bundle.parcels
        for layers in parcel.tips
        for own in layers.values()
        for tip in own
    )
    bundle.revisions = annotations.with_ancestors(db, newest)


def share_bundle(db: Connection, person: Person) -> Bundle:
    """One person's share: the documents that they are assigned to, or have worked on."""
    bundle = _start(db, person.id)
    bundle.given = {fingerprint(table, row) for table, own in bundle.lexicon.items() for row in own}
    worked_on = [row.pk for row in passages.annotators_rows(db, person.id)]
    wanted = documents.documents_of(db, [*team.share_of(db, person.id), *worked_on])
    _fill(db, bundle, documents.get_documents(db, sorted(wanted)))
    return bundle


def whole_bundle(db: Connection) -> Bundle:
    """All that a pack, or another copy of the project, holds."""
    bundle = _start(db, rows.get_setting(db, OWNER))
    _fill(db, bundle, [document for batch in documents.walk_documents(db) for document in batch])
    return bundle


def corpus_bundle(db: Connection, author: Person) -> Bundle:
    """Every document with the corpus as its gold, and nobody's own layer or open work. Other
    passages have the prediction that the graph shows for them."""
    bundle = _start(db, None)
    stored = [document for batch in documents.walk_documents(db) for document in batch]
    _fill(db, bundle, stored)
    bundle.revisions, bundle.answers = {}, []
    stating = graph.stating(db, passages.CORPUS, ranked_models(db))
    shown = {pk: (model, body) for batch in stating for pk, *_place, body, model in batch if model}
    for document, parcel in zip(stored, bundle.parcels, strict=True):
        parcel.tips = [{} for _place in document.places]
        parcel.predicted = {
            at: shown[p.pk] for at, p in enumerate(document.places) if p.pk in shown
        }
        for place, layers in zip(document.places, parcel.tips, strict=True):
            if place.settled and parse(place.settled).state is State.DONE:
                id_ = new_id()
                bundle.revisions[id_] = Revision(
                    0, id_, None, "", 0, GOLD, author.id, "import", "", place.settled
                )
                layers[GOLD] = [bundle.revisions[id_]]
    return bundle
