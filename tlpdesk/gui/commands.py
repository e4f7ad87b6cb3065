"""The one table of commands. It feeds the menus, the keys, the palette and the key sheet."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from tlpdesk.corpus.scheme import LABEL_KEYS
from tlpdesk.gui.controls import button
from tlpdesk.gui.language import LANGUAGES
from tlpdesk.i18n import _

Handlers = Mapping[str, Callable[[], object]]

FILE, EDIT, PASSAGE, VIEW, HELP = _("&File"), _("&Edit"), _("&Passage"), _("&View"), _("&Help")
THEMES = ("light", "dark", "system")
MENUS = (FILE, EDIT, PASSAGE, VIEW, HELP)


@dataclass(frozen=True)
class Command:
    """`group` is its heading on the key sheet, and its block in its menu, if it has one."""

    id: str
    title: str
    keys: tuple[str, ...]
    group: str
    menu: str
    checkable: bool


def _group(group: str, menu: str, *rows: tuple[str, ...]) -> list[Command]:
    """A row is an id, a title and any keys. An id that starts with "toggle" is on or off."""
    choices = (*THEMES, *LANGUAGES)
    return [
        Command(r[0], r[1], r[2:], group, menu, r[0].startswith("toggle") or r[0] in choices)
        for r in rows
    ]


SELECTING = _("Selecting (with Ctrl: by character)")
_PASSAGES, _REVIEW = _("Passages"), _("Review (A, B, C… take a version)")
_REPEATING = {"previous", "next", "next_span", "previous_span", "undo", "redo", "return"}
_TABLE = [
    *_group(
        _("Project"),
        FILE,
        ("new", _("New project…"), "Ctrl+N"),
        ("open", _("Open project…"), "Ctrl+O"),
        ("connect", _("Open a project on a server…")),
        ("import", _("Import…"), "Ctrl+I"),
        ("import_folder", _("Import a folder…")),
        ("export", _("Export…"), "Ctrl+E"),
        ("share", _("Share out…")),
        ("merge", _("Merge packs…")),
        ("restore", _("Restore from a backup…")),
        ("identity", _("Work as someone else…")),
        ("close", _("Close project")),
        ("quit", _("Quit"), "Ctrl+Q"),
    ),
    *_group(
        _("Editing"),
        EDIT,
        ("undo", _("Undo"), "Ctrl+Z"),
        ("redo", _("Redo"), "Ctrl+Shift+Z", "Ctrl+Y"),
        ("scheme", _("Edit the scheme…"), "Ctrl+L"),
        ("train", _("Train a CRF"), "Ctrl+T"),
        ("suggestions", _("Suggestions…")),
        ("find", _("Find"), "Ctrl+F"),
    ),
    *_group(
        _PASSAGES,
        PASSAGE,
        ("finish", _("Accept suggestions and finish"), "Return", "Enter"),
        ("finish_identical", _("Finish the identical passages too"), "Shift+Return", "Shift+Enter"),
        ("skip", _("Skip"), "S"),
        ("back", _("Go back"), "B", "Alt+Left"),
        ("previous", _("Previous passage"), "PgUp"),
        ("next", _("Next passage"), "PgDown"),
        ("categorise", _("Find a category…"), "Shift+C"),
        ("note", _("Leave a note"), "N"),
        ("question", _("Ask the decision-maker…"), "Q"),
        ("reopen", _("Mark as not finished")),
        ("split_passage", _("Split the passage before the selection")),
        ("join_passage", _("Join with the next passage")),
        ("pin", _("Pin or unpin as a check for models"), "Ctrl+P"),
    ),
    *_group(
        _("Spans"),
        PASSAGE,
        ("pick", _("Find a label…"), "L", "/"),
        ("delete", _("Delete it, or reject the suggestion"), "Del", "Backspace"),
        ("accept", _("Accept this suggestion"), "Space"),
        ("next_span", _("Next span or suggestion"), "Tab"),
        ("previous_span", _("Previous span or suggestion"), "Shift+Tab", "Backtab"),
        ("negate", _("Negate or affirm it"), "-", "!"),
        ("occurrences", _("Label it everywhere…"), "Shift+L"),
    ),
    *_group(
        _("Relations"),
        PASSAGE,
        ("relate", _("Link the span, or change the link…"), "R"),
        ("next_link", _("Next relation"), "Shift+R"),
    ),
    *_group(
        _("Words"),
        PASSAGE,
        ("words", _("Join or split the selection"), "W"),
        ("everywhere", _("Apply that correction everywhere"), "Shift+W"),
        ("toggle_words", _("Edit words by clicking"), "E"),
        ("toggle_characters", _("Select by character")),
        ("term", _("Add the selection as a term"), "T"),
    ),
    *_group(
        SELECTING,
        "",
        ("left", _("Previous word"), "Left"),
        ("right", _("Next word"), "Right"),
        ("up", _("Line above"), "Up"),
        ("down", _("Line below"), "Down"),
        ("first", _("First word"), "Home"),
        ("last", _("Last word"), "End"),
        ("extend_left", _("Move the end left"), "Shift+Left"),
        ("extend_right", _("Move the end right"), "Shift+Right"),
        ("start_left", _("Move the start left"), "["),
        ("start_right", _("Move the start right"), "]"),
        ("deselect", _("Select nothing"), "Esc"),
    ),
    *_group(
        _REVIEW,
        "",
        ("rule", _("Rule as shown"), "Return", "Enter"),
        ("nothing", _("None of the disputed spans"), "X"),
        ("reason", _("Give a reason"), "N"),
        ("identical", _("Apply it to identical disputes"), "Ctrl+D"),
        ("example", _("Keep it as an example"), "Ctrl+G"),
        ("pass", _("Leave it for later"), "S", "PgDown"),
        ("return", _("The one before"), "PgUp"),
    ),
    *_group(
        _("Audit"),
        "",
        ("audit_fix", _("Fix it"), "Return", "Enter"),
        ("audit_dismiss", _("Dismiss"), "X"),
        ("audit_edit", _("Edit"), "E"),
        ("audit_elsewhere", _("Other occurrences"), "O"),
    ),
    *_group(
        _("Terms (a label's key accepts; digits tick)"),
        "",
        ("terms_accept", _("Accept, confirm or edit"), "Return", "Enter"),
        ("terms_dismiss", _("Dismiss, refuse or remove"), "Del", "Backspace"),
        ("terms_label", _("Accept with a label…"), "L", "/"),
        ("terms_tick", _("Tick or untick"), "Space"),
    ),
    *_group(
        _("Search"),
        "",
        ("search_mode", _("Next kind of search"), "Ctrl+M"),
        ("search_sort", _("Sort by the next column"), "Ctrl+R"),
        ("search_options", _("Filters and options"), "Ctrl+K"),
        ("search_annotate", _("Annotate the hits"), "Ctrl+Return", "Ctrl+Enter"),
    ),
    *_group(
        _("Graph"),
        "",
        ("graph_search", _("Search or ask"), "/"),
        ("graph_back", _("Go back"), "Alt+Left", "Backspace"),
        ("graph_home", _("Overview"), "Alt+Home"),
        ("graph_expand", _("Expand"), "E"),
        ("graph_collapse", _("Collapse"), "C"),
        ("graph_pin", _("Pin or unpin"), "P"),
        ("graph_centre", _("Start from here"), "S"),
        ("graph_path", _("Find paths to…"), "T"),
        ("graph_rename", _("Rename…"), "F2"),
        ("graph_merge", _("Merge into…"), "M"),
        ("graph_split", _("Split…"), "X"),
        ("graph_confirm", _("Confirm"), "Y"),
        ("graph_reject", _("Reject"), "N"),
        ("graph_in", _("Zoom in"), "+", "="),
        ("graph_out", _("Zoom out"), "-"),
        ("graph_fit", _("Fit the picture"), "0"),
    ),
    *_group(
        _("Screens"),
        VIEW,
        ("documents", _("Documents"), "Ctrl+1"),
        ("annotate", _("Annotate"), "Ctrl+2"),
        ("review", _("Review"), "Ctrl+3"),
        ("team", _("Team"), "Ctrl+4"),
        ("models", _("Models"), "Ctrl+5"),
        ("terms", _("Terms"), "Ctrl+6"),
        ("search", _("Search"), "Ctrl+7"),
        ("explore", _("Explore"), "Ctrl+8"),
        ("graph", _("Graph"), "Ctrl+9"),
        ("reports", _("Reports"), "Ctrl+0"),
    ),
    *_group(
        _("Display"),
        VIEW,
        ("toggle_tags", _("Show BIO tags"), "Ctrl+B"),
        ("larger", _("Larger text"), "Ctrl++", "Ctrl+="),
        ("smaller", _("Smaller text"), "Ctrl+-"),
        ("light", _("Light theme")),
        ("dark", _("Dark theme")),
        ("system", _("Follow the system's theme")),
    ),
    *_group(
        _("Language"),
        VIEW,
        ("system_language", _("Follow the system's language")),
        ("english", "English"),
        ("chinese", "简体中文"),
    ),
    *_group(
        _("Help"),
        HELP,
        ("palette", _("Find a command…"), "Ctrl+Shift+P"),
        ("keys", _("Keys"), "?", "F1"),
        ("about", _("About tlpdesk")),
    ),
]
COMMANDS = {command.id: command for command in _TABLE}
# The user's own key for a command, in place of its usual ones.
_chosen: dict[str, str] = {}


def _keys(id_: str) -> tuple[str, ...]:
    return (_chosen[id_],) if id_ in _chosen else COMMANDS[id_].keys


def use_keys(window: QWidget, chosen: Mapping[str, str]) -> None:
    _chosen.clear()
    _chosen.update(chosen)
    for action in window.findChildren(QAction):
        if action.objectName() in COMMANDS:
            _give_keys(action)


def _give_keys(action: QAction) -> None:
    prefix = action.property("prefix")
    action.setShortcuts([QKeySequence(prefix + key) for key in _keys(action.objectName())])


def _screens(command: Command) -> set[str]:
    """Where its key works. Review edits a passage too, but does not go through them."""
    if command.menu == PASSAGE or command.group == SELECTING:
        return {PASSAGE} if command.group == _PASSAGES else {PASSAGE, _REVIEW}
    return {own.group for own in _TABLE} | {PASSAGE} if command.menu else {command.group}


def refusal(id_: str, key: str) -> str:
    """Why the command cannot have this key, if it cannot."""
    screens = _screens(COMMANDS[id_])
    for other in _TABLE:
        is_taken = QKeySequence(key) in map(QKeySequence, _keys(other.id))
        if is_taken and other.id != id_ and screens & _screens(other):
            words = _("{key} is the key of “{command}”. Give that another first.")
            return words.format(key=key, command=other.title)
    if key in tuple(LABEL_KEYS) and screens & {PASSAGE, _REVIEW} and key not in COMMANDS[id_].keys:
        return _("{key} is kept for labels. Choose another, or add Ctrl or Shift.").format(key=key)
    return ""


def key_name(id_: str) -> str:
    keys = _keys(id_)
    name = QKeySequence(keys[0]).toString(QKeySequence.SequenceFormat.NativeText) if keys else ""
    return name.replace(QCoreApplication.translate("QShortcut", "Return"), "Enter")


def bind(
    owner: QWidget, handlers: Handlers, *, local: bool = False, prefix: str = ""
) -> dict[str, QAction]:
    """Make these commands' actions. `local` keys work only while `owner` has the focus, and
    `prefix` puts a modifier before each key."""
    actions = {}
    for id_, handler in handlers.items():
        command = COMMANDS[id_]
        actions[id_] = action = QAction(command.title, owner, checkable=command.checkable)
        action.setObjectName(id_)
        # A key that is held down must not finish, rule on or delete what nobody has read.
        action.setAutoRepeat(command.group == SELECTING or id_ in _REPEATING)
        action.setProperty("prefix", prefix)
        _give_keys(action)
        if local:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda _checked=False, run=handler: run())
        owner.addAction(action)
    return actions


def bind_within(owner: QWidget, handlers: Handlers) -> dict[str, QAction]:
    """For keys that work while `owner`, or anything in it, has the focus."""
    actions = bind(owner, handlers)
    for id_, action in actions.items():
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.setToolTip(_with_key(id_))
    return actions


def _with_key(id_: str) -> str:
    title, key = COMMANDS[id_].title, key_name(id_)
    return f"{title} ({key})" if key else title


def command_button(
    actions: Mapping[str, QAction], id_: str, title: str, *, icon: str = "", role: str = "flat"
) -> QPushButton:
    """A button that triggers a command, shows whether it is on, and teaches its key."""
    action = actions[id_]
    made = button(title, action.trigger, icon=icon, role=role, tip=_with_key(id_))
    made.setCheckable(action.isCheckable())
    made.setChecked(action.isChecked())
    if not action.isVisible():
        made.hide()
    action.toggled.connect(made.setChecked)
    return made
