"""The Variants and Hierarchy tabs: for each term, a ticked list to confirm."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from tlpdesk.corpus.scheme import DIGIT_KEYS
from tlpdesk.gui import theme
from tlpdesk.gui.background import Service
from tlpdesk.gui.commands import Handlers
from tlpdesk.gui.controls import Line, button, column, empty_state, row, tooltip
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import RIGHT, Cell, style_table
from tlpdesk.gui.terms.queue import Queue, keyed
from tlpdesk.i18n import _, pgettext
from tlpdesk.project.change import Change
from tlpdesk.terms.proposals import CONTRASTS, REASONS, Group
from tlpdesk.text.characters import fold

_KEY, _TEXT, _COUNT, _REASON = range(4)
_FEWEST_ROWS, _MOST_ROWS = 3, 9
_Check = Qt.CheckState


class GroupsTab(Queue[Group]):
    def __init__(
        self,
        desk: Desk,
        service: Service,
        method: str,
        confirm: Callable[[Group], Change],
        words: tuple[str, str, str],
        nothing: QWidget,
    ) -> None:
        """`words` head the list of terms, head the ticked list, and say what a tick means."""
        super().__init__(desk, service, method, words[0])
        self._confirm, self._shown = confirm, Group("", 0, ())
        # The user's own ticks, by term and option. They outlast a refresh.
        self._ticks: dict[tuple[str, str], bool] = {}
        self.options = options = QTableWidget(0, 4)
        style_table(options, words[1])
        options.setHorizontalHeaderLabels([_("Key"), words[1], _("Count"), _("Why")])
        options.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        options.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        options.horizontalHeader().setStretchLastSection(True)
        for at, width in enumerate((48, 280, 64)):
            options.setColumnWidth(at, width)
        options.installEventFilter(self)
        options.itemChanged.connect(self._note_tick)
        options.currentCellChanged.connect(lambda *_cells: self._follow())
        self.confirm = button("", self._take, role="primary")
        self.refuse = button(keyed(_("None of these"), "dismiss"), partial(self._take, ticks=False))
        self._lay_out(
            column(
                row((self.title, 1), self.refuse, self.confirm),
                Line(words[2]),
                options,
                (self.occurrences, 1),
            ),
            nothing,
        )
        keys: Handlers = {
            "terms_accept": self.confirm.click,
            "terms_dismiss": self.refuse.click,
            "terms_tick": lambda: self._toggle(options.currentRow()),
        }
        self._bind(keys, options)
        for editing in (self.confirm, self.refuse) if desk.standing.read_only else ():
            editing.hide()

    def _ticked(self, group: Group) -> list[str]:
        return [o.text for o in group.options if self._ticks.get((group.text, o.text), o.ticked)]

    def _words(self, item: Group) -> str:
        return "\n".join([item.text, *(option.text for option in item.options)])

    def _cell(self, item: Group) -> Cell:
        return Cell(
            item.text, bold=item.is_term, tip=_("In the dictionary") if item.is_term else ""
        )

    def _show_current(self) -> None:
        group = self.current or Group("", 0, ())
        if group != self._shown:
            self._shown = group
            self.title.set_text(group.text)
            self._list_options(group)
        self._follow()

    def _list_options(self, group: Group) -> None:
        options, ticked, colours = self.options, self._ticked(group), theme.colours()
        options.blockSignals(True)
        options.setRowCount(0)
        options.setRowCount(len(group.options))
        # A tick that lies out of sight would be confirmed unread.
        rows = min(max(len(group.options), _FEWEST_ROWS), _MOST_ROWS)
        edges = options.horizontalHeader().sizeHint().height() + 2 * options.frameWidth()
        options.setFixedHeight(rows * options.verticalHeader().defaultSectionSize() + edges)
        for at, option in enumerate(group.options):
            why = REASONS[option.reason] + (f": {option.evidence}" if option.evidence else "")
            cells = (DIGIT_KEYS[at : at + 1], option.text, f"{option.count:,}", why)
            items = list(map(QTableWidgetItem, cells))
            items[_TEXT].setCheckState(
                _Check.Checked if option.text in ticked else _Check.Unchecked
            )
            items[_COUNT].setTextAlignment(RIGHT)
            items[_REASON].setToolTip(tooltip(why))
            if option.reason in CONTRASTS:
                items[_REASON].setIcon(theme.icon("warning", "warning"))
            items[_KEY].setForeground(QColor(colours.faint))
            for place, item in enumerate(items):
                options.setItem(at, place, item)
        options.blockSignals(False)

    def _follow(self) -> None:
        """The option that was clicked or, at first, all that are ticked."""
        group, at = self._shown, self.options.currentRow()
        ticked = self._ticked(group)
        # Some of the ticks may lie out of sight.
        self.confirm.setText(keyed(_("Confirm {n:,}").format(n=len(ticked)), "accept"))
        texts = [group.options[at].text] if at >= 0 else ticked
        self.occurrences.follow(*(texts or filter(None, [group.text])))

    def _note_tick(self, item: QTableWidgetItem) -> None:
        option = self._shown.options[item.row()]
        self._ticks[self._shown.text, option.text] = item.checkState() == _Check.Checked
        self.options.setCurrentCell(item.row(), _TEXT)
        self._follow()

    def _press(self, key: str) -> None:
        self._toggle(DIGIT_KEYS.find(fold(key)))

    def _toggle(self, at: int) -> None:
        if item := self.options.item(at, _TEXT):
            is_ticked = item.checkState() == _Check.Checked
            item.setCheckState(_Check.Unchecked if is_ticked else _Check.Checked)

    def _take(self, *, ticks: bool = True) -> None:
        if group := self.current:
            settled = group.ticking(self._ticked(group) if ticks else ())
            self._settle([group], partial(self._confirm, settled))
            self.table.setFocus()


def variants_tab(desk: Desk, service: Service) -> GroupsTab:
    about = _("Ticked spellings become aliases of this term. The others are not proposed again.")
    nothing = empty_state(
        "terms",
        _("No variants to confirm"),
        _("Accept or import more terms, and their other spellings are looked for."),
    )
    confirm = desk.project.mining.confirm_variants
    return GroupsTab(desk, service, "variants", confirm, (_("Term"), _("Variant"), about), nothing)


def hierarchy_tab(desk: Desk, service: Service) -> GroupsTab:
    about = _("Ticked terms become kinds of this one, and join the graph.")
    nothing = empty_state(
        "graph",
        _("No broader terms to confirm"),
        _("They come from wording such as “and other” or “包括”, and from terms that end alike."),
    )
    words, confirm = (
        (_("Broader term"), pgettext("narrower term", "Kind"), about),
        desk.project.mining.confirm_narrower,
    )
    return GroupsTab(desk, service, "hierarchy", confirm, words, nothing)
