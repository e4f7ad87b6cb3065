"""The child processes of an open project: its jobs, and the services that hold what is slow to
load."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from tlpdesk.gui.threads import Courier, our_fault
from tlpdesk.jobs.child import Call, Child, Event, Failure, Result, start_job, start_service
from tlpdesk.jobs.tasks import Handle
from tlpdesk.progress import Update

_log = logging.getLogger(__name__)


def _explain(failure: Failure) -> str:
    if not failure.trace:
        return failure.message
    _log.error("Unexpected error in a child process\n%s", failure.trace)
    return our_fault(failure.message)


@dataclass
class Job:
    title: str
    done: Callable[[Any], object]
    update: Update
    child: Child | None = None


@dataclass(frozen=True, eq=False)
class _Request:
    call: Call
    done: Callable[[Any], object]
    failed: Callable[[str], object]


class Jobs(QObject):
    """At most one job in each slot: a new one cancels the old, whose result is dropped."""

    changed = Signal()
    progressed = Signal(str, object)
    failed = Signal(str)

    def __init__(self, parent: QObject, courier: Courier, handle: Handle) -> None:
        super().__init__(parent)
        self._courier, self._handle = courier, handle
        self.running: dict[str, Job] = {}

    def start(
        self,
        slot: str,
        title: str,
        function: Callable[..., object],
        *arguments: object,
        done: Callable[[Any], object],
    ) -> None:
        """Call `function(handle, *arguments, progress)` in a child process."""
        self.cancel(slot)
        self.running[slot] = job = Job(title, done, Update())
        job.child = start_job(
            function,
            (self._handle, *arguments),
            lambda event: self._courier.post(self._hear, slot, job, event),
        )
        self.changed.emit()

    def cancel(self, slot: str) -> None:
        if (job := self.running.pop(slot, None)) and job.child:
            job.child.cancel()
            self.changed.emit()

    def _hear(self, slot: str, job: Job, event: Event) -> None:
        if self.running.get(slot) is not job:
            return
        if isinstance(event, Update):
            job.update = event
            self.progressed.emit(slot, event)
            return
        del self.running[slot]
        self.changed.emit()
        if isinstance(event, Result):
            job.done(event.value)
        else:
            self.failed.emit(_explain(event))


class Service(QObject):
    """An object that lives in a child process, made as `factory(location, user, progress)` when it
    is first called. Calls run one at a time, in order. A newer one with the same key supersedes an
    older, whose answer is dropped. `changed` says that `busy` or `update` has."""

    changed = Signal()
    failed = Signal(str)

    def __init__(
        self, parent: QObject, courier: Courier, handle: Handle, factory: Callable[..., object]
    ) -> None:
        super().__init__(parent)
        self._courier, self._handle, self._factory = courier, handle, factory
        self._child: Child | None = None
        self._waiting: dict[object, _Request] = {}
        self._sent: tuple[object, _Request] | None = None
        self.update = Update()

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._sent)

    def call(
        self,
        key: object,
        method: str,
        *arguments: object,
        done: Callable[[Any], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        self._waiting[key] = _Request(Call(method, arguments), done, failed or self.failed.emit)
        self._send()

    def cancel(self) -> None:
        """End the process, and drop every call. The next call starts it afresh."""
        if self._child:
            self._child.cancel()
        self._child, self._sent, self._waiting = None, None, {}
        self.changed.emit()

    def _send(self) -> None:
        if self._waiting and not self._sent and self._courier.is_open:
            if self._child is None:
                self._child = child = start_service(
                    self._factory,
                    (self._handle.location, self._handle.user),
                    lambda event: self._courier.post(lambda: self._hear(child, event)),
                )
            self._sent, self.update = next(iter(self._waiting.items())), Update()
            self._child.send(self._sent[1].call)
        self.changed.emit()

    def _hear(self, child: Child, event: Event) -> None:
        if child is not self._child:
            return
        if isinstance(event, Update):
            self.update = event
            self.changed.emit()
            return
        if isinstance(event, Failure) and event.fatal:
            self._child = None
        (key, request), self._sent = self._sent or (None, None), None
        if request and self._waiting.get(key) is request:
            del self._waiting[key]
            if isinstance(event, Result):
                request.done(event.value)
            else:
                request.failed(_explain(event))
        self._send()
