"""Keeps an open SQLite file safe from the rest of its own process.

POSIX drops all of a process's locks on a file when any part of it closes that file, as a file
dialog or `shutil.copy` does. Another process then takes itself for the last user and deletes the
live write-ahead log, which corrupts the project. So the two locks by which SQLite says "in use"
are taken a second time, as locks that belong to a descriptor of our own. Windows's locks
already do.
"""

import os
import struct
import sys
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

# SQLite's shared lock in the database, and its "dead man's switch" in the log's index.
_RANGES = (("", 0x40000002, 510), ("-shm", 128, 1))
# F_OFD_SETLK in macOS's <sys/fcntl.h>, which not every build of Python names.
_DARWIN_SETLK = 90

_turn = threading.Lock()
_users: Counter[str] = Counter()
_descriptors: dict[str, list[int]] = {}


def _lock(descriptor: int, start: int, length: int, *, held: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
        if sys.platform == "darwin":
            fcntl.fcntl(descriptor, _DARWIN_SETLK, struct.pack("qqihh", start, length, 0, kind, 0))
        else:
            lock = struct.pack("hhqqi", kind, 0, start, length, 0)
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, lock)


def hold(path: str) -> Callable[[Callable[[], object]], None]:
    """Call it once a connection has read the file. It gives the function to close with, which
    takes the one that closes the connections."""
    path = os.path.realpath(path)
    with _turn:
        _users[path] += 1
        if path not in _descriptors:
            _descriptors[path] = []
            for ending, start, length in () if sys.platform == "win32" else _RANGES:
                with suppress(OSError):  # Some file systems have no such locks.
                    _descriptors[path].append(os.open(path + ending, os.O_RDONLY))
                    _lock(_descriptors[path][-1], start, length, held=True)

    def release(close_connections: Callable[[], object]) -> None:
        with _turn:
            _users[path] -= 1
            ours = [] if _users[path] else _descriptors.pop(path)
            # Unlocked first, or SQLite would not fold the log into the file as it closes.
            for descriptor in ours:
                with suppress(OSError):
                    _lock(descriptor, 0, 0, held=False)
            close_connections()
            for descriptor in ours:
                os.close(descriptor)

    return release
