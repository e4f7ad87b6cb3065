"""With this folder on PYTHONPATH, a process notes in NETWORK_LOG that it has started, each name
that it looks up, and each socket that it makes for anything but its own pipes."""

import os
import socket
import sys


def note(words):
    if log := os.environ.get("NETWORK_LOG"):
        with open(log, "a") as out:  # noqa: PTH123
            print(words, file=out)


def listen(event, arguments):
    if event == "socket.__new__":
        if arguments[1] in (socket.AF_INET, socket.AF_INET6):
            note(event)
    elif event.startswith("socket.") and event != "socket.gethostname":
        note(f"{event} {arguments}")


sys.addaudithook(listen)
note("started")
