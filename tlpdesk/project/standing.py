"""Who the user is in a project, and so what they see and may do."""

from dataclasses import dataclass

from tlpdesk.corpus.people import Person, Role, name_key
from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.store import rows, team
from tlpdesk.store.database import Connection
from tlpdesk.store.passages import View, view_of

# The settings that mark a file as one person's pack, or as a copy to read.
OWNER, READ_ONLY = "owner", "read-only"
# The user who only looks. No person can be called this, since a name never starts with a space.
ONLOOKER = " onlooker"


@dataclass(frozen=True)
class Standing:
    """A `person` with no id is new here, and joins with their first write."""

    person: Person
    shared_out: bool
    is_pack: bool
    read_only: bool

    @property
    def decides(self) -> bool:
        return self.person.role is Role.DECISION_MAKER and not self.read_only

    @property
    def only_looks(self) -> bool:
        """Whether it is read-only by the user's own choice."""
        return self.person.name == ONLOOKER

    @property
    def why_read_only(self) -> str:
        if self.only_looks:
            return _("You are only looking. To edit, choose File > Work as someone else.")
        return _("This is a read-only copy. Ask for a pack if you are to annotate.")

    @property
    def blind(self) -> bool:
        """Whether the project may hold other people's work that the user must not see."""
        return self.person.role is Role.ANNOTATOR and not self.is_pack

    @property
    def may_look(self) -> bool:
        """Looking shows other people's finished work, so it is not offered to an annotator."""
        return not (self.blind and self.person.id)

    @property
    def view(self) -> View:
        annotates = self.person.role is Role.ANNOTATOR
        return view_of(self.person.layer, annotates and (self.shared_out or self.is_pack))

    def require_sight(self) -> None:
        """For what an annotator may do in their own pack, but not among other people's work."""
        if self.blind:
            self.require_deciding()

    def require_deciding(self) -> None:
        if self.read_only:
            raise UserError(self.why_read_only)
        if not self.decides:
            raise UserError(
                _(
                    "Only a decision-maker can do that, and here you are the annotator {name}."
                ).format(name=self.person.name)
            )


def people(db: Connection, *, former: bool = False) -> list[Person]:
    found = [
        Person(row["id"], row["name"], Role(row["role"]))
        for row in rows.all_rows(db, "people")
        if former or not row["removed"]
    ]
    return sorted(found, key=lambda person: (name_key(person.name), person.id))


def find_person(db: Connection, name: str) -> Person | None:
    return next((p for p in people(db) if name_key(p.name) == name_key(name)), None)


def named_person(db: Connection, name: str) -> Person:
    if person := find_person(db, name):
        return person
    raise UserError(
        _("Nobody in this project is called “{name}”. Its people are: {names}.").format(
            name=name, names=", ".join(person.name for person in people(db))
        )
    )


def standing_of(db: Connection, user: str, known: str) -> Standing:
    """A pack is its owner's, whoever opens it. A newcomer decides, as one person alone must,
    unless the work has been shared out. `known` is the id that the user was last found to have,
    which outlasts a change of name."""
    owner, shared_out = rows.get_setting(db, OWNER), team.is_shared_out(db)
    if rows.get_setting(db, READ_ONLY) or user == ONLOOKER:
        return Standing(Person("", user, Role.DECISION_MAKER), False, False, True)
    by_id = {person.id: person for person in people(db, former=bool(owner))}
    person = by_id.get(owner or known) or find_person(db, user)
    newcomer = Person("", user, Role.ANNOTATOR if shared_out else Role.DECISION_MAKER)
    return Standing(person or newcomer, shared_out, bool(owner), False)
