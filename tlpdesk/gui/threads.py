"""Keeps the database off the window's thread: writes in order, and slow reads by the way."""

import logging
import queue
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from tlpdesk.errors import StorageError, UnconfirmedError, UserError
from tlpdesk.i18n import _

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 0.5
_IDLE_SECONDS = 0.4


def explain(error: BaseException) -> str:
    """What to tell the user. An error that is not theirs to fix is logged."""
    if isinstance(error, UserError):
        # Qt puts its own words before an error that passes through one of its event handlers.
        return re.sub(r"^(Error calling Python override of \S+ )+", "", str(error))
    _log.error("Unexpected error", exc_info=error)
    return our_fault(repr(error))


def our_fault(summary: str) -> str:
    return _(
        "Something went wrong in tlpdesk: {error}. Your saved work is safe. "
        "Help > About says where the log is."
    ).format(error=summary[:200])


class Courier(QObject):
    """Runs, on the window's thread, what other threads post. After `close` it runs nothing."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_open = True
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Callable[..., object], *arguments: object) -> None:
        if self.is_open:
            self._posted.emit(partial(function, *arguments))

    def close(self) -> None:
        self.is_open = False

    def _deliver(self, call: Callable[[], object]) -> None:
        if self.is_open:
            call()


@dataclass(frozen=True)
class Task:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    repeatable: bool = False


class Writer:
    """Runs writes one after another. One that storage refuses is kept and tried again, with all
    that follow it, and `stalled` hears why."""

    def __init__(
        self, courier: Courier, stalled: Callable[[str], object], idle: Callable[[], object]
    ) -> None:
        self._courier, self._stalled, self._idle = courier, stalled, idle
        self._tasks: queue.Queue[Task | None] = queue.Queue()
        self._abandoned = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(self, task: Task) -> None:
        self._tasks.put(task)

    def close(self) -> None:
        """Finish what can be written now, and give up on the rest."""
        self._abandoned.set()
        self._tasks.put(None)
        self._thread.join()

    def _run(self) -> None:
        written = False
        while True:
            try:
                task = self._tasks.get(timeout=_IDLE_SECONDS if written else None)
            except queue.Empty:
                written = False
                with suppress(UserError):
                    self._idle()
                continue
            if task is None or not self._attempt(task):
                return
            written = True

    def _attempt(self, task: Task) -> bool:
        while True:
            try:
                self._courier.post(task.done, task.work())
            except StorageError as error:
                if isinstance(error, UnconfirmedError) and not task.repeatable:
                    self._courier.post(task.failed, f"{error} " + _("Check whether it was made."))
                    return True
                self._courier.post(self._stalled, str(error))
                if self._abandoned.wait(_RETRY_SECONDS):
                    return False
                continue
            except Exception as error:
                self._courier.post(task.failed, explain(error))
            return True


class Reader:
    """Runs slow reads. A newer request with the same key supersedes an older one."""

    def __init__(self, courier: Courier) -> None:
        self._courier = courier
        self._latest: dict[object, Task] = {}
        self._pool = ThreadPoolExecutor(2)

    @property
    def busy(self) -> bool:
        return bool(self._latest)

    def submit(self, key: object, task: Task) -> None:
        if self._courier.is_open:
            self._latest[key] = task
            self._pool.submit(self._run, key, task)

    def is_reading(self, key: object) -> bool:
        return key in self._latest

    def forget(self, key: object) -> None:
        self._latest.pop(key, None)

    def close(self) -> None:
        self._latest.clear()
        self._pool.shutdown(cancel_futures=True)

    def _run(self, key: object, task: Task) -> None:
        if self._latest.get(key) is task:
            try:
                self._courier.post(self._answer, key, task, task.done, task.work())
            except Exception as error:
                self._courier.post(self._answer, key, task, task.failed, explain(error))

    def _answer(
        self, key: object, task: Task, then: Callable[[Any], object], value: object
    ) -> None:
        if self._latest.get(key) is task:
            del self._latest[key]
            then(value)
