#!/usr/bin/env python3
"""Sets tlpdesk up in .venv, the first time, and runs it.

python run.py             open the window
python run.py test        run the tests (further arguments go to pytest)
python run.py COMMAND...  run any tlpdesk command, such as: python run.py demo welding
"""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SUPPORTED = ((3, 11), (3, 12), (3, 13))

# What Qt's wheel expects of Debian and Ubuntu, and a font with Chinese in it.
SYSTEM_PACKAGES = [
    "fonts-noto-cjk",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
]


def run(*command: object) -> None:
    """Set-up talks on standard error, which leaves standard output to the command itself."""
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    if subprocess.run(list(map(str, command)), stdout=sys.stderr, env=environment).returncode:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, command))}")


def see_to_system_packages() -> None:
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    # Newer releases add "t64" to the names of some libraries.
    present = {
        line.split()[1].removesuffix("t64") for line in lines if line.startswith("installed ")
    }
    wanted = list(SYSTEM_PACKAGES)
    if not PYTHON.exists() and not find_spec("ensurepip"):
        wanted.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    if not (missing := [name for name in wanted if name not in present]):
        return
    if os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    else:
        line = f"sudo apt-get install {' '.join(missing)}"
        print(f"The window needs some system packages. Run:\n\n    {line}\n", file=sys.stderr)


def install(extras: str) -> None:
    """Install again only when the tested versions, or the checkout's place, have changed."""
    constraints = ROOT / "constraints.txt"
    recipe = (ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes() + bytes(ROOT)
    stamp = VENV / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text().startswith(extras):
        return
    print("Installing tlpdesk's libraries in .venv. This takes a few minutes.", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        run(sys.executable, "-m", "venv", "--clear", VENV)
    run(PYTHON, "-m", "pip", "install", "-c", constraints, "--editable", f"{ROOT}[{extras}]")
    run(PYTHON, "-m", "compileall", "-q", ROOT / "tlpdesk")
    # numba compiles the live learner now, rather than while the first suggestions are awaited.
    run(PYTHON, "-c", "from tlpdesk.suggest.learner import Learner; Learner().practise()")
    for older in VENV.glob("installed-*"):
        older.unlink()
    stamp.write_text(extras)


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] not in SUPPORTED:
        sys.exit(f"tlpdesk needs Python 3.11 to 3.13, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    see_to_system_packages()
    install("encoder,postgres,dev" if testing else "encoder,postgres")
    if testing:
        return subprocess.run([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT).returncode
    return subprocess.run([PYTHON, "-m", "tlpdesk", *arguments]).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
