"""The bundle's entry point, for the window, the commands and their child processes."""

import multiprocessing
import os
import sys
from importlib.metadata import version
from pathlib import Path

from tlpdesk import userdata

# A windowed program on Windows has no standard streams, and libraries write to them unasked.
for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
    if getattr(sys, name) is None:
        setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115

# A child stops here, so it does not load the commands.
multiprocessing.freeze_support()

# The bundle may be read-only or signed, so compiled code goes to the user's folder. numba throws
# away what another executable compiled, so each has its own.
program = f"{Path(sys.executable).stem}-{version('tlpdesk')}"
os.environ["NUMBA_CACHE_DIR"] = str(userdata.folder().absolute() / "compiled" / program)

from tlpdesk.cli.main import main  # noqa: E402

main()
