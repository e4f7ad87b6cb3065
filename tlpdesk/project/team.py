"""A project's people, and the sharing out of its passages among them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tlpdesk.corpus.annotation import State
from tlpdesk.corpus.grid import Grid
from tlpdesk.corpus.passage import Query
from tlpdesk.corpus.people import Person, Role, name_key
from tlpdesk.corpus.resolution import GOLD
from tlpdesk.errors import UserError
from tlpdesk.i18n import _, ngettext, pgettext
from tlpdesk.project.change import Change
from tlpdesk.project.gate import Gate, Write
from tlpdesk.project.importing import ALL_LAYERS
from tlpdesk.project.standing import find_person, named_person, people
from tlpdesk.review.sharing import share_out
from tlpdesk.store import passages, team
from tlpdesk.store.database import Connection
from tlpdesk.store.passages import CORPUS


class Workload(Struct, frozen=True):
    """`finished` also counts passages that were never assigned to them."""

    person: Person
    assigned: int
    left: int
    skipped: int
    finished: int


ROLE_NAMES = {Role.ANNOTATOR: _("Annotator"), Role.DECISION_MAKER: _("Decision-maker")}


def progress_grid(loads: Sequence[Workload]) -> Grid[int]:
    header = [
        pgettext("of a person", "Name"),
        _("Role"),
        _("Assigned"),
        _("Finished"),
        _("Left"),
        _("Skipped"),
        _("Progress"),
    ]
    grid = Grid[int](_("People"), header, words=2)
    for load in loads:
        counts = [f"{n:,}" for n in (load.assigned, load.finished, load.left, load.skipped)]
        share = f"{100 * (load.assigned - load.left) // load.assigned}%" if load.assigned else "–"
        annotates = load.person.role is Role.ANNOTATOR
        grid.add(
            [
                load.person.name,
                ROLE_NAMES[load.person.role],
                *(counts if annotates else ["–"] * 4),
                share,
            ]
        )
    return grid


class Team:
    """Iterate it to read the people."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def __iter__(self) -> Iterator[Person]:
        with self._gate.database.read() as db:
            return iter(people(db))

    def progress(self) -> list[Workload]:
        with self._gate.database.read() as db:
            loads, finished, standing = (
                team.workloads(db),
                team.finished_counts(db),
                self._gate.standing(db),
            )
            listed = [standing.person] if standing.is_pack else people(db)
        found = []
        for person in listed:
            own = Counter(loads[person.id])
            left = own.total() - own[State.DONE]
            found.append(
                Workload(person, own.total(), left, own[State.SKIPPED], finished.get(person.id, 0))
            )
        return found

    def unassigned(self, source: str | None = None) -> list[int]:
        """The passages that are neither finished nor anyone's to do."""
        with self._gate.database.read() as db:
            return self._unassigned(db, source)

    def _unassigned(self, db: Connection, source: str | None) -> list[int]:
        codec = self._gate.codec(db)
        taken = set(team.share_of(db, None))
        for state in (State.DONE, State.DISPUTED):
            taken.update(passages.matching_pks(db, CORPUS, Query(state=state), codec))
        return [
            pk
            for pk in passages.matching_pks(db, CORPUS, Query(source=source), codec)
            if pk not in taken
        ]

    def add(self, name: str, role: Role | str = Role.ANNOTATOR) -> Change:
        with self._gate.write(_("Add {name}").format(name=name.strip()), decides=True) as write:
            write.add_person(_free_name(write.db, name), Role(role))
        return write.change

    def update(
        self, person: str, *, name: str | None = None, role: Role | str | None = None
    ) -> Change:
        """Rename someone, or change their role. Their work stays theirs."""
        with self._gate.write(_("Edit {name}").format(name=person), decides=True) as write:
            old = named_person(write.db, person)
            new = replace(old, role=Role(role or old.role))
            if name is not None and name.strip() != old.name:
                new = replace(new, name=_free_name(write.db, name, old))
            if old.id == write.person.id and new != old:
                raise UserError(_("Ask another decision-maker to change your own name or role."))
            if new.role is Role.DECISION_MAKER and team.share_of(write.db, old.id, unfinished=True):
                raise UserError(_("Reassign what {name} has left first.").format(name=old.name))
            write.put_person(new)
        return write.change

    def assign(
        self,
        names: Sequence[str],
        *,
        overlap: float = 1.0,
        limit: int | None = None,
        source: str | None = None,
    ) -> Change:
        """Share out the unassigned passages, or the first `limit`, or those of one file.

        `overlap` is the share that goes to two people. A new name is added as an annotator.
        """
        if not 0 <= overlap <= 1:
            raise UserError(
                _("The overlap runs from 0 (nothing twice) to 100% (everything twice).")
            )
        with self._gate.write(_("Share out passages"), decides=True) as write:
            ids = _annotators(write, names)
            if not (pks := self._unassigned(write.db, source)[:limit]):
                raise UserError(
                    _("There is nothing to share out: each passage is finished or assigned.")
                )
            count = write.set_assigned(share_out(pks, ids, overlap if len(ids) > 1 else 0), True)
            words = ngettext(
                "Shared out {n:,} passage, {twice:,} twice.",
                "Shared out {n:,} passages, {twice:,} of them twice.",
                len(pks),
            )
            write.change.notices.append(words.format(n=len(pks), twice=count - len(pks)))
        return write.change

    def reassign(self, name: str, to: Sequence[str]) -> Change:
        """Move what someone has not finished to others, or with no others just take it back. A
        passage that all of those already have stays where it is."""
        with self._gate.write(
            _("Reassign {name}'s passages").format(name=name), decides=True
        ) as write:
            giver = named_person(write.db, name).id
            ids = [id_ for id_ in _annotators(write, to) if id_ != giver] if to else []
            left = team.share_of(write.db, giver, unfinished=True)
            holders = team.assignees(write.db, left)
            load = Counter({id_: len(team.share_of(write.db, id_, unfinished=True)) for id_ in ids})
            moved = []
            for pk in left:
                if free := [id_ for id_ in ids if id_ not in holders[pk]]:
                    moved.append((pk, taker := min(free, key=load.__getitem__)))
                    load[taker] += 1
            write.set_assigned(moved, True)
            taken = write.set_assigned([(pk, giver) for pk in (dict(moved) if to else left)], False)
            write.change.notices.append(
                _("Passages taken from {name}: {n:,}.").format(name=name, n=taken)
            )
            if taken < len(left):
                stay = _("Left with them, because the others have the same passages: {n:,}.")
                write.change.notices.append(stay.format(n=len(left) - taken))
        return write.change


def _free_name(db: Connection, name: str, holder: Person | None = None) -> str:
    if name_key(name) in ("", GOLD, ALL_LAYERS):
        raise UserError(_("Give the person a name other than “gold” or “all”."))
    if find_person(db, name) not in (None, holder):
        raise UserError(_("Someone is already called {name}.").format(name=name.strip()))
    return " ".join(name.split())


def _annotators(write: Write, names: Sequence[str]) -> list[str]:
    if not names:
        raise UserError(_("Name at least one annotator."))
    found = [
        find_person(write.db, name) or write.add_person(_free_name(write.db, name), Role.ANNOTATOR)
        for name in names
    ]
    for person in found:
        if person.role is not Role.ANNOTATOR:
            raise UserError(
                _(
                    "{name} is a decision-maker, who sees everyone's labels. To annotate blind as "
                    "well, add them as an annotator under a second name."
                ).format(name=person.name)
            )
    return list(dict.fromkeys(person.id for person in found))
