"""The small controls that screens are built from. Users' text stays text in all of them."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

from tlpdesk.gui import theme
from tlpdesk.gui.theme import XL, XS, L, M, S
from tlpdesk.i18n import _

# A widget, a layout, a fixed gap, None for a gap that stretches, or an item with its stretch.
Item = QWidget | QLayout | int | tuple[QWidget | QLayout, int] | None
Margins = int | tuple[int, int, int, int]


def tooltip(words: str) -> str:
    """Qt reads a tooltip as HTML whenever it looks like some."""
    return "<qt>" + html.escape(words[:600]).replace("\n", "<br>") + "</qt>"


def literal(words: str) -> str:
    """For buttons and menus, where "&" would mark a shortcut letter."""
    return words.replace("&", "&&")


def text(words: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    label = QLabel(words)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    return label


class Line(QWidget):
    """One line of text that is cut short with "…" rather than widening the window. Setting it
    costs no layout pass, so it suits text that changes with every passage."""

    def __init__(self, words: str = "", colour: str = "muted", *, bold: bool = False) -> None:
        super().__init__()
        self.text, self.colour = words, colour
        self.alignment = Qt.AlignmentFlag.AlignLeft
        self.setFont(theme.font(13, bold=bold))
        self.setFixedHeight(22)

    def set_text(self, words: str) -> None:
        if words != self.text:
            self.text = words
            self.setToolTip(tooltip(words) if len(words) > 40 else "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        flat = " ".join(self.text[:600].split("\n"))
        shown = self.fontMetrics().elidedText(flat, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(getattr(theme.colours(), self.colour))
            painter.drawText(self.rect(), self.alignment | Qt.AlignmentFlag.AlignVCenter, shown)


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat():
            self.click()
        else:
            super().keyPressEvent(event)


def button(
    title: str,
    action: Callable[[], object] | None = None,
    *,
    icon: str = "",
    role: str = "",
    tip: str = "",
) -> QPushButton:
    made = _Button(literal(f" {title}" if icon and title else title))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAccessibleName(title or tip)
    made.setIconSize(QSize(16, 16))
    if icon:
        theme.set_icon(made, icon, "#ffffff" if role == "primary" else "muted")
    if tip:
        made.setToolTip(tooltip(tip))
    if action:
        made.clicked.connect(lambda: action())
    return made


def retitle(shown: QPushButton, title: str) -> None:
    """For a button with an icon. A screen reader hears the new title too."""
    shown.setText(literal(f" {title}"))
    shown.setAccessibleName(title)


def scroller(name: str) -> QScrollArea:
    made = QScrollArea(widgetResizable=True)
    made.setAccessibleName(name)
    return made


def field(placeholder: str, *, search: bool = False) -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder, clearButtonEnabled=search)
    made.setAccessibleName(placeholder)
    if search:
        made.addAction(theme.icon("search", "faint"), QLineEdit.ActionPosition.LeadingPosition)
    return made


def choice(name: str, options: Iterable[tuple[str, Any]] = ()) -> QComboBox:
    made = QComboBox()
    made.setAccessibleName(name)
    made.setItemDelegate(QStyledItemDelegate(made))
    made.setMaxVisibleItems(16)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(10)
    set_options(made, options)
    return made


def set_options(box: QComboBox, options: Iterable[tuple[str, Any]], current: Any = None) -> None:
    """Refill it without signals. It keeps its choice where that is still on offer."""
    wanted = box.currentData() if current is None else current
    box.blockSignals(True)
    box.clear()
    for title, value in options:
        box.addItem(title, value)
    box.setCurrentIndex(max(0, box.findData(wanted)))
    box.blockSignals(False)


def notes_box() -> QPlainTextEdit:
    """A few lines of plain text that scroll. It is hidden until `show_notes` gives it some."""
    made = QPlainTextEdit(readOnly=True)
    made.setAccessibleName(_("Notices"))
    made.setProperty("role", "notes")
    made.hide()
    return made


def show_notes(box: QPlainTextEdit, notes: Sequence[str]) -> None:
    box.setPlainText("\n".join(notes))
    lines = min(5, sum(1 + len(note) // 110 for note in notes))
    box.setFixedHeight(lines * box.fontMetrics().lineSpacing() + 2 * M)
    box.setVisible(bool(notes))


def meter(width: int) -> QProgressBar:
    made = QProgressBar(textVisible=False)
    made.setFixedWidth(width)
    return made


def _fill(layout: QBoxLayout, items: Iterable[Item], gap: int, margins: Margins) -> None:
    layout.setSpacing(gap)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, int):
            layout.addSpacing(child)
        elif isinstance(child, QLayout):
            layout.addLayout(child, stretch)
        else:
            layout.addWidget(child, stretch)


def row(*items: Item, gap: int = S, margins: Margins = 0) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), items, gap, margins)
    return layout


def column(*items: Item, gap: int = S, margins: Margins = 0) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, gap, margins)
    return layout


def panel(layout: QLayout, role: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def empty_state(icon: str, title: str, advice: str, *buttons: QWidget) -> QFrame:
    """What a screen shows when it has nothing: what to do next, and the button for it."""
    picture = QLabel()
    picture.setPixmap(theme.icon(icon, "faint").pixmap(56, 56))
    labels = [picture, text(title, "title"), text(advice, "muted", wrap=True)]
    for label in labels:
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    middle = panel(column(*labels, S, row(None, *buttons, None), gap=M))
    middle.setFixedWidth(520)
    return panel(column(None, row(None, middle, None), 2 * XL, None))


class Dialog(QDialog):
    """Shown with `open`, never with a nested event loop, and freed when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def open(self) -> None:
        """A dialog of fixed width is as tall as its wrapped text needs."""
        if self.minimumWidth() == self.maximumWidth() and self.hasHeightForWidth():
            self.ensurePolished()
            self.setMinimumHeight(self.heightForWidth(self.width()))
            self.resize(self.width(), self.minimumHeight())
        super().open()

    def lay_out(self, *items: Item, confirm: str = "", extra: Iterable[Item] = ()) -> QPushButton:
        """Give the button that accepts it. Without `confirm`, that is a plain Close."""
        accept = button(confirm or _("Close"), self.accept, role="primary" if confirm else "")
        accept.setDefault(bool(confirm))
        cancel = [button(_("Cancel"), self.reject)] if confirm else []
        self.setLayout(column(*items, row(*extra, None, *cancel, accept), gap=M, margins=L + 4))
        return accept


def ask(
    parent: QWidget, title: str, question: str, confirm: str, then: Callable[[], object]
) -> None:
    """Only for what undo cannot take back. Enter does not confirm it."""
    dialog = Dialog(parent, title)
    dialog.lay_out(text(question, wrap=True), S, confirm=confirm).setDefault(False)
    dialog.setFixedWidth(460)
    dialog.accepted.connect(then)
    dialog.open()


def labelled(control: QWidget) -> QVBoxLayout:
    """The control under its own accessible name."""
    return column(text(control.accessibleName(), "section"), control, gap=XS)


def ask_text(
    parent: QWidget, title: str, about: str, typed: str, then: Callable[[str], object]
) -> None:
    dialog, answer = Dialog(parent, title), field(title)
    answer.setText(typed)
    dialog.lay_out(text(title, "title"), text(about, "muted", wrap=True), answer, confirm=_("OK"))
    dialog.setFixedWidth(520)
    dialog.accepted.connect(lambda: then(answer.text().strip()))
    dialog.open()


def menu_button(title: str, icon: str, entries: Mapping[str, Callable[[], object]]) -> QPushButton:
    made = button(title + "  ", icon=icon)
    made.setMenu(menu := QMenu(made))
    for name, action in entries.items():
        menu.addAction(name, action)
    return made
