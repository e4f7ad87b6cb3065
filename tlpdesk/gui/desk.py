"""A project as it is open in the window: what all screens share, and how they write to it."""

import dataclasses
import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from tlpdesk import userdata
from tlpdesk.corpus.annotation import Annotation, State
from tlpdesk.corpus.passage import Passage, Tally
from tlpdesk.corpus.scheme import Kind, Label
from tlpdesk.corpus.scores import percent
from tlpdesk.gui.background import Jobs, Service
from tlpdesk.gui.backups import Backups
from tlpdesk.gui.suggestions import Suggestions
from tlpdesk.gui.threads import Courier, Reader, Task, Writer
from tlpdesk.i18n import _
from tlpdesk.jobs import tasks
from tlpdesk.location import Location
from tlpdesk.models.advice import run_notice
from tlpdesk.models.run import Run
from tlpdesk.project.change import Change
from tlpdesk.project.project import Project
from tlpdesk.project.source import Source
from tlpdesk.taggers.registry import KINDS
from tlpdesk.userdata import Preferences

_LOCK_WAIT_SECONDS = 0.5
_POLL_MS = 1500
_TALLY_MS = 150
_EVERYTHING = {
    "documents",
    "labels",
    "terms",
    "predictions",
    "runs",
    "settings",
    "people",
    "dismissals",
}


@dataclasses.dataclass(frozen=True)
class Message:
    text: str
    failed: bool = False
    offer: str = ""
    action: Callable[[], object] | None = None
    fleeting: bool = False


def _sign_of(location: Location) -> QLockFile:
    """Tells this user's other windows that the project is open. It lapses with its process."""
    digest = hashlib.blake2b(os.fsencode(os.path.realpath(location.address)), digest_size=8)
    with suppress(OSError):
        userdata.folder().mkdir(parents=True, exist_ok=True)
    sign = QLockFile(str(userdata.folder() / f"{digest.hexdigest()}.open"))
    sign.setStaleLockTime(0)
    return sign


class Desk(QObject):
    """`changed` carries each Change but the saves of single passages, which `saved` announces."""

    changed = Signal(object)
    saved = Signal(int)
    counted = Signal()
    saving_changed = Signal()
    recovered = Signal()
    said = Signal(object)
    undone_on = Signal(int)
    # Asks the Annotate screen for a passage, with the list of ids to work through, or None.
    visit = Signal(int, object)
    # Asks the Review screen for these passages, under a title.
    review = Signal(str, object)
    edit_relations = Signal()

    def __init__(
        self, parent: QObject, location: Location, user: str, preferences: Preferences
    ) -> None:
        project = Project.open(location, user=user, lock_wait=_LOCK_WAIT_SECONDS)
        super().__init__(parent)
        self.project, self.preferences = project, preferences
        self.tally: Tally | None = None
        self.waiting = 0
        self.typing = False
        self.stalled = ""
        self.unsaved: dict[int, Annotation] = {}
        self._version = 0
        self._courier = Courier(self)
        self._writer = Writer(self._courier, self._stall, project.checkpoint)
        self.reader = Reader(self._courier)
        self._handle = handle = tasks.Handle(location, user)
        self.services: list[Service] = []
        self.jobs = Jobs(self, self._courier, handle)
        self.jobs.failed.connect(self.fail)
        self.jobs.changed.connect(self.look_for_changes)
        self.suggestions = Suggestions(self, self.service(tasks.suggester))
        self.suggestions.noticed.connect(self.say)
        self._tally_timer = QTimer(self, singleShot=True, interval=_TALLY_MS)
        self._tally_timer.timeout.connect(self._count)
        # Writes set off once the window has painted, since both need Python's one lock.
        self._outbox: list[Task] = []
        self._outbox_timer = QTimer(self, singleShot=True, interval=0)
        self._outbox_timer.timeout.connect(self._send)
        self._poll_timer = QTimer(self, interval=_POLL_MS)
        self._poll_timer.timeout.connect(self._poll)
        self._poll_timer.start()
        self._backups = Backups(self, self._courier, project, self.fail)
        self._sign = _sign_of(location)
        self.is_second = not self._sign.tryLock(0) and (
            self._sign.error() == QLockFile.LockError.LockFailedError
        )
        try:
            self._version = project.version
            self._reload(_EVERYTHING)
        except BaseException:
            self.close()
            raise
        self._count()

    def close(self) -> None:
        self._sign.unlock()
        self._backups.close()
        self._poll_timer.stop()
        self._tally_timer.stop()
        self._courier.close()
        self.jobs.blockSignals(True)
        for slot in list(self.jobs.running):
            self.jobs.cancel(slot)
        for service in self.services:
            service.blockSignals(True)
            service.cancel()
        self.reader.close()
        self._send()
        self._writer.close()
        self.project.close()

    def scheme(self, kind: Kind) -> dict[str, Label]:
        return self._scheme[kind]

    def say(
        self, text: object, offer: str = "", action: Callable[[], object] | None = None
    ) -> None:
        self.said.emit(Message(str(text), False, offer, action))

    def fail(self, text: str) -> None:
        self.said.emit(Message(text, True))

    def read(self, key: object, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        self.reader.submit(key, Task(work, done, self.fail))

    def write(
        self,
        work: Callable[[], Change],
        done: Callable[[Change], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        def written(change: Change) -> None:
            self.announce(change)
            if done:
                done(change)

        self._submit(work, written, failed or self.fail)

    def write_undoably(self, work: Callable[[], Change]) -> None:
        """For a change whose effect is out of sight: say what it did, and offer the way back."""
        self.write(work, self.offer_undo)

    def offer_undo(self, change: Change) -> None:
        self.say(change, _("Undo") if change else "", lambda: self.undo(redo=False))

    def undo(self, *, redo: bool) -> None:
        def show(change: Change) -> None:
            self.said.emit(Message(str(change), fleeting=True))
            if len(change.passages) == 1:
                self.undone_on.emit(min(change.passages))

        self.write(self.project.redo if redo else self.project.undo, show)

    def save(self, passage: Passage, annotation: Annotation, title: str) -> Passage:
        """Give the passage as it now looks. The write follows, and is retried until it holds."""
        if self.standing.read_only:
            self.say(self.standing.why_read_only)
            return passage

        def settle() -> None:
            if self.unsaved.get(passage.id) is annotation:
                del self.unsaved[passage.id]

        def written(_change: Change) -> None:
            settle()
            if State.DONE in (passage.state, annotation.state):
                self.suggestions.outdate()
            self.saved.emit(passage.id)
            if self.tally and not (
                self.tally.waiting
                or self.reader.is_reading("tally")
                or self._tally_timer.isActive()
            ):
                self.tally = self.tally.after(
                    passage, replace(passage, state=annotation.state, annotation=annotation)
                )
                self.counted.emit()
            else:  # Only the store knows whether a passage still needs review.
                self._tally_timer.start()

        def refused(reason: str) -> None:
            settle()
            self.fail(reason)
            self.announce(Change(passages={passage.id}))

        self.unsaved[passage.id] = annotation
        self._submit(
            lambda: self.project.annotate(passage, annotation, title),
            written,
            refused,
            repeatable=True,
        )
        return self.with_unsaved(passage)

    def set_typing(self, typing: bool) -> None:
        """Text that is still being typed is not yet saved, and the status bar must not say so."""
        self.typing = typing
        self.saving_changed.emit()

    def toggle_pin(self, passage: Passage) -> None:
        models = self.project.models
        self.write_undoably(lambda: models.pin(passage, passage.id not in models.pinned()))

    def with_unsaved(self, passage: Passage) -> Passage:
        newer = self.unsaved.get(passage.id)
        return passage if newer is None else replace(passage, annotation=newer, state=newer.state)

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        return list(map(self.with_unsaved, self.project.passages.get(ids)))

    def announce(self, change: Change) -> None:
        self._reload(change.tables)
        self._tally_timer.start()
        self.suggestions.outdate()
        self.changed.emit(change)

    def _poll(self) -> None:
        def heard(version: int) -> None:
            if version > self._version:
                self.look_for_changes()

        # A server that is away is reported by the next save, not every second by this.
        self.reader.submit("version", Task(lambda: self.project.version, heard, lambda _why: None))

    def look_for_changes(self) -> None:
        """Notice what a job, a script or another window has written."""
        if not self.waiting and (version := self.project.version) != self._version:
            self._version = version
            self.announce(Change(tables=set(_EVERYTHING)))

    def train(self, kind: str = "crf", extra: Source | None = None) -> None:
        """Train a model on everything finished so far, and put it to work."""

        def trained(outcome: tuple[Run, bool]) -> None:
            run, adopted = outcome
            if adopted:
                words = (
                    _("{run} now cuts the words.")
                    if run.segments
                    else _("{run} now helps to suggest.")
                )
            elif run.baseline:
                words = _("{run} did no better than jieba, which therefore stays.")
            else:
                words = _("{run} had too few corrected passages to be tested, so jieba stays.")
            if run.scores:
                words += " " + _("It scored F1 {f1} on {n:,} passages before it learnt those too.")
            words = words.format(run=run.title, f1=percent(run.score.f1), n=run.tested_on)
            self.say(f"{words} {run_notice(run)}".strip())

        title = _("Training {kind}").format(kind=KINDS[kind].title)
        self.start(f"train {kind}", title, tasks.train_and_use, kind, extra, done=trained)

    def start(
        self,
        slot: str,
        title: str,
        function: Callable[..., object],
        *arguments: object,
        done: Callable[[Any], object],
    ) -> None:
        """A job reads the project's file, so it starts once the edits in hand are in it."""
        self.after_writes(lambda: self.jobs.start(slot, title, function, *arguments, done=done))

    def service(self, factory: Callable[..., object]) -> Service:
        """It ends when the project is closed."""
        self.services.append(made := Service(self, self._courier, self._handle, factory))
        made.failed.connect(self.fail)
        return made

    def after_writes(self, then: Callable[[], object]) -> None:
        self._submit(Change, lambda _nothing: then(), self.fail)

    def _submit(
        self,
        work: Callable[[], Change],
        done: Callable[[Change], object],
        failed: Callable[[str], object],
        *,
        repeatable: bool = False,
    ) -> None:
        def ended(then: Callable[[Any], object], outcome: Change | str) -> None:
            self.waiting -= 1
            if self.stalled:
                self.recovered.emit()
            self.stalled = ""
            if isinstance(outcome, Change) and outcome.version == self._version + 1:
                self._version = outcome.version
            then(outcome)
            self.saving_changed.emit()

        self.waiting += 1
        self._outbox_timer.start()
        self._outbox.append(
            Task(work, lambda c: ended(done, c), lambda why: ended(failed, why), repeatable)
        )
        self.saving_changed.emit()

    def _send(self) -> None:
        while self._outbox:
            self._writer.submit(self._outbox.pop(0))

    def _stall(self, reason: str) -> None:
        self.stalled = reason
        self.saving_changed.emit()

    def _reload(self, tables: set[str]) -> None:
        project = self.project
        if tables & {"people", "assignments", "settings"}:
            self.standing = project.standing()
            if project.read_only:
                self.standing = dataclasses.replace(self.standing, read_only=True)
        if "labels" in tables:
            self._scheme = {
                kind: {label.name: label for label in project.labels.of_kind(kind)} for kind in Kind
            }
            self.labels, self.relation_types, self.categories = self._scheme.values()
        if tables & {"labels", "terms", "word_rules", "settings"}:
            self.cut = project.segmenter()
        if tables & {"settings", "runs"}:
            self.chosen = project.models.chosen()
            self.suggestions.enabled = project.suggestions.enabled and not self.standing.read_only

    def _count(self) -> None:
        def counted(tally: Tally) -> None:
            self.tally = tally
            self.counted.emit()

        self.read("tally", self.project.passages.tally, counted)
