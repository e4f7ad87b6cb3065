"""Runs a plain function in a spawned process, at low priority: progress, cancel, result."""

import atexit
import multiprocessing
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from tlpdesk.errors import UserError
from tlpdesk.i18n import _
from tlpdesk.lifetime import end_with_parent
from tlpdesk.progress import Update

_NICENESS = 10
_WINDOWS_BELOW_NORMAL = 0x4000


@dataclass(frozen=True)
class Result:
    value: Any


@dataclass(frozen=True)
class Failure:
    """With a `trace` it is our bug, and without one the user can fix it. With `fatal` the process
    has ended."""

    message: str
    trace: str = ""
    fatal: bool = False


@dataclass(frozen=True)
class Call:
    method: str
    arguments: tuple[Any, ...]


Event = Update | Result | Failure


class Child:
    """`listener` hears each event on a thread of its own. It hears nothing after `cancel`."""

    def __init__(
        self,
        main: Callable[..., None],
        arguments: tuple[Any, ...],
        listener: Callable[[Event], None],
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_start, args=(main, theirs, *arguments))
        self._process.start()
        theirs.close()
        # Python waits for its children at exit, and would wait for a service for ever.
        atexit.register(self._process.kill)
        self._listener = listener
        self._cancelled = False
        self._reader = threading.Thread(target=self._listen, daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def send(self, request: object) -> None:
        with suppress(OSError):  # The listener hears of a child that has died.
            self._pipe.send(request)

    def cancel(self) -> None:
        """End the process now. What it was writing to a project is rolled back."""
        self._cancelled = True
        self._process.kill()
        self._reader.join()

    def _listen(self) -> None:
        ended = False
        with self._pipe, suppress(EOFError, OSError):
            while (event := self._pipe.recv()) is not None:
                if not self._cancelled:
                    self._listener(event)
            ended = True
        self._process.join()
        atexit.unregister(self._process.kill)
        if not ended and not self._cancelled:
            self._listener(
                Failure(
                    _("The background work stopped unexpectedly, perhaps for lack of memory."),
                    fatal=True,
                )
            )


def start_job(
    function: Callable[..., object], arguments: tuple[Any, ...], listener: Callable[[Event], None]
) -> Child:
    """Call `function(*arguments, progress)`. The last event is a Result or a Failure."""
    return Child(_job, (function, arguments), listener)


def start_service(
    factory: Callable[..., object],
    arguments: tuple[Any, ...],
    listener: Callable[[Event], None],
) -> Child:
    """Make `factory(*arguments, progress)` once. A request is a `Call` of one of its methods, and
    gets one Result or Failure back. If it has an `idle` method, that is called between requests
    for as long as it returns True, and should do a few milliseconds of work."""
    return Child(_service, (factory, arguments), listener)


def _start(main: Callable[..., None], pipe: Connection, *arguments: object) -> None:
    end_with_parent()
    with suppress(OSError):  # The parent has gone.
        main(pipe, *arguments)
        pipe.send(None)


def _attempt(function: Callable[..., object], *arguments: object) -> Result | Failure:
    try:
        return Result(function(*arguments))
    except UserError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure(_("There is not enough memory. Close other programs, or use less text."))
    except Exception as error:
        return Failure(repr(error), traceback.format_exc())


def _job(pipe: Connection, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        kernel.SetPriorityClass(ctypes.c_void_p(-1), _WINDOWS_BELOW_NORMAL)
    else:
        os.nice(_NICENESS)
    pipe.send(_attempt(function, *arguments, pipe.send))


def _service(pipe: Connection, factory: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    made = _attempt(factory, *arguments, pipe.send)
    service = made.value if isinstance(made, Result) else None
    idle = getattr(service, "idle", None)
    with suppress(EOFError):
        while True:
            rested: Result | Failure = Result(bool(idle))
            while idle and rested == Result(True) and not pipe.poll():
                rested = _attempt(idle)
            call: Call = pipe.recv()
            if isinstance(made, Failure):
                pipe.send(made)
            elif isinstance(rested, Failure) and rested.trace:
                pipe.send(rested)
            else:
                pipe.send(_attempt(getattr(service, call.method), *call.arguments))
