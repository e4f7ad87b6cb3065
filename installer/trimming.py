"""Which of the files that PyInstaller finds stay out of the bundle."""

import os
import sys
from fnmatch import fnmatch
from pathlib import Path

# A file's place in the bundle, where it was found, and its kind.
Entry = tuple[str, str, str]

_UNUSED = (
    "*.pyi",
    "*.dist-info/RECORD",
    "*.dist-info/direct_url.json",  # It names a folder of the machine that built it.
    "*.dist-info/licenses/*",  # They are in LICENCES.txt.
    "*.dist-info/sboms/*",
    "torch/bin/*",
    "torch/include/*",
    "torch/share/*",
    "torch/test/*",
    "torch/lib/*_test.*",
    "torch/lib/*aoti_custom_ops.*",
    "torch/lib/*backend_with_compiler.*",
    "sklearn/datasets/data/*",
    "sklearn/datasets/images/*",
    "simplemma/*.plzma",
    "PySide6/*translations/*",
    "PySide6/*plugins/egldeviceintegrations/*",
    "PySide6/*plugins/generic/*",
    "PySide6/*plugins/platforms/*eglfs*",
    "PySide6/*plugins/platforms/*vnc*",
    "PySide6/*plugins/platformthemes/*gtk3*",
    "PySide6/*plugins/imageformats/*pdf*",
    "*Qt6EglF[Ss]*",
    # Qt offers its on-screen keyboard under the GPL only. It alone brings QML and Quick.
    "*[Vv]irtual[Kk]eyboard*",
    "*Qt6Qml*",
    "*Qt6Quick*",
    "*QtQml*",
    "*QtQuick*",
)
_USED = (
    "torch/bin/torch_shm_manager*",  # torch does not load without it.
    "simplemma/*/en.plzma",
    "PySide6/*translations/qtbase_zh_CN.qm",
)
# What Python needs, and what Qt needs that a Linux desktop may lack. Every other library, such as
# libstdc++, GLib or fontconfig, has to be the desktop's own, to match its drivers and settings.
_FROM_LINUX = (
    "libbz2.*",
    "libcrypto.*",
    "libexpat.*",
    "libffi.*",
    "liblzma.*",
    "libsqlite3.*",
    "libssl.*",
    "libuuid.*",
    "libxcb-cursor.*",
    "libxcb-icccm.*",
    "libxcb-image.*",
    "libxcb-keysyms.*",
    "libxcb-render-util.*",
    "libxcb-shape.*",
    "libxcb-util.*",
    "libxcb-xkb.*",
    "libxkbcommon*",
)


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(Path(name).as_posix(), pattern) for pattern in patterns)


def is_from_linux(entry: Entry) -> bool:
    """Whether it is one of the system's shared libraries, and not a part of Python or a wheel."""
    name, source, kind = entry
    is_ours = Path(source).is_relative_to(sys.prefix) or name.startswith("libpython")
    return sys.platform == "linux" and kind == "BINARY" and not is_ours


def _is_wanted(entry: Entry) -> bool:
    if is_from_linux(entry):
        return _matches(entry[0], _FROM_LINUX)
    return _matches(entry[0], _USED) or not _matches(entry[0], _UNUSED)


def trim(entries: list[Entry]) -> list[Entry]:
    """A link goes with the file that it points to."""
    kept = list(filter(_is_wanted, entries))
    names = {name for name, _source, _kind in kept}
    return [
        (name, source, kind)
        for name, source, kind in kept
        if kind != "SYMLINK" or os.path.normpath(Path(name).parent / source) in names
    ]
