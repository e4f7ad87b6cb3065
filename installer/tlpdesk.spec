"""PyInstaller's recipe for the bundle, on all three systems. It bundles the installed tlpdesk."""

import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE, WORK = Path(SPECPATH), Path(workpath)
sys.path.insert(0, SPECPATH)

import icons
import libraries
import trimming

bundled = libraries.required()
libraries.refuse_unfit(bundled)

# Screens, taggers, readers and migrations are loaded by name, so all that the wheel holds goes in.
ours = [file for file in bundled["tlpdesk"].files if file.parts[0] == "tlpdesk"]
if not ours:
    sys.exit("Install tlpdesk without --editable, and build again.")
modules = {
    ".".join(file.with_suffix("").parts).removesuffix(".__init__"): file
    for file in ours
    if file.suffix == ".py"
}
# Alembic reads the migrations as files, and numba caches only what has a source file.
as_source = ["tlpdesk.store.migrations"]
as_source += (name for name, file in modules.items() if "cache=True" in file.read_text("utf-8"))

datas = [
    (str(file.locate()), str(file.parent)) for file in ours if file.suffix not in (".py", ".pyc")
]
datas += (entry for name in bundled for entry in copy_metadata(name))
# transformers finds its hundreds of architectures by reading their source, and loads one by name.
datas += collect_data_files("transformers", include_py_files=True, excludes=["**/__pycache__"])

found = Analysis(
    [str(HERE / "launch.py")],
    datas=datas,
    hiddenimports=[
        *modules,
        # Their compiled parts import modules that no Python source names.
        *collect_submodules("openTSNE"),
        *collect_submodules("rapidfuzz"),
        "psycopg_binary._psycopg",
        "psycopg_binary.pq",
    ],
    excludes=[
        *libraries.strangers(bundled),
        "transformers.models",
        "gensim.test",
        "tkinter",
        "curses",
        # GNU readline and gdbm are under the GPL.
        "readline",
        "_gdbm",
        "_dbm",
        "__main__",  # PyInstaller would add it, and then take its cache for stale.
    ],
    module_collection_mode=dict.fromkeys(as_source, "py"),
)
files = trimming.trim(found.binaries + found.datas)
# A library of transformers, which reads a table as it loads.
files += (
    (str(Path(folder, Path(source).name)), source, "DATA")
    for source, folder in collect_data_files("kernels", includes=["**/*.json"])
)
code = PYZ(found.pure)


def program(name, **options):
    # In UTF-8 mode, Chinese survives a pipe whatever the system's code page or locale.
    utf8 = [("X utf8", None, "OPTION")]
    return EXE(code, found.scripts, utf8, name=name, exclude_binaries=True, upx=False, **options)


if sys.platform == "win32":
    icon = icons.draw(WORK / "tlpdesk.ico")
    programs = [program("tlpdesk-window", console=False, icon=icon), program("tlpdesk", icon=icon)]
elif sys.platform == "darwin":
    # Finder sends the file to open as an event, which the emulation turns into an argument.
    programs = [program("tlpdesk", console=False, argv_emulation=True)]
else:
    programs = [program("tlpdesk")]

licences = WORK / "LICENCES.txt"
system = [Path(entry[1]) for entry in files if trimming.is_from_linux(entry)]
licences.write_text(libraries.notices(bundled, system), encoding="utf-8")

if sys.platform == "darwin":
    files.append((licences.name, str(licences), "DATA"))
collected = COLLECT(*programs, files, name="tlpdesk", upx=False)
folder = Path(collected.name)
shutil.copy(licences, folder)

if sys.platform == "linux":
    for file in (icons.SOURCE, *(HERE / "linux").iterdir()):
        shutil.copy(file, folder)
    # These carry large symbol tables. Others, which auditwheel has patched, break when stripped.
    for pattern in ("torch/lib/libtorch_*.so", "llvmlite/binding/*.so", "libpython3*"):
        subprocess.run(["strip", *(folder / "_internal").glob(pattern)], check=True)
elif sys.platform == "darwin":
    BUNDLE(
        collected,
        name="tlpdesk.app",
        icon=icons.draw(WORK / "tlpdesk.icns"),
        bundle_identifier="org.tlpdesk.tlpdesk",
        version=version("tlpdesk"),
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "tlpdesk project",
                    "CFBundleTypeExtensions": ["tlp"],
                    "CFBundleTypeIconFile": "tlpdesk.icns",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                }
            ]
        },
    )
