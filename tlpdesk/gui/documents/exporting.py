"""The export dialog."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from tlpdesk.formats.atomic import unused_path
from tlpdesk.formats.writers import WRITERS, Unit
from tlpdesk.gui import files
from tlpdesk.gui.controls import Dialog, choice, labelled, panel, row, text
from tlpdesk.gui.desk import Desk
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.project.importing import ALL_LAYERS


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, _("Export"))
        self._desk, self._owner = desk, parent
        self.format = choice(_("Format"), [(w.title, w.name) for w in WRITERS.values()])
        self.unit = choice(
            _("One tag for each"), [(_("Word"), "word"), (_("Character"), "character")]
        )
        layers = [] if desk.standing.blind else desk.project.layers()
        self.layer = choice(
            _("Whose labels"), [(_("The corpus"), ""), (_("Every layer"), ALL_LAYERS)]
        )
        for name in layers:
            self.layer.addItem(name, name)
        whose = panel(labelled(self.layer))
        self._about = text(role="muted", wrap=True)
        self._about.setMinimumHeight(60)
        self.confirm = self.lay_out(
            text(_("Export"), "title"),
            row(labelled(self.format), labelled(self.unit)),
            whose,
            self._about,
            confirm=_("Export…"),
        )
        whose.setVisible(len(layers) > 1)
        self.setFixedWidth(480)
        self.format.setMaxVisibleItems(len(WRITERS))
        self.format.currentIndexChanged.connect(self._explain)
        self.layer.currentIndexChanged.connect(self._explain)
        self.accepted.connect(self._choose_target)
        self._explain()

    def _explain(self) -> None:
        writer = WRITERS[self.format.currentData()]
        is_possible = not (writer.tags and self.layer.currentData() == ALL_LAYERS)
        self.unit.setEnabled(writer.tags)
        self.confirm.setEnabled(is_possible)
        about = [writer.about]
        if not is_possible:
            about.append(_("Tags hold one layer at a time, so choose one."))
        elif writer.name != "jsonl":
            about.append(_("What the format cannot hold is counted afterwards."))
        self._about.setText(" ".join(about))

    def _choose_target(self) -> None:
        desk, writer = self._desk, WRITERS[self.format.currentData()]
        layer, home = self.layer.currentData() or None, desk.project.location
        choices = writer.name, layer, Unit(self.unit.currentData())

        def export(path: Path) -> None:
            def done(summary: str) -> None:
                desk.say(f"{path.name}: {summary}")

            desk.start(f"export {path}", _("Exporting"), tasks.export, path, *choices, done=done)

        if writer.files and writer.name != "doccano":
            name = home.beside(f"-{writer.name}").name
            title = _("Where to make the new folder")
            files.choose_folder(
                self._owner, title, home.folder, lambda parent: export(unused_path(parent / name))
            )
        else:
            is_zip = layer == ALL_LAYERS and not writer.layers
            suffix = ".zip" if is_zip else writer.suffixes[0]
            kind = "corpus" if suffix.startswith(f".{writer.name}") else writer.name
            files.choose_target(self._owner, _("Export"), home.beside(f"-{kind}{suffix}"), export)
