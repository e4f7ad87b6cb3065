"""A preview of each file, with the choices that can change how it is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QMenu, QWidget

from tlpdesk.corpus.record import Part, Record
from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.formats.preview import Preview, preview
from tlpdesk.formats.readers import PLAIN_SUFFIXES, READERS
from tlpdesk.gui import theme
from tlpdesk.gui.controls import (
    Dialog,
    button,
    choice,
    column,
    labelled,
    literal,
    notes_box,
    panel,
    row,
    set_options,
    show_notes,
    text,
)
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import Cell, Table
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _, ngettext

_ENCODINGS = {
    "utf-8": "UTF-8",
    "gb18030": _("GBK (Simplified Chinese)"),
    "big5hkscs": _("Big5 (Traditional Chinese)"),
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "cp1252": "Windows-1252",
}
_META_SHOWN = 6
# The columns that the preview has only where some passage fills them.
_EXTRAS: dict[str, Callable[[Record, Part], str]] = {
    _("Annotator"): lambda record, _part: record.annotator or "",
    _("File"): lambda record, _part: record.source,
    _("Page"): lambda _record, part: str(part.page or ""),
    _("Heading"): lambda _record, part: part.heading,
}


def readable_files() -> str:
    """The filter for a file dialog."""
    patterns = " ".join(f"*{suffix}" for reader in READERS.values() for suffix in reader.suffixes)
    return f"{_('Documents')} ({patterns});;{_('All files')} (*)"


class ReadingDialog(Dialog):
    """Previews files. What is then done with them is up to the caller, or a subclass.

    `text_as` is the format to try first for a plain text file.
    """

    previewed = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        title: str,
        confirm: str,
        paths: list[Path],
        text_as: str | None = None,
    ) -> None:
        super().__init__(parent, title)
        self._desk, self.paths, self._action = desk, paths, confirm
        self._previews: dict[int, Preview] = {}
        self._files = QListWidget()
        self._files.setFixedWidth(210)
        self._files.addItems([path.name for path in paths])
        self._files.setCurrentRow(0)
        self.format = choice(_("Format"), [(r.title, r.name) for r in READERS.values()])
        self.encoding = choice(_("Encoding"), [(title, name) for name, title in _ENCODINGS.items()])
        self.text_column, self.id_column = choice(_("Text column")), choice(_("Id column"))
        self.sheet = choice(_("Sheet"))
        self.offsets = choice(
            _("Offsets"),
            [
                (_("Choose…"), None),
                (_("Labelled by mouse (UTF-16)"), "utf-16"),
                (_("Imported by script (code points)"), "code-points"),
            ],
        )
        self.more_text = button(_("Join with…") + "  ")
        self.more_text.setToolTip(_("Add further columns to the text"))
        self.more_text.setMenu(QMenu(self.more_text))
        self._columns = panel(
            row(
                (labelled(self.text_column), 1),
                column(None, self.more_text, gap=0),
                (labelled(self.id_column), 1),
            )
        )
        self._encodings, self._sheets, self._offsets = (
            panel(labelled(box)) for box in (self.encoding, self.sheet, self.offsets)
        )
        self.notices = notes_box()
        self._name, self.status = text(role="title"), text(role="muted", wrap=True)
        self.error = text(role="error", wrap=True)
        self.table = Table(_("Preview"))
        self.for_annotations, self.extras = panel(row(gap=M)), row(gap=M)
        choices = row(
            (labelled(self.format), 3),
            *((self._encodings, 2), (self._sheets, 2), (self._offsets, 3), (self._columns, 6)),
        )
        found = (self.table, 1), self.status, self.notices
        details = column(self._name, choices, self.error, *found, gap=M)
        self.confirm = self.lay_out(
            (row(self._files, (details, 1), gap=M), 1),
            confirm=confirm,
            extra=[self.for_annotations, self.extras],
        )
        self._files.setVisible(len(paths) > 1)
        for optional in (self._encodings, self._sheets, self._offsets, self._columns):
            optional.hide()
        self.resize(980, 600)
        self._files.currentRowChanged.connect(self._show)
        for name in ("format", "encoding", "sheet", "offsets", "text_column", "id_column"):
            box = getattr(self, name)
            box.activated.connect(
                lambda _at, name=name, box=box: self._change(**{name: box.currentData()})
            )
        self.finished.connect(self._forget)
        for index in range(len(paths)):
            is_plain = paths[index].is_file() and paths[index].suffix in PLAIN_SUFFIXES
            self._read(index, ReadOptions(text_as if is_plain else None))

    def files(self) -> list[tuple[Path, ReadOptions]]:
        """Those that can be read."""
        found = sorted(self._previews.items())
        return [(self.paths[index], own.options) for index, own in found if not own.error]

    def _forget(self) -> None:
        for index in range(len(self.paths)):
            self._desk.reader.forget(("preview", index))

    def _change(self, **choices: Any) -> None:
        index = self._files.currentRow()
        if found := self._previews.get(index):
            # Another format, encoding or sheet gives other columns, so those are chosen afresh.
            if choices.keys() & {"format", "encoding", "sheet"}:
                choices |= {"text_column": None, "id_column": None}
            self._read(index, replace(found.options, **choices))

    def _offer_columns(self, found: Preview) -> None:
        names, joined = [(name, name) for name in found.columns], found.options.text_columns
        set_options(self.text_column, names, joined[0] if joined else None)
        set_options(self.id_column, [(_("None"), ""), *names], found.options.id_column)
        menu = self.more_text.menu()
        menu.clear()
        for name in found.columns:
            if name not in joined[:1]:
                wanted = [own for own in joined if own != name] + [name] * (name not in joined)
                entry = menu.addAction(literal(name), partial(self._change, text_column=wanted))
                entry.setCheckable(True)
                entry.setChecked(name in joined)
        more = len(joined) - 1
        title = _("Joined with {n}").format(n=more) if more > 0 else _("Join with…")
        self.more_text.setText(title + "  ")
        self.more_text.setEnabled(len(names) > 1)
        self._columns.setVisible(bool(names))

    def _read(self, index: int, options: ReadOptions) -> None:
        def arrived(found: Preview) -> None:
            self._previews[index] = found
            mark = theme.icon("warning", "danger") if found.error else theme.icon("done", "success")
            self._files.item(index).setIcon(mark)
            self._show()

        self._previews.pop(index, None)
        self._desk.read(("preview", index), lambda: preview(self.paths[index], options), arrived)
        self._show()

    def _show(self) -> None:
        previews, index = self._previews.values(), self._files.currentRow()
        readable, count = len(self.files()), len(self.paths)
        self.confirm.setEnabled(len(previews) == count and readable > 0)
        some = _("{action} {n} of {count}").format(action=self._action, n=readable, count=count)
        self.confirm.setText(some if len(previews) == count > readable > 0 else self._action)
        self.for_annotations.setVisible(any(found.annotated for found in previews))
        self._name.setText(self.paths[index].name[:80])
        found = self._previews.get(index, Preview(ReadOptions()))
        self.error.setText(found.error)
        self.error.setVisible(bool(found.error))
        if index not in self._previews:
            self.status.setText(_("Reading…"))
            return
        options = found.options
        self.format.setCurrentIndex(self.format.findData(options.format))
        self.encoding.setCurrentIndex(
            self.encoding.findData((options.encoding or "").removesuffix("-sig"))
        )
        self._encodings.setVisible(found.has_encoding)
        set_options(self.sheet, [(name, name) for name in found.sheets], options.sheet)
        self._sheets.setVisible(len(found.sheets) > 1)
        self.offsets.setCurrentIndex(max(0, self.offsets.findData(options.offsets)))
        self._offsets.setVisible(found.asks_offsets)
        self._offer_columns(found)
        self._show_passages(found)
        self.previewed.emit(found)

    def _show_passages(self, found: Preview) -> None:
        meta = list({name: None for record, _part in found.passages for name in record.meta})[
            :_META_SHOWN
        ]
        labels = [_("Spans")] if found.annotated else []
        extras = {
            title: value
            for title, value in _EXTRAS.items()
            if any(value(*pair) for pair in found.passages)
        }

        def cells(record: Record, part: Part) -> list[str | Cell]:
            words = record.text_of(part)
            spans = ", ".join(
                f"{words[s.start : s.end]} ({s.label})" for s in part.annotation.spans[:9]
            )
            rest = [spans] * len(labels) + [value(record, part) for value in extras.values()]
            rest += (str(record.meta.get(name, "")) for name in meta)
            cut = part.annotation.words and " | ".join(
                words[a:b] for a, b in part.annotation.words[:60]
            )
            return [cut or words, *(Cell(value, colour="muted") for value in rest)]

        header = [_("Passage"), *labels, *extras, *meta]
        self.table.fill(header, [cells(*pair) for pair in found.passages], words=len(header))
        count = len(found.passages)
        summary = (
            _("The first {n:,} passages.")
            if found.more
            else ngettext("{n:,} passage.", "{n:,} passages.", count)
        )
        self.status.setText("" if found.error else summary.format(n=count))
        own = f"{self.paths[self._files.currentRow()].name}: "
        show_notes(self.notices, [notice.removeprefix(own) for notice in found.notices])
