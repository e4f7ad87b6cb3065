"""Installs a Linux bundle in a new home, and does the main job with it in an empty environment.

    python installer/check.py dist/tlpdesk FOLDER [ENCODER]

FOLDER is new, and is left holding the results and a picture of each screen. ENCODER is the folder
of a small pretrained encoder, to train as well. The check needs a display with a window manager,
and unshare, xdotool and ImageMagick.
"""

import json
import os
import sqlite3
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import xlsxwriter

_CLASSIC = ("hmm", "crf", "bilstm", "bilstm-crf")
_SCREENS = "documents annotate review team models terms search explore graph reports"
_TABS = {"explore": 6, "reports": 3}
_PATIENCE_SECONDS = 300
# In namespaces of its own: no network, the bundle read-only, and no Python where it was built.
_SEAL = """
mount --bind "$1" "$1" && mount -o remount,bind,ro "$1" || exit
for folder in "$2" "$3"; do [ "$folder" = /usr ] || mount -t tmpfs none "$folder" || exit; done
shift 3
exec env -i "$@"
"""


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def write_documents() -> dict[str, str]:
    """Each file, and the sentence in it."""
    texts = {"a.docx": "更换液压泵密封圈。", "a.pdf": "The seal leaks.", "a.xlsx": "焊缝有裂纹。"}
    with zipfile.ZipFile("a.docx", "w") as docx:
        docx.writestr(
            "word/document.xml",
            '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<body><p><r><t>{texts['a.docx']}</t></r></p></body></document>",
        )
    page = f"BT /F 12 Tf 72 700 Td ({texts['a.pdf']}) Tj ET"
    Path("a.pdf").write_text(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(page)}>>stream\n{page}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>\n%%EOF\n",
        "ascii",
    )
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", texts["a.xlsx"]])
    Path("gbk.txt").write_text("油泵漏油，更换密封圈。", "gbk")
    return texts | {"gbk.txt": "油泵漏油，更换密封圈。"}


class Installed:
    def __init__(self, bundle: Path) -> None:
        self.home = Path("home 用户").absolute()
        self.home.mkdir()
        user = {"HOME": str(self.home)}
        self._script = bundle / "install.sh"
        self.data = self.home / ".local/share"
        user |= {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
        # The one program on its path, with which scikit-learn counts the cores.
        Path("path").mkdir()
        Path("path/lscpu").symlink_to("/usr/bin/lscpu")
        user["PATH"] = str(Path("path").absolute())
        self._command = [
            *("unshare", "--map-root-user", "--net", "--mount", "sh", "-c", _SEAL, "sh"),
            *(str(self.home / ".local/lib/tlpdesk"), sys.prefix, sys.base_prefix),
            *map("=".join, user.items()),
            "LANG=C.UTF-8",
            "TLPDESK_USER=lead",
            str(self.home / ".local/bin/tlpdesk"),
        ]

    def install(self, *options: str) -> None:
        user = {"HOME": str(self.home), "PATH": os.defpath}
        subprocess.run([self._script, *options], env=user, check=True)

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([*self._command, *arguments], capture_output=True, encoding="utf-8")
        said = f"\n{done.stderr}" if done.returncode else ""
        require(not done.returncode, f"tlpdesk {' '.join(map(str, arguments))}{said}")
        return done.stdout

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        with Path("window.log").open("wb") as log:
            return subprocess.Popen([*self._command, *arguments], stderr=log, process_group=0)


def xdotool(*arguments: str) -> str:
    return subprocess.check_output(["xdotool", *arguments], text=True, timeout=_PATIENCE_SECONDS)


def activate(title: str) -> str:
    found = xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0]
    xdotool("windowactivate", "--sync", found)
    return found


def click(title: str, x: int, y: int) -> None:
    """A negative distance is from the right, or from the bottom."""
    found = activate(title)
    width, height = map(int, xdotool("getwindowgeometry", found).split()[-1].split("x"))
    xdotool("mousemove", "--window", found, str(x % width), str(y % height), "click", "1")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("FAILED: the window took too long")
        time.sleep(0.2)


def settle(window: subprocess.Popen[bytes], picture: str) -> None:
    """Wait until the window and its children have all but stopped using the CPU."""

    def ticks() -> int:
        listed = subprocess.run(["pgrep", "-g", str(window.pid)], capture_output=True, text=True)
        total = 0
        for pid in listed.stdout.split():
            with suppress(OSError):
                fields = Path("/proc", pid, "stat").read_text("utf-8").rpartition(")")[2].split()
                total += sum(map(int, fields[11:15]))
        return total

    def is_idle() -> bool:
        before = ticks()
        time.sleep(1)
        return abs(ticks() - before) < 4

    wait_until(is_idle)
    subprocess.run(["import", "-window", "root", f"{picture}.png"], check=True)
    require(window.poll() is None, f"the window is up, in {picture}.png")


def stored(project: Path, query: str) -> list[str]:
    with closing(sqlite3.connect(project)) as db:
        return [value for (value,) in db.execute(query)]


def check_window(app: Installed) -> Path:
    window = app.start("demo", "welding")
    sample = app.home / "Documents/tlpdesk/welding-sample.tlp"
    try:
        activate("Welcome")
        xdotool("key", *"lead", "Return")
        activate("welding-sample")
        settle(window, "suggestions")
        spans = app.run("export", sample, "-", "--format", "jsonl").count('"label"')
        xdotool("key", "Return")
        settle(window, "accepted")
        now = app.run("export", sample, "-", "--format", "jsonl").count('"label"')
        require(now > spans, "there were suggestions to accept")
        require(any(app.data.rglob("*.nbi")), "compiled code is kept in the user's folder")
        for number, screen in enumerate(_SCREENS.split(), 1):
            xdotool("key", f"ctrl+{number % 10}")
            settle(window, screen)
            for tab in range(1, _TABS.get(screen, 0)):
                xdotool("key", "Right")
                settle(window, f"{screen}-{tab + 1}")
        xdotool("key", "ctrl+5")
        settle(window, "untrained")
        click("welding-sample", -100, 58)  # Train all and compare
        click("Download the encoder", 70, -40)  # Train the others
        settle(window, "trained")
        kinds = {json.loads(run)["kind"] for run in stored(sample, "SELECT summary FROM runs")}
        require(kinds >= set(_CLASSIC), f"the window's worker trained {', '.join(sorted(kinds))}")
        xdotool("key", "ctrl+q")
        require(window.wait(_PATIENCE_SECONDS) == 0, "the window closes")
    finally:
        window.kill()
    for log in (app.data / "tlpdesk/tlpdesk.log", Path("window.log")):
        require(not (text := log.read_text("utf-8")), f"{log.name} is empty {text}")
    return sample


def check_commands(app: Installed, sample: Path) -> None:
    texts = write_documents()
    app.run("import", "plant.tlp", *texts)
    exported = app.run("export", "plant.tlp", "-", "--format", "jsonl")
    require(all(text in exported for text in texts.values()), "each file's text came through")
    for name in ("corpus.bio", "corpus.xlsx"):
        app.run("export", sample, name)
    require("B-" in Path("corpus.bio").read_text("utf-8"), "the export has tags")
    app.run("train", sample, "--model", "crf", "--out", "crf.tlpmodel")
    app.run("tag", "crf.tlpmodel", sample, "--out", "tagged.jsonl")
    require('"label"' in Path("tagged.jsonl").read_text("utf-8"), "the model finds spans")
    # English brings in the stemmer and the dictionary of lemmas.
    Path("orders.txt").write_text("The pumps were leaking.\nReplaced two pump seals.\n", "utf-8")
    app.run("stats", "orders.txt")
    app.run("terms", "orders.txt")
    require("pump" in app.run("search", "orders.txt", "leaks"), "search knows the forms of a word")
    app.run("embed", sample, "--using", "fasttext", "--out", "vectors.txt")


def main(bundle: Path, folder: Path, encoder: Path | None = None) -> None:
    folder.mkdir(parents=True)
    os.chdir(folder)
    app = Installed(bundle)
    app.install()
    globs = (app.data / "mime/globs2").read_text("utf-8")
    require("application/x-tlpdesk:*.tlp" in globs, "the .tlp file type is known")
    sample = check_window(app)
    check_commands(app, sample)
    if encoder:
        app.run("train", sample, "--model=encoder", "--epochs=1", "--base", encoder, "--out", "e")
        app.run("tag", "e", "orders.txt", "--out", "encoded.jsonl")
    app.install("--remove")
    own = app.data / "tlpdesk"
    left = [path for path in (app.home / ".local").rglob("tlpdesk*") if own not in path.parents]
    require(left == [own] and sample.exists(), "removing leaves only the user's own")


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
