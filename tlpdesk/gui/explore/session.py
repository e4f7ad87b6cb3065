"""What the Explore screen's tabs share: the saved choices, the child processes, and each other."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QBuffer, QObject, Signal
from PySide6.QtGui import QImage, QImageWriter, QResizeEvent
from PySide6.QtWidgets import QComboBox, QWidget

from tlpdesk.corpus.annotation import Range
from tlpdesk.gui.controls import choice, set_options
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.tables import Table
from tlpdesk.i18n import _
from tlpdesk.project.change import Change
from tlpdesk.project.explore_service import ExploreService, Survey, word_counter
from tlpdesk.project.project import Project
from tlpdesk.vectors.recipe import Recipe
from tlpdesk.vectors.results import Clustering, Probe
from tlpdesk.vectors.spec import Spec

Done = Callable[[Any], object]


@dataclass(frozen=True)
class Saved:
    """What the project holds, at one `version`."""

    version: int
    has_text: bool
    recipe: Recipe
    specs: list[Spec]
    probes: list[Probe]

    @classmethod
    def of(cls, project: Project) -> "Saved":
        own, version, first = project.explore, project.version, project.passages.first()
        return cls(version, bool(first), own.recipe(), own.representations(), own.probes())


class Session(QObject):
    """`saved` and `survey` are set before any tab that needs them is refreshed. `clustering` is
    the one chosen on the Subjects tab."""

    saved: Saved
    survey: Survey
    listed = Signal(str, object, object)
    unlisted = Signal()

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self.desk = desk
        self.clustering: Clustering | None = None
        self.vectors, self.words = desk.service(ExploreService), desk.service(word_counter)

    def ask(
        self, key: object, method: str, *arguments: object, done: Done, failed: Done | None = None
    ) -> None:
        """Call a method of `project.explore` in the child process."""
        self.vectors.call(key, "explore", method, *arguments, done=done, failed=failed)

    def save(self, work: Callable[[], Change], words: str) -> None:
        """Write to the project, say so in these words, and offer the way back."""
        self.desk.write(work, lambda done: self.desk.offer_undo(replace(done, notices=[words])))

    def list_passages(
        self, title: str, ids: Sequence[int], ranges: Mapping[int, Range] | None = None
    ) -> None:
        self.listed.emit(title, ids, ranges or {})

    def list_word(self, word: str) -> None:
        self.ask("listed", "passages_with", word, done=lambda ids: self.list_passages(word, ids))


class Tab(QWidget):
    """It does its work only while it is in sight, and again only if its `basis` has changed."""

    needs_survey = True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.shown: object = None

    def basis(self) -> object:
        return self.session.saved.version

    def refresh(self) -> None:
        raise NotImplementedError

    def follow(self) -> None:
        if (basis := self.basis()) != self.shown:
            self.shown = basis
            self.refresh()

    def pictures(self) -> dict[str, bytes]:
        """PNG files for the report, by title."""
        return {}


class SideBySide(Table):
    """After the first, its columns are representations, and share the width equally."""

    def share_width(self) -> None:
        count = self.content.columnCount() - 1
        for at in range(count):
            room = self.viewport().width() - self.columnWidth(0)
            self.setColumnWidth(at + 1, max(room // count, 104))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_width()


def png(picture: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    QImageWriter(buffer, b"png").write(picture)
    return bytes(buffer.data().data())


def wide_choice(name: str, letters: int, options: Mapping[Any, str] | None = None) -> QComboBox:
    """`options` gives each value's title."""
    made = choice(name, [(title, value) for value, title in (options or {}).items()])
    made.setMinimumContentsLength(letters)
    made.setMinimumWidth(100)
    made.setToolTip(name)
    return made


def offer_columns(box: QComboBox, columns: Mapping[str, int]) -> None:
    """Each comes with its number of values."""
    titles = ((f"{name} ({n:,})", name) for name, n in columns.items())
    set_options(box, [(_("No column"), ""), *titles])
    box.setEnabled(bool(columns))
