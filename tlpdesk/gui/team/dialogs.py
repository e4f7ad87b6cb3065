"""The dialogs of teamwork: a person, sharing out, who the user is, and a server's address."""

from collections.abc import Callable
from functools import partial
from urllib.parse import unquote, urlsplit

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from tlpdesk.corpus.people import Person, Role
from tlpdesk.errors import UserError
from tlpdesk.gui.controls import (
    Dialog,
    button,
    choice,
    field,
    labelled,
    panel,
    row,
    set_options,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.i18n import _, pgettext
from tlpdesk.location import Location
from tlpdesk.project.standing import ONLOOKER
from tlpdesk.project.team import ROLE_NAMES


class PersonDialog(Dialog):
    """Adds someone or, given a person, edits them."""

    def __init__(self, parent: QWidget, desk: Desk, person: Person | None = None) -> None:
        title = _("Edit a person") if person else _("Add a person")
        super().__init__(parent, title)
        self.name = field(pgettext("of a person", "Name"))
        self.role = choice(_("Role"), [(name, role.value) for role, name in ROLE_NAMES.items()])
        if person:
            self.name.setText(person.name)
            self.role.setCurrentIndex(self.role.findData(person.role.value))
        about = _(
            "An annotator labels their share without seeing anyone else's labels. A "
            "decision-maker sees everything, and settles disagreements."
        )
        self.lay_out(
            text(title, "title"),
            labelled(self.name),
            labelled(self.role),
            text(about, "muted", wrap=True),
            confirm=_("OK"),
        )
        self.setFixedWidth(460)

        def save() -> None:
            team, name, role = desk.project.team, self.name.text(), self.role.currentData()
            desk.write(
                partial(team.update, person.name, name=name, role=role)
                if person
                else partial(team.add, name, role)
            )

        self.accepted.connect(save)


class ShareDialog(Dialog):
    """Shares out the unassigned passages or, given a person, what they have left."""

    def __init__(self, parent: QWidget, desk: Desk, left: int, giver: Person | None = None) -> None:
        title = (
            _("Reassign what {name} has left").format(name=giver.name)
            if giver
            else _("Share out passages")
        )
        super().__init__(parent, title)
        self._desk, self._giver, self._left = desk, giver, left
        self.people = QListWidget()
        self.people.setAccessibleName(_("To these annotators"))
        self.people.setFixedHeight(150)
        for person in desk.project.team:
            if person.role is Role.ANNOTATOR and person != giver:
                QListWidgetItem(person.name, self.people).setCheckState(Qt.CheckState.Checked)
        self.overlap = QSpinBox(maximum=100, value=100, singleStep=10, suffix="%")
        self.overlap.setAccessibleName(_("Labelled by two people"))
        self.count = QSpinBox(minimum=1, maximum=max(1, left), value=left)
        self.count.setAccessibleName(_("How many passages"))
        files = [(name, name) for name in desk.project.passages.sources()]
        self.source = choice(pgettext("a file", "From"), [(_("Any file"), ""), *files])
        amounts = panel(row(labelled(self.source), labelled(self.count), labelled(self.overlap)))
        self._outcome = text(role="muted", wrap=True)
        self._outcome.setMinimumHeight(40)
        self.confirm = self.lay_out(
            text(title, "title"),
            labelled(self.people),
            amounts,
            self._outcome,
            confirm=_("Reassign") if giver else _("Share out"),
        )
        amounts.setVisible(giver is None)
        self.setFixedWidth(540)
        self.source.activated.connect(self._recount)
        for signal in (self.people.itemChanged, self.overlap.valueChanged, self.count.valueChanged):
            signal.connect(self._explain)
        self.accepted.connect(self._share)
        self._explain()

    def _names(self) -> list[str]:
        items = map(self.people.item, range(self.people.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def _recount(self) -> None:
        self._left = len(self._desk.project.team.unassigned(self.source.currentData() or None))
        self.count.setMaximum(max(1, self._left))
        self.count.setValue(self._left)
        self._explain()

    def _explain(self) -> None:
        people = len(self._names())
        self.overlap.setEnabled(people > 1)
        self.confirm.setEnabled(self._left > 0 and bool(people or self._giver))
        if self._giver:
            words = _("Passages left: {n:,}. With nobody ticked, they become unassigned.").format(
                n=self._left
            )
        elif not self._left:
            words = _("Each passage is finished or assigned already.")
        elif people:
            each = self.count.value() * (1 + self.overlap.value() / 100 * (people > 1)) / people
            words = _(
                "Each gets about {n:,.0f} passages. Agreement is measured on those that two "
                "people label."
            ).format(n=each)
        else:
            words = _("Tick at least one annotator. If the list is empty, add people first.")
        self._outcome.setText(words)

    def _share(self) -> None:
        team, names = self._desk.project.team, self._names()
        if self._giver:
            self._desk.write_undoably(partial(team.reassign, self._giver.name, names))
        else:
            overlap, source = self.overlap.value() / 100, self.source.currentData() or None
            self._desk.write_undoably(
                partial(
                    team.assign, names, overlap=overlap, limit=self.count.value(), source=source
                )
            )


def share_out(parent: QWidget, desk: Desk) -> None:
    def show(left: int) -> None:
        ShareDialog(parent, desk, left).open()

    desk.read("share out", lambda: len(desk.project.team.unassigned()), show)


class IdentityDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, then: Callable[[str], object]) -> None:
        super().__init__(parent, _("Who are you here?"))
        own, people = desk.preferences.name, list(desk.project.team)
        options = [
            (f"{p.name}  ({ROLE_NAMES[p.role]})", p.name)
            for p in sorted(people, key=lambda p: p.role)
        ]
        if own not in [person.name for person in people]:
            options.insert(0, (_("{name}  (new to this project)").format(name=own), own))
        self.person = choice(pgettext("of a person", "Name"), options)
        about = _("Your work is kept under this name. The choice is remembered on this PC.")
        looking = _(
            "Not here to label? Only look: you can ask the graph, search and read the reports on "
            "all of the text, and change nothing."
        )
        self.look = button(_("Only look"), self._look, icon="search")
        offer = text(looking, "muted", wrap=True)
        for part in () if desk.standing.may_look else (offer, self.look):
            part.hide()
        self.lay_out(
            text(_("Who are you here?"), "title"),
            text(about, "muted", wrap=True),
            self.person,
            offer,
            confirm=_("Continue"),
            extra=[self.look],
        )
        self.setFixedWidth(460)
        self.accepted.connect(lambda: then(self.person.currentData()))

    def _look(self) -> None:
        set_options(self.person, [("", ONLOOKER)])
        self.accept()


class ServerDialog(Dialog):
    """The password is kept in memory only."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        confirm: str,
        then: Callable[[Location], object],
        known: Location | None = None,
        reason: str = "",
    ) -> None:
        super().__init__(parent, title)
        self._then, self._query = then, ""
        self.host, self.database = field(_("Server")), field(_("Database"))
        self.user, self.password = field(_("User name")), field(_("Password"))
        self.host.setPlaceholderText(_("name or name:port"))
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.error = text(reason, "error", wrap=True)
        self.lay_out(
            text(title, "title"),
            row(labelled(self.host), labelled(self.database)),
            row(labelled(self.user), labelled(self.password)),
            text(_("A PostgreSQL server. The password is not stored."), "muted"),
            self.error,
            confirm=confirm,
        )
        self.setFixedWidth(520)
        if known:
            parts = urlsplit(known.address)
            self._query = parts.query and f"?{parts.query}"
            self.host.setText(parts.netloc.rpartition("@")[2])
            self.database.setText(known.name)
            self.user.setText(unquote(parts.username or ""))
            self.password.setFocus()

    def accept(self) -> None:
        host, database, user = (box.text().strip() for box in (self.host, self.database, self.user))
        try:
            found = (
                Location.of(host)
                if "://" in host
                else Location.on_server(host, database, user, self._query)
            )
            if not found.is_server:
                raise UserError(_("Give the server's name, or a postgresql:// address."))
        except UserError as error:
            self.error.setText(str(error))
            return
        super().accept()
        self._then(Location(found.address, self.password.text() or found.password))
